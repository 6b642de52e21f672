"""What every online learner offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from slu._grammar.tree import Grammar
from slu._meaning import Meaning
from slu._research.referents import Words
from slu._result import Span


@dataclass(frozen=True)
class Reading:
    """What a learner takes an utterance to mean."""

    meaning: Meaning
    spans: tuple[Span, ...]
    """In word positions."""
    confidence: float


class Learner(Protocol):
    def observe(self, words: Words, meanings: Sequence[Meaning]) -> None:
        """Learn from one utterance and its context."""

    def parse(self, words: Words) -> Reading | None:
        """Read an utterance without a context, changing nothing."""

    def produce(self, meaning: Meaning) -> Words | None:
        """Say `meaning`, if the learner knows how."""

    def grammar(self) -> Grammar | None:
        """What has been learned so far, or None if nothing can be parsed yet."""

    def draw(self) -> str:
        """What has been learned so far, in Graphviz's DOT language."""

    def to_json(self) -> dict[str, Any]:
        """Everything that decides what the learner does from here on."""
