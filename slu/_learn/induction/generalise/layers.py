"""Ordering a family's roles into layers. Layers follow each other; within one, order is free."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import prod

from slu._learn.induction.generalise.families import Family
from slu._learn.induction.generalise.shapes import Role, Shape, is_credible, role_counts, tally, total

ORDER_EVIDENCE = 6
"""Two roles in free order keep to one order this many times running with a chance of 3%."""
SURPRISE = 3.0
"""Something never seen is ruled out if independent roles would have done it this often (a 5% chance)."""


@dataclass(frozen=True)
class Layer:
    members: dict[Role, float]
    """Each role, and how many patterns have it."""
    present: float
    """How many patterns have any member."""
    fewest: int
    """How many members an utterance must have."""
    repeats: bool
    """Whether it may have more than one."""


def find_layers(family: Family) -> list[Layer]:
    """The layers in spoken order. Each anchor is one by itself."""
    counts = role_counts(family.shapes)
    pairs = tally((pair, shape.count) for shape in family.shapes for pair in combinations(shape.roles, 2))
    groups: list[list[Role]] = []
    for stretch in range(len(family.anchors) + 1):
        anchor = [replace(role, stretch=stretch) for role in family.anchors[stretch : stretch + 1]]
        free = [role for role in counts if role.stretch == stretch and role not in anchor]
        groups += _join_unproven(_blocks(free, pairs), family.shapes) + ([anchor] if anchor else [])
    return [_layer({role: counts[role] for role in group}, family.shapes) for group in groups]


def _blocks(roles: Sequence[Role], pairs: dict[tuple[Role, Role], float]) -> list[list[Role]]:
    """The strongly connected components of "was heard before", in topological order (Warshall)."""
    earlier = {role: {other for other in roles if other == role or (other, role) in pairs} for role in roles}
    for middle in roles:
        for role in roles:
            if middle in earlier[role]:
                earlier[role] |= earlier[middle]
    blocks: dict[frozenset[Role], list[Role]] = {}
    for role in sorted(roles, key=lambda role: len(earlier[role])):
        blocks.setdefault(frozenset(earlier[role]), []).append(role)
    return list(blocks.values())


def _join_unproven(blocks: Sequence[list[Role]], shapes: Sequence[Shape]) -> list[list[Role]]:
    """Join neighbouring blocks that were too seldom heard together for their order to be a rule."""
    groups: list[list[Role]] = []
    for block in blocks:
        if groups and total(_having(block, _having(groups[-1], shapes))) < ORDER_EVIDENCE:
            groups[-1] += block
        else:
            groups.append(block)
    return groups


def _having(roles: Sequence[Role], shapes: Sequence[Shape]) -> list[Shape]:
    wanted = set(roles)
    return [shape for shape in shapes if not wanted.isdisjoint(shape.roles)]


def _layer(members: dict[Role, float], shapes: Sequence[Shape]) -> Layer:
    size = total(shapes)
    sizes = tally((sum(role in members for role in shape.roles), shape.count) for shape in shapes)
    absent = sizes.get(0, 0.0)
    shares = [min(count / size, 1.0) for count in members.values()]
    chance_of_none = prod(1 - share for share in shares)
    chance_of_one = sum(
        share * prod(1 - other for other in shares[:index] + shares[index + 1 :])
        for index, share in enumerate(shares)
    )
    required = sum(not is_credible(size - count, size) for count in members.values())
    one_needed = not is_credible(absent, size) and size * chance_of_none >= SURPRISE
    exclusive = max(sizes) == 1 and size * (1 - chance_of_none - chance_of_one) >= SURPRISE
    return Layer(members, size - absent, max(required, int(one_needed)), len(members) > 1 and not exclusive)
