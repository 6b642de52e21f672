"""How well each word foretells each intent, for choosing between frames that occur together.

A path heard once, beside both badPass(a, b) and turnover(a, b), cannot tell which it means. Its words have
been heard in other paths and often can. The word layer's weights would not do: they forget too quickly.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from slu._research.learner import read_counts
from slu._research.network.evidence import log_odds

_ANY_WORD = ""
_DOUBT = 2
"""Imagined sightings that say nothing, so that a rare word counts for less."""


@dataclass
class Cues:
    heard: Counter[str] = field(default_factory=Counter)
    beside: dict[str, Counter[str]] = field(default_factory=dict)
    """For each intent, how often each word was heard with it in the context."""

    def observe(self, words: Iterable[str], intents: Iterable[str]) -> None:
        distinct = [_ANY_WORD, *dict.fromkeys(words)]
        self.heard.update(distinct)
        for intent in dict.fromkeys(intents):
            self.beside.setdefault(intent, Counter()).update(distinct)

    def support(self, words: Collection[str], intent: str) -> float:
        """The mean log odds a sighting that a word names `intent`, summed over `words` where positive."""
        beside = self.beside[intent]
        by_chance = beside[_ANY_WORD] / self.heard[_ANY_WORD]
        hit, miss = log_odds(True, by_chance), log_odds(False, by_chance)
        return sum(
            max(beside[word] * hit + (self.heard[word] - beside[word]) * miss, 0.0)
            / (self.heard[word] + _DOUBT)
            for word in words
        )

    def to_json(self) -> dict[str, Any]:
        return {"heard": self.heard, "beside": self.beside}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Cues":
        return cls(
            read_counts(state["heard"]),
            {intent: read_counts(words) for intent, words in state["beside"].items()},
        )
