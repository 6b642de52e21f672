"""`commands.json`: the commands that are wanted, their typed sentences, and the log of renames."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from slu._corpus.cells import value_of
from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._grammar.commands import Commands, commands_from_json, commands_to_json
from slu._meaning import Meaning, Value, value_key

T = TypeVar("T")

_FORMAT = 3
"""Format 1 has only commands and values, and format 2 adds ranges."""
_COMMAS = re.compile("[,\u060c\u3001\uff0c\n]")  # Latin, Arabic and both East Asian commas.


class Rename(NamedTuple):
    """Of a slot of `intent`, of a value of `slot`, or, if neither is set, of a command.

    A value is renamed in every command, and its `old` and `new` names are JSON texts.
    """

    intent: str | None
    slot: str | None
    old: str
    new: str

    def inverse(self) -> "Rename":
        return self._replace(old=self.new, new=self.old)

    def of(self, meaning: Meaning) -> Meaning:
        intent, slots = meaning.intent, meaning.slots
        if self.slot is not None:
            is_said = self.slot in slots and value_key(slots[self.slot]) == self.old
            return Meaning(intent, {**slots, self.slot: json.loads(self.new)}) if is_said else meaning
        if self.intent is not None:
            return Meaning(intent, renamed(slots, self.old, self.new)) if intent == self.intent else meaning
        return Meaning(self.new, slots) if intent == self.old else meaning


@dataclass
class Wanted:
    commands: Commands = field(default_factory=dict)
    sentences: dict[str, list[str]] = field(default_factory=dict)
    """The typed sentences of each command, in Home Assistant's template syntax."""
    left_out: Commands = field(default_factory=dict)
    """Imported values that were removed."""
    renames: list[Rename] = field(default_factory=list)
    """The oldest first. Its length dates a label, so that a take that arrives late gets today's names."""


def following(renames: Iterable[Rename], meaning: Meaning) -> Meaning:
    for rename in renames:
        meaning = rename.of(meaning)
    return meaning


def renamed(named: Mapping[str, T], old: str, new: str) -> dict[str, T]:
    return {new if name == old else name: item for name, item in named.items()}


def typed_values(text: str) -> list[Value]:
    return [value_of(part.strip()) for part in _COMMAS.split(text) if part.strip()]


def write_wanted(wanted: Wanted) -> str:
    stored = {"format": _FORMAT, "commands": commands_to_json(wanted.commands)}
    extras = {
        "sentences": wanted.sentences,
        "left_out": commands_to_json(wanted.left_out),
        "renames": wanted.renames,
    }
    return json.dumps(stored | {k: v for k, v in extras.items() if v}, indent=2, ensure_ascii=False) + "\n"


def read_wanted(path: Path) -> Wanted:
    if not path.exists():
        return Wanted()
    stored = read_json(path)
    if not isinstance(stored, dict) or not isinstance(stored.get("commands"), dict):
        raise SluError(f'{path}: must be like {{"commands": {{"light": {{"room": ["hall", "attic"]}}}}}}')
    if stored.get("format", _FORMAT) not in range(1, _FORMAT + 1):
        raise SluError(
            f"{path}: this slu reads formats up to {_FORMAT}, not {stored['format']!r}; try a newer release"
        )
    try:
        sentences = _SENTENCES.validate_python(stored.get("sentences", {}))
        renames = _RENAMES.validate_python(stored.get("renames", []))
        commands, left_out = (commands_from_json(stored.get(key, {})) for key in ("commands", "left_out"))
    except ValidationError as error:
        raise SluError(
            f'{path}: "sentences" must be like {{"light": ["turn on the light"]}}, and "renames" as it was'
        ) from error
    except SluError as error:
        raise SluError(f"{path}: {error}") from error
    return Wanted(
        commands | {intent: {} for intent in sentences if intent not in commands},
        sentences,
        left_out,
        renames,
    )


_SENTENCES = TypeAdapter(dict[str, list[str]])
_RENAMES = TypeAdapter(list[Rename])
