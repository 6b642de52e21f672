"""Audio as PocketSphinx likes it: level, with a noise floor, and cut to the speech."""

import numpy as np

from slu._types import SAMPLE_RATE, Samples

FRAME = SAMPLE_RATE // 100
"""Samples in one of PocketSphinx's 10 ms frames."""

_PEAK = 16_000
# Near-silence is unlike anything the stock model was trained on; digital silence gives NaN means.
_NOISE_FLOOR = _PEAK * 10 ** (-45 / 20) / 3
_NOISE = np.random.default_rng(0).standard_normal(4 * SAMPLE_RATE + 1, dtype=np.float32)

_LOUD_SHARE = 0.35
"""Speech is this far, or more, from the quiet frames' level to the loud frames'."""
_AUDIBLE_SHARE = 0.2
"""Between two stretches of speech, only what stays under this is a pause."""
_AUDIBLE_RANGE_DB = 50
_MARGIN_FRAMES, _TAIL_FRAMES = 30, 35


def levelled(samples: Samples) -> Samples:
    """Samples on the 16-bit scale, peaking at about half of it, over a fixed faint noise."""
    if not len(samples):
        return samples
    centred = samples - samples.mean()
    gain = _PEAK / max(float(np.abs(centred).max()), 1e-9)
    return np.asarray(centred * gain + _NOISE_FLOOR * np.resize(_NOISE, len(samples)), np.float32)


def to_pcm(samples: Samples) -> bytes:
    return levelled(samples).astype(np.int16).tobytes()


def speech_bounds(samples: Samples) -> tuple[int, int]:
    """The first sample of the speech, and the one after its last."""
    stretches = speech_stretches(samples)
    return stretches[0][0], stretches[-1][1]


def speech_stretches(samples: Samples) -> list[tuple[int, int]]:
    """The bounds of each stretch between long pauses, with a margin. All the clip, if nothing stands out."""
    count = len(samples) // FRAME
    if count < 2 * _MARGIN_FRAMES:
        return [(0, len(samples))]
    # Differencing keeps hum and rumble from passing for speech.
    frames = (samples - samples.mean())[: count * FRAME].reshape(count, FRAME)
    level = 10 * np.log10(np.square(frames[:, 1:] - 0.9 * frames[:, :-1]).mean(1) + 1e-20)
    loud = float(np.sort(level)[-min(count // 30, 15)])
    quiet = max(float(np.percentile(level, 10)), loud - _AUDIBLE_RANGE_DB)
    speech, audible = (
        np.flatnonzero(np.convolve(level > quiet + share * (loud - quiet), np.ones(9), "same") >= 7)
        for share in (_LOUD_SHARE, _AUDIBLE_SHARE)
    )
    if not len(speech):
        return [(0, len(samples))]
    audible = audible[(audible >= speech[0]) & (audible <= speech[-1])]
    return [
        (
            max(int(run[0]) - _MARGIN_FRAMES, 0) * FRAME,
            min((int(run[-1]) + _TAIL_FRAMES) * FRAME, len(samples)),
        )
        for run in np.split(audible, 1 + np.flatnonzero(np.diff(audible) > _MARGIN_FRAMES + _TAIL_FRAMES))
    ]
