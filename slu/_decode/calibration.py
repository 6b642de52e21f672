"""From evidence to a chance: that each phrase was said, and that nothing else was."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from slu._types import Floats


class Evidence(NamedTuple):
    phrases: Floats
    """[phrase, kind of evidence]."""
    whole: Floats
    """[kind of evidence]."""


def logistic(odds: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


@dataclass(frozen=True)
class Calibration:
    """A logistic weight for each kind of evidence that `weigh` gives.

    The defaults were fitted on training splits of typed and recorded models. Recordings move them from there.
    """

    phrase: tuple[float, ...] = (2.34, 0.8, 0.0, 0.0, 15.09)
    whole: tuple[float, ...] = (1.51, 1.33, 2.61, -1.43, -2.43, -5.5, 3.97)

    def chances(self, evidence: Evidence) -> tuple[Floats, float]:
        """Of each phrase, and of all of them with nothing else said."""
        phrases = logistic(evidence.phrases @ self.phrase)
        return phrases, float(phrases.prod() * logistic(evidence.whole @ self.whole))

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.array([*self.phrase, *self.whole])

    @classmethod
    def of(cls, weights: NDArray[Any]) -> Self:
        return cls(tuple(weights[: len(cls.phrase)].tolist()), tuple(weights[len(cls.phrase) :].tolist()))
