"""Text with places for a result's values: `{room}`, `{room|all}`, `{intent}` and `${VARIABLE}`."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from slu._corpus.cells import value_of
from slu._errors import SluError
from slu._meaning import Value
from slu._result import Result

# Braces around a quotation mark are JSON's, and stay as they are.
_PLACE = re.compile(
    r'\{(?P<literal>\{[^{}]*+\})\}|\$\{(?P<variable>\w++)\}|\{(?P<slot>[^{}|"]++)(?:\|(?P<default>[^{}]*+))?\}'
)


@dataclass(frozen=True)
class Pattern:
    text: str

    def slots(self) -> list[str]:
        return self._named("slot")

    def variables(self) -> list[str]:
        return self._named("variable")

    def fill(self, result: Result, escape: Callable[[str], str] = str, *, secrets: bool = True) -> str:
        """Fill in the values. Braces in a value stay text. Without `secrets`, variables keep their names."""

        def filling(place: re.Match[str]) -> str:
            if place["variable"]:
                return os.environ[place["variable"]] if secrets else place[0]
            return place["literal"] or escape(as_text(_value(place, result)))

        return _PLACE.sub(filling, self.text)

    def value(self, result: Result, *, secrets: bool = True) -> Value:
        """As `fill`, but a slot that stands alone keeps its JSON type."""
        place = _PLACE.fullmatch(self.text)
        return _value(place, result) if place and place["slot"] else self.fill(result, secrets=secrets)

    def _named(self, kind: str) -> list[str]:
        return [place[kind] for place in _PLACE.finditer(self.text) if place[kind]]


Payload: TypeAlias = "Pattern | Value | list[Payload] | dict[str, Payload]"


def message(payload: Payload, result: Result, *, secrets: bool = True) -> str:
    """The payload to send: a pattern gives text, a structure gives JSON, and None gives the result."""
    if isinstance(payload, Pattern):
        return payload.fill(result, secrets=secrets)
    content = result.to_json() if payload is None else payload
    return json.dumps(content, ensure_ascii=False, default=lambda part: part.value(result, secrets=secrets))


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _value(place: re.Match[str], result: Result) -> Value:
    slot = place["slot"]
    if slot in result.slots:
        return result.slots[slot]
    if slot == "intent":
        return result.intent
    if place["default"] is None:
        raise SluError(f"no {slot} was said; {{{slot}|DEFAULT}} would give it a value")
    return value_of(place["default"]) if place["default"] else ""
