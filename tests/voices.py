"""Synthetic speech from eSpeak NG, for sentences that the demo's clips lack."""

import io
import subprocess

import numpy as np
import soundfile
import soxr

from slu import Example

RATE = 16_000


def say(text, take=0, pauses=(0.0, 0.0), voice="en-us"):
    """Each take has its own speed and pitch. At each "|", there is a pause of a length between `pauses`."""
    rng, parts = np.random.default_rng([take, len(text)]), []
    for part in text.split("|"):
        command = [
            "espeak-ng",
            "--stdout",
            "-v",
            voice,
            "-s",
            str(145 + 7 * take),
            "-p",
            str(44 + 4 * take),
            part,
        ]
        sound, rate = soundfile.read(io.BytesIO(subprocess.check_output(command)), dtype="float32")
        parts += (
            np.trim_zeros(soxr.resample(sound, rate, RATE).round(3)),
            np.zeros(int(rng.uniform(*pauses) * RATE)),
        )
    sound = np.pad(np.concatenate(parts[:-1]) / 2, RATE // 4)
    return (sound + rng.normal(0, 1e-3, len(sound))).astype(np.float32)


def recorded(folder, sound, meaning):
    """An example of `sound`, which is no command if `meaning` is None."""
    path = folder / f"{len(list(folder.iterdir()))}.wav"
    soundfile.write(path, sound, RATE)
    return Example(audio=path, meanings=(meaning,) if meaning else ())
