"""How phones are misheard: appendix A's similarity at first, then counted from aligned forms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from math import log

import numpy as np

from slu._phones import PHONES, similarity_matrix
from slu._types import Floats

Numbers = tuple[int, ...]
"""Phones, by their place in `PHONES`."""

_FEATURE_COST = 0.7
"""Nats by which each differing articulatory feature makes a substitution less likely."""
_USUAL_SUBSTITUTIONS = 0.35
_USUAL_GAPS = 0.08
"""The rates of a first pass, assumed until they are counted. The latter is for each kind of gap."""
_PRIOR_COUNT = 10.0
_RAREST = 0.005
"""No kind of error is ruled out: even a dictionary gives a word several pronunciations."""
_WORST_SCORE = -5.0


@dataclass(frozen=True, eq=False)
class Confusions:
    """Log ratios against chance, so that a phone which no word explains scores 0."""

    scores: Floats
    """[said, heard]."""
    insertion: float
    deletion: float

    def pairs(self, said: Numbers, heard: Numbers) -> Iterator[tuple[int | None, int | None]]:
        """Algorithm 4's best alignment, from the end. None is opposite a phone added or dropped."""
        scores = self.scores[np.ix_(said, heard)].tolist()
        table = [[self.insertion * column for column in range(len(heard) + 1)]]
        for row_scores in scores:
            above, row = table[-1], [table[-1][0] + self.deletion]
            for at, score in enumerate(row_scores):
                row.append(max(above[at] + score, above[at + 1] + self.deletion, row[at] + self.insertion))
            table.append(row)
        i, j = len(said), len(heard)
        while i or j:
            if i and j and table[i][j] == table[i - 1][j - 1] + scores[i - 1][j - 1]:
                i, j = i - 1, j - 1
                yield said[i], heard[j]
            elif i and (not j or table[i][j] == table[i - 1][j] + self.deletion):
                i -= 1
                yield said[i], None
            else:
                j -= 1
                yield None, heard[j]

    def recounted(self, tokens: Mapping[tuple[Numbers, Numbers], float], chance: Floats) -> "Confusions":
        """One step of Viterbi training on counts of (form, what was heard for it)."""
        counts = np.zeros((len(PHONES) + 1, len(PHONES) + 1))
        for (form, heard), count in tokens.items():
            for said, got in self.pairs(form, heard):
                counts[-1 if said is None else said, -1 if got is None else got] += count
        paired = counts[:-1, :-1]

        def rate(errors: float, usual: float) -> float:
            return float(max((errors + _PRIOR_COUNT * usual) / (counts.sum() + _PRIOR_COUNT), _RAREST))

        prior = _articulatory(rate(paired.sum() - paired.trace(), _USUAL_SUBSTITUTIONS))
        heard_as = (paired + _PRIOR_COUNT * prior) / (paired.sum(1, keepdims=True) + _PRIOR_COUNT)
        gaps = rate(counts[-1].sum(), _USUAL_GAPS), rate(counts[:, -1].sum(), _USUAL_GAPS)
        return _against_chance(heard_as, chance, *gaps)


@cache
def usual_confusions() -> Confusions:
    return _against_chance(_articulatory(_USUAL_SUBSTITUTIONS), phone_chances(()), _USUAL_GAPS, _USUAL_GAPS)


def phone_chances(strings: Iterable[Numbers]) -> Floats:
    """[phone]: its share of `strings`, evened out so that a rare phone alone cannot prove a word."""
    counts = Counter(phone for string in strings for phone in string)
    shares = np.array([counts[phone] + 1 for phone in range(len(PHONES))], np.float32)
    return np.asarray((shares / shares.sum() + 1 / len(PHONES)) / 2, np.float32)


def _articulatory(substitutions: float) -> Floats:
    """[said, heard]: probabilities."""
    heard_as = np.exp(_FEATURE_COST * similarity_matrix())
    np.fill_diagonal(heard_as, 0)
    heard_as *= substitutions / heard_as.sum(1, keepdims=True)
    np.fill_diagonal(heard_as, 1 - substitutions)
    return np.asarray(heard_as, np.float32)


def _against_chance(heard_as: Floats, chance: Floats, insertions: float, deletions: float) -> Confusions:
    scores = np.maximum(np.log(heard_as * (1 - insertions - deletions) / chance), _WORST_SCORE)
    return Confusions(scores.astype(np.float32), log(insertions), log(deletions))
