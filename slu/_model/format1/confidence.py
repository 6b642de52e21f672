"""How sure the adapted decoder is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.states import PHONE_STATES, SPOKEN
from slu._types import Floats, Ints

_FLOOR = -10.0
_BRIEF_WORD = 5
"""Frames added to each word's length, so that one bad frame cannot condemn a short word."""
_SYLLABLE = 9
"""Frames over which loudness is judged."""
_BACKGROUND_DB = (-9.0, -3.0)
"""Against the command's loudness, speech below the first is background, and above the second is not."""


class Evidence(NamedTuple):
    """Each is 0 at best, and falls as the path strays from what was heard."""

    words: float
    """How far the path's states trail the best of any word's."""
    worst_word: float
    stock: float
    """How far they trail for the stock model."""
    unexplained: float
    """Minus the share of the speaker's speech that lies outside the words."""


def weigh_path(
    posteriors: Floats,
    stock: Floats,
    powers: Floats,
    parents: Ints,
    states: Ints,
    words: Sequence[tuple[int, int]],
) -> Evidence:
    """`states` is the path's state in each frame, and `words` its words' frames."""
    frames = np.concatenate([np.arange(start, end) for start, end in words], dtype=np.int32)
    on_path = np.zeros(len(states), np.float32)
    on_path[frames] = posteriors[frames, states[frames]]
    gaps = np.maximum(on_path - posteriors[:, PHONE_STATES:].max(1), _FLOOR).clip(max=0)
    spoken = np.flatnonzero(SPOKEN)
    speech = np.exp(posteriors[:, spoken]).sum(1) * _in_foreground(powers, frames)
    outside = speech.sum() - speech[frames].sum()
    return Evidence(
        words=float(gaps[frames].mean()),
        worst_word=min(float(gaps[start:end].sum()) / (end - start + _BRIEF_WORD) for start, end in words),
        stock=float(stock[frames, parents[states[frames]]].mean()),
        unexplained=-float(outside / (outside + len(frames))),
    )


def _in_foreground(powers: Floats, command: Ints) -> Floats:
    """[frame]: from 0 to 1, by its loudness beside that of the `command`'s frames."""
    around = np.convolve(np.pad(powers, _SYLLABLE // 2), np.ones(_SYLLABLE), "valid") + 1e-20
    decibels = 10 * np.log10(around / around[command].mean())
    return np.asarray(np.interp(decibels, _BACKGROUND_DB, (0, 1)), np.float32)


Logistic: TypeAlias = tuple[float, ...]
"""A weight for each kind of evidence, and then a bias."""


@dataclass(frozen=True)
class Calibration:
    command: Logistic = (4, 1, 2, 12, 11)
    """The chance that a command was said at all."""
    reading: Logistic = (1, 1, 1, 4, 6)
    """And that it was then read right."""
    threshold: float = 0.2

    def confidence(self, evidence: Evidence) -> float:
        odds = np.array([self.command, self.reading]) @ (*evidence, 1)
        return float(np.prod(0.5 + 0.5 * np.tanh(odds / 2)))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "confidence/weights": np.array([self.command, self.reading], float),
            "confidence/threshold": np.array([self.threshold]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        command, reading = arrays["confidence/weights"].tolist()
        return cls(tuple(command), tuple(reading), arrays["confidence/threshold"].item())
