"""Dividing the words of each gap between the roles on either side of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple, TypeAlias

from slu._learn.induction.generalise.shapes import Role, Shape, tally
from slu._learn.induction.generalise.vocabularies import Words

WORD_COST = 2.0
"""Nats for writing a word into the grammar: what makes one shared carrier better than a copy at each role."""
SWEEPS = 5
"""The search has nearly always settled by then."""


class Site(NamedTuple):
    """Where a carrier can stand. With no role, `after` is the opening and before is the closing."""

    role: Role | None
    after: bool


class Gap(NamedTuple):
    left: Site
    right: Site
    words: Words


Carriers: TypeAlias = dict[Site, dict[Words, float]]
OPENING, CLOSING = Site(None, after=True), Site(None, after=False)


def gaps_of(shape: Shape) -> list[Gap]:
    """A shape's gaps, with the sites that could take their words."""
    lefts = [OPENING, *(Site(role, after=True) for role in shape.roles)]
    rights = [*(Site(role, after=False) for role in shape.roles), CLOSING]
    return [Gap(*gap) for gap in zip(lefts, rights, shape.gaps, strict=True)]


def cut_gaps(shapes: Sequence[Shape]) -> dict[Gap, int]:
    """How many of each gap's words go to its left, so that the carriers have the shortest description.

    A local search, from several starts.
    """
    gaps = tally((gap, shape.count) for shape in shapes for gap in gaps_of(shape))
    lefts = tally((gap.left, count) for gap, count in gaps.items())
    rights = tally((gap.right, count) for gap, count in gaps.items())
    links = tally(((gap.left, gap.right), 1) for gap in gaps)
    partners = tally((site, 1) for link in links for site in link)
    # Between sites that only ever meet each other there is nothing to decide.
    settled = {gap: 0 for gap in gaps if partners[gap.left] == partners[gap.right] == 1}
    open_gaps = {gap: count for gap, count in gaps.items() if gap not in settled}
    starts = [
        {gap: len(gap.words) if gap.left == OPENING else 0 for gap in open_gaps},
        {gap: len(gap.words) if gap.right != CLOSING else 0 for gap in open_gaps},
        _cuts_by_word(open_gaps, lefts | rights),
    ]
    results = [_descend(open_gaps, cuts) for cuts in starts]
    return settled | min(results, key=lambda cuts: round(_description_length(open_gaps, cuts), 6))


def carriers_at_sites(gaps: Iterable[tuple[Gap, float]], cuts: Mapping[Gap, int]) -> Carriers:
    """How often each site has each phrase, the empty one included."""
    carriers: Carriers = defaultdict(lambda: defaultdict(float))
    for gap, count in gaps:
        _add(carriers, gap, cuts[gap], count)
    return carriers


def _add(carriers: Carriers, gap: Gap, cut: int, count: float) -> None:
    carriers[gap.left][gap.words[:cut]] += count
    carriers[gap.right][gap.words[cut:]] += count


def _cuts_by_word(gaps: Mapping[Gap, float], sizes: Mapping[Site, float]) -> dict[Gap, int]:
    """Give words to the side that is more often accompanied by them."""
    seen = tally(
        ((site, word), count)
        for gap, count in gaps.items()
        for site in (gap.left, gap.right)
        for word in gap.words
    )

    def fit(site: Site, words: Words) -> float:
        # One sighting is discounted, or every rare word would go to the rarer site.
        return sum(max(seen[site, word] - 1, 0) / sizes[site] for word in words)

    def best_cut(gap: Gap) -> int:
        cuts = range(len(gap.words) + 1)
        return max(cuts, key=lambda cut: fit(gap.left, gap.words[:cut]) + fit(gap.right, gap.words[cut:]))

    return {gap: best_cut(gap) for gap in gaps}


def _descend(gaps: Mapping[Gap, float], cuts: dict[Gap, int]) -> dict[Gap, int]:
    carriers = carriers_at_sites(gaps.items(), cuts)
    for _ in range(SWEEPS):
        before = dict(cuts)
        for gap, count in gaps.items():
            _add(carriers, gap, cuts[gap], -count)
            costs = [
                _added_cost(carriers[gap.left], gap.words[:cut], count)
                + _added_cost(carriers[gap.right], gap.words[cut:], count)
                for cut in range(len(gap.words) + 1)
            ]
            if min(costs) < costs[cuts[gap]] - 1e-9:
                cuts[gap] = costs.index(min(costs))
            _add(carriers, gap, cuts[gap], count)
        if cuts == before:
            break
    return cuts


def _added_cost(phrases: Mapping[Words, float], words: Words, count: float) -> float:
    known = phrases.get(words, 0.0)
    return _cost(words, known + count) - _cost(words, known)


def _cost(words: Words, count: float) -> float:
    """One phrase's part of the description length, leaving out the term that no cut changes."""
    return WORD_COST * len(words) - count * log(count) if count > 1e-9 else 0.0


def _description_length(gaps: Mapping[Gap, float], cuts: Mapping[Gap, int]) -> float:
    carriers = carriers_at_sites(gaps.items(), cuts)
    return sum(_cost(words, count) for phrases in carriers.values() for words, count in phrases.items())
