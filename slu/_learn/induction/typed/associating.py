"""Values that are said otherwise than they are spelt: each takes the n-gram that goes best with it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from slu._learn.induction.alignment import Form, Referent
from slu._learn.induction.association import association
from slu._learn.induction.typed.sentences import TAKEN, Corpus, Sentence

_COINCIDENCE = 0.05
"""A word is part of a value if a mere carrier would stand beside it so often with less than this chance."""
_ENOUGH_SETTLED = 0.25
"""From this share of an intent's sentences, those whose values are all found show what its carriers are."""
_LENGTHS = range(1, 5)
"""The lengths of a form's core, in words. The form then grows to any length."""
_LEVELS = (0.95, 0.7, 0.4, 0.0)
"""The association that a core needs, round by round."""
_MOST_ROUNDS = 12
_LEAST_LIFT = 0.6
"""How far from chance towards certainty a core must make its value."""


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
        """Whether the other sentences show the word to be a carrier. Sentences worded alike count once."""
        own = [sentence for sentence in sentences if sentence in self._witnesses]
        sizes = Counter(scope for s in own for scope in (s.meaning.intent, None))
        having = Counter(
            scope for s in own if word in self._witnesses[s] for scope in (s.meaning.intent, None)
        )

        def share(scope: str | None) -> float:
            return (self._counts[scope][word] - having[scope]) / max(self._sizes[scope] - sizes[scope], 1)

        wordings = {(sentence.meaning.intent, self._patterns[sentence]) for sentence in sentences}
        return prod(max(share(intent), share(None)) for intent, _ in wordings) >= _COINCIDENCE


class _Core(NamedTuple):
    association: float
    referent: Referent
    form: Form
    sentences: list[Sentence]


def claim_by_association(corpus: Corpus) -> None:
    """Give each value the words that go with it. A value that gets none is never said."""
    frequency = Counter(word for sentence in corpus.sentences for word in sentence.words)
    barren: set[tuple[Referent, Form]] = set()
    levels = list(_LEVELS)
    for _ in range(_MOST_ROUNDS):
        cores = _best_cores(corpus, frequency, barren)
        if not cores:
            return
        while cores[0].association < levels[0]:
            levels.pop(0)
        guesses = defaultdict(list)
        for core in cores:
            for sentence in core.sentences:
                guesses[sentence].append(core.form)
        carriers, owners = Carriers(corpus, guesses), _owners(corpus)
        for core in cores:
            if core.association >= levels[0] and not _claim(core, carriers, owners):
                barren.add((core.referent, core.form))
        levels = levels[1:] or levels


def _best_cores(
    corpus: Corpus, frequency: Mapping[int, int], barren: set[tuple[Referent, Form]]
) -> list[_Core]:
    """One for each value that some sentences still want, the strongest first."""
    wanting = defaultdict(list)
    for sentence in corpus.sentences:
        for referent in sentence.wanted:
            wanting[referent].append(sentence)
    together = {
        referent: Counter(form for sentence in sentences for form in sentence.ngrams(_LENGTHS))
        for referent, sentences in wanting.items()
    }
    counts = corpus.count({form for forms in together.values() for form in forms})
    cores = []
    for referent, sentences in wanting.items():
        # Only the value's own intents count: "on" may be a value in one and a carrier in another.
        intents = dict.fromkeys(sentence.meaning.intent for sentence in sentences)
        chance = len(sentences) / sum(corpus.intent_sizes[intent] for intent in intents)
        least = chance + _LEAST_LIFT * (1 - chance)
        merits = {
            form: round(association(count, heard, len(sentences)), 6)
            for form, count in (together[referent].items() if chance < 1 else ())
            if count >= least * (heard := sum(counts[intent][form] for intent in intents))
            and (referent, form) not in barren
        }
        if best := max(merits.values(), default=0):
            tied = (form for form, merit in merits.items() if merit == best)
            form = min(tied, key=lambda form: (max(map(frequency.__getitem__, form)), len(form), form))
            cores.append(
                _Core(best, referent, form, [s for s in sentences if any(True for _ in s.find(form))])
            )
    return sorted(cores, key=lambda core: -core.association)


def _owners(corpus: Corpus) -> dict[tuple[str, Form], Counter[Referent]]:
    """How often each form of each slot has stood for each value."""
    owners: dict[tuple[str, Form], Counter[Referent]] = defaultdict(Counter)
    for sentence in corpus.sentences:
        for referent, ((start, end), *_) in sentence.claims.items():
            for slot in sentence.slots[referent]:
                owners[slot, sentence.words[start:end]][referent] += len(sentence.utterances)
    return owners


def _claim(core: _Core, carriers: Carriers, owners: Mapping[tuple[str, Form], Counter[Referent]]) -> bool:
    """Whether the core gave a form. One that is more often another value's marks a wrong label."""
    form = carriers.fit(core.form, core.sentences)
    if not form or all(form == s.words and carriers.are_usual(s.meaning.intent) for s in core.sentences):
        return False
    uses = _uses(core.sentences)
    for sentence in core.sentences:
        rivals = (owners.get((slot, form), Counter()) for slot in sentence.slots[core.referent])
        if any(
            count > uses and rival != core.referent for counts in rivals for rival, count in counts.items()
        ):
            sentence.contradicted = True
        else:
            sentence.claim(core.referent, form)
    return True


def _uses(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.utterances) for sentence in sentences)
