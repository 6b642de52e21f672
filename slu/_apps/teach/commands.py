"""`commands.json`: the commands to prompt for, with their slots and values."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from slu._corpus.cells import value_of
from slu._corpus.json_file import read_json
from slu._corpus.meanings import is_value
from slu._errors import SluError
from slu._grammar.limits import MAX_DECIMALS, MAX_NUMBER
from slu._grammar.numbers import NumberRange
from slu._meaning import Meaning, Value, value_key

Choice: TypeAlias = Value | NumberRange
Slots: TypeAlias = dict[str, list[Choice]]
Commands: TypeAlias = dict[str, Slots]
"""For each intent, what may fill each of its slots."""

_PLAIN_FORMAT, _RANGES_FORMAT = 1, 2
_COMMAS = re.compile("[,\u060c\u3001\uff0c\n]")  # Latin, Arabic and both East Asian commas.
_MOST_PROMPTED_WHOLE = 10
_PROMPTED_NUMBERS = 4
"""Of a longer range. They teach the sentence around a number; the numbers come from the language."""


def typed_values(text: str) -> list[Value]:
    return [value_of(part.strip()) for part in _COMMAS.split(text) if part.strip()]


def choice_key(choice: Choice) -> str:
    """Its identity, as the JSON that the file holds."""
    return json.dumps(_stored(choice)) if isinstance(choice, NumberRange) else value_key(choice)


def distinct(choices: Iterable[Choice]) -> list[Choice]:
    return list({choice_key(choice): choice for choice in choices}.values())


def merge(commands: Commands, more: Mapping[str, Mapping[str, Sequence[Choice]]]) -> None:
    for intent, slots in more.items():
        known = commands.setdefault(intent, {})
        for slot, choices in slots.items():
            known[slot] = distinct([*known.get(slot, []), *choices])


def commands_of(meanings: Iterable[Meaning]) -> Commands:
    commands: Commands = {}
    for meaning in dict.fromkeys(meanings):
        merge(commands, {meaning.intent: {slot: [value] for slot, value in meaning.slots.items()}})
    return commands


def prompted_values(choices: Iterable[Choice]) -> list[Value]:
    values = (v for c in choices for v in (_prompted_numbers(c) if isinstance(c, NumberRange) else [c]))
    return list({value_key(value): value for value in values}.values())


def _prompted_numbers(numbers: NumberRange) -> list[Value]:
    count = int(round((numbers.high - numbers.low) / numbers.step, 6)) + 1
    places: Iterable[int] = range(count)
    if count > _MOST_PROMPTED_WHOLE:
        places = (count * (n + 1) // (_PROMPTED_NUMBERS + 1) for n in range(_PROMPTED_NUMBERS))
    exact = (round(numbers.low + place * numbers.step, MAX_DECIMALS) for place in places)
    return [int(number) if number == int(number) else number for number in exact]


def number_range(record: Mapping[str, Any]) -> NumberRange:
    low, high, step = ends = record.get("from"), record.get("to"), record.get("step", 1)
    if record.keys() - {"from", "to", "step"} or not all(type(end) in (int, float) for end in ends):
        raise SluError('a range must be like {"from": 0, "to": 100, "step": 5}')
    assert low is not None and high is not None
    if not all(abs(end) <= MAX_NUMBER and round(end, MAX_DECIMALS) == end for end in (low, high, step)):
        raise SluError(f"a range's numbers may reach {MAX_NUMBER:,}, with {MAX_DECIMALS} decimal places")
    if low >= high or step <= 0:
        raise SluError("a range must go from a lower number to a higher, in steps above zero")
    return NumberRange(low, high, step)


def commands_to_json(commands: Commands) -> dict[str, Any]:
    return {
        intent: {slot: list(map(_stored, choices)) for slot, choices in slots.items()}
        for intent, slots in commands.items()
    }


def write_commands(commands: Commands) -> str:
    """In the oldest format that can hold them, so that an older release opens the folder if it can."""
    choices = (choice for slots in commands.values() for listed in slots.values() for choice in listed)
    has_ranges = any(isinstance(choice, NumberRange) for choice in choices)
    stored = {
        "format": _RANGES_FORMAT if has_ranges else _PLAIN_FORMAT,
        "commands": commands_to_json(commands),
    }
    return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def read_commands(path: Path) -> Commands:
    stored = read_json(path)
    if not isinstance(stored, dict) or not isinstance(stored.get("commands"), dict):
        raise SluError(f'{path}: must be like {{"commands": {{"light": {{"room": ["hall", "attic"]}}}}}}')
    if stored.get("format", _PLAIN_FORMAT) not in (_PLAIN_FORMAT, _RANGES_FORMAT):
        raise SluError(
            f"{path}: this slu reads formats up to {_RANGES_FORMAT}, not {stored['format']!r}; "
            "try a newer release"
        )
    try:
        return commands_from_json(stored["commands"])
    except SluError as error:
        raise SluError(f"{path}: {error}") from error


def commands_from_json(stored: Mapping[str, Any]) -> Commands:
    for intent, slots in stored.items():
        if not intent.strip() or not isinstance(slots, dict):
            raise SluError(f"command {intent!r} needs a name and an object of slots, or {{}} for none")
    return {
        intent: {slot: _choices(intent, slot, listed) for slot, listed in slots.items()}
        for intent, slots in stored.items()
    }


def _choices(intent: str, slot: str, listed: object) -> list[Choice]:
    if not slot.strip():
        raise SluError(f"a slot of {intent!r} has no name")
    if not isinstance(listed, list) or not listed or not all(is_value(v) or type(v) is dict for v in listed):
        raise SluError(f"slot {slot!r} of {intent!r} needs a list of words or numbers")
    try:
        return distinct(number_range(item) if isinstance(item, dict) else item for item in listed)
    except SluError as error:
        raise SluError(f"slot {slot!r} of {intent!r}: {error}") from error


def _stored(choice: Choice) -> Any:
    if isinstance(choice, NumberRange):
        return {"from": choice.low, "to": choice.high, "step": choice.step}
    return choice
