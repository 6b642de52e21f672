"""Synthetic noises and rooms to train against. Nothing here is recorded, except the user's own clips."""

from collections.abc import Callable, Sequence

import numpy as np
import soxr
from numpy import fft

from slu._types import SAMPLE_RATE, Floats, Samples

_NYQUIST = SAMPLE_RATE / 2
_DECADES_TO_SILENCE = 3 * np.log(10)
"""A decay time is the time taken to fall by 60 dB."""
_PAUSE_FRAME = 1024
_PAUSE_DB = 25
"""Frames this far under a clip's peak are pauses, which babble leaves out."""


def random_response(bins: int, rng: np.random.Generator, *, tilt: float, ripple: float) -> Floats:
    """Gains from 0 Hz to Nyquist: `tilt` dB an octave about 1 kHz, and smooth bumps of about `ripple` dB."""
    octaves = np.linspace(-4, 3, 10)
    decibels = tilt * octaves + rng.normal(0, ripple, len(octaves))
    gains = np.interp(np.linspace(0, _NYQUIST, bins), 1000 * 2**octaves, 10 ** (decibels / 20))
    return gains.astype(np.float32)


def coloured_noise(length: int, rng: np.random.Generator) -> Samples:
    """Anything from rumble to hiss; sometimes with a motor's hum, sometimes swelling and fading."""
    sound = _shaped_noise(length, rng, tilt=rng.uniform(-6, 1), ripple=4)
    if rng.random() < 0.3:
        phase = 2 * np.pi * _log_uniform(50, 400, rng) * _times(length)
        for harmonic in range(1, 7):
            sound += rng.exponential(0.7 / harmonic) * np.sin(harmonic * phase)
    if rng.random() < 0.5:
        sound *= _wandering_gain(length, rng, rate=_log_uniform(0.5, 12, rng), depth=rng.uniform(2, 7))
    return _unit_power(sound)


def clatter(length: int, rng: np.random.Generator) -> Samples:
    """Things being knocked, dropped and scraped, over a quieter bed of running water or machinery."""
    sound = np.zeros(length, np.float32)
    events: list[Callable[[np.random.Generator], Samples]] = [_impact, _impact, _impact, _bounces, _scrape]
    for _ in range(1 + int(_log_uniform(1.5, 10, rng) * length / SAMPLE_RATE)):
        _add_at(sound, events[rng.integers(len(events))](rng) * _gain(rng.normal(0, 6)), rng.integers(length))
    bed = running_water(length, rng) if rng.random() < 0.5 else coloured_noise(length, rng)
    return _unit_power(_unit_power(sound) + bed * _gain(rng.uniform(-22, 3)))


def running_water(length: int, rng: np.random.Generator) -> Samples:
    """A fluttering hiss full of bubbles, each a short tone that rises as it dies."""
    hiss = _shaped_noise(length, rng, tilt=rng.uniform(-3, 2), ripple=4)
    hiss *= _wandering_gain(length, rng, rate=rng.uniform(20, 120), depth=3)
    times = _times(SAMPLE_RATE // 25)
    for _ in range(int(rng.uniform(10, 80) * length / SAMPLE_RATE)):
        phase = 2 * np.pi * _log_uniform(400, 4000, rng) * times * (1 + 6 * times)
        bubble = rng.exponential(2) * np.sin(phase) * _decay(len(times), rng.uniform(0.015, 0.05))
        _add_at(hiss, bubble.astype(np.float32), rng.integers(length))
    return _unit_power(hiss)


def other_voice(clip: Samples, rng: np.random.Generator) -> Samples:
    """A clip without its pauses, resampled into another voice."""
    frames = clip[: len(clip) // _PAUSE_FRAME * _PAUSE_FRAME].reshape(-1, _PAUSE_FRAME)
    energies = np.square(frames).mean(axis=1)
    is_loud = energies >= energies.max() * _gain(-_PAUSE_DB) ** 2
    # With a frame to either side, so that the cuts fall where it is quiet.
    speech = frames[np.convolve(is_loud, np.ones(3))[1:-1] > 0].ravel()
    return _unit_power(soxr.resample(speech, SAMPLE_RATE * rng.uniform(0.8, 1.25), SAMPLE_RATE))


def babble(length: int, talk: Sequence[Samples], talkers: int, rng: np.random.Generator) -> Samples:
    """Several people talking at once, each stringing together pieces of `talk`."""
    sound = np.zeros(length, np.float32)
    for _ in range(talkers):
        position = 0
        while position < length:
            piece = talk[int(rng.integers(len(talk)))]
            piece = piece[rng.integers(len(piece)) :] if position == 0 else piece
            _add_at(sound, piece * _gain(rng.normal(0, 3)), position)
            position += len(piece) + int(rng.exponential(0.12 * SAMPLE_RATE))
    return _unit_power(sound)


def room_response(length: int, rng: np.random.Generator) -> Floats:
    """The direct sound at sample 0, a few early echoes, then a tail whose treble dies first."""
    seconds = rng.uniform(0.15, 0.8)
    tail = _shaped_noise(length, rng, tilt=-3, ripple=2) * _decay(length, seconds)
    tail += _shaped_noise(length, rng, tilt=0, ripple=2) * _decay(length, seconds / 2)
    tail[rng.integers(40, 600, 6)] += rng.normal(0, 8, 6)
    tail[: rng.integers(20, 160)] = 0
    direct_to_reverberant = rng.uniform(-3, 15)
    tail *= _gain(-direct_to_reverberant) / np.linalg.norm(tail)
    tail[0] = 1
    return tail


def beep(rng: np.random.Generator) -> Samples:
    """A device's prompt: one to three tones or chords in a row, peaking at 1."""
    notes = []
    for _ in range(rng.integers(1, 4)):
        times = _times(int(rng.uniform(0.05, 0.25) * SAMPLE_RATE))
        pitches = [_log_uniform(300, 3000, rng) for _ in range(rng.integers(1, 3))]
        note = np.mean([np.sin(2 * np.pi * pitch * times) for pitch in pitches], axis=0)
        notes.append(note * _decay(len(times), _log_uniform(0.3, 30, rng)))
    return np.concatenate(notes, dtype=np.float32)


def _impact(rng: np.random.Generator) -> Samples:
    """A click, then the object's modes: low and short for wood, high and long for glass and metal."""
    seconds = _log_uniform(0.03, 0.9, rng)
    length = 1 << int(np.ceil(np.log2(seconds * SAMPLE_RATE)))
    sound = _shaped_noise(length, rng, tilt=rng.uniform(-5, 3), ripple=5)
    sound *= _decay(length, seconds * rng.uniform(0.05, 0.5))
    lowest = _log_uniform(120, 3500, rng)
    for _ in range(rng.integers(0, 8)):
        mode = np.sin(2 * np.pi * _log_uniform(lowest, min(8 * lowest, 7800), rng) * _times(length))
        sound += rng.exponential(0.6) * mode * _decay(length, seconds * rng.uniform(0.3, 1))
    return sound


def _bounces(rng: np.random.Generator) -> Samples:
    impact = _impact(rng)
    sound = np.zeros(SAMPLE_RATE, np.float32)
    position, gap, gain = 0, rng.uniform(0.03, 0.2) * SAMPLE_RATE, 1.0
    for _ in range(rng.integers(2, 9)):
        _add_at(sound, impact * gain, position)
        position += int(gap)
        gap, gain = gap * rng.uniform(0.6, 1.1), gain * rng.uniform(0.5, 1.05)
    return sound


def _scrape(rng: np.random.Generator) -> Samples:
    length = 1024 * int(rng.integers(2, 13))
    sound = _shaped_noise(length, rng, tilt=rng.uniform(-3, 3), ripple=8)
    sound *= _wandering_gain(length, rng, rate=rng.uniform(15, 200), depth=5) * np.hanning(length) * 0.4
    return sound


def _shaped_noise(length: int, rng: np.random.Generator, *, tilt: float, ripple: float) -> Samples:
    spectrum = rng.standard_normal(2 * (length // 2 + 1), np.float32).view(np.complex64)
    spectrum *= random_response(len(spectrum), rng, tilt=tilt, ripple=ripple)
    return _unit_power(fft.irfft(spectrum, length).astype(np.float32))


def _wandering_gain(length: int, rng: np.random.Generator, *, rate: float, depth: float) -> Floats:
    """A gain that takes a new value, about `depth` dB from one, `rate` times a second."""
    knots = 10 ** (rng.normal(0, depth, 2 + int(rate * length / SAMPLE_RATE)) / 20)
    return np.interp(np.arange(length), np.linspace(0, length, len(knots)), knots).astype(np.float32)


def _add_at(sound: Samples, event: Samples, start: int | np.integer) -> None:
    room = sound[start : start + len(event)]
    room += event[: len(room)]


def _decay(length: int, seconds: float) -> Floats:
    # The floor keeps the tail out of the slow denormal range.
    gains: Floats = np.exp(np.maximum(_times(length) * np.float32(-_DECADES_TO_SILENCE / seconds), -30))
    return gains


def _times(length: int) -> Floats:
    return np.arange(length, dtype=np.float32) / np.float32(SAMPLE_RATE)


def _gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(low * (high / low) ** rng.random())


def _unit_power(sound: Samples) -> Samples:
    return np.asarray(sound / max(float(np.sqrt(np.mean(np.square(sound)))), 1e-9), np.float32)
