"""The gate before every route, whoever added it."""

import asyncio

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slu._apps.service.access import Access, is_from_elsewhere
from slu._apps.service.limits import Limits
from slu._apps.service.replies import refusal

_OPEN_PATHS = ("/health", "/login", "/login.js", "/service.css")
_OPEN_BODY_BYTES = 4_096
# A route that sets one of these itself keeps its own.
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; "
    "frame-ancestors 'self'; form-action 'self'; base-uri 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-frame-options": "SAMEORIGIN",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app = app
        self._access = access
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        connection = HTTPConnection(scope)
        answer = self._refusal(connection) or self._app
        if scope["type"] == "http":
            receive = self._limited(connection, receive)
        await answer(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> Response | None:
        if self._access.ingress:
            # The proxy serves the page under its own host name and a secret path, which no other site knows.
            is_proxied = connection.client is not None and connection.client.host in self._access.ingress
            return None if is_proxied else refusal(403, "open this add-on from Home Assistant")
        if not self._access.knows_host(connection.headers.get("host", "")):
            return refusal(403, "the service does not go by this name; add it with --allow-host")
        if is_from_elsewhere(connection):
            return refusal(403, "a web page from elsewhere may not use this service")
        if connection.scope["path"] in _OPEN_PATHS or self._access.admits(connection):
            return None
        if connection.scope.get("method") == "GET" and "text/html" in connection.headers.get("accept", ""):
            return RedirectResponse("/login", 303)
        message = "this needs the service's token, in the header 'Authorization: Bearer TOKEN'"
        return refusal(401, message, {"www-authenticate": "Bearer"})

    def _limited(self, connection: HTTPConnection, receive: Receive) -> Receive:
        """`receive`, refusing a body that is too large or too slow."""
        limits, clock = self._limits, asyncio.get_running_loop().time
        is_open = connection.scope["path"] in _OPEN_PATHS
        most = _OPEN_BODY_BYTES if is_open else limits.body_bytes
        deadline = clock() + (limits.idle if is_open else limits.transfer)
        size, complete = 0, False

        def check(count: int) -> None:
            if count > most:
                raise HTTPException(413, f"the body is larger than the limit of {most:,} bytes")

        async def receive_within_limits() -> Message:
            nonlocal size, complete
            if complete:
                return await receive()  # Only the news of a disconnection is still to come.
            check(int(connection.headers.get("content-length", 0)))
            try:
                async with asyncio.timeout_at(min(deadline, clock() + limits.idle)):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the body came too slowly", {"connection": "close"}) from None
            size += len(message.get("body", b""))
            complete = not message.get("more_body", False)
            check(size)
            return message

        return receive_within_limits
