"""Which frames of a stream hold the speaker's speech.

Silero VAD tells speech from noise. The frames' levels then say just where it starts and ends, and set apart
the voices in the background, which are speech to Silero too.
"""

import numpy as np
from numpy.typing import NDArray

from slu._audio.silero import BINS, CONTEXT, HOP, silero
from slu._types import SAMPLE_RATE, Floats, Samples

FRAME_RATE = SAMPLE_RATE / HOP

_HERTZ = np.linspace(0, SAMPLE_RATE / 2, BINS)
# Noise seldom covers every band equally, so speech need only stand out in one.
_BANDS = np.array(
    [(low <= _HERTZ) & (high > _HERTZ) for low, high in ((120, 600), (600, 1500), (1500, 5000))], np.float32
).T
_TILT = (1 / np.hypot(1, _HERTZ / 500)).astype(np.float32)
"""A whisper lacks the strong low frequencies of a voice. Silero misses fewer whispers with this filter."""
_DIGITAL_SILENCE = 1e-10
_LOUDEST = 2.0**31  # A damaged file of floats may hold samples whose squares overflow.
_TARGET_DB, _MOST_GAIN_DB = 30.0, 60.0
"""Silero misses faint speech, so the loudest recent frame is brought towards the level of a close voice."""

_NOISE_FRAMES = 62  # Speech always dips within two seconds. Whatever does not is noise.
_AUDIBLE_DB = 6.0  # Steady noise wanders about 5 dB above its own minimum.
_WAKING_DB, _RESTING_FRAMES = 8.0, 10
"""Silero rests after this many frames of quiet, and then starts afresh. Long quiet would make it deaf."""
_SPEECH = 0.35  # Silero's least probability of speech
_CLEAR_DB = 15.0  # A loud frame is this far above the noise, and this near to the peak.
_LAG_FRAMES = 3  # Silero notices speech this long after it starts.
_SYLLABLE_RANGE_DB = 28.0  # Voices this far under the speaker's belong to the background.
_CONSONANT_RANGE_DB = 40.0
_CONSONANT_FRAMES = 10  # No word reaches further than this from its loud frames.
_FORGETTING_DB = 2.0 / FRAME_RATE  # So that a quiet speaker is heard soon after a loud one.
_CROWD_RANGE_DB, _CROWD_SHARE = 10.0, 0.3
"""In a crowd, the quieter half of the frames lies within this range, and this share of it is speech.
A speaker stands out from the crowd by more than the same range."""
_OVER_CROWD = (0.55, 0.37)
"""In a crowd, syllables and consonants must be this far on the way from the noise to the loudest speech."""
_FEWEST_OTHERS, _APART_DB = 20, 4.0
"""Other talk is set apart only after so many frames of it, and only if it is this much quieter."""
_OWN_RANGE_DB = 11.0  # People call a wake phrase more loudly than they say the command.
_OVER_OTHERS_DB = (2.0, -3.0)
"""Syllables and consonants must be this far above the loudest talk in the background."""
_MASKED_FRAMES = 3  # Other voices hide this much of the soft edges of a word.


class SpeechDetector:
    """Holds the frames of a stream since `first`. Later sound can change the verdict on earlier frames."""

    def __init__(self) -> None:
        self.first = 0
        self.is_masked = False
        """Whether other voices may have hidden soft words from the latest call of `speech`."""
        self._context: Samples | None = None
        self._state = silero().new_state()
        self._levels = np.zeros((0, _BANDS.shape[1]), np.float32)
        self._floors = self._levels.copy()
        self._is_voice = np.zeros(0, np.bool_)
        self._quiet_frames = 0
        self._speaker_level = -np.inf
        self._others_level, self._others_until = -np.inf, 0

    @property
    def loudness(self) -> Floats:
        """[frame]: the decibels in its strongest band."""
        return np.asarray(self._levels.max(axis=1))

    def extend(self, samples: Samples) -> None:
        """Measure a few more whole frames."""
        before = samples[CONTEXT:0:-1] if self._context is None else self._context
        joined = np.concatenate([before, samples]).clip(-_LOUDEST, _LOUDEST)
        self._context = joined[-CONTEXT:]
        frames = np.array([joined[at : at + CONTEXT + HOP] for at in range(0, len(samples), HOP)])
        spectra = silero().spectra(frames - frames.mean(axis=1, keepdims=True))
        levels = 10 * np.log10(np.square(spectra).mean(axis=1) @ _BANDS + _DIGITAL_SILENCE)
        self._levels = np.concatenate([self._levels, levels])
        self._floors = np.concatenate([self._floors, np.full_like(levels, -np.inf)])
        # The floor is a morphological opening: the highest level held through any window over the frame.
        # Unlike a running average, it follows a step up or down exactly, and speech never drags it up.
        recent = self._levels[-_NOISE_FRAMES:]
        floor = recent.min(axis=0)
        if len(self._levels) >= _NOISE_FRAMES:
            np.maximum(self._floors[-_NOISE_FRAMES:], floor, out=self._floors[-_NOISE_FRAMES:])
        excess = (levels - floor).max(axis=1)
        self._quiet_frames = self._quiet_frames + len(levels) if excess.max() < _WAKING_DB else 0
        # Silero gives up on a vowel that is drawn out, so a voice also lasts for as long as it stays loud.
        is_loud = (excess > _CLEAR_DB) & (levels.max(axis=1) > recent.max() - _CLEAR_DB)
        is_held = is_loud & self._is_voice[-_LAG_FRAMES:].any()
        self._is_voice = np.concatenate([self._is_voice, self._voices(spectra, recent.max()) | is_held])

    def _voices(self, spectra: Floats, peak: float) -> NDArray[np.bool_]:
        if self._quiet_frames > _RESTING_FRAMES:
            self._state[:] = 0
            return np.zeros(len(spectra), np.bool_)
        gain = 10 ** (min(_TARGET_DB - peak, _MOST_GAIN_DB) / 20)
        return np.array(silero().probabilities(spectra * (gain * _TILT), self._state)) > _SPEECH

    def focus(self, start: int, end: int, until: int) -> None:
        """These frames are the speaker's. If the talk before them was clearly quieter, then talk at that
        level is background until the frame `until`."""
        start, end = max(start - self.first, 0), max(end - self.first, 0)
        others = self.loudness[:start][self._is_voice[:start]][-_NOISE_FRAMES:]
        own = self.loudness[start:end].max(initial=-np.inf)
        if len(others) >= _FEWEST_OTHERS and others.max() < own - _APART_DB:
            self._others_level, self._others_until = float(min(others.max(), own - _OWN_RANGE_DB)), until

    def speech(self, since: int) -> NDArray[np.intp]:
        """The frames from `since` on that hold the speaker's speech, counted from the stream's start."""
        if not self._is_voice[max(since - self.first - _LAG_FRAMES - _MASKED_FRAMES, 0) :].any():
            return np.zeros(0, np.intp)
        loudness, floors = self.loudness, np.maximum(self._floors, self._levels.min(axis=0))
        is_audible = (self._levels - floors).max(axis=1) > _AUDIBLE_DB
        is_voice = is_audible & _widened(self._is_voice, _LAG_FRAMES)
        peak = max(self._speaker_level, loudness[is_voice].max(initial=-np.inf))
        syllable, consonant = peak - _SYLLABLE_RANGE_DB, peak - _CONSONANT_RANGE_DB
        quiet, usual = np.sort(loudness)[[len(loudness) // 10, len(loudness) // 2]]
        stands_out = usual - quiet < _CROWD_RANGE_DB < peak - usual
        self.is_masked = bool(stands_out and self._is_voice[loudness <= usual].mean() > _CROWD_SHARE)
        if self.is_masked:
            syllable = max(syllable, quiet + _OVER_CROWD[0] * (peak - quiet))
            consonant = max(consonant, quiet + _OVER_CROWD[1] * (peak - quiet))
        if self.first < self._others_until:
            syllable = max(syllable, self._others_level + _OVER_OTHERS_DB[0])
            consonant = max(consonant, self._others_level + _OVER_OTHERS_DB[1])
            self.is_masked = True
        syllables = is_voice & (loudness > syllable)
        syllables = np.append(syllables[1:] & syllables[:-1], False)  # One frame alone is a click.
        heard = is_voice & (loudness > consonant) & _widened(syllables, _CONSONANT_FRAMES)
        frames = self.first + np.flatnonzero(_widened(heard, _MASKED_FRAMES) if self.is_masked else heard)
        return frames[frames >= since]

    def forget_before(self, frame: int) -> None:
        """Drop old frames, except those that the noise floor still needs."""
        count = min(frame - self.first, len(self._levels) - 2 * _NOISE_FRAMES)
        if count <= 0:
            return
        loudest = self._levels[:count][self._is_voice[:count]].max(initial=-np.inf)
        self._speaker_level = max(self._speaker_level - count * _FORGETTING_DB, float(loudest))
        self._levels, self._floors = self._levels[count:], self._floors[count:]
        self._is_voice = self._is_voice[count:]
        self.first += count


def _widened(flags: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    """True within `reach` frames of a true flag."""
    return np.convolve(flags, np.ones(2 * reach + 1))[reach : reach + len(flags)] > 0
