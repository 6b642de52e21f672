"""`slu.OnlineLearner`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from slu._corpus.checks import check_meaning, check_utterance
from slu._corpus.limits import MOST_CANDIDATES
from slu._corpus.meanings import brief, parse_meaning
from slu._errors import SluError
from slu._example import Example
from slu._files import read_text, write_atomically
from slu._grammar.names import tokenise
from slu._learn.seed import checked_seed
from slu._meaning import Meaning
from slu._model.model import Model
from slu._model.storage import LEARNER_FILE
from slu._research.online_learning import NO_MODEL, export, read_again
from slu._research.referents import Words
from slu._research.state import new_learner, read_state, write_state
from slu._result import Result


class OnlineLearner:
    """Learns from one sentence at a time, and can parse at any moment. Use it from one thread at a time."""

    def __init__(self, learner: str = "network", *, seed: int = 0) -> None:
        """`learner` is "network", "word-order" or "bayes". Only the last two draw random numbers."""
        self._name = learner
        self._learner = new_learner(learner, checked_seed(seed))
        self._base = NO_MODEL

    def __repr__(self) -> str:
        return f"<slu.OnlineLearner {self._name!r}>"

    def observe(self, text: str, meanings: Iterable[Meaning | str]) -> None:
        """Learn from a sentence and what it might have meant, such as `["kick(tim)", "pass(tim, mia)"]`."""
        self._learner.observe(_words(text), _context(meanings))

    def parse_text(self, text: str) -> Result:
        """Understand a sentence by what has been observed so far. Spans count its words."""
        words = _words(text)
        reading = self._learner.parse(words)
        if reading is None:
            return Result(confidence=0.0)
        return Result(
            understood=True,
            intent=reading.meaning.intent,
            slots=dict(reading.meaning.slots),
            confidence=round(reading.confidence, 4),
            text=" ".join(words),
            spans=reading.spans,
        )

    def produce(self, meaning: Meaning | str) -> str | None:
        """A sentence that expresses `meaning`, or None if the learner has no words for it."""
        words = self._learner.produce(_meaning(meaning))
        return " ".join(words) if words else None

    def to_model(self) -> Model:
        """An ordinary model of what has been learned so far, which also parses speech."""
        base = replace(self._base, alignments=read_again(self._learner, self._base.alignments))
        return Model(export(self._name, self._learner, base))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the learner to one JSON file, in one step."""
        write_atomically(Path(path), write_state(self._name, self._learner))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Go on from a file that `save` wrote, or from the folder of a model that an online learner made."""
        loaded, file = cls(), Path(path)
        if file.is_dir():
            loaded._base, file = Model.load(path)._parts, file / LEARNER_FILE
            if loaded._base.learner_state is None:
                raise SluError(f"{path}: the model was not learned by an online learner")
        loaded._name, loaded._learner = read_state(read_text(file), str(file))
        return loaded


def _words(text: str) -> Words:
    if not isinstance(text, str):
        raise SluError(f"an online learner takes a sentence as text, not {brief(text)}")
    words = tokenise(text)
    if words:
        check_utterance(Example(text=text))
    return words


def _context(meanings: object) -> list[Meaning]:
    """A lone meaning is a list of one: iterating over it would give letters, or a JSON object's keys."""
    if isinstance(meanings, Meaning | str | Mapping):
        return [_meaning(meanings)]
    if not isinstance(meanings, Iterable):
        raise SluError(f"the meanings must be a list, empty if there are none, not {meanings!r}")
    listed = list(meanings)
    if len(listed) > MOST_CANDIDATES:
        raise SluError(f"there are {len(listed):,} candidate meanings; the limit is {MOST_CANDIDATES}")
    return [_meaning(meaning) for meaning in listed]


def _meaning(written: object) -> Meaning:
    meaning = written if isinstance(written, Meaning) else parse_meaning(written)
    check_meaning(meaning)
    return meaning
