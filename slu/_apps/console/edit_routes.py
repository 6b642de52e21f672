"""The routes that change the folder, and undo changes."""

import asyncio
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, SecretStr

from slu._apps.console.edit_requests import EDITS, Choose, apply_edit
from slu._apps.console.service import ConsoleService
from slu._apps.console.state import imported_state
from slu._apps.console.wire import Sent
from slu._apps.service.replies import reply
from slu._apps.teach.changes import Draft
from slu._errors import SluError

_DISCARDED = "review"
"""Stands for the id of a change, when utterances were deleted from the review queue."""


class _Items(Sent):
    ids: list[str] | None = None


class _Home(Sent):
    url: str
    token: SecretStr = Field(min_length=1)


def add_edit_routes(router: APIRouter, service: ConsoleService) -> None:
    @router.post("/console/edit")
    async def edit(request: Request) -> Response:
        asked = EDITS.validate_json(await request.body())
        answer = await asyncio.to_thread(_change, service, lambda draft: apply_edit(service, draft, asked))
        if isinstance(asked, Choose):
            await asyncio.to_thread(service.review.trim)
            if asked.settings.get("review") is False:
                answer = await asyncio.to_thread(_discard, service, None)
        return reply(answer)

    @router.post("/console/undo/{change_id}")
    def undo(change_id: str) -> Response:
        if change_id == _DISCARDED:
            service.review.restore()
            return reply({"label": "Brought back"})
        label = service.workbook.undo(change_id)
        service.tutor.nudge()
        return reply({"label": f"Undone: {label}"})

    @router.delete("/console/changes")
    def make_final() -> Response:
        service.workbook.forget_changes(list(service.workbook.history.changes()))
        return reply({"label": "Deleted takes are gone for good"})

    @router.post("/console/learn")
    def learn(afresh: bool = False) -> Response:
        service.tutor.nudge(afresh=afresh)
        return reply({})

    @router.post("/console/discard")
    def discard(items: _Items) -> Response:
        return reply(_discard(service, items.ids))


def add_import_routes(router: APIRouter, service: ConsoleService) -> None:
    @router.get("/console/imports")
    def imported() -> Response:
        return reply(imported_state(service))

    @router.post("/console/imports/file")
    async def import_file(request: Request, name: str) -> Response:
        content, language = await request.body(), service.workbook.settings.language
        return reply(
            await asyncio.to_thread(
                _change, service, lambda draft: service.imports.add(draft, name, content, language)
            )
        )

    @router.post("/console/imports/home")
    def import_home(home: _Home) -> Response:
        """With the token that was typed, never the service's own, which must not go to a typed address."""
        from slu._apps.home_assistant.importing import read_home_assistant

        if not (token := home.token.get_secret_value().strip()):
            raise SluError("Home Assistant needs a token")
        language = service.workbook.settings.language
        templates = read_home_assistant(home.url.strip(), language, token=token)
        return reply(_change(service, lambda draft: service.imports.add_home(draft, templates, language)))


def _change(service: ConsoleService, edit: Callable[[Draft], None]) -> dict[str, Any]:
    with service.workbook.editing() as draft:
        edit(draft)
    service.tutor.nudge()
    return {"label": draft.label, "undo": draft.change_id}


def _discard(service: ConsoleService, item_ids: list[str] | None) -> dict[str, Any]:
    count = service.review.discard(item_ids)
    return {"label": f"Deleted {count:,} utterance{'s' * (count > 1)}", "undo": _DISCARDED} if count else {}
