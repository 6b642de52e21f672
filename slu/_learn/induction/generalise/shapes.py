"""Patterns with their values taken out, and how many of them it takes to rule out a misalignment."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import TypeVar

from slu._learn.induction.generalise.vocabularies import Filler, ValueSet, Words
from slu._learn.induction.patterns import Carrier, Pattern
from slu._meaning import Meaning

Key = TypeVar("Key", bound=Hashable)

NOISE_RATE = 0.03
"""The share of patterns expected to be misaligned in any one respect."""
MOST_NOISE = 0.15
"""When exceptions add up to more than this share, the speakers are varied, not misheard."""
SMALL_CORPUS = 50
"""Up to this many patterns, even a single one is believed."""
OUTVOTED = 4.0
"""A reading is a misalignment if the very same wording has another that is this many times as common."""


def is_rare(count: float, total: float) -> bool:
    """Whether misalignment alone could give `count`: within one deviation of its Poisson mean."""
    expected = NOISE_RATE * total
    return count <= expected + sqrt(expected)


def is_credible(count: float, total: float) -> bool:
    """Whether one exact thing recurs too often for an accident, which seldom happens the same way twice."""
    return count >= sqrt(total / SMALL_CORPUS)


def tally(counted: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    """Sum the counts of equal keys, in order of first appearance."""
    totals: dict[Key, float] = defaultdict(float)
    for key, count in counted:
        totals[key] += count
    return dict(totals)


@dataclass(frozen=True)
class Role:
    """A position that a morpheme takes. Roles that share a vocabulary are rivals."""

    slots: tuple[str, ...]
    vocabulary: ValueSet
    repeat: int = 0
    """How many times the pattern has already filled these slots."""
    stretch: int = 0
    """How many of its family's anchors come first; set once the family is known."""


@dataclass(frozen=True)
class Shape:
    """Roles in spoken order, and the carrier words in the gaps before, between and after them."""

    roles: tuple[Role, ...]
    gaps: tuple[Words, ...]
    nested: tuple[tuple[Role, Words], ...] = ()
    """Roles folded into a neighbour, each with the words between the two."""
    count: float = field(default=1.0, compare=False)


def total(shapes: Iterable[Shape]) -> float:
    """How many patterns the shapes stand for."""
    return sum(shape.count for shape in shapes)


def role_counts(shapes: Iterable[Shape]) -> dict[Role, float]:
    """How many patterns have each role."""
    return tally((role, shape.count) for shape in shapes for role in shape.roles)


def group_shapes(
    patterns: Sequence[Pattern], vocabularies: Mapping[Filler, ValueSet]
) -> dict[Meaning, list[Shape]]:
    """The distinct shapes of each sense (an intent with its constants), without outvoted readings."""
    spellings: dict[Filler, tuple[str, ...]] = {}
    counts = tally(
        (
            (Meaning(pattern.intent, dict(pattern.constants)), _shape(pattern, vocabularies, spellings)),
            pattern.count,
        )
        for pattern in patterns
    )
    best: dict[object, float] = defaultdict(float)
    for (_, shape), count in counts.items():
        best[_wording(shape)] = max(best[_wording(shape)], count)
    upheld = {reading for reading, count in counts.items() if count * OUTVOTED > best[_wording(reading[1])]}
    upheld_intents = {sense.intent for sense, _ in upheld}

    groups = defaultdict(list)
    for (sense, shape), count in counts.items():
        if (sense, shape) in upheld or sense.intent not in upheld_intents:
            groups[sense].append(replace(shape, count=count))
    return groups


def _shape(
    pattern: Pattern, vocabularies: Mapping[Filler, ValueSet], spellings: dict[Filler, tuple[str, ...]]
) -> Shape:
    """`spellings` remembers the order in which a morpheme's several slots were first listed."""
    roles: list[Role] = []
    gaps: list[Words] = [()]
    for part in pattern.parts:
        if isinstance(part, Carrier):
            gaps[-1] += part.words
        else:
            filler = pattern.intent, frozenset(part.slots)
            slots = spellings.setdefault(filler, part.slots)
            roles.append(Role(slots, vocabularies[filler], sum(role.slots == slots for role in roles)))
            gaps.append(())
    return Shape(tuple(roles), tuple(gaps))


def _wording(shape: Shape) -> object:
    """All that a listener can observe of a shape."""
    return tuple(role.vocabulary for role in shape.roles), shape.gaps
