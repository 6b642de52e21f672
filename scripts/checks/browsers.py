"""Check in Firefox and in WebKit what the tests check in Chromium.

    xvfb-run python scripts check-browsers report.html   a span of the report starts and stops in place
    xvfb-run python scripts check-browsers console       typing, playing, double clicks and keys work

It needs a sound output, and Debian's firefox-esr, webkit2gtk-driver and gstreamer1.0-plugins-good.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import httpx
from websockets.sync.client import connect

from slu._resources import resource_folder

PATIENCE = 120
TOLERANCE = 0.1  # Seconds

ENTER, CONTROL = "\ue007", "\ue009"
WATCH = """(() => {
    const marks = [...document.querySelectorAll(".mark")], sound = document.querySelector("audio");
    const mark = marks.find((it) => it.dataset.start > 0.5);
    window.seen = { start: Number(mark.dataset.start), end: Number(mark.dataset.end) };
    sound.addEventListener("playing", () => (seen.began ??= sound.currentTime));
    sound.addEventListener("pause", () => (seen.ended = sound.currentTime));
    mark.closest("details")?.setAttribute("open", "");
    mark.focus();
})()"""

Actions: TypeAlias = list[dict[str, Any]]
Browser: TypeAlias = tuple[Callable[[str], Any], Callable[[Actions], Any]]
"""Functions that evaluate an expression in the page, and that perform WebDriver's input actions."""


def keys(*chords: str) -> Actions:
    """The keys of each chord are held down together."""
    actions = [{"type": way, "value": key} for held in chords for way in ("keyDown", "keyUp") for key in held]
    return [{"type": "key", "id": "keys", "actions": actions}]


@contextmanager
def listening(*command: str) -> Iterator[int]:
    """Run a program on a free port, which `{}` stands for."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [word.format(port) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: is_open(port))
            yield port
        finally:
            process.terminate()


def is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.2)


@contextmanager
def firefox(address: str) -> Iterator[Browser]:
    """Through WebDriver BiDi, which needs no driver program."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        listening("firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port={}") as port,
        connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=PATIENCE) as link,
    ):

        def call(method: str, **params: object) -> Any:
            link.send(json.dumps({"id": 1, "method": method, "params": params}))
            return json.loads(link.recv(PATIENCE))["result"]

        def evaluate(code: str) -> Any:
            outcome = call("script.evaluate", expression=code, target={"context": tab}, awaitPromise=False)
            return outcome["result"].get("value")

        call("session.new", capabilities={})
        tab = call("browsingContext.create", type="tab")["context"]
        call("browsingContext.navigate", context=tab, url=address, wait="complete")
        yield evaluate, lambda actions: call("input.performActions", context=tab, actions=actions)


@contextmanager
def webkit(address: str) -> Iterator[Browser]:
    with (
        listening("WebKitWebDriver", "--port={}") as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False) as driver,
    ):

        def call(path: str, **body: object) -> Any:
            return driver.post(path, json=body).raise_for_status().json()["value"]

        session = f"/session/{call('/session', capabilities={})['sessionId']}"
        try:
            call(f"{session}/url", url=address)
            yield (
                lambda code: call(f"{session}/execute/sync", script=f"return {code}", args=[]),
                lambda actions: call(f"{session}/actions", actions=actions),
            )
        finally:
            driver.delete(session)


def plays_in_place(name: str, browser: Browser) -> bool:
    evaluate, perform = browser
    evaluate(WATCH)
    perform(keys(ENTER))
    wait_for(lambda: evaluate("'ended' in seen"))
    seen = json.loads(evaluate("JSON.stringify(seen)"))
    print(
        "{}: the span {start:.2f} to {end:.2f} s played from {began:.2f} to {ended:.2f} s".format(
            name, **seen
        )
    )
    return bool(max(abs(seen["began"] - seen["start"]), abs(seen["ended"] - seen["end"])) <= TOLERANCE)


def use_console(browser: Browser) -> None:
    """Each step waits for its outcome, so one that fails raises `TimeoutError`."""
    evaluate, perform = browser

    def find(selector: str) -> str:
        wait_for(lambda: evaluate(f"Boolean(document.querySelector({selector!r}))"))
        return f"document.querySelector({selector!r})"

    def shows(text: str) -> None:
        wait_for(lambda: evaluate(f"document.body.innerText.includes({text!r})"))

    def press(selector: str, *chords: str) -> None:
        evaluate(f"{find(selector)}.focus()")
        perform(keys(*chords))

    press("[name=intent]", *"open", "\ue004", *"open the door", ENTER)
    find('[aria-label="Remove open"]')
    press('nav [href="#try"]', ENTER)
    press("[name=text]", *"open the door", ENTER)
    shows("Understood as")
    press('nav [href="#record"]', ENTER)
    press(".takes .play", ENTER)
    find('.takes [aria-label^="Stop"]')
    wait_for(lambda: evaluate("!document.querySelector('.takes [aria-label^=Stop]')"))
    if evaluate("Boolean(document.querySelector('.notice.error'))"):
        raise RuntimeError("a take could not be played")

    evaluate(f"{(delete := find('.takes [aria-label^=Delete]'))}.scrollIntoView({{block: 'center'}})")
    box = json.loads(evaluate(f"JSON.stringify({delete}.getBoundingClientRect())"))
    move = {"type": "pointerMove", "x": round(box["x"]) + 20, "y": round(box["y"]) + 20}
    click = [{"type": way, "button": 0} for way in ("pointerDown", "pointerUp")]
    perform(
        [
            {
                "type": "pointer",
                "id": "mouse",
                "actions": [move, *click, {"type": "pause", "duration": 200}, *click],
            }
        ]
    )
    shows("Deleted a take")
    press('nav [href="#health"]', ENTER)
    shows("Every take is read again")
    perform(keys(CONTROL + "z"))
    shows("Undone: Deleted a take")
    press('nav [href="#record"]', ENTER)
    shows("3 takes")


@contextmanager
def console() -> Iterator[str]:
    """The address of a service whose folder has three takes that are no command."""
    with tempfile.TemporaryDirectory() as folder:
        clips = [resource_folder("audio") / f"test/{number:03}.ogg" for number in (1, 2, 3)]
        lines = (json.dumps({"audio": str(clip), "meanings": []}) for clip in clips)
        Path(folder, "examples.jsonl").write_text("\n".join(lines))
        Path(folder, "settings.json").write_text('{"word_model": "none"}')
        with listening(sys.executable, "-m", "slu", "serve", folder, "--port={}") as port:
            yield f"http://127.0.0.1:{port}/"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    outcomes = []
    for start in (firefox, webkit):
        if sys.argv[1] == "console":
            with console() as address, start(address) as browser:
                try:
                    use_console(browser)
                except TimeoutError:
                    print(f"{start.__name__}: the page stopped at\n{browser[0]('document.body.innerText')}")
                    raise
            print(f"{start.__name__}: the console works")
        else:
            with start(Path(sys.argv[1]).absolute().as_uri()) as browser:
                outcomes.append(plays_in_place(start.__name__, browser))
    sys.exit(not all(outcomes))
