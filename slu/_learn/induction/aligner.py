"""Steps 2 and 4 of Algorithm 3: choose each utterance's best candidate, and align it.

Bottom-up, each value is placed once, in any order (section 5.3.2). Top-down, the values follow the usual
order of their slots, with carriers between them (section 5.3.4).
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from slu._learn.induction.alignment import (
    Alignment,
    Candidate,
    LexicalEntry,
    Morphemes,
    Referent,
    Role,
    Token,
)
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.kernels import NEVER, POSSIBLE, place_once, span_ends
from slu._learn.induction.matchers.base import Matcher
from slu._learn.induction.routes import Link, Network, Route
from slu._learn.induction.syntax import Syntax
from slu._meaning import value_key
from slu._types import Floats, Ints

_PLACED_TOGETHER = 8
"""Placement is exact for this many referents. More go in groups, the clearest first, in linear time."""
_TIE = 1e-3
_FREE_ENTRY = 3.0
"""What each entry costs when any may follow any other."""


class Spotter:
    """Where in one utterance each referent might be."""

    def __init__(self, matcher: Matcher, morphemes: Morphemes, utterance: int, scores: Floats) -> None:
        self._matcher, self._morphemes, self._utterance, self._scores = matcher, morphemes, utterance, scores
        self._found: dict[Referent, tuple[Floats, Ints, list[LexicalEntry]] | None] = {}

    def spans(self, referent: Referent) -> tuple[Floats, Ints, list[LexicalEntry]] | None:
        """By last position, the best span's score, start and entry. None if the referent is nowhere."""
        if referent not in self._found:
            self._found[referent] = self._search(referent)
        return self._found[referent]

    def _search(self, referent: Referent) -> tuple[Floats, Ints, list[LexicalEntry]] | None:
        matcher, weights = self._matcher, self._morphemes.get(referent, {})
        entries = [entry for entry in weights if matcher.may_hold(self._utterance, entry.form)]
        if not entries or not len(self._scores):
            return None
        moves = matcher.tuning.stay, matcher.tuning.skip
        found = [span_ends(self._scores, matcher.spell(entry.form), *moves) for entry in entries]
        ending = np.array(
            [scores + weights[entry] for entry, (scores, _) in zip(entries, found, strict=True)]
        )
        if ending.max() < POSSIBLE:
            return None
        best, positions = ending.argmax(0), np.arange(len(self._scores))
        starts = np.array([starts for _, starts in found])
        return ending[best, positions], starts[best, positions], [entries[row] for row in best.tolist()]

    def place(self, candidate: Candidate) -> tuple[float, tuple[Token, ...]] | None:
        """Equation 5.14: the best total score of the referents, and their tokens in spoken order."""
        spans: dict[Role, tuple[Floats, Ints, list[LexicalEntry]]] = {}
        for role in candidate.roles:
            found = self.spans(role.referent)
            if found is None:
                return None
            spans[role] = found
        roles = sorted(spans, key=lambda role: -spans[role][0].max())
        total = 0.0
        tokens: list[Token] = []
        for first in range(0, len(roles), _PLACED_TOGETHER):
            group = roles[first : first + _PLACED_TOGETHER]
            ending, starts = (
                np.array([spans[role][0] for role in group]),
                np.array([spans[role][1] for role in group]),
            )
            for token in tokens:
                ending[(starts < token.end) & (np.arange(ending.shape[1]) >= token.start)] = NEVER
            lasts = place_once(ending, starts).tolist()
            if lasts[0] < 0:
                return None
            for row, (role, last) in enumerate(zip(group, lasts, strict=True)):
                total += float(ending[row, last])
                tokens.append(Token(spans[role][2][last], role.slots, int(starts[row, last]), last + 1))
        return total, tuple(sorted(tokens, key=lambda token: token.start))


class Aligner:
    """Aligns top-down if it is given a `syntax`, and bottom-up otherwise."""

    def __init__(
        self,
        matcher: Matcher,
        contexts: Contexts,
        morphemes: Morphemes,
        unspoken: Collection[Referent],
        syntax: Syntax | None = None,
        carriers: Sequence[LexicalEntry] = (),
    ) -> None:
        self._matcher, self._contexts, self._morphemes = matcher, contexts, morphemes
        self._unspoken, self._syntax = unspoken, syntax
        entries = [*(entry for forms in morphemes.values() for entry in forms), *carriers]
        links = [Link(entry, -_FREE_ENTRY) for entry in entries]
        self._free = None if matcher.tuning.exact else Network(matcher, links)

    def align(self, utterance: int) -> list[Alignment]:
        """The alignments with the highest score: none if no candidate fits, several if they tie."""
        scores = self._matcher.scores(utterance)
        spotter = Spotter(self._matcher, self._morphemes, utterance, scores)
        routes: list[tuple[Candidate, Route]] = []
        for candidate in self._candidates(utterance, spotter):
            placed = spotter.place(candidate)
            if self._syntax is not None:
                orders = self._orders(candidate, placed[1] if placed else None, spotter, self._syntax)
                found = (
                    self._in_order(utterance, scores, candidate, order, self._syntax) for order in orders
                )
                routes += [(candidate, route) for route in found if route]
            elif placed:
                routes.append((candidate, Route(placed[0], placed[1], placed[0])))
        if not routes:
            return []
        top = max(route.score for _, route in routes)
        best = {candidate: route for candidate, route in reversed(routes) if route.score > top - _TIE}
        free = self._free.search(scores) if self._free else None
        return [
            Alignment(
                utterance,
                candidate,
                route.tokens,
                route.score,
                share=1 / len(best),
                regret=max(0.0, free.score - route.match + _FREE_ENTRY * len(route.tokens)) if free else 0.0,
            )
            for candidate, route in reversed(best.items())
        ]

    def _candidates(self, utterance: int, spotter: Spotter) -> list[Candidate]:
        """A certain meaning needs no word for every value: the pattern sets those that are missing."""
        meanings = self._contexts.meanings[utterance]
        if self._contexts.ambiguous or len(meanings) != 1 or not self._matcher.tuning.exact:
            return self._contexts.candidates(utterance, self._unspoken)
        missing = [key for key in map(value_key, meanings[0].slots.values()) if spotter.spans(key) is None]
        return self._contexts.candidates(utterance, {*self._unspoken, *missing})

    @staticmethod
    def _orders(
        candidate: Candidate, placed: Sequence[Token] | None, spotter: Spotter, syntax: Syntax
    ) -> list[tuple[Role, ...]]:
        """The order in which the referents were spotted, the usual one, and the one listed."""
        if any(spotter.spans(role.referent) is None for role in candidate.roles):
            return []
        by_slots = {role.slots: role for role in candidate.roles}
        spotted = [tuple(by_slots[token.slots] for token in placed)] if placed else []
        return list(dict.fromkeys([syntax.usual_order(candidate), *spotted, candidate.roles]))

    def _in_order(
        self, utterance: int, scores: Floats, candidate: Candidate, order: Sequence[Role], syntax: Syntax
    ) -> Route | None:
        among = self._matcher.possible_carriers(utterance)
        neighbours = [(), *(role.slots for role in order), ()]
        links = [
            Link(entry, weight, node, node + 1, role.slots)
            for node, role in enumerate(order)
            for entry, weight in self._morphemes[role.referent].items()
        ] + [
            Link(entry, weight, node, node)
            for node in range(len(order) + 1)
            for entry, weight in syntax.carriers(
                candidate.predicate, neighbours[node], neighbours[node + 1], utterance, among
            ).items()
        ]
        route = Network(self._matcher, links, len(order) + 1).search(scores)
        if route is None:
            return None
        weight = syntax.predicate_weight(candidate.predicate) + syntax.order_weight(
            candidate.predicate, neighbours[1:-1]
        )
        weight += syntax.pattern_weight(candidate.predicate, self._matcher.pattern(utterance, route.tokens))
        return route._replace(score=route.score + weight)


def with_trust(alignments: Sequence[Alignment], limit: float, share_kept: float) -> list[Alignment]:
    """Distrust the alignments whose regret passes `limit`, but keep at least `share_kept` of them."""
    regrets = sorted(alignment.regret for alignment in alignments)
    cut = max(limit, regrets[int(share_kept * (len(regrets) - 1))]) if regrets else limit
    return [replace(alignment, trusted=alignment.regret <= cut) for alignment in alignments]
