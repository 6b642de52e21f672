"""Sentences that the gate makes, either by synthesis or by joining one-word recordings."""

import io
import random
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.splits import Corpora
from slu import Example, Meaning
from slu._audio.audio import load_audio
from slu._meaning import Value
from slu._types import SAMPLE_RATE, Samples

_SLOTS = {
    "verb": ("bin", "lay", "place", "set"),
    "colour": ("blue", "green", "red", "white"),
    "place": ("at", "by", "in", "with"),
    "letter": tuple("BCDEFGHIJKLMNOPQRSTUVXYZ"),
    "digit": ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    "time": ("again", "now", "please", "soon"),
}
_PIPER_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
_PHRASES = (
    (0, 1),
    (0, 2),
    (3, 1),
    (3, 2),
    (4, 5),
    (4, 6, 7),
    (4, 6, 8),
    (9,),
    (10,),
    (9, 5),
    (11, 0, 2),
    (12,),
)
_PAUSES = (0.05, 0.8)  # seconds
_ESPEAK_VOICES = ("en-gb+m3", "en-us+f2", "en-gb-scotland+m1", "en-gb-x-rp+f4")


def six_word_split(corpora: Corpora, *, is_synthetic: bool) -> tuple[list[Example], list[Example]]:
    def sentences(part: str, words: Sequence[Example], count: int) -> list[Example]:
        if is_synthetic:
            return corpora.kept(
                f"six-{part}", lambda folder: synthetic(folder, count, count + corpora.is_test)
            )
        return corpora.kept(f"strung-{part}", lambda folder: strung_together(words, folder, count, count))

    words, checked = corpora.split("arabic")
    return sentences("learn", words, 200), sentences("measure", checked, 100)


def paused_split(corpora: Corpora) -> tuple[list[Example], list[Example]]:
    words, checked = corpora.split("arabic", "one-speaker-")
    return (
        corpora.kept("paused-learn", lambda folder: with_pauses(words, folder, 3, 0)),
        corpora.kept("paused-measure", lambda folder: with_pauses(checked, folder, 5, 1)),
    )


def synthetic(folder: Path, count: int, seed: int) -> list[Example]:
    """Six short words in the pattern of the GRID corpus, by two Piper voices and four of eSpeak NG's."""
    from piper_voices import Voice

    rng, voices, examples = random.Random(seed), [Voice(name) for name in _PIPER_VOICES], []
    for number in range(count):
        slots = {slot: rng.choice(values) for slot, values in _SLOTS.items()}
        text, path = " ".join(slots.values()) + ".", folder / f"six-{seed}-{number}.flac"
        if number % 2:
            command = ["espeak-ng", "--stdout", "-v", rng.choice(_ESPEAK_VOICES), "-s", "190", text]
            speech, rate = soundfile.read(io.BytesIO(subprocess.check_output(command)), dtype="float32")
        else:
            speech, rate = rng.choice(voices).say(text, slowness=rng.uniform(0.8, 1.1)), SAMPLE_RATE
        speech = soxr.resample(speech, rate * rng.uniform(0.9, 1.1), SAMPLE_RATE)
        examples.append(_example(path, np.pad(speech / 2, 3200), slots, rng))
    return examples


def strung_together(words: Sequence[Example], folder: Path, count: int, seed: int) -> list[Example]:
    """Each sentence is by one speaker, and takes a word from each sixth of the vocabulary."""
    rng, examples = random.Random(seed), []
    vocabulary = list(dict.fromkeys(word.meanings[0].intent for word in words))
    for number in range(count):
        speaker = rng.choice(words).speaker
        slots = {f"slot{place}": rng.choice(vocabulary[place::6]) for place in range(6)}
        takes = [
            rng.choice([w for w in words if (w.speaker, w.meanings[0].intent) == (speaker, value)])
            for value in slots.values()
        ]
        speech = np.concatenate([_tight(load_audio(take.audio or "")) for take in takes])
        examples.append(_example(folder / f"strung-{seed}-{number}.flac", np.pad(speech, 3200), slots, rng))
    return examples


def with_pauses(
    words: Sequence[Example], folder: Path, takes: int, seed: int, pauses: tuple[float, float] = _PAUSES
) -> list[Example]:
    """Twelve phrases that share words, as a slow speaker would say them. Some are the start of others."""
    rng, examples = np.random.default_rng(seed), []
    vocabulary = list(dict.fromkeys(word.meanings for word in words))
    for number, phrase in enumerate(_PHRASES):
        own = [[word for word in words if word.meanings == vocabulary[3 * place]] for place in phrase]
        for take in range(takes):
            sounds = [_tight(load_audio(each[(take + number) % len(each)].audio or "")) for each in own]
            speech = np.concatenate([np.pad(s, (0, int(rng.uniform(*pauses) * SAMPLE_RATE))) for s in sounds])
            speech = np.pad(speech, (4800, 0))
            path = folder / f"paused-{number}-{take}.flac"
            soundfile.write(path, speech + rng.normal(0, 5e-4, len(speech)), SAMPLE_RATE)
            examples.append(Example(audio=path, meanings=(Meaning(f"phrase{number}"),)))
    return examples


def one_wording(folder: Path, numbers: Sequence[int], seed: int) -> list[Example]:
    """The same synthetic sentence with each of the numbers in it."""
    from piper_voices import Voice

    rng, voice, examples = random.Random(seed), Voice(_PIPER_VOICES[1], seed=seed), []
    for take, number in enumerate(numbers):
        speech = voice.say(f"Put the boiler at {number} degrees.", slowness=rng.uniform(0.9, 1.15))
        examples.append(_example(folder / f"{take}.flac", np.pad(speech / 2, 3200), {"degrees": number}, rng))
    return examples


def _tight(take: Samples) -> Samples:
    """The word with 30 ms on each side of it, at half of full scale."""
    loud = np.flatnonzero(np.convolve(np.abs(take), np.ones(160), "same") > 4 * np.abs(take).max())
    return np.asarray(take[max(loud[0] - 480, 0) : loud[-1] + 480] / (2 * np.abs(take).max()))


def _example(path: Path, speech: Samples, slots: Mapping[str, Value], rng: random.Random) -> Example:
    soundfile.write(path, speech, SAMPLE_RATE)
    return Example(audio=path, meanings=(Meaning("say", dict(rng.sample(list(slots.items()), len(slots)))),))
