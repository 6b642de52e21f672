"""Blocks of audio, as devices and programs deliver them, turned into the samples that models hear."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from slu._audio.audio import MOST_CHANNELS, resampled, to_samples
from slu._errors import SluError
from slu._types import SAMPLE_RATE, Samples

Block: TypeAlias = bytes | bytearray | memoryview | ArrayLike
"""Little-endian 16-bit mono PCM, or an array of integers or floats, with or without channels."""

QUIETEST_DB = -100.0


def to_stream(blocks: Iterable[Block], rate: float) -> Iterator[Samples]:
    """Mono samples at 16 kHz, with no seam between blocks."""
    return resampled(_mono(blocks), rate)


def peak_level(samples: Samples) -> float:
    """Decibels from full scale, leaving out any constant offset."""
    swing = np.abs(samples - samples.mean()) if len(samples) else samples
    return float(20 * np.log10(swing.max(initial=10 ** (QUIETEST_DB / 20))))


def _mono(blocks: Iterable[Block]) -> Iterator[Samples]:
    half_sample = b""
    for block in blocks:
        if isinstance(block, bytes | bytearray | memoryview):
            pcm = half_sample + bytes(block)
            half_sample = pcm[len(pcm) // 2 * 2 :]
            yield to_samples(np.frombuffer(pcm, "<i2", len(pcm) // 2), SAMPLE_RATE)
            continue
        values = np.asarray(block)
        if values.ndim == 0:
            raise SluError("each block must be bytes or an array; put a whole recording in a list: [samples]")
        if values.ndim == 2 and len(values) < values.shape[1] <= MOST_CHANNELS:
            # A last block can have fewer frames than channels, and must not be taken for its transpose.
            yield to_samples(np.tile(values, (values.shape[1], 1)), SAMPLE_RATE)[: len(values)]
        else:
            yield to_samples(values, SAMPLE_RATE)
