"""The experts. In every position of a sliding window, each casts one vote for the best place to cut it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slu._learn.induction.segmenter.ngrams import Cuts, Indices, Scores, Stream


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
