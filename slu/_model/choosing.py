"""From a decoder's readings to a result, under the caller's options."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TypeAlias

from slu._corpus.checks import check_meaning
from slu._decode.decoder import THRESHOLD
from slu._errors import SluError
from slu._grammar.commands import uncovered
from slu._meaning import Meaning, Value, value_key
from slu._model.bars import Bars
from slu._model.decoders import Decoders
from slu._model.thresholds import check_known
from slu._result import Alternative, Partial, Result

Values: TypeAlias = Mapping[str, Iterable[Value]]

MOST_ALTERNATIVES = 10


@dataclass(frozen=True)
class Choice:
    """Whatever is not allowed still competes, and a win for it is a rejection."""

    threshold: float
    intents: frozenset[str] | None
    values: Mapping[str, frozenset[str]]
    """For some slots, the `value_key` of each value that is allowed."""
    alternatives: int
    bars: Bars = field(default_factory=Bars)
    """What the model itself never allows."""
    own_threshold: Callable[[Meaning | None], float] = lambda _: 0.0
    """The model's thresholds for some commands. They can only raise `threshold`."""

    @property
    def readings_needed(self) -> int:
        return 1 + self.alternatives

    def among(self, readings: Sequence[Result]) -> Result:
        best = readings[0]
        allowed = [each for each in readings if each.understood and self._allows(each.intent, each.slots)]
        if allowed[:1] == [best] and self._is_sure(best):
            result, others = replace(best, partial=None), allowed[1:]
        else:
            left = (allowed[0].confidence or 0.0) if allowed else 0.0
            result, others = Result(confidence=left, partial=self._partial(best)), allowed
        if not self.alternatives:
            return result
        ranked = sorted(others, key=lambda each: -(each.confidence or 0.0))[: self.alternatives]
        found = (Alternative(each.intent or "", each.slots, each.confidence or 0.0) for each in ranked)
        return replace(result, alternatives=tuple(found))

    def _is_sure(self, reading: Result) -> bool:
        return (reading.confidence or 0.0) >= max(self.threshold, self.own_threshold(reading.meaning))

    def _allows(self, intent: str | None, slots: Mapping[str, Value]) -> bool:
        is_named = self.intents is None or intent in self.intents
        return is_named and not self.bars.bars_intent(intent) and not self._barred(intent, slots)

    def _barred(self, intent: str | None, slots: Mapping[str, Value]) -> list[str]:
        own = self.bars.barred_slots(intent, slots)
        return [
            slot
            for slot, value in slots.items()
            if slot in own or (slot in self.values and value_key(value) not in self.values[slot])
        ]

    def _partial(self, best: Result) -> Partial | None:
        """A value that is not allowed is unclear, as one that was never taught is."""
        is_clear = best.understood and self._is_sure(best)
        partial = Partial(best.intent or "", best.slots) if is_clear else best.partial
        if partial is None or not self._allows(partial.intent, {}):
            return None
        barred = self._barred(partial.intent, partial.slots)
        clear = {slot: value for slot, value in partial.slots.items() if slot not in barred}
        return replace(partial, slots=clear, unclear=(*partial.unclear, *barred))


def check_min_confidence(min_confidence: float | None) -> None:
    if min_confidence is not None and not (
        isinstance(min_confidence, Real) and 0 <= float(min_confidence) <= 1
    ):
        raise SluError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")


def checked_choice(
    known_intents: Collection[str],
    decoders: Decoders,
    min_confidence: float | None,
    intents: Iterable[str] | None,
    values: Values | None,
    alternatives: int,
) -> Choice:
    check_min_confidence(min_confidence)
    if type(alternatives) is not int or not 0 <= alternatives <= MOST_ALTERNATIVES:
        raise SluError(
            f"alternatives must be a whole number from 0 to {MOST_ALTERNATIVES}, not {alternatives!r}"
        )
    allowed = None if intents is None else frozenset([intents] if isinstance(intents, str) else intents)
    check_known("intent", allowed or (), known_intents)
    listed = {} if values is None else checked_values(values, decoders.slots)
    for slot, own in listed.items():
        known = [choice for slots in decoders.commands.values() for choice in slots.get(slot, ())]
        if unknown := uncovered(own, known):
            raise SluError(
                f"the slot {slot!r} has no value {unknown[0]!r}; `with_values` can give it new ones"
            )
    keys = {slot: frozenset(map(value_key, own)) for slot, own in listed.items()}
    return Choice(THRESHOLD if min_confidence is None else min_confidence, allowed, keys, alternatives)


def checked_values(values: Values, known_slots: Collection[str]) -> dict[str, list[Value]]:
    if not isinstance(values, Mapping):
        raise SluError(f"values must map each slot to its allowed values, not be {type(values).__name__}")
    check_known("slot", values, known_slots)
    listed = {slot: list(_listed(own)) for slot, own in values.items()}
    for slot, own in listed.items():
        for value in own:
            check_meaning(Meaning("values", {slot: value}))
    return listed


def _listed(values: Iterable[Value] | Value) -> Iterable[Value]:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
