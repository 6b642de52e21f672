"""Step 3 of Algorithm 3: carriers and weights from the alignments (section 5.3.3)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import log

from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Morphemes, Predicate, Window
from slu._learn.induction.association import association
from slu._learn.induction.matchers.base import Matcher
from slu._learn.induction.routes import Link, Network

_CARRIER_TOKEN = 1.0
"""What each carrier costs when a gap is first divided, so that one long carrier beats two short ones."""


def dependable(alignments: Sequence[Alignment]) -> list[Alignment]:
    return [alignment for alignment in trust_dependable(alignments) if alignment.trusted]


def trust_dependable(alignments: Sequence[Alignment]) -> list[Alignment]:
    """Also trust the better half of each morpheme's and predicate's alignments, so that all are learned."""
    users: defaultdict[object, list[int]] = defaultdict(list)
    for place, alignment in enumerate(alignments):
        for owner in (alignment.candidate.predicate, *(token.entry for token in alignment.morphemes)):
            users[owner].append(place)
    kept = {place for place, alignment in enumerate(alignments) if alignment.trusted}
    for places in users.values():
        kept.update(sorted(places, key=lambda place: alignments[place].regret)[: (len(places) + 1) // 2])
    return [replace(alignment, trusted=place in kept) for place, alignment in enumerate(alignments)]


def weigh_morphemes(alignments: Sequence[Alignment], morphemes: Morphemes) -> Morphemes:
    """The lexical level: each entry's log association. One that lost all its tokens is dropped."""
    together: defaultdict[LexicalEntry, float] = defaultdict(float)
    form_counts: defaultdict[Form, float] = defaultdict(float)
    for alignment in alignments:
        for token in alignment.morphemes:
            together[token.entry] += alignment.share
            form_counts[token.entry.form] += alignment.share
    weighed: Morphemes = {}
    for referent, entries in morphemes.items():
        count = sum(together.get(entry, 0.0) for entry in entries)
        weighed[referent] = {
            entry: log(association(together[entry], form_counts[entry.form], count))
            for entry in entries
            if entry in together
        } or entries
    return weighed


def find_carriers(
    matcher: Matcher, alignments: Sequence[Alignment], known: Sequence[LexicalEntry]
) -> tuple[list[LexicalEntry], list[Alignment]]:
    """Cluster what the morphemes leave unexplained into each predicate's carriers, and place those."""
    gaps = [
        [gap for _, gap, _ in alignment.gaps(matcher.heard[alignment.utterance].length)]
        for alignment in alignments
    ]
    by_predicate: defaultdict[Predicate, list[Window]] = defaultdict(list)
    for alignment, own in zip(alignments, gaps, strict=True):
        by_predicate[alignment.candidate.predicate] += own
    known_forms: defaultdict[object, list[Form]] = defaultdict(list)
    for entry in known:
        known_forms[entry.owner].append(entry.form)
    forms = {
        predicate: matcher.carriers(windows, known_forms[predicate])
        for predicate, windows in by_predicate.items()
    }
    filled = []
    for alignment, own in zip(alignments, gaps, strict=True):
        predicate, scores = alignment.candidate.predicate, matcher.scores(alignment.utterance)
        possible = matcher.possible_carriers(alignment.utterance) or forms[predicate]
        network = Network(
            matcher, [Link(LexicalEntry(predicate, form), -_CARRIER_TOKEN) for form in possible]
        )
        routes = [
            network.search(scores[gap.start : gap.end], gap.start) for gap in own if gap.end > gap.start
        ]
        tokens = [*alignment.morphemes, *(token for route in routes if route for token in route.tokens)]
        filled.append(replace(alignment, tokens=tuple(sorted(tokens, key=lambda token: token.start))))
    return used_carriers(filled), filled


def used_carriers(alignments: Sequence[Alignment]) -> list[LexicalEntry]:
    return list(
        dict.fromkeys(
            token.entry for alignment in alignments for token in alignment.tokens if not token.slots
        )
    )
