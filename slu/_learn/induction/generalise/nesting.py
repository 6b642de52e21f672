"""Roles that only occur right beside another, as an amount does beside its noun."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from slu._learn.induction.generalise.shapes import Role, Shape, is_rare, role_counts, tally, total

ADJACENT_SHARE = 0.75
"""Lenient, because dependents tend to be short words, which are the ones most often misplaced."""
COINCIDENCE = 0.05
"""A bond is refused if two independent roles would keep such company with a greater chance than this."""


@dataclass(frozen=True)
class Bond:
    """Where a dependent role stands."""

    head: Role
    side: int
    """-1 just before the head, +1 just after it."""


def find_bonds(shapes: Sequence[Shape], unmarked: Collection[Role]) -> dict[Role, Bond]:
    """Each dependent's bond. Heads outrank their dependents, so bonds form no cycle."""
    counts, size = role_counts(shapes), total(shapes)
    rank = {role: index for index, role in enumerate(sorted(counts, key=lambda role: -counts[role]))}
    adjacent = tally(
        (link, shape.count)
        for shape in shapes
        for left, right in pairwise(shape.roles)
        for link in ((right, Bond(left, +1)), (left, Bond(right, -1)))
    )
    bonds: dict[Role, Bond] = {}
    for (role, bond), count in sorted(adjacent.items(), key=lambda item: -item[1]):
        head = bond.head
        if role in bonds or bond in bonds.values() or rank[head] > rank[role]:
            continue
        if count < ADJACENT_SHARE * counts[role] or is_rare(size - counts[role], size):
            continue
        headless = total(shape for shape in shapes if role in shape.roles and head not in shape.roles)
        # The next of a row of positional slots has nothing but its place, so one sighting is enough.
        positional = role in unmarked and role.vocabulary is head.vocabulary
        significant = not is_rare(size - counts[head], size) and (counts[head] / size) ** count < COINCIDENCE
        if is_rare(headless, counts[role]) and (positional or significant):
            bonds[role] = bond
    return bonds


def displaced(shape: Shape, bonds: Mapping[Role, Bond]) -> list[Role]:
    """The dependents that are not beside their heads."""
    at = dict(enumerate(shape.roles))
    return [
        role
        for index, role in at.items()
        if role in bonds and at.get(index - bonds[role].side) != bonds[role].head
    ]


def fold(shape: Shape, bonds: Mapping[Role, Bond]) -> Shape:
    """Fold the dependents of a shape without displaced into their heads."""
    inner = {index + (bonds[role].side < 0): role for index, role in enumerate(shape.roles) if role in bonds}
    return Shape(
        tuple(role for role in shape.roles if role not in bonds),
        tuple(gap for index, gap in enumerate(shape.gaps) if index not in inner),
        tuple((role, shape.gaps[index]) for index, role in inner.items()),
        shape.count,
    )
