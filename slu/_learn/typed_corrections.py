"""Typed examples that contradict a model. The later label holds, for that sentence alone."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from slu._alignment_record import AlignmentRecord
from slu._decode.decoder import THRESHOLD
from slu._decode.reading import read_path
from slu._decode.text.parser import STRATEGIES, TextParser
from slu._example import Example
from slu._grammar.corrections import Sentence, corrected_graph, with_corrections
from slu._grammar.names import tokenise
from slu._meaning import Meaning
from slu._model.parts import ModelParts

_MOST_WORDINGS = 4
"""One sentence may be several of the grammar's, as "47" is also "forty seven"."""
_MOST_GUARDED = 2000
"""After an update, this many of the latest sentences are checked to mean what they did."""

_log = logging.getLogger("slu")


class _Reading(NamedTuple):
    words: Sentence
    """The grammar's words if they match all of the sentence, and otherwise the sentence's own."""
    meaning: Meaning | None
    is_clear: bool


class _Reader:
    """What the grammar itself says, with no refusals and no leniency."""

    def __init__(self, parts: ModelParts) -> None:
        wording = replace(parts.wording, refusals=(), loose=False)
        self._parser = TextParser(corrected_graph(parts.grammar), STRATEGIES["complete"], wording)

    def read(self, sentence: Sentence) -> _Reading:
        steps, confidence = self._parser.match(sentence)
        said = [step for step in steps if step.arc.word is not None]
        covered = {place for step in said for place in range(int(step.start), int(step.end))}
        is_exact = len(covered) == len(sentence) and all(step.score for step in said)
        words = tuple(step.arc.word or "" for step in said) if is_exact else sentence
        return _Reading(words, read_path(steps, confidence).meaning, confidence >= THRESHOLD)

    def misread(self, meanings: Mapping[Sentence, Meaning]) -> dict[Sentence, _Reading]:
        """The sentences that the grammar has, with another meaning or with several."""
        readings = {sentence: self.read(sentence) for sentence in meanings}
        return {
            sentence: reading
            for sentence, reading in readings.items()
            if reading.meaning and not (reading.meaning == meanings[sentence] and reading.is_clear)
        }


class TypedCorrections:
    """Keeps corrections away from the learner, which would doubt them or spread them over a construction."""

    def __init__(self, earlier: ModelParts, examples: Sequence[Example]) -> None:
        settled = _settled(examples) if earlier.grammar.rules else {}
        self._before = earlier
        self._corrected: dict[Sentence, Meaning] = {}
        self.earlier = earlier
        """The model without the examples and corrections that the new ones overrule."""
        if not settled:
            return
        commands = {sentence: meaning for sentence, meaning in settled.items() if meaning}
        misread = _Reader(earlier).misread(commands)
        for sentence, reading in misread.items():
            if reading.meaning != commands[sentence]:
                _log.warning(
                    "%r meant %s, and now means %s", " ".join(sentence), reading.meaning, commands[sentence]
                )
        self._corrected = {sentence: commands[sentence] for sentence in misread}
        self.earlier = replace(
            earlier,
            grammar=with_corrections(earlier.grammar, dict.fromkeys(each.words for each in misread.values())),
            alignments=[record for record in earlier.alignments if _stands(record, settled)],
        )

    def record_of(self, example: Example) -> AlignmentRecord | None:
        """The record of an example that is a correction. It has no spans, since it holds only as a whole."""
        meaning = self._corrected.get(_sentence(example))
        return AlignmentRecord(example, meaning, (), 1.0) if meaning in example.meanings else None

    def applied(self, parts: ModelParts) -> ModelParts:
        """Add the corrections, and one more for each earlier sentence whose meaning the update changed."""
        wanted = self._spoiled(parts) | self._corrected
        for _ in range(_MOST_WORDINGS if wanted else 0):
            reader = _Reader(parts)
            readings = ((reader.read(sentence), meaning) for sentence, meaning in wanted.items())
            wrong = {got.words: meant for got, meant in readings if got.meaning != meant or not got.is_clear}
            if not wrong:
                break
            parts = replace(parts, grammar=with_corrections(parts.grammar, wrong))
        return parts

    def _spoiled(self, parts: ModelParts) -> dict[Sentence, Meaning]:
        taught = {
            _sentence(record.example): record.meaning
            for record in self.earlier.alignments[-_MOST_GUARDED:]
            if record.example.text and record.meaning and len(record.example.meanings) == 1
        }
        misread = (
            {sentence: taught[sentence] for sentence in _Reader(parts).misread(taught)} if taught else {}
        )
        already = _Reader(self._before).misread(misread) if misread else {}
        return {sentence: meaning for sentence, meaning in misread.items() if sentence not in already}


def _sentence(example: Example) -> Sentence:
    return tokenise(example.text or "")


def _settled(examples: Iterable[Example]) -> dict[Sentence, Meaning | None]:
    """The sentences on whose meaning all sure examples agree. None is no command."""
    offered: defaultdict[Sentence, set[Meaning | None]] = defaultdict(set)
    for example in examples:
        if (sentence := _sentence(example)) and len(example.meanings) < 2:
            offered[sentence].add(next(iter(example.meanings), None))
    return {sentence: meanings.pop() for sentence, meanings in offered.items() if len(meanings) == 1}


def _stands(record: AlignmentRecord, settled: Mapping[Sentence, Meaning | None]) -> bool:
    sentence = _sentence(record.example)
    if sentence not in settled:
        return True
    return settled[sentence] == record.meaning and bool(record.meaning) == bool(record.example.meanings)
