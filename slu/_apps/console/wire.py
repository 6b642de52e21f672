"""Meanings as the page holds them.

JavaScript would merge 1 and 1.0, round large integers and reorder slots with numbers for names. So slots are
pairs, and a value travels as its JSON text, which the page calls its key.
"""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict

from slu._apps.teach.history import Change
from slu._corpus.checks import check_meaning
from slu._corpus.meanings import brief, is_value
from slu._errors import SluError
from slu._meaning import Meaning, Value, value_key
from slu._result import Result


class Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class SentMeaning(Sent):
    intent: str
    slots: list[tuple[str, str]] = []

    def meaning(self) -> Meaning:
        meaning = Meaning(self.intent, {slot: value_of_key(key) for slot, key in self.slots})
        check_meaning(meaning)
        return meaning


def value_of_key(key: str) -> Value:
    try:
        value: Value = json.loads(key)
        value_key(value).encode()  # Half a surrogate pair could never be saved.
        if is_value(value):
            return value
    except (ValueError, RecursionError):
        pass
    raise SluError(f"{brief(key)} is not a value")


def answer_to(change: Change | None) -> dict[str, Any]:
    """None stands for a request that found nothing left to do."""
    return {"label": change.label, "undo": change.id} if change else {}


def shown(intent: str, slots: Mapping[str, Value]) -> dict[str, Any]:
    return {"intent": intent, "slots": [[slot, value_key(value)] for slot, value in slots.items()]}


def shown_meaning(meaning: Meaning | None) -> dict[str, Any] | None:
    return shown(meaning.intent, meaning.slots) if meaning else None


def shown_result(result: Result) -> dict[str, Any]:
    partial = result.partial
    return {
        "meaning": shown_meaning(result.meaning),
        "confidence": result.confidence or 0.0,
        "alternatives": [
            {"meaning": shown(other.intent, other.slots), "confidence": other.confidence}
            for other in result.alternatives or ()
        ],
        "partial": partial
        and {"meaning": shown(partial.intent, partial.slots), "lacks": [*partial.unclear, *partial.missing]},
    }
