"""Running as an add-on: what the service learns from Home Assistant's supervisor, and what it tells it."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx

from slu._errors import SluError

TOKEN_VARIABLE = "SUPERVISOR_TOKEN"
_PATIENCE = 30  # Seconds.

_log = logging.getLogger("slu")


class Supervisor:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self.token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not self.token:
            raise SluError(f"--supervisor is for an add-on, which is given its token in {TOKEN_VARIABLE}")
        self.home_url = f"{self._url}/core"
        """The supervisor passes this on to Home Assistant."""
        self._hostname, options = self._ask("addons/self/info", "hostname", "options")
        self.min_confidence: float | None = options.get("min_confidence")
        self.wyoming_fallback: str | None = options.get("wyoming_fallback") or None
        (self.home_address,) = self._ask("core/info", "ip_address")
        """Where Home Assistant's own connections come from."""
        found = socket.getaddrinfo(urlsplit(self._url).hostname, None, type=socket.SOCK_STREAM)
        self.addresses = frozenset(str(address[0]) for *_, address in found)
        """Where ingress's requests come from. Ingress is the supervisor's proxy for logged-in users."""

    @asynccontextmanager
    async def announcing(self, wyoming_port: int) -> AsyncIterator[None]:
        """Home Assistant then offers to add the Wyoming service."""
        message = {"service": "wyoming", "config": {"uri": f"tcp://{self._hostname}:{wyoming_port}"}}
        try:
            await asyncio.to_thread(self._ask, "discovery", message=message)
        except SluError as error:
            _log.warning("%s; add Wyoming Protocol by hand, with the host %s", error, self._hostname)
        yield

    def _ask(self, path: str, *fields: str, message: object = None) -> list[Any]:
        try:
            answer = httpx.request(
                "POST" if message else "GET",
                f"{self._url}/{path}",
                json=message,
                headers={"authorization": f"Bearer {self.token}"},
                timeout=_PATIENCE,
                trust_env=False,  # The token must not go to a proxy.
            )
            if not answer.is_success:
                raise SluError(
                    f"{self._url}: refused /{path} with {answer.status_code} {answer.reason_phrase}"
                )
            return [answer.json()["data"][field] for field in fields]
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SluError(f"{self._url}: cannot be reached: {error}") from None
        except (ValueError, LookupError, TypeError):
            raise SluError(f"{self._url}: does not answer as Home Assistant's supervisor does") from None
