"""Recorded examples as the learner sees them: heard once by the base, with noisy copies, and in folds."""

import hashlib
import os
import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from slu._acoustics.augmentation import Augmenter
from slu._acoustics.base import Base, Frames, speech_of
from slu._acoustics.first_pass import HeardPhone
from slu._acoustics.phone_loop import free_phones
from slu._acoustics.states import HALVES, SPOKEN
from slu._audio.audio import load_audio
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._learn.first_pass import first_pass
from slu._learn.induction.matchers.base import UnitString
from slu._learn.induction.matchers.spoken import spread
from slu._learn.induction.settings import LearnerSettings
from slu._meaning import Meaning
from slu._phones import PHONE_INDEX, PHONES
from slu._progress import track
from slu._types import Ints, Samples
from slu._workers.mapping import map_in_order

FOLDS = 5
_FEWEST_SPEAKERS = 3
_PHONE_PENALTY = 1.0
_SMOOTHED_FRAMES, _STEADY_RATIO = 5, 2.0  # The power of speech varies by far more than this ratio.
_PAUSE_MARGIN = 2  # frames that are kept on each side of speech
_BABBLE_CLIPS = 24
_NOISES = 10
_COPIES, _MOST_COPIES = 300, 2
"""The noisy copies to aim for in all, and the most of one clip, at an effort of 1."""
_CHEAP_COPIES = 1000
"""Without the encoder, copies cost little and are needed more."""


@dataclass(frozen=True, eq=False)
class Take:
    example: Example
    digest: str
    """The same for the same samples, whichever file holds them."""
    frames: Frames
    copies: tuple[Frames, ...]
    """The take as other voices, rooms and noises would have made it. Each is evenly stretched."""
    speech: Ints
    """The frames that are left when the pauses are cut out. Forms are sought in these."""
    heard: UnitString
    """The phones of the first pass. Their positions count the frames of `speech`."""

    @property
    def label(self) -> Meaning | None:
        """The meaning, if the context leaves no choice."""
        return self.example.meanings[0] if len(set(self.example.meanings)) == 1 else None

    @property
    def is_blank(self) -> bool:
        """Whether it holds no speech, as when the microphone was muted."""
        level = np.convolve(self.frames.powers, np.ones(_SMOOTHED_FRAMES), "valid")
        is_steady = len(level) > _SMOOTHED_FRAMES and level.max() <= _STEADY_RATIO * level.min()
        return bool(is_steady) or not self.heard.units


def hear_takes(
    examples: Sequence[Example],
    base: Base,
    settings: LearnerSettings,
    jobs: int | None,
    scheduler: str | None,
) -> list[Take]:
    """A recording that is listed several times gives one take, with its last label."""
    examples = list({(Path(e.audio or "").resolve(), e.start, e.end): e for e in examples}.values())
    talk = []
    for example in spread(examples, _BABBLE_CLIPS):
        with suppress(SluError):  # It is reported below, with the others.
            talk.append(speech_of(_samples(example))[0])
    each = settings.effort * min((_COPIES if base.encoder else _CHEAP_COPIES) / len(examples), _MOST_COPIES)
    tasks = [
        (replace(e, audio=Path(e.audio or "").absolute()), n, int((n + 1) * each) - int(n * each))
        for n, e in enumerate(examples)
    ]
    listener = _Listener(base, Augmenter(talk, settings.seed, _NOISES), settings.seed)
    # NumPy lets threads run side by side, and they need no copy of the encoder.
    with ThreadPoolExecutor(jobs or os.cpu_count()) as threads:
        heard = (
            map_in_order(listener, tasks, scheduler=scheduler) if scheduler else threads.map(listener, tasks)
        )
        takes, problems = [], Problems()
        for number, take in enumerate(track(heard, "Hearing", len(tasks))):
            if isinstance(take, SluError):
                problems.add(examples[number].source or f"example {number + 1}", str(take))
            else:
                takes.append(replace(take, example=examples[number]))
    problems.raise_if_any()
    if not base.encoder:  # PocketSphinx then names phones better than the base does.
        takes = list(map(_with_phones, takes, first_pass(examples, jobs, scheduler).values()))
    return list({take.digest: take for take in takes}.values())


def by_speaker(examples: Sequence[Example]) -> bool:
    """Whether whole speakers can be held out: all are known, and most intents have several."""
    speakers: dict[str, set[str | None]] = {}
    for example in examples:
        for meaning in example.meanings:
            speakers.setdefault(meaning.intent, set()).add(example.speaker)
    shared = sum(None not in own and len(own) >= _FEWEST_SPEAKERS for own in speakers.values())
    return 2 * shared > len(speakers)


def folds_of(takes: Sequence[Take], seed: int) -> dict[Take, int]:
    """Takes of one meaning go to different folds, unless whole speakers do."""
    order = random.Random(seed).sample(takes, len(takes))
    if by_speaker([take.example for take in takes]):
        speakers = list(dict.fromkeys(take.example.speaker for take in order))
        return {take: speakers.index(take.example.speaker) % FOLDS for take in takes}
    first = {context: at for at, context in enumerate(dict.fromkeys(t.example.meanings for t in order))}
    order.sort(key=lambda take: first[take.example.meanings])
    return {take: turn % FOLDS for turn, take in enumerate(order)}


def _samples(example: Example) -> Samples:
    return load_audio(example.audio or "", example.start, example.end)


@dataclass(frozen=True)
class _Listener:
    base: Base
    augmenter: Augmenter
    seed: int

    def __call__(self, task: tuple[Example, int, int]) -> Take | SluError:
        """An error is returned, so that one bad file spares the rest."""
        example, number, copies = task
        try:
            samples = _samples(example)
        except SluError as error:
            return error
        speech, times = speech_of(samples)
        rng = np.random.default_rng([self.seed, number])
        noisy = tuple(self.base.hear(self.augmenter.augment(speech, rng)[0]) for _ in range(copies))
        frames = self.base.hear(speech, (example.start or 0.0) + times)
        digest = hashlib.blake2b(samples.tobytes(), digest_size=8).hexdigest()
        return Take(example, digest, frames, noisy, *_first_pass(frames))


def _first_pass(frames: Frames) -> tuple[Ints, UnitString]:
    """The frames that hold speech, and the phones that a free loop hears in them."""
    states = free_phones(frames.phones, _PHONE_PENALTY)
    near_speech = np.convolve(SPOKEN[states], np.ones(2 * _PAUSE_MARGIN + 1))[_PAUSE_MARGIN:-_PAUSE_MARGIN]
    speech = np.flatnonzero(near_speech).astype(np.int32)
    units = (states[speech] // HALVES).tolist()
    runs = [list(run) for unit, run in groupby(range(len(units)), units.__getitem__) if unit < len(PHONES)]
    return speech, UnitString(
        tuple(units[run[0]] for run in runs), tuple(run[len(run) // 2] for run in runs), len(units)
    )


def _with_phones(take: Take, phones: Sequence[HeardPhone]) -> Take:
    middles = np.searchsorted(
        take.frames.times[take.speech], [(each.start + each.end) / 2 for each in phones]
    )
    positions = tuple((middles - 1).clip(0).tolist())
    heard = UnitString(tuple(PHONE_INDEX[each.phone] for each in phones), positions, len(take.speech))
    return replace(take, heard=heard) if len(take.speech) and phones else take
