"""A wake phrase: other commands count only for some seconds after it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from slu._audio.endpointer import Utterance
from slu._audio.speech_frames import FRAME_RATE, HOP
from slu._result import Result
from slu._types import Seconds

Reading: TypeAlias = tuple[Utterance, Result]

WAKE_SECONDS: Seconds = 8.0

_SHORTEST_PART = 30  # Frames: one word and the quiet beside it.
_LONGEST_PHRASE = 3 * FRAME_RATE
_GAP_FRAMES = 5
_CUTS_TRIED = 3


@dataclass
class WakeGate:
    intent: str
    seconds: Seconds = WAKE_SECONDS
    open_until: Seconds = field(default=-math.inf, init=False)

    def admit(self, result: Result) -> Result:
        """The result, or one that says nothing of its meaning if it started too late."""
        assert result.start is not None and result.end is not None
        if result.intent == self.intent:
            self.open_until = result.end + self.seconds
        elif result.start > self.open_until:  # Nor may a partial command start a dialogue.
            return Result(start=result.start, end=result.end, confidence=result.confidence)
        return result

    def read(self, utterance: Utterance, parse: Callable[[Utterance], list[Reading]]) -> list[Reading]:
        """The utterance's results. The wake phrase has its own, even if a command follows in one breath."""
        for phrase, rest in _cuts(utterance):
            first = parse(phrase)
            if [result.intent for _, result in first] == [self.intent]:
                second = parse(rest)
                if all(result.understood and result.intent != self.intent for _, result in second):
                    return first + second
        return parse(utterance)


def _cuts(utterance: Utterance) -> Iterator[tuple[Utterance, Utterance]]:
    """The utterance in two, at each of the quietest moments where a wake phrase could end."""
    samples = utterance.samples
    power = samples[: len(samples) // HOP * HOP].reshape(-1, HOP).var(axis=1)
    frames = np.arange(_SHORTEST_PART, min(_LONGEST_PHRASE, len(power) - _SHORTEST_PART))
    for _ in range(_CUTS_TRIED):
        if not len(frames):
            return
        cut = int(frames[np.convolve(power, np.ones(_GAP_FRAMES), "same")[frames].argmin()])
        frames = frames[abs(frames - cut) > 2 * _GAP_FRAMES]
        moment = utterance.start + cut / FRAME_RATE
        yield (
            Utterance(samples[: cut * HOP], utterance.start, moment),
            Utterance(samples[cut * HOP :], moment, utterance.end),
        )
