"""Bootstrap Voting Experts (Hewlett and Cohen 2009), its parameters set by description length (2011).

Sections 2.4 and 5.3 of the thesis. As there, utterance boundaries are given; they start the bootstrap.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from slu._learn.induction.segmenter.description_length import DescriptionLength
from slu._learn.induction.segmenter.experts import branching_expert, frequency_expert, knowledge_expert
from slu._learn.induction.segmenter.ngrams import Cuts, Indices, Stream, to_stream

WINDOWS = range(3, 9)
"""The window sizes to try. The best is a little longer than a typical word."""
THRESHOLDS = (2.0, 1.8, 1.6, 1.4, 1.2, 1.0, 0.85, 0.7)
"""Votes that a cut needs in each round, per symbol of window. Early rounds trade recall for precision."""
KNOWLEDGE_VOTES = 2
"""The knowledge expert judges both directions, so it weighs as much as the two branching experts."""


def segment(utterances: Sequence[Sequence[Hashable]]) -> list[tuple[int, ...]]:
    """For each utterance, the positions inside it at which a word-like unit starts."""
    offsets = np.cumsum([0, *map(len, utterances)])
    windows = [window for window in WINDOWS if window < offsets[-1]]
    if not windows:
        return [() for _ in utterances]
    stream = to_stream(utterances, windows[-1] + 1)
    cuts = min(_candidates(stream, windows), key=DescriptionLength(stream))
    return [tuple((np.flatnonzero(cuts[start + 1 : end]) + 1).tolist()) for start, end in pairwise(offsets)]


def _candidates(stream: Stream, windows: Sequence[int]) -> Iterator[Cuts]:
    """Segmentations for every window and round, at several thresholds, with and without the peak rule."""
    size = len(stream.symbols)
    experts = (
        frequency_expert(stream, windows[-1]),
        branching_expert(stream, windows[-1], backwards=False),
        branching_expert(stream, windows[-1], backwards=True),
    )
    for window in windows:
        frequency, forwards, backwards = (expert.votes(window, size) for expert in experts)
        agreed = _peaks(frequency + forwards, window) & _peaks(frequency + backwards, window)
        cuts = agreed | stream.edges
        for threshold in THRESHOLDS:
            knowledge = knowledge_expert(stream, window, cuts).votes(window, size)
            votes = frequency + forwards + backwards + KNOWLEDGE_VOTES * knowledge
            cuts = _peaks(votes, threshold * window) | stream.edges
            yield cuts
        for least in range(window // 2, 2 * window):
            yield _peaks(votes, least) | stream.edges
            yield (votes > least) | stream.edges


def _peaks(votes: Indices, threshold: float) -> Cuts:
    """The local maxima above `threshold`."""
    cuts = votes > threshold
    cuts[1:-1] &= (votes[1:-1] > votes[:-2]) & (votes[1:-1] >= votes[2:])
    return cuts
