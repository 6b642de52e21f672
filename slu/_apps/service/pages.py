"""The login page and the OpenAPI page. Neither loads anything from elsewhere."""

from pathlib import Path
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader

from slu._apps.service.access import Access
from slu._apps.service.schemas import ListenQuery

_FOLDER = Path(__file__).with_name("page_files")
_LOGGED_IN_SECONDS = 90 * 24 * 3600


def pages_router(access: Access) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True)

    def page(name: str, status: int = 200, **facts: object) -> Response:
        return HTMLResponse(templates.get_template(name).render(facts), status)

    @router.get("/")
    async def home() -> Response:
        return RedirectResponse("/docs")

    @router.get("/docs")
    async def docs(request: Request) -> Response:
        return page("docs.html", api=request.app.openapi(), listen=ListenQuery.model_json_schema())

    @router.get("/login")
    async def login_form(request: Request) -> Response:
        return page("login.html") if access.token else RedirectResponse("/", 303)

    @router.post("/login")
    async def log_in(request: Request) -> Response:
        form = parse_qs((await request.body()).decode(errors="replace"))
        if not access.is_token(form.get("token", [""])[0]):
            return page("login.html", 401, wrong=True)
        response = RedirectResponse("/", 303)
        secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
        response.set_cookie(*access.cookie(), _LOGGED_IN_SECONDS, secure=secure, httponly=True)
        return response

    @router.post("/logout")
    async def log_out() -> Response:
        response = RedirectResponse("/login", 303)
        response.delete_cookie(access.cookie()[0])
        return response

    @router.get("/login.js")
    @router.get("/service.css")
    async def page_file(request: Request) -> Response:
        return FileResponse(_FOLDER / Path(request.scope["path"]).name)

    return router
