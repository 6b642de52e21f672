"""The beam search over a spelled-out graph, against plain recursion over the graph's own arcs."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

from slu._decode.beam_search import PAUSE_PENALTY, Beam, fill_span
from slu._decode.search_space import spell_out
from slu._grammar.graph import Arc, Graph, OpenSlots, SetIntent

STATE_OF = {"AA": 0, "B": 1, "K": 2}
LOOPS = [([3], -1.0)]
UNPRUNED = (1e6, 10_000)


def chain_of(word, phones):
    return np.array([STATE_OF[phone] for phone in phones], np.int32)


def some_case(seed, slots=()):
    """A graph, its lexicon and scores. With three phones, words often share a prefix or are one."""
    random = np.random.default_rng(seed)

    def some_phones():
        return tuple(random.choice(list(STATE_OF), random.integers(1, 4)))

    lexicon = {word: tuple(some_phones() for _ in range(random.integers(1, 3))) for word in "wxyz"}
    nodes, arcs = int(random.integers(2, 5)), []
    for _ in range(random.integers(2, 9)):
        source, target = random.integers(nodes, size=2).tolist()
        word = None if source < target and random.random() < 0.5 else str(random.choice(list(lexicon)))
        events = tuple(OpenSlots((slot,)) for slot in slots if random.random() < 0.4)
        arcs.append(Arc(source, target, word, -float(random.integers(3)), events))
    scores = random.integers(-4, 4, (random.integers(8), 4)).astype(np.float32)
    return Graph(tuple(arcs), nodes, 0, nodes - 1), lexicon, scores


def filling(scores, chain):
    """The best way to give each state of the chain, in turn, at least one of the frames."""
    if not len(chain) or not len(scores):
        return -np.inf if len(chain) or len(scores) else 0.0
    return max(
        (
            sum(scores[start:end, state].sum() for state, (start, end) in zip(chain, spans, strict=True))
            for cuts in combinations(range(1, len(scores)), len(chain) - 1)
            for spans in [pairwise([0, *cuts, len(scores)])]
        ),
        default=-np.inf,
    )


def best_score(graph, lexicon, scores):
    @cache
    def onward(node, frame, filled):
        has_loops = node == graph.final or any(arc.source == node and arc.word for arc in graph.arcs)
        ways = [(node, weight, chain, set()) for chain, weight in LOOPS if has_loops]
        for arc in graph.arcs:
            opened = {slot for event in arc.events for slot in getattr(event, "slots", ())}
            if arc.source == node and not opened & filled:
                chains = [chain_of(arc.word, phones) for phones in lexicon.get(arc.word, [()])]
                ways += [(arc.target, arc.weight, chain, opened) for chain in chains]
        totals = [
            weight + filling(scores[frame:end], chain) + onward(target, end, filled | opened)
            for target, weight, chain, opened in ways
            for end in range(frame + len(chain), len(scores) + 1)
        ]
        return max([0.0 if (node, frame) == (graph.final, len(scores)) else -np.inf, *totals])

    return onward(graph.start, 0, frozenset())


def spelled(graph, lexicon):
    return spell_out(graph, lambda arc: [(own, chain_of(arc.word, own)) for own in lexicon[arc.word]], LOOPS)


def beam_search(space, scores, width, most_active, count):
    beam = Beam(space, width, most_active, count)
    beam.advance(scores)
    return beam.best()


def search(graph, lexicon, scores, pruning=UNPRUNED):
    """The score and the arcs found, having checked that they are a path that earns that score."""
    space, moves = spelled(graph, lexicon)
    found = beam_search(space, scores, *pruning, 1)
    if not found:
        return -np.inf, []
    ((score, rows),) = found
    node, frame, total = graph.start, 0, 0.0
    for number, end in rows:
        arc, _, chain = moves[number]
        assert arc.source == node
        total += arc.weight + filling(scores[frame:end], chain)
        node, frame = arc.target, end
    assert (node, frame) == (graph.final, len(scores))
    assert total == score if pruning == UNPRUNED and not any(a.events for a in graph.arcs) else total >= score
    return score, [moves[number].arc for number, _ in rows]


def test_without_pruning_it_finds_the_best_path():
    for seed in range(200):
        case = some_case(seed)
        assert search(*case)[0] == best_score(*case), seed


@pytest.mark.parametrize("pruning", [(3.0, 10_000), (200.0, 2)])
def test_pruning_loses_some_best_paths_and_invents_none(pruning):
    outcomes = Counter()
    for seed in range(100):
        case = some_case(seed)
        found, best = search(*case, pruning)[0], search(*case)[0]
        assert found <= best, seed
        outcomes[found == best] += best > -np.inf
    assert outcomes[True] > outcomes[False] > 0


def test_no_slot_is_filled_twice():
    """A cell keeps one token, whatever slots it has filled, so the search may miss the best lawful path."""
    outcomes = Counter()
    for seed in range(200):
        case = some_case(seed, slots="ab")
        (score, arcs), best = search(*case), best_score(*case)
        opened = [event for arc in arcs for event in arc.events]
        assert len(opened) == len(set(opened)), seed
        assert score <= best, seed
        outcomes[score == best] += bool(opened)
    assert outcomes[True] > 10 * outcomes[False]


def test_the_best_path_of_each_meaning_is_found_in_order():
    several = 0
    for seed in range(100):
        graph, lexicon, scores = some_case(seed)
        endings = {word: Arc(graph.final, graph.node_count, word, 0.0, (SetIntent(word),)) for word in "wxyz"}
        whole = Graph((*graph.arcs, *endings.values()), graph.node_count + 1, 0, graph.node_count)
        alone = (
            best_score(replace(whole, arcs=(*graph.arcs, arc)), lexicon, scores) for arc in endings.values()
        )
        expected = [score for score in sorted(alone, reverse=True)[:3] if score > -np.inf]
        found = beam_search(spelled(whole, lexicon)[0], scores, *UNPRUNED, 3)
        assert [score for score, _ in found] == expected, seed
        several += len(expected) > 1
    assert several > 10


def test_advancing_in_steps_and_reading_between_them_changes_nothing():
    complete = 0
    for seed in range(100):
        graph, lexicon, scores = some_case(seed)
        space = spelled(graph, lexicon)[0]
        beam = Beam(space, 5.0, 6, 2)
        for end in range(1, len(scores) + 1):
            beam.advance(scores[end - 1 : end])
            at_once = beam_search(space, scores[:end], 5.0, 6, 2)
            np.testing.assert_equal(beam.best(), at_once)
            assert all(next(beam.ranked())[1] >= found.score for found in at_once)
            complete += bool(at_once)
    assert complete > 50


def test_a_long_search_keeps_its_whole_history():
    graph, lexicon = Graph((Arc(0, 0, "w"),), 1, 0, 0), {"w": (("AA", "B"),)}
    scores = np.tile(np.array([[0, -9, -9, -9], [-9, 0, -9, -9]], np.float32), (3000, 1))
    ((score, rows),) = beam_search(spelled(graph, lexicon)[0], scores, *UNPRUNED, 1)
    assert (score, rows[:, 1].tolist()) == (0, list(range(2, 6001, 2)))


@pytest.mark.parametrize("pause", [0, 1, 40])
def test_a_pause_may_interrupt_a_word_but_stands_for_none_of_its_states(pause):
    chain, pauses = np.arange(3, dtype=np.int32), np.full(3, 3, np.int32)
    graph = Graph((Arc(0, 1, "w"),), 2, 0, 1)
    space, _ = spell_out(graph, lambda _: [(("AA",), chain)], (), (), lambda states: np.full_like(states, 3))
    for said, lost in ([0, 1, *[3] * pause, 2], 0), ([0, 1, *[3] * pause, 3], 9):
        scores = np.where(np.equal.outer(said, range(4)), 0, -9).astype(np.float32)
        ((score, _),) = beam_search(space, scores, *UNPRUNED, 1)
        assert score == pytest.approx(-lost - PAUSE_PENALTY * pause, abs=1e-3)
        assert Counter(fill_span(scores, chain, pauses).tolist()) == Counter([0, 1, 2, *[-1] * pause])
