"""Sound matches by likelihood: a form's phone states against a free phone loop."""

from collections.abc import Sequence

import numpy as np

from slu._acoustics.phone_loop import free_phones
from slu._acoustics.states import SPOKEN, phone_chain
from slu._learn.induction.alignment import Form
from slu._learn.induction.kernels import NEVER
from slu._learn.induction.matchers.base import Tuning, UnitString
from slu._learn.induction.matchers.spoken import SpokenMatcher
from slu._types import Floats, Ints

_PHONE_ENTRY = 1.0
"""What the background pays to start a phone."""
_EXPLAINED = 0.95
"""The bonus for each frame of speech explained: about twice what a right form loses to the free loop."""


class SoundMatcher(SpokenMatcher):
    tuning = Tuning(
        stay=0.0,
        skip=NEVER,
        seed_lengths=range(1, 10),
        sample=200,
        length_preference=1.5,
        reach=10,
        lexical_rounds=4,
        regret_limit=6.0,
    )
    phone_cost = 0.375
    description_cost = 1.5
    carrier_cost = 1.5
    misfit = -25.0

    def __init__(self, heard: Sequence[UnitString], phone_scores: Sequence[Floats]) -> None:
        """`phone_scores` are each utterance's [frame, phone state]."""
        super().__init__(heard)
        self._scores = list(map(_against_background, phone_scores))

    def spell(self, form: Form) -> Ints:
        return phone_chain(form)

    def scores(self, utterance: int) -> Floats:
        return self._scores[utterance]


def _against_background(scores: Floats) -> Floats:
    background = free_phones(scores, _PHONE_ENTRY)
    baseline = scores[np.arange(len(scores)), background] - np.float32(_EXPLAINED) * SPOKEN[background]
    return np.subtract(scores, baseline[:, None], dtype=np.float32)
