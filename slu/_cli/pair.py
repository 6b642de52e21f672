"""`slu pair`."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slu._cli.console import clock, counted, printable, refuse_to_overwrite, say
from slu._errors import SluError

if TYPE_CHECKING:
    from slu._corpus.events import Event
    from slu._corpus.pairing import Pairing
    from slu._example import Example

BEFORE = 5.0
"""Commentary starts within this many seconds of its event."""
AFTER = 8.0
"""A command takes a few seconds to act on, and a machine often waits some more to be sure that it is over."""
PAUSE = 1.0
MOST_LISTED = 5


def pair(
    recording: Annotated[Path, typer.Argument(metavar="RECORDING", help="A recording of any length.")],
    events: Annotated[
        Path,
        typer.Argument(metavar="EVENTS", help="The log: a table or JSON Lines with times and meanings."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="EXAMPLES.jsonl", help="The manifest to write.")
    ],
    before: Annotated[
        float,
        typer.Option(min=0, metavar="SECONDS", help="Take events from this long before an utterance starts."),
    ] = BEFORE,
    after: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Take events until this long after it ends.")
    ] = AFTER,
    start: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the recording began, if the log has dates or times of day."),
    ] = None,
    offset: Annotated[float, typer.Option(metavar="SECONDS", help="Add this to every event's time.")] = 0.0,
    pause: Annotated[
        float, typer.Option(min=0.1, max=10, metavar="SECONDS", help="The silence that ends an utterance.")
    ] = PAUSE,
    keep_unpaired: Annotated[
        bool, typer.Option("--keep-unpaired", help="Keep utterances with no event near them, as no command.")
    ] = False,
) -> None:
    """Make examples from a long recording and a log of events."""
    from slu._corpus.checks import check_examples
    from slu._corpus.clock_offset import clock_offset
    from slu._corpus.events import read_events
    from slu._corpus.folders import TABLE_SUFFIXES
    from slu._corpus.pairing import drawn_examples, pair_events, utterance_times
    from slu._corpus.times import parse_start
    from slu._progress import showing_progress

    if not all(map(math.isfinite, (before, after, offset, pause))):
        raise SluError("--before, --after, --offset and --pause must be numbers of seconds")
    refuse_to_overwrite(output, [recording, events])
    if output.suffix.lower() in TABLE_SUFFIXES:
        raise SluError(f"{output}: the examples are JSON Lines; give -o a name that ends in .jsonl")
    logged = read_events(events, None if start is None else parse_start(start.strip()))
    logged = [replace(event, time=event.time + offset) for event in logged]
    if drawn := drawn_examples(recording, logged):
        with showing_progress():
            check_examples(drawn)
        note = "Each event's end is taken as its utterance's. To pair by time, put # before that heading."
        _write(drawn, output, [note])
        return
    with showing_progress():
        utterances, length = utterance_times(recording, pause)
    if not utterances:
        raise SluError(f"{recording}: found no speech")

    pairing = pair_events(recording, utterances, logged, before, after)
    shift = clock_offset(utterances, [event.time for event in logged], before, after)
    if shift is not None:
        say(
            f"warning: the clocks seem offset: the log runs about {abs(shift):.0f} s "
            f"{'ahead of' if shift < 0 else 'behind'} the recording; try --offset {offset + shift:.1f}"
        )
    if len(pairing.left_over) == len(logged):
        raise SluError(
            f"no event is near an utterance: the recording lasts {clock(length)}, and the events run from "
            f"{clock(logged[0].time)} to {clock(logged[-1].time)}. If the clocks are offset, give --offset. "
            f"With --start, hh:mm:ss is a time of day; without it, the time since the recording began"
        )
    if shift is None and _mostly_missed(pairing, logged):
        say("warning: most events and most utterances are left over; the clocks may be offset, or drifting")
    kept = [example for example in pairing.examples if example.meanings or keep_unpaired]
    _write(kept, output, _summary(pairing, logged, length, keep_unpaired))


def _write(examples: Sequence["Example"], output: Path, summary: Sequence[str]) -> None:
    from slu._corpus.manifest import example_to_json
    from slu._files import write_atomically

    lines = (json.dumps(example_to_json(example, output.parent), ensure_ascii=False) for example in examples)
    write_atomically(output, "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
    print("\n".join(map(printable, summary)))
    print(printable(f"Wrote {counted(len(examples), 'example')} to {output}."))


def _mostly_missed(pairing: "Pairing", events: Sequence["Event"]) -> bool:
    alone = sum(not example.meanings for example in pairing.examples)
    return 2 * alone > len(pairing.examples) and 2 * len(pairing.left_over) > len(events)


def _summary(pairing: "Pairing", events: Sequence["Event"], length: float, keep_unpaired: bool) -> list[str]:
    utterances, used = len(pairing.examples), len(events) - len(pairing.left_over)
    contexts = [len(example.meanings) for example in pairing.examples if example.meanings]
    alone = [example for example in pairing.examples if not example.meanings]
    lines = [
        f"Found {counted(utterances, 'utterance')} in {clock(length)}, and {counted(len(events), 'event')}.",
        f"Paired {counted(len(contexts), 'utterance')} with {counted(used, 'event')}: "
        f"{sum(contexts) / len(contexts):.1f} candidates each on average, {max(contexts)} at most.",
    ]
    if alone:
        fate = "Kept as no command" if keep_unpaired else "Left over"
        lines.append(f"{fate}: {counted(len(alone), 'utterance')} near no event.")
        lines += _some([f"{clock(example.start or 0)} to {clock(example.end or 0)}" for example in alone])
    if pairing.left_over:
        lines.append(f"Left over: {counted(len(pairing.left_over), 'event')} near no utterance.")
        lines += _some(
            [f"{clock(event.time)}  {event.source}  {event.meaning}" for event in pairing.left_over]
        )
    return lines


def _some(entries: Sequence[str]) -> list[str]:
    more = [f"and {len(entries) - MOST_LISTED:,} more"] if len(entries) > MOST_LISTED else []
    return [f"  {entry}" for entry in (*entries[:MOST_LISTED], *more)]
