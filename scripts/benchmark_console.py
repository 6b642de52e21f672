"""Time the console from an empty folder to a right answer: five commands of three takes, in real Chromium.

    python scripts/benchmark_console.py TRAIN TEST

Both hold one speaker's commands, as do arabic/one-speaker-{train,test}.jsonl. The recordings play
in real time as the browser's microphone, and names are typed at five letters a second.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from console_driver import FakeMicrophone, Visitor
from playwright.sync_api import sync_playwright

import slu
from slu._audio.audio import load_audio
from slu._types import Samples, Seconds

COMMANDS, TAKES = 5, 3
GOAL: Seconds = 180
LONGEST_WAIT: Seconds = 5
KEY_MILLISECONDS = 200


class Waits(defaultdict[str, list[Seconds]]):
    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self[name].append(time.perf_counter() - began)


def clips_by_intent(path: Path) -> dict[str, list[Samples]]:
    clips = defaultdict(list)
    for example in slu.read_examples(path):
        if example.audio and len(example.meanings) == 1:
            clips[example.meanings[0].intent].append(load_audio(example.audio, example.start, example.end))
    return clips


@contextmanager
def serving(folder: Path, waits: Waits) -> Iterator[tuple[str, psutil.Popen]]:
    server = psutil.Popen(
        [sys.executable, "-m", "slu", "serve", folder, "--port", "0"], stderr=subprocess.PIPE
    )
    try:
        with waits.timing("the server starts"):
            found = (re.search(r"http://[\d.:]+\d", line.decode()) for line in server.stderr)
            url = next(filter(None, found))[0]
        yield url, server
    finally:
        server.terminate()
        server.communicate()


def speak(user: Visitor, clip: Samples, button: str, waits: Waits) -> None:
    """Returns when the page has noticed the closing pause."""
    user.microphone.will_hear([clip])
    with waits.timing("the microphone opens"):
        user.button(button).click()
        user.page.locator("[data-phase=listening], [data-phase=hearing]").wait_for()
    user.page.locator("[data-phase=opening], [data-phase=idle]").wait_for()


def teach(user: Visitor, takes: dict[str, list[Samples]], waits: Waits) -> None:
    for intent in takes:
        user.page.get_by_label("New command").press_sequentially(intent, delay=KEY_MILLISECONDS)
        with waits.timing("a command is added"):
            user.page.keyboard.press("Enter")
            user.page.get_by_role("heading", name=intent, exact=True).wait_for()
    user.go("Record")
    while any(takes.values()):
        if not (left := takes[user.prompt()]):
            user.button("Skip").click()  # It wants more takes of words that it confuses.
            continue
        speak(user, left.pop(), "Record", waits)
        with waits.timing("a take is saved"):
            user.page.locator(".speak[aria-pressed=true]").wait_for(state="detached")
    with waits.timing("it learns, after the last take"):
        user.go("Try")
        user.wait_until_ready()


def answer(user: Visitor, clip: Samples, waits: Waits) -> str | None:
    speak(user, clip, "Speak", waits)
    with waits.timing("an answer comes"):
        user.button("That was no command").wait_for()
    understood = user.page.locator(".result .prompt .intent")
    return understood.inner_text() if understood.count() else None


def correct(user: Visitor, waits: Waits) -> None:
    with waits.timing("a correction takes effect"):
        user.button("That was no command").click()
        user.page.get_by_role("region", name="Result").get_by_text("Learned").wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    arguments = parser.parse_args()
    train, test = clips_by_intent(arguments.train), clips_by_intent(arguments.test)
    intents = [intent for intent in train if len(train[intent]) >= TAKES and intent in test][:COMMANDS]
    waits, right_at = Waits(list), []

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        microphone = FakeMicrophone(Path(scratch))
        page = microphone.launch(playwright).new_context(permissions=["microphone"]).new_page()
        page.set_default_timeout(1000 * GOAL)
        user, began = Visitor(page, microphone), time.perf_counter()
        with serving(Path(scratch) / "home", waits) as (url, server):
            with waits.timing("the page loads"):
                page.goto(url)
                page.get_by_label("New command").wait_for()
            teach(user, {intent: train[intent][:TAKES] for intent in intents}, waits)
            for intent in intents:
                if answer(user, test[intent][0], waits) == intent:
                    right_at.append(time.perf_counter() - began)
            answer(user, next(clips[0] for name, clips in test.items() if name not in intents), waits)
            correct(user, waits)
            cpu = sum(server.cpu_times()[:2])

    first = f"{right_at[0]:.0f} s" if right_at else "never"
    print(f"First right answer: {first} (goal: {GOAL} s). Right: {len(right_at)} of {len(intents)}.")
    print(f"The server used {cpu:.1f} s of CPU. The longest wait until (goal: {LONGEST_WAIT} s):")
    for name, seconds in waits.items():
        print(f"  {max(seconds):5.1f} s  {name}")
    sys.exit(not right_at or right_at[0] > GOAL or max(map(max, waits.values())) > LONGEST_WAIT)


if __name__ == "__main__":
    main()
