"""What a model asks of a second pass."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np

from slu._result import Result
from slu._types import Samples

THRESHOLD = 0.5
"""The confidence below which a reading is not understood, unless the caller sets another."""


class Reader(Protocol):
    def readings(self, samples: Samples, count: int) -> list[Result]:
        """Up to `count` meanings, the best first, however low their confidence. Never none."""
        ...


@runtime_checkable
class CommandsReader(Protocol):
    def read_commands(self, samples: Samples, count: int) -> tuple[list[Result], list[Result]]:
        """A reader's `readings`, and the commands of the utterance if it more likely holds several."""
        ...


class Decoder(Protocol):
    """A second pass that finds one reading, and has a scale of its own."""

    threshold: float

    def decode(self, samples: Samples) -> Result:
        """The best reading, however low its confidence."""
        ...


def on_common_scale(reading: Result, threshold: float) -> Result:
    """With a decoder's own `threshold` moved to the one that all share."""

    def moved(confidence: float | None) -> float:
        return round(float(np.interp(confidence or 0.0, (0, threshold, 1), (0, THRESHOLD, 1))), 4)

    spans = tuple(replace(span, confidence=moved(span.confidence)) for span in reading.spans)
    return replace(reading, confidence=moved(reading.confidence), spans=spans)


class SingleReader:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    def readings(self, samples: Samples, count: int) -> list[Result]:
        return [on_common_scale(self._decoder.decode(samples), self._decoder.threshold)]
