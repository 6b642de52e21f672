import json
import os
import shutil
import socket
import threading
import time
import uuid
from functools import partial

import httpx
import pytest

from slu import Meaning
from slu._apps.console.routes import console_router
from slu._apps.console.service import ConsoleService
from slu._apps.service.access import Access
from slu._apps.service.app import create_app
from slu._apps.service.holder import ModelHolder
from slu._apps.service.server import Server
from slu._apps.teach import lessons
from slu._apps.teach.workbook import Workbook, wave_of
from slu._audio.audio import load_audio

PATIENCE = 120


class Console:
    """The real server on a loopback port, in a thread. It `learns` in the background only if asked."""

    def __init__(self, folder, *, learns=False, port=0, access=None, tls=None):
        self.folder, self.workbook = folder, Workbook(folder)
        holder = ModelHolder(self.workbook.model)
        holder.refresh()
        self.service = ConsoleService(self.workbook, holder)
        if learns:
            self.service.tutor.thread.start()
        listener = socket.create_server(("127.0.0.1", port))
        self.port = listener.getsockname()[1]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"
        app = create_app(self.service, access or Access(), [console_router(self.service)])
        self.server = Server(self.service, app, tls)
        self.thread = threading.Thread(target=self.server.serve_on, args=(listener,), daemon=True)
        self.thread.start()
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, verify=False)

    def state(self, **query):
        return self.http.get("/console/state", params=query).raise_for_status().json()

    def edit(self, do, **fields):
        return self.http.post("/console/edit", json={"do": do, **fields})

    def add_commands(self, commands):
        self.workbook.change(lambda draft: draft.wanted.commands.update(commands))

    def send(self, sound, intent, slots=(), **details):
        take = {"id": uuid.uuid4().hex, "meaning": intent and {"intent": intent, "slots": slots}, **details}
        query = {"take": json.dumps(take), "folder": self.service.identity}
        content = sound if isinstance(sound, bytes) else wave_of(sound)
        return self.http.post("/console/takes", params=query, content=content)

    def hears(self, said):
        """The meaning that programs get for a sentence or a recording."""
        body = {"json": {"text": said}} if isinstance(said, str) else {"content": wave_of(said)}
        result = self.http.post("/parse", params={"act": False}, **body).json()
        return Meaning(result["intent"], result["slots"]) if result.get("understood") else None

    def settled(self):
        deadline = time.monotonic() + PATIENCE
        while self.service.tutor.progress().status == "learning":
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return self.state()

    def stop(self):
        self.http.close()
        self.server.should_exit = True
        for thread in self.thread, self.service.tutor.thread:
            if thread.is_alive():
                thread.join(PATIENCE)
            assert not thread.is_alive()


@pytest.fixture(autouse=True)
def without_word_model(request, monkeypatch):
    """It is slow to load, so only the test that is about it has it."""
    monkeypatch.setattr("slu._apps.console.tutor.warm_up", lambda **_: None)
    if "word_model" not in request.node.name:
        monkeypatch.setattr(lessons, "learn", partial(lessons.learn, word_model="none"))


@pytest.fixture
def start(tmp_path, caplog):
    started = []

    def start_one(folder=None, **options):
        started.append(Console(folder or tmp_path / "home", **options))
        return started[-1]

    yield start_one
    for console in started:
        console.stop()
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
def with_model(tmp_path, demo_model):
    """A folder whose model was not learned from its takes."""
    shutil.copytree(demo_model, tmp_path / "home" / "model")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def clip(demo_corpus):
    return lambda name="test/017": load_audio(demo_corpus / f"{name}.ogg")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium, or the Firefox that SLU_TEST_FIREFOX names. Only Chromium has a file as its microphone."""
    api = pytest.importorskip("playwright.sync_api", reason="the console is driven by playwright")
    import console_driver

    firefox = os.environ.get("SLU_TEST_FIREFOX")
    if not (firefox or console_driver.CHROMIUM):
        pytest.skip("the console needs Chromium on PATH (Debian's chromium)")
    api.expect.set_options(timeout=PATIENCE * 1000)
    microphone = console_driver.FakeMicrophone(tmp_path_factory.mktemp("microphone"))
    with api.sync_playwright() as playwright:
        if firefox:
            microphone.will_hear = lambda *_: pytest.skip("Firefox's fake microphone plays only a tone")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox), microphone
            return
        # The name stands for a server elsewhere on the home's network, whose plain HTTP is not secure.
        flags = "--host-resolver-rules=MAP home.test 127.0.0.1", "--no-proxy-server"
        yield microphone.launch(playwright, *flags), microphone


@pytest.fixture
def visit(browser):
    """Open the console, and fail the test if a script fails or anything comes from elsewhere."""
    from console_driver import Visitor

    (browser, microphone), contexts, trouble = browser, [], []

    def open_page(url, beside=None, **options):
        if not beside:
            usual = {"permissions": ["microphone"]} if browser.browser_type.name == "chromium" else {}
            contexts.append(browser.new_context(**usual | {"reduced_motion": "reduce"} | options))
            contexts[-1].set_default_timeout(PATIENCE * 1000)
        page, origin = contexts[-1].new_page(), "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda m: "Content Security Policy" in m.text and trouble.append(m.text))
        page.on("request", lambda r: r.url.startswith((origin, "blob:", "data:")) or trouble.append(r.url))
        page.goto(url)
        return Visitor(page, microphone)

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble


@pytest.fixture(scope="session")
def audit():
    axe = pytest.importorskip(
        "axe_playwright_python.sync_playwright", reason="axe checks accessibility"
    ).Axe()

    def check(page):
        found = axe.run(page, options={"iframes": False, "resultTypes": ["violations"]})
        assert not found.violations_count, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check
