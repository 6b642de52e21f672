"""Keyword spotting: where in some talk a phrase may have been said (Rose and Paul, 1990)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from slu._acoustics.base import Base
from slu._acoustics.scoring import GARBAGE, PAUSE, Scorer, StateTable
from slu._acoustics.statistics import Statistics
from slu._decode.search import Search
from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._types import SAMPLE_RATE, Samples, Seconds

_OTHER_TALK = -5.0
"""The score of a frame outside the phrase. A phrase is found where its own frames do better on average."""
_PAUSE_COST = 1.5
"""For each frame of a pause inside the phrase, so that it does not reach for a syllable of the next word."""
_SHORTEST = SAMPLE_RATE // 5


class Spot(NamedTuple):
    start: Seconds
    end: Seconds
    gain: float
    """How much better the sound fits with the phrase there than without it."""


class Spotter:
    """It only proposes a place. The caller must parse that stretch to know whether the phrase was said."""

    def __init__(self, phrase: Graph, lexicon: Lexicon, base: Base, statistics: Statistics) -> None:
        table = StateTable.of(statistics)
        self._base, self._search = base, Search(phrase, lexicon, table, spots=True)
        self._scorer = Scorer(base, table, statistics)

    def __call__(self, samples: Samples) -> Spot | None:
        if len(samples) < _SHORTEST or samples.min() == samples.max():
            return None
        scored = self._scorer(self._base.hear(samples - samples.mean()))
        scores = scored.scores.copy()
        scores[:, GARBAGE] = np.maximum(scores[:, PAUSE], _OTHER_TALK)
        scores[:, PAUSE] -= _PAUSE_COST
        for path in self._search(replace(scored, scores=scores)):
            if (gain := path.score - float(scores[:, GARBAGE].sum())) > 0:
                return Spot(*path.seconds(path.words[0].start, path.words[-1].end), gain)
        return None
