"""Roles that neither their values nor their carriers identify, so that only their place can."""

from collections import defaultdict
from collections.abc import Sequence

from slu._learn.induction.generalise.evidence import tally
from slu._learn.induction.generalise.shapes import Role, Shape, role_counts

MARKED_SHARE = 0.8
"""A role is marked, as "from" marks an origin, if a word beside it gives it away this often."""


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
