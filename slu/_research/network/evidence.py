"""A running test of whether a unit names the value that it is associated with. The thesis has none.

Weights and entropy alone sometimes let a common word pass for a name early on. Once "passes" is in the set
of players, no sentence has a meaning any more, and the thesis's sets never give anything back.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from slu._research.learner import read_counts
from slu._research.referents import Referent

PRESENT_WHEN_NAMED = 0.85
"""How often a value that is spoken of is in the context: contexts miss the event now and then."""
PRESENT_WHEN_RELATED = 0.4
"""The same for a word that only goes with a value, as "scores" goes with either team's goals."""
DISPROVED = -4.0
MOST_SUPPORT = 15.0
"""The evidence stays between these, in nats, so that about ten sightings can overturn any verdict."""


def log_odds(present: bool, by_chance: float) -> float:
    """What one context says for a word naming a referent, against the referent's turning up by chance."""
    if_named = PRESENT_WHEN_NAMED + (1 - PRESENT_WHEN_NAMED) * by_chance
    return math.log(if_named / by_chance if present else 1 - PRESENT_WHEN_NAMED)


@dataclass
class Evidence:
    """Wald's sequential test: log odds that a unit's value turns up because it is named, not by chance."""

    contexts: int = 0
    present: Counter[Referent] = field(default_factory=Counter)
    odds: dict[str, tuple[Referent, float]] = field(default_factory=dict)

    def weigh(self, guesses: Mapping[str, Referent], context: Collection[Referent]) -> None:
        """Score each unit's guess, made before this context was seen."""
        for unit, guess in guesses.items():
            earlier, odds = self.odds.get(unit, (guess, 0.0))
            if earlier != guess:
                odds = min(odds, 0.0)
            by_chance = max((self.present[guess] + 1) / (self.contexts + 2), PRESENT_WHEN_RELATED)
            odds += log_odds(guess in context, by_chance)
            self.odds[unit] = guess, min(max(odds, DISPROVED), MOST_SUPPORT)
        self.contexts += 1
        self.present.update(context)

    def support(self, unit: str, referent: Referent) -> float:
        guess, odds = self.odds.get(unit, (referent, 0.0))
        return odds if guess == referent else 0.0

    def is_disproved(self, unit: str) -> bool:
        return unit in self.odds and self.odds[unit][1] <= DISPROVED

    def to_json(self) -> dict[str, Any]:
        return {"contexts": self.contexts, "present": self.present, "odds": self.odds}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Evidence":
        odds = {unit: (str(guess), float(odds)) for unit, (guess, odds) in state["odds"].items()}
        return cls(int(state["contexts"]), read_counts(state["present"]), odds)
