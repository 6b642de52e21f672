"""A self-signed certificate, since browsers give the microphone only to a secure page."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import ifaddr
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from slu._errors import SluError
from slu._files import write_atomically

_LIFE = timedelta(days=820)  # Apple's devices refuse more than 825.
_RENEWAL = timedelta(days=30)


@dataclass(frozen=True)
class Certificate:
    path: Path
    """Holds the key too."""
    fingerprint: str


def own_addresses() -> list[str]:
    """The IPv4 addresses at which others may reach this machine."""
    found = (
        ip_address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
    )
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]


def own_certificate(folder: Path, hosts: Iterable[str]) -> Certificate:
    """The same one each time while it will do, since a browser warns anew of each."""
    machine = socket.gethostname().partition(".")[0]
    names = [*map(_name, dict.fromkeys(["localhost", "127.0.0.1", "::1", f"{machine}.local", *hosts]))]
    path = folder / "certificate.pem"
    with suppress(OSError, ValueError, x509.ExtensionNotFound):
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(names) <= set(covered) and kept.not_valid_after_utc > datetime.now(UTC) + _RENEWAL:
            return Certificate(path, _fingerprint(kept))
    key = ec.generate_private_key(ec.SECP256R1())
    made, pem = _signed(key, names), serialization.Encoding.PEM
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise SluError(f"{folder}: cannot be written: {error.strerror}; give --tls-cert instead") from error
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_atomically(path, made.public_bytes(pem) + secret)
    path.chmod(0o600)
    return Certificate(path, _fingerprint(made))


def _signed(key: ec.EllipticCurvePrivateKey, names: list[x509.GeneralName]) -> x509.Certificate:
    """It cannot sign others, so trusting it trusts nothing more."""
    start = datetime.now(UTC) - timedelta(days=1)
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "slu")])
    return (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + _LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )


def _name(host: str) -> x509.GeneralName:
    with suppress(ValueError):
        return x509.IPAddress(ip_address(host))
    try:
        return x509.DNSName(host.encode("idna").decode())
    except ValueError as error:
        raise SluError(f"{host!r} cannot be a name in a certificate") from error


def _fingerprint(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()
