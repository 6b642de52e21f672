"""Token passing through a search space. Each frame's work is in proportion to the cells that are active."""

import heapq

import numpy as np

from slu._decode.search_space import Space
from slu._kernel import kernel
from slu._types import Floats, Ints


@kernel
def beam_search(
    space: Space, scores: Floats, beam: float, most_active: int, count: int
) -> list[tuple[float, Ints]]:
    """The best paths of up to `count` meanings for `scores`, [frame, state], the best first.

    A path is its score, and rows of (move, the frame after its last). A cell holds up to `count` tokens of
    different senses, the best first. A token is a score, its latest entry in the history, the slots that it
    has filled, and its sense. Tokens live in two sets of arrays, for this frame and the next.
    """
    cells = len(space.states)
    score = np.full((2, cells, count), -np.inf, np.float32)
    token = np.empty((2, cells, count, 4), np.int64)
    active = np.empty((2, cells), np.int32)

    def offer(when: int, cell: int, reached: float, entry: int, filled: int, sense: int, move: int) -> None:
        rank = 0
        while rank < count - 1 and score[when, cell, rank] > -np.inf and token[when, cell, rank, 2] != sense:
            rank += 1
        if reached <= score[when, cell, rank]:
            return
        while rank and score[when, cell, rank - 1] < reached:
            score[when, cell, rank] = score[when, cell, rank - 1]
            for part in range(4):
                token[when, cell, rank, part] = token[when, cell, rank - 1, part]
            rank -= 1
        score[when, cell, rank] = reached
        token[when, cell, rank, 0], token[when, cell, rank, 1] = entry, filled
        token[when, cell, rank, 2], token[when, cell, rank, 3] = sense, move

    history = [(np.int64(-1), 0, np.int64(0))]
    waiting = [np.int64(space.start)]
    now, held, floor = 0, 0, -np.inf
    offer(0, space.start, 0.0, 0, 0, 0, -1)
    for frame in range(len(scores) + 1):
        # Leave the words that can end here, then follow the arcs without words, in node order.
        place, floor = 0, floor if frame < len(scores) else -np.inf
        while place < held or len(waiting):
            if place == held:
                node = heapq.heappop(waiting)
                for rank in range(count):
                    if score[now, node, rank] > floor:
                        history.append((token[now, node, rank, 3], frame, token[now, node, rank, 0]))
                        token[now, node, rank, 0] = len(history) - 1
                active[now, held] = node
                held += 1
            cell = active[now, place]
            place += 1
            for index in range(space.exit_bounds[cell], space.exit_bounds[cell + 1]):
                move = space.exits[index]
                target, opens = space.targets[move], space.opens[move]
                for rank in range(count):
                    reached, filled = (
                        score[now, cell, rank] + space.remainders[move],
                        token[now, cell, rank, 1],
                    )
                    if reached > floor and not filled & opens:
                        if score[now, target, 0] == -np.inf:
                            heapq.heappush(waiting, np.int64(target))
                        entry, sense = (
                            token[now, cell, rank, 0],
                            token[now, cell, rank, 2] + space.senses[move],
                        )
                        offer(now, target, reached, entry, filled | opens, sense, move)
        if frame == len(scores):
            break
        # Spend the frame: each token stays in its cell or moves to a child.
        following, following_held, best = 1 - now, 0, -np.inf
        for cell in active[now, :held]:
            first = space.child_bounds[cell]
            for rank in range(count):
                own, score[now, cell, rank] = score[now, cell, rank], -np.inf
                if own <= floor:
                    continue
                entry, filled, sense = (
                    token[now, cell, rank, 0],
                    token[now, cell, rank, 1],
                    token[now, cell, rank, 2],
                )
                for index in range(first - (cell >= space.nodes), space.child_bounds[cell + 1]):
                    child = cell if index < first else space.children[index]
                    reached = own + scores[frame, space.states[child]] + (index >= first) * space.tolls[child]
                    if reached > best - beam and reached > score[following, child, count - 1]:
                        if score[following, child, 0] == -np.inf:
                            active[following, following_held] = child
                            following_held += 1
                        offer(following, child, reached, entry, filled, sense, -1)
                        best = max(best, reached)
        now, held, floor = following, following_held, best - beam
        if held > most_active:
            floor = max(floor, -np.partition(-score[now, :, 0][active[now, :held]], most_active)[most_active])
    return [
        (float(score[now, space.final, rank]), _trace(history, token[now, space.final, rank, 0]))
        for rank in range(count)
        if score[now, space.final, rank] > -np.inf
    ]


@kernel
def _trace(history: list[tuple[np.int64, int, np.int64]], latest: np.int64) -> Ints:
    path = []
    while history[latest][0] >= 0:
        path.append(history[latest])
        latest = history[latest][2]
    rows = np.empty((len(path), 2), np.int32)
    for row, (move, frame, _) in enumerate(path[::-1]):
        rows[row, 0], rows[row, 1] = move, frame
    return rows
