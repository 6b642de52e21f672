"""The options of `Model.parse`, as one value that a listener or a request holds."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from slu._errors import SluError
from slu._meaning import Value
from slu._model.model import Model
from slu._types import SAMPLE_RATE

T = TypeVar("T")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True, kw_only=True)
class ParseOptions:
    decoder: str | None = None
    min_confidence: float | None = None
    intents: list[str] | None = None
    values: dict[str, list[Value]] | None = None
    alternatives: int | None = None
    transcript: bool | None = None
    with_values: dict[str, list[Value]] | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def applied_to(self, model: Model) -> Model:
        """The model to parse with."""
        return _with_values(model, json.dumps(self.with_values)) if self.with_values else model

    def for_audio(self) -> dict[str, Any]:
        return {name: value for name, value in self.given().items() if name != "with_values"}

    def for_text(self) -> dict[str, Any]:
        return {
            name: value for name, value in self.for_audio().items() if name not in ("decoder", "transcript")
        }

    def rehearse(self, model: Model) -> None:
        """Load the decoder, and refuse options that do not suit the model, before anybody speaks."""
        model = self.applied_to(model)
        model._choice(self.min_confidence, self.intents, self.values, self.alternatives or 0)
        _warm_up(model, self.decoder, bool(self.transcript))


def once_per_model(
    function: Callable[Concatenate[Model, Arguments], T],
) -> Callable[Concatenate[Model, Arguments], T]:
    """Cache a function's results for as long as the model lives, without keeping an old model alive."""
    known: WeakKeyDictionary[Model, dict[object, T]] = WeakKeyDictionary()

    @wraps(function)
    def cached(model: Model, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> T:
        own, key = known.setdefault(model, {}), (args, *kwargs.items())
        if key not in own:
            own[key] = function(model, *args, **kwargs)
        return own[key]

    return cached


@once_per_model
def _warm_up(model: Model, decoder: str | None, transcript: bool) -> None:
    noise = np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE // 2).astype(np.float32)
    model.parse(noise, SAMPLE_RATE, decoder=decoder, transcript=transcript)
    model._decoders.outlook(noise)
    model._decoders.phone_search.prepare()


@lru_cache(maxsize=4)
def _with_values(model: Model, values: str) -> Model:
    """A client sends the same list with every request, and should wait for its decoder only once."""
    return model.with_values(json.loads(values))


def listed_intents(intents: Iterable[str] | None) -> list[str] | None:
    if not isinstance(intents, Iterable | None):
        raise SluError(f"intents must be a list of names, not {intents!r}")
    return None if intents is None else [intents] if isinstance(intents, str) else list(intents)


def listed_values(values: Mapping[str, Iterable[Value]] | None) -> dict[str, list[Value]] | None:
    """A copy, in which a value that stands alone is a list of one."""
    if values is None:
        return None
    if not isinstance(values, Mapping):
        raise SluError(f"values must map each slot to its allowed values, not be {type(values).__name__}")
    return {
        slot: [some] if isinstance(some, str | int | float | None) else list(some)
        for slot, some in values.items()
    }
