"""Viterbi training: align recordings on the decoder's graph, restricted to their contexts, and sum frames.

Every recording is scored by the states of the other folds, so that a wrong alignment cannot confirm itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slu._acoustics.base import Base
from slu._acoustics.scoring import ANY_WORD, Scorer, StateTable
from slu._acoustics.statistics import Said, Source, Statistics, added
from slu._decode.adapted import Vocabulary
from slu._decode.evidence import misfit
from slu._decode.owners import Owners
from slu._decode.search import Path, Search
from slu._grammar.meanings import restrict_to_meaning
from slu._learn.folds import FOLDS, folds_of
from slu._learn.recordings import Recording
from slu._meaning import Meaning
from slu._progress import track

_ROUNDS = 2
_REGRET_LIMIT = 15.0
"""A candidate that trails the free reading by more than this was not what was said."""
_WORST_MISFIT = 2.8


@dataclass(frozen=True)
class Aligned:
    recording: Recording
    scorer: Scorer
    """It knows nothing of this recording."""
    free: Sequence[Path]
    """What the whole grammar makes of the recording, the best first."""
    meaning: Meaning | None = None
    """The best candidate that the grammar can express."""
    path: Path | None = None
    search: Search | None = None
    """That of the candidate."""

    @property
    def regret(self) -> float:
        if self.path is None:
            return np.inf
        return max(self.free[0].score - self.path.score, 0.0) if self.free else 0.0

    @property
    def trusted(self) -> bool:
        return self.regret <= _REGRET_LIMIT

    @property
    def is_said(self) -> bool:
        """Whether the clip is in the candidate's words at all, in however strong an accent."""
        return self.path is not None and misfit(self.path) <= _WORST_MISFIT

    @cached_property
    def statistics(self) -> Statistics:
        return added(frame_sums(self.recording, self.path, self.search)) if self.path and self.search else {}


class Adaptation:
    """`earlier` are the statistics of recordings that are no longer at hand."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        base: Base,
        earlier: Statistics,
        recordings: Sequence[Recording],
        seed: int,
    ) -> None:
        self._base, self._earlier, self._recordings = base, earlier, recordings
        self._folds = folds_of([recording.example for recording in recordings], seed)
        offered = dict.fromkeys(meaning for recording in recordings for meaning in recording.example.meanings)
        graphs = {
            meaning: own for meaning in offered if (own := restrict_to_meaning(vocabulary.graph, meaning))
        }
        words = [
            Said(phones, owners(arc))
            for own, owners in zip(graphs.values(), map(Owners, graphs.values()), strict=True)
            for arc in own.arcs
            for phones in vocabulary.lexicon.get(arc.word or "", ())
        ]
        self._table = StateTable([*words, *(source.said for source in earlier)])
        self._searches = {meaning: vocabulary.search(self._table, own) for meaning, own in graphs.items()}
        self.search = vocabulary.search(self._table)
        self._scorers = [Scorer(base, self._table, earlier)] * FOLDS

    def align(self, rivals: int = 0) -> list[Aligned]:
        return [
            self._align(recording, self._scorers[fold], rivals)
            for recording, fold in zip(self._recordings, self._folds, strict=True)
        ]

    def estimate(self, aligned: Sequence[Aligned]) -> None:
        """From alignments of the same recordings, which may have been made with another grammar."""
        own = [
            added(
                a.statistics for a, at in zip(aligned, self._folds, strict=True) if at == fold and a.trusted
            )
            for fold in range(FOLDS)
        ]
        self._scorers = [
            Scorer(self._base, self._table, added([self._earlier, *own[:fold], *own[fold + 1 :]]))
            for fold in range(FOLDS)
        ]

    def train(self) -> list[Aligned]:
        for _ in track(range(_ROUNDS), "Learning the voices", _ROUNDS):
            self.estimate(self.align())
        return self.align(rivals=1)

    def _align(self, recording: Recording, scorer: Scorer, rivals: int) -> Aligned:
        scored, context = scorer(recording.hearing), recording.example.meanings
        free = self.search(scored, 1 + rivals)
        heard = free[0].meaning if free else None
        found = [
            (meaning, path, self._searches[meaning])
            for meaning in ([heard] if heard in context else dict.fromkeys(context))
            if meaning in self._searches
            for path in self._searches[meaning](scored)
        ]
        if not found:
            return Aligned(recording, scorer, free)
        return Aligned(recording, scorer, free, *max(found, key=lambda each: each[1].score))


def frame_sums(recording: Recording, path: Path, search: Search) -> Iterator[Statistics]:
    """Of each word, from the recording and from its copies, whose frames are matched to it evenly."""
    takes = recording.hearing, *recording.copies
    times = np.concatenate([np.arange(len(take)) * len(takes[0]) // len(take) for take in takes])
    frames = np.concatenate([take.embedding for take in takes])
    frames = np.column_stack([frames, np.ones(len(frames), np.float32)]) / np.float32(len(takes))
    for move, start, end in path.words:
        if move.phones != ANY_WORD:
            inside = (times >= start) & (times < end)
            members = move.chain[:, None] == path.columns[times[inside]]
            said = Said(move.phones, search.owner(move.arc))
            yield {Source(said, recording.example.speaker): members @ frames[inside]}
