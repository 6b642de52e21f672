"""Give back to the carriers what all the values of a slot begin or end with.

If five numbers are only ever said in "put the boiler at ... degrees", then "at twenty degrees" is as well
associated with 20 as "twenty" is. Description length decides: what the values share is written only once.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from slu._learn.induction.alignment import (
    Alignment,
    Form,
    LexicalEntry,
    Predicate,
    Referent,
    Slots,
    Token,
    Window,
)
from slu._learn.induction.matchers.spoken import SpokenMatcher, spread

_NEARLY_ALL = 0.8
_PHONE_SAVED = 1.5
"""What a value's tokens may lose in fit, on average, for each phone that its form no longer needs."""
_SHORTEST_EDGE, _SHORTEST_CORE = 3, 2  # phones
_FORMS_PROPOSING, _FORMS_JUDGED, _TOKENS_JUDGED = 4, 12, 6
_LEFT, _RIGHT = 1, -1  # A form is reversed by [::side], so that its edge comes first.


def without_shared_edges(
    matcher: SpokenMatcher, alignments: Sequence[Alignment], keep: Collection[Referent]
) -> list[Alignment]:
    """The forms of the referents in `keep` are known already, and stay as they are."""
    cut = list(alignments)
    for referents in _rivals(alignments):
        for side in _LEFT, _RIGHT:
            tokens = defaultdict(list)
            for alignment in cut:
                for token in alignment.morphemes:
                    if token.entry.owner in referents and token.entry.owner not in keep:
                        tokens[token.entry].append(Window(alignment.utterance, token.start, token.end))
            if len({entry.owner for entry in tokens}) > 1 and _has_one_neighbour(cut, tokens, side):
                edge, cores = _best_edge(matcher, tokens, side)
                cut = [_divided(matcher, alignment, edge, cores, side) for alignment in cut]
    return cut


def _rivals(alignments: Sequence[Alignment]) -> list[set[object]]:
    """The values of each slot. Slots that share a value go together, so that they keep the same forms."""
    by_slots = defaultdict(set)
    for token in (token for alignment in alignments for token in alignment.morphemes):
        by_slots[token.slots].add(token.entry.owner)
    groups: list[set[object]] = []
    for own in by_slots.values():
        joined = set[object](own).union(*(group for group in groups if group & own))
        groups = [*(group for group in groups if not group & own), joined]
    return groups


def _has_one_neighbour(alignments: Sequence[Alignment], entries: Collection[LexicalEntry], side: int) -> bool:
    """Where the sentence can go on in several ways, as after "dark roast", the value ends in a real place."""
    neighbours: defaultdict[tuple[Predicate, Slots], Counter[Slots]] = defaultdict(Counter)
    for alignment in alignments:
        tokens = alignment.morphemes[::side]
        for token, neighbour in zip(tokens, [(), *(token.slots for token in tokens)], strict=False):
            if token.entry in entries:
                neighbours[alignment.candidate.predicate, token.slots][neighbour] += 1
    usual = sum(max(counts.values()) for counts in neighbours.values())
    return usual >= _NEARLY_ALL * sum(counts.total() for counts in neighbours.values())


def _best_edge(
    matcher: SpokenMatcher, tokens: Mapping[LexicalEntry, Sequence[Window]], side: int
) -> tuple[Form, dict[LexicalEntry, Form]]:
    """The edge that saves most, and what it leaves of each form that has it. There may be none."""

    def split(edge: Form, entry: LexicalEntry) -> tuple[float, Form]:
        """What is saved if the edge replaces the start of the form, and what is then left of the form."""
        cores = [entry.form[::side][cut:] for cut in range(1, len(entry.form) - _SHORTEST_CORE + 1)]
        if not cores:
            return -np.inf, ()
        forms = [entry.form, *((edge[::side] + core)[::side] for core in cores)]
        own, *fits = matcher.spot(forms, spread(tokens[entry], _TOKENS_JUDGED)).mean(1)
        best = int(np.argmax(fits))
        return float(fits[best] - own) + _PHONE_SAVED * min(best + 1, len(edge)), cores[best][::side]

    def saving(edge: Form) -> float:
        splits = {entry: split(edge, entry) for entry in commonest[:_FORMS_JUDGED]}
        savings = np.array([saved for saved, _ in splits.values()])
        owned = {(entry.owner, core) for entry, (saved, core) in splits.items() if saved > 0}
        # An edge that leaves two values the same has taken what tells them apart.
        is_shared = np.mean(savings > 0) >= _NEARLY_ALL and len({core for _, core in owned}) == len(owned)
        return float(savings.clip(-_PHONE_SAVED * len(edge)).sum()) if is_shared else 0.0

    commonest = sorted(tokens, key=lambda entry: -len(tokens[entry]))
    edges = dict.fromkeys(
        entry.form[::side][:length][::side]
        for entry in commonest[:_FORMS_PROPOSING]
        for length in range(_SHORTEST_EDGE, len(entry.form) - _SHORTEST_CORE + 1)
    )
    savings = {edge: saving(edge) for edge in edges}
    if max(savings.values(), default=0) <= 0:
        return (), {}
    edge = max(savings, key=savings.__getitem__)
    splits = {entry: split(edge, entry) for entry in tokens}
    return edge, {entry: core for entry, (saved, core) in splits.items() if saved > 0}


def _divided(
    matcher: SpokenMatcher,
    alignment: Alignment,
    edge: Form,
    cores: Mapping[LexicalEntry, Form],
    side: int,
) -> Alignment:
    tokens = []
    for token in alignment.tokens:
        if token.entry not in cores:
            tokens.append(token)
            continue
        parts = [
            (LexicalEntry(alignment.candidate.predicate, edge), ()),
            (token.entry._replace(form=cores[token.entry]), token.slots),
        ]
        (first, first_slots), (second, second_slots) = parts[::side]
        bounds = token.start + len(matcher.spell(first.form)), token.end - len(matcher.spell(second.form))
        if bounds[0] > bounds[1]:  # This token is too short to hold both.
            tokens.append(token)
            continue
        middle = matcher.locate(first.form, Window(alignment.utterance, token.start, bounds[1])).end
        tokens += (
            Token(first, first_slots, token.start, middle),
            Token(second, second_slots, middle, token.end),
        )
    return replace(alignment, tokens=tuple(tokens))
