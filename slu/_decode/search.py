"""Paths through a graph for scored sound."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slu._acoustics.scoring import PAUSE, STRAY, Scored, StateTable
from slu._acoustics.spans import fill_span
from slu._acoustics.states import SPOKEN
from slu._decode.beam_search import beam_search
from slu._decode.owners import Owners
from slu._decode.reading import read_path
from slu._decode.search_space import Move, spell_out
from slu._grammar.graph import Arc, Graph, Step
from slu._grammar.lexicon import Lexicon
from slu._meaning import Meaning
from slu._types import Floats, Ints, Phones

_BEAM, _WIDE_BEAM = 200.0, 400.0
"""The right path must outlast a stray syllable, while a wrong one takes it for the start of a value."""
_MOST_ACTIVE = 1500
_STRAY_ENTRY = -4.0
_FILLER = -5.0
_BARRED = -1e3
_CUT_FRAMES, _CUT_FRAME = 7, -1.0
"""A clip that starts in speech may have lost this many frames. A word makes each up at this price."""


class Stretch(NamedTuple):
    """A move of a path, over the frames from `start` to just before `end`."""

    move: Move
    start: int
    end: int


@dataclass(frozen=True)
class Path:
    score: float
    stretches: Sequence[Stretch]
    """Frames before 0 were made up."""
    scored: Scored

    @cached_property
    def meaning(self) -> Meaning | None:
        return read_path([Step(move.arc, start, end) for move, start, end in self.stretches], 1).meaning

    @cached_property
    def words(self) -> list[Stretch]:
        return [stretch for stretch in self.stretches if stretch.move.phones]

    @cached_property
    def columns(self) -> Ints:
        """[frame]: the state that the path is in."""
        columns = np.zeros(len(self.scored.scores), np.int32)
        for move, start, end in self.stretches:
            if end > max(start, 0):
                scores = _after_cut(self.scored.scores[max(start, 0) : end], max(-start, 0))
                columns[max(start, 0) : end] = move.chain[fill_span(scores, move.chain)][max(-start, 0) :]
        return columns


class Search:
    """`fillers` are the pronunciations of words such as "please", which may stand around a command."""

    def __init__(
        self, graph: Graph, lexicon: Lexicon, table: StateTable, fillers: Iterable[Phones] = ()
    ) -> None:
        self.owner = Owners(graph)

        def spellings(arc: Arc) -> list[tuple[Phones, Ints]]:
            owner = self.owner(arc)
            return [
                (phones, chain) for phones in lexicon[arc.word or ""] for chain in table.chains(phones, owner)
            ]

        around = [(table.chains(phones, None)[0].tolist(), _FILLER) for phones in fillers]
        self._space, self._moves = spell_out(
            graph, spellings, [([PAUSE], 0.0), ([STRAY], _STRAY_ENTRY)], around
        )

    def __call__(self, scored: Scored, count: int = 1, *, wide: bool = False) -> list[Path]:
        """The best paths of up to `count` meanings, the best first. Only a `wide` search keeps poor ones."""
        cut = _CUT_FRAMES if SPOKEN[scored.hearing.phones[:2].argmax(1)].all() else 0
        scores = _after_cut(scored.scores, cut)
        found = [] if wide else beam_search(self._space, scores, _BEAM, _MOST_ACTIVE, count)
        found = found or beam_search(self._space, scores, _WIDE_BEAM, _MOST_ACTIVE, count)
        paths = []
        for score, rows in found:
            moves, ends = rows[:, 0].tolist(), (rows[:, 1] - cut).tolist()
            stretches = map(Stretch, (self._moves[move] for move in moves), [-cut, *ends], ends)
            paths.append(Path(score, list(stretches), scored))
        return [path for path in paths if path.words and path.words[-1].end > 0]


def barred(scored: Scored, columns: Sequence[int]) -> Scored:
    """As if the words of these states had never been taught."""
    scores = scored.scores.copy()
    scores[:, columns] = _BARRED
    return Scored(scored.hearing, scores)


def _after_cut(scores: Floats, frames: int) -> Floats:
    if not frames:
        return scores
    lost = np.full((frames, scores.shape[1]), _CUT_FRAME, np.float32)
    lost[:, PAUSE] = 0
    return np.vstack([lost, scores])
