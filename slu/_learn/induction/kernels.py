"""The dynamic programmes that all three matchers share.

`scores` is [position, state]: a state's log ratio to the background at each word, phone or frame, so that
a position left unexplained scores 0. A form is a chain of states. `stay` is the score of spending one more
position in a state and `skip` that of passing over one; either may be `NEVER`.
"""

import numpy as np

from slu._kernel import kernel
from slu._types import Floats, Ints

NEVER = -1e9
POSSIBLE = NEVER / 2
"""Any score above this belongs to a real path."""


@kernel
def span_ends(scores: Floats, chain: Ints, stay: float, skip: float) -> tuple[Floats, Ints]:
    """For each position, the score and the start of the best span of `chain` whose last position it is."""
    ending = np.empty(len(scores), np.float32)
    starts = np.empty(len(scores), np.int32)
    best = np.full(len(chain) + 2, NEVER)
    began = np.zeros(len(chain) + 2, np.int32)
    best[1] = 0.0  # Two places stand before the chain, so that its first states need no case of their own.
    for position in range(len(scores)):
        began[1] = position
        for place in range(len(chain) + 1, 1, -1):
            score, start = best[place] + stay, began[place]
            if best[place - 1] > score:
                score, start = best[place - 1], began[place - 1]
            if best[place - 2] + skip > score:
                score, start = best[place - 2] + skip, began[place - 2]
            best[place], began[place] = score + scores[position, chain[place - 2]], start
        ending[position], starts[position] = best[-1], began[-1]
    return ending, starts


@kernel
def spot(scores: Floats, bounds: Ints, chain: Ints, stay: float, skip: float) -> Floats:
    """The score of the best span of `chain` in each stretch `scores[bounds[i]:bounds[i + 1]]`."""
    found = np.full(len(bounds) - 1, NEVER, np.float32)
    best = np.empty(len(chain) + 2, np.float32)
    following = np.zeros(len(chain) + 2, np.float32)
    stay32, skip32 = np.float32(stay), np.float32(skip)
    for stretch in range(len(found)):
        best[:] = NEVER
        best[1] = 0.0
        for position in range(bounds[stretch], bounds[stretch + 1]):
            row = scores[position]
            for link in range(len(chain)):
                following[link] = (
                    max(best[link + 2] + stay32, best[link + 1], best[link] + skip32) + row[chain[link]]
                )
            for link in range(len(chain)):
                best[link + 2] = following[link]
            found[stretch] = max(found[stretch], best[-1])
    return found


@kernel
def place_once(ending: Floats, starts: Ints) -> Ints:
    """Give each of a few items one span, in any order and without overlap, for the highest total.

    `ending` and `starts` are [item, position], from `span_ends`. Returns each item's last position, or -1 for
    all if they do not fit. Time doubles with every item.
    """
    items, positions = ending.shape
    best = np.full((positions + 1, 1 << items), NEVER, np.float32)
    ended = np.full((positions + 1, 1 << items), -1, np.int8)
    best[0, 0] = 0.0
    for position in range(positions):
        best[position + 1] = best[position]
        for item in range(items):
            if ending[item, position] < POSSIBLE:
                continue
            for placed in range(1 << items):
                if placed >> item & 1:
                    score = best[starts[item, position], placed ^ (1 << item)] + ending[item, position]
                    if score > best[position + 1, placed]:
                        best[position + 1, placed], ended[position + 1, placed] = score, item
    last = np.full(items, -1, np.int32)
    position, placed = positions, (1 << items) - 1
    if best[position, placed] < POSSIBLE:
        return last
    while placed:
        item = ended[position, placed]
        position -= 1
        if item >= 0:
            last[item] = position
            position, placed = starts[item, position], placed ^ (1 << item)
    return last


@kernel
def best_route(
    scores: Floats,
    states: Ints,
    bounds: Ints,
    links: Ints,
    weights: Floats,
    nodes: int,
    stay: float,
    skip: float,
) -> tuple[float, Ints]:
    """The best way from the first node to the last, where any node may let positions pass unexplained.

    Arc `a` leads from node `links[a, 0]` to `links[a, 1]` through `states[bounds[a]:bounds[a + 1]]` and adds
    `weights[a]`. Returns the score, and the rows (arc, start, end) in spoken order.
    """
    positions = len(scores)
    at_node = np.full(nodes, NEVER)
    at_node[0] = 0.0
    arrivals = np.full((positions, nodes, 2), -1, np.int32)
    best = np.full(len(states), NEVER)
    began = np.zeros(len(states), np.int32)
    for position in range(positions):
        before = at_node.copy()
        row = scores[position]
        for arc in range(len(links)):
            entering = before[links[arc, 0]] + weights[arc]
            if entering < POSSIBLE:
                continue
            first, last = bounds[arc], bounds[arc + 1] - 1
            # Scores of the two states before the current one, as they were at the last position.
            previous, previous_start, earlier, earlier_start = entering, position, NEVER, 0
            for place in range(first, last + 1):
                held, held_start = best[place], began[place]
                score, start = held + stay, held_start
                if previous > score:
                    score, start = previous, previous_start
                if earlier + skip > score:
                    score, start = earlier + skip, earlier_start
                best[place], began[place] = score + row[states[place]], start
                earlier, earlier_start, previous, previous_start = previous, previous_start, held, held_start
            target = links[arc, 1]
            if best[last] > at_node[target]:
                at_node[target] = best[last]
                arrivals[position, target, 0], arrivals[position, target, 1] = arc, began[last]
    route = np.zeros((positions, 3), np.int32)
    taken, node, position = 0, nodes - 1, positions if at_node[-1] > POSSIBLE else 0
    while position > 0:
        arc, start = arrivals[position - 1, node, 0], arrivals[position - 1, node, 1]
        if arc < 0:
            position -= 1
        else:
            route[taken, 0], route[taken, 1], route[taken, 2] = arc, start, position
            taken, node, position = taken + 1, links[arc, 0], start
    return at_node[-1], route[:taken][::-1].copy()
