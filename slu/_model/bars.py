"""`barred.json`: commands and values that the grammar can express, but that the model refuses.

Cutting a value out of the grammar would let its words be heard as a neighbouring value. A barred value still
competes, and a win for it is a refusal. A bar can also hold for one command that shares a rule with others,
or for part of a range.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._grammar.commands import (
    Commands,
    Slots,
    beyond,
    commands_from_json,
    commands_of,
    commands_to_json,
    holds,
    is_broad,
    merged,
    uncovered,
)
from slu._meaning import Meaning, Value
from slu._model.json_text import to_json_text


@dataclass(frozen=True)
class Bars:
    barred: Commands = field(default_factory=dict)
    """An intent with no slots here is barred whole."""
    exceptions: Commands = field(default_factory=dict)
    """What stays allowed of a barred range, or of barred free text."""

    @classmethod
    def between(cls, expressed: Commands, allowed: Commands) -> "Bars":
        """The bars that leave only what is `allowed` of a grammar that expresses more."""
        barred = {i: slots if i in allowed else {} for i, slots in beyond(expressed, allowed).items()}
        exceptions = {
            intent: {slot: allowed[intent][slot] for slot in broad}
            for intent, slots in barred.items()
            if (
                broad := [
                    slot for slot in slots if slot in allowed[intent] and any(map(is_broad, slots[slot]))
                ]
            )
        }
        return cls(barred, exceptions)

    def bars_intent(self, intent: str | None) -> bool:
        return self.barred.get(intent or "") == {}

    def barred_slots(self, intent: str | None, slots: Mapping[str, Value]) -> list[str]:
        barred, excepted = (table.get(intent or "", {}) for table in (self.barred, self.exceptions))
        return [
            slot
            for slot, value in slots.items()
            if holds(barred.get(slot, []), value) and not holds(excepted.get(slot, []), value)
        ]

    def left_of(self, expressed: Commands) -> Commands:
        """What a model with these bars obeys, if its grammar can express `expressed`."""

        def left(intent: str) -> Slots:
            barred, excepted = (table.get(intent, {}) for table in (self.barred, self.exceptions))
            kept = {
                slot: uncovered(choices, barred.get(slot, []))
                + [each for each in excepted.get(slot, []) if not uncovered([each], choices)]
                for slot, choices in expressed[intent].items()
            }
            return {slot: choices for slot, choices in kept.items() if choices}

        return merged({intent: left(intent) for intent in expressed if not self.bars_intent(intent)})

    def lifted_for(self, meanings: Iterable[Meaning]) -> "Bars":
        """Teaching a meaning again allows it again."""
        taught = commands_of(meanings)
        barred = {intent: slots for intent, slots in self.barred.items() if slots or intent not in taught}
        return Bars(barred, merged(self.exceptions, {i: taught[i] for i in taught if i in barred}))

    def without_slots(self, slots: Collection[str]) -> "Bars":
        """With no bar on any value of these slots."""
        left = {i: {slot: own[slot] for slot in own if slot not in slots} for i, own in self.barred.items()}
        return Bars({i: own for i, own in left.items() if own or not self.barred[i]}, self.exceptions)


def write_bars(bars: Bars) -> str | None:
    stored = {"barred": commands_to_json(bars.barred), "except": commands_to_json(bars.exceptions)}
    return to_json_text(stored, indent=2) if bars.barred else None


def read_bars(path: Path) -> Bars:
    stored = read_json(path)
    try:
        if not isinstance(stored, dict):
            raise SluError('must be like {"barred": {"light": {"room": ["attic"]}}}')
        return Bars(commands_from_json(stored.get("barred")), commands_from_json(stored.get("except", {})))
    except SluError as error:
        raise SluError(f"{path}: {error}") from error
