"""Where a value's words end and its carriers begin."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import prod

from slu._learn.induction.alignment import Form
from slu._learn.induction.typed.sentences import TAKEN, Corpus, Sentence

_COINCIDENCE = 0.05
"""A word belongs to a value if, as a carrier, it would keep it company so faithfully with less chance."""
_ENOUGH_SETTLED = 0.25
"""From this share of an intent's sentences, those whose values are all found show what its carriers are."""


class Carriers:
    """How common each word is outside the values.

    `cores` are the best guesses at the values that sentences still want.
    """

    def __init__(self, corpus: Corpus, cores: Mapping[Sentence, Sequence[Form]]) -> None:
        settled = Counter(s.meaning.intent for s in corpus.sentences if s.claims and not s.wanted)
        self._patterns: dict[Sentence, Form] = {}
        self._witnesses: dict[Sentence, frozenset[int]] = {}
        self._sizes: Counter[str | None] = Counter()
        self._counts: dict[str | None, Counter[int]] = defaultdict(Counter)
        for sentence in corpus.sentences:
            intent, free = sentence.meaning.intent, sentence.free.copy()
            for core in cores.get(sentence, ()):
                for start in sentence.find(core):
                    free[start : start + len(core)] = [TAKEN] * len(core)
            self._patterns[sentence] = tuple(word for word in free if word != TAKEN)
            if sentence not in cores or settled[intent] < _ENOUGH_SETTLED * corpus.intent_sizes[intent]:
                self._witnesses[sentence] = frozenset(self._patterns[sentence])
                for scope in intent, None:
                    self._sizes[scope] += 1
                    self._counts[scope].update(self._witnesses[sentence])

    def fit(self, core: Form, sentences: Sequence[Sentence]) -> Form:
        """`core` without the carriers at its edges, and with the words that only its value explains."""
        places = [(sentence, start) for sentence in sentences for start in list(sentence.find(core))[:1]]
        if not places:
            return ()
        start, end = 0, len(core)
        while start < end and self._is_carrier(core[start], sentences):
            start += 1
        while start < end and self._is_carrier(core[end - 1], sentences):
            end -= 1
        if start == end:
            return ()

        def belongs(offset: int) -> bool:
            words = {s.free[at + offset] if 0 <= at + offset < len(s.free) else TAKEN for s, at in places}
            return len(words) == 1 and TAKEN not in words and not self._is_carrier(words.pop(), sentences)

        while belongs(start - 1):
            start -= 1
        while belongs(end):
            end += 1
        sentence, at = places[0]
        return sentence.words[at + start : at + end]

    def are_usual(self, intent: str) -> bool:
        """Whether the intent's sentences tend to have any."""
        return self._counts[intent].total() >= self._sizes[intent] / 2

    def _is_carrier(self, word: int, sentences: Sequence[Sentence]) -> bool:
        """Judged by the other sentences. Those of `sentences` that are worded alike count once."""
        own = [sentence for sentence in sentences if sentence in self._witnesses]
        sizes = Counter(scope for s in own for scope in (s.meaning.intent, None))
        having = Counter(
            scope for s in own if word in self._witnesses[s] for scope in (s.meaning.intent, None)
        )

        def share(scope: str | None) -> float:
            return (self._counts[scope][word] - having[scope]) / max(self._sizes[scope] - sizes[scope], 1)

        wordings = {(sentence.meaning.intent, self._patterns[sentence]) for sentence in sentences}
        return prod(max(share(intent), share(None)) for intent, _ in wordings) >= _COINCIDENCE
