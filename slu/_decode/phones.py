"""Parsing phone strings by their similarity to the lexicon's entries (the thesis's section 5.3.5)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.first_pass import hear_phones
from slu._decode.reading import read_path
from slu._grammar.graph import Arc, CloseSlots, Graph, OpenSlots, SetIntent, Step
from slu._grammar.lexicon import Lexicon
from slu._kernel import kernel
from slu._language.confusions import Confusions
from slu._phones import PHONE_INDEX, PHONES
from slu._result import Result
from slu._types import Floats, Ints, Phones, Samples

# Scores are in nats.
_CARRIER_GAP = -1.5
_CARRIER_MISMATCH = -1.5
"""A carrier stands for phrasings that were never heard too, so it is matched more loosely than a value."""
_MISSING_COST = 0.5
"""For each phone of a carrier that was not said at all."""
_VARIANT_COST = 2.0
"""For any pronunciation but a word's first."""
_WEIGHT_SCALE = 1.0
_LEFT_OVER_PENALTY = 0.5
"""To confidence, for a phone outside every word, as against one that does not fit at all."""
_SLOT_BITS = 63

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


class _Move(NamedTuple):
    arc: Arc
    phones: Phones
    """Empty for an arc without a word, and for a carrier that is left out."""
    slots: tuple[str, ...]
    """Those that are open at the arc's source."""
    cost: float


class PhoneParser:
    threshold = 0.25

    def __init__(self, graph: Graph, lexicon: Lexicon, confusions: Confusions) -> None:
        self._lexicon = lexicon
        self._moves = moves = list(_moves(graph, lexicon))
        self._perfect = dict(zip(PHONES, confusions.scores.max(1).tolist(), strict=True))
        # A carrier's phones have rows of their own, after those of the values.
        self._scores = np.concatenate([confusions.scores, np.maximum(confusions.scores, _CARRIER_MISMATCH)]).T
        strict = confusions.insertion, confusions.deletion
        loose = tuple(max(gap, _CARRIER_GAP) for gap in strict)
        self._weights = np.array([_WEIGHT_SCALE * move.arc.weight - move.cost for move in moves], np.float32)
        self._trellis = Trellis(
            phones=np.array(
                [
                    PHONE_INDEX[phone] + len(PHONES) * (not move.slots)
                    for move in moves
                    for phone in move.phones
                ],
                np.int32,
            ),
            bounds=np.cumsum([0, *(len(move.phones) for move in moves)], dtype=np.int32),
            links=np.array([(move.arc.source, move.arc.target) for move in moves], np.int32).reshape(-1, 2),
            gaps=np.array([strict if move.slots else loose for move in moves], np.float32).reshape(-1, 2),
            slots=np.array(list(_slot_bits(moves)), np.int64).reshape(-1, 2),
            nodes=graph.node_count,
            start=graph.start,
            final=graph.final,
        )

    def parse(self, heard: Phones) -> Result:
        """The best reading, however low its confidence."""
        scores = np.ascontiguousarray(self._scores[[PHONE_INDEX[phone] for phone in heard]])
        rows, gains = best_moves(self._trellis, self._weights, scores)
        steps = [
            Step(self._moves[number].arc, start, end, self._fit(self._moves[number].phones, gain))
            for (number, start, end), gain in zip(rows.tolist(), gains.tolist(), strict=True)
        ]
        if not any(step.score > 0 for step in steps):
            return Result(confidence=0.0)
        phones = " ".join(phone for step in steps for phone in self._usual(step.arc.word))
        return read_path(steps, self._confidence(steps, len(heard)), phones)

    def _usual(self, word: str | None) -> Phones:
        return next(iter(self._lexicon.get(word or "", ())), ())

    def _fit(self, phones: Phones, gain: float) -> float:
        """The share of what the word could have earned."""
        return gain / sum(self._perfect[phone] for phone in phones) if phones else 0.0

    def _confidence(self, steps: list[Step], length: int) -> float:
        """The mean fit over the phones, with none for words that are missing and phones left over."""
        fitted = sum(step.score * (step.end - step.start) for step in steps)
        covered = sum(step.end - step.start for step in steps)
        missing = sum(len(self._usual(step.arc.word)) for step in steps if step.start == step.end)
        return max(fitted, 0.0) / (covered + missing + _LEFT_OVER_PENALTY * (length - covered))


def _moves(graph: Graph, lexicon: Lexicon) -> Iterator[_Move]:
    opened = _open_slots(graph)
    for arc in graph.arcs:
        slots = opened[arc.source]
        if arc.word is None:
            yield _Move(arc, (), slots, 0.0)
        elif forms := lexicon.get(arc.word):
            yield from (_Move(arc, form, slots, _VARIANT_COST * bool(n)) for n, form in enumerate(forms))
            if not slots:
                yield _Move(arc, (), slots, _MISSING_COST * len(forms[0]))


def _open_slots(graph: Graph) -> dict[int, tuple[str, ...]]:
    """By node, the slots whose value is being read there."""
    leaving = defaultdict(list)
    for arc in graph.arcs:
        leaving[arc.source].append(arc)
    opened: dict[int, tuple[str, ...]] = {graph.start: ()}
    waiting = [graph.start]
    while waiting:
        for arc in leaving[waiting.pop()]:
            if arc.target not in opened:
                opened[arc.target] = opened[arc.source]
                for event in arc.events:
                    if not isinstance(event, SetIntent):
                        opened[arc.target] = event.slots if isinstance(event, OpenSlots) else ()
                waiting.append(arc.target)
    return opened


def _slot_bits(moves: list[_Move]) -> Iterator[tuple[int, int]]:
    """Past `_SLOT_BITS` slots, one may be read twice, and the better value wins."""
    bits: defaultdict[str, int] = defaultdict(lambda: 1 << len(bits) if len(bits) < _SLOT_BITS else 0)
    for move in moves:
        own = sum(bits[slot] for slot in dict.fromkeys(move.slots))
        closes = any(isinstance(event, CloseSlots) for event in move.arc.events)
        yield own * bool(move.phones), own * closes


class PhoneDecoder:
    """Audio through the first pass and the phone parser, as the thesis does it."""

    def __init__(self, parser: PhoneParser) -> None:
        self._parser = parser
        self.threshold = parser.threshold

    def decode(self, samples: Samples) -> Result:
        heard = hear_phones(samples)
        result = self._parser.parse(tuple(unit.phone for unit in heard))
        spans = (
            replace(span, start=heard[int(span.start)].start, end=heard[int(span.end) - 1].end)
            for span in result.spans
        )
        return replace(result, spans=tuple(spans))
