"""Using the console in real Chromium, whose microphone plays recordings. Tests and the benchmark share it."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile
from playwright.sync_api import Browser, Locator, Page, Playwright

from slu._types import SAMPLE_RATE, Samples, Seconds

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_HISS = 3e-4
_REACTION: Seconds = 1.5
"""From pressing the button to speaking, with time to read the prompt."""


class FakeMicrophone:
    """Chromium reads the file anew each time that a page opens the microphone."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "microphone.wav"
        self.will_hear([])

    def will_hear(self, clips: Iterable[Samples], gap: Seconds = 3.0) -> None:
        pieces: list[Samples] = [np.zeros(round(_REACTION * SAMPLE_RATE), np.float32)]
        pieces += [
            piece for clip in clips for piece in (clip, np.zeros(round(gap * SAMPLE_RATE), np.float32))
        ]
        samples = np.concatenate(pieces)
        hiss = np.random.default_rng(0).normal(0, _HISS, len(samples)) * (len(pieces) > 1)
        soundfile.write(self.path, np.clip(samples + hiss, -1, 1), SAMPLE_RATE, "PCM_16")

    def launch(self, playwright: Playwright, *flags: str) -> Browser:
        fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={self.path}%noloop"]
        return playwright.chromium.launch(executable_path=CHROMIUM, args=[*fake, *flags])


class Visitor:
    """Finds everything by its role and name, as a screen reader would."""

    def __init__(self, page: Page, microphone: FakeMicrophone) -> None:
        self.page, self.microphone = page, microphone

    def button(self, name: str, *, exact: bool = True) -> Locator:
        return self.page.get_by_role("button", name=name, exact=exact)

    def go(self, view: str) -> None:
        self.page.get_by_role("navigation").get_by_role("link", name=view).click()
        self.page.get_by_role("heading", name=view, level=1).wait_for()

    def add_command(self, intent: str, sentence: str = "") -> None:
        self.page.get_by_label("New command").fill(intent)
        self.page.get_by_label("What you say (optional)").fill(sentence)
        self.page.keyboard.press("Enter")
        self.page.get_by_role("heading", name=intent, exact=True).wait_for()

    def prompt(self) -> str:
        return self.page.locator("#prompt .intent").inner_text()

    def say(self, *clips: Samples, button: str = "Record") -> None:
        """Returns once the page has stopped listening."""
        self.microphone.will_hear(clips)
        self.button(button).click()
        self.page.locator(".speak[aria-pressed=true]").wait_for()
        self.page.locator(".speak[aria-pressed=true]").wait_for(state="detached")

    def wait_until_ready(self) -> None:
        self.page.get_by_role("banner").get_by_text("Ready", exact=True).wait_for()
