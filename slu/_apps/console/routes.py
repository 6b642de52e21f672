"""`GET /`, and the routes under `/console` that only the page calls."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException

from slu._apps.console.edit_routes import add_edit_routes
from slu._apps.console.service import ConsoleService
from slu._apps.console.sound_routes import add_sound_routes
from slu._apps.console.state import imported_state, stamp_of_state, state_of
from slu._apps.service.replies import reply

_PAGE_FOLDER = Path(__file__).with_name("page")
# Python takes these from the system, and Windows may call a script plain text, which browsers refuse.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_REPORT_POLICY = "sandbox allow-scripts; frame-ancestors 'self'"  # The report brings the rest itself.


def console_router(service: ConsoleService) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    files = {path.name: path for path in _PAGE_FOLDER.iterdir() if path.suffix in _MEDIA_TYPES}

    @router.get("/")
    async def page() -> Response:
        return FileResponse(_PAGE_FOLDER / "index.html", media_type="text/html")

    @router.get("/console/page/{name}")
    async def page_file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name], media_type=_MEDIA_TYPES[files[name].suffix])

    @router.get("/console/state")
    def state(known: str = "", speaker: str | None = None) -> Response:
        service.tutor.watch()
        stamp = stamp_of_state(service, speaker)
        return (
            Response(status_code=204)
            if stamp == known
            else reply(state_of(service, speaker) | {"stamp": stamp})
        )

    @router.get("/console/imports")
    def imported() -> Response:
        return reply(imported_state(service.workbook))

    @router.get("/console/report")
    def report() -> Response:
        from slu._apps.report.page import write_page

        text = write_page(service.holder.require(), service.workbook.name, None, audio=True)
        headers = {"content-security-policy": _REPORT_POLICY}
        return Response(text.encode(errors="replace"), headers=headers, media_type="text/html")

    add_edit_routes(router, service)
    add_sound_routes(router, service)
    return router
