"""Phone strings match by articulatory similarity (appendix A)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slu._language.confusions import Confusions, phone_chances, usual_confusions
from slu._learn.induction.alignment import Alignment, Form, Window
from slu._learn.induction.matchers.base import Heard, Tuning
from slu._learn.induction.matchers.spoken import SpokenMatcher
from slu._phones import PHONE_INDEX
from slu._types import Floats, Ints, Phones


class PhoneStringMatcher(SpokenMatcher):
    """Departs from Algorithm 4 in one price for any added or dropped phone, and in learning its prices."""

    tuning = Tuning(
        stay=usual_confusions().insertion,
        skip=usual_confusions().deletion,
        seed_lengths=range(2, 14),
        sample=400,
        length_preference=1.0,
        reach=2,
        lexical_rounds=3,
        regret_limit=15.0,
    )
    phone_cost = 0.5
    description_cost = 1.0
    carrier_cost = 2.0
    misfit = 0.0

    def __init__(self, strings: Sequence[Phones]) -> None:
        super().__init__(
            [
                Heard(tuple(PHONE_INDEX[p] for p in phones), tuple(range(len(phones))), len(phones))
                for phones in strings
            ]
        )
        self._chance = phone_chances(heard.units for heard in self.heard)
        self._use(usual_confusions())

    def _use(self, confusions: Confusions) -> None:
        self.confusions = confusions
        self.tuning = replace(self.tuning, stay=confusions.insertion, skip=confusions.deletion)
        self._scores = [np.ascontiguousarray(confusions.scores.T[list(heard.units)]) for heard in self.heard]

    def adapt(self, alignments: Sequence[Alignment]) -> None:
        """Carriers do not count, since one stands for several phrasings."""
        tokens = Counter(
            (token.entry.form, self.units(Window(alignment.utterance, token.start, token.end)))
            for alignment in alignments
            for token in alignment.morphemes
        )
        self._use(self.confusions.recounted(tokens, self._chance))

    def spell(self, form: Form) -> Ints:
        return np.array(form, np.int32)

    def scores(self, utterance: int) -> Floats:
        scores: Floats = self._scores[utterance]
        return scores
