"""Forced alignment of takes by the decoder's own search, and the sums of frames that follow from it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from slu._acoustics.scoring import ANY_WORD, PAUSE, Scorer, StateTable
from slu._acoustics.statistics import Layout, Statistics, WordKey, WordSums
from slu._alignment_record import AlignedSpan
from slu._decode.adapted import SearchGrammar
from slu._decode.confidence import Judge
from slu._decode.decoder import THRESHOLD
from slu._decode.evidence import misfit, unexplained, visits
from slu._decode.owners import Owners
from slu._decode.search import Path, Search, barred
from slu._grammar.graph import Graph
from slu._grammar.meanings import restrict_to_meaning
from slu._learn.induction.patterns import Carrier, Morpheme, Part, Pattern
from slu._learn.sound.takes import Take
from slu._meaning import Meaning
from slu._model.parts import Acoustics
from slu._types import Floats, Ints, Phones, Seconds

_STATE_FRAMES = 2.0
"""A half phone gets a state for each 40 ms that it lasts. The first pass may hear one phone in a syllable."""
_QUICK = 0.1
"""That is measured in the quickest share of the takes, since every state needs at least one frame."""
_WORD_FRAMES = 6  # This much speech that no word explains is a word.


class AlignedWord(NamedTuple):
    name: str
    key: WordKey
    frames: Ints
    progress: Floats
    """[frame]: how far the word has got, in half phones. It means the same whatever the word's layout."""


@dataclass(frozen=True)
class ForcedAlignment:
    """A take, as the best path that means one of its candidates. It holds no scores, which are large."""

    meaning: Meaning
    score: float
    regret: float
    """How far it trails the best path of the whole grammar."""
    misfit: float
    words: Sequence[AlignedWord]
    spans: tuple[AlignedSpan, ...]
    pattern: Pattern | None
    """None if the path leaves a word of the take unexplained."""
    pause: Seconds
    """The longest silence between or inside its words."""


class NearMiss(NamedTuple):
    """A sentence of the grammar with something else said in the place of one phrase."""

    before: list[str]
    frames: slice
    after: list[str]


@dataclass(frozen=True)
class Outcome:
    """What a model makes of a take."""

    reading: Meaning | None
    confidence: float
    words: Sequence[WordKey]
    """The recorded words of the best path, which may be a refusal."""
    near_miss: NearMiss | None
    """For a take that is no command, how it differs from that path."""
    forced: ForcedAlignment | None

    @property
    def heard(self) -> Meaning | None:
        return self.reading if self.confidence >= THRESHOLD else None


class Aligner:
    """Decodes takes with a model. A take in one of the `folds` is scored without that fold's statistics.

    So a wrong alignment cannot confirm itself. `unrecorded` are forms that have no statistics yet.
    """

    def __init__(
        self,
        vocabulary: SearchGrammar,
        acoustics: Acoustics,
        folds: Mapping[Take, int],
        unrecorded: Iterable[Phones] = (),
    ) -> None:
        statistics, fold_of = acoustics.statistics, {take.digest: fold for take, fold in folds.items()}
        self._table = StateTable.of(statistics, map(WordKey, unrecorded))
        self._search = vocabulary.search(self._table)
        for row in statistics:  # The graph of one meaning may know a word's owner where the whole does not.
            self._table.chains(row.word.phones, row.word.owner)
        self._calibration, self._folds = acoustics.calibration, folds

        @cache
        def scorer(fold: int | None) -> Scorer:
            others = [row for row in statistics if fold is None or fold_of.get(row.take or "") != fold]
            return Scorer(acoustics.base, self._table, others)

        @cache
        def restricted(meaning: Meaning) -> Search | None:
            graph = restrict_to_meaning(vocabulary.graph, meaning)
            return vocabulary.search(self._table, graph) if graph else None

        self._scorer, self._restricted = scorer, restricted

    def __call__(self, take: Take, without: Collection[WordKey] = ()) -> Outcome:
        """`without` are words to do without."""
        scorer, context = self._scorer(self._folds.get(take)), take.example.meanings
        scored = scorer(take.frames)
        if without:
            scored = barred(
                scored, [n for n, word in self._table.words.items() if word._replace(variant=0) in without]
            )
        free = self._search(scored, 2)
        if free and free[0].meaning in context:
            found = free[:1]
        else:
            searches = filter(None, map(self._restricted, dict.fromkeys(context)))
            found = [path for search in searches for path in search(scored)]
        best = max(found, key=lambda path: path.score, default=None)
        forced = self._forced(best, free[0].score if free else best.score) if best else None
        if not free:
            return Outcome(None, 0.0, (), None, forced)
        words = [key for word in free[0].words if (key := self._table.words.get(int(word.move.chain[0])))]
        confidence = free[0].meaning and Judge(scorer, self._calibration).reading(free[0], free).confidence
        return Outcome(
            free[0].meaning, confidence or 0.0, words, None if context else _near_miss(free[0]), forced
        )

    def _forced(self, path: Path, best_score: float) -> ForcedAlignment | None:
        if (meaning := path.meaning) is None:
            return None
        spans, parts = [], list[Part]()
        for slots, places in path.phrases:
            words = tuple(path.segments[place].move.arc.word or "" for place in places)
            frames = path.frames_of(places)
            start, end = (round(time, 3) for time in path.seconds(frames[0], frames[-1] + 1))
            spans += [
                AlignedSpan(" ".join(words), start, end, slot, meaning.slots.get(slot or ""))
                for slot in slots or [None]
            ]
            if slots:
                parts.append(Morpheme(slots, meaning.slots[slots[0]], words))
            else:
                follows_carrier = bool(parts) and isinstance(parts[-1], Carrier)
                parts.append(Carrier(parts.pop().words + words if follows_carrier else words))
        said = {span.slot for span in spans}
        constants = tuple((slot, value) for slot, value in meaning.slots.items() if slot not in said)
        is_whole = path.words[0].end > 0 and unexplained(path).sum() < _WORD_FRAMES
        return ForcedAlignment(
            meaning,
            path.score,
            max(best_score - path.score, 0.0),
            misfit(path),
            list(aligned_words(path)),
            tuple(spans),
            Pattern(meaning.intent, tuple(parts), constants) if is_whole else None,
            path.longest_pause,
        )


def _near_miss(path: Path) -> NearMiss | None:
    """The place of the phrase that fits worst. None if the take has more words than the path."""
    if unexplained(path).sum() >= _WORD_FRAMES:
        return None
    fits = path.scored.scores[np.arange(len(path.columns)), path.columns]
    usual = np.median(fits[path.columns != PAUSE])
    first, *_, last = 2 * min(
        (phrase.places for phrase in path.phrases), key=lambda at: (fits[path.frames_of(at)] - usual).sum()
    )
    before, after = (
        [move.arc.word for move, _, _ in segments if move.arc.word]
        for segments in (path.segments[:first], path.segments[last + 1 :])
    )
    start, end = path.segments[first].start, path.segments[last].end
    return NearMiss(before, slice(start if before and start > 0 else 0, end if after else len(fits)), after)


def aligned_words(path: Path) -> Iterator[AlignedWord]:
    arcs = [replace(move.arc, source=n, target=n + 1) for n, (move, _, _) in enumerate(path.segments)]
    owner_of = Owners(Graph(tuple(arcs), len(arcs) + 1, 0, len(arcs)))
    for place, (move, _, end) in enumerate(path.segments):
        if not move.phones or end <= 0:
            continue
        frames = path.frames_of([place])
        key, columns = WordKey(move.phones, owner_of(arcs[place])), path.columns[frames]
        if move.phones == ANY_WORD:
            yield AlignedWord(move.arc.word or "", key, frames, np.zeros(0, np.float32))
            continue
        states = visits(columns)
        lengths = np.bincount(states)
        within = (np.arange(len(frames)) - (lengths.cumsum() - lengths)[states] + 0.5) / lengths[states]
        bounds = np.cumsum([0, *path.table.layout(move.phones)])
        lost = len(move.chain) - len(lengths)  # These states lie before a cut start.
        progress = np.interp(lost + states + within, bounds, np.arange(len(bounds))).astype(np.float32)
        yield AlignedWord(move.arc.word or "", key, frames, progress)


def estimate(aligned: Mapping[Take, Sequence[AlignedWord]], earlier: Statistics) -> list[WordSums]:
    """The sums of each word of each take. A word that is in the `earlier` statistics keeps its layout."""
    tokens = defaultdict(list)
    for words in aligned.values():
        for word in words:
            tokens[word.key.phones].append(word.progress)
    layouts = {phones: _layout(phones, own) for phones, own in tokens.items()}
    layouts |= {row.word.phones: row.layout for row in earlier}
    return [row for take, words in aligned.items() for row in _sums(take, words, layouts)]


def _layout(phones: Phones, tokens: Sequence[Floats]) -> Layout:
    lengths = [np.bincount(progress.astype(int), minlength=2 * len(phones)) for progress in tokens]
    durations = np.sum(lengths, axis=1)
    quick = np.mean(lengths, axis=0) * np.quantile(durations, _QUICK) / durations.mean()
    return tuple(max(math.floor(length / _STATE_FRAMES + 0.4), 1) for length in quick)


def _sums(take: Take, words: Sequence[AlignedWord], layouts: Mapping[Phones, Layout]) -> Iterator[WordSums]:
    """A take and its copies count for one take together. A copy's frames are matched to the take's evenly."""
    versions = take.frames, *take.copies
    origins = np.concatenate([np.arange(len(each)) * len(take.frames) // len(each) for each in versions])
    points = np.concatenate([each.embedding for each in versions])
    points = np.column_stack([points, np.ones(len(points), np.float32)]) / np.float32(len(versions))
    for word in words:
        layout = layouts[word.key.phones]
        states = np.full(len(take.frames), -1)
        states[word.frames] = np.interp(word.progress, np.arange(len(layout) + 1), np.cumsum([0, *layout]))
        inside = states[origins] >= 0
        members = np.arange(sum(layout))[:, None] == states[origins[inside]]
        yield WordSums(word.key, layout, members @ points[inside], take.example.speaker, take.digest)
