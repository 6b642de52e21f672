"""Measure `slu serve` on loopback, as its clients see it.

    python scripts service MODEL CORPORA/barista

The corpus is a folder with test.jsonl. For a short run: --clips 5 --streams 3 --commands 1 --requests 200
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
from measuring import run_slu
from threadpoolctl import threadpool_limits
from websockets.asyncio.client import connect
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient

import slu
from slu._audio.audio import load_audio
from slu._audio.endpointer import PAUSE
from slu._templates.sentences import sentence_for
from slu._types import SAMPLE_RATE, Samples, Seconds

PARTS = ("identical", "wyoming", "streams", "memory")
HOST = "127.0.0.1"
BYTES_A_SECOND = 2 * SAMPLE_RATE
HOME_ASSISTANTS_SILENCE: Seconds = 0.7
SPEECH_RANGE_DB = 30


@dataclass(frozen=True)
class Served:
    process: psutil.Process
    http: httpx.Client
    port: int
    wyoming_port: int

    def cpu_seconds(self) -> Seconds:
        return float(sum(self.process.cpu_times()[:2]))

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 1e6)


@contextmanager
def serving(model: Path) -> Iterator[Served]:
    command = [sys.executable, "-m", "slu", "serve", str(model), "--port", "0", "--wyoming", "0"]
    environment = os.environ | {"SLU_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            wyoming_port, port = islice(_ports(process), 2)
            with httpx.Client(base_url=f"http://{HOST}:{port}", timeout=120, trust_env=False) as http:
                http.get("/health").raise_for_status()
                yield Served(psutil.Process(process.pid), http, port, wyoming_port)
        finally:
            process.terminate()
            print(process.communicate()[1], end="", file=sys.stderr)


def _ports(process: subprocess.Popen[str]) -> Iterator[int]:
    for line in process.stderr or ():
        if found := re.search(rf"{HOST}:(\d+)", line):
            yield int(found[1])
        else:
            print(line, end="", file=sys.stderr)
    sys.exit("the service did not start")


def pcm_of(samples: Samples) -> bytes:
    return bytes(np.clip(np.round(samples * 32768), -32768, 32767).astype("<i2").tobytes())


async def paced(pcm: bytes, piece: Seconds, began: float) -> AsyncIterator[bytes]:
    """Each piece when a microphone would have it, but the first at once."""
    size = round(piece * BYTES_A_SECOND)
    for start in range(0, len(pcm), size):
        await asyncio.sleep(began + start / BYTES_A_SECOND - time.monotonic())
        yield pcm[start : start + size]


def spread(delays: Sequence[Seconds]) -> str:
    median, slow, worst = 1000 * np.percentile(delays, [50, 95, 100])
    return f"median {median:.0f} ms, 95th percentile {slow:.0f} ms, worst {worst:.0f} ms"


def measure_identity(served: Served, folder: Path, clips: Sequence[Path]) -> None:
    records = [json.loads(line) for line in run_slu("parse", folder, *clips).stdout.splitlines()]
    expected = {Path(record.pop("audio")): record for record in records}
    same = sum(served.http.post("/parse", content=c.read_bytes()).json() == expected[c] for c in clips)
    print(f"POST /parse gives what slu parse gives, in every field: {same} of {len(clips)}")


def as_home_assistant_cuts(samples: Samples, silence: Seconds) -> bytes:
    """From half a second before the speech to `silence` after it, by loudness and not by slu's endpointer."""
    frame = SAMPLE_RATE // 50
    power = samples[: len(samples) // frame * frame].reshape(-1, frame).var(axis=1)
    loud = np.flatnonzero(power >= power.max() / 10 ** (SPEECH_RANGE_DB / 10))
    start, end = max(0, loud[0] * frame - SAMPLE_RATE // 2), (loud[-1] + 1) * frame
    return pcm_of(np.pad(samples, (0, SAMPLE_RATE))[start : end + round(silence * SAMPLE_RATE)])


async def transcribe(served: Served, pcm: bytes, *, live: bool) -> tuple[str, Seconds]:
    async with AsyncTcpClient(HOST, served.wyoming_port) as client:
        await client.write_event(Transcribe(language="en").event())
        await client.write_event(AudioStart(SAMPLE_RATE, 2, 1).event())
        async for piece in paced(pcm, 0.01 if live else 10, time.monotonic() if live else -np.inf):
            await client.write_event(AudioChunk(SAMPLE_RATE, 2, 1, piece).event())
        ended = time.monotonic()
        await client.write_event(AudioStop().event())
        answer = await client.read_event()
        assert answer and Transcript.is_type(answer.type), answer
        return Transcript.from_event(answer).text, time.monotonic() - ended


def measure_wyoming(served: Served, model: slu.Model, clips: Sequence[Path]) -> None:
    meanings = [model.parse(clip).meaning for clip in clips]
    expected = [sentence_for(meaning, model._parts.templates) if meaning else "" for meaning in meanings]
    for title, live in (("in real time, as Home Assistant sends it", True), ("all at once", False)):
        sounds = (as_home_assistant_cuts(load_audio(clip), HOME_ASSISTANTS_SILENCE) for clip in clips)
        texts, delays = zip(*(asyncio.run(transcribe(served, pcm, live=live)) for pcm in sounds), strict=True)
        same = sum(text == sentence for text, sentence in zip(texts, expected, strict=True))
        print(f"Wyoming, {title}: from the end of the stream to the transcript, {spread(delays)}")
        print(f"  the sentence of the whole file's meaning: {same} of {len(clips)}")


async def hold_stream(served: Served, pcm: bytes, wait: Seconds) -> list[tuple[dict[str, Any], Seconds]]:
    """Each result, and how long after its utterance's end it came."""
    await asyncio.sleep(wait)
    async with connect(f"ws://{HOST}:{served.port}/listen", proxy=None) as socket:
        began = time.monotonic()

        async def speak() -> None:
            async for piece in paced(pcm, 0.1, began + 0.1):
                await socket.send(piece)
            await socket.send('{"end": true}')

        speaking = asyncio.create_task(speak())
        arrivals = [(json.loads(answer), time.monotonic() - began) async for answer in socket]
        await speaking
    return [(record, moment - record["end"]) for record, moment in arrivals]


async def misbehave(served: Served) -> None:
    """Stall, send rubbish and leave, on both of the service's ports, until cancelled."""
    stalled = b"POST /parse HTTP/1.1\r\nhost: localhost\r\ncontent-length: 99\r\n\r\n{"
    while True:
        for port in (served.port, served.wyoming_port):
            for data in (b"", stalled, b"\xff\0 rubbish\r\n\r\n"):
                _, writer = await asyncio.open_connection(HOST, port)
                writer.write(data)
                await asyncio.sleep(0.5)
                writer.transport.abort()


def measure_streams(served: Served, model: slu.Model, clips: Sequence[Path], count: int, each: int) -> None:
    turns, gap = cycle(clips), bytes(round(PAUSE * BYTES_A_SECOND))
    streams = [b"".join(pcm_of(load_audio(c)) + gap for c in islice(turns, each)) for _ in range(count)]
    seconds = sum(map(len, streams)) / BYTES_A_SECOND

    async def hold_all() -> list[list[tuple[dict[str, Any], Seconds]]]:
        nuisance = asyncio.create_task(misbehave(served))
        waits = np.linspace(
            0, seconds / count / each, count, endpoint=False
        )  # People do not speak in unison.
        held = await asyncio.gather(
            *(hold_stream(served, *pair) for pair in zip(streams, waits, strict=True))
        )
        assert nuisance.cancel(), nuisance.exception()
        return held

    before = served.cpu_seconds()
    answers = asyncio.run(hold_all())
    cpu = served.cpu_seconds() - before
    expected = [[json.dumps(result.to_json()) for result in slu.listen(model, [pcm])] for pcm in streams]
    got = [[json.dumps(record) for record, _ in stream] for stream in answers]
    same = sum(ours == theirs for ours, theirs in zip(got, expected, strict=True))
    delays = [delay for stream in answers for _, delay in stream]
    print(f"{count} live streams of {each} commands, beside a client that stalls and sends rubbish")
    print(f"  streams with exactly slu.listen's results: {same} of {count} ({len(delays)} results)")
    print(f"  from an utterance's end to its result: {spread(delays)}")
    print(
        f"  the service took {cpu / seconds:.1%} of a core for each stream, and {served.megabytes():.0f} MB"
    )


def measure_memory(served: Served, clips: Sequence[Path], requests: int) -> None:
    print("Memory, over requests that are in turn a recording, a sentence, rubbish and a health check")
    turns, text = cycle(clips), "hello"
    for done in range(4, requests + 1, 4):
        heard = served.http.post("/parse", content=next(turns).read_bytes()).raise_for_status().json()
        text = heard.get("text") or text
        served.http.post("/parse", json={"text": text}).raise_for_status()
        assert served.http.post("/parse", content=os.urandom(8).hex() * 99).status_code == 400
        served.http.get("/health", headers={"connection": "close"}).raise_for_status()
        if done in (100, 1_000, 5_000, requests // 4 * 4):
            print(f"  after {done:,}: {served.megabytes():.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--clips", type=int, help="use only the first so many; by default all")
    parser.add_argument("--streams", type=int, default=60)
    parser.add_argument("--commands", type=int, default=10, help="in each stream")
    parser.add_argument("--requests", type=int, default=10_000)
    arguments = parser.parse_args()
    examples = slu.read_examples(arguments.corpus / "test.jsonl")
    clips = [example.audio for example in examples if example.audio][: arguments.clips]
    model = slu.Model.load(arguments.model)
    for part in arguments.parts:
        with serving(arguments.model) as served, threadpool_limits(1, "blas"):
            if part == "identical":
                measure_identity(served, arguments.model, clips)
            elif part == "wyoming":
                measure_wyoming(served, model, clips)
            elif part == "streams":
                measure_streams(served, model, clips, arguments.streams, arguments.commands)
            else:
                measure_memory(served, clips, arguments.requests)
