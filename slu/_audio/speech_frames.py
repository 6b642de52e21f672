"""Which frames of a stream hold speech, judged against the noise around them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from slu._types import SAMPLE_RATE, Floats, Samples

HOP = 320
"""Samples from one frame to the next: 20 ms."""
FRAME_RATE = SAMPLE_RATE // HOP

_WINDOW = np.sqrt(np.hanning(2 * HOP), dtype=np.float32)  # Nearly three periods of the lowest voice.
_FFT_SIZE = 1024  # Leaves room for the longest period, so that the autocorrelation does not wrap round.
_HERTZ = np.fft.rfftfreq(_FFT_SIZE, 1 / SAMPLE_RATE)
# Noise seldom covers every band equally, so speech need only stand out in one.
_BANDS = np.array(
    [(low <= _HERTZ) & (high > _HERTZ) for low, high in ((120, 600), (600, 1500), (1500, 5000))]
)
_HARMONICS = (_HERTZ >= 120) & (_HERTZ < 1500)  # Above mains hum and below the ring of crockery.
_PERIODS = slice(SAMPLE_RATE // 400, SAMPLE_RATE // 65)
_DIGITAL_SILENCE = 1e-10

_NOISE_FRAMES = 2 * FRAME_RATE  # Speech always dips within two seconds; whatever does not is noise.
_AUDIBLE_DB = 6.0  # Steady noise wanders about 5 dB above its own minimum.
_CLEAR_DB = 8.0
_VOICED = 0.26  # Even creaky vowels repeat themselves this well; breaths and clicks seldom do.
_VOWEL_FRAMES = 3
_VOWEL_RANGE_DB = 28.0  # Voices this far under the speaker's belong to the background.
_CONSONANT_RANGE_DB = 45.0
_CONSONANT_FRAMES = 20  # No word reaches further than 0.4 s from its vowels.
_FORGETTING_DB = 2.0 / FRAME_RATE  # So that a quiet speaker is heard soon after a loud one.


class SpeechFrames:
    """The frames of a stream since `first`. Later sound can revise the verdict on earlier frames."""

    def __init__(self) -> None:
        self.first = 0
        self._overlap = np.zeros(0, np.float32)
        self._levels = np.zeros((0, len(_BANDS)), np.float32)
        self._floors = np.zeros((0, len(_BANDS)), np.float32)
        self._voiced = np.zeros(0, bool)
        self._speaker_level = -np.inf

    @property
    def loudness(self) -> Floats:
        """Decibels in each frame's strongest band."""
        return np.asarray(self._levels.max(axis=1))

    def extend(self, samples: Samples) -> None:
        """Measure a whole number of hops."""
        if not len(self._overlap):
            self._overlap = np.pad(samples, (len(_WINDOW) - HOP, 0), mode="reflect")[: len(_WINDOW) - HOP]
        joined = np.concatenate([self._overlap, samples])
        self._overlap = joined[len(samples) :]
        levels, voiced = _measure(joined)
        self._levels = np.concatenate([self._levels, levels])
        self._floors = np.concatenate([self._floors, np.full_like(levels, -np.inf)])
        self._voiced = np.concatenate([self._voiced, voiced])
        # The floor is a morphological opening: the highest level held through any window over the frame.
        # Unlike a running average, it follows a step up or down exactly, and speech never drags it up.
        for end in range(max(len(self._levels) - len(levels) + 1, _NOISE_FRAMES), len(self._levels) + 1):
            window = slice(end - _NOISE_FRAMES, end)
            np.maximum(self._floors[window], self._levels[window].min(axis=0), out=self._floors[window])

    def speech(self) -> NDArray[np.intp]:
        """The frames, counted from the start of the stream, that are vowels or sounds beside one."""
        vowels, excess = self._vowels()
        if not vowels.any():
            return np.zeros(0, np.intp)
        loudness = self.loudness
        audible = (excess > _AUDIBLE_DB) & (loudness > loudness[vowels].max() - _CONSONANT_RANGE_DB)
        return np.flatnonzero(audible & _widened(vowels, _CONSONANT_FRAMES)) + self.first

    def forget_before(self, frame: int) -> None:
        """Drop old frames, but for those that the noise floor still needs."""
        count = min(frame - self.first, len(self._levels) - _NOISE_FRAMES)
        if count <= 0:
            return
        loudest = self.loudness[:count][self._vowels()[0][:count]].max(initial=-np.inf)
        self._speaker_level = max(self._speaker_level - count * _FORGETTING_DB, float(loudest))
        self._levels, self._floors = self._levels[count:], self._floors[count:]
        self._voiced = self._voiced[count:]
        self.first += count

    def _vowels(self) -> tuple[NDArray[np.bool_], Floats]:
        """Which frames are vowels, and how many decibels each frame stands above the noise."""
        excess = (self._levels - np.maximum(self._floors, self._levels.min(axis=0))).max(axis=1)
        clear = self._voiced & (excess > _CLEAR_DB)
        if not clear.any():
            return clear, excess
        loudness = self.loudness
        clear &= loudness > max(self._speaker_level, loudness[clear].max()) - _VOWEL_RANGE_DB
        return ~_widened(~clear, _VOWEL_FRAMES // 2), excess


def _measure(samples: Samples) -> tuple[Floats, NDArray[np.bool_]]:
    """Each frame's level by band, in decibels, and whether it is periodic at the pitch of a voice."""
    frames = sliding_window_view(samples, len(_WINDOW))[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    magnitudes = np.abs(np.fft.rfft(frames * _WINDOW, _FFT_SIZE))
    levels = 10 * np.log10(magnitudes**2 @ _BANDS.T + _DIGITAL_SILENCE)
    # Magnitudes, not powers: one strong resonance should not pass for a row of harmonics.
    correlation = np.fft.irfft(magnitudes * _HARMONICS)
    return levels, correlation[:, _PERIODS].max(axis=1) > _VOICED * correlation[:, 0]


def _widened(flags: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    """True within `reach` frames of a true flag."""
    return np.convolve(flags, np.ones(2 * reach + 1))[reach:-reach] > 0
