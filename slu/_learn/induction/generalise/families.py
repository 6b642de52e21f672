"""Sorting the shapes of one sense into families, each of which becomes a construction.

A family is the shapes with the same anchors in the same order. Anchors are the roles that are always
there, which keeps them required, and the rivals that only order tells apart.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from slu._learn.induction.generalise.evidence import MOST_NOISE, is_credible, is_rare, tally
from slu._learn.induction.generalise.nesting import Bond, find_bonds, fold, strays
from slu._learn.induction.generalise.phrasings import split_phrasings
from slu._learn.induction.generalise.rivals import unmarked_rivals
from slu._learn.induction.generalise.shapes import Role, Shape, role_counts, total

FEW_ORDERS = 3
"""So many orders of the required roles are always listed one by one."""
UNHEARD_ORDERS = 0.1
"""Beyond that, order is free if the Good-Turing chance of a new one is above this."""
OWN_WORDS = 2
"""A rare shape with this many carrier words found in no common one is a phrasing, not an accident."""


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
    if all(strays(shape, bonds) for shape in shapes):
        bonds = {}
    folded = {shape: fold(shape, bonds) for shape in shapes if not strays(shape, bonds)}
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
    ambiguous = {shape for shape in exceptions if not unmarked.isdisjoint(strays(shape, bonds))}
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
