"""The connection to an MQTT broker, which is made again whenever it breaks."""

import logging
import ssl
import sys
import threading
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from slu._apps.actions.action import Job
from slu._errors import SluError
from slu._types import Seconds

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEPALIVE = 10  # Seconds. Until a dead connection is noticed, commands vanish into it.
_LONGEST_RETRY = 2
_log = logging.getLogger("slu")


def _cause(error: BaseException | None) -> str:
    """paho gives this callback no error, but it calls it while handling one, so the cause can be found."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({error.verify_message}); see ca_file"
    if isinstance(error, ssl.SSLError):
        return f"did not agree on TLS ({error.reason}); check that its port is for mqtts://"
    return "cannot be reached"


class Broker:
    def __init__(
        self, url: str, username: str | None = None, password: str | None = None, ca_file: Path | None = None
    ) -> None:
        parts = urlsplit(url if "://" in url else f"mqtt://{url}")
        if parts.scheme not in _PORTS or not parts.hostname:
            raise SluError("the broker's address is like mqtt://localhost:1883, or mqtts:// for TLS")
        if ca_file and parts.scheme != "mqtts":
            raise SluError("a ca_file goes with an address that starts with mqtts://")
        self._address = parts.hostname, parts.port or _PORTS[parts.scheme]
        self._name = "the broker at {}:{}".format(*self._address)
        self._connected = threading.Event()
        self._trouble: str | None = None
        self._closing = False
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if username := username or unquote(parts.username or ""):
            client.username_pw_set(username, password or unquote(parts.password or "") or None)
        if parts.scheme == "mqtts":
            try:
                client.tls_set_context(ssl.create_default_context(cafile=ca_file))
            except OSError as error:
                raise SluError(f"{ca_file}: cannot be read as a PEM certificate") from error
        client.reconnect_delay_set(1, _LONGEST_RETRY)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._on_answer(reason)
        client.on_connect_fail = lambda *_: self._on_trouble(_cause(sys.exception()))
        client.on_disconnect = lambda *_: self._on_trouble(self._trouble or "has gone")

    def open(self) -> None:
        self._client.connect_async(*self._address, _KEEPALIVE)
        self._client.loop_start()

    def close(self) -> None:
        self._closing = True
        self._client.disconnect()
        self._client.loop_stop()

    def job(self, topic: str, text: str, timeout: Seconds, shown: str) -> Job:
        deadline = time.monotonic() + timeout

        def publish() -> None:
            # At QoS 0, and not retained: anything more may be delivered again, or hours later.
            if self._connected.wait(deadline - time.monotonic()):
                sent = self._client.publish(topic, text)
                sent.wait_for_publish(timeout)
                if sent.is_published():
                    return
            raise SluError(f"{self._name} {self._trouble or 'does not answer'}; the message was dropped")

        return Job(f"publish {shown}", publish, self._name, patience=None)

    def _on_answer(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._on_trouble(f"refuses the connection: {reason}")
        else:
            self._trouble = None
            self._connected.set()

    def _on_trouble(self, trouble: str) -> None:
        self._connected.clear()
        if trouble != self._trouble and not self._closing:
            _log.warning("%s %s; trying again", self._name, trouble)
        self._trouble = trouble
