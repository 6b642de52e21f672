"""Blocks of audio of any size, from a device or a program, turned into the samples that models hear."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from slu._audio.audio import MOST_CHANNELS, resampled, to_samples
from slu._errors import SluError
from slu._types import SAMPLE_RATE, Samples

Block: TypeAlias = bytes | bytearray | memoryview | ArrayLike
"""Little-endian PCM, or an array of integers or floats, with or without channels."""

QUIETEST_DB = -100.0
SAMPLE_TYPES = {1: "u1", 2: "<i2", 4: "<i4"}
"""By their width in bytes."""

_NOTHING = np.zeros(0, np.float32)


class Intake:
    """`width` and `channels` describe the blocks that come as bytes."""

    def __init__(self, rate: float, width: int = 2, channels: int = 1) -> None:
        to_samples([], rate)  # Refuses a bad rate.
        self._width, self._channels = width, channels
        self._unread = b""
        self._blocks: deque[Samples] = deque()
        self._stream = resampled(_drained(self._blocks), rate)  # Gives one block for each that is not empty.

    def take(self, block: Block) -> Samples:
        """Mono samples at 16 kHz, with no seam between blocks."""
        is_pcm = isinstance(block, bytes | bytearray | memoryview)
        samples = _mono(self._whole_frames(block) if is_pcm else block)
        if not len(samples):
            return _NOTHING
        self._blocks.append(samples)
        return next(self._stream)

    def _whole_frames(self, pcm: Any) -> ArrayLike:
        self._unread += bytes(pcm)
        frames = len(self._unread) // (self._width * self._channels)
        values = np.frombuffer(self._unread, SAMPLE_TYPES[self._width], frames * self._channels)
        self._unread = self._unread[values.nbytes :]
        return values.reshape(frames, self._channels)

    def finish(self) -> Samples:
        """What the resampler has held back."""
        return np.concatenate([_NOTHING, *self._stream], dtype=np.float32)


def to_stream(blocks: Iterable[Block], rate: float) -> Iterator[Samples]:
    intake = Intake(rate)
    yield from map(intake.take, blocks)
    if len(rest := intake.finish()):
        yield rest


def peak_level(samples: Samples) -> float:
    """Decibels from full scale, leaving out any constant offset."""
    swing = np.abs(samples - samples.mean()) if len(samples) else samples
    return float(20 * np.log10(swing.max(initial=10 ** (QUIETEST_DB / 20))))


def _mono(block: ArrayLike) -> Samples:
    try:
        values = np.asarray(block)
    except ValueError as error:
        raise SluError("a block of samples must have the same number of channels in every frame") from error
    if values.ndim == 0:
        raise SluError("each block must be bytes or an array; put a whole recording in a list: [samples]")
    if values.ndim == 2 and len(values) < values.shape[1] <= MOST_CHANNELS:
        # A last block can have fewer frames than channels, and must not be taken for its transpose.
        return to_samples(np.tile(values, (values.shape[1], 1)), SAMPLE_RATE)[: len(values)]
    return to_samples(values, SAMPLE_RATE)


def _drained(blocks: deque[Samples]) -> Iterator[Samples]:
    while blocks:
        yield blocks.popleft()
