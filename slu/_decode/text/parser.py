"""Parsing text, with the approximate matching of the thesis's section 5.4.2."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

from slu._decode.text.confidence import TIE, Reading, distinct, judge, partial_of, reading_of
from slu._decode.text.lattice import HARMLESS_COST, MISSING_COST, SkipCosts, TextLattice, WordFinder
from slu._decode.text.search import Skips, SymbolicSearch, Tolerance
from slu._errors import SluError
from slu._grammar.graph import AddAmount, Arc, CloseSlots, Graph, SetIntent, Step
from slu._grammar.names import tokenise
from slu._grammar.paths import words_of
from slu._grammar.widening import allow_missing
from slu._language.wording import Wording
from slu._result import Partial, Result

_MOST_TOKENS = 500
"""Far more than the words that a text may have, since punctuation also parts tokens."""

_EXACT = Tolerance(droppable_cost=HARMLESS_COST, carrier_cost=1e-5, weight_scale=1e-10, most_states=200_000)
"""Between equal matches, prefer that with more words in its values, and then the grammar's likelier one."""
_MOST_EDITED_STATES = 10_000
"""Keeps unrelated text quick on any grammar. A reading within a few edits is found long before."""
_PARTIAL = replace(
    _EXACT,
    max_edits=3,
    missing_cost=0.15,
    missed_slot_cost=0.2,
    most_cost=1.0,
    most_states=_MOST_EDITED_STATES,
)
"""The words that come with a missing slot, such as "in the", may be missing too."""


@dataclass(frozen=True)
class Strategy:
    """What is tried when no construction matches the whole text."""

    max_edits: int
    partial: bool


STRATEGIES = {
    "complete": Strategy(0, partial=False),
    "edit": Strategy(1, partial=False),
    "partial": Strategy(0, partial=True),
    "both": Strategy(1, partial=True),
}
"""Those of the thesis's table 5.2."""
DEFAULT_STRATEGY = Strategy(3, partial=True)
"""Reads more than the thesis's one edit and no worse, since confidence turns down the far-fetched."""


class _Text(NamedTuple):
    lattice: TextLattice
    skips: Skips


class TextParser:
    threshold = 0.5

    def __init__(
        self, graph: Graph, strategy: Strategy = DEFAULT_STRATEGY, wording: Wording | None = None
    ) -> None:
        self._graph, self._wording = graph, wording or Wording()
        self._edited = replace(
            _EXACT,
            partial=strategy.partial,
            max_edits=strategy.max_edits,
            missing_cost=MISSING_COST,
            most_states=_MOST_EDITED_STATES,
        )
        refusals = _refusal_graph(self._wording.refusals)
        words = words_of(graph) | words_of(refusals)
        ending_values = (
            arc.word
            for arc in graph.arcs
            if arc.word and arc.events and isinstance(arc.events[0], CloseSlots | AddAmount)
        )
        self._finder = WordFinder(words, self._wording.language)
        self._costs = SkipCosts(self._wording, set(ending_values))
        self._droppable = frozenset(filter(self._costs.is_harmless, words))
        self._commands = SymbolicSearch(graph, self._droppable)
        self._refusals = SymbolicSearch(refusals, self._droppable)

    def readings(self, text: str, count: int) -> list[Result]:
        """The best `count` distinct meanings, best first, however low their confidence.

        If the best is doubtful, it carries what was clear as `partial`. With no meaning at all, or for a
        sentence that was taught as no command, there is one result that is not understood.
        """
        typed = self._read(tokenise(text))
        found = self._readings(typed, count)
        results = [reading.result for reading in found or ()] or [Result(confidence=0.0)]
        if found is not None and (results[0].confidence or 0.0) < self.threshold:
            results[0] = replace(results[0], partial=self._partial(typed))
        return results

    def parse(self, text: str) -> Result:
        """The best reading, however low its confidence, with no search for a partial one."""
        found = self._readings(self._read(tokenise(text)), 1)
        return found[0].result if found else Result(confidence=0.0)

    def match(self, tokens: Sequence[str]) -> tuple[tuple[Step, ...], float]:
        """The best path, whose steps count `tokens`, and the confidence in it."""
        found = self._readings(self._read(tokens), 1) if 0 < len(tokens) <= _MOST_TOKENS else None
        return (found[0].steps, found[0].result.confidence or 0.0) if found else ((), 0.0)

    def _read(self, tokens: Sequence[str]) -> _Text:
        if len(tokens) > _MOST_TOKENS:
            raise SluError(
                f"the text has {len(tokens):,} words; the limit for one utterance is {_MOST_TOKENS}"
            )
        lattice = self._finder.lattice(tokens)
        return _Text(lattice, self._costs.skips(tokens, lattice))

    def _readings(self, text: _Text, count: int) -> list[Reading] | None:
        """None if the text is as like a refusal as any command."""
        found = self._search(self._commands, text, _EXACT, count)
        refused = self._search(self._refusals, text, _EXACT, 1)
        if refused and not (
            found and found[0].derivation.cost < refused[0].derivation.cost - HARMLESS_COST / 2
        ):
            return None
        if len(found) < count:
            found = distinct([*found, *self._search(self._commands, text, self._edited, count)])
        length = len(text.lattice.bounds) - 1
        return [judge(reading, found, self._wording, self._droppable, length) for reading in found[:count]]

    def _search(self, search: SymbolicSearch, text: _Text, tolerance: Tolerance, count: int) -> list[Reading]:
        found = search.derivations(text.lattice.matches, tolerance, text.skips, wanted=count, margin=TIE)
        return distinct([reading for each in found if (reading := reading_of(each, text.lattice))])

    @cached_property
    def _incomplete(self) -> SymbolicSearch:
        return SymbolicSearch(allow_missing(self._graph), self._droppable)

    def _partial(self, text: _Text) -> Partial | None:
        """A command that is whole but for some slots, if only one intent fits so."""
        return partial_of(self._search(self._incomplete, text, _PARTIAL, 1), self._droppable)


def _refusal_graph(sentences: Sequence[str]) -> Graph:
    """A tree of the sentences' words, from node 0 to node 1."""
    nodes: dict[tuple[int, str], int] = {}
    ends = set()
    for words in filter(None, map(tokenise, sentences)):
        ends.add(reduce(lambda node, word: nodes.setdefault((node, word), len(nodes) + 2), words, 0))
    arcs = [Arc(source, target, word) for (source, word), target in nodes.items()]
    arcs += (Arc(end, 1, events=(SetIntent(""),)) for end in sorted(ends))
    return Graph(tuple(arcs), len(nodes) + 2, 0, 1)
