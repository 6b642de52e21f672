"""What every online learner offers, and the checks on its state when it is read back."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, get_type_hints

from slu._grammar.tree import Grammar
from slu._meaning import Meaning
from slu._research.referents import Words
from slu._result import Span

Counted = TypeVar("Counted")

Settings = TypeVar("Settings")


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


def read_counts(saved: Mapping[Counted, int] | Iterable[tuple[Counted, int]]) -> Counter[Counted]:
    """Counts are checked at once, because a damaged one might not be used until much later."""
    counts = Counter(dict(saved))
    for counted, count in counts.items():
        if type(count) is not int or count < 1:
            raise ValueError(f"the count of {counted!r} cannot be {count!r}")
    return counts


def read_settings(kind: type[Settings], saved: Mapping[str, Any]) -> Settings:
    """The types are checked at once, because most settings are first used in the middle of learning."""
    hints = get_type_hints(kind)
    for name, value in saved.items():
        # Tools that rewrite JSON turn 10.0 into 10.
        is_whole_float = type(value) is int and isinstance(0.0, hints[name])
        if not (is_whole_float or isinstance(value, hints[name])):
            raise ValueError(f"the setting {name} cannot be {value!r}")
    return kind(**saved)
