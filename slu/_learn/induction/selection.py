"""Select every referent's forms again, in the light of the last alignments (section 5.3.3).

A referent is sought only where it can be: outside the tokens of surer referents, and where its slot usually
stands among theirs. So order teaches the short words that association alone cannot find. Association then
says which sound is the referent's, and description length says how far that sound reaches.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import log

import numpy as np

from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Referent, Slots, Window
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.matchers.base import Matcher
from slu._learn.induction.matchers.spoken import SpokenMatcher
from slu._learn.induction.routes import Link
from slu._learn.induction.seeding import Seed, seed
from slu._learn.induction.syntax import Syntax

_ANYWHERE = 0.1
"""The chance of a carrier beside a slot where it was never heard."""
_HEAD_START = 0.8
"""A bonus for each phone of a usual carrier. Without it, a form fitted to these very tokens would win."""
_SURE = 0.6
"""The tokens of a referent this strong cannot be taken, even by a stronger one."""
_OUT_OF_PLACE = -2.5
"""A slot is not sought in a gap whose order weight trails its best gap's by this much."""


class Neighbours:
    def __init__(self, alignments: Sequence[Alignment]) -> None:
        self._alignments = {alignment.utterance: alignment for alignment in alignments}
        self._tokens: defaultdict[Slots, Counter[object]] = defaultdict(Counter)
        self._beside: defaultdict[LexicalEntry, Counter[tuple[Slots, object]]] = defaultdict(Counter)
        self._uses = Counter(token.entry for each in alignments for token in each.tokens if not token.slots)
        for tokens in (alignment.tokens for alignment in alignments):
            for place, token in enumerate(tokens):
                if token.slots:
                    self._tokens[token.slots][token.entry.owner] += 1
                    for other in tokens[max(place - 1, 0) : place + 2]:
                        if not other.slots:
                            self._beside[other.entry][token.slots, token.entry.owner] += 1

    def carriers(self, referent: Referent) -> list[Link]:
        """The carriers mostly heard away from the referent, weighted by their chance beside its rivals."""
        slots = {slots for slots, tokens in self._tokens.items() if referent in tokens}
        rivals = sum(self._tokens[each].total() - self._tokens[each][referent] for each in slots)
        links = []
        for carrier, uses in self._uses.items():
            beside = [
                (owner == referent, n) for (at, owner), n in self._beside[carrier].items() if at in slots
            ]
            own, others = (sum(n for is_own, n in beside if is_own == side) for side in (True, False))
            if uses - own >= max(2, own / 2):
                chance = min(2 * (others + 2 * _ANYWHERE) / (rivals + 2), 1)
                links.append(Link(carrier, log(chance) + _HEAD_START * chance * len(carrier.form)))
        return links

    def values(self, referent: Referent, utterance: int) -> list[Link]:
        morphemes = self._alignments[utterance].morphemes if utterance in self._alignments else ()
        return [Link(token.entry, 0.0) for token in morphemes if token.entry.owner != referent]


class Selection:
    def __init__(
        self,
        matcher: Matcher,
        contexts: Contexts,
        seeds: Mapping[Referent, Seed],
        alignments: Sequence[Alignment],
        syntax: Syntax | None,
    ) -> None:
        self._matcher, self._contexts, self._syntax = matcher, contexts, syntax
        self._alignments = {alignment.utterance: alignment for alignment in alignments}
        self._strengths = {
            referent: found.association * (1 if matcher.tuning.exact else found.hits / (found.hits + 1))
            for referent, found in seeds.items()
        }
        self._neighbours = Neighbours(alignments)

    def select(self, referent: Referent, known: Sequence[Form]) -> Seed:
        matcher = self._matcher
        taken = {u: self._closed_to(referent, alignment) for u, alignment in self._alignments.items()}
        found = seed(matcher, self._contexts, referent, known, taken if self._strengths else None)
        if not isinstance(matcher, SpokenMatcher):
            return found
        carriers = self._neighbours.carriers(referent)

        def others(utterance: int) -> list[Link]:
            return carriers + self._neighbours.values(referent, utterance)

        forms = (
            matcher.refine(form, [_around(matcher, form, window) for window in windows], others)
            for form, windows in zip(found.forms, found.windows, strict=True)
        )
        return replace(found, forms=tuple(dict.fromkeys(forms)))

    def _closed_to(self, referent: Referent, alignment: Alignment) -> list[Window]:
        exact = self._matcher.tuning.exact
        least = self._strengths[referent] if exact else min(self._strengths[referent], _SURE)
        fixed = tuple(
            token
            for token in alignment.morphemes
            if token.entry.owner != referent and self._strengths[str(token.entry.owner)] > least
        )
        closed = [Window(alignment.utterance, token.start, token.end) for token in fixed]
        own = [role.slots for role in alignment.candidate.roles if role.referent == referent]
        if self._syntax is None or not own or not alignment.trusted:
            return closed
        gaps = replace(alignment, tokens=fixed).gaps(self._matcher.heard[alignment.utterance].length)
        order = [token.slots for token in fixed]
        weights = np.array(
            [
                [
                    self._syntax.order_weight(
                        alignment.candidate.predicate, [*order[:at], slots, *order[at:]]
                    )
                    for at in range(len(gaps))
                ]
                for slots in own
            ]
        )
        regrets = (weights - weights.max(1, keepdims=True)).max(0)
        return sorted(
            closed + [gap for (_, gap, _), r in zip(gaps, regrets, strict=True) if r < _OUT_OF_PLACE]
        )


def _around(matcher: SpokenMatcher, form: Form, window: Window) -> Window:
    """The form's span with room to grow. A position of overlap wins back a sound that a neighbour took."""
    span, reach = matcher.locate(form, window), matcher.tuning.reach
    end = min(span.end + reach, window.end + 1, matcher.heard[window.utterance].length)
    return span._replace(start=max(span.start - reach, window.start - 1, 0), end=end)
