"""Home Assistant's WebSocket API."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from socket import create_connection
from typing import Any
from urllib.parse import SplitResult, urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from slu._errors import SluError
from slu._files import read_text

TOKEN_VARIABLE = "SLU_HOME_ASSISTANT_TOKEN"
_NEEDS_TOKEN = "Home Assistant needs an administrator's long-lived access token, from Profile > Security"
_SCHEMES = {"http": ("ws", 80), "https": ("wss", 443), "ws": ("ws", 80), "wss": ("wss", 443)}
_PATIENCE = 30
"""Seconds, for each answer."""
_LARGEST_MESSAGE = 64 * 2**20
"""Bytes. The states of ten thousand entities take about a tenth of this."""


class Connection:
    def __init__(self, socket: ClientConnection, address: str) -> None:
        self._socket, self._address, self._numbers = socket, address, count(1)

    def log_in(self, token: str) -> None:
        if self._receive().get("type") != "auth_required":
            raise SluError(f"{self._address}: does not answer as Home Assistant does")
        self._socket.send(json.dumps({"type": "auth", "access_token": token}))
        if self._receive().get("type") != "auth_ok":
            raise SluError(f"{self._address}: refused the token; make a new one under Profile > Security")

    def ask(self, command: str, **arguments: Any) -> Any:
        self._socket.send(json.dumps({"id": next(self._numbers), "type": command, **arguments}))
        answer = self._receive()
        if answer.get("success"):
            return answer["result"]
        if (code := answer["error"]["code"]) == "unauthorized":
            raise SluError(f"{self._address}: only an administrator's token can list the exposed entities")
        advice = "; it needs version 2024.4 or later" if code == "unknown_command" else ""
        raise SluError(f"{self._address}: refused {command}{advice}")

    def _receive(self) -> dict[str, Any]:
        return dict(json.loads(self._socket.recv(_PATIENCE)))


@contextmanager
def connected(url: str, token: str | None = None) -> Iterator[Connection]:
    """Logged in with `token`, or if None the environment's. Whatever fails inside becomes a `SluError`."""
    parts, token = _split(url), _token() if token is None else token.strip()
    if not token:
        raise SluError(_NEEDS_TOKEN)
    scheme, port = _SCHEMES[parts.scheme]
    silent = logging.Logger("websockets", logging.CRITICAL)  # At DEBUG the library logs the token.
    try:
        # Given a socket, the library follows no redirect, so the token goes to this address alone.
        with (
            create_connection((parts.hostname, parts.port or port), _PATIENCE) as line,
            connect(
                f"{scheme}://{parts.netloc}/api/websocket",
                sock=line,
                open_timeout=_PATIENCE,
                max_size=_LARGEST_MESSAGE,
                logger=silent,
            ) as socket,
        ):
            connection = Connection(socket, url)
            connection.log_in(token)
            yield connection
    except TimeoutError:
        raise SluError(f"{url}: gave no answer in {_PATIENCE} s") from None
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


def _token() -> str:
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
