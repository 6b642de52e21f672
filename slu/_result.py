"""What a parse returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

from slu._meaning import Meaning, Value
from slu._types import Seconds


@dataclass(frozen=True)
class Span:
    """Where a slot's value was found: seconds in audio, token positions in text and phones."""

    slot: str
    value: Value
    start: float
    end: float
    confidence: float | None = field(default=None, compare=False)
    """The chance, from 0 to 1, that this stretch says this value."""


@dataclass(frozen=True)
class Partial:
    """What was clear of a command that was not understood, so that a program can ask for the rest."""

    intent: str
    slots: dict[str, Value] = field(default_factory=dict)
    unclear: tuple[str, ...] = ()
    """Slots in whose place something was said that is no known value."""
    missing: tuple[str, ...] = ()
    """Slots that the command needs, and that were not said."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"unclear": list(self.unclear), "missing": list(self.missing)}


@dataclass(frozen=True)
class Alternative:
    """A meaning that fits less well than the best."""

    intent: str
    slots: dict[str, Value]
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Result:
    """What the model made of one utterance. Act on it only if it is `understood`."""

    audio: str | None = None
    """The file, if the utterance came from one."""
    start: Seconds | None = None
    """Where it starts, if it was cut from a recording or a stream, or is one of several commands."""
    end: Seconds | None = None
    understood: bool = False
    """Whether this is a command that the model is sure enough of."""
    intent: str | None = None
    """The command's name, or None if it was not understood."""
    slots: dict[str, Value] = field(default_factory=dict)
    """The command's details, such as `{"room": "attic"}`."""
    confidence: float | None = None
    """From 0 to 1. None if the input could not be read."""
    text: str | None = None
    """The grammar's words along the best path."""
    phones: str | None = None
    """Their pronunciations."""
    transcript: str | None = None
    """All that was said, as the word model writes it freely. It is filled only if you ask for it."""
    spans: tuple[Span, ...] = ()
    """Where each slot's value was said."""
    error: str | None = None
    """Why the input could not be read."""
    partial: Partial | None = None
    """What was clear of a command that was not understood."""
    alternatives: tuple[Alternative, ...] | None = None
    """The next best meanings, the best first, if they were asked for."""

    @property
    def meaning(self) -> Meaning | None:
        """The intent and slots, or None if the utterance was not understood."""
        return Meaning(self.intent, self.slots) if self.understood and self.intent is not None else None

    def to_json(self) -> dict[str, Any]:
        """One line of `slu parse`'s output. Fields that do not apply are left out."""
        record = {
            name: value for name, value in asdict(self).items() if value is not None or name == "intent"
        }
        if self.partial:
            record["partial"] = self.partial.to_json()
        if self.alternatives is not None:
            record["alternatives"] = list(record["alternatives"])
        spans = record.pop("spans")
        return record | {"spans": list(spans)} if self.understood else record
