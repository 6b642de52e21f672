"""Log mel spectra: the input of the head that needs no encoder, and of format 1's network."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slu._acoustics.pcm import FRAME, levelled
from slu._audio.mel import mel_filters
from slu._types import Floats, Samples

BANDS = 40

_WINDOW = 400
_FFT = 512
_LOWEST, _HIGHEST = 60.0, 7600.0
_SPREAD = 3.0
"""About the standard deviation of a band's log power."""


def filterbank(samples: Samples) -> Floats:
    """[20 ms frame, 80]: two 10 ms spectra side by side, less the utterance's mean spectrum.

    Loud frames weigh more in that mean, so it describes the speaker however much background there is.
    """
    frames = len(samples) // (2 * FRAME)
    signal = np.pad(levelled(samples), (0, _WINDOW), "symmetric")
    emphasised = signal[1:] - np.float32(0.97) * signal[:-1]
    windows = sliding_window_view(emphasised, _WINDOW)[::FRAME][: 2 * frames]
    spectra = np.fft.rfft(windows * np.hamming(_WINDOW).astype(np.float32), _FFT)
    filters = mel_filters(BANDS, _FFT, _LOWEST, _HIGHEST, "htk")
    power = (np.square(spectra.real) + np.square(spectra.imag)) @ filters.T + 1
    logs = np.log(power)
    weights = np.exp(logs[:, : BANDS * 3 // 4].mean(1) / 2)
    features: Floats = (logs - weights @ logs / weights.sum()) / _SPREAD + 1
    return features.reshape(frames, 2 * BANDS).astype(np.float32)
