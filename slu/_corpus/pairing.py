"""Pairing each utterance of a recording with the events near it, which become its candidate meanings."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from slu._audio.audio import audio_blocks, stated_seconds
from slu._audio.endpointer import find_utterances
from slu._audio.track import BLOCK_SECONDS
from slu._corpus.events import Event
from slu._corpus.limits import MOST_CANDIDATES
from slu._example import Example
from slu._meaning import Meaning
from slu._progress import track
from slu._types import SAMPLE_RATE, Samples, Seconds


class Stretch(NamedTuple):
    start: Seconds
    end: Seconds


@dataclass(frozen=True)
class Pairing:
    examples: list[Example]
    """One for each utterance. Those with no event near them have no meanings."""
    left_over: list[Event]
    """Events near no utterance."""


def utterance_times(recording: Path, pause: Seconds) -> tuple[list[Stretch], Seconds]:
    """Where the recording's utterances are, and how long it is."""
    length = 0

    def blocks() -> Iterator[Samples]:
        nonlocal length
        expected = int(stated_seconds(recording) / BLOCK_SECONDS) or None
        for block in track(audio_blocks(recording), "Finding utterances", expected):
            length += len(block)
            yield block

    stretches = [Stretch(found.start, found.end) for found in find_utterances(blocks(), pause=pause)]
    return stretches, length / SAMPLE_RATE


def drawn_examples(recording: Path, events: Sequence[Event]) -> list[Example]:
    """The examples that labels mark out by themselves, or none unless every event has a length."""
    if not all(event.length for event in events):
        return []
    contexts: dict[Stretch, dict[Meaning, None]] = defaultdict(dict)
    for event in events:
        end = event.time + (event.length or 0)
        contexts[Stretch(max(0.0, round(event.time, 3)), round(end, 3))][event.meaning] = None
    return [
        Example(audio=recording, start=start, end=end, meanings=tuple(context))
        for (start, end), context in contexts.items()
    ]


def pair_events(
    recording: Path, utterances: Sequence[Stretch], events: Sequence[Event], before: Seconds, after: Seconds
) -> Pairing:
    """The context is every event from `before` an utterance's start to `after` its end. They come sorted."""
    times = [event.time for event in events]
    examples, used = [], set()
    for start, end in utterances:
        near = range(bisect_left(times, start - before), bisect_right(times, end + after))
        nearest_first = sorted(near, key=lambda at: max(start - times[at], times[at] - end, 0))
        kept = set(list(dict.fromkeys(events[at].meaning for at in nearest_first))[:MOST_CANDIDATES])
        chosen = [at for at in near if events[at].meaning in kept]
        used.update(chosen)
        meanings = tuple(dict.fromkeys(events[at].meaning for at in chosen))
        examples.append(Example(audio=recording, start=round(start, 3), end=round(end, 3), meanings=meanings))
    return Pairing(examples, [event for at, event in enumerate(events) if at not in used])
