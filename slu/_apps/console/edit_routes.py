"""The routes that change the folder, and undo changes.

The page names each request by `?request=`. One that is sent again gets the same answer, and is done once.
"""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import ConfigDict, Field, SecretStr, validate_call

from slu._apps.console.service import ConsoleService
from slu._apps.console.wire import Sent, SentMeaning, answer_to
from slu._apps.service.replies import reply
from slu._apps.teach import edits, take_edits, undoing
from slu._apps.teach.imports import HOME_ASSISTANT_FILE
from slu._apps.teach.workbook import Draft
from slu._errors import SluError
from slu._templates.library_file import Stored, write_stored

RequestName = Annotated[str | None, Query(alias="request", max_length=40)]


def _label_take(draft: Draft, take: str, meaning: SentMeaning | None) -> None:
    take_edits.label_take(draft, take, [meaning.meaning()] if meaning else [])


_EDITS: dict[str, Callable[..., None]] = {
    "add command": edits.add_command,
    "remove command": edits.remove_command,
    "put back command": undoing.put_back,
    "add sentence": edits.add_sentence,
    "remove sentence": edits.remove_sentence,
    "add values": edits.add_values,
    "remove values": edits.remove_values,
    "rename": edits.rename,
    "teach form": edits.teach_form,
    "remove import": edits.remove_import,
    "choose": edits.choose,
    "remove take": take_edits.remove_take,
    "label take": _label_take,
}
"""By the request's "do". Its other keys are the function's arguments, and are checked against their types."""
_checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))


class _Items(Sent):
    ids: list[str] | None = None


class _Home(Sent):
    url: str
    token: SecretStr = Field(min_length=1)


def add_edit_routes(router: APIRouter, service: ConsoleService) -> None:
    checked_edits = {name: _checked(function) for name, function in _EDITS.items()}

    def change(edit: Callable[[Draft], object], request: str | None) -> Response:
        made = service.change(edit, request)
        if made and not service.workbook.settings.review:
            service.review.discard(None, made.id)
        service.review.trim()
        return reply(answer_to(made))

    @router.post("/console/edit")
    def edit(asked: Annotated[dict[str, Any], Body()], request: RequestName = None) -> Response:
        if (function := checked_edits.get(str(asked.pop("do", "")))) is None:
            raise SluError(f'"do" must be one of: {", ".join(_EDITS)}')
        return change(lambda draft: function(draft, **asked), request)

    @router.post("/console/undo/{change_id}")
    def undo(change_id: str, request: RequestName = None) -> Response:
        if not change_id.isdecimal():
            if not service.review.restore(change_id):
                raise SluError("those utterances are back already, or gone for good")
            return reply({"label": "Brought back"})
        answer = change(lambda draft: undoing.undo(draft, change_id), request)
        service.review.restore(change_id)
        return answer

    @router.delete("/console/changes")
    def make_final(until: str | None = None) -> Response:
        """`until` is the newest change that the page showed. Those made since can still be undone."""
        changes = service.workbook.history.changes()
        service.workbook.make_final([key for key in changes if until is None or key <= until])
        return reply({"label": "Deleted takes are gone for good"})

    @router.post("/console/learn")
    def learn(afresh: bool = False) -> Response:
        service.tutor.nudge(afresh=afresh)
        return reply({})

    @router.post("/console/discard")
    def discard(items: _Items, request: RequestName = None) -> Response:
        name = f"review-{request or service.review.version}"
        count = service.review.discard(items.ids, name)
        return reply(
            {"label": f"Deleted {count:,} utterance{'s' * (count > 1)}", "undo": name} if count else {}
        )

    @router.post("/console/imports/file")
    async def import_file(upload: Request, name: str, request: RequestName = None) -> Response:
        content = await upload.body()
        return await asyncio.to_thread(change, lambda draft: edits.add_import(draft, name, content), request)

    @router.post("/console/imports/home")
    def import_home(home: _Home, request: RequestName = None) -> Response:
        """With the token that was typed, never the service's own, which must not go to a typed address."""
        from slu._apps.home_assistant.importing import read_home_assistant

        if not (token := home.token.get_secret_value().strip()):
            raise SluError("Home Assistant needs a token")
        templates = read_home_assistant(home.url.strip(), service.workbook.settings.language, token=token)
        content = write_stored(Stored(templates)).encode()
        return change(lambda draft: edits.add_import(draft, HOME_ASSISTANT_FILE, content), request)
