"""What a person may do to the commands and imports. Takes follow their command, slot or value.

Each edit names what it changes, so a tab that is out of date overwrites nothing.
"""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from slu._apps.teach.commands import Rename, following, renamed, typed_values
from slu._apps.teach.imports import FOLDER, HOME_ASSISTANT_FILE, LEFT_OUT_FILE
from slu._apps.teach.names import LONGEST_NAME, choice_title, clean_name, quoted
from slu._apps.teach.prompts import prompted_values
from slu._apps.teach.sentences import SLOT, check_ranges, read_sentence, slots_in
from slu._apps.teach.settings import SETTINGS_FILE, chosen_settings, write_settings
from slu._apps.teach.workbook import Draft
from slu._corpus.cells import value_of
from slu._corpus.limits import MOST_SLOTS
from slu._corpus.meanings import is_value
from slu._errors import SluError
from slu._grammar.commands import (
    Choice,
    Commands,
    FreeText,
    Slots,
    beyond,
    choice_from_json,
    choice_key,
    distinct,
    holds,
    is_broad,
    merged,
)
from slu._meaning import Meaning, value_key

MOST_COMMANDS = 1_000
MOST_VALUES = 2_000
_INLINE_RANGE = re.compile(r"\{(-?\d{1,10})\.\.(-?\d{1,10})(?:,(\d{1,10}))?:([^{}]+)\}")
_UNSAFE_IN_A_NAME = re.compile(r'[<>:"/\\|?*]|^\.')


def add_command(draft: Draft, intent: str, sentence: str = "") -> None:
    intent = _new_intent(draft, intent, draft.wanted.commands)
    if len(draft.wanted.commands) >= MOST_COMMANDS:
        raise SluError(f"there may be {MOST_COMMANDS:,} commands at most")
    draft.wanted.commands[intent] = {}
    if sentence.strip():
        add_sentence(draft, intent, sentence)
    draft.label = f"Added {quoted(intent)}"


def remove_command(draft: Draft, intent: str, imported: bool | None = None) -> None:
    """Imported sentences go too if `imported`. By default they go only if the command has no card."""
    has_card = draft.wanted.commands.pop(intent, None) is not None
    draft.wanted.sentences.pop(intent, None)
    if (not has_card if imported is None else imported) and intent in _imported(draft):
        leave_out(draft, {*draft.workbook.imports.left_out(), intent})
    _remove_takes(draft, quoted(intent), lambda meaning: meaning.intent == intent)


def add_sentence(draft: Draft, intent: str, sentence: str, replacing: str | None = None) -> None:
    """A slot that it names takes the values that it has in other commands, if it has none here."""
    slots = _card(draft, intent)
    for low, high, step, slot in _INLINE_RANGE.findall(sentence):
        add_values(draft, intent, slot, range={"from": int(low), "to": int(high), "step": int(step or 1)})
    sentence = _INLINE_RANGE.sub(r"{\4}", clean_name(sentence, "a sentence"))
    sentence = SLOT.sub(lambda slot: f"{{{clean_name(slot[1])}}}", sentence)
    for slot in slots_in([sentence]):
        if ":" in slot:
            raise SluError(f"write only a detail's name between braces, as in {{room}}, not {{{slot}}}")
        if slot not in slots and any(slot in others for others in draft.wanted.commands.values()):
            add_values(draft, intent, slot)
    if not any(map(str.isalnum, sentence)):
        raise SluError("a sentence needs at least one word")
    read_sentence(sentence)
    for other, own in draft.wanted.sentences.items():
        if other != intent and not SLOT.search(sentence) and sentence.casefold() in map(str.casefold, own):
            raise SluError(f"that is already the sentence of {quoted(other)}")
    own = [sentence if old == replacing else old for old in draft.wanted.sentences.get(intent, [])]
    draft.wanted.sentences[intent] = list(dict.fromkeys([*own, sentence]))
    draft.label = f"{'Changed a sentence of' if replacing else 'Added a sentence to'} {quoted(intent)}"


def remove_sentence(draft: Draft, intent: str, sentence: str) -> None:
    _keep_sentences(draft, intent, lambda other: other != sentence)
    draft.label = f"Removed a sentence of {quoted(intent)}"


def add_values(
    draft: Draft,
    intent: str,
    slot: str,
    typed: str = "",
    range: dict[str, int | float] | None = None,
    free_text: bool = False,
    replacing: str | None = None,
) -> None:
    """A new slot that is given no values takes those that it has in other commands."""
    slots = _card(draft, intent)
    slot = slot if slot in slots else clean_name(slot)
    choices: list[Choice] = [clean_name(v) if isinstance(v, str) else v for v in typed_values(typed)]
    choices += [choice_from_json(range)] if range else [FreeText()] * free_text
    if slot not in slots and len(slots) >= MOST_SLOTS:
        raise SluError(f"a command can have {MOST_SLOTS} details at most")
    if not choices and slot not in slots:
        choices = [choice for others in draft.wanted.commands.values() for choice in others.get(slot, [])]
    if not choices:
        raise SluError(f"name the values of {quoted(slot)}, with commas between")
    if free_text and slot not in slots_in(draft.wanted.sentences.get(intent, [])):
        raise SluError(f"free text needs a typed sentence with {{{slot}}} in it; add the sentence first")
    check_ranges({intent: {slot: choices}}, draft.workbook.settings.language)
    label = f"Added to {quoted(slot)}" if slot in slots else f"Added {quoted(slot)} to {quoted(intent)}"
    slots[slot] = distinct([*slots.get(slot, []), *choices])
    if len(slots[slot]) > MOST_VALUES:
        raise SluError(f"a detail can have {MOST_VALUES:,} values at most; use a range for numbers")
    if replacing and replacing not in map(choice_key, choices):
        remove_values(draft, intent, slot, replacing)
        label = (draft.label or "").replace("Removed", "Changed", 1).replace(" and ", ", and deleted ", 1)
    draft.label = label


def remove_values(
    draft: Draft, intent: str, slot: str, key: str | None = None, keep_imported: bool = False
) -> None:
    """One value or range, or else the whole slot. With `keep_imported`, an import of it is still obeyed.

    Its takes go too: without the value, their words for it would be learned as meaning nothing.
    """
    wanted = draft.wanted
    imported = [] if keep_imported else _imported(draft).get(intent, {}).get(slot, [])
    known = distinct([*wanted.commands.get(intent, {}).get(slot, []), *imported])
    if not (gone := [choice for choice in known if key in (None, choice_key(choice))]):
        raise SluError(f"{quoted(intent)} no longer has that")
    drop_choice(wanted.commands, intent, slot, key)
    left = wanted.commands.get(intent, {}).get(slot, [])
    if not left:
        _keep_sentences(draft, intent, lambda sentence: slot not in slots_in([sentence]))
    if listed := [choice for choice in gone if choice_key(choice) in map(choice_key, imported)]:
        wanted.left_out = merged(wanted.left_out, {intent: {slot: listed}})
    elif imported and not any(map(is_broad, gone)) and any(holds(imported, each) for each in gone):  # type: ignore[arg-type]
        raise SluError("that is part of an imported range; remove the range, and add a narrower one")

    def says_it(meaning: Meaning) -> bool:
        value = meaning.slots.get(slot)
        return (
            meaning.intent == intent
            and slot in meaning.slots
            and holds(gone, value)
            and not holds(left, value)
        )

    _remove_takes(draft, quoted(slot) if key is None else choice_title(gone[0]), says_it)


def rename(draft: Draft, intent: str, name: str, slot: str | None = None, key: str | None = None) -> None:
    """A value if `key` is given, else a slot if that is, else the command."""
    if slot is None:
        apply_rename(draft, Rename(None, None, intent, clean_name(name)))
    elif key is None:
        apply_rename(draft, Rename(intent, None, slot, clean_name(name)))
    else:
        apply_rename(draft, Rename(None, slot, key, value_key(value_of(clean_name(name)))))


def apply_rename(draft: Draft, rename: Rename) -> None:
    wanted, (intent, slot, old, new) = draft.wanted, rename
    if old == new:
        return
    _check_renamable(draft, rename)
    if slot is not None:
        homes = [slots for slots in wanted.commands.values() if slot in slots]
        keys = {choice_key(choice) for slots in homes for choice in slots[slot] if not is_broad(choice)}
        if old not in keys:
            raise SluError(f"{quoted(slot)} no longer has that value")
        if new in keys:
            raise SluError(f"{quoted(slot)} already has the value {choice_title(json.loads(new))}")
        for slots in homes:
            slots[slot] = [json.loads(new) if choice_key(choice) == old else choice for choice in slots[slot]]
        old, new = json.loads(old), json.loads(new)
    elif intent is not None:
        if old not in _card(draft, intent):
            raise SluError(f"{quoted(intent)} no longer has a detail called {quoted(old)}")
        _check_new(new, wanted.commands[intent], "a detail")
        wanted.commands[intent] = renamed(wanted.commands[intent], old, new)
        if own := wanted.sentences.get(intent):
            if set(new) & set("{}:"):
                raise SluError(
                    "a detail that stands in a sentence cannot have a brace or a colon in its name"
                )
            wanted.sentences[intent] = [each.replace(f"{{{old}}}", f"{{{new}}}") for each in own]
    else:
        _card(draft, old)
        _new_intent(draft, new, [*wanted.commands, *_imported(draft)], old)
        wanted.commands, wanted.sentences = (
            renamed(wanted.commands, old, new),
            renamed(wanted.sentences, old, new),
        )
    wanted.renames.append(rename)
    draft.takes = [take.meaning(map(rename.of, take.meanings)) for take in draft.takes]
    draft.rename, draft.label = rename, f"Renamed {quoted(old)} to {quoted(new)}"


def teach_form(draft: Draft, intent: str, form: int) -> None:
    """Add one of an imported command's sets of slots to those that are prompted for."""
    workbook = draft.workbook
    forms = workbook.imported().outline.forms.get(intent, [])
    if not 0 <= form < len(forms) or intent in workbook.imports.left_out():
        raise SluError("the imports no longer have that command")
    slots = beyond({intent: forms[form]}, draft.wanted.left_out).get(intent, {})
    asked = {
        slot: values for slot in slots if (values := list(filter(is_value, prompted_values(slots[slot]))))
    }
    draft.wanted.commands = merged(draft.wanted.commands, {intent: asked})
    draft.label = f"Added {quoted(intent)} to the commands to record"


def add_import(draft: Draft, name: str, content: bytes) -> None:
    """A file of the same name is replaced. One that could not be learned with the others is refused."""
    name = _UNSAFE_IN_A_NAME.sub("_", clean_name(name))
    if len(name.encode()) > LONGEST_NAME:
        raise SluError("the file's name is too long")
    if not content.strip():
        raise SluError(f"{name}: the file is empty")
    _change_import(draft, name, content, f"Imported {_import_title(name)}")


def remove_import(draft: Draft, name: str) -> None:
    if name not in draft.workbook.imports.names():
        raise SluError(f"{_import_title(name)} has been removed already")
    _change_import(draft, name, None, f"Removed {_import_title(name)}")


def choose(draft: Draft, settings: dict[str, Any]) -> None:
    old = draft.workbook.settings
    if (new := chosen_settings(old, settings)) != old:
        if new.language != old.language:
            check_ranges(draft.wanted.commands, draft.workbook.imports.read(new.language).templates.language)
        draft.files[SETTINGS_FILE], draft.label = write_settings(new), "Changed a setting"


def _change_import(draft: Draft, name: str, content: bytes | None, label: str) -> None:
    workbook = draft.workbook
    before = workbook.imported()
    try:
        after = workbook.imports.trial(name, content, workbook.settings.language, draft.wanted.commands)
    except SluError:
        if content is not None:
            raise
        after = before  # The other files were broken already, and can be removed in their turn.
    if lacking := [message for message in after.omissions if message not in before.omissions]:
        is_idle = content is not None and not beyond(after.outline.commands, before.outline.commands)
        more = f", and {len(lacking) - 1:,} more" if len(lacking) > 1 else ""
        label += (
            f", but {'none of it' if is_idle else 'not every sentence'} can be used yet. {lacking[0]}{more}"
        )
    draft.files[f"{FOLDER}/{name}"], draft.label = content, label


def _check_renamable(draft: Draft, rename: Rename) -> None:
    def has_it(commands: Commands) -> bool:
        if rename.slot is not None:
            choices = (choice for slots in commands.values() for choice in slots.get(rename.slot or "", []))
            return rename.old in map(choice_key, choices)
        return rename.old in (commands if rename.intent is None else commands.get(rename.intent, {}))

    if has_it(draft.workbook.imported(alone=True).outline.commands):
        raise SluError("that name comes from an import; change it at the source, and import it again")
    if (rename.intent or rename.slot) and has_it(draft.workbook.inherited()):
        raise SluError("that name is part of the starting model; change it in the model's grammar.jsgf")


def _new_intent(draft: Draft, typed: str, taken: Iterable[str], old: str | None = None) -> str:
    """The starting model's names stay tied to its commands, even after a rename or a removal."""
    _check_new(name := clean_name(typed), taken, "a command")
    if start := draft.workbook.start_receipt():
        now = following(draft.wanted.renames[start.renames :], Meaning(name)).intent
        is_former = name in start.inherited and now not in (name, old)
        if is_former or (old is not None and name in draft.workbook.inherited()):
            raise SluError(f"the starting model uses the name {quoted(name)}; choose another")
    return name


def _check_new(name: str, taken: Iterable[str], kind: str) -> None:
    if name in taken:
        raise SluError(f"there is already {kind} called {quoted(name)}")


def _card(draft: Draft, intent: str) -> Slots:
    if intent not in draft.wanted.commands and intent not in draft.workbook.imported().intents:
        raise SluError(f"there is no longer a command called {quoted(intent)}")
    return draft.wanted.commands.setdefault(intent, {})


def _imported(draft: Draft) -> Commands:
    imported = draft.workbook.imported(alone=True)
    return {intent: {} for intent in imported.intents} | imported.outline.commands


def drop_choice(commands: Commands, intent: str, slot: str, key: str | None) -> None:
    slots = commands.get(intent, {})
    slots[slot] = [choice for choice in slots.get(slot, []) if key not in (None, choice_key(choice))]
    if not slots[slot]:
        del slots[slot]


def _keep_sentences(draft: Draft, intent: str, is_kept: Callable[[str], bool]) -> None:
    sentences = draft.wanted.sentences
    sentences[intent] = list(filter(is_kept, sentences.get(intent, [])))
    if not sentences[intent]:
        del sentences[intent]


def leave_out(draft: Draft, intents: set[str]) -> None:
    draft.files[LEFT_OUT_FILE] = json.dumps(sorted(intents), ensure_ascii=False).encode() if intents else None


def _remove_takes(draft: Draft, name: str, is_gone: Callable[[Meaning], bool]) -> None:
    """A take with other candidate meanings keeps those."""
    left = ((take, [meaning for meaning in take.meanings if not is_gone(meaning)]) for take in draft.takes)
    kept = [take.meaning(meanings) for take, meanings in left if meanings or not take.meanings]
    lost, draft.takes = len(draft.takes) - len(kept), kept
    draft.label = f"Removed {name}" + (f" and {lost:,} take{'s' * (lost > 1)}" if lost else "")


def _import_title(name: str) -> str:
    return "Home Assistant" if name == HOME_ASSISTANT_FILE else quoted(name)
