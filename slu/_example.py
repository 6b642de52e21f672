"""An utterance paired with its context."""

from dataclasses import dataclass, field
from pathlib import Path

from slu._meaning import Meaning
from slu._types import Seconds


@dataclass(frozen=True, kw_only=True)
class Example:
    """One utterance, as exactly one of `audio`, `text` and `phones`, and what it might have meant."""

    meanings: tuple[Meaning, ...] = ()
    """The candidates, of which at most one is right. Speech that is no command has none."""
    audio: Path | None = None
    text: str | None = None
    phones: str | None = None
    """ARPAbet symbols separated by spaces."""
    start: Seconds | None = None
    """Where the utterance starts in `audio`, if not at the beginning."""
    end: Seconds | None = None
    speaker: str | None = None
    source: str = field(default="", compare=False)
    """Where the example was read, such as `train.jsonl:17`, for messages."""

    def __post_init__(self) -> None:
        if isinstance(self.meanings, list):  # An example must be hashable.
            object.__setattr__(self, "meanings", tuple(self.meanings))
