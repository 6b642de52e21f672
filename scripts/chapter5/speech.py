"""Synthetic recordings of the comments."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile

from chapter5.corpus import spoken_words
from slu._acoustics.augmentation import add_noise
from slu._audio.audio import load_audio
from slu._example import Example
from slu._files import write_atomically
from slu._types import SAMPLE_RATE, Samples

_MARGIN = SAMPLE_RATE // 5
"""Piper starts and stops more abruptly than any recording."""


@dataclass(frozen=True)
class Take:
    """One reading of the corpus, which says each distinct comment once."""

    name: str
    voice: str
    seed: int
    noise_db: int | None = None
    """How far white noise lies under the speech, comparing their loudest frames. None adds no noise."""


TRAINING = Take("training", "en_US-ljspeech-medium", 0)
# Many comments recur across the parts. A second take keeps training audio out of the tests.
SAME_VOICE = Take("test", "en_US-ljspeech-medium", 1)
UNHEARD_VOICE = Take("unheard", "en_US-john-medium", 2)
# The level is the one in the table "noise" that brings the trigram nearest to the thesis's 7.1% of errors.
IN_NOISE = replace(SAME_VOICE, noise_db=28)


def spoken(examples: Sequence[Example], take: Take, cache: Path) -> list[Example]:
    """The written `examples` as recordings, each synthesised on first use."""
    sentences = [" ".join(spoken_words(example.text or "")) for example in examples]
    clips = {
        sentence: cache / take.name / f"{hashlib.sha256(sentence.encode()).hexdigest()[:12]}.flac"
        for sentence in sentences
    }
    if missing := {sentence: clip for sentence, clip in clips.items() if not clip.exists()}:
        _synthesise(missing, take)
    if take.noise_db is not None:
        clips = {sentence: _with_noise(clip, take.noise_db) for sentence, clip in clips.items()}
    return [
        replace(each, text=None, audio=clips[said]) for each, said in zip(examples, sentences, strict=True)
    ]


def _synthesise(clips: dict[str, Path], take: Take) -> None:
    from piper_voices import Voice

    voice = Voice(take.voice, seed=take.seed)
    for sentence, clip in clips.items():
        _write(clip, np.pad(voice.say(f"{sentence}."), _MARGIN) * np.float32(0.5))


def _with_noise(clip: Path, noise_db: int) -> Path:
    """A copy of `clip` in white noise, which is seeded by the clip's name."""
    copy = clip.parent.with_name(f"{clip.parent.name}-{noise_db}dB") / clip.name
    if not copy.exists():
        speech = load_audio(clip)
        noise = np.random.default_rng(int(clip.stem, 16)).standard_normal(len(speech), np.float32)
        _write(copy, add_noise(speech, noise, noise_db))
    return copy


def _write(clip: Path, samples: Samples) -> None:
    flac = io.BytesIO()
    soundfile.write(flac, samples, SAMPLE_RATE, format="FLAC")
    clip.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(clip, flac.getvalue())
