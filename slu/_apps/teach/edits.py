"""What a person may do to the commands and takes. Takes follow their command, slot or value."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from slu._apps.teach.changes import Draft
from slu._apps.teach.commands import Choice, Slots, choice_key, distinct
from slu._apps.teach.takes import Take
from slu._corpus.limits import MOST_SLOTS
from slu._errors import SluError
from slu._meaning import Meaning, Value, value_key

T = TypeVar("T")

LONGEST_NAME = 200
MOST_COMMANDS = 1_000
MOST_VALUES = 2_000


def add_command(draft: Draft, intent: str) -> None:
    intent = _new_name(intent, draft.commands, "a command")
    if len(draft.commands) >= MOST_COMMANDS:
        raise SluError(f"there may be {MOST_COMMANDS:,} commands at most")
    draft.commands[intent] = {}
    draft.label = f"Added {quoted(intent)}"


def rename_command(draft: Draft, intent: str, name: str) -> None:
    _slots(draft, intent)
    heard = {meaning.intent for take in draft.takes for meaning in take.meanings}
    name = _new_name(name, heard.union(draft.commands) - {intent}, "a command")
    draft.commands = _renamed(draft.commands, intent, name)
    _relabel(draft, lambda meaning: Meaning(name, meaning.slots) if meaning.intent == intent else meaning)
    draft.label = f"Renamed {quoted(intent)} to {quoted(name)}"


def remove_command(draft: Draft, intent: str) -> None:
    draft.commands.pop(intent, None)
    _remove(draft, quoted(intent), lambda meaning: meaning.intent == intent)


def add_values(draft: Draft, intent: str, slot: str, choices: Sequence[Choice]) -> None:
    """A new slot that is given no values takes those that it has in other commands."""
    slots, slot = _slots(draft, intent), slot if slot in draft.commands[intent] else clean_name(slot)
    if slot not in slots and len(slots) >= MOST_SLOTS:
        raise SluError(f"a command can have {MOST_SLOTS} details at most")
    if not choices and slot not in slots:
        choices = [choice for others in draft.commands.values() for choice in others.get(slot, [])]
    if not choices:
        raise SluError(f"name the values of {quoted(slot)}, with commas between")
    cleaned = [clean_name(choice) if isinstance(choice, str) else choice for choice in choices]
    draft.label = f"Added to {quoted(slot)}" if slot in slots else f"Added {quoted(slot)} to {quoted(intent)}"
    slots[slot] = distinct([*slots.get(slot, []), *cleaned])
    if len(slots[slot]) > MOST_VALUES:
        raise SluError(f"a detail can have {MOST_VALUES:,} values at most; use a range for numbers")


def rename_slot(draft: Draft, intent: str, slot: str, name: str) -> None:
    _choices(draft, intent, slot)
    heard = {s for take in draft.takes for m in take.meanings if m.intent == intent for s in m.slots}
    name = _new_name(name, heard.union(draft.commands[intent]) - {slot}, "a detail")
    draft.commands[intent] = _renamed(draft.commands[intent], slot, name)
    _relabel(draft, lambda m: Meaning(intent, _renamed(m.slots, slot, name)) if m.intent == intent else m)
    draft.label = f"Renamed {quoted(slot)} to {quoted(name)}"


def remove_slot(draft: Draft, intent: str, slot: str) -> None:
    """Its takes go too: without the slot, their words for it would be learned as meaning nothing."""
    _choices(draft, intent, slot)
    del draft.commands[intent][slot]
    _remove(draft, quoted(slot), lambda meaning: meaning.intent == intent and slot in meaning.slots)


def rename_value(draft: Draft, slot: str, key: str, value: Value) -> None:
    """In every command that has the slot, since one word must not stand for two values."""
    value = clean_name(value) if isinstance(value, str) else value
    homes = [slots for slots in draft.commands.values() if slot in slots]
    known = {choice_key(choice): choice for slots in homes for choice in slots[slot]}
    if key not in known:
        raise SluError(f"{quoted(slot)} no longer has that value")
    if value_key(value) in known.keys() - {key}:
        raise SluError(f"{quoted(slot)} already has the value {quoted(value)}")
    for slots in homes:
        slots[slot] = [value if choice_key(choice) == key else choice for choice in slots[slot]]
    _relabel(draft, lambda m: Meaning(m.intent, {**m.slots, slot: value}) if _says(m, slot, key) else m)
    draft.label = f"Renamed {quoted(known[key])} to {quoted(value)}"


def remove_value(draft: Draft, intent: str, slot: str, key: str) -> None:
    choices = {choice_key(choice): choice for choice in _choices(draft, intent, slot)}
    if key not in choices:
        raise SluError(f"{quoted(slot)} no longer has that value")
    gone = choices.pop(key)
    if not choices:
        return remove_slot(draft, intent, slot)
    draft.commands[intent][slot] = list(choices.values())
    name = quoted(gone) if isinstance(gone, Value) else f"a range of {quoted(slot)}"
    _remove(draft, name, lambda meaning: meaning.intent == intent and _says(meaning, slot, key))


def remove_take(draft: Draft, take_id: str) -> None:
    take = find_take(draft.takes, take_id)
    draft.takes.remove(take)
    draft.label = "Deleted a take" + "".join(f" of {quoted(m.intent)}" for m in take.meanings[:1])


def label_take(draft: Draft, take_id: str, meanings: Sequence[Meaning]) -> None:
    """Somebody has listened to it, so it is no longer shown as doubtful."""
    take = find_take(draft.takes, take_id)
    if take.problem:
        raise SluError(take.problem)
    draft.takes[draft.takes.index(take)] = take.meaning(meanings).changed(checked=True)
    draft.label = "Confirmed a take" if tuple(meanings) == take.meanings else "Changed what a take means"


def find_take(takes: Iterable[Take], take_id: str) -> Take:
    for take in takes:
        if take.id == take_id:
            return take
    raise SluError("that take has been deleted")


def clean_name(typed: str) -> str:
    """One spelling, whichever keyboard it came from."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not name:
        raise SluError("a name cannot be empty")
    if len(name) > LONGEST_NAME:
        raise SluError(f"a name may have {LONGEST_NAME} characters, and this has {len(name):,}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise SluError("a name cannot hold control characters")
    return name


def quoted(name: object) -> str:
    """Isolated, so that a right-to-left name does not reorder the sentence around it."""
    return f"“\u2068{name}\u2069”"


def _new_name(typed: str, taken: Iterable[str], kind: str) -> str:
    if (name := clean_name(typed)) in taken:
        raise SluError(f"there is already {kind} called {quoted(name)}")
    return name


def _slots(draft: Draft, intent: str) -> Slots:
    if intent not in draft.commands:
        raise SluError(f"there is no longer a command called {quoted(intent)}")
    return draft.commands[intent]


def _choices(draft: Draft, intent: str, slot: str) -> list[Choice]:
    if slot not in _slots(draft, intent):
        raise SluError(f"{quoted(intent)} no longer has a detail called {quoted(slot)}")
    return draft.commands[intent][slot]


def _renamed(named: Mapping[str, T], old: str, new: str) -> dict[str, T]:
    return {new if name == old else name: item for name, item in named.items()}


def _says(meaning: Meaning, slot: str, key: str) -> bool:
    return slot in meaning.slots and value_key(meaning.slots[slot]) == key


def _relabel(draft: Draft, changed: Callable[[Meaning], Meaning]) -> None:
    draft.takes = [take.meaning(map(changed, take.meanings)) for take in draft.takes]


def _remove(draft: Draft, name: str, is_gone: Callable[[Meaning], bool]) -> None:
    before = len(draft.takes)
    draft.takes = [take for take in draft.takes if not any(map(is_gone, take.meanings))]
    lost = before - len(draft.takes)
    draft.label = f"Removed {name}" + (f" and {lost:,} take{'s' * (lost > 1)}" if lost else "")
