"""The pattern and mapping levels of section 5.3.3: a predicate's carriers, and which slot comes where.

The thesis counts whole patterns. Counting carriers beside their neighbours, and slots in pairs, lets an
utterance draw on every pattern that shares a part with it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log

from slu._learn.induction.alignment import Alignment, Candidate, Form, LexicalEntry, Predicate, Role, Slots
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.matchers.base import Matcher

_Place = tuple[Predicate, bool, Slots]
"""A predicate's gap, known by its left (False) or right (True) neighbour."""

_PATTERN_EVIDENCE = 12.0
"""Every carrier votes for the predicate that already has it, so the pattern's own vote must be weighty."""
_UNSHARED = 0.01
"""The count left to a carrier that no other utterance has."""


def _carriers_by_place(alignment: Alignment) -> Iterator[tuple[_Place, list[LexicalEntry]]]:
    predicate = alignment.candidate.predicate
    left: Slots = ()
    between: list[LexicalEntry] = []
    for token in (*alignment.tokens, None):
        if token is not None and not token.slots:
            between.append(token.entry)
            continue
        right = token.slots if token else ()
        yield (predicate, False, left), between
        yield (predicate, True, right), between
        left, between = right, []


class Syntax:
    def __init__(self, alignments: Sequence[Alignment], contexts: Contexts, matcher: Matcher) -> None:
        self._offers = contexts.offers
        self._chosen: defaultdict[str, float] = defaultdict(float)
        self._before: defaultdict[tuple[str, Slots, Slots], float] = defaultdict(float)
        self._gaps: defaultdict[_Place, float] = defaultdict(float)
        self._carriers: dict[_Place, dict[Form, float]] = {}
        self._own: defaultdict[int, dict[_Place, dict[Form, float]]] = defaultdict(dict)
        self._pattern_offers: defaultdict[tuple[Form, ...], Counter[str | None]] = defaultdict(Counter)
        for alignment in alignments:
            intent, share = alignment.candidate.predicate.intent, alignment.share
            self._chosen[intent] += share
            for first, second in combinations(alignment.morphemes, 2):
                self._before[intent, first.slots, second.slots] += share
            for place, entries in _carriers_by_place(alignment):
                self._gaps[place] += share
                for table in self._carriers, self._own[alignment.utterance]:
                    counts = table.setdefault(place, {})
                    for entry in entries:
                        counts[entry.form] = counts.get(entry.form, 0.0) + share
        for utterance, pattern in dict.fromkeys(
            (a.utterance, matcher.pattern(a.utterance, a.tokens)) for a in alignments
        ):
            self._pattern_offers[pattern].update(
                {None, *(meaning.intent for meaning in contexts.meanings[utterance])}
            )

    def predicate_weight(self, predicate: Predicate) -> float:
        """How likely an intent is to be what was said, given that it is in the context."""
        return log((self._chosen.get(predicate.intent, 0.0) + 1) / (self._offers[predicate.intent] + 2))

    def _precedence(self, intent: str, first: Slots, second: Slots) -> float:
        forwards, backwards = (
            self._before.get((intent, first, second), 0),
            self._before.get((intent, second, first), 0),
        )
        return (forwards + 0.5) / (forwards + backwards + 1)

    def order_weight(self, predicate: Predicate, order: Sequence[Slots]) -> float:
        """The mapping's weight: 0 for the usual order, less for each pair of slots against it."""
        chances = (self._precedence(predicate.intent, a, b) for a, b in combinations(order, 2))
        return sum(log(chance / max(chance, 1 - chance)) for chance in chances)

    def usual_order(self, candidate: Candidate) -> tuple[Role, ...]:
        def lead(role: Role) -> float:
            return sum(
                self._precedence(candidate.predicate.intent, role.slots, other.slots)
                for other in candidate.roles
            )

        return tuple(sorted(candidate.roles, key=lead, reverse=True))

    def pattern_weight(self, predicate: Predicate, pattern: tuple[Form, ...]) -> float:
        """The weight of P(predicate | pattern). It tells apart intents that are always offered together."""
        offers = self._pattern_offers.get(pattern)
        return _PATTERN_EVIDENCE * log((offers[predicate.intent] + 1) / (offers[None] + 1)) if offers else 0.0

    def carriers(
        self, predicate: Predicate, left: Slots, right: Slots, utterance: int, among: Sequence[Form] | None
    ) -> dict[LexicalEntry, float]:
        """The carriers that other utterances have beside either neighbour, with their log chances."""
        chances: dict[Form, float] = {}
        own = self._own.get(utterance, {})
        for place in (predicate, False, left), (predicate, True, right):
            counts, own_counts = self._carriers.get(place, {}), own.get(place, {})
            for form in counts if among is None else filter(counts.__contains__, among):
                shared = max(counts[form] - own_counts.get(form, 0.0), _UNSHARED)
                chances[form] = chances.get(form, 0.0) + min(shared / (self._gaps[place] + 1), 1.0) / 2
        return {LexicalEntry(predicate, form): log(chance) for form, chance in chances.items()}
