"""A learned voice interface."""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from itertools import filterfalse
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from numpy.typing import ArrayLike

from slu._audio.audio import AudioError, load_audio, to_samples
from slu._corpus.checks import check_utterance
from slu._decode.decoder import on_common_scale
from slu._errors import SluError
from slu._example import Example
from slu._grammar.paths import intents_of
from slu._meaning import Value
from slu._model.choosing import Choice, Values, checked_choice, checked_values
from slu._model.decoders import Decoders
from slu._model.parts import ModelParts
from slu._model.splitting import read_commands
from slu._model.storage import load_parts, save_parts
from slu._model.thresholds import Thresholds, check_thresholds
from slu._phones import parse_phones
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples

LONGEST_UTTERANCE = 120
"""Seconds. A search keeps its whole history, so longer recordings are split into utterances first."""


class Model:
    """Understands the commands that it was taught. `slu.learn` makes one, and `Model.load` reads one.

    A model never changes: `update`, `forget` and `with_values` return a new one. You can pickle it, and share
    it between threads.
    """

    def __init__(self, parts: ModelParts, seen: Mapping[Path, str] | None = None) -> None:
        self._parts = parts
        self._decoders = Decoders(parts)
        self._seen = dict(seen or {})
        """The version of each folder when this model, or one that it grew from, last read or wrote it."""

    def __reduce__(self) -> tuple[type[Self], tuple[ModelParts, dict[Path, str]]]:
        return type(self), (self._parts, self._seen)

    def __repr__(self) -> str:
        return f"<slu.Model of {len(self.intents)} intents and {len(self._parts.lexicon)} words>"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model's folder, with any edits made to its grammar and lexicon."""
        parts, version = load_parts(path)
        return cls(parts, {Path(path).resolve(): version})

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model's folder in one step.

        It needs `force` to lose anybody's work: if the folder has changed since this model was loaded from
        it, or if it holds another model that was taught or edited.
        """
        self._seen[Path(path).resolve()] = save_parts(self._parts, Path(path), self._seen, force)

    @cached_property
    def intents(self) -> tuple[str, ...]:
        """The intents that the model can understand, sorted."""
        return tuple(sorted(filterfalse(self._parts.bars.bars_intent, intents_of(self._decoders.graph))))

    @property
    def summary(self) -> dict[str, Any]:
        """What learning reported, as JSON values."""
        return deepcopy(self._parts.summary)

    def parse(
        self,
        audio: str | os.PathLike[str] | ArrayLike,
        rate: float | None = None,
        *,
        decoder: str | None = None,
        min_confidence: float | None = None,
        intents: Iterable[str] | None = None,
        values: Values | None = None,
        alternatives: int = 0,
        transcript: bool = False,
    ) -> Result:
        """Understand one spoken command. Act on the result only if it is `understood`.

        Args:
            audio: The path of an audio file, or an array of samples.
            rate: The rate of those samples, in Hz.
            decoder: "adapted" or "pocketsphinx". The default is the best that the model has.
            min_confidence: A reading under this confidence is refused. The default is 0.5.
            intents: Accept only these intents. Any other command is refused.
            values: Accept only these values of a slot, as in `{"room": ["hall"]}`.
            alternatives: How many next best meanings to add, up to 10.
            transcript: Whether to add what was said, even if it was not understood.
        """
        choice = self._choice(min_confidence, intents, values, alternatives)
        reader = self._decoders.for_audio(decoder)  # Its faults come before those of the audio.
        samples = _utterance(audio, rate)
        result = self._read(choice, reader.readings(samples, choice.readings_needed))
        return self._described([result], audio, samples, transcript)[0]

    def parse_all(
        self,
        audio: str | os.PathLike[str] | ArrayLike,
        rate: float | None = None,
        *,
        decoder: str | None = None,
        min_confidence: float | None = None,
        intents: Iterable[str] | None = None,
        values: Values | None = None,
        alternatives: int = 0,
        transcript: bool = False,
    ) -> list[Result]:
        """Like `parse`, but with a result for each command, as in "turn off the fan and dim the lights".

        Where there are several, each has its `start` and `end`, and the transcript of the whole utterance.
        If one of them is not understood, there is only one result, which is not understood.
        """
        choice = self._choice(min_confidence, intents, values, alternatives)
        reader = self._decoders.for_audio(decoder)
        samples = _utterance(audio, rate)
        results = read_commands(reader, samples, choice.readings_needed, partial(self._read, choice))
        return self._described(results, audio, samples, transcript)

    def _described(
        self, results: list[Result], audio: object, samples: Samples, transcript: bool
    ) -> list[Result]:
        name = os.fspath(audio) if isinstance(audio, str | os.PathLike) else None
        said = self._decoders.words.transcript(samples) if transcript else None
        return [replace(result, audio=name, transcript=said) for result in results]

    def parse_text(
        self,
        text: str,
        *,
        min_confidence: float | None = None,
        intents: Iterable[str] | None = None,
        values: Values | None = None,
        alternatives: int = 0,
    ) -> Result:
        """Understand typed text, with the options of `parse`. The spans of the result count words."""
        check_utterance(Example(text=_string(text)))
        choice = self._choice(min_confidence, intents, values, alternatives)
        return self._read(choice, self._decoders.read_text(text, choice.readings_needed))

    def parse_phones(
        self,
        phones: str,
        *,
        min_confidence: float | None = None,
        intents: Iterable[str] | None = None,
        values: Values | None = None,
        alternatives: int = 0,
    ) -> Result:
        """Understand ARPAbet phones, as in "S T AA P". The spans of the result count phones."""
        check_utterance(Example(phones=_string(phones)))
        choice, heard = self._choice(min_confidence, intents, values, alternatives), parse_phones(phones)
        parser = self._decoders.phone_parser
        return self._read(choice, [on_common_scale(parser.parse(heard), parser.threshold)])

    def stream(self, rate: float = SAMPLE_RATE, **options: Any) -> Any:
        """Listen to sound that is pushed in: `feed(samples)` and `end()` each return a list of events.

        `rate` is the number of samples in a second. The `options` are those of `slu.listen`, except `blocks`
        and `device`.
        """
        return import_module("slu._apps.live.stream").Stream(self, rate, **options)

    def update(
        self,
        examples: Iterable[Example] = (),
        *,
        templates: Iterable[str | os.PathLike[str]] = (),
        word_model: str | os.PathLike[str] | None = None,
        min_confidence: Mapping[str, float] | None = None,
        jobs: int | None = None,
    ) -> "Model":
        """Return a new model that has also learned from `examples` and `templates`.

        It needs none of the earlier audio, and it believes a label even if the model hears something else.
        `word_model` adds, replaces or removes the word model, and takes the names that `learn` does.
        `min_confidence` stores thresholds in the model. Each is for an intent, as in `{"unlock": 0.9}`,
        or for an intent with certain values, as in `{"open(what: gate)": 0.9}`.
        """
        updated = self
        if examples or templates or word_model or not min_confidence:
            updated = _learning().update(
                self, examples, templates=templates, word_model=word_model, jobs=jobs
            )
        return updated._with_thresholds(min_confidence) if min_confidence else updated

    def forget(
        self, *, intent: str | None = None, value: tuple[str, Value] | None = None, speaker: str | None = None
    ) -> "Model":
        """Return a new model without an `intent`, a `value` such as `("room", "attic")`, or a `speaker`.

        Forgetting a speaker drops what their recordings taught about voices. Their commands stay.
        """
        return self._changed(_learning().forget(self._parts, intent, value, speaker))

    def with_values(self, values: Values) -> "Model":
        """Return a new model in which these are a slot's only values, as in `{"contact": ["Ana", "Bo"]}`.

        A new value is spoken as it is written. Nothing is written to disk.
        """
        from slu._model.slot_values import with_values

        return Model(
            with_values(self._parts, self._decoders.graph, checked_values(values, self._decoders.slots))
        )

    @cached_property
    def _thresholds(self) -> Thresholds:
        return Thresholds(self._parts.settings, self.intents)

    def _with_thresholds(self, thresholds: Mapping[str, float]) -> "Model":
        settings = self._parts.settings
        check_thresholds(thresholds, self.intents, self._decoders.commands)
        own = (settings.min_confidence or {}) | {name: float(value) for name, value in thresholds.items()}
        return self._changed(replace(self._parts, settings=replace(settings, min_confidence=own)))

    def _changed(self, parts: ModelParts, taught: Iterable[Example] = ()) -> "Model":
        """The model that this one becomes by an update or by forgetting. It may be saved in its place."""
        old, meanings = self._parts, (meaning for example in taught for meaning in example.meanings)
        bars = old.bars.lifted_for(meanings)
        parts = replace(parts, bars=bars, changes=old.changes + 1, edited=old.edited, receipt=old.receipt)
        return Model(parts, self._seen)

    def _read(self, choice: Choice, readings: list[Result]) -> Result:
        return choice.among(self._decoders.unrefused(readings))

    def _choice(
        self,
        min_confidence: float | None = None,
        intents: Iterable[str] | None = None,
        values: Values | None = None,
        alternatives: int = 0,
    ) -> Choice:
        choice = checked_choice(self.intents, self._decoders, min_confidence, intents, values, alternatives)
        return replace(choice, bars=self._parts.bars, own_threshold=self._thresholds.of)


def _learning() -> ModuleType:
    """`update` and `forget` reach up the layers only when called, so parsing imports nothing that learns."""
    return import_module("slu._apps.learning")


def _string(given: object) -> str:
    if not isinstance(given, str):
        raise SluError(f"text and phones must be given as a string, not as {type(given).__name__}")
    return given


def _utterance(audio: str | os.PathLike[str] | ArrayLike, rate: float | None) -> Samples:
    too_long = f"longer than the {LONGEST_UTTERANCE} s of one utterance; `slu parse` splits long recordings"
    if isinstance(audio, str | os.PathLike):
        if rate is not None:
            raise SluError("give a rate only with samples; a file states its own rate")
        samples = load_audio(audio, end=LONGEST_UTTERANCE + 1)
        if len(samples) > LONGEST_UTTERANCE * SAMPLE_RATE:
            raise AudioError(Path(audio), too_long)
        return samples
    if rate is None:
        raise SluError("samples need their rate, as in model.parse(samples, 16000)")
    samples = to_samples(audio, rate)
    if len(samples) > LONGEST_UTTERANCE * SAMPLE_RATE:
        raise SluError(f"the samples are {too_long}")
    return samples
