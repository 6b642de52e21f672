"""The options of `Model.parse`, as one value that a listener or a request holds."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from slu._meaning import Value
from slu._model.model import Model
from slu._types import SAMPLE_RATE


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
        noise = np.random.default_rng(0).normal(0, 0.1, SAMPLE_RATE // 2).astype(np.float32)
        self.applied_to(model).parse(noise, SAMPLE_RATE, **self.for_audio())


@lru_cache(maxsize=4)
def _with_values(model: Model, values: str) -> Model:
    """A client sends the same list with every request, and should wait for its decoder only once."""
    return model.with_values(json.loads(values))


def listed_intents(intents: Iterable[str] | None) -> list[str] | None:
    return None if intents is None else [intents] if isinstance(intents, str) else list(intents)


def listed_values(values: Mapping[str, Iterable[Value]] | None) -> dict[str, list[Value]] | None:
    """A copy, in which a value that stands alone is a list of one."""
    if values is None:
        return None
    return {
        slot: [some] if isinstance(some, str | int | float | None) else list(some)
        for slot, some in values.items()
    }
