"""The pitch of a voice, by autocorrelation (Boersma, 1993). In many languages it tells words apart."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from slu._acoustics.states import FRAME_SAMPLES
from slu._types import SAMPLE_RATE, Floats, Samples

_RATE, _HOP = SAMPLE_RATE // 2, FRAME_SAMPLES // 2  # Half the rate is enough, and halves the work.
_WINDOW = np.hanning(_RATE // 20).astype(np.float32)
_LAGS = np.arange(_RATE // 440, _RATE // 57)  # in samples
_FFT = 576  # long enough that no lag wraps round
_OCTAVE_COST = 0.05  # A period repeats at twice its lag too, so shorter lags are preferred.
_VOICING = (0.4, 0.8)  # A frame is unvoiced below the first correlation, and voiced above the second.
_FAINTEST = 1 / 300  # of the loudest frame's power
_WIDEST = 0.4  # A log ratio beyond this is more likely an error of an octave.


def relative_pitch(samples: Samples) -> Floats:
    """[frame]: the log of the pitch over the utterance's median. It fades to 0 where there is no voice."""
    frames = len(samples) // FRAME_SAMPLES
    halved = samples[:-1:2] + samples[1::2]
    windows = sliding_window_view(np.pad(halved, (_HOP, len(_WINDOW))), len(_WINDOW))[::_HOP][:frames]
    powers, correlations = _autocorrelation((windows - windows.mean(1, keepdims=True)) * _WINDOW)
    correlations /= _autocorrelation(_WINDOW[None])[1]
    best = (correlations - _OCTAVE_COST * np.log2(_LAGS)).argmax(1)
    voicing = np.interp(correlations[np.arange(frames), best], _VOICING, (0, 1))
    voicing *= powers > _FAINTEST * powers.max()
    pitch = np.median(sliding_window_view(np.pad(-np.log(_LAGS[best]), 1, "edge"), 3), axis=1)
    usual = np.median(pitch[voicing > 0.5]) if (voicing > 0.5).any() else pitch
    return np.asarray(np.clip(pitch - usual, -_WIDEST, _WIDEST) * voicing, np.float32)


def _autocorrelation(windows: Floats) -> tuple[Floats, Floats]:
    """Each window's power, and its correlation with itself at each of the lags."""
    spectra = np.fft.rfft(windows, _FFT)
    products = np.asarray(np.fft.irfft(np.square(spectra.real) + np.square(spectra.imag), _FFT), np.float32)
    return products[:, 0], products[:, _LAGS] / (products[:, :1] + 1e-9)
