"""PCM that a client pushes in pieces of any size, turned into the samples that models hear."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from slu._audio.audio import resampled, to_samples
from slu._types import SAMPLE_RATE, Samples

SAMPLE_TYPES = {1: "u1", 2: "<i2", 4: "<i4"}
"""By their width in bytes."""

_NOTHING = np.zeros(0, np.float32)


class Intake:
    def __init__(self, rate: float, width: int = 2, channels: int = 1) -> None:
        to_samples([], rate)  # Refuses a bad rate.
        self._width, self._channels = width, channels
        self._unread = b""
        self._blocks: deque[Samples] = deque()
        self._stream = resampled(_drained(self._blocks), rate)  # Gives one block for each that is put in.

    def take(self, pcm: bytes) -> Samples:
        self._unread += pcm
        frames = len(self._unread) // (self._width * self._channels)
        if frames < self._channels:  # It would be taken for its transpose.
            return _NOTHING
        values = np.frombuffer(self._unread, SAMPLE_TYPES[self._width], frames * self._channels)
        self._unread = self._unread[values.nbytes :]
        self._blocks.append(to_samples(values.reshape(frames, self._channels), SAMPLE_RATE))
        return next(self._stream)

    def finish(self) -> Samples:
        """What the resampler has held back."""
        return np.concatenate([_NOTHING, *self._stream], dtype=np.float32)


def _drained(blocks: deque[Samples]) -> Iterator[Samples]:
    while blocks:
        yield blocks.popleft()
