"""Sending one HTTP request. It is never retried or redirected, since the first may have had its effect."""

import ssl
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, urlsplit

import httpx

from slu._apps.actions.action import Job
from slu._apps.actions.patterns import Pattern, Payload, message
from slu._errors import SluError
from slu._result import Result
from slu._types import Seconds

_METHODS = ("POST", "PUT", "PATCH", "GET", "DELETE")


@dataclass(frozen=True)
class Webhook:
    url: Pattern
    method: str
    headers: dict[str, Pattern]
    payload: Payload

    def __post_init__(self) -> None:
        if self.method not in _METHODS:
            raise SluError(f"the method must be one of {', '.join(_METHODS)}, not {self.method!r}")
        if self.method == "GET" and self.payload is not None:
            raise SluError("a GET has no payload; put the values in its address")
        one, other = (urlsplit(self.url.fill(Result(slots=dict.fromkeys(self.url.slots(), v)))) for v in "12")
        if one.scheme not in ("http", "https") or not one.hostname or one.port == 0:
            raise SluError("a webhook's address starts with http:// or https:// and a host")
        if one.netloc != other.netloc:
            raise SluError("a value may stand in a webhook's path or query, but not in its host")
        if one.username is not None:
            raise SluError("give the user and password in an Authorization header, not in the address")

    def job(self, result: Result, timeout: Seconds) -> Job:
        url = self.url.fill(result, _escaped)
        headers = {name.lower(): value.fill(result) for name, value in self.headers.items()}
        if not all(value.isprintable() for value in headers.values()):
            raise SluError("a header would hold a line break or a control character")
        shown = f"{self.method} {self.url.fill(result, _escaped, secrets=False)}"
        body = None
        if self.method != "GET":
            body = message(self.payload, result).encode()
            shown += f" {message(self.payload, result, secrets=False)}"
            is_text = isinstance(self.payload, Pattern)
            headers.setdefault("content-type", "text/plain; charset=utf-8" if is_text else "application/json")
        return Job(shown, partial(self._send, url, headers, body, timeout), urlsplit(url).netloc)

    def _send(self, url: str, headers: dict[str, str], body: bytes | None, timeout: Seconds) -> None:
        host, encoded = (
            urlsplit(url).netloc,
            {name.encode(): value.encode() for name, value in headers.items()},
        )
        trust = ssl.create_default_context()  # The system's authorities, where httpx would use its own list.
        try:
            # As a stream, so that the answer's body is never read.
            with httpx.stream(
                self.method, url, content=body, headers=encoded, timeout=timeout, verify=trust
            ) as response:
                status = response.status_code
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise SluError(f"{host}: {error}") from error
        # 303 says that the request had its effect, and where to read about it.
        if status >= 300 and status != httpx.codes.SEE_OTHER:
            raise SluError(f"{host} answered {status} {response.reason_phrase}")


def _escaped(value: str) -> str:
    if value in (".", ".."):
        raise SluError(f"the value {value!r} would lead to another address")
    return quote(value, safe="")
