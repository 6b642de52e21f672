"""Who may use the service: the token, the names that it answers to, and the pages that may call it."""

import hmac
import socket
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from slu._errors import SluError

SHORTEST_TOKEN = 16  # Too many to guess at any rate of requests.
MAKE_TOKEN = 'python3 -c "import secrets; print(secrets.token_hex(16))"'


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()
    """Further host names by which clients reach the service."""
    ingress: frozenset[str] = frozenset()
    """The addresses of a proxy that has logged its users in. If there are any, nobody else is let in."""

    def __post_init__(self) -> None:
        if self.token is None:
            if self.names:
                raise SluError("--allow-host lets others in, so it needs a token: set SLU_TOKEN")
        elif len(self.token) < SHORTEST_TOKEN or not all("!" <= character <= "~" for character in self.token):
            raise SluError(
                f"the token must have at least {SHORTEST_TOKEN} ASCII characters and no space; "
                f"this makes one: {MAKE_TOKEN}"
            )

    def knows_host(self, host: str) -> bool:
        """A name that is not ours may have been pointed here by a web page's owner. An address cannot be."""
        name = _host_name(host)
        try:
            return bool(ip_address(name))
        except ValueError:
            machine = socket.gethostname()
            # Anybody on the network can answer for these, which only a token makes harmless.
            own = (machine, f"{machine.partition('.')[0]}.local") if self.token else ()
            return bool(name) and name in map(_host_name, ("localhost", *own, *self.names))

    def is_token(self, offered: str) -> bool:
        return self.token is not None and _same(offered.strip(), self.token)

    def admits(self, connection: HTTPConnection) -> bool:
        if self.token is None:
            return True
        scheme, _, offered = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(offered)
        name, value = self.cookie()
        return _same(connection.cookies.get(name, ""), value)

    def cookie(self) -> tuple[str, str]:
        """A browser's pass. Cookies ignore ports, so each token has a name of its own."""
        key = (self.token or "").encode()
        name, value = (hmac.new(key, use, "sha256").hexdigest() for use in (b"name", b"browser"))
        return f"slu-{name[:6]}", value


def is_from_elsewhere(connection: HTTPConnection) -> bool:
    """Whether a browser sent this for a page that is not ours. Following a link to here is harmless."""
    headers = connection.headers
    if "origin" in headers:
        return headers["origin"].lower().partition("://")[2] != headers.get("host", "").lower()
    follows_link = connection.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not follows_link


def _host_name(host: str) -> str:
    try:
        return (urlsplit(f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
