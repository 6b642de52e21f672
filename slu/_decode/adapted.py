"""The second pass: a beam search over the grammar's graph, scored by the base and the user's statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slu._acoustics.base import Base, Frames, speech_of
from slu._acoustics.calibration import Calibration
from slu._acoustics.scoring import PAUSE, ScoredFrames, Scorer, StateTable
from slu._acoustics.statistics import Statistics
from slu._decode.confidence import Judge
from slu._decode.decoder import THRESHOLD
from slu._decode.search import Path, Search
from slu._decode.spotting import Spotter
from slu._grammar.forgotten import with_forgotten
from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.widening import allow_missing, with_refusals
from slu._meaning import Meaning
from slu._result import Result
from slu._types import Phones, Samples

_FEWEST_PATHS = 2
_SPEECH_SCORE = -1.0  # A frame is speech if a pause scores less than this in it.
_FITTING = -3.5  # for each frame of speech; other talk gets about -6
_WORD_FRAMES = 6
_PLAUSIBLE = 0.05  # Waiting in vain costs little, so a small chance of being a command is enough.


class Outlook(NamedTuple):
    """How well the speech so far fits a whole sentence, and how well it fits the start of one."""

    meaning: Meaning | None = None
    text: str = ""
    """These two are those of the best whole sentence."""
    lead: float = -math.inf
    """How far that sentence's score is ahead of the best path that has more to say."""
    lead_over_longer: float = -math.inf
    """The same, for the paths that may go on to another meaning."""
    is_start: bool = False
    """Whether the speech sounds like the start of some sentence, and not like other talk."""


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
        self._vocabulary, self._base, self._statistics = vocabulary, base, statistics
        self._table = StateTable.of(statistics)
        self._search = vocabulary.search(self._table)
        self.scorer = Scorer(base, self._table, statistics)
        self.judge = Judge(self.scorer, calibration)
        self._latest: tuple[Samples, Frames | None] | None = None

    def readings(self, samples: Samples, count: int) -> list[Result]:
        frames = self._hear(samples)
        return self.read(frames, count) if frames else [Result(confidence=0.0)]

    def outlook(self, samples: Samples) -> Outlook:
        """Whether the speech so far is a whole sentence, the start of a longer one, or both."""
        if not (frames := self._hear(samples)):
            return Outlook()
        scored, decoding = self.scorer(frames), self._search.start()
        decoding.advance(scored)
        score, begun = decoding.unfinished()
        spoken = int(np.sum(scored.scores[:, PAUSE] < _SPEECH_SCORE))
        # A word that was only typed never fits as well, and the confidence allows for that.
        is_start = spoken >= _WORD_FRAMES and (
            score > _FITTING * spoken or (begun is not None and self.judge.chance(begun) > _PLAUSIBLE)
        )
        if not (whole := decoding.best()):
            return Outlook(is_start=is_start)
        best = whole[0]
        longer = decoding.longer_rival()
        text = " ".join(word.move.arc.word or "" for word in best.words)
        return Outlook(best.meaning, text, best.score - score, best.score - longer, is_start)

    def spotter(self, phrase: Graph) -> Spotter:
        """For a part of the grammar."""
        return Spotter(phrase, self._vocabulary.lexicon, self._base, self._statistics)

    def _hear(self, samples: Samples) -> Frames | None:
        """None if there is no signal. A stream asks for the outlook and then the readings of one sound, so
        the latest answer is kept."""
        latest = self._latest
        if latest is None or not np.array_equal(latest[0], samples):
            speech, times = speech_of(samples)
            frames = self._base.hear(speech, times) if speech.min() < speech.max() else None
            self._latest = latest = samples.copy(), frames
        return latest[1]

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

    def prepare(self) -> None:
        """Build now what the first refusal would have to wait for."""
        self._incomplete.start()

    @cached_property
    def _incomplete(self) -> Search:
        """It has no new words, so the scorer's columns serve it too."""
        return self._vocabulary.search(self._table, allow_missing(self._vocabulary.graph))
