"""Word order, as the chances that one thematic role follows another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

from slu._meaning import Meaning
from slu._research.referents import Referent, intent_referent, slot_referents

Role: TypeAlias = str
Event: TypeAlias = dict[Role, Referent]
"""A meaning as the paper writes it: the action and each participant, by role."""

START: Role = "start"
"""The paper's `none`, which comes before the first referential word."""
ACTION: Role = "action"
_SLOT = "slot "


def slot_role(slot: str) -> Role:
    return _SLOT + slot


def slot_of(role: Role) -> str:
    return role.removeprefix(_SLOT)


def event_of(meaning: Meaning) -> Event:
    held = slot_referents(meaning)
    return {ACTION: intent_referent(meaning.intent)} | {slot_role(slot): held[slot] for slot in sorted(held)}


@dataclass
class WordOrder:
    beta: float
    counts: dict[Role, Counter[Role]] = field(default_factory=lambda: {START: Counter()})
    """Has every role met so far; the paper knows their number in advance."""

    def meet(self, roles: Iterable[Role]) -> None:
        for role in roles:
            self.counts.setdefault(role, Counter())

    def count(self, roles: Sequence[Role]) -> None:
        for before, after in pairwise([START, *roles]):
            self.counts[before][after] += 1

    def chance(self, before: Role, after: Role) -> float:
        """Equation 13."""
        following = self.counts.get(before, Counter())
        return (following[after] + self.beta) / (following.total() + max(len(self.counts) - 1, 1) * self.beta)
