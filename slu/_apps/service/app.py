"""The HTTP application."""

from collections.abc import Iterable
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response

from slu._apps.service.access import Access
from slu._apps.service.examples_route import examples_router
from slu._apps.service.guard import Guard
from slu._apps.service.listen_route import listen_router
from slu._apps.service.pages import pages_router
from slu._apps.service.parse_route import parse_router
from slu._apps.service.replies import refuse_on_errors, reply
from slu._apps.service.service import Service

_DESCRIPTION = (
    "Spoken commands in, meanings out. If the service has a token, send 'Authorization: Bearer TOKEN'. "
    'A refusal is JSON with an "error".'
)


def create_app(service: Service, access: Access, routers: Iterable[APIRouter] = ()) -> FastAPI:
    """`routers` come first, so they may take over `GET /`. The guard covers them too."""
    # FastAPI's own pages load their scripts from the internet.
    app = FastAPI(
        title="slu",
        version=version("slu"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"description": 'Refused. The JSON\'s "error" gives the cause.'}},
    )
    app.add_middleware(Guard, access, service.limits)
    refuse_on_errors(app)
    for router in (*routers, parse_router(service), examples_router(service), listen_router(service)):
        app.include_router(router)
    app.include_router(pages_router(access))

    @app.get("/health")
    async def health(request: Request) -> Response:
        """200 once the service is ready, with or without a model. This alone needs no token.

        With the token, `model` gives its `intents` and a `version` that rises at each reload, or is null,
        and `problem` says why the files on the disk could not be loaded.
        """
        if not access.admits(request):
            return reply({"status": "ok"})
        holder = service.holder
        model = holder.model and {"intents": holder.model.intents, "version": holder.version}
        return reply({"status": "ok", "model": model, "problem": holder.problem})

    return app
