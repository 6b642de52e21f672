"""Undoing a change, and putting back what was removed from an import."""

import json

from slu._apps.teach.commands import following
from slu._apps.teach.edits import apply_rename, drop_choice, leave_out
from slu._apps.teach.history import Change
from slu._apps.teach.imports import LEFT_OUT_FILE
from slu._apps.teach.names import choice_title, quoted
from slu._apps.teach.takes import digest
from slu._apps.teach.transaction import as_bytes, as_text
from slu._apps.teach.workbook import Draft
from slu._errors import SluError
from slu._grammar.commands import (
    beyond,
    choice_key,
    commands_from_json,
    commands_of,
    merged,
)


def undo(draft: Draft, change_id: str) -> None:
    """Undoing is itself a change, so it can be undone too. What is undone already is left as it is."""
    history = draft.workbook.history
    if (change := history.changes().get(change_id)) is None:
        raise SluError("that is too old to undo, or has been made final")
    if change_id in history.undone():
        return
    if change.rename:
        apply_rename(draft, change.rename.inverse())
    else:
        _revert(draft, change)
    label = change.label.partition(": ")[2] if change.undoes else change.label
    draft.label = f"{'Redone' if change.label.startswith('Undone') else 'Undone'}: {label}"
    draft.undoes = change_id


def put_back(draft: Draft, intent: str, slot: str | None = None, key: str | None = None) -> None:
    """An imported value, or a whole imported command with the card and the takes that went with it."""
    draft.label = f"Put back {quoted(intent) if key is None else choice_title(json.loads(key))}"
    if slot is not None:
        drop_choice(draft.wanted.left_out, intent, slot, key)
    elif intent in (left_out := draft.workbook.imports.left_out()):
        leave_out(draft, set(left_out) - {intent})
    changes = reversed(draft.workbook.history.changes().values())
    if removal := next((change for change in changes if _left_out_by(change, intent, slot, key)), None):
        records = draft.records()
        for line in removal.lines:
            if line.before and line.section != "left_out":
                records[line.section].setdefault(line.id, line.before)
        draft.restore(records)


def _revert(draft: Draft, change: Change) -> None:
    records, read, before = draft.records(), draft.workbook.files.read, draft.wanted.commands
    if any(records[line.section].get(line.id) != line.after for line in change.lines) or any(
        digest(as_text(read(name))) != mark for name, (_, mark) in change.files.items()
    ):
        raise SluError("that has been changed again since; undo the later change first")
    for line in change.lines:
        entries = [(key, text) for key, text in records[line.section].items() if key != line.id]
        if line.before is not None:
            entries.insert(line.place, (line.id, line.before))
        records[line.section] = dict(entries)
    draft.restore(records)
    restored = {line.id for line in change.lines if line.section == "takes"}
    if len(restored) == len(change.lines):
        later = draft.wanted.renames[change.renames :]
        draft.takes = [
            take.meaning(following(later, each) for each in take.meanings) if take.id in restored else take
            for take in draft.takes
        ]
    heard = commands_of(each for take in draft.takes if take.id not in restored for each in take.meanings)
    if beyond(
        heard,
        merged(
            draft.wanted.commands,
            beyond(draft.workbook.allowed(), before),
            draft.workbook.imported().outline.commands,
        ),
    ):
        raise SluError("that has takes now, so it cannot be undone; rename or remove it instead")
    draft.files = {name: as_bytes(content) for name, (content, _) in change.files.items()}


def _left_out_by(change: Change, intent: str, slot: str | None, key: str | None) -> bool:
    """Whether it changed the list of what is left out, at a time when this was not yet in the list."""
    if slot is None:
        old = change.files.get(LEFT_OUT_FILE)
        return old is not None and intent not in json.loads(as_bytes(old[0]) or "[]")
    lines = (line for line in change.lines if (line.section, line.id) == ("left_out", intent))
    olds = (commands_from_json({intent: json.loads(line.before or "{}")})[intent] for line in lines)
    return any(key not in set(map(choice_key, old.get(slot, []))) for old in olds)
