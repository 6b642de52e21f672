"""What a model remembers of each training example: one line of `alignments.jsonl`."""

from dataclasses import dataclass

from slu._example import Example
from slu._meaning import Meaning, Value


@dataclass(frozen=True)
class AlignedSpan:
    """A morpheme or carrier: seconds from the start of the audio file, or token positions."""

    words: str
    """The grammar's words, separated by spaces."""
    start: float
    end: float
    slot: str | None = None
    """None for a carrier."""
    value: Value = None


@dataclass(frozen=True)
class AlignmentRecord:
    example: Example
    meaning: Meaning | None
    """The candidate chosen, or None if none explained the utterance."""
    spans: tuple[AlignedSpan, ...]
    fit: float
    """From 0 to 1: how well the best candidate explained the utterance."""
    heard: Meaning | None = None
    """What the utterance is read as when it is left out of learning, if anything."""
    problem: str | None = None
    """Why the model does not read a recording as it was labelled, if it does not."""
    take: str | None = None
    """A digest of a recording's samples, by which an update knows the same recording again."""
    pause: float | None = None
    """The longest silence inside a recorded command, in seconds. A stream waits longer for a slow speaker."""
