"""The phone parser's search, against trying every path and every way to cut the phones."""

from functools import cache

import numpy as np
import pytest

from slu._decode.phones import Trellis, best_moves

NODES = 4
INSERTION, DELETION = -1.5, -2.0


def slow_best(words, links, weights, scores):
    @cache
    def fit(word, start, end, begun):
        """A word starts with a phone that was heard; only then may others be inserted."""
        if start == end:
            return DELETION * len(word) if begun else -np.inf
        ways = [INSERTION + fit(word, start + 1, end, True)] if begun else [-np.inf]
        if word:
            ways.append(scores[start, word[0]] + fit(word[1:], start + 1, end, True))
            ways.append(DELETION + fit(word[1:], start, end, begun))
        return max(ways)

    @cache
    def onwards(node, time):
        ways = [onwards(node, time + 1)] if time < len(scores) else [0 if node == NODES - 1 else -np.inf]
        for word, (source, target), weight in zip(words, links, weights, strict=True):
            if source == node and word:
                ends = range(time + 1, len(scores) + 1)
                ways += [weight + fit(word, time, end, False) + onwards(target, end) for end in ends]
            elif source == node:
                ways.append(weight + onwards(target, time))
        return max(ways)

    return onwards(0, 0)


@pytest.mark.parametrize("seed", range(30))
def test_the_best_moves_score_what_trying_everything_does(seed):
    random = np.random.default_rng(seed)
    links = [(node, node + 1) for node in range(NODES - 1)]
    links += [tuple(random.integers(NODES, size=2).tolist()) for _ in range(5)]
    words = [tuple(random.integers(5, size=random.integers(a >= b, 4)).tolist()) for a, b in links]
    weights = -random.random(len(links), np.float32)
    scores = random.normal(0, 2, (random.integers(3, 9), 5)).astype(np.float32)
    trellis = Trellis(
        phones=np.array([phone for word in words for phone in word], np.int32),
        bounds=np.cumsum([0, *map(len, words)], dtype=np.int32),
        links=np.array(links, np.int32),
        gaps=np.tile(np.float32([INSERTION, DELETION]), (len(links), 1)),
        slots=np.zeros((len(links), 2), np.int64),
        nodes=NODES,
        start=0,
        final=NODES - 1,
    )

    rows, gains = best_moves(trellis, weights, scores)

    assert gains.sum() + weights[rows[:, 0]].sum() == pytest.approx(
        slow_best(words, links, weights, scores), abs=1e-4
    )
    assert [links[move][0] for move in rows[:, 0]] == [0, *(links[move][1] for move in rows[:-1, 0])]
