"""The mel filterbank: overlapping triangles that pool a spectrum's bins into bands."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from slu._types import SAMPLE_RATE, Floats

_KNEE = 1000.0
"""Slaney's scale is linear below this frequency, where it reaches 15 mels, and logarithmic above."""
_LOG_STEP = np.log(6.4) / 27


@cache
def mel_filters(
    bands: int,
    fft_size: int,
    lowest: float = 0.0,
    highest: float = SAMPLE_RATE / 2,
    style: Literal["slaney", "htk"] = "slaney",
) -> Floats:
    """[band, frequency bin], for bands from `lowest` to `highest` Hz.

    A network must be given the style that it was trained on. In "slaney", which is Whisper's and librosa's
    default, the triangles have equal areas and sides that are straight in hertz. In "htk" they have a height
    of 1 and sides that are straight in mels.
    """
    hertz, ends = np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE), np.array([lowest, highest])
    if style == "htk":
        first, last = np.log1p(ends / 700)
        bins, edges = np.log1p(hertz / 700), np.linspace(first, last, bands + 2)
        heights = np.ones(bands)
    else:
        first, last = _slaney_mels(ends)
        bins, edges = hertz, _slaney_hertz(np.linspace(first, last, bands + 2))
        heights = 2 / (edges[2:] - edges[:-2])
    triangles = [np.interp(bins, edges[band : band + 3], (0, heights[band], 0)) for band in range(bands)]
    return np.array(triangles, np.float32)


def _slaney_mels(hertz: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(
        hertz < _KNEE, 15 * hertz / _KNEE, 15 + np.log(np.maximum(hertz, _KNEE) / _KNEE) / _LOG_STEP
    )


def _slaney_hertz(mels: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(mels < 15, mels * _KNEE / 15, _KNEE * np.exp(_LOG_STEP * (mels - 15)))
