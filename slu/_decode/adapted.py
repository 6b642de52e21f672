"""The second pass: a beam search over the grammar's graph, scored by the base and the user's statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slu._acoustics.base import Base, Frames, speech_of
from slu._acoustics.calibration import Calibration
from slu._acoustics.scoring import ScoredFrames, Scorer, StateTable
from slu._acoustics.statistics import Statistics
from slu._decode.confidence import Judge
from slu._decode.decoder import THRESHOLD
from slu._decode.search import Path, Search
from slu._grammar.forgotten import with_forgotten
from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.widening import allow_missing, with_refusals
from slu._result import Result
from slu._types import Phones, Samples

_FEWEST_PATHS = 2


@dataclass(frozen=True)
class SearchGrammar:
    """Everything that a decoder listens for."""

    graph: Graph
    lexicon: Lexicon
    fillers: Sequence[Phones] = ()
    """Harmless words, which may stand around a command."""
    refusals: Sequence[Sequence[str]] = ()
    """Sentences that were taught as no command."""
    before_forgetting: Graph | None = None

    def search(self, table: StateTable, graph: Graph | None = None) -> Search:
        """A search through all of it, or through another graph of the same words."""
        return Search(graph or self._with_rivals, self.lexicon, table, self.fillers)

    @cached_property
    def _with_rivals(self) -> Graph:
        graph = with_forgotten(self.graph, self.before_forgetting) if self.before_forgetting else self.graph
        return with_refusals(graph, self.refusals)


class AdaptedDecoder:
    def __init__(
        self, vocabulary: SearchGrammar, base: Base, statistics: Statistics, calibration: Calibration
    ) -> None:
        self._vocabulary, self._base = vocabulary, base
        self._table = StateTable.of(statistics)
        self._search = vocabulary.search(self._table)
        self.scorer = Scorer(base, self._table, statistics)
        self.judge = Judge(self.scorer, calibration)

    def readings(self, samples: Samples, count: int) -> list[Result]:
        speech, times = speech_of(samples)
        if speech.min() == speech.max():
            return [Result(confidence=0.0)]
        return self.read(self._base.hear(speech, times), count)

    def read(self, frames: Frames, count: int = 1) -> list[Result]:
        paths = self.paths(self.scorer(frames), count)
        if not paths:
            return [Result(confidence=0.0)]
        readings = [self.judge.reading(path, paths) for path in paths[:count] if path.meaning]
        best, *others = readings if paths[0].meaning else [Result(confidence=0.0)]
        if (best.confidence or 0.0) < THRESHOLD:
            best = replace(best, partial=self.judge.partial(paths, lambda: self._incomplete(paths[0].scored)))
        return [best, *others]

    def paths(self, scored: ScoredFrames, count: int = 1) -> list[Path]:
        """The best path and its rivals. Any of them may be a refusal."""
        return self._search(scored, max(count, _FEWEST_PATHS), wide=count > 1)

    @cached_property
    def _incomplete(self) -> Search:
        """It has no new words, so the scorer's columns serve it too."""
        return self._vocabulary.search(self._table, allow_missing(self._vocabulary.graph))
