"""What the two decoding libraries have in common."""

from collections.abc import Iterator
from typing import Protocol

from slu._types import Floats, Seconds

BLOCK_SECONDS = 2


class Unreadable(Exception):
    """A library's refusal, without the file's name."""


class UnknownFormat(Unreadable):
    """The file did not open, so another library may try."""


class Track(Protocol):
    """The sound of an open file."""

    rate: int
    stated_seconds: Seconds
    """The length that the header claims, or 0."""

    def frames(self, first: int) -> Iterator[Floats]:
        """Blocks of [frames, channels], from frame number `first` to the true end of the file."""

    def close(self) -> None: ...
