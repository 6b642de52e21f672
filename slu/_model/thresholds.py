"""Thresholds that a model stores for some of its commands, such as those that unlock a door.

A threshold is named by an intent, or by an intent with some slots, as in `HassTurnOff(name: Front Door)`.
It applies to every reading that has that intent and those values, whatever other slots the reading has.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from numbers import Real
from typing import TypeVar

from slu._corpus.meanings import meaning_of_label
from slu._errors import SluError
from slu._grammar.commands import Commands, holds
from slu._meaning import Meaning, Value, value_key
from slu._model.parts import Settings

T = TypeVar("T")


class Thresholds:
    def __init__(self, settings: Settings, intents: Collection[str]) -> None:
        """A threshold that the user has set replaces one of the same name that came with an import."""
        self._least: dict[str, dict[frozenset[tuple[str, str]], float]] = {}
        for stored in settings.imported_confidence, settings.min_confidence:
            for name, threshold in (stored or {}).items():
                with suppress(SluError):  # The name of a forgotten intent may not be readable.
                    command = command_named(name, intents)
                    self._least.setdefault(command.intent, {})[_values(command.slots)] = threshold

    def of(self, meaning: Meaning | None) -> float:
        """The highest threshold that applies to `meaning`, or 0 if none does."""
        if meaning is None:
            return 0.0
        own, values = self._least.get(meaning.intent, {}), _values(meaning.slots)
        return max((threshold for wanted, threshold in own.items() if wanted <= values), default=0.0)


def command_named(name: str, intents: Collection[str]) -> Meaning:
    """An intent's own name may have brackets in it, so the known `intents` are tried first."""
    return Meaning(name) if name in intents else meaning_of_label(name)


def name_of(command: Meaning) -> str:
    """The name that `command_named` reads as this command."""
    slots = ", ".join(f"{value_key(slot)}: {value_key(value)}" for slot, value in command.slots.items())
    return f"{command.intent}({slots})" if slots else command.intent


def check_thresholds(thresholds: Mapping[str, float], intents: Collection[str], commands: Commands) -> None:
    """A threshold for a misspelt name would protect nothing."""
    if not isinstance(thresholds, Mapping):
        raise SluError(
            f'min_confidence must map intents to numbers, as in {{"unlock": 0.9}}, not {thresholds!r}'
        )
    for name, threshold in thresholds.items():
        command = command_named(str(name), intents)
        check_known("intent", [command.intent], intents)
        slots = commands.get(command.intent, {})
        for slot, value in command.slots.items():
            if slot not in slots:
                raise SluError(f"{command.intent} has no slot {slot!r}; it has {', '.join(slots) or 'none'}")
            if not holds([_folded(choice) for choice in slots[slot]], _folded(value)):
                raise SluError(f"the slot {slot!r} of {command.intent} has no value {value!r}")
        if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
            raise SluError(f"the minimum confidence of {name!r} must be from 0 to 1, not {threshold!r}")


def check_known(kind: str, names: Collection[str], known: Collection[str]) -> None:
    if unknown := sorted(repr(name) for name in names if name not in known):
        listed = ", ".join(map(repr, known)) or "none"
        raise SluError(f"unknown {kind} {', '.join(unknown)}; the model's {kind}s are {listed}")


def _folded(value: T) -> T | str:
    return value.casefold() if isinstance(value, str) else value


def _values(slots: Mapping[str, Value]) -> frozenset[tuple[str, str]]:
    """Case is ignored, because Home Assistant ignores it in names."""
    return frozenset((slot, value_key(value).casefold()) for slot, value in slots.items())
