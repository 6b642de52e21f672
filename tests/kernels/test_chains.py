"""The kernels that walk a chain of states, each against the enumeration of every way to do it.

Scores are small whole numbers, so that sums are exact and ties are common.
"""

from itertools import combinations, groupby, pairwise, product

import numpy as np

from slu._acoustics.phone_loop import free_phones
from slu._acoustics.states import PHONE_STATES, phone_chain
from slu._decode.beam_search import fill_span
from slu._learn.induction.kernels import NEVER, POSSIBLE, best_route, place_once, span_ends, spot

STATES = 4


def draws(count=150):
    return (np.random.default_rng(seed) for seed in range(count))


def some_scores(random, positions, states=STATES):
    return random.integers(-4, 4, (positions, states)).astype(np.float32)


def some_chain(random, longest=4):
    return random.integers(STATES, size=random.integers(1, longest + 1)).astype(np.int32)


def some_steps(random):
    """`stay` and `skip`."""
    return float(random.choice([0, -1, NEVER])), float(random.choice([0, -2, NEVER]))


def some_bounds(random, positions):
    return np.sort(random.integers(positions + 1, size=4)).astype(np.int32)


def possible(score):
    return score if score > POSSIBLE else -np.inf


def filling(scores, chain, stay=0.0, skip=NEVER, place=-1):
    """The best score of a walk from `place` to the chain's last state that takes all of `scores`."""
    if not len(scores):
        return 0.0 if place == len(chain) - 1 else -np.inf
    return max(
        (
            cost + float(scores[0, chain[to]]) + filling(scores[1:], chain, stay, skip, to)
            for to, cost in [(place, stay), (place + 1, 0.0), (place + 2, skip)]
            if 0 <= to < len(chain) and cost != NEVER
        ),
        default=-np.inf,
    )


def best_span(scores, chain, *steps):
    spans = combinations(range(len(scores) + 1), 2)
    return max((filling(scores[start:end], chain, *steps) for start, end in spans), default=-np.inf)


def test_span_ends():
    for random in draws():
        scores, chain, steps = some_scores(random, random.integers(7)), some_chain(random), some_steps(random)
        ending, starts = span_ends(scores, chain, *steps)
        for last in range(len(scores)):
            by_start = [filling(scores[start : last + 1], chain, *steps) for start in range(last + 1)]
            assert possible(ending[last]) == max(by_start)
            assert ending[last] < POSSIBLE or by_start[starts[last]] == ending[last]


def test_spot():
    for random in draws():
        scores, bounds = some_scores(random, 9), some_bounds(random, 9)
        chain, steps = some_chain(random), some_steps(random)
        expected = [best_span(scores[start:end], chain, *steps) for start, end in pairwise(bounds)]
        assert [possible(score) for score in spot(scores, bounds, chain, *steps)] == expected


def test_place_once():
    def total(ending, starts, lasts):
        spans = sorted((starts[item, last], last) for item, last in enumerate(lasts))
        apart = all(last < start for (_, last), (start, _) in pairwise(spans))
        return possible(sum(ending[item, last] for item, last in enumerate(lasts))) if apart else -np.inf

    for random in draws():
        items, positions = random.integers(4), random.integers(1, 7)
        ending = some_scores(random, items, positions)
        ending[random.random(ending.shape) < 0.3] = NEVER
        starts = np.maximum(np.arange(positions) - random.integers(3, size=ending.shape), 0).astype(np.int32)
        best = max(total(ending, starts, lasts) for lasts in product(range(positions), repeat=items))
        found = place_once(ending, starts).tolist()
        if best == -np.inf:
            assert found == [-1] * items
        else:
            assert -1 not in found
            assert total(ending, starts, found) == best


def check_a_route(random):
    scores, steps, nodes = some_scores(random, random.integers(6)), some_steps(random), random.integers(1, 4)
    chains = [some_chain(random, 3) for _ in range(random.integers(1, 5))]
    links = random.integers(nodes, size=(len(chains), 2)).astype(np.int32)
    weights = random.integers(-2, 2, len(chains)).astype(np.float32)

    def gain(arc, start, end):
        return weights[arc] + filling(scores[start:end], chains[arc], *steps)

    def onward(node, position):
        if position == len(scores):
            return 0.0 if node == nodes - 1 else -np.inf
        taken = product(np.flatnonzero(links[:, 0] == node), range(position + 1, len(scores) + 1))
        explained = [gain(arc, position, end) + onward(links[arc, 1], end) for arc, end in taken]
        return max([onward(node, position + 1), *explained])

    bounds = np.cumsum([0, *map(len, chains)], dtype=np.int32)
    score, rows = best_route(scores, np.concatenate(chains), bounds, links, weights, nodes, *steps)
    assert possible(score) == onward(0, 0)
    if score > POSSIBLE:
        assert sum(gain(*row) for row in rows) == score
        assert [0, *links[rows[:, 0], 1]] == [*links[rows[:, 0], 0], nodes - 1]
        assert (np.diff(rows[:, 1:].ravel()) >= 0).all()
    else:
        assert not len(rows)


def test_best_route():
    for random in draws():
        check_a_route(random)


def test_fill_span():
    for random in draws():
        chain = some_chain(random)
        scores = some_scores(random, len(chain) + random.integers(5))
        places = fill_span(scores, chain, chain)
        assert [place for place, _ in groupby(places)] == list(range(len(chain)))
        assert scores[np.arange(len(scores)), chain[places]].sum() == filling(scores, chain)


def test_free_phones():
    """Three units may be heard. The path starts on an onset, and may stop in the middle of a phone."""

    def total(scores, path, phone_cost):
        changes = [(state, following) for state, following in pairwise(path) if following != state]
        lawful = all(
            following % 2 == 0 if state % 2 else following == state + 1 for state, following in changes
        )
        if path[0] % 2 or not lawful:
            return -np.inf
        return scores[np.arange(len(path)), path].sum() - phone_cost * sum(state % 2 for state, _ in changes)

    for random in draws(40):
        states = phone_chain(random.choice(PHONE_STATES // 2, 3, replace=False)).tolist()
        scores = np.full((random.integers(1, 6), PHONE_STATES), -100, np.float32)
        scores[:, states] = some_scores(random, len(scores), len(states))
        cost = float(random.integers(3))
        best = max(total(scores, list(path), cost) for path in product(states, repeat=len(scores)))
        assert total(scores, free_phones(scores, cost).tolist(), cost) == best
