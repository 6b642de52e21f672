"""The corpus as one stream of symbols, with its n-grams numbered. Arrays take the place of a trie."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.intp]
Scores: TypeAlias = NDArray[np.float64]
Cuts: TypeAlias = NDArray[np.bool_]
"""[symbols + 1]: whether there is a boundary before each symbol, and after the last."""


@dataclass(frozen=True)
class Stream:
    symbols: Indices
    """Numbered in order of first appearance."""
    edges: Cuts
    """The boundaries that are given: where utterances start and end."""
    ngrams: dict[int, Indices]
    """For each length n, [symbols - n + 1]: which n-gram starts at each position."""


def to_stream(utterances: Sequence[Sequence[Hashable]], longest: int) -> Stream:
    """Run the utterances together, and number the n-grams of up to `longest` symbols."""
    numbers: dict[Hashable, int] = {}
    symbols = np.array(
        [numbers.setdefault(s, len(numbers)) for utterance in utterances for s in utterance], np.intp
    )
    edges = np.zeros(len(symbols) + 1, np.bool_)
    edges[np.cumsum([0, *map(len, utterances)])] = True
    ngrams = {1: symbols}
    for length in range(2, longest + 1):
        extended = ngrams[length - 1][:-1] * len(numbers) + symbols[length - 1 :]
        ngrams[length] = np.unique(extended, return_inverse=True)[1]
    return Stream(symbols, edges, ngrams)
