"""The semantic parser: from a path through the graph to an intent, slots and spans."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from slu._grammar.amounts import total
from slu._grammar.graph import AddAmount, CloseSlots, MissSlots, OpenSlots, SetIntent, Step
from slu._meaning import Value
from slu._result import Partial, Result, Span

_DECIMALS = 4


@dataclass(frozen=True)
class _Filling:
    slot: str
    value: Value
    words: tuple[Step, ...]
    """Empty for a constant."""

    @property
    def score(self) -> float:
        """The mean, so that length is no handicap. A constant yields to anything that was said."""
        return fmean(step.score for step in self.words) if self.words else -math.inf

    def span(self, whole: float) -> Span:
        """It is as sure as its least sure word, or else as the `whole` reading."""
        start, end = self.words[0].start, self.words[-1].end
        least = min((step.confidence for step in self.words if step.confidence is not None), default=whole)
        return Span(
            self.slot, self.value, *(round(number, _DECIMALS) for number in (start, end, float(least)))
        )


def read_path(steps: Sequence[Step], confidence: float, phones: str | None = None) -> Result:
    """What a path means. Of two values for a slot the better wins.

    It is understood if it has an intent and passes over no slot that the command needs.
    """
    confidence = round(float(confidence), _DECIMALS)
    events = [event for step in steps for event in step.arc.events]
    intents = [event.intent for event in events if isinstance(event, SetIntent)]
    if not intents:
        return Result(confidence=confidence)
    best: dict[str, _Filling] = {}
    for filling in _fillings(steps):
        if filling.slot not in best or filling.score > best[filling.slot].score:
            best[filling.slot] = filling
    slots = {slot: filling.value for slot, filling in best.items()}
    if missing := [slot for event in events if isinstance(event, MissSlots) for slot in event.slots]:
        clear = {slot: value for slot, value in slots.items() if slot not in missing}
        return Result(confidence=confidence, partial=Partial(intents[-1], clear, missing=tuple(missing)))
    spans = (filling.span(confidence) for filling in best.values() if filling.words)
    return Result(
        understood=True,
        intent=intents[-1],
        slots=slots,
        confidence=confidence,
        text=" ".join(step.arc.word for step in steps if step.arc.word is not None),
        phones=phones,
        spans=tuple(sorted(spans, key=lambda span: span.start)),
    )


def _fillings(steps: Sequence[Step]) -> Iterator[_Filling]:
    slots: tuple[str, ...] = ()
    words: list[Step] = []
    amounts: list[float] = []
    for step in steps:
        if step.arc.word is not None:
            words.append(step)
        for event in step.arc.events:
            if isinstance(event, OpenSlots):
                slots, words, amounts = event.slots, [], []
            elif isinstance(event, AddAmount):
                amounts.append(event.amount)
            elif isinstance(event, CloseSlots):
                value = total(amounts) if amounts else event.value
                yield from (_Filling(slot, value, tuple(words)) for slot in slots)
                slots = ()
