"""Time the console in real Chromium, from an empty folder to a right spoken answer and a correction.

    python scripts console              three typed commands, and the demo's synthetic speech
    python scripts console TRAIN TEST   five commands of three recorded takes

TRAIN and TEST hold one speaker's commands, as do arabic/one-speaker-{train,test}.jsonl. Speech plays in real
time as the browser's microphone, and text is typed at five letters a second. The server is timed too.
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
from functools import partial
from pathlib import Path

import psutil
from console_driver import FakeMicrophone, Visitor
from playwright.sync_api import sync_playwright

import slu
from slu._audio.audio import load_audio
from slu._resources import resource_folder
from slu._types import Samples, Seconds

COMMANDS, TAKES = 5, 3
TYPED = [
    ("play", "play some {genre}", "jazz, classical", "test/021"),
    ("stop", "be quiet please", "", "test/017"),
    ("blinds", "open the [bedroom] blinds", "", "test/001"),
]
"""Each command's name, its sentence, the values of its detail, and a clip that says it."""
UNTAUGHT = "test/009"
TYPED_GOAL: Seconds = 30
RECORDED_GOAL: Seconds = 180
CORRECTION_GOAL: Seconds = 3
CORRECTION = "a correction takes effect"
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


def type_commands(user: Visitor, waits: Waits) -> None:
    keyboard = user.page.keyboard
    for intent, sentence, values, _ in TYPED:
        user.page.get_by_label("New command").press_sequentially(intent, delay=KEY_MILLISECONDS)
        keyboard.press("Tab")
        keyboard.type(sentence, delay=KEY_MILLISECONDS)
        with waits.timing("a command is added"):
            keyboard.press("Enter")
            user.page.get_by_role("heading", name=intent, exact=True).wait_for()
        if values:
            user.page.get_by_label("Values, with commas").press_sequentially(values, delay=KEY_MILLISECONDS)
            with waits.timing("values are added"):
                keyboard.press("Enter")
                user.page.get_by_role("dialog").wait_for(state="hidden")


def record_commands(user: Visitor, takes: dict[str, list[Samples]], waits: Waits) -> None:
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


def answer(user: Visitor, clip: Samples, waits: Waits) -> str | None:
    speak(user, clip, "Speak", waits)
    with waits.timing("an answer comes"):
        user.button("That was no command").wait_for()
    understood = user.page.locator(".result .prompt .intent")
    return understood.inner_text() if understood.count() else None


def correct(user: Visitor, intent: str, waits: Waits) -> None:
    user.button("It meant…").click()
    user.page.get_by_role("dialog").get_by_label("Command").select_option(intent)
    with waits.timing(CORRECTION):
        user.button("Learn this").click()
        user.page.get_by_role("region", name="Result").get_by_text("Learned.").wait_for()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path, nargs="?")
    parser.add_argument("test", type=Path, nargs="?")
    arguments = parser.parse_args()
    if arguments.test:
        train, test = clips_by_intent(arguments.train), clips_by_intent(arguments.test)
        intents = [intent for intent in train if len(train[intent]) >= TAKES and intent in test][:COMMANDS]
        teach = partial(record_commands, takes={intent: train[intent][:TAKES] for intent in intents})
        trials, goal = {intent: test[intent][0] for intent in intents}, RECORDED_GOAL
        untaught = next(clips[0] for name, clips in test.items() if name not in intents)
    else:
        teach, goal = partial(type_commands), TYPED_GOAL
        trials = {intent: load_audio(resource_folder("audio") / f"{clip}.ogg") for intent, *_, clip in TYPED}
        untaught = load_audio(resource_folder("audio") / f"{UNTAUGHT}.ogg")
    waits, right_at = Waits(list), []

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        microphone = FakeMicrophone(Path(scratch))
        page = microphone.launch(playwright).new_context(permissions=["microphone"]).new_page()
        page.set_default_timeout(1000 * RECORDED_GOAL)
        user, began = Visitor(page, microphone), time.perf_counter()
        with serving(Path(scratch) / "home", waits) as (url, server):
            with waits.timing("the page loads"):
                page.goto(url)
                page.get_by_label("New command").wait_for()
            teach(user, waits=waits)
            with waits.timing("it has learned"):
                user.go("Try")
                user.wait_until_ready()
            for intent, clip in trials.items():
                if answer(user, clip, waits) == intent:
                    right_at.append(time.perf_counter() - began)
            heard = answer(user, untaught, waits)
            correct(user, next(intent for intent in reversed(trials) if intent != heard), waits)
            cpu = sum(server.cpu_times()[:2])

    first = f"{right_at[0]:.0f} s" if right_at else "never"
    print(f"First right answer: {first} (goal: {goal} s). Right: {len(right_at)} of {len(trials)}.")
    print(f"The server used {cpu:.1f} s of CPU. The longest wait until:")
    for name, seconds in waits.items():
        print(f"  {max(seconds):5.1f} s  {name}" + f" (goal: {CORRECTION_GOAL} s)" * (name == CORRECTION))
    sys.exit(not right_at or right_at[0] > goal or waits[CORRECTION][0] > CORRECTION_GOAL)
