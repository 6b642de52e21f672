"""Which meanings to record next, so that few takes cover every value."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import TypeAlias

from slu._grammar.commands import Choice, Commands, FreeText
from slu._grammar.limits import MAX_DECIMALS
from slu._grammar.numbers import NumberRange
from slu._meaning import Meaning, Value, value_key

_Referent: TypeAlias = tuple[str, str]
_TAKES_IN_EACH_COMMAND = 2
"""A value that commands share needs its full count only in all, but must be heard in each of them."""
_MOST_PROMPTED_WHOLE = 10
_PROMPTED_NUMBERS = 4
"""Of a longer range. They teach the sentence around a number; the numbers come from the language."""


def prompted_values(choices: Iterable[Choice]) -> list[Value]:
    values: list[Value] = []
    for choice in choices:
        if not isinstance(choice, FreeText):
            values += _prompted_numbers(choice) if isinstance(choice, NumberRange) else [choice]
    return list({value_key(value): value for value in values}.values())


def _prompted_numbers(numbers: NumberRange) -> list[Value]:
    count = int(round((numbers.high - numbers.low) / numbers.step, 6)) + 1
    places: Iterable[int] = range(count)
    if count > _MOST_PROMPTED_WHOLE:
        places = (count * (n + 1) // (_PROMPTED_NUMBERS + 1) for n in range(_PROMPTED_NUMBERS))
    exact = (round(numbers.low + place * numbers.step, MAX_DECIMALS) for place in places)
    return [int(number) if number == int(number) else number for number in exact]


def plan_prompts(
    commands: Commands, recorded: Iterable[Meaning], takes: int, most: int | None = None
) -> list[Meaning]:
    """Meanings that bring every command and value up to `takes` recordings.

    Commands take turns, so that stopping early leaves all of them equally well covered.
    """
    return list(islice(_prompts(commands, Coverage(takes, recorded)), most))


def _prompts(commands: Commands, coverage: "Coverage") -> Iterator[Meaning]:
    lacking = {
        intent: {
            slot: some for slot, choices in commands[intent].items() if (some := prompted_values(choices))
        }
        for intent in sorted(commands, key=coverage.of_intent)
    }
    while lacking := {intent: slots for intent, slots in lacking.items() if coverage.lacks(intent, slots)}:
        for intent, slots in lacking.items():
            if coverage.lacks(intent, slots):
                yield (prompt := coverage.most_useful(intent, slots))
                coverage.add(prompt)


class Coverage:
    def __init__(self, takes: int, recorded: Iterable[Meaning]) -> None:
        self._takes = takes
        self._intents: Counter[str] = Counter()
        self._values: Counter[_Referent] = Counter()
        self._values_by_intent: Counter[tuple[str, _Referent]] = Counter()
        self._pairs: Counter[frozenset[_Referent]] = Counter()
        for meaning in recorded:
            self.add(meaning)

    def of_intent(self, intent: str) -> int:
        return self._intents[intent]

    def of_value(self, intent: str, slot: str, value: Value) -> int:
        """How many of the takes wanted it has, for use in this command."""
        referent = (slot, value_key(value))
        lacking_here = min(self._takes, _TAKES_IN_EACH_COMMAND) - self._values_by_intent[intent, referent]
        return min(self._values[referent], self._takes - max(lacking_here, 0))

    def add(self, meaning: Meaning) -> None:
        referents = [(slot, value_key(value)) for slot, value in meaning.slots.items()]
        self._intents[meaning.intent] += 1
        self._values.update(referents)
        self._values_by_intent.update((meaning.intent, referent) for referent in referents)
        self._pairs.update(map(frozenset, combinations(referents, 2)))

    def lacks(self, intent: str, slots: Mapping[str, Sequence[Value]]) -> bool:
        return self._intents[intent] < self._takes or any(
            self._missing(intent, (slot, value_key(value))) for slot in slots for value in slots[slot]
        )

    def most_useful(self, intent: str, slots: Mapping[str, Sequence[Value]]) -> Meaning:
        """The rarest values, in new company: two values always heard together cannot be told apart."""
        chosen: dict[str, Value] = {}
        for slot in sorted(slots, key=lambda slot: -len(slots[slot])):
            ranks = [self._rank(intent, (slot, value_key(value)), chosen) for value in slots[slot]]
            chosen[slot] = slots[slot][ranks.index(min(ranks))]
        return Meaning(intent, {slot: chosen[slot] for slot in slots})

    def _rank(self, intent: str, referent: _Referent, chosen: Mapping[str, Value]) -> tuple[int, ...]:
        company = sum(
            self._pairs[frozenset([referent, (slot, value_key(value))])] for slot, value in chosen.items()
        )
        needless = not self._missing(intent, referent)
        return needless, company, self._values_by_intent[intent, referent], self._values[referent]

    def _missing(self, intent: str, referent: _Referent) -> bool:
        here = self._values_by_intent[intent, referent]
        return self._values[referent] < self._takes or here < min(self._takes, _TAKES_IN_EACH_COMMAND)
