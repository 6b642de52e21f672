"""Clips joined into one long stream, and a tally of what a model makes of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, signal

from slu import Meaning, Model
from slu._acoustics.augmentation import PEAK_FRAME, add_noise
from slu._types import SAMPLE_RATE, Samples, Seconds

_BLOCK = SAMPLE_RATE // 50
_HISS = 3e-4  # 52 dB under the loudest frame of the speech
_SPEECH_RANGE_DB = 30
_MARGIN = SAMPLE_RATE // 3
_WHISPER_ORDER, _WHISPER_HOP = 18, 160


class Turn(NamedTuple):
    """Something that was said. Its speech lies from sample `start` to sample `end` of the stream."""

    start: int
    end: int
    meanings: list[Meaning]


@dataclass(frozen=True)
class Scene:
    samples: Samples
    turns: list[Turn]

    def clip(self, turn: Turn) -> Samples:
        return self.samples[max(turn.start - _MARGIN, 0) : turn.end + _MARGIN]

    def in_noise(self, noise: Samples, ratio_db: float) -> "Scene":
        """The noise never stops. Its level is set as for a file, by the median of the turns."""
        noise = np.resize(noise, len(self.samples))
        pairs = [(self.clip(turn), replace(self, samples=noise).clip(turn)) for turn in self.turns]
        gains = [(add_noise(own, under, ratio_db) - own).std() / under.std() for own, under in pairs]
        return replace(self, samples=self.samples + np.float32(np.median(gains)) * noise)


def _speech_bounds(sound: Samples) -> tuple[int, int]:
    """By loudness alone, so that slu's own detector is not its own judge."""
    power = sound[: len(sound) // _BLOCK * _BLOCK].reshape(-1, _BLOCK).var(axis=1)
    loud = np.flatnonzero(power >= power.max() / 10 ** (_SPEECH_RANGE_DB / 10))
    return int(loud[0]) * _BLOCK, (int(loud[-1]) + 1) * _BLOCK


def _levelled(sound: Samples) -> Samples:
    """Its loudest frame, by which noise is scaled, is 18 dB under full scale."""
    powers = signal.oaconvolve(np.square(sound), np.ones(PEAK_FRAME), "same") / PEAK_FRAME
    return np.asarray(sound / (8 * np.sqrt(powers.max())), np.float32)


def speech_only(sound: Samples) -> Samples:
    start, end = _speech_bounds(sound)
    return _levelled(sound[start:end])


def in_a_row(clips: Sequence[tuple[Samples, list[Meaning]]], gap: Seconds = 2.0) -> Scene:
    """The clips, equally loud, each with `gap` seconds of faint hiss after it."""
    pieces, turns, place = [np.zeros(SAMPLE_RATE)], [], SAMPLE_RATE
    for sound, meanings in clips:
        start, end = _speech_bounds(sound)
        turns.append(Turn(place + start, place + end, meanings))
        pieces.append(np.pad(_levelled(sound), (0, round(gap * SAMPLE_RATE))))
        place += len(pieces[-1])
    hiss = np.random.default_rng(0).normal(0, _HISS, place)
    return Scene((np.concatenate(pieces) + hiss).astype(np.float32), turns)


def whispered(sound: Samples) -> Samples:
    """A synthetic whisper: noise through the speech's own resonances, found by linear prediction."""
    window, rng = np.hanning(3 * _WHISPER_HOP), np.random.default_rng(0)
    emphasised, whisper = signal.lfilter([1, -0.95], 1, sound), np.zeros(len(sound))
    for start in range(0, len(sound) - len(window), _WHISPER_HOP):
        frame = emphasised[start : start + len(window)] * window
        lags = np.correlate(frame, frame, "full")[len(window) - 1 :][: _WHISPER_ORDER + 1]
        lags[0] = 1.001 * lags[0] + 1e-12
        weights = linalg.solve_toeplitz(lags[:-1], lags[1:])
        breath = signal.lfilter([1], [1, *-weights], rng.normal(size=len(window)))
        whisper[start : start + len(window)] += window * breath * frame.std() / breath.std()
    return whisper.astype(np.float32)


@dataclass
class Tally:
    turns: int
    right: int = 0
    """The turns in which just what was meant was understood."""
    woken: int = 0
    """The turns in which the wake phrase was understood."""
    wrong_actions: int = 0
    unanswered: int = 0
    """The turns that got no result, not even a refusal."""
    delays: list[Seconds] = field(default_factory=list)
    """For each right turn, from the end of its speech to its last result: the wait and the computing."""
    cost: float = 0.0
    """The share of one core."""

    @classmethod
    def of(cls, model: Model, scene: Scene, **options: Any) -> "Tally":
        """Stream the scene on a simulated clock, which the sound and the CPU time both advance."""
        stream, clock, answers = model.stream(SAMPLE_RATE, **options), 0.0, []
        tally = cls(len(scene.turns))
        for start in range(0, len(scene.samples) + _BLOCK, _BLOCK):
            block, began = scene.samples[start : start + _BLOCK], time.process_time()
            events = stream.feed(block) if len(block) else stream.end()
            spent = time.process_time() - began
            clock = max(clock, (start + _BLOCK) / SAMPLE_RATE) + spent
            tally.cost += spent * SAMPLE_RATE / len(scene.samples)
            answers += [(event.result, clock) for event in events if event.kind == "result"]
        placed = [(round(r.start * SAMPLE_RATE), round(r.end * SAMPLE_RATE), r, at) for r, at in answers]
        meant = set()
        for turn in scene.turns:
            own = [(result, at) for start, end, result, at in placed if start < turn.end and end > turn.start]
            understood = [(result.meaning, at) for result, at in own if result.understood]
            tally.woken += any(meaning.intent == options.get("wake") for meaning, _ in understood)
            tally.unanswered += not own
            meant |= {result.start for result, _ in own if result.meaning in turn.meanings}
            if [meaning for meaning, _ in understood] == turn.meanings:
                tally.right += 1
                tally.delays.append(understood[-1][1] - turn.end / SAMPLE_RATE)
        tally.wrong_actions = sum(result.understood and result.start not in meant for result, _ in answers)
        return tally

    def __str__(self) -> str:
        median, slow = np.percentile(self.delays or [np.nan], [50, 90])
        return (
            f"{self.right / self.turns:.1%} of {self.turns} right, {self.wrong_actions} wrong actions, "
            f"{self.unanswered} with no result; delay {median:.2f} s, 90th percentile {slow:.2f} s; "
            f"{self.cost:.1%} of a core"
        )
