"""What an utterance means: an intent and its slots."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeAlias


class FrozenList(list[Any]):
    """A JSON array as a slot's value. It can be hashed, like other values, so it must not be changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(len(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Callable[[object], Any]) -> Any:
        return _schema(list[Any], cls, handler)


class FrozenDict(dict[str, Any]):
    """A JSON object as a slot's value. It can be hashed, like other values, so it must not be changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Callable[[object], Any]) -> Any:
        return _schema(dict[str, Any], cls, handler)


def _schema(plain: Any, frozen_type: type, handler: Callable[[object], Any]) -> Any:
    """Lets the service's requests hold a `Value`."""
    from pydantic import AfterValidator

    return handler(Annotated[plain, AfterValidator(lambda data: frozen_type(data))])


Value: TypeAlias = str | int | float | bool | FrozenList | FrozenDict | None
"""Only templates give arrays and objects, as in Home Assistant's `domain: [light, fan]`."""


def frozen(data: Any) -> Value:
    """Any JSON data as a slot's value."""
    if isinstance(data, list):
        return FrozenList(data)
    return FrozenDict(data) if isinstance(data, dict) else data


def value_key(value: Value) -> str:
    """A value's identity, as JSON text: Python alone would take 1, 1.0 and true for one value."""
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True, eq=False)
class Meaning:
    """An intent with slot values. Equality ignores the order of slots and respects JSON types."""

    intent: str
    slots: Mapping[str, Value] = field(default_factory=dict)

    def _identity(self) -> tuple[str, frozenset[tuple[str, str]]]:
        return self.intent, frozenset((slot, value_key(value)) for slot, value in self.slots.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Meaning) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        slots = ", ".join(f"{slot}: {value}" for slot, value in self.slots.items())
        return f"{self.intent}({slots})"

    def to_json(self) -> dict[str, Any]:
        """The object that a manifest holds."""
        return {"intent": self.intent, "slots": dict(self.slots)}
