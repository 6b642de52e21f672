import queue
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from slu._apps.actions.dispatcher import Dispatcher
from slu._apps.actions.reading import read_actions
from slu._apps.console.certificate import own_certificate

PATIENCE = 60


@pytest.fixture
def dispatcher(tmp_path):
    def of(text, **options):
        (tmp_path / "actions.yaml").write_text(text, "utf-8")
        return Dispatcher(read_actions(tmp_path / "actions.yaml"), **options)

    return of


@pytest.fixture
def secure_site(site, tmp_path):
    """The same handler behind a self-made certificate, whose file is `certificate`."""
    made = own_certificate(tmp_path, ["127.0.0.1"])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(made.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), site.RequestHandlerClass) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.certificate = made.path
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site():
    """A web server that notes its requests. /N answers with that status, /drop not at all."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            server.requests.append((self.command, self.path, self.headers, body.decode()))
            if self.path != "/drop":
                self.send_response_only(int(self.path[1:]) if self.path[1:].isdigit() else 200)
                self.send_header("location", "/")
                self.end_headers()

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Mosquitto:
    def __init__(self, program, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.program, self.settings = program, folder / "mosquitto.conf"
        self.messages = queue.Queue()

    def start(self, anonymous="true"):
        self.settings.write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous {anonymous}\n")
        self.process = subprocess.Popen(
            [self.program, "-c", self.settings], stderr=subprocess.PIPE, text=True
        )
        assert any("running" in line for line in self.process.stderr)
        self.client = Client(CallbackAPIVersion.VERSION2)
        if anonymous == "true":
            self.client.on_message = lambda _, __, got: self.messages.put((got.topic, got.payload.decode()))
            self.client.on_subscribe = lambda *_: self.messages.put("subscribed")
            self.client.connect("127.0.0.1", self.port)
            self.client.subscribe("#")
            self.client.loop_start()
            assert self.next_message() == "subscribed"

    def next_message(self):
        return self.messages.get(timeout=PATIENCE)

    def stop(self):
        self.client.disconnect()
        self.client.loop_stop()
        with self.process:
            self.process.kill()


@pytest.fixture
def mosquitto(tmp_path):
    program = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
    if not program:
        pytest.skip("MQTT's tests need Debian's mosquitto")
    broker = Mosquitto(program, tmp_path)
    broker.start()
    yield broker
    broker.stop()
