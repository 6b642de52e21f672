"""Hear the audio examples once, with noisy copies of each."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from slu._acoustics.augmentation import Augmenter
from slu._acoustics.base import Base, Hearing, speech_of
from slu._acoustics.first_pass import HeardPhone
from slu._acoustics.phone_loop import free_phones
from slu._acoustics.states import FRAME_STEP, HALVES
from slu._audio.audio import load_audio
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._learn.first_pass import first_pass
from slu._learn.induction.matchers.base import Heard
from slu._learn.induction.matchers.spoken import spread
from slu._learn.induction.settings import LearnerSettings
from slu._phones import PHONE_INDEX, PHONES
from slu._progress import track
from slu._types import Floats, Samples, Seconds
from slu._workers.mapping import map_in_order

_PHONE_ENTRY = 1.0
_SMOOTHED, _STEADY = 5, 2.0
"""Over so many frames at a time, the power of speech varies by far more than this ratio."""
_BABBLE_CLIPS = 24
_VARIETY = 10
_COPIES, _MOST_COPIES = 300, 2
"""Noisy copies to aim for in all, and the most of one clip, at an effort of 1."""
_CHEAP_COPIES = 1000
"""Without the encoder they cost little, and are needed more."""


@dataclass(frozen=True)
class Recording:
    """An example's audio, cut to its speech."""

    example: Example
    offset: Seconds
    """Where the speech starts in the audio file."""
    hearing: Hearing
    copies: tuple[Hearing, ...]
    """As other voices, rooms and noises would have made it, each evenly stretched."""
    heard: Heard
    """The first pass's phones."""

    @property
    def is_blank(self) -> bool:
        """Steady noise, as from a muted microphone. It would teach that a quiet room says its command."""
        level = np.convolve(self.hearing.powers, np.ones(_SMOOTHED), "valid")
        return len(level) > _SMOOTHED and bool(level.max() <= _STEADY * level.min())


def hear_all(
    examples: Sequence[Example],
    base: Base,
    settings: LearnerSettings,
    jobs: int | None,
    scheduler: str | None,
) -> list[Recording]:
    if not examples:
        return []
    talk = []
    for example in spread(examples, _BABBLE_CLIPS):
        with suppress(SluError):  # It is reported below, with the others.
            talk.append(_speech(example)[0])
    each = settings.effort * min((_COPIES if base.encoder else _CHEAP_COPIES) / len(examples), _MOST_COPIES)
    tasks = [
        (replace(e, audio=Path(e.audio or "").absolute()), n, int((n + 1) * each) - int(n * each))
        for n, e in enumerate(examples)
    ]
    listener = _Listener(base, Augmenter(talk, settings.seed, _VARIETY), settings.seed)
    # NumPy lets threads run side by side, and they need no copy of the encoder.
    with ThreadPoolExecutor(jobs or os.cpu_count()) as threads:
        heard = (
            map_in_order(listener, tasks, scheduler=scheduler) if scheduler else threads.map(listener, tasks)
        )
        recordings, problems = [], Problems()
        for number, recording in enumerate(track(heard, "Hearing", len(tasks))):
            if isinstance(recording, SluError):
                problems.add(examples[number].source or f"example {number + 1}", str(recording))
            else:
                recordings.append(replace(recording, example=examples[number]))
    problems.raise_if_any()
    if base.encoder:
        return recordings
    stock = first_pass(examples, jobs, scheduler).values()
    return [replace(each, heard=_in_frames(own, each)) for each, own in zip(recordings, stock, strict=True)]


def _best_phones(scores: Floats) -> Heard:
    """Those of a free loop over the base's scores."""
    units = (free_phones(scores, _PHONE_ENTRY) // HALVES).tolist()
    runs = [list(run) for unit, run in groupby(range(len(units)), units.__getitem__) if unit < len(PHONES)]
    return Heard(tuple(units[run[0]] for run in runs), tuple(run[len(run) // 2] for run in runs), len(units))


def _in_frames(phones: Sequence[HeardPhone], recording: Recording) -> Heard:
    middles = (int(((phone.start + phone.end) / 2 - recording.offset) / FRAME_STEP) for phone in phones)
    return Heard(tuple(PHONE_INDEX[phone.phone] for phone in phones), tuple(middles), len(recording.hearing))


def _speech(example: Example) -> tuple[Samples, Seconds]:
    return speech_of(load_audio(example.audio or "", example.start, example.end))


@dataclass(frozen=True)
class _Listener:
    base: Base
    augmenter: Augmenter
    seed: int

    def __call__(self, task: tuple[Example, int, int]) -> Recording | SluError:
        """An error is returned, so that one bad file spares the rest."""
        example, number, copies = task
        try:
            speech, offset = _speech(example)
        except SluError as error:
            return error
        rng = np.random.default_rng([self.seed, number])
        noisy = (self.base.hear(self.augmenter.augment(speech, rng)[0]) for _ in range(copies))
        hearing, start = self.base.hear(speech), (example.start or 0.0) + offset
        return Recording(example, start, hearing, tuple(noisy), _best_phones(hearing.phones))
