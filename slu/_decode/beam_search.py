"""The one beam search: token passing (Young, Russell and Thornton, 1989) through a search space.

Parsing, streaming and forced alignment all start a `Beam`, advance it by some frames, and read its best
paths. The work for each frame is in proportion to the cells that are active, not to the size of the grammar.

The kernels are plain loops over arrays that their callers allocate. Numba compiles those several times
faster than array expressions, sorts or lists, and a new user waits for that compiling.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._decode.search_space import Space
from slu._kernel import kernel
from slu._types import Floats, Ints

PAUSE_PENALTY = 0.125
"""For each frame of a pause inside a word. It keeps a word from reaching for a distant noise."""
_ENTRY, _FILLED, _SENSE, _MOVE = range(4)
_BINS = 256


class Hypothesis(NamedTuple):
    score: float
    moves: Ints
    """Rows of (move, the frame after its last), in spoken order."""


class _Tokens(NamedTuple):
    """A cell holds up to a few tokens of different meanings, the best first.

    Each array has two layers, which take turns as this frame's and the next frame's.
    """

    scores: Floats
    """[layer, cell, rank]"""
    fields: NDArray[np.int64]
    """[layer, cell, rank, field]: its latest entry in the history, the slots that it has filled, a hash of
    its meaning, and the move that it has just completed."""
    active: Ints
    """[layer, place]: the cells that hold a token."""
    waiting: Ints
    """A binary heap, from place 1, of the nodes that were reached in this frame and not yet left."""
    histogram: Ints
    """[bin]: the number of cells whose score trails the best by that share of the beam's width."""


class Beam:
    """One search in progress. It keeps the best path of up to `count` different meanings.

    A token is dropped if it trails the best by `width`, or if about `most_active` cells hold better ones.
    """

    def __init__(self, space: Space, width: float, most_active: int, count: int = 1) -> None:
        cells = len(space.states)
        self._space, self._limits = space, (float(width), most_active)
        self._tokens = _Tokens(
            np.full((2, cells, count), -np.inf, np.float32),
            np.empty((2, cells, count, 4), np.int64),
            np.empty((2, cells), np.int32),
            np.full(space.nodes + 1, space.start, np.int32),
            np.empty(_BINS, np.int32),
        )
        self._tokens.scores[0, space.start, 0] = 0
        self._tokens.fields[0, space.start, 0] = 0, 0, 0, -1
        self._history = np.full((1, 3), -1, np.int32)  # Rows of (move, frame, the entry before).
        self._room = space.nodes * count  # the most entries that one frame can add
        self._entries, self._held, self._floor = 1, 0, -np.inf
        self.frames = -1
        self.advance(np.zeros((1, 1), np.float32))  # Frame -1 only follows the arcs that have no word.

    def advance(self, scores: Floats) -> None:
        """Spend some more frames. `scores` is [frame, column]."""
        while len(scores):
            if self._entries + self._room > len(self._history):
                grown = np.empty((2 * (self._entries + self._room) + 1024, 3), np.int32)
                grown[: self._entries] = self._history[: self._entries]
                self._history = grown
            done, self._entries, self._held, self._floor = _advance(
                self._space,
                self._tokens,
                scores,
                *self._limits,
                self.frames,
                self._history,
                self._entries,
                self._held,
                self._floor,
            )
            self.frames += done
            scores = scores[done:]

    def best(self) -> list[Hypothesis]:
        """The paths that are complete after the frames so far, the best first."""
        return self.hypotheses(self._space.final)

    def ranked(self) -> Iterator[tuple[int, float, int]]:
        """Each active cell, with the score and the hash of meaning of its best token. The best is first."""
        cells = self._tokens.active[self.frames % 2, : self._held]
        scores, fields = self._tokens.scores[self.frames % 2], self._tokens.fields[self.frames % 2]
        for cell in cells[np.argsort(-scores[cells, 0])].tolist():
            yield cell, float(scores[cell, 0]), int(fields[cell, 0, _SENSE])

    def hypotheses(self, cell: int) -> list[Hypothesis]:
        """The paths that have reached a cell. A word that has not ended yet is left out."""
        scores, fields = self._tokens.scores[self.frames % 2], self._tokens.fields[self.frames % 2]
        return [
            Hypothesis(float(score), self._trace(entry))
            for score, entry in zip(scores[cell], fields[cell, :, _ENTRY], strict=True)
            if score > -np.inf
        ]

    def _trace(self, entry: int) -> Ints:
        entries = []
        while self._history[entry, 0] >= 0:
            entries.append(entry)
            entry = self._history[entry, 2]
        return self._history[entries[::-1], :2]


@kernel
def _advance(
    space: Space,
    tokens: _Tokens,
    scores: Floats,
    width: float,
    most_active: int,
    first_frame: int,
    history: Ints,
    entries: int,
    held: int,
    floor: float,
) -> tuple[int, int, int, float]:
    """Spend frames for as long as the history has room. Return their number, and the last three arguments."""
    score, fields, active, waiting, histogram = tokens
    count = score.shape[2]

    def offer(layer: int, cell: int, reached: float, entry: int, filled: int, sense: int, move: int) -> None:
        rank = 0
        while (
            rank < count - 1
            and score[layer, cell, rank] > -np.inf
            and fields[layer, cell, rank, _SENSE] != sense
        ):
            rank += 1
        if reached <= score[layer, cell, rank]:
            return
        while rank and score[layer, cell, rank - 1] < reached:
            score[layer, cell, rank] = score[layer, cell, rank - 1]
            for field in range(4):
                fields[layer, cell, rank, field] = fields[layer, cell, rank - 1, field]
            rank -= 1
        score[layer, cell, rank] = reached
        fields[layer, cell, rank, _ENTRY], fields[layer, cell, rank, _FILLED] = entry, filled
        fields[layer, cell, rank, _SENSE], fields[layer, cell, rank, _MOVE] = sense, move

    queued, row = 1 if first_frame < 0 else 0, 0
    while row < scores.shape[0] and entries + space.nodes * count <= history.shape[0]:
        frame = first_frame + row
        before, now = frame & 1, (frame + 1) & 1

        # Spend the frame: each token stays in its cell or moves to a child.
        best, spent, held = -np.inf, held, 0
        for place in range(spent):
            cell = active[before, place]
            first = space.child_bounds[cell]
            for rank in range(count):
                own, score[before, cell, rank] = score[before, cell, rank], -np.inf
                if own <= floor:
                    continue
                entry, filled = fields[before, cell, rank, _ENTRY], fields[before, cell, rank, _FILLED]
                sense = fields[before, cell, rank, _SENSE]
                for index in range(first - (cell >= space.nodes), space.child_bounds[cell + 1]):
                    if index < first:
                        child, pause = cell, scores[row, space.pauses[cell]] - PAUSE_PENALTY
                        state = scores[row, space.states[cell]]
                        reached = own + (state if state > pause else pause)
                    else:
                        child = space.children[index]
                        reached = own + scores[row, space.states[child]] + space.lookahead[child]
                    if reached > best - width and reached > score[now, child, count - 1]:
                        if score[now, child, 0] == -np.inf:
                            active[now, held] = child
                            held += 1
                        offer(now, child, reached, entry, filled, sense, -1)
                        if reached > best:
                            best = reached

        # Histogram pruning (Steinbiss, Tran and Ney, 1994).
        floor = best - width
        if held > most_active:
            for place in range(_BINS):
                histogram[place] = 0
            for place in range(held):
                behind = best - score[now, active[now, place], 0]
                if behind < width:
                    histogram[np.int64(behind / width * (_BINS - 1))] += 1
            kept = bins = 0
            while kept < most_active and bins < _BINS - 1:
                kept += histogram[bins]
                bins += 1
            floor = best - width * bins / (_BINS - 1)

        # Leave the words that can end here. Then follow the arcs without words, in the order of their nodes.
        place = 0
        while place < held or queued:
            if place == held:
                node = _pop(waiting, queued)
                queued -= 1
                for rank in range(count):
                    if score[now, node, rank] > -np.inf:
                        history[entries, 0], history[entries, 1] = fields[now, node, rank, _MOVE], frame + 1
                        history[entries, 2] = fields[now, node, rank, _ENTRY]
                        fields[now, node, rank, _ENTRY] = entries
                        entries += 1
                active[now, held] = node
                held += 1
            cell = active[now, place]
            place += 1
            for index in range(space.exit_bounds[cell], space.exit_bounds[cell + 1]):
                move = space.exits[index]
                target, opens = space.targets[move], space.opens[move]
                for rank in range(count):
                    reached = score[now, cell, rank] + space.remainders[move]
                    entry, filled = fields[now, cell, rank, _ENTRY], fields[now, cell, rank, _FILLED]
                    if reached > best - width and not filled & opens:
                        if score[now, target, 0] == -np.inf:
                            queued += 1
                            _push(waiting, queued, target)
                        sense = fields[now, cell, rank, _SENSE] + space.senses[move]
                        offer(now, target, reached, entry, filled | opens, sense, move)
        row += 1
    return row, entries, held, floor


@kernel
def _push(heap: Ints, size: int, node: int) -> None:
    """`size` counts the new node."""
    while size > 1 and heap[size >> 1] > node:
        heap[size] = heap[size >> 1]
        size >>= 1
    heap[size] = node


@kernel
def _pop(heap: Ints, size: int) -> int:
    """`size` counts the node that is taken."""
    least: int = heap[1]
    last, child = heap[size], 2
    while child < size:
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[child] >= last:
            break
        heap[child >> 1] = heap[child]
        child <<= 1
    heap[child >> 1] = last
    return least


def fill_span(scores: Floats, chain: Ints, pauses: Ints) -> Ints:
    """Forced alignment of one move to its frames, by the same rules: each frame's place in the `chain`.

    `pauses` is [place], as in `Space`. A frame that was spent on a pause gets the place -1.
    """
    best, places = np.full(len(chain), -np.inf), np.empty(len(scores), np.int32)
    _fill_span(scores, chain, pauses, best, np.zeros((len(scores), len(chain)), np.bool_), places)
    return places


@kernel
def _fill_span(
    scores: Floats,
    chain: Ints,
    pauses: Ints,
    best: NDArray[np.float64],
    advanced: NDArray[np.bool_],
    places: Ints,
) -> None:
    """`best` is [place]. `advanced` is [frame, place], and tells whether the place was entered just then."""
    frames, length = advanced.shape
    best[0], advanced[0, 0] = scores[0, chain[0]], True
    for frame in range(1, frames):
        for place in range(length - 1, -1, -1):
            own, pause = scores[frame, chain[place]], scores[frame, pauses[place]] - PAUSE_PENALTY
            best[place] += own if own > pause else pause
            if place and best[place - 1] + own > best[place]:
                advanced[frame, place], best[place] = True, best[place - 1] + own
    place = length - 1
    for frame in range(frames - 1, -1, -1):
        is_pause = scores[frame, pauses[place]] - PAUSE_PENALTY > scores[frame, chain[place]]
        places[frame] = -1 if is_pause and not advanced[frame, place] else place
        place -= advanced[frame, place]
