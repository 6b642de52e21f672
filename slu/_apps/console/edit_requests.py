"""The changes that the page may ask for. Each names what it changes, so an old tab overwrites nothing."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from slu._apps.console.service import ConsoleService
from slu._apps.console.wire import Sent, SentMeaning
from slu._apps.teach import edits
from slu._apps.teach.changes import Draft
from slu._apps.teach.commands import Choice, choice_key, number_range, prompted_values, typed_values
from slu._apps.teach.imports import check_ranges
from slu._apps.teach.settings import SETTINGS_FILE, Settings
from slu._corpus.cells import value_of
from slu._errors import SluError


class CommandEdit(Sent):
    do: Literal["add command", "remove command", "put back command"]
    intent: str


class Rename(Sent):
    """A value if `key` is given, else a slot if that is, else the command."""

    do: Literal["rename"]
    intent: str
    slot: str | None = None
    key: str | None = None
    name: str


class AddValues(Sent):
    do: Literal["add values"]
    intent: str
    slot: str
    typed: str = ""
    range: dict[str, int | float] | None = None


class RemoveValues(Sent):
    """The whole slot, unless `key` is given."""

    do: Literal["remove values"]
    intent: str
    slot: str
    key: str | None = None


class TeachForm(Sent):
    do: Literal["teach form"]
    intent: str
    form: int = Field(ge=0)


class RemoveImport(Sent):
    do: Literal["remove import"]
    name: str


class RemoveTake(Sent):
    do: Literal["remove take"]
    take: str


class LabelTake(Sent):
    do: Literal["label take"]
    take: str
    meaning: SentMeaning | None


class Choose(Sent):
    do: Literal["choose"]
    settings: dict[str, Any]


Edit = (
    CommandEdit
    | Rename
    | AddValues
    | RemoveValues
    | TeachForm
    | RemoveImport
    | RemoveTake
    | LabelTake
    | Choose
)
EDITS: TypeAdapter[Edit] = TypeAdapter(Annotated[Edit, Field(discriminator="do")])


def apply_edit(service: ConsoleService, draft: Draft, edit: Edit) -> None:
    match edit:
        case CommandEdit():
            _edit_command(service, draft, edit)
        case Rename():
            _rename(service, draft, edit)
        case AddValues():
            choices: list[Choice] = [number_range(edit.range)] if edit.range else [*typed_values(edit.typed)]
            check_ranges({edit.intent: {edit.slot: choices}}, service.workbook.settings.language)
            edits.add_values(draft, edit.intent, edit.slot, choices)
        case RemoveValues(key=None):
            edits.remove_slot(draft, edit.intent, edit.slot)
        case RemoveValues(key=str(key)):
            edits.remove_value(draft, edit.intent, edit.slot, key)
        case TeachForm():
            forms = service.outline().forms.get(edit.intent, [])
            if edit.form >= len(forms):
                raise SluError("the imports no longer have that command")
            form = forms[edit.form]
            draft.commands[edit.intent] = {slot: [*prompted_values(form[slot])] for slot in form}
            draft.label = f"Added {edits.quoted(edit.intent)} to the commands to record"
        case RemoveImport():
            service.imports.remove(draft, edit.name)
        case RemoveTake():
            edits.remove_take(draft, edit.take)
        case LabelTake():
            edits.label_take(draft, edit.take, [edit.meaning.meaning()] if edit.meaning else [])
        case Choose():
            old = service.workbook.settings
            settings = Settings.model_validate(old.model_dump() | edit.settings)
            if settings.language != old.language:
                check_ranges(draft.commands, service.imports.read(settings.language).language)
            draft.files[SETTINGS_FILE] = f"{settings.model_dump_json(indent=2)}\n".encode()


def _edit_command(service: ConsoleService, draft: Draft, edit: CommandEdit) -> None:
    left_out = set(service.imports.left_out())
    if edit.do == "add command":
        edits.add_command(draft, edit.intent)
    elif edit.do == "put back command":
        service.imports.leave_out(draft, left_out - {edit.intent})
        draft.label = f"Put back {edits.quoted(edit.intent)}"
    else:
        edits.remove_command(draft, edit.intent)
        if edit.intent in service.outline().forms:
            service.imports.leave_out(draft, left_out | {edit.intent})


def _rename(service: ConsoleService, draft: Draft, edit: Rename) -> None:
    imported = service.outline().forms
    listed = (
        choice for forms in imported.values() for form in forms for choice in form.get(edit.slot or "", [])
    )
    if edit.key in map(choice_key, listed) if edit.key else edit.intent in imported:
        raise SluError("that name comes from an import; change it at the source, and import it again")
    if edit.slot is None:
        edits.rename_command(draft, edit.intent, edit.name)
    elif edit.key is None:
        edits.rename_slot(draft, edit.intent, edit.slot, edit.name)
    else:
        edits.rename_value(draft, edit.slot, edit.key, value_of(edit.name.strip()))
