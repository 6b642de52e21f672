"""The states that words pass through, and their scores in each frame.

A state's score is the base's score for its phone, plus a Gaussian term around the state's own mean. MAP
adaptation (Gauvain and Lee, 1994) moves that mean from the base's towards the user's frames: first those of
the phone, then those of the word, then those of the word in one meaning. A typed word has no frames yet.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slu._acoustics.base import Base, Frames
from slu._acoustics.states import HALVES, PHONE_STATES, SPOKEN, phone_chain
from slu._acoustics.statistics import Layout, Statistics, WordKey, pooled
from slu._phones import PHONE_INDEX, UNITS
from slu._types import Floats, Ints, Phones

PAUSE, GARBAGE = 0, 1
"""The first two columns of the scores: silence or noise, and speech that is no word of the grammar."""
ANY_WORD: Phones = ("+SPN+",)
"""The pronunciation of a word whose sound is yet to be learned."""
_SHORTEST_WORD = 6  # frames
_CONTEXTS = len(UNITS) + 1  # A phone's neighbour is any unit, or unknown at the edge of a word.
_GAUSSIAN_WEIGHT, _PHONE_WEIGHT = 0.12, 0.4
_PHONE_PRIOR, _WORD_PRIOR, _OWNER_PRIOR, _VARIANT_PRIOR = 200.0, 4.0, 4.0, 2.0
"""At each level of adaptation, the number of frames that the level before it counts for."""
_GARBAGE_PENALTY = 10.0
"""For each frame. With less, a word said in an accent or in noise is passed over as garbage."""


def demiphones(phones: Phones, layout: Layout | int = 1) -> Ints:
    """[state]: its row in the base's means, which depend on the neighbouring phone on that half's side."""
    units = [PHONE_INDEX[phone] for phone in phones]
    around = [_CONTEXTS - 1, *units, _CONTEXTS - 1]
    neighbours = [around[place + HALVES * half] for place in range(len(units)) for half in range(HALVES)]
    return np.repeat(np.asarray(phone_chain(units) * _CONTEXTS + neighbours, np.int32), layout)


class StateTable:
    """Gives each word its columns of the scores. `recorded` words get their own, and typed words share."""

    def __init__(self, recorded: Iterable[WordKey], layouts: Mapping[Phones, Layout]) -> None:
        self._recorded: defaultdict[Phones, dict[WordKey, None]] = defaultdict(dict)
        for word in recorded:
            self._recorded[word.phones][word] = None
        self._layouts = layouts
        self._shared: dict[int, int] = {}
        self._typed: dict[Phones, Ints] = {}
        self.own: dict[WordKey, Ints] = {}
        self.demiphones = [0, 0]
        """[column]: its row in the base's means."""
        self.words: dict[int, WordKey] = {}
        """The recorded word that each column belongs to. Shared columns are not here."""

    @classmethod
    def of(cls, statistics: Statistics, more: Iterable[WordKey] = ()) -> "StateTable":
        layouts = {row.word.phones: row.layout for row in statistics}
        return cls([*(row.word for row in statistics), *more], layouts)

    def layout(self, phones: Phones) -> Layout:
        return self._layouts.get(phones) or (1,) * (HALVES * len(phones))

    def chains(self, phones: Phones, owner: str | None) -> list[Ints]:
        """The columns of the word as it is usually said, and then those of each variant."""
        if phones == ANY_WORD:
            return [np.full(_SHORTEST_WORD, GARBAGE, np.int32)]
        if phones not in self._recorded:
            if phones not in self._typed:
                self._typed[phones] = np.array(list(map(self._share, demiphones(phones).tolist())), np.int32)
            return [self._typed[phones]]
        known = self._recorded[phones]
        usual = WordKey(phones, owner) if WordKey(phones, owner) in known else WordKey(phones)
        variants = (word for word in known if word.variant and word.owner in (None, owner))
        return [self._own(word) for word in (usual, *variants)]

    def pauses(self, columns: Ints) -> Ints:
        """A word that was learned from sound may be a whole phrase, so a pause may interrupt its states."""
        return np.array([PAUSE if column in self.words else column for column in columns.tolist()], np.int32)

    def _share(self, demiphone: int) -> int:
        if demiphone not in self._shared:
            self._shared[demiphone] = len(self.demiphones)
            self.demiphones.append(demiphone)
        return self._shared[demiphone]

    def _own(self, word: WordKey) -> Ints:
        if word not in self.own:
            first = len(self.demiphones)
            self.demiphones += demiphones(word.phones, self.layout(word.phones)).tolist()
            self.own[word] = np.arange(first, len(self.demiphones), dtype=np.int32)
            self.words |= dict.fromkeys(range(first, len(self.demiphones)), word)
        return self.own[word]


@dataclass(frozen=True)
class ScoredFrames:
    frames: Frames
    scores: Floats
    """[frame, column]: log ratios to the best that any phone does in the frame."""
    background: Floats
    """[frame]: that best score itself. It is low where the sound is unlike any phone, as it is in noise."""

    @cached_property
    def best_word(self) -> Floats:
        """[frame]: the best score of any word's state."""
        return np.asarray(self.scores[:, GARBAGE + 1 :].max(1))

    def __add__(self, other: "ScoredFrames") -> "ScoredFrames":
        scores, background = (
            np.vstack([self.scores, other.scores]),
            np.append(self.background, other.background),
        )
        return ScoredFrames(self.frames + other.frames, scores, background)


class Scorer:
    """Scores the columns that `table` has given out so far."""

    def __init__(self, base: Base, table: StateTable, statistics: Statistics) -> None:
        self.table = table
        usual = [row for row in statistics if not row.word.variant]
        words = pooled(usual, lambda word: word.phones)
        owners = pooled(usual, lambda word: word)
        variants = pooled((row for row in statistics if row.word.variant), lambda word: word)
        phone_means = _adapted_phones(base.head["means"], words, table)
        self._phonetic = phone_means.shape[1]
        means = np.pad(phone_means[table.demiphones], ((0, 0), (0, base.dimensions - self._phonetic)))
        self.parents = np.array(table.demiphones) // _CONTEXTS
        """[column]: the state of the base whose score it takes."""
        self.counts = np.zeros(len(means), np.float32)
        """[column]: the number of frames that its mean was learned from."""
        for word, columns in table.own.items():
            levels = (
                (words.get(word.phones), _WORD_PRIOR),
                (owners.get(word._replace(variant=0)) if word.owner else None, _OWNER_PRIOR),
                (variants.get(word), _VARIANT_PRIOR),
            )
            for sums, prior in levels:
                if sums is not None:
                    means[columns] = (sums[:, :-1] + prior * means[columns]) / (sums[:, -1:] + prior)
                    self.counts[columns] = np.maximum(self.counts[columns], sums[:, -1].mean())
        # By context first, so that the best of a state's contexts is a maximum over whole rows.
        by_context = phone_means.reshape(PHONE_STATES, _CONTEXTS, -1).swapaxes(0, 1)
        self._phone_terms = _terms(by_context.reshape(len(phone_means), -1))
        self._terms = _terms(means)

    def __call__(self, frames: Frames) -> ScoredFrames:
        points = np.column_stack([np.ones(len(frames), np.float32), frames.embedding])
        phones = np.float32(_PHONE_WEIGHT) * frames.phones
        free = (points[:, : 1 + self._phonetic] @ self._phone_terms).reshape(
            len(frames), _CONTEXTS, PHONE_STATES
        ).max(1) + phones
        scores = points @ self._terms + phones.take(self.parents, axis=1)
        scores[:, PAUSE] = free[:, ~SPOKEN].max(1)
        scores[:, GARBAGE] = free[:, SPOKEN].max(1) - _GARBAGE_PENALTY
        best = free.max(1)
        scores -= best[:, None]
        return ScoredFrames(
            frames,
            scores,
            best - _GAUSSIAN_WEIGHT / 2 * np.square(frames.embedding[:, : self._phonetic]).sum(1),
        )


def _terms(means: Floats) -> Floats:
    """[1 + dimension, state]: a 1 followed by a frame, times these, gives the Gaussian terms.

    The frame's own square is left out, because it is the same for every state.
    """
    terms: Floats = np.vstack([-np.square(means).sum(1) / 2, means.T]) * np.float32(_GAUSSIAN_WEIGHT)
    return terms


def _adapted_phones(means: Floats, words: Mapping[Phones, Floats], table: StateTable) -> Floats:
    """[demiphone, dimension]: the base's means, each moved as far as the user's frames of its phone lie."""
    flat = means.reshape(PHONE_STATES * _CONTEXTS, -1)
    shifts = np.zeros((PHONE_STATES, flat.shape[1] + 1), np.float32)
    for phones, sums in words.items():
        own, counts = demiphones(phones, table.layout(phones)), sums[:, -1:]
        np.add.at(
            shifts, own // _CONTEXTS, np.hstack([sums[:, : flat.shape[1]] - counts * flat[own], counts])
        )
    moved: Floats = means + (shifts[:, :-1] / (shifts[:, -1:] + _PHONE_PRIOR))[:, None]
    return moved.reshape(flat.shape).astype(np.float32)
