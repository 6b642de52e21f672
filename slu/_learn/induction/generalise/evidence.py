"""How many patterns it takes to tell a way of speaking from a misalignment."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from math import sqrt
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)

NOISE_RATE = 0.03
"""The share of patterns expected to be misaligned in any one respect."""
MOST_NOISE = 0.15
"""When exceptions add up to more than this share, the speakers are varied, not misheard."""
SMALL_CORPUS = 50
"""Up to this many patterns, even a single one is believed."""


def is_rare(count: float, total: float) -> bool:
    """Whether misalignment alone could give `count`: within one deviation of its Poisson mean."""
    expected = NOISE_RATE * total
    return count <= expected + sqrt(expected)


def is_credible(count: float, total: float) -> bool:
    """Whether one exact thing recurs too often for an accident, which seldom happens the same way twice."""
    return count >= sqrt(total / SMALL_CORPUS)


def tally(counted: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    """Sum the counts of equal keys, in order of first appearance."""
    totals: dict[Key, float] = defaultdict(float)
    for key, count in counted:
        totals[key] += count
    return dict(totals)
