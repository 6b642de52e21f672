"""From derivations of a text to results, with their confidence."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from slu._decode.reading import read_path
from slu._decode.text.lattice import CANCELLING_COST, MISSING_COST, TextLattice
from slu._decode.text.search import Derivation
from slu._grammar.graph import MissSlots, Step
from slu._language.harmless import negations
from slu._language.wording import Wording
from slu._result import Partial, Result

TIE = 1e-7
"""Costs that differ by less are equal."""
_CONTESTED = 0.99
"""So that an even chance is not understood."""
_SUPPORT_FOR_A_GAP = 2.5
"""More values and carriers than this must match for each word left out: "garage door" opens nothing."""


class Reading(NamedTuple):
    derivation: Derivation
    steps: tuple[Step, ...]
    """Counting tokens."""
    result: Result

    @property
    def intent(self) -> str | None:
        return self.result.partial.intent if self.result.partial else self.result.intent


def reading_of(derivation: Derivation, lattice: TextLattice) -> Reading | None:
    """None if nothing was read, if a value was not said at all, or if one is just part of a numeral."""
    spans = read_path(derivation.steps, 1.0).spans
    if not _matched(derivation.steps) or any(
        span.start == span.end or {span.start, span.end} & lattice.inside_numerals for span in spans
    ):
        return None
    steps = tuple(_in_tokens(step, lattice.bounds) for step in derivation.steps)
    return Reading(derivation, steps, read_path(steps, 1.0))


def distinct(readings: Sequence[Reading]) -> list[Reading]:
    """The first for each meaning."""
    first: dict[object, Reading] = {}
    for reading in readings:
        first.setdefault(reading.result.meaning or reading.intent, reading)
    return list(first.values())


def judge(
    reading: Reading, found: Sequence[Reading], wording: Wording, droppable: Collection[str], length: int
) -> Reading:
    """Readings that match equally well share their confidence, by their chances in the grammar."""
    matched = _matched(reading.steps)
    missing = [step.arc.word for step in _telling(reading.steps, droppable) if not step.score]
    fit = 1 / (1 + round(_doubt(reading, missing, wording, droppable), 3))
    ties = [reading] if wording.overlapping and not missing else _ties(reading, found)
    # Habit is no ground for guessing the word that decides, as in "turn the light".
    trust = 0 if missing and not wording.loose else 1
    likeliest = max(tie.derivation.weight for tie in ties)
    chances = [math.exp(trust * (tie.derivation.weight - likeliest)) for tie in ties]
    share = chances[ties.index(reading)] / sum(chances)
    result = read_path(reading.steps, fit * share * (_CONTESTED if len(ties) > 1 else 1))
    spans = []
    for span in result.spans:
        agreed = sum(chance for tie, chance in zip(ties, chances, strict=True) if span in tie.result.spans)
        # A word beside a value that nothing explains may make it another value.
        is_fenced = {span.start - 1, span.end} <= {-1, *matched, length}
        spans.append(replace(span, confidence=round(agreed / sum(chances) * (1 if is_fenced else fit), 4)))
    return reading._replace(result=replace(result, spans=tuple(spans)))


def _doubt(
    reading: Reading, missing: Sequence[str | None], wording: Wording, droppable: Collection[str]
) -> float:
    """The derivation's cost, less what the words that did match make up for."""
    is_decisive = reading.result.text in wording.corrected
    cost = reading.derivation.cost + CANCELLING_COST * any(
        is_decisive or word in negations(wording.language) for word in missing
    )
    if wording.loose:
        return cost / len(_matched(reading.steps))
    in_values = {at for span in reading.result.spans for at in range(int(span.start), int(span.end))}
    support = len(reading.result.spans) + len(_matched(_telling(reading.steps, droppable)) - in_values)
    return cost + len(missing) * (_SUPPORT_FOR_A_GAP / max(support, 1) - MISSING_COST)


def partial_of(found: Sequence[Reading], droppable: Collection[str]) -> Partial | None:
    """The best of `found`, if it lacks only slots and the words beside them, and no other intent fits so."""
    if not found or len({tie.intent for tie in _ties(found[0], found)}) > 1:
        return None
    steps, partial = found[0].steps, found[0].result.partial
    missed = [(step, event) for step in steps for event in step.arc.events if isinstance(event, MissSlots)]
    edges = {edge for step, _ in missed for edge in (step.start, step.end)}
    telling = _telling(steps, droppable)
    if partial is None or not _matched(telling) or any(not s.score and s.start not in edges for s in telling):
        return None
    unclear = tuple(slot for step, event in missed if step.end > step.start for slot in event.slots)
    return replace(partial, unclear=unclear, missing=tuple(s for s in partial.missing if s not in unclear))


def _ties(reading: Reading, found: Sequence[Reading]) -> list[Reading]:
    return [rival for rival in found if abs(rival.derivation.cost - reading.derivation.cost) < TIE]


def _telling(steps: Sequence[Step], droppable: Collection[str]) -> list[Step]:
    return [step for step in steps if step.arc.word is not None and step.arc.word not in droppable]


def _matched(steps: Sequence[Step]) -> set[int]:
    return {at for step in steps if step.score for at in range(int(step.start), int(step.end))}


def _in_tokens(step: Step, bounds: Sequence[int]) -> Step:
    start = bisect_right(bounds, step.start) - 1
    return replace(step, start=start, end=bisect_left(bounds, step.end) if step.end > step.start else start)
