"""`slu serve --https`: a certificate of its own, and the way in for a phone."""

import sys
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

import segno

from slu._apps.console.certificate import own_addresses, own_certificate
from slu._apps.service.sockets import Address, Tls
from slu._cli.console import say


def own_tls(folder: Path, address: Address, names: Iterable[str]) -> Tls:
    certificate = own_certificate(folder / ".https", [*_reachable(address), *names])
    say(f"A browser will warn once of the certificate. Its SHA-256 is\n  {certificate.fingerprint}")
    return Tls(certificate.path)


def invite_phones(address: Address, port: int, token: str | None) -> None:
    urls = [f"https://{f'[{host}]' if ':' in host else host}:{port}" for host in _reachable(address)]
    if urls:
        say(f"From a phone: {' or '.join(urls)}")
    # The code holds the token, so it never goes to a log.
    if urls and token and sys.stderr.isatty():
        segno.make_qr(f"{urls[0]}/login#{quote(token, safe='')}").terminal(sys.stderr, compact=True)


def _reachable(address: Address) -> list[str]:
    if ip_address(address.host).is_unspecified:
        return own_addresses()
    return [] if address.is_loopback else [address.host]
