"""Listening sockets and certificates, refused with a cause before anything slow is loaded."""

import os
import socket
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import TypeAlias

from slu._errors import SluError

Network: TypeAlias = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Address:
    family: socket.AddressFamily
    host: str
    """In numbers."""
    port: int

    @classmethod
    def find(cls, host: str, port: int) -> "Address":
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise SluError(f"{host!r} is not an address; give one such as 127.0.0.1 or 0.0.0.0") from error
        family, *_, place = min(found)  # IPv4 first.
        return cls(family, str(place[0]), port)

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.host).is_loopback

    def listen(self) -> socket.socket:
        try:
            return socket.create_server((self.host, self.port), family=self.family)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            raise SluError(f"cannot listen on port {self.port} of {self.host}: {cause}") from error


def allowed_networks(written: Sequence[str]) -> list[Network]:
    try:
        return [ip_network(name.strip(), strict=False) for names in written for name in names.split(",")]
    except ValueError as error:
        raise SluError(f"--wyoming-allow takes 192.168.1.5 or 192.168.1.0/24, but {error}") from error


def is_allowed(host: str, networks: Sequence[Network]) -> bool:
    """If no network is named, only this computer is allowed."""
    address = ip_address(host)
    return any(address in network for network in networks) if networks else address.is_loopback


def place_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path | None = None
    """None if the certificate's file holds it too."""

    def __post_init__(self) -> None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            files = " and ".join(str(path) for path in (self.certificate, self.key) if path)
            wanted = "needs a PEM certificate and its key, with no passphrase"
            raise SluError(
                f"{files}: {wanted if isinstance(error, ssl.SSLError) else error.strerror}"
            ) from error
