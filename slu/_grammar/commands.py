"""Commands as a table: for each intent, the values, ranges or free text that may fill each slot."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeGuard

from slu._corpus.meanings import is_value
from slu._errors import SluError
from slu._grammar.amounts import exact, plain
from slu._grammar.numbers import NumberRange
from slu._meaning import Meaning, Value, frozen, value_key


@dataclass(frozen=True)
class FreeText:
    """Whatever words were said."""


Choice: TypeAlias = Value | NumberRange | FreeText
Slots: TypeAlias = dict[str, list[Choice]]
Commands: TypeAlias = dict[str, Slots]

_FREE_TEXT_JSON = {"wildcard": True}


def is_broad(choice: Choice) -> TypeGuard[NumberRange | FreeText]:
    """Whether it stands for many values."""
    return isinstance(choice, NumberRange | FreeText)


def choice_key(choice: Choice) -> str:
    """The choice as JSON text. Unlike Python's equality, this tells 1, 1.0 and true apart."""
    return json.dumps(_to_json(choice)) if isinstance(choice, NumberRange | FreeText) else value_key(choice)


def distinct(choices: Iterable[Choice]) -> list[Choice]:
    return list({choice_key(choice): choice for choice in choices}.values())


def uncovered(choices: Iterable[Choice], by: Sequence[Choice]) -> list[Choice]:
    """The `choices` that allow something which `by` does not."""
    keys, broad = set(map(choice_key, by)), list(filter(is_broad, by))
    return [c for c in choices if choice_key(c) not in keys and not any(_covers(each, c) for each in broad)]


def holds(choices: Sequence[Choice], value: Value) -> bool:
    return not uncovered([value], choices)


def _covers(broad: NumberRange | FreeText, choice: Choice) -> bool:
    if isinstance(broad, FreeText):
        return isinstance(choice, str)
    if isinstance(choice, NumberRange):
        low, step = exact(choice.low), exact(choice.step)
        last = low + (exact(choice.high) - low) // step * step
        return all(_covers(broad, plain(number)) for number in (low, min(low + step, last), last))
    if isinstance(choice, bool) or not isinstance(choice, int | float):
        return False
    is_within = broad.low <= choice <= broad.high
    return is_within and (exact(round(choice, 9)) - exact(broad.low)) % exact(broad.step) == 0


def merged(*tables: Mapping[str, Mapping[str, Sequence[Choice]]]) -> Commands:
    """Everything that any of the `tables` lists."""
    commands: Commands = {}
    for table in tables:
        for intent, slots in table.items():
            known = commands.setdefault(intent, {})
            for slot, choices in slots.items():
                known.setdefault(slot, []).extend(choices)
    return {intent: {slot: distinct(own[slot]) for slot in own} for intent, own in commands.items()}


def beyond(commands: Commands, others: Commands) -> Commands:
    """What `commands` allow and `others` do not. An intent that `others` lack is given whole."""
    extra: Commands = {}
    for intent, slots in commands.items():
        known = others.get(intent, {})
        left = {slot: rest for slot in slots if (rest := uncovered(slots[slot], known.get(slot, [])))}
        if left or intent not in others:
            extra[intent] = left
    return extra


def commands_of(meanings: Iterable[Meaning]) -> Commands:
    return merged(*({m.intent: {slot: [m.slots[slot]] for slot in m.slots}} for m in dict.fromkeys(meanings)))


def allows(commands: Commands, meaning: Meaning) -> bool:
    return not beyond(commands_of([meaning]), commands)


def commands_to_json(commands: Commands) -> dict[str, Any]:
    return {
        intent: {slot: list(map(_to_json, choices)) for slot, choices in slots.items()}
        for intent, slots in commands.items()
    }


def commands_from_json(stored: object) -> Commands:
    if not isinstance(stored, dict):
        raise SluError('commands must be like {"light": {"room": ["hall", "attic"]}}')
    for intent, slots in stored.items():
        if not intent.strip() or not isinstance(slots, dict):
            raise SluError(f"command {intent!r} needs a name and an object of slots, or {{}} for none")
    return {
        intent: {slot: _choices(intent, slot, listed) for slot, listed in slots.items()}
        for intent, slots in stored.items()
    }


def choice_from_json(stored: Any) -> Choice:
    if not isinstance(stored, dict) or stored.keys() == {"value"}:
        return frozen(stored["value"] if isinstance(stored, dict) else stored)
    if stored == _FREE_TEXT_JSON:
        return FreeText()
    low, high, step = ends = stored.get("from"), stored.get("to"), stored.get("step", 1)
    is_numeric = all(type(end) in (int, float) and is_value(end) for end in ends)
    if stored.keys() - {"from", "to", "step"} or not is_numeric:
        raise SluError('a range must be like {"from": 0, "to": 100, "step": 5}')
    assert low is not None and high is not None
    if low >= high or step <= 0:
        raise SluError("a range must go from a lower number to a higher, in steps above zero")
    return NumberRange(low, high, step)


def _choices(intent: str, slot: str, listed: object) -> list[Choice]:
    if not slot.strip():
        raise SluError(f"a slot of {intent!r} has no name")
    if (
        not isinstance(listed, list)
        or not listed
        or not all(is_value(v) or type(v) in (dict, list) for v in listed)
    ):
        raise SluError(f"slot {slot!r} of {intent!r} needs a list of words or numbers")
    try:
        return distinct(map(choice_from_json, listed))
    except SluError as error:
        raise SluError(f"slot {slot!r} of {intent!r}: {error}") from error


def _to_json(choice: Choice) -> Any:
    if isinstance(choice, NumberRange):
        return {"from": choice.low, "to": choice.high, "step": choice.step}
    if isinstance(choice, FreeText):
        return _FREE_TEXT_JSON
    return {"value": choice} if isinstance(choice, dict) else choice
