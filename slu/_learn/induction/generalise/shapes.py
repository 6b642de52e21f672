"""Patterns with their values taken out, grouped by what they mean."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from slu._learn.induction.generalise.evidence import tally
from slu._learn.induction.generalise.vocabularies import Filler, Vocabulary, Words
from slu._learn.induction.patterns import Carrier, Pattern
from slu._meaning import Meaning

OUTVOTED = 4.0
"""A reading is a misalignment if the very same wording has another that is this many times as common."""


@dataclass(frozen=True)
class Role:
    """A position that a morpheme takes. Roles that share a vocabulary are rivals."""

    slots: tuple[str, ...]
    vocabulary: Vocabulary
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
    patterns: Sequence[Pattern], vocabularies: Mapping[Filler, Vocabulary]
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
    pattern: Pattern, vocabularies: Mapping[Filler, Vocabulary], spellings: dict[Filler, tuple[str, ...]]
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
