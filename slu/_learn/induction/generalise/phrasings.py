"""Telling apart phrasings that have the same roles in the same order, but carriers that do not mix."""

from collections.abc import Sequence
from itertools import combinations

from slu._learn.induction.generalise.evidence import is_rare, tally
from slu._learn.induction.generalise.shapes import Shape, total

LEAST_PHRASING = 4
"""With fewer patterns on either side, two words could avoid each other by chance."""
LEAST_SHARE = 0.1
"""Nor is a small minority split off, which also keeps the pairs to be tried few."""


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
