"""Bootstrap Voting Experts (Hewlett and Cohen 2009), its parameters set by description length (2011).

Sections 2.4 and 5.3 of the thesis. As there, utterance boundaries are given; they start the bootstrap.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.intp]
Scores: TypeAlias = NDArray[np.float64]
Cuts: TypeAlias = NDArray[np.bool_]
"""[symbols + 1]: whether there is a boundary before each symbol, and after the last."""
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
"""Odd and large, for a polynomial hash modulo 2**64."""
WINDOWS = range(3, 9)
"""The window sizes to try. The best is a little longer than a typical word."""
THRESHOLDS = (2.0, 1.8, 1.6, 1.4, 1.2, 1.0, 0.85, 0.7)
"""Votes that a cut needs in each round, per symbol of window. Early rounds trade recall for precision."""
KNOWLEDGE_VOTES = 2
"""The knowledge expert judges both directions, so it weighs as much as the two branching experts."""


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


@dataclass(frozen=True)
class Expert:
    """For each length n, how good the n-gram at each position is just before a cut, and just after one."""

    before: Mapping[int, Scores] | None = None
    after: Mapping[int, Scores] | None = None

    def votes(self, window: int, symbol_count: int) -> Indices:
        """[symbols + 1]: the votes for each boundary. A one-sided expert may cut at the far end."""
        starts = np.arange(symbol_count - window + 1)
        splits = range(0 if self.before is None else 1, window + 1 if self.after is None else window)
        scores = np.zeros((len(splits), len(starts)))
        for score, split in zip(scores, splits, strict=True):
            if self.before is not None:
                score += self.before[split][: len(starts)]
            if self.after is not None:
                score += self.after[window - split][split : split + len(starts)]
        return np.bincount(starts + splits[0] + scores.argmax(axis=0), minlength=symbol_count + 1)


def frequency_expert(stream: Stream, window: int) -> Expert:
    """Wants low internal entropy, which is to say frequent n-grams, on both sides."""
    scores = {
        length: _standardised(np.log(np.bincount(stream.ngrams[length])))[stream.ngrams[length]]
        for length in range(1, window)
    }
    return Expert(scores, scores)


def branching_expert(stream: Stream, window: int, *, backwards: bool) -> Expert:
    """Wants high boundary entropy: a cut where the next symbol, or the previous one, is hard to guess."""
    scores = {}
    for length in range(1, window + 1):
        ngrams, longer = stream.ngrams[length], stream.ngrams[length + 1]
        contexts = ngrams[1:] if backwards else ngrams[:-1]
        context_counts = np.bincount(contexts)[contexts]
        surprises = np.log(context_counts / np.bincount(longer)[longer])
        entropies = np.bincount(contexts, surprises / context_counts, minlength=ngrams.max() + 1)
        scores[length] = _standardised(entropies)[ngrams]
    return Expert(after=scores) if backwards else Expert(before=scores)


def knowledge_expert(stream: Stream, window: int, cuts: Cuts) -> Expert:
    """Wants n-grams that end and start words in `cuts`, the previous segmentation.

    Hewlett and Cohen score them by internal entropy in a trie of the segmented corpus. The log chance of a
    boundary beside the n-gram's other occurrences did better, as a cut cannot then vote for itself.
    """
    prior = cuts.mean()

    def log_chance(ngrams: Indices, has_cut: Cuts) -> Scores:
        elsewhere = np.bincount(ngrams, has_cut)[ngrams] - has_cut
        chances: Scores = np.log((elsewhere + prior) / np.bincount(ngrams)[ngrams])
        return chances

    lengths = range(1, window)
    return Expert(
        {length: log_chance(stream.ngrams[length], cuts[length:]) for length in lengths},
        {length: log_chance(stream.ngrams[length], cuts[:-length]) for length in lengths},
    )


def _standardised(values: NDArray[Any]) -> Scores:
    """Z-scores among the n-grams of one length, which makes different lengths comparable."""
    scores: Scores = (values - values.mean()) / (values.std() + 1e-9)
    return scores


class DescriptionLength:
    """Bits for a lexicon, its frequencies, and the corpus written in it (Hewlett and Cohen)."""

    def __init__(self, stream: Stream) -> None:
        self._symbols = stream.symbols
        count = len(stream.symbols)
        # Sums of symbol * base**-position give any word's hash by one subtraction and one product.
        inverse = np.uint64(pow(int(_HASH_BASE), -1, 2**64))
        terms = (stream.symbols.astype(np.uint64) + np.uint64(1)) * np.cumprod(np.full(count, inverse))
        self._sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
        self._powers = np.cumprod(np.full(count, _HASH_BASE))

    def __call__(self, cuts: Cuts) -> float:
        bounds = np.flatnonzero(cuts)
        hashes = np.diff(self._sums[bounds]) * self._powers[bounds[1:] - 1]
        order = np.argsort(hashes)
        runs = np.flatnonzero(np.concatenate([[True], np.diff(hashes[order]) != 0, [True]]))
        word_counts = np.diff(runs)

        in_lexicon = np.zeros(len(hashes), np.bool_)
        in_lexicon[order[runs[:-1]]] = True
        letter_counts = np.bincount(self._symbols[np.repeat(in_lexicon, np.diff(bounds))])
        spelling = _bits(np.append(letter_counts, len(word_counts)))  # Each word also needs an end mark.
        frequencies = (len(word_counts) - 1) / 2 * np.log2(len(hashes))
        return float(_bits(word_counts) + spelling + frequencies)


def _bits(counts: Indices) -> float:
    counts = counts[counts > 0]
    return float(-(counts * np.log2(counts / counts.sum())).sum())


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
