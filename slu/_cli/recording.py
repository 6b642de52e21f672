"""Prompting for takes, one after another."""

import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from slu._apps.live.devices import Device
from slu._apps.live.microphone import muted_advice, record
from slu._apps.teach.commands import following
from slu._apps.teach.hearing import hear_take
from slu._apps.teach.take_edits import add_take, find_take
from slu._apps.teach.workbook import Workbook
from slu._audio.endpointer import Endpointer
from slu._cli.console import printable
from slu._cli.live_output import meaning_text
from slu._cli.meter import meter_line, metered
from slu._cli.questions import ask, confirm
from slu._example import Example
from slu._meaning import Meaning
from slu._types import SAMPLE_RATE, Samples, Seconds


@dataclass
class Recorder:
    workbook: Workbook
    console: Console
    device: Device
    speaker: str | None
    pause: Seconds
    renames: int
    """How many renames there had been when the prompts were planned. The page may make more."""

    def run(self, prompts: Sequence[Meaning]) -> None:
        """Save a take of each prompt, unless it is skipped or the speaker finishes early."""
        self.console.print(
            "Say what each line means, as you will say it in use. Keep to the same word for\n"
            "a value each time. A take ends when you stop speaking, and is saved at once."
        )
        last: tuple[Meaning, str] | None = None
        done = 0
        while done < len(prompts) or last:
            finished = done == len(prompts)
            if finished:
                choice = ask("\nThat was the last. Enter goes on, r redoes it:").casefold() or "q"
            else:
                self._show(f"{done + 1}/{len(prompts)}", prompts[done])
                redo = "r redoes the last, " if last else ""
                choice = ask(f"  Enter records, {redo}s skips, q finishes:").casefold()
            if choice == "q":
                return
            if choice == "r" and last:
                self._show("again", last[0])
                ask("  Enter records:")
                if (samples := self._take()) is not None:
                    last = last[0], self._save(samples, *last)
            elif choice == "s" and not finished:
                done += 1
            elif choice == "" and (samples := self._take()) is not None:
                last = prompts[done], self._save(samples, prompts[done])
                done += 1

    def _take(self) -> Samples | None:
        cutter = Endpointer(pause=self.pause)
        with closing(record(self.device)) as blocks, meter_line(self.console) as line:
            shown = metered(blocks, line, lambda: "hearing you" if cutter.hearing_speech else "speak now")
            take = hear_take(shown, cutter)
        if take.fault is None:
            return take.samples
        warning = f"{muted_advice(self.device)}." if take.muted else f"That take was {take.fault}"
        self.console.print(Text(f"  {printable(warning)}", "yellow"))
        return (
            take.samples if take.samples is not None and confirm("  Keep it anyway?", default=False) else None
        )

    def _show(self, place: str, meaning: Meaning) -> None:
        meaning = following(self.workbook.wanted.renames[self.renames :], meaning)
        self.console.print(Text.assemble("\n", (f"{place}  ", "dim"), meaning_text(meaning)))

    def _save(self, samples: Samples, meaning: Meaning, replacing: str | None = None) -> str:
        """The new take's id."""
        example = Example(meanings=(meaning,), speaker=self.speaker)
        key = uuid.uuid4().hex[:16]
        self.workbook.change(
            lambda draft: add_take(draft, example, samples, replacing=replacing, renames=self.renames, id=key)
        )
        take = find_take(self.workbook.takes(), key)
        done = f"{'replaced by' if replacing else 'saved'} {take.record['audio'].removeprefix('clips/')}"
        self.console.print(Text(f"  {done} ({len(samples) / SAMPLE_RATE:.1f} s)", "green"))
        return take.id
