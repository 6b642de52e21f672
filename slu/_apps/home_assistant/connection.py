"""Home Assistant's WebSocket API."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from socket import create_connection
from typing import Any
from urllib.parse import SplitResult, urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from slu._errors import SluError
from slu._files import read_text
from slu._types import Seconds

TOKEN_VARIABLE = "SLU_HOME_ASSISTANT_TOKEN"
_NEEDS_TOKEN = "Home Assistant needs an administrator's long-lived access token, from Profile > Security"
_SCHEMES = {"http": ("ws", 80), "https": ("wss", 443), "ws": ("ws", 80), "wss": ("wss", 443)}
_PATIENCE = 30
"""The seconds to wait for each answer."""
_LARGEST_MESSAGE = 64 * 2**20
"""Bytes. The states of ten thousand entities take about a tenth of this."""


class RefusalError(SluError):
    """Home Assistant answered a command with an error."""


class Connection:
    def __init__(self, socket: ClientConnection, address: str, patience: Seconds) -> None:
        self._socket, self._address, self._numbers = socket, address, count(1)
        self._patience, self._has_news = patience, False

    def log_in(self, token: str) -> None:
        if self._receive(self._patience).get("type") != "auth_required":
            raise SluError(f"{self._address}: does not answer as Home Assistant does")
        self._socket.send(json.dumps({"type": "auth", "access_token": token}))
        if self._receive(self._patience).get("type") != "auth_ok":
            raise SluError(f"{self._address}: refused the token; make a new one under Profile > Security")

    def ask(self, command: str, **arguments: Any) -> Any:
        self._socket.send(json.dumps({"id": next(self._numbers), "type": command, **arguments}))
        while (answer := self._receive(self._patience)).get("type") == "event":
            self._has_news = True
        if answer.get("success"):
            return answer["result"]
        if (code := answer["error"]["code"]) == "unauthorized":
            raise RefusalError(f"{self._address}: only an administrator's token may use {command}")
        advice = "; it needs version 2024.4 or later" if code == "unknown_command" else ""
        raise RefusalError(f"{self._address}: refused {command}{advice}")

    def wait_for_news(self, longest: Seconds, settling: Seconds) -> None:
        """Wait for an event, unless one has come since the last wait, and then for the events to pause."""
        deadline = time.monotonic() + longest
        with suppress(TimeoutError):
            self._receive(settling if self._has_news else longest)
            while time.monotonic() < deadline:
                self._receive(settling)
        self._has_news = False

    def _receive(self, patience: Seconds) -> dict[str, Any]:
        return dict(json.loads(self._socket.recv(patience)))


@contextmanager
def connected(url: str, token: str, patience: Seconds = _PATIENCE) -> Iterator[Connection]:
    """A connection that is logged in. Any failure inside the block becomes a `SluError`."""
    parts, token = _split(url), token.strip()
    # An add-on reaches Home Assistant under /core. Any other path is that of a page that the user had open.
    path = "/core/websocket" if parts.path.rstrip("/") == "/core" else "/api/websocket"
    if not token:
        raise SluError(_NEEDS_TOKEN)
    scheme, port = _SCHEMES[parts.scheme]
    silent = logging.Logger("websockets", logging.CRITICAL)  # At DEBUG the library logs the token.
    try:
        # Given a socket, the library follows no redirect, so the token goes to this address alone.
        with (
            create_connection((parts.hostname, parts.port or port), patience) as line,
            connect(
                f"{scheme}://{parts.netloc}{path}",
                sock=line,
                open_timeout=patience,
                max_size=_LARGEST_MESSAGE,
                logger=silent,
            ) as socket,
        ):
            connection = Connection(socket, url, patience)
            connection.log_in(token)
            yield connection
    except TimeoutError:
        raise SluError(f"{url}: gave no answer in {patience:g} s") from None
    except OSError as error:
        raise SluError(f"{url}: cannot be reached: {error.strerror or error}") from None
    except WebSocketException as error:
        raise SluError(f"{url}: no Home Assistant answered: {str(error).replace(token, '...')}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SluError(f"{url}: does not answer as Home Assistant does") from None


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        is_sound = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise SluError("Home Assistant's address must be like http://homeassistant.local:8123")
    if "@" in parts.netloc or parts.query:
        raise SluError(f"give Home Assistant's address alone, and put the token in {TOKEN_VARIABLE}")
    return parts


def has_environment_token() -> bool:
    return any(os.environ.get(name, "").strip() for name in (TOKEN_VARIABLE, f"{TOKEN_VARIABLE}_FILE"))


def environment_token() -> str:
    token, file = os.environ.get(TOKEN_VARIABLE, ""), os.environ.get(f"{TOKEN_VARIABLE}_FILE")
    if not token.strip() and file:
        try:
            token = read_text(file)
        except SluError:  # Its message has the name, which may be the token itself.
            raise SluError(f"{TOKEN_VARIABLE}_FILE names no file that can be read") from None
    if not token.strip():
        advice = f"put it in {TOKEN_VARIABLE}, or name its file in {TOKEN_VARIABLE}_FILE"
        raise SluError(f"{_NEEDS_TOKEN}; {advice}")
    return token.strip()
