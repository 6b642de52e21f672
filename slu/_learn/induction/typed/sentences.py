"""Typed sentences, and which of their words the values have claimed so far."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from slu._learn.induction.alignment import Form, Referent
from slu._meaning import Meaning, value_key

TAKEN = -1
"""Stands for a word that a value has claimed."""


@dataclass(eq=False, slots=True)
class Sentence:
    """Some words with one of their candidate meanings, however many examples have both."""

    words: Form
    meaning: Meaning
    slots: dict[Referent, list[str]]
    free: list[int]
    """`words`, less those that are `TAKEN`."""
    utterances: list[int] = field(default_factory=list)
    claims: dict[Referent, list[tuple[int, int]]] = field(default_factory=dict)
    """Every place where a value's form stands, even if it has fewer slots."""
    spelled: tuple[Referent, ...] = ()
    """The values that were found by their spelling."""
    contradicted: bool = False
    """Whether it names another value than its meaning has."""

    @property
    def wanted(self) -> list[Referent]:
        return (
            [] if self.contradicted else [referent for referent in self.slots if referent not in self.claims]
        )

    def find(self, form: Form) -> Iterator[int]:
        """Where `form` starts among the free words. Words taken meanwhile are respected."""
        for start, word in enumerate(self.free):
            if word == form[0] and tuple(self.free[start : start + len(form)]) == form:
                yield start

    def claim(self, referent: Referent, form: Form) -> None:
        for start in self.find(form):
            self.claims.setdefault(referent, []).append((start, start + len(form)))
            self.free[start : start + len(form)] = [TAKEN] * len(form)

    def stretches(self) -> list[Form]:
        """The runs of free words."""
        return [tuple(run) for is_taken, run in groupby(self.free, TAKEN.__eq__) if not is_taken]

    def ngrams(self, lengths: Iterable[int]) -> set[Form]:
        stretches = self.stretches()
        return {
            run[at : at + length]
            for length in lengths
            for run in stretches
            for at in range(len(run) - length + 1)
        }


class Corpus:
    def __init__(self, sentences: Sequence[Sequence[str]], contexts: Sequence[Sequence[Meaning]]) -> None:
        self.vocabulary = list(dict.fromkeys(word for words in sentences for word in words))
        numbers = {word: number for number, word in enumerate(self.vocabulary)}
        distinct: dict[tuple[Form, Meaning], Sentence] = {}
        for utterance, (words, context) in enumerate(zip(sentences, contexts, strict=True)):
            form = tuple(numbers[word] for word in words)
            for meaning in dict.fromkeys(context) if form else ():
                if (form, meaning) not in distinct:
                    distinct[form, meaning] = Sentence(form, meaning, _slots_by_referent(meaning), list(form))
                distinct[form, meaning].utterances.append(utterance)
        self.sentences = list(distinct.values())
        self.holders: dict[Referent, list[Sentence]] = defaultdict(list)
        for sentence in self.sentences:
            for referent in sentence.slots:
                self.holders[referent].append(sentence)
        self.intent_sizes = Counter(sentence.meaning.intent for sentence in self.sentences)

    def count(self, forms: Collection[Form]) -> dict[str, Counter[Form]]:
        """By intent, how many sentences have each of `forms` among their free words."""
        counts: dict[str, Counter[Form]] = {intent: Counter() for intent in self.intent_sizes}
        lengths = sorted({len(form) for form in forms})
        for sentence in self.sentences if forms else ():
            counts[sentence.meaning.intent].update(form for form in sentence.ngrams(lengths) if form in forms)
        return counts


def _slots_by_referent(meaning: Meaning) -> dict[Referent, list[str]]:
    slots: dict[Referent, list[str]] = {}
    for slot, value in meaning.slots.items():
        slots.setdefault(value_key(value), []).append(slot)
    return slots
