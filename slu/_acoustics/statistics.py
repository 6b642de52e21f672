"""What is learned of a user's voices: sums of frames, to which later examples can be added."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from slu._types import Floats, Phones


class Said(NamedTuple):
    """A word, known by its sound so that respelling it loses nothing."""

    phones: Phones
    owner: str | None = None
    """The value or intent that it expresses. Two that are misheard alike can then still be told apart."""
    accent: int = 0
    """From 1, a way of saying it that a correction taught, which has states of its own."""


class Source(NamedTuple):
    said: Said
    speaker: str | None


Statistics: TypeAlias = Mapping[Source, Floats]
"""[state of the word, dimension + 1]: the sum of each state's frames, and then their number."""


def added(parts: Iterable[Statistics]) -> dict[Source, Floats]:
    return pooled((pair for part in parts for pair in part.items()), lambda source: source)


def pooled(rows: Iterable[tuple[Source, Floats]], key: Callable[[Source], Any]) -> dict[Any, Floats]:
    totals: dict[Any, Floats] = {}
    for source, sums in rows:
        totals[key(source)] = totals.get(key(source), np.float32(0)) + sums
    return totals
