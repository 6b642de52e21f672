"""What the gate learns from and measures on: a corpus's own test split, or a part of its training data."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from slu import Example, read_examples
from slu._acoustics.augmentation import add_noise
from slu._acoustics.augmentation_sounds import clatter
from slu._audio.audio import load_audio
from slu._types import SAMPLE_RATE, Samples

_TALKERS = 6
_TALK_CLIPS = 100
_CHECKED = 3
"""One speaker in this many, or the same share of the clips, is set aside."""


def sound_of(example: Example) -> Samples:
    return load_audio(example.audio or "", example.start, example.end)


@dataclass(frozen=True)
class Corpora:
    root: Path
    work: Path
    is_test: bool

    def split(self, name: str, prefix: str = "") -> tuple[list[Example], list[Example]]:
        examples = read_examples(self.root / name / f"{prefix}train.jsonl")
        if self.is_test:
            return examples, read_examples(self.root / name / f"{prefix}test.jsonl")
        speakers = list(dict.fromkeys(example.speaker for example in examples))
        if len(speakers) < _CHECKED:
            return examples[: -len(examples) // _CHECKED], examples[-len(examples) // _CHECKED :]
        held = speakers[1::_CHECKED]
        return [e for e in examples if e.speaker not in held], [e for e in examples if e.speaker in held]

    def mandarin(self) -> list[tuple[list[Example], list[Example]]]:
        """The split of each of two speakers. The other two are kept for the test."""
        folder, speakers = self.root / "mandarin", ("s2", "s3") if self.is_test else ("s0", "s1")
        return [
            (read_examples(folder / f"{name}-train.jsonl"), read_examples(folder / f"{name}-test.jsonl"))
            for name in speakers
        ]

    @cached_property
    def talk(self) -> list[Example]:
        """Speech that is no command."""
        if self.is_test:
            return read_examples(self.root / "unrelated" / "test.jsonl")
        read = read_examples(self.root / "read" / "train.jsonl")[::7][:_TALK_CLIPS]
        ends = (min((each.start or 0) + 1 + n % 4, each.end or 0) for n, each in enumerate(read))
        return self.made(
            "talk", lambda: [sound_of(replace(e, end=end)) for e, end in zip(read, ends, strict=True)], read
        )

    def kitchen(self) -> Samples:
        if self.is_test:
            return load_audio(self.root / "noise" / "kitchen.flac")
        return np.concatenate([clatter(1 << 16, np.random.default_rng(1000 + n)) for n in range(20)])

    def babble(self) -> Samples:
        """Six talkers at once, each reading a sixth of the talk, all equally loud."""
        clips = list(map(sound_of, self.talk))
        talkers = [
            np.concatenate([clip / clip.std() for clip in clips[n::_TALKERS]]) for n in range(_TALKERS)
        ]
        crowd: Samples = np.sum([talker[: min(map(len, talkers))] for talker in talkers], axis=0)
        return crowd

    def in_noise(
        self, examples: Sequence[Example], noise: Callable[[], Samples], ratio_db: int
    ) -> list[Example]:
        """By the rule of Picovoice's benchmark: a random stretch, scaled by the loudest frames."""

        def mix() -> list[Samples]:
            rng, sound = np.random.default_rng(ratio_db), noise()
            stretches = (
                (s, sound[rng.integers(len(sound) - len(s)) :][: len(s)]) for s in map(sound_of, examples)
            )
            return [add_noise(speech, stretch, ratio_db) for speech, stretch in stretches]

        return self.made(f"{noise.__name__}-{ratio_db}", mix, examples)

    def made(
        self, name: str, make: Callable[[], Sequence[Samples]], like: Sequence[Example]
    ) -> list[Example]:
        """The sounds that `make` gives, with the meanings of `like`. They are made once."""

        def write(folder: Path) -> list[Example]:
            for number, sound in enumerate(make()):
                soundfile.write(folder / f"{number}.wav", sound * 0.5 / np.abs(sound).max(), SAMPLE_RATE)
            return [Example(audio=folder / f"{n}.wav", meanings=each.meanings) for n, each in enumerate(like)]

        return self.kept(name, write)

    def kept(self, name: str, make: Callable[[Path], Sequence[Example]]) -> list[Example]:
        folder = self.work / f"{'test' if self.is_test else 'check'}-{name}"
        if not (manifest := folder / "examples.jsonl").exists():
            folder.mkdir(parents=True, exist_ok=True)
            lines = (
                {"audio": Path(each.audio or "").name, "meanings": [m.to_json() for m in each.meanings]}
                for each in make(folder)
            )
            manifest.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return read_examples(manifest)
