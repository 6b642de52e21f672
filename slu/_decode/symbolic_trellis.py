"""The best path of a graph over a phone string: Algorithm 4 of the thesis, for all its words at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._kernel import kernel
from slu._types import Floats, Ints

_BARRED = -1e9
_REFILL_COST = 25.0
"""More than most values earn. A ban could leave no path, as each node remembers only its best one's slots."""


class Trellis(NamedTuple):
    """A move is an arc in one of its pronunciations, or an arc taken without consuming any phones."""

    phones: Ints
    """The moves' rows of the scores, end to end."""
    bounds: Ints
    """[move + 1]: where each begins in `phones`."""
    links: Ints
    """[move, (source, target)]."""
    gaps: Floats
    """[move, (insertion, deletion)]."""
    slots: NDArray[np.int64]
    """[move, (reads, closes)]: a bit for each slot that its word is in, and for each that it completes."""
    nodes: int
    start: int
    final: int


@kernel
def best_moves(trellis: Trellis, weights: Floats, scores: Floats) -> tuple[Ints, Floats]:
    """Rows of (move, start, end) in spoken order, and what each move's phones scored. Empty without a path.

    `scores` is [position, phone] and `weights` [move]. Any node may let positions pass, for a score of 0.
    """
    phones, bounds, links, gaps, slots = trellis[:5]
    best = np.full((len(scores) + 1, trellis.nodes), _BARRED)
    filled = np.zeros(best.shape, np.int64)
    came_by = np.full((len(scores) + 1, trellis.nodes, 2), -1, np.int32)
    cells = np.full(len(phones), _BARRED)
    began = np.zeros(len(phones), np.int32)
    silent = [move for move in range(len(links)) if bounds[move + 1] == bounds[move]]
    spoken = [move for move in range(len(links)) if bounds[move + 1] > bounds[move]]

    def entering(move: int, time: int) -> float:
        refills = filled[time, links[move, 0]] & slots[move, 0]
        return float(best[time, links[move, 0]] + weights[move] - (_REFILL_COST if refills else 0.0))

    def arrive(move: int, start: int, end: int, score: float) -> bool:
        target = links[move, 1]
        if score <= best[end, target]:
            return False
        best[end, target], filled[end, target] = score, filled[start, links[move, 0]] | slots[move, 1]
        came_by[end, target, 0], came_by[end, target, 1] = move, start
        return True

    best[0, trellis.start] = 0.0
    for time in range(len(scores) + 1):
        changed = True
        while changed:
            changed = False
            for move in silent:
                changed |= arrive(move, time, time, entering(move, time))
        if time == len(scores):
            break
        best[time + 1], filled[time + 1] = best[time], filled[time]
        for move in spoken:
            insertion, deletion = gaps[move, 0], gaps[move, 1]
            # The cell before this one: entered afresh, as it was at the last position, and as it is now.
            fresh, was, was_start, now, now_start = entering(move, time), _BARRED, 0, _BARRED, 0
            for cell in range(bounds[move], bounds[move + 1]):
                score, start = (fresh, time) if fresh > was else (was, was_start)
                score += scores[time, phones[cell]]
                if now + deletion > score:
                    score, start = now + deletion, now_start
                was, was_start = cells[cell], began[cell]
                if was + insertion > score:
                    score, start = was + insertion, was_start
                cells[cell], began[cell] = score, start
                fresh, now, now_start = fresh + deletion, score, start
            arrive(move, now_start, time + 1, now)

    rows, gains = [], []
    time, node = len(scores), trellis.final
    while best[time, node] > _BARRED / 2 and (time or came_by[time, node, 0] >= 0):
        move, start = came_by[time, node, 0], came_by[time, node, 1]
        if move < 0:
            time -= 1
        else:
            rows.append((np.int32(move), np.int32(start), np.int32(time)))
            gains.append(best[time, node] - entering(move, start))
            time, node = start, links[move, 0]
    if not rows:
        return np.zeros((0, 3), np.int32), np.zeros(0, np.float32)
    return np.array(rows[::-1], np.int32), np.array(gains[::-1], np.float32)
