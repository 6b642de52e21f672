"""What listening shows: a meter and readable lines on a terminal, JSON Lines in a pipe."""

import json
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import chain

from rich.console import Console
from rich.text import Text
from threadpoolctl import threadpool_limits

from slu._apps.batch.result_file import json_line
from slu._apps.batch.run import Record
from slu._apps.live.devices import Device, input_devices
from slu._apps.live.intake import to_stream
from slu._apps.live.listener import Listener
from slu._apps.live.microphone import microphone
from slu._apps.live.push_to_talk import PushToTalk
from slu._cli.console import printable, say
from slu._cli.meter import meter_line, metered
from slu._errors import SluError
from slu._meaning import Meaning
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples

_READ_BYTES = 1 << 16
_FILE_SIGNATURES = (b"fLaC", b"OggS", b"ID3\x03", b"ID3\x04")


def print_devices() -> None:
    for device in input_devices():
        if sys.stdout.isatty():
            default = ", the default" if device.is_default else ""
            print(f"{device.number:3}  {printable(device.name)} ({device.rate} Hz{default})")
        else:
            _print_json(asdict(device))


def print_results(
    listener: Listener, device: Device | None, act: Callable[[Result], None] = lambda _: None
) -> None:
    """Listen to the device, or else to standard input, until it ends or Ctrl-C is pressed."""
    stream = microphone(device) if device else to_stream(_standard_input(), SAMPLE_RATE)
    readable = sys.stdout.isatty()
    # One utterance is too little work to share, and idle BLAS threads spin.
    with suppress(KeyboardInterrupt), threadpool_limits(1, "blas"):
        if device:
            say(f"Listening to {device.name}. Ctrl-C stops.")
        # The meter would be mixed up with what the next program in a pipe prints, but a key needs feedback.
        if not readable and not (isinstance(listener.cutter, PushToTalk) and sys.stderr.isatty()):
            for result in listener.results(_while_read(stream)):
                act(result)
                _print_json(result.to_json())
            return
        with meter_line(Console(stderr=not readable)) as line:
            for result in listener.results(metered(stream, line, lambda: _status(listener))):
                act(result)
                if readable:
                    line.console.print(_readable(result, asleep=not listener.is_awake_at(result.start or 0)))
                else:
                    _print_json(result.to_json())


def meaning_text(meaning: Meaning) -> Text:
    text = Text.assemble((printable(meaning.intent), "bold"))
    for slot, value in meaning.slots.items():
        shown = value if isinstance(value, str) else json.dumps(value)
        text.append(f"  {printable(slot)}: ", "dim").append(printable(shown), "bold cyan")
    return text


def _print_json(record: Record) -> None:
    """In UTF-8 whatever the locale, as JSON must be."""
    sys.stdout.buffer.write(json_line(record))
    sys.stdout.buffer.flush()


def _readable(result: Result, *, asleep: bool) -> Text:
    minutes, seconds = divmod(int(result.start or 0), 60)
    missed = Text("ignored: say the wake phrase first" if asleep else "not understood", "yellow")
    line = Text.assemble(
        (f"{minutes:3}:{seconds:02}  {result.confidence or 0:4.0%}  ", "dim"),
        meaning_text(result.meaning) if result.meaning else missed,
    )
    if result.partial and (wanted := (*result.partial.missing, *result.partial.unclear)):
        line.append(printable(f": {result.partial.intent}, but which {' and '.join(wanted)}?"), "yellow")
    for other in result.alternatives or ():
        line.append(f"\n    or  {other.confidence:4.0%}  ", "dim")
        line.append_text(meaning_text(Meaning(other.intent, other.slots)))
    return line


def _status(listener: Listener) -> str:
    cutter, gate = listener.cutter, listener.gate
    if isinstance(cutter, PushToTalk):
        return "recording: let go, or tap again" if cutter.hearing_speech else "hold or tap Space to talk"
    if cutter.hearing_speech:
        return "hearing speech"
    if gate is None:
        return "listening"
    if listener.is_awake_at(listener.now):
        return f"awake for {gate.open_until - listener.now:.0f} s"
    return f"waiting for {printable(gate.intent)}"


def _standard_input() -> Iterator[bytes]:
    if sys.stdin.isatty():
        raise SluError(
            "--stdin needs audio piped in, as in: arecord -q -t raw -r 16000 -f S16_LE | slu listen ..."
        )
    reads = iter(lambda: os.read(sys.stdin.fileno(), _READ_BYTES), b"")
    first = next(reads, b"")
    # A WAV header before the right samples is only a click, and some recorders always write one.
    other_wave = first.startswith(b"RIFF") and b"\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00" not in first[:256]
    if other_wave or first.startswith(_FILE_SIGNATURES):
        raise SluError(
            "--stdin reads raw 16 kHz 16-bit mono PCM, and this is another format; use `slu parse` for files"
        )
    return chain([first], reads)


def _while_read(stream: Iterable[Samples]) -> Iterator[Samples]:
    """Stop once the reader of the results has gone, without waiting for somebody to speak again."""
    for block in stream:
        if sys.platform == "linux":
            output = select.poll()
            output.register(sys.stdout, select.POLLERR)
            if output.poll(0):
                raise BrokenPipeError
        yield block
