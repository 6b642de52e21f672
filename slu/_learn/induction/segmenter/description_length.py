"""The measure that chooses between segmentations."""

import numpy as np

from slu._learn.induction.segmenter.ngrams import Cuts, Indices, Stream

_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
"""Odd and large, for a polynomial hash modulo 2**64."""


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
