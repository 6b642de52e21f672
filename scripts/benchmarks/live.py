"""Measure live listening with a model learned from barista.

python scripts live CORPORA MODEL
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

import slu
from slu._audio.audio import load_audio
from slu._audio.endpointer import PAUSE
from slu._types import SAMPLE_RATE, Samples, Seconds

BLOCK = SAMPLE_RATE // 20
"""As a microphone delivers them."""
PARTS = ("stream", "talk", "hour")


def clips_of(examples: Sequence[slu.Example]) -> list[Samples]:
    return [load_audio(example.audio) for example in examples if example.audio]


class Feed:
    """Clips joined into one stream of small blocks. It runs at full speed, on a simulated real-time clock.

    Work advances that clock by its CPU time, so other programs on the machine do not count.
    """

    def __init__(self, clips: Iterable[Samples]) -> None:
        self.samples = np.concatenate(list(clips))
        self.position: Seconds = 0.0
        self._backlog: Seconds = 0.0
        self._handed_over = 0.0

    def __iter__(self) -> Iterator[Samples]:
        for start in range(0, len(self.samples), BLOCK):
            self.position, self._handed_over = (start + BLOCK) / SAMPLE_RATE, time.process_time()
            yield self.samples[start : start + BLOCK]
            self._backlog = max(0.0, self.delay() - BLOCK / SAMPLE_RATE)

    def delay(self) -> Seconds:
        """Since a microphone would have given the latest block, counting earlier work that ran over."""
        return self._backlog + time.process_time() - self._handed_over


def measure_stream(model: slu.Model, examples: Sequence[slu.Example], decoder: str | None) -> None:
    clips, golds = clips_of(examples), [example.meanings[0] for example in examples]
    files = [model.parse(clip, SAMPLE_RATE, decoder=decoder).meaning for clip in clips]
    ends = np.cumsum([len(clip) for clip in clips]) / SAMPLE_RATE
    heard: list[list[slu.Meaning | None]] = [[] for _ in clips]
    feed, delays, waits = Feed(clips), [], []
    for result in slu.listen(model, feed, decoder=decoder):
        assert result.start is not None and result.end is not None
        delays.append(feed.delay())
        waits.append(feed.position - result.end)
        heard[int(np.searchsorted(ends, (result.start + result.end) / 2))].append(result.meaning)
    print(f"{len(clips)} clips in a stream of {ends[-1] / 60:.0f} minutes")
    print(f"  right as files: {np.mean([a == b for a, b in zip(files, golds, strict=True)]):.1%}")
    print(f"  one result, and right: {np.mean([a == [b] for a, b in zip(heard, golds, strict=True)]):.1%}")
    print(f"  clips by their number of results: {dict(sorted(Counter(map(len, heard)).items()))}")
    median, slow = 1000 * np.percentile(delays, [50, 95])
    print(f"  from the endpoint to the result: median {median:.1f} ms, 95th percentile {slow:.1f} ms")
    print(f"  the endpoint waits {PAUSE:g} s after speech: {np.median(waits):.2f} s after a result's `end`")


def measure_talk(model: slu.Model, clips: Sequence[Samples], phrase: str | None, decoder: str | None) -> None:
    """Talk without a break is cut into long utterances; with pauses it gives more chances to err."""
    for name, gap in (("without pauses", 0.0), ("with a pause after each sentence", 1.5)):
        feed = Feed(np.pad(clip, (0, round(gap * SAMPLE_RATE))) for clip in clips)
        hours = len(feed.samples) / SAMPLE_RATE / 3600
        print(f"{60 * hours:.1f} minutes of unrelated talk, {name}")
        for wake in (None, phrase) if phrase else (None,):
            results = list(slu.listen(model, [feed.samples], decoder=decoder, wake=wake))
            accepts = sum(result.understood and result.intent != wake for result in results)
            line = f"{accepts} false accepts in {len(results)} utterances, {accepts / hours:.1f} an hour"
            wakes = sum(result.understood for result in results) - accepts
            print(
                f"  wake phrase {wake}: {line}; {wakes} false wakes" if wake else f"  no wake phrase: {line}"
            )


def measure_hour(model: Path, clips: Sequence[Samples], minutes: int, decoder: str | None) -> None:
    """The command itself, on commands that follow each other all the time."""
    command = [
        sys.executable,
        "-m",
        "slu",
        "listen",
        str(model),
        "--stdin",
        *(["--decoder", decoder] if decoder else []),
    ]
    process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    seconds, megabytes = 0.0, []
    for clip in cycle(clips):
        process.stdin.write((clip * 32767).astype("<i2").tobytes())
        seconds += len(clip) / SAMPLE_RATE
        megabytes.append(process.memory_info().rss / 1e6)
        if seconds >= 60 * minutes:
            break
    cpu = sum(process.cpu_times()[:2])
    process.communicate()
    quarters = ", ".join(f"{quarter.max():.0f}" for quarter in np.array_split(np.array(megabytes), 4))
    print(
        f"{minutes} minutes through `slu listen --stdin`: {cpu / seconds:.1%} of one core, start-up included"
    )
    print(f"  peak memory in each quarter: {quarters} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds barista/ and unrelated/")
    parser.add_argument("model", type=Path)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--wake", help="an intent to try as the wake phrase; needs a model with several")
    parser.add_argument("--decoder")
    parser.add_argument("--minutes", type=int, default=60)
    options = parser.parse_args()
    model = slu.Model.load(options.model)
    commands = slu.read_examples(options.corpora / "barista/test.jsonl")
    if "stream" in options.only:
        measure_stream(model, commands, options.decoder)
    if "talk" in options.only:
        talk = clips_of(slu.read_examples(options.corpora / "unrelated/test.jsonl"))
        measure_talk(model, talk, options.wake, options.decoder)
    if "hour" in options.only:
        measure_hour(options.model, clips_of(commands), options.minutes, options.decoder)
