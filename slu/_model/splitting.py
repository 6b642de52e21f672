"""Several commands in one utterance."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from slu._audio.endpointer import Utterance, find_utterances
from slu._decode.decoder import THRESHOLD, CommandsReader, Reader
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples, Seconds

_PAUSE: Seconds = 0.3


def read_commands(
    reader: Reader, samples: Samples, count: int, choose: Callable[[list[Result]], Result]
) -> list[Result]:
    """A result for each command, or a single one unless every part of the utterance is understood.

    `choose` makes a result of `count` readings. The word model finds where one command ends by its words.
    Otherwise an utterance that is not one command is cut at its pauses, the longest first.
    """

    def read(sound: Samples) -> tuple[Result, list[Result]]:
        """The best reading as one command, however doubtful, and the results."""
        if isinstance(reader, CommandsReader):
            readings, several = reader.read_commands(sound, count)
        else:
            readings, several = reader.readings(sound, count), []
        results = [choose([each]) for each in several]
        return readings[0], results if _are_understood(results) else [choose(readings)]

    def halves(parts: Sequence[Utterance]) -> list[Result]:
        pauses = [second.start - first.end for first, second in pairwise(parts)]
        if not pauses:
            return []
        cut = pauses.index(max(pauses)) + 1
        first = commands(parts[:cut])
        second = first and commands(parts[cut:])
        return second and first + second

    def commands(parts: Sequence[Utterance]) -> list[Result]:
        start, end = parts[0].start, parts[-1].end
        _, results = read(samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])
        return [placed(each, start, end) for each in results] if _are_understood(results) else halves(parts)

    whole, results = read(samples)
    if _are_understood(results) or (whole.confidence or 0.0) >= THRESHOLD:
        return results
    found = halves(list(find_utterances([samples], pause=_PAUSE)))
    return found if found and not is_one_order(whole, found) else results


def _are_understood(results: Sequence[Result]) -> bool:
    return bool(results) and all(result.understood for result in results)


def is_one_order(whole: Result, parts: Sequence[Result]) -> bool:
    """Whether the `parts` are pieces of the `whole` reading, as "a latte" and "with milk" are.

    It then has values from more than one of them, and more slots than one of them has.
    """
    middles = [(span.start + span.end) / 2 for span in whole.spans]
    drawn_on = [part for part in parts if any((part.start or 0) <= at <= (part.end or 0) for at in middles)]
    return len(drawn_on) > 1 and any(
        part.intent == whole.intent and part.slots.keys() < whole.slots.keys() for part in drawn_on
    )


def placed(result: Result, start: Seconds, end: Seconds | None) -> Result:
    """The result of the sound from `start` to `end` of a recording, timed from the recording's start."""

    def moved(time: Seconds) -> Seconds:
        return round(start + time, 3)

    spans = tuple(replace(span, start=moved(span.start), end=moved(span.end)) for span in result.spans)
    own_end = end and round(end, 3) if result.end is None else moved(result.end)
    return replace(result, start=moved(result.start or 0), end=own_end, spans=spans)
