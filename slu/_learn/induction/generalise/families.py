"""Sorting the shapes of one sense into families, each of which becomes a construction.

A family is the shapes with the same anchors in the same order. Anchors are the roles that are always
there, which keeps them required, and the rivals that only order tells apart.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from slu._learn.induction.generalise.nesting import Bond, displaced, find_bonds, fold
from slu._learn.induction.generalise.shapes import (
    MOST_NOISE,
    Role,
    Shape,
    is_credible,
    is_rare,
    role_counts,
    tally,
    total,
)

MARKED_SHARE = 0.8
"""A role is marked, as "from" marks an origin, if a word beside it gives it away this often."""
LEAST_PHRASING = 4
"""With fewer patterns on either side, two words could avoid each other by chance."""
LEAST_SHARE = 0.1
"""Nor is a small minority split off, which also keeps the pairs to be tried few."""
FEW_ORDERS = 3
"""So many orders of the required roles are always listed one by one."""
UNHEARD_ORDERS = 0.1
"""Beyond that, order is free if the Good-Turing chance of a new one is above this."""
OWN_WORDS = 2
"""A rare shape with this many carrier words found in no common one is a phrasing, not an accident."""


def unmarked_rivals(shapes: Sequence[Shape]) -> set[Role]:
    """The roles that share their vocabulary with another and that no neighbouring word marks."""
    counts = role_counts(shapes)
    sharers = tally((role.vocabulary, 1) for role in counts)
    before, after = _given_away(shapes, after=False), _given_away(shapes, after=True)
    return {
        role
        for role, count in counts.items()
        if sharers[role.vocabulary] > 1 and max(before[role], after[role]) < MARKED_SHARE * count
    }


def _given_away(shapes: Sequence[Shape], *, after: bool) -> dict[Role, float]:
    """How often the word on one side of each role points to it and not a rival, leaving that one use out."""
    beside = tally(
        ((role, gap[0 if after else -1]), shape.count)
        for shape in shapes
        for role, gap in zip(shape.roles, shape.gaps[1:] if after else shape.gaps, strict=False)
        if gap
    )
    uses = tally(((role.vocabulary, word), count) for (role, word), count in beside.items())
    given_away: dict[Role, float] = defaultdict(float)
    for (role, word), count in beside.items():
        if count - 1 > MARKED_SHARE * (uses[role.vocabulary, word] - 1):
            given_away[role] += count
    return given_away


def split_phrasings(shapes: Sequence[Shape]) -> list[Sequence[Shape]]:
    """Split where every pattern has just one of two words that stand in different gaps.

    Mixing "open the blinds in the <room>" with "open the <room> blinds" would allow "open the <room>".
    Shapes with optional roles stay together, since they need all the combinations that they can get.
    """
    if len({shape.roles for shape in shapes}) > 1:
        return [shapes]
    size = total(shapes)
    counts = tally(
        ((gap, word), shape.count)
        for shape in shapes
        for gap, words in enumerate(shape.gaps)
        for word in dict.fromkeys(words)
    )
    least = max(LEAST_PHRASING, LEAST_SHARE * size)
    common = [place for place, count in counts.items() if least <= count <= size - least]
    for (gap, word), (other_gap, other) in combinations(common, 2):
        if gap == other_gap:
            continue
        mixed = total(
            shape for shape in shapes if (word in shape.gaps[gap]) == (other in shape.gaps[other_gap])
        )
        if is_rare(mixed, size):
            having = [shape for shape in shapes if word in shape.gaps[gap]]
            lacking = [shape for shape in shapes if word not in shape.gaps[gap]]
            return split_phrasings(having) + split_phrasings(lacking)
    return [shapes]


@dataclass(frozen=True)
class Family:
    shapes: tuple[Shape, ...]
    """With dependents folded in, and each role's stretch set."""
    anchors: tuple[Role, ...]
    bonds: Mapping[Role, Bond]


def find_families(shapes: Sequence[Shape]) -> list[Family]:
    """The families of the regular shapes, then those of the exceptions that deserve belief."""
    unmarked = unmarked_rivals(shapes)
    bonds = find_bonds(shapes, unmarked)
    if all(displaced(shape, bonds) for shape in shapes):
        bonds = {}
    folded = {shape: fold(shape, bonds) for shape in shapes if not displaced(shape, bonds)}
    anchors = _anchors(list(folded.values()), unmarked)
    misfits = _misfits(list(folded.values()), anchors)
    regular = {shape: folding for shape, folding in folded.items() if folding not in misfits}

    members = defaultdict(list)
    for shape in regular.values():
        members[_anchor_order(shape, anchors), bool(shape.roles)].append(_with_stretches(shape, anchors))
    families = [
        Family(tuple(phrasing), order, bonds)
        for (order, _), group in members.items()
        for phrasing in split_phrasings(group)
    ]

    exceptions = [shape for shape in shapes if shape not in regular]
    # A rival away from its head would give the same words a second meaning, however often it recurs.
    ambiguous = {shape for shape in exceptions if not unmarked.isdisjoint(displaced(shape, bonds))}
    believed = _believed(exceptions, regular, ambiguous)
    return families + (find_families(believed) if believed else [])


def _anchors(shapes: Sequence[Shape], unmarked: Collection[Role]) -> set[Role]:
    counts, size = role_counts(shapes), total(shapes)
    confusable = tally((role.vocabulary, 1) for role in counts if role in unmarked)
    placed = {role for role in counts if role in unmarked and confusable[role.vocabulary] > 1}
    anchors = placed | {role for role, count in counts.items() if is_rare(size - count, size)}
    orders = tally((_anchor_order(shape, anchors), shape.count) for shape in shapes)
    unheard = sum(count for count in orders.values() if count <= 1) / size
    return placed if len(orders) > FEW_ORDERS and unheard > UNHEARD_ORDERS else anchors


def _anchor_order(shape: Shape, anchors: Collection[Role]) -> tuple[Role, ...]:
    return tuple(role for role in shape.roles if role in anchors)


def _misfits(shapes: Sequence[Shape], anchors: Collection[Role]) -> set[Shape]:
    """The shapes with a rare order of anchors, or with two roles in a rare order."""
    size = total(shapes)
    orders = tally((_anchor_order(shape, anchors), shape.count) for shape in shapes)
    pairs = tally((pair, shape.count) for shape in shapes for pair in combinations(shape.roles, 2))
    rare_pairs = {pair for pair, count in pairs.items() if is_rare(count, count + pairs.get(pair[::-1], 0))}
    misfits = [
        shape
        for shape in shapes
        if is_rare(orders[_anchor_order(shape, anchors)], size)
        or not rare_pairs.isdisjoint(combinations(shape.roles, 2))
    ]
    return set(misfits) if total(misfits) <= MOST_NOISE * size else set()


def _with_stretches(shape: Shape, anchors: Collection[Role]) -> Shape:
    """Tell a role before an anchor from the same role after it: each place has carriers of its own."""
    roles, stretch = [], 0
    for role in shape.roles:
        roles.append(replace(role, stretch=stretch))
        stretch += role in anchors
    return replace(shape, roles=tuple(roles))


def _believed(
    exceptions: Sequence[Shape], regular: Collection[Shape], ambiguous: Collection[Shape]
) -> list[Shape]:
    """The exceptions that recur, or that have words or a role of their own."""
    size = total(exceptions) + total(regular)
    common_words = {word for shape in regular for gap in shape.gaps for word in gap}
    common_roles = set(role_counts(regular))
    orders = tally((shape.roles, shape.count) for shape in exceptions)
    return [
        shape
        for shape in exceptions
        if len({word for gap in shape.gaps for word in gap} - common_words) >= OWN_WORDS
        or not common_roles.issuperset(shape.roles)
        or (shape not in ambiguous and is_credible(orders[shape.roles], size))
    ]
