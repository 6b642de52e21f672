"""A change to the folder, recorded so that it can be undone without touching what came after it."""

import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from slu._apps.teach.commands import Commands, choice_key, commands_from_json, commands_to_json
from slu._apps.teach.takes import Take, digest, read_take
from slu._apps.teach.transaction import as_bytes, as_text
from slu._errors import SluError
from slu._meaning import value_key


@dataclass
class Draft:
    """The folder's content, for an edit to change in place."""

    commands: Commands
    takes: list[Take]
    read: Callable[[str], bytes | None]
    """Any other file, as it is on the disk."""
    files: dict[str, bytes | None] = field(default_factory=dict)
    """New content for other files. None deletes one."""
    label: str | None = None
    """What was done, in words. Only a change with a label can be undone."""
    change_id: str | None = None
    """Set once it is saved, if it can be undone."""

    def copy(self) -> "Draft":
        return Draft(deepcopy(self.commands), list(self.takes), self.read)


class LineChange(BaseModel):
    id: str
    place: int
    before: str | None
    after: str | None


class Change(BaseModel):
    label: str
    time: float
    commands_before: dict[str, Any]
    commands_after: dict[str, Any]
    lines: list[LineChange]
    files: dict[str, tuple[str | None, str]]
    """Each one's old content, and a digest of its new."""

    @classmethod
    def between(cls, old: Draft, new: Draft) -> "Change":
        before, after = ({take.id: take.line for take in draft.takes} for draft in (old, new))
        same = comparable(old.commands) == comparable(new.commands)
        return cls(
            label=new.label or "",
            time=time.time(),
            commands_before={} if same else commands_to_json(old.commands),
            commands_after={} if same else commands_to_json(new.commands),
            lines=[
                LineChange(id=key, place=place, before=before.get(key), after=after.get(key))
                for place, key in enumerate(before | after)
                if before.get(key) != after.get(key)
            ],
            files={name: (as_text(old.read(name)), digest(as_text(new.files[name]))) for name in new.files},
        )

    def undo(self, draft: Draft, manifest: Path) -> None:
        before, after = map(commands_from_json, (self.commands_before, self.commands_after))
        old, new, now = map(comparable, (before, after, draft.commands))
        touched = [intent for intent in old | new if old.get(intent) != new.get(intent)]
        lines = {take.id: take.line for take in draft.takes}
        if (
            any(now.get(intent) != new.get(intent) for intent in touched)
            or any(lines.get(line.id) != line.after for line in self.lines)
            or any(digest(as_text(draft.read(name))) != mark for name, (_, mark) in self.files.items())
        ):
            raise SluError("that has been changed again since; undo the later change first")

        changed = {line.id for line in self.lines}
        draft.takes = [take for take in draft.takes if take.id not in changed]
        if set(_names(after)).difference(_names(before)).intersection(_names_heard(draft.takes)):
            raise SluError("that has takes now, which undoing would strand; rename or remove it instead")
        for line in self.lines:
            if line.before is not None:
                draft.takes.insert(line.place, read_take(line.before, manifest))
        commands = {intent: slots for intent, slots in draft.commands.items() if intent not in touched}
        commands |= {intent: before[intent] for intent in touched if intent in before}
        draft.commands = {intent: commands[intent] for intent in before | commands if intent in commands}
        draft.files = {name: as_bytes(content) for name, (content, _) in self.files.items()}


def comparable(commands: Commands) -> dict[str, list[tuple[str, list[str]]]]:
    """A form to compare, in which 1, 1.0 and true differ."""
    return {
        intent: [(slot, list(map(choice_key, choices))) for slot, choices in slots.items()]
        for intent, slots in commands.items()
    }


def _names(commands: Commands) -> Iterator[tuple[str, ...]]:
    for intent, slots in commands.items():
        yield (intent,)
        yield from ((intent, slot, choice_key(choice)) for slot in slots for choice in slots[slot])


def _names_heard(takes: list[Take]) -> Iterator[tuple[str, ...]]:
    for meaning in (meaning for take in takes for meaning in take.meanings):
        yield (meaning.intent,)
        yield from ((meaning.intent, slot, value_key(value)) for slot, value in meaning.slots.items())
