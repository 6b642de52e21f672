"""An aligned utterance written in grammar words: what learners hand to `generalise`."""

from dataclasses import dataclass
from typing import TypeAlias

from slu._meaning import Value


@dataclass(frozen=True)
class Carrier:
    """Words that fill no slot. Two carriers are never neighbours."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class Morpheme:
    """Words that express `value`, in one slot or several at once."""

    slots: tuple[str, ...]
    value: Value
    words: tuple[str, ...]


Part: TypeAlias = Carrier | Morpheme


@dataclass(frozen=True)
class Pattern:
    """One utterance's parts in spoken order."""

    intent: str
    parts: tuple[Part, ...]
    constants: tuple[tuple[str, Value], ...] = ()
    """Slots that the pattern as a whole sets, with no words of their own."""
    count: float = 1.0
