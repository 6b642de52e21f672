"""The second pass: a beam search over the grammar's graph, scored by the base and the user's statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slu._acoustics.base import Base, Hearing, speech_of
from slu._acoustics.scoring import Scorer, StateTable
from slu._acoustics.statistics import Statistics
from slu._decode.calibration import Calibration
from slu._decode.confidence import judge
from slu._decode.decoder import THRESHOLD
from slu._decode.partial import partial_of
from slu._decode.search import Search
from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.widening import allow_missing, with_refusals
from slu._result import Result
from slu._types import Phones, Samples, Seconds

_FEWEST_PATHS = 2


@dataclass(frozen=True)
class Vocabulary:
    """Everything that a decoder listens for."""

    graph: Graph
    lexicon: Lexicon
    fillers: Sequence[Phones] = ()
    """Harmless words, which may stand around a command."""
    refusals: Sequence[Sequence[str]] = ()
    """Sentences that were taught as no command."""

    def search(self, table: StateTable, graph: Graph | None = None) -> Search:
        """Through all of it, or through another graph of the same words."""
        sayable = [words for words in self.refusals if all(word in self.lexicon for word in words)]
        return Search(graph or with_refusals(self.graph, sayable), self.lexicon, table, self.fillers)


class AdaptedDecoder:
    def __init__(
        self, vocabulary: Vocabulary, base: Base, statistics: Statistics, calibration: Calibration
    ) -> None:
        self._vocabulary, self._base, self._calibration = vocabulary, base, calibration
        self._table = StateTable(source.said for source in statistics)
        self._search = vocabulary.search(self._table)
        self._scorer = Scorer(base, self._table, statistics)

    def readings(self, samples: Samples, count: int) -> list[Result]:
        speech, offset = speech_of(samples)
        if speech.min() == speech.max():
            return [Result(confidence=0.0)]
        return self.read(self._base.hear(speech), count, offset)

    def read(self, hearing: Hearing, count: int = 1, offset: Seconds = 0.0) -> list[Result]:
        paths = self._search(self._scorer(hearing), max(count, _FEWEST_PATHS), wide=count > 1)
        if not paths or paths[0].meaning is None:
            return [Result(confidence=0.0)]
        best, *others = (
            judge(paths, place, self._scorer, self._calibration, offset)
            for place, path in enumerate(paths[:count])
            if path.meaning
        )
        if (best.confidence or 0.0) < THRESHOLD:
            partial = partial_of(
                paths, lambda: self._incomplete(paths[0].scored), self._scorer, self._calibration
            )
            best = replace(best, partial=partial)
        return [best, *others]

    @cached_property
    def _incomplete(self) -> Search:
        """It has no new words, so the scorer's columns serve it too."""
        return self._vocabulary.search(self._table, allow_missing(self._vocabulary.graph))
