"""The word layer: words and pairs of words, associated with referents (step 1 of algorithm 1)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from slu._errors import SluError
from slu._meaning import Meaning
from slu._research.network.associations import Associations
from slu._research.network.evidence import Evidence
from slu._research.network.settings import NetworkSettings
from slu._research.referents import NOTHING, Referent, Words, is_intent, is_value, referents_of

Unit: TypeAlias = str
"""A lexical unit: one word, or two with a space between."""

MOST_WEIGHTS = 5_000_000
"""Every observation touches every weight, and the state lists them all: this many make 100 MB of JSON."""
NEAR_BEST = 0.8
"""Units that always occur together differ only by when each was first heard, and by less than this ratio."""


def units_of(words: Words) -> list[Unit]:
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


@dataclass
class WordLayer:
    settings: NetworkSettings
    network: Associations[Unit, Referent] = field(default_factory=Associations)
    evidence: Evidence = field(default_factory=Evidence)

    def observe(self, words: Words, meanings: Sequence[Meaning]) -> None:
        units = units_of(words)
        referents = list(dict.fromkeys(r for meaning in meanings for r in referents_of(meaning))) or [NOTHING]
        self._check_room(len(units), len(referents))
        if meanings and self.settings.least_evidence is not None:
            self.evidence.weigh(self.values([unit for unit in units if unit in self.network]), referents)
        new_units = self.network.add_forms(units)
        new_referents = self.network.add_meanings(referents)
        if self.settings.fast_mapping:
            self._map_fast(new_units, new_referents)
        self.network.update(units, referents, self.settings)

    def _check_room(self, units: int, referents: int) -> None:
        rows, columns = self.network.weights.shape
        if (rows + units) * (columns + referents) > MOST_WEIGHTS:
            raise SluError(
                f"the network is full: {rows:,} words and word pairs by {columns:,} intents and values is "
                f"near its limit of {MOST_WEIGHTS:,} weights; the word-order learner has no such limit"
            )

    def _map_fast(self, units: list[Unit], referents: list[Referent]) -> None:
        """Equations 3.12 and 3.13: a new neuron leans towards those that have no partner yet."""
        weights, rate = self.network.weights, self.settings.learning_rate
        unnamed = 1.0 - weights.max(axis=0) if units else 0.0
        meaningless = 1.0 - weights.max(axis=1) if referents else 0.0
        for unit in units:
            self.network.row(unit)[:] = unnamed * rate / len(units)
        for referent in referents:
            self.network.column(referent)[:] = meaningless * rate / len(referents)

    def learned(self, unit: Unit) -> Referent | None:
        """Definition 8."""
        referent = self.network.associated(unit)
        if referent is None or self.network.weight(unit, referent) <= self.settings.word_rating:
            return None
        return referent if self.network.relative_entropy(unit) < self.settings.word_entropy else None

    def learned_value(self, unit: Unit) -> Referent | None:
        """The value that `unit` names. A pair must beat its own words, or "to mia" would be a name."""
        referent = self.learned(unit)
        if referent is None or not is_value(referent):
            return None
        least = self.settings.least_evidence
        if least is not None and self.evidence.support(unit, referent) < least:
            return None
        if " " in unit:
            alone = max(self.network.weight(word, referent) for word in unit.split(" "))
            if self.network.weight(unit, referent) <= alone:
                return None
        return referent

    def named_intent(self, word: str) -> Referent | None:
        """The intent that `word` has as its learned meaning or, early on, the only one that it names best."""
        if learned := self.learned(word):
            if is_intent(learned):
                return learned
            if is_value(learned) and self.is_best_name(word, learned):
                return None
        weights = {one: self.network.weight(word, one) for one in self.network.meanings if is_intent(one)}
        most = max(weights.values(), default=0.0)
        best = [referent for referent, weight in weights.items() if weight == most]
        return best[0] if most and len(best) == 1 and self.is_best_name(word, best[0]) else None

    def value(self, unit: Unit) -> Referent:
        """The value that a member of a slot-filling set stands for now."""
        return self.values([unit])[unit]

    def values(self, units: Sequence[Unit]) -> dict[Unit, Referent]:
        """Each unit's most strongly associated value, if there are any values yet."""
        referents = self.network.meanings
        columns = np.flatnonzero([is_value(referent) for referent in referents])
        if not len(columns):
            return {}
        return {unit: referents[columns[self.network.row(unit)[columns].argmax()]] for unit in units}

    def is_best_name(self, unit: Unit, referent: Referent) -> bool:
        """Whether retrieval from the meaning's side (equation 3.7) gives `unit`, or nearly."""
        return self.network.weight(unit, referent) >= NEAR_BEST * float(self.network.column(referent).max())
