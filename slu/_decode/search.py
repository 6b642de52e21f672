"""The beam search over a grammar's graph, for sound: its words, its fillers, and the paths that it finds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.scoring import GARBAGE, PAUSE, ScoredFrames, StateTable
from slu._acoustics.states import FRAME_STEP, SPOKEN
from slu._decode.beam_search import Beam, Hypothesis, fill_span
from slu._decode.owners import Owners
from slu._decode.reading import read_path
from slu._decode.search_space import Move, spell_out
from slu._grammar.graph import Arc, CloseSlots, Graph, OpenSlots, Step
from slu._grammar.lexicon import Lexicon
from slu._meaning import Meaning
from slu._types import Floats, Ints, Phones, Seconds

_WIDTH, _WIDE = 200.0, 400.0
"""The right path must outlast a stray syllable, which a wrong one may take for the start of a value."""
_MOST_ACTIVE = 1500
_GARBAGE_WEIGHT, _FILLER_WEIGHT = -4.0, -5.0
_BARRED = -1e3
_SYLLABLE_STATES = 4
_CUT_FRAMES, _CUT_SCORE = 7, -1.0
"""A clip that starts in speech may have lost this many frames. A word can make each up at this score."""


class Segment(NamedTuple):
    """A move of a path, over the frames from `start` to just before `end`."""

    move: Move
    start: int
    end: int


class Phrase(NamedTuple):
    """A value, or a run of carriers."""

    slots: tuple[str, ...]
    places: list[int]
    """Where its words are among the path's segments."""


@dataclass(frozen=True)
class Path:
    score: float
    segments: Sequence[Segment]
    """Frames before 0 were made up."""
    scored: ScoredFrames
    table: StateTable

    @cached_property
    def meaning(self) -> Meaning | None:
        return read_path([Step(move.arc, start, end) for move, start, end in self.segments], 1).meaning

    @cached_property
    def words(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.move.phones]

    @cached_property
    def phrases(self) -> list[Phrase]:
        found = [Phrase((), [])]
        for place, (move, _, end) in enumerate(self.segments):
            if move.phones and end > 0:
                found[-1].places.append(place)
            for event in move.arc.events:
                if isinstance(event, OpenSlots | CloseSlots):
                    found.append(Phrase(event.slots if isinstance(event, OpenSlots) else (), []))
        return [phrase for phrase in found if phrase.places]

    @cached_property
    def columns(self) -> Ints:
        """[frame]: the state that the path is in."""
        columns = np.full(len(self.scored.scores), PAUSE, np.int32)
        for move, start, end in self.segments:
            if end > max(start, 0) and move.chain[0] != PAUSE:
                scores = _after_cut(self.scored.scores[max(start, 0) : end], max(-start, 0))
                places = fill_span(scores, move.chain, self.table.pauses(move.chain))[max(-start, 0) :]
                columns[max(start, 0) : end] = np.where(places < 0, PAUSE, move.chain[places])
        return columns

    @cached_property
    def is_in_word(self) -> NDArray[np.bool_]:
        """[frame]: whether one of the grammar's words accounts for it."""
        inside = np.zeros(len(self.columns), np.bool_)
        inside[self.frames_of(place for phrase in self.phrases for place in phrase.places)] = True
        return inside

    @property
    def longest_pause(self) -> Seconds:
        """The longest silence between or inside its words."""
        steps = np.diff(self.scored.frames.times[self.is_in_word])
        return round(float(steps.max(initial=FRAME_STEP)) - FRAME_STEP, 2)

    def frames_of(self, places: Iterable[int]) -> Ints:
        """The frames of these segments, without any pauses inside them."""
        segments = (self.segments[place] for place in places)
        frames = np.concatenate([np.arange(max(start, 0), end, dtype=np.int32) for _, start, end in segments])
        spoken = frames[self.columns[frames] != PAUSE]
        return spoken if len(spoken) else frames  # All its states may lie before a cut start.

    def seconds(self, start: int, end: int) -> tuple[Seconds, Seconds]:
        """Where these frames start and end in the clip."""
        times = self.scored.frames.times
        first = float(times[min(max(start, 0), len(times) - 1)])
        return first, float(times[end - 1]) + FRAME_STEP if end > max(start, 0) else first


class Search:
    """A graph that is ready to be searched. It never changes, so threads may share one.

    A pause or garbage may come between any two words. `fillers` are the pronunciations of words such as
    "please", which may stand before or after a command. A search that `spots` a phrase in other talk allows
    garbage only before and after it.
    """

    def __init__(
        self,
        graph: Graph,
        lexicon: Lexicon,
        table: StateTable,
        fillers: Iterable[Phones] = (),
        *,
        spots: bool = False,
    ) -> None:
        owner_of = Owners(graph)

        def spellings(arc: Arc) -> list[tuple[Phones, Ints]]:
            owner = owner_of(arc)
            return [
                (phones, chain) for phones in lexicon[arc.word or ""] for chain in table.chains(phones, owner)
            ]

        between = [([PAUSE], 0.0), ([GARBAGE], _GARBAGE_WEIGHT)]
        around = [(table.chains(phones, None)[0].tolist(), _FILLER_WEIGHT) for phones in fillers]
        if spots:
            between, around = [([PAUSE], 0.0)], [([GARBAGE], 0.0)]
        self.table = table
        self.space, self.moves = spell_out(graph, spellings, between, around, table.pauses)

    def start(self, count: int = 1, *, wide: bool = False) -> "Decoding":
        """Begin an utterance, for up to `count` meanings. Only a `wide` search keeps poor ones."""
        return Decoding(self, Beam(self.space, _WIDE if wide else _WIDTH, _MOST_ACTIVE, count))

    def __call__(self, scored: ScoredFrames, count: int = 1, *, wide: bool = False) -> list[Path]:
        """The best paths for a whole utterance. If none is complete, a wide search tries again."""
        decoding = self.start(count, wide=wide)
        decoding.advance(scored)
        return decoding.best() or ([] if wide else self(scored, count, wide=True))

    def ways_on(self, cell: int, states: int = _SYLLABLE_STATES) -> Iterator[int | None]:
        """What a token in this cell may yet add to its meaning, as a hash; None if it could be anything.

        Only the ways count that say another word, or so many more states of the token's own word.
        """
        space = self.space
        for number in space.exits[space.exit_bounds[cell] : space.exit_bounds[cell + 1]]:
            arc, phones, _ = self.moves[number]
            if arc.target in self._endings and (arc.target in self._before_words or (phones and states <= 0)):
                rest = self._endings[arc.target]
                yield None if rest is None else int(space.senses[number]) + rest
        for child in space.children[space.child_bounds[cell] : space.child_bounds[cell + 1]]:
            yield from self.ways_on(child, states - 1)

    @cached_property
    def _before_words(self) -> set[int]:
        """The nodes from which a word can be reached."""
        nodes = {move.arc.source for move in self.moves if move.phones}
        for move in reversed(self.moves):  # They are sorted by source, and those without a word lead upwards.
            if move.arc.target in nodes:
                nodes.add(move.arc.source)
        return nodes

    @cached_property
    def _endings(self) -> dict[int, int | None]:
        """For each node, the hash of what the rest of a sentence means, or None if that varies."""
        entering = defaultdict(set)
        for move, sense in zip(self.moves, self.space.senses.tolist(), strict=True):
            entering[move.arc.target].add((move.arc.source, sense))
        endings: dict[int, int | None] = {self.space.final: 0}
        changed = [self.space.final]
        while changed:
            node = changed.pop()
            for source, sense in entering[node]:
                own = None if (rest := endings[node]) is None else sense + rest
                if source not in endings or endings[source] not in (None, own):
                    endings[source] = None if source in endings else own
                    changed.append(source)
        return endings


class Decoding:
    """One utterance on its way through a `Search`."""

    def __init__(self, search: Search, beam: Beam) -> None:
        self._search, self._beam = search, beam
        self._scored: list[ScoredFrames] = []
        self._cut = 0

    def advance(self, scored: ScoredFrames) -> None:
        if not len(scored.scores):
            return
        cut = _CUT_FRAMES if not self._scored and SPOKEN[scored.frames.phones[:2].argmax(1)].all() else 0
        self._beam.advance(_after_cut(scored.scores, cut))
        self._scored.append(scored)
        self._cut += cut

    def best(self) -> list[Path]:
        """The sentences that are complete after the frames so far, the best first."""
        return self._paths(self._beam.best())

    def unfinished(self) -> tuple[float, Path | None]:
        """The score of the best path that has more to say, and its whole words so far, if it has any."""
        for cell, score, _ in self._beam.ranked():
            for _ in self._search.ways_on(cell):
                return score, next(iter(self._paths(self._beam.hypotheses(cell))), None)
        return -math.inf, None

    def longer_rival(self) -> float:
        """The score of the best path that has more to say, and may then mean something else than `best`."""
        whole = next(sense for cell, _, sense in self._beam.ranked() if cell == self._search.space.final)
        for cell, score, sense in self._beam.ranked():
            if any(rest != whole - sense for rest in self._search.ways_on(cell)):
                return score
        return -math.inf

    def _paths(self, hypotheses: Sequence[Hypothesis]) -> list[Path]:
        if not self._scored:
            return []
        self._scored = [sum(self._scored[1:], self._scored[0])]
        paths = []
        for score, rows in hypotheses:
            moves, ends = rows[:, 0].tolist(), (rows[:, 1] - self._cut).tolist()
            segments = map(Segment, (self._search.moves[move] for move in moves), [-self._cut, *ends], ends)
            paths.append(Path(score, list(segments), self._scored[0], self._search.table))
        return [path for path in paths if path.words and path.words[-1].end > 0]


def barred(scored: ScoredFrames, columns: Sequence[int]) -> ScoredFrames:
    """The scores as they would be if the words of these states had never been taught."""
    scores = scored.scores.copy()
    scores[:, columns] = _BARRED
    return replace(scored, scores=scores)


def _after_cut(scores: Floats, frames: int) -> Floats:
    if not frames:
        return scores
    lost = np.full((frames, scores.shape[1]), _CUT_SCORE, np.float32)
    lost[:, PAUSE] = 0
    return np.vstack([lost, scores])
