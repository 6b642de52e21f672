"""Choose and align each utterance's best candidate, bottom-up or top-down (sections 5.3.2 and 5.3.4)."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from slu._learn.induction.alignment import Alignment, Candidate, Entry, Morphemes, Referent, Role, Token
from slu._learn.induction.bottom_up import Spotter
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.matchers.base import Matcher
from slu._learn.induction.routes import Link, Network, Route
from slu._learn.induction.syntax import Syntax
from slu._meaning import value_key
from slu._types import Floats

_TIE = 1e-3
_FREE_ENTRY = 3.0
"""What each entry costs when any may follow any other."""


class Aligner:
    """Without `syntax` it works bottom-up."""

    def __init__(
        self,
        matcher: Matcher,
        contexts: Contexts,
        morphemes: Morphemes,
        unspoken: Collection[Referent],
        syntax: Syntax | None = None,
        carriers: Sequence[Entry] = (),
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
                candidate.frame, neighbours[node], neighbours[node + 1], utterance, among
            ).items()
        ]
        route = Network(self._matcher, links, len(order) + 1).search(scores)
        if route is None:
            return None
        weight = syntax.frame_weight(candidate.frame) + syntax.order_weight(candidate.frame, neighbours[1:-1])
        weight += syntax.pattern_weight(candidate.frame, self._matcher.pattern(utterance, route.tokens))
        return route._replace(score=route.score + weight)


def with_trust(alignments: Sequence[Alignment], limit: float, share_kept: float) -> list[Alignment]:
    """Distrust the alignments whose regret passes `limit`, but keep at least `share_kept` of them."""
    regrets = sorted(alignment.regret for alignment in alignments)
    cut = max(limit, regrets[int(share_kept * (len(regrets) - 1))]) if regrets else limit
    return [replace(alignment, trusted=alignment.regret <= cut) for alignment in alignments]
