import shutil
import threading
import time

import httpx
import numpy as np
import pytest
import soxr
from websockets.sync.client import connect
from written_models import HOME, model_of

from slu._apps.service.access import Access
from slu._apps.service.app import create_app
from slu._apps.service.holder import ModelHolder
from slu._apps.service.limits import Limits
from slu._apps.service.server import Server
from slu._apps.service.service import Service
from slu._apps.service.sockets import Address
from slu._audio.audio import load_audio

PATIENCE = 60


class Running:
    """The real server on a free loopback port, in a thread."""

    def __init__(self, holder, access=None, limits=None, routers=(), tls=None, beside=lambda service: ()):
        holder.refresh()
        self.holder, self.heard = holder, []
        self.service = Service(holder, limits or Limits())
        self.service.observers.append(self.heard.append)
        listener = Address.find("127.0.0.1", 0).listen()
        self.address = listener.getsockname()
        self.place = "{}:{}".format(*self.address)
        self.server = Server(self.service, create_app(self.service, access or Access(), routers), tls)
        self.thread = threading.Thread(
            target=self.server.serve_on, args=(listener, beside(self.service)), daemon=True
        )
        self.thread.start()
        # No certificates: loading them would take longer than most tests.
        self.http = httpx.Client(
            base_url=f"http://{self.place}", timeout=PATIENCE, trust_env=False, verify=False
        )

    def listen(self, query="", **options):
        return connect(f"ws://{self.place}/listen?{query}", proxy=None, open_timeout=PATIENCE, **options)

    def intent_of(self, text, **query):
        return self.http.post("/parse", json={"text": text}, params=query).raise_for_status().json()["intent"]

    def stop(self):
        self.http.close()
        self.server.should_exit = True
        self.thread.join(PATIENCE)
        assert not self.thread.is_alive()


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="session")
def pcm(demo_corpus):
    """Clips 0, 1 and 2 are a `play`, a `blinds` and a `heat`."""

    def of(number, pause=1.5, rate=16_000):
        samples = np.pad(load_audio(demo_corpus / f"test/{number:03}.ogg"), (8000, round(pause * 16_000)))
        return (soxr.resample(samples, 16_000, rate) * 32767).astype("<i2").tobytes()

    return of


@pytest.fixture(scope="session")
def home_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "model"
    model_of(HOME).save(folder)
    return folder


@pytest.fixture
def own_model(home_model, tmp_path):
    return shutil.copytree(home_model, tmp_path / "model")


@pytest.fixture(scope="session")
def demo_holder(demo_model):
    return ModelHolder(demo_model)


@pytest.fixture(scope="session")
def shared(demo_holder):
    running = Running(demo_holder)
    yield running
    running.stop()


@pytest.fixture
def demo(shared):
    shared.heard.clear()
    return shared


@pytest.fixture
def start(demo_holder, caplog):
    started = []

    def start_one(folder=None, **options):
        started.append(Running(ModelHolder(folder) if folder else demo_holder, **options))
        return started[-1]

    yield start_one
    for running in started:
        running.stop()
    assert not [record for record in caplog.get_records("call") if record.exc_info]
