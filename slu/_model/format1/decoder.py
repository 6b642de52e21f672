"""A beam search over the grammar's graph, scored by the model's own network."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.pcm import speech_bounds
from slu._acoustics.states import FRAME_SAMPLES, FRAME_STEP, PHONE_STATES, SPOKEN
from slu._decode.beam_search import Beam, fill_span
from slu._decode.reading import read_path
from slu._decode.search_space import Move, Space, spell_out
from slu._grammar.graph import Arc, Graph, Step
from slu._grammar.lexicon import Lexicon
from slu._model.format1.acoustics import Acoustics, network_input
from slu._model.format1.cepstra import cepstra, with_deltas
from slu._model.format1.confidence import Calibration, Evidence, weigh_path
from slu._model.format1.stock import stock_scores
from slu._result import Result
from slu._types import SAMPLE_RATE, Floats, Ints, Phones, Samples, Seconds

_SHORTEST = SAMPLE_RATE // 10
_BEAM = 100.0
_MOST_ACTIVE = 3000
_ACOUSTIC_WEIGHT = 1.4
"""Of the scores, against the grammar's weights."""
_PAUSE_FRAME = 2.15
"""Pauses are so common that dividing by their prior would have any background murmur heard as words."""
_INNER_PAUSE = 1.15
"""What a pause inside a command pays for each frame, lest distant murmur be added to it as further words."""
_SURE_PAUSE = 5.7
_LEAST_DOUBT = 0.2
"""A frame that leads speech by the first pays only this share, so that a speaker may stop to think."""
_STRAY_ENTRY = -4.0
_STRAY_FRAME = -2.15
"""Speech that the grammar lacks, such as "um" or an unheard phrasing, may be passed over at these prices."""


@dataclass(frozen=True)
class _Scored:
    """An utterance's speech, ready for the search."""

    offset: Seconds
    posteriors: Floats
    stock: Floats
    powers: Floats
    """[frame]."""
    scores: Floats
    """As `_with_fillers` gives them."""


@dataclass(frozen=True)
class _Hypothesis:
    steps: tuple[Step, ...]
    phones: str
    evidence: Evidence


def _with_fillers(scores: Floats) -> Floats:
    """[frame, state], and then columns for a pause, for stray speech, and for what surrounds a command."""
    stock, spoken = scores[:, :PHONE_STATES], SPOKEN
    pause, stray = stock[:, ~spoken].max(1) + _PAUSE_FRAME, stock[:, spoken].max(1) + _STRAY_FRAME
    doubt = np.clip(1 + (stray - pause) / _SURE_PAUSE, _LEAST_DOUBT, 1)
    columns = [scores, pause - _INNER_PAUSE * doubt, stray, np.maximum(pause, stray)]
    return np.asarray(_ACOUSTIC_WEIGHT * np.column_stack(columns), np.float32)


class Format1Decoder:
    def __init__(self, graph: Graph, lexicon: Lexicon, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._lexicon = lexicon
        self._acoustics = Acoustics.from_arrays(arrays)
        self._calibration = Calibration.from_arrays(arrays)
        self.threshold = self._calibration.threshold
        self._space, self._moves = self._spell_out(graph)

    def decode(self, samples: Samples) -> Result:
        scored = self._score(samples)
        hypothesis = self._search(scored) if scored else None
        if hypothesis is None:
            return Result(confidence=0.0)
        return read_path(
            hypothesis.steps, self._calibration.confidence(hypothesis.evidence), hypothesis.phones
        )

    def _score(self, samples: Samples) -> _Scored | None:
        """None if there is too little sound to hold a word."""
        first, last = speech_bounds(samples)
        speech = samples[first:last]
        if len(speech) < _SHORTEST or speech.min() == speech.max():
            return None
        stock = stock_scores(with_deltas(cepstra(speech)))
        posteriors = self._acoustics.posteriors(network_input(speech, self._acoustics.encoder))
        scores = self._acoustics.scores(posteriors, stock)
        frames = len(scores)
        powers = speech[: frames * FRAME_SAMPLES].reshape(frames, -1).var(1)
        return _Scored(
            first / SAMPLE_RATE,
            posteriors[:frames],
            stock[:frames],
            powers,
            _with_fillers(scores),
        )

    def _search(self, scored: _Scored) -> _Hypothesis | None:
        beam = Beam(self._space, _BEAM, _MOST_ACTIVE)
        beam.advance(scored.scores)
        paths = beam.best()
        if not paths:
            return None
        rows = paths[0][1]
        states = np.zeros(len(scored.scores), np.int32)
        steps, phones, words = [], list[str](), []
        start = 0
        for number, end in rows.tolist():
            move = self._moves[number]
            fit = 0.0
            if end > start:
                states[start:end] = move.chain[fill_span(scored.scores[start:end], move.chain, move.chain)]
                fit = (
                    float(scored.posteriors[np.arange(start, end), states[start:end]].mean())
                    if move.phones
                    else 0.0
                )
            if move.phones:
                words.append((start, end))
                phones += move.phones
            steps.append(
                Step(move.arc, scored.offset + start * FRAME_STEP, scored.offset + end * FRAME_STEP, fit)
            )
            start = end
        if not words:
            return None
        evidence = weigh_path(
            scored.posteriors, scored.stock, scored.powers, self._acoustics.parents, states, words
        )
        return _Hypothesis(tuple(steps), " ".join(phones), evidence)

    def _spell_out(self, graph: Graph) -> tuple[Space, list[Move]]:
        fillers = len(self._acoustics.parents)
        inside = [([fillers], 0.0), ([fillers + 1], _STRAY_ENTRY)]
        return spell_out(graph, self._spellings, inside, [([fillers + 2], 0.0)])

    def _spellings(self, arc: Arc) -> Iterable[tuple[Phones, Ints]]:
        """The learned pronunciations of a word share its states, so the first stands for all."""
        word = arc.word or ""
        spelled = [(phones, self._acoustics.chain(word, phones)) for phones in self._lexicon[word]]
        return {chain.tobytes(): (phones, chain) for phones, chain in reversed(spelled)}.values()
