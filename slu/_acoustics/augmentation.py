"""Copies of a clip as other voices, rooms, microphones and noises would have made it."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy import fft

from slu._acoustics import augmentation_sounds as sounds
from slu._types import SAMPLE_RATE, Floats, Samples

PEAK_FRAME = 2048
"""Signal-to-noise ratios compare the loudest frames of this many samples, so pauses do not count."""

_SPEEDS = (0.85, 1.15)
_RATIOS_DB = (0.0, 30.0)
_LEVELS_DB = (-30.0, -1.0)
_CLEAN_RATIOS_DB = (35.0, 55.0)
_CLEAN_SHARE = 0.2
"""Quiet rooms are the commonest use, so this share of copies changes in little but speed and level."""
_ROOM_SHARE = 0.35
_NARROW_SHARE = 0.12
_CLIPPED_SHARE = 0.08
_SECOND_NOISE_SHARE = 0.3
_NOISE_SHARES = (0.22, 0.39, 0.39)
"""Steady noise, clatter, babble. The last two are the ones that a network mistakes for speech."""

_BANK_LENGTH = 1 << 16
"""About four seconds: longer than most commands, and a quick size for the FFT."""
_TALK_CLIPS = 200
_CROWD = 4
"""Fewer talkers speak backwards, since a command could be heard among them."""
_ROOM_LENGTH = 1 << 13


class Augmenter:
    """Holds banks of synthetic sounds. They are only read after construction, so threads may share one."""

    def __init__(self, clips: Sequence[Samples], seed: int, variety: int = 32) -> None:
        """`variety` is the number of sounds in each bank."""
        rng = np.random.default_rng(seed)
        chosen = [clips[index] for index in rng.permutation(len(clips))[:_TALK_CLIPS]]
        talk = [sounds.other_voice(clip, rng) for clip in chosen if len(clip) >= PEAK_FRAME and clip.any()]
        self._rooms = [sounds.room_response(_ROOM_LENGTH, rng) for _ in range(2 * variety)]
        steady = [sounds.coloured_noise(_BANK_LENGTH, rng) for _ in range(variety)]
        clatter = [sounds.clatter(_BANK_LENGTH, rng) for _ in range(variety)]
        crowds = rng.integers(2, 10, variety if talk else 0)
        backwards = [clip[::-1] for clip in talk]
        babble = [
            sounds.babble(_BANK_LENGTH, talk if talkers >= _CROWD else backwards, talkers, rng)
            for talkers in crowds
        ]
        self._banks = [
            steady,
            [self._placed(sound, rng) for sound in clatter],
            [self._placed(sound, rng) for sound in babble] or steady,
        ]

    def augment(self, samples: Samples, rng: np.random.Generator) -> tuple[Samples, float]:
        """A changed copy, and its duration over the original's. What was at time t is at t times that."""
        if len(samples) == 0:
            return samples.copy(), 1.0
        clean = rng.random() < _CLEAN_SHARE
        speech = self._spoken_again(samples, rng, clean=clean)
        ratio = rng.uniform(*(_CLEAN_RATIOS_DB if clean else _RATIOS_DB))
        sound = add_noise(speech, self._mixed_noise(len(speech), rng), ratio)
        if not clean and rng.random() < _NARROW_SHARE:
            sound = _narrowed(sound, rng)
        if not clean and rng.random() < _CLIPPED_SHARE:
            limit = float(np.abs(sound).max()) * rng.uniform(0.2, 0.8)
            sound = np.clip(sound, -limit, limit)
        return _at_random_level(sound, rng), len(sound) / len(samples)

    def _spoken_again(self, samples: Samples, rng: np.random.Generator, *, clean: bool) -> Samples:
        """Speed, room and microphone in one pair of transforms: inverting at another size resamples."""
        in_room = not clean and rng.random() < _ROOM_SHARE
        size = _fast_size(len(samples) + (2 * _ROOM_LENGTH if in_room else PEAK_FRAME))
        new_size = _fast_size(round(size / rng.uniform(*_SPEEDS)), (2, 3, 5, 7, 11))
        new_size = new_size if new_size * _SPEEDS[0] <= size else size
        spectrum = fft.rfft(samples, size)[: new_size // 2 + 1]
        strength = 0.3 if clean else 1.0
        spectrum *= sounds.random_response(
            len(spectrum), rng, tilt=rng.normal(0, 1.5 * strength), ripple=3 * strength
        )
        if in_room:
            spectrum *= fft.rfft(self._rooms[rng.integers(len(self._rooms))], new_size)[: len(spectrum)]
        speech = fft.irfft(spectrum, new_size).astype(np.float32)
        return speech[: max(1, round(len(samples) * new_size / size))]

    def _mixed_noise(self, length: int, rng: np.random.Generator) -> Samples:
        noise = self._cut_noise(length, rng)
        if rng.random() < _SECOND_NOISE_SHARE:
            return add_noise(noise, self._cut_noise(length, rng), rng.uniform(0, 15))
        return noise

    def _cut_noise(self, length: int, rng: np.random.Generator) -> Samples:
        bank = self._banks[rng.choice(len(self._banks), p=_NOISE_SHARES)]
        sound, start = bank[rng.integers(len(bank))], rng.integers(_BANK_LENGTH)
        if start + length <= _BANK_LENGTH:
            return sound[start : start + length]
        return np.resize(np.roll(sound, -start), length)

    def _placed(self, sound: Samples, rng: np.random.Generator) -> Samples:
        """Half of the noises come from across a room. The echo wraps round, as the banks do."""
        spectrum = fft.rfft(sound)
        spectrum *= sounds.random_response(len(spectrum), rng, tilt=rng.normal(0, 1), ripple=2)
        if rng.random() < 0.5:
            spectrum *= fft.rfft(self._rooms[rng.integers(len(self._rooms))], len(sound))
        placed = fft.irfft(spectrum, len(sound)).astype(np.float32)
        return placed


def add_noise(speech: Samples, noise: Samples, ratio_db: float) -> Samples:
    """The sum, with `noise` scaled so that the loudest frames of the two differ by `ratio_db`."""
    scale = (_peak_energy(speech) / max(_peak_energy(noise), 1e-12) / 10 ** (ratio_db / 10)) ** 0.5
    return speech + np.float32(scale) * noise


def _fast_size(least: int, primes: tuple[int, ...] = (2, 3, 5)) -> int:
    """The first size from `least` up that has no factors but `primes`, which makes its transform quick."""
    power = math.prod(primes) ** least.bit_length()
    return next(size for size in count(least) if power % size == 0)


def _peak_energy(sound: Samples) -> float:
    whole = len(sound) // PEAK_FRAME * PEAK_FRAME
    frames = sound[:whole].reshape(-1, PEAK_FRAME) if whole else sound[None]
    return float(np.einsum("ij,ij->i", frames, frames).max())


def _narrowed(sound: Samples, rng: np.random.Generator) -> Samples:
    """A telephone line, or a recording made at a low rate."""
    size = _fast_size(len(sound))
    low, high = (
        rng.uniform(50, 400),
        rng.uniform(3200, 4000) if rng.random() < 0.7 else rng.uniform(4000, 6500),
    )
    frequencies = fft.rfftfreq(size, 1 / SAMPLE_RATE)
    band: Floats = np.interp(frequencies, [low / 2, low, high, high + 250], [0, 1, 1, 0]).astype(np.float32)
    narrowed = fft.irfft(fft.rfft(sound, size) * band, size).astype(np.float32)
    return narrowed[: len(sound)]


def _at_random_level(sound: Samples, rng: np.random.Generator) -> Samples:
    peak = max(float(np.abs(sound).max(initial=0)), 1e-9)
    return sound * np.float32(10 ** (rng.uniform(*_LEVELS_DB) / 20) / peak)
