"""Referents and semantic frames, as plain strings and tuples that JSON can hold."""

import json
from typing import TypeAlias, cast

from slu._meaning import Meaning, Value, value_key

Words: TypeAlias = tuple[str, ...]
Referent: TypeAlias = str
"""An intent, a slot value or `NOTHING`."""
Frame: TypeAlias = tuple[str, ...]
"""An intent followed by its slot names, sorted: a meaning without its values."""

NOTHING: Referent = "nothing"
NO_FRAME: Frame = ()

_INTENT = "intent "
_VALUE = "value "


def intent_referent(intent: str) -> Referent:
    return _INTENT + intent


def value_referent(value: Value) -> Referent:
    return _VALUE + value_key(value)


def is_intent(referent: Referent) -> bool:
    return referent.startswith(_INTENT)


def is_value(referent: Referent) -> bool:
    return referent.startswith(_VALUE)


def intent_of(referent: Referent) -> str:
    return referent.removeprefix(_INTENT)


def value_of(referent: Referent) -> Value:
    return cast(Value, json.loads(referent.removeprefix(_VALUE)))


def slot_referents(meaning: Meaning) -> dict[str, Referent]:
    return {slot: value_referent(value) for slot, value in meaning.slots.items()}


def referents_of(meaning: Meaning) -> list[Referent]:
    return [intent_referent(meaning.intent), *slot_referents(meaning).values()]


def frame_of(meaning: Meaning) -> Frame:
    return (meaning.intent, *sorted(meaning.slots))
