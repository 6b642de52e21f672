"""Training labels that the other examples speak against.

A wrong label on typed text becomes a construction of its own, and then fits perfectly. So the examples
whose words usually mean something else are set aside, and read by a model learned from the rest.
"""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeAlias

from slu._alignment_record import AlignmentRecord
from slu._apps.learning import learn
from slu._errors import SluError
from slu._grammar.names import tokenise
from slu._meaning import Meaning, value_key

_USUAL = 0.7
"""A word speaks against a label that lacks what it comes with this often. Two examples in two reach it."""
_MOST_SUSPECTS = 50
_WITNESSES_EACH = 20
"""The second model learns from this many examples for each word of a suspect, whatever the corpus's size."""

_Referent: TypeAlias = tuple[str | None, str]
"""A slot with its value, or None with the intent."""


def is_doubtful(record: AlignmentRecord) -> bool:
    return record.heard is not None and record.heard not in record.example.meanings


def worst_first(records: Sequence[AlignmentRecord]) -> list[AlignmentRecord]:
    """Labelled examples: the doubtful ones, and then the others by their fit."""
    return sorted(_with_typed_readings(records), key=lambda record: (not is_doubtful(record), record.fit))


def _with_typed_readings(records: Sequence[AlignmentRecord]) -> list[AlignmentRecord]:
    """Recordings have their `heard` from learning."""
    typed = [record for record in records if record.example.text is not None]
    words = [frozenset(tokenise(record.example.text or "")) for record in typed]
    against = _evidence_against(typed, words)
    suspects = sorted(against, key=lambda at: -against[at])[:_MOST_SUSPECTS]
    wanted = Counter({word: _WITNESSES_EACH for at in suspects for word in words[at]})
    witnesses = []
    for at, record in enumerate(typed):
        if record.meaning and at not in suspects and any(wanted[word] > 0 for word in words[at]):
            wanted.subtract(words[at])
            witnesses.append(replace(record.example, meanings=(record.meaning,)))
    if witnesses:
        with _quietly():
            second_opinion = learn(witnesses)
            for at in suspects:
                heard = second_opinion.parse_text(typed[at].example.text or "").meaning
                if heard is not None and heard not in typed[at].example.meanings:
                    typed[at] = replace(typed[at], heard=heard, fit=min(typed[at].fit, 1 - against[at]))
    return typed + [record for record in records if record.example.text is None]


def _evidence_against(
    records: Sequence[AlignmentRecord], words: Sequence[frozenset[str]]
) -> dict[int, float]:
    """By position: the chance of what the label lacks, where a word speaks more for that than any for it."""
    company = _Company(records, words)
    evidence = {}
    for at, record in enumerate(records):
        labels = [record.meaning] if record.meaning else record.example.meanings
        stated = {referent for label in labels for referent in _referents(label).items()}
        chances = [
            chance
            for word in words[at]
            for slot, value in company.usual.get(word, ())
            if (slot, value) not in stated
            and (chance := company.chance(word, slot, value, record.meaning)) >= _USUAL
            and chance > company.support(words[at], slot, record.meaning)
        ]
        if chances:
            evidence[at] = max(chances)
    return evidence


class _Company:
    """How often each word comes with each referent."""

    def __init__(self, records: Sequence[AlignmentRecord], words: Sequence[frozenset[str]]) -> None:
        self._uses: Counter[str] = Counter()
        self._referents: dict[str, Counter[_Referent]] = defaultdict(Counter)
        self._slots: dict[str, Counter[str | None]] = defaultdict(Counter)
        for record, its_words in zip(records, words, strict=True):
            if record.meaning:
                self._uses.update(its_words)
                referents = _referents(record.meaning)
                for word in its_words:
                    self._referents[word].update(referents.items())
                    self._slots[word].update(referents.keys())
        # A word's usual company is a few referents at most, which keeps the work linear.
        self.usual = {
            word: [referent for referent, count in counts.items() if 2 * count > self._uses[word]]
            for word, counts in self._referents.items()
        }

    def chance(self, word: str, slot: str | None, value: str | None, own: Meaning | None) -> float:
        """Laplace's rule, leaving out one example that means `own`. No value is an empty slot."""
        uses = self._uses[word]
        count = uses - self._slots[word][slot] if value is None else self._referents[word][slot, value]
        if own:
            count, uses = count - (_referents(own).get(slot) == value), uses - 1
        return (count + 1) / (uses + 2)

    def support(self, words: frozenset[str], slot: str | None, own: Meaning | None) -> float:
        """What the best of the words says for the way that `own` fills the slot."""
        return max(self.chance(word, slot, _referents(own).get(slot), own) for word in words) if own else 0


def _referents(meaning: Meaning) -> dict[str | None, str]:
    return {None: meaning.intent, **{slot: value_key(value) for slot, value in meaning.slots.items()}}


@contextmanager
def _quietly() -> Iterator[None]:
    """What goes wrong with the second model is not about the user's, and only leaves the doubts unsettled."""
    logger, thread = logging.getLogger("slu"), threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    logger.addFilter(from_elsewhere)
    try:
        with suppress(SluError):
            yield
    finally:
        logger.removeFilter(from_elsewhere)
