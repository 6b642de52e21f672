"""Which slots draw on the same values, so that a value learned in one serves them all."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from slu._learn.induction.patterns import Morpheme, Pattern
from slu._meaning import Value, value_key

Words: TypeAlias = tuple[str, ...]
Filler: TypeAlias = tuple[str, frozenset[str]]
"""An intent, and the slots that one morpheme fills in it."""

LONG_LIST = 20
"""With fewer values, little overlap is more likely to mean two lists."""


@dataclass(eq=False)
class ValueSet:
    """The values of one or more slots. Values are keyed by `value_key`."""

    slots: list[str] = field(default_factory=list)
    values: dict[str, Value] = field(default_factory=dict)
    forms: dict[str, dict[Words, float]] = field(default_factory=dict)
    """How often each value was said each way."""
    known: set[str] = field(default_factory=set)
    """The values said, and those only listed in contexts."""

    def add(self, value: Value, words: Words, count: float) -> None:
        key = value_key(value)
        self.values[key] = value
        self.known.add(key)
        forms = self.forms.setdefault(key, {})
        forms[words] = forms.get(words, 0.0) + count

    def absorb(self, other: "ValueSet") -> None:
        self.slots += [slot for slot in other.slots if slot not in self.slots]
        self.known |= other.known
        for key, forms in other.forms.items():
            for words, count in forms.items():
                self.add(other.values[key], words, count)


def share_vocabularies(
    patterns: Sequence[Pattern], listed: Mapping[tuple[str, str], Collection[Value]]
) -> dict[Filler, ValueSet]:
    """Give every filler a vocabulary, the same object where their values overlap.

    The largest go first and each joins at most one other, so a tiny vocabulary cannot bridge two large ones.
    """
    own = _own_vocabularies(patterns, listed)
    pools: list[ValueSet] = []
    shared = {}
    for filler in sorted(own, key=lambda filler: -len(own[filler].known)):
        vocabulary = own[filler]
        hosts = [pool for pool in pools if _belongs_in(vocabulary, pool)]
        if hosts:
            shared[filler] = max(hosts, key=lambda pool: len(pool.known & vocabulary.known))
            shared[filler].absorb(vocabulary)
        else:
            shared[filler] = vocabulary
            pools.append(vocabulary)
    return shared


def _own_vocabularies(
    patterns: Sequence[Pattern], listed: Mapping[tuple[str, str], Collection[Value]]
) -> dict[Filler, ValueSet]:
    own: dict[Filler, ValueSet] = {}
    for pattern in patterns:
        for part in pattern.parts:
            if isinstance(part, Morpheme):
                filler = pattern.intent, frozenset(part.slots)
                if filler not in own:
                    values = (
                        value for slot in part.slots for value in listed.get((pattern.intent, slot), ())
                    )
                    own[filler] = ValueSet(list(part.slots), known=set(map(value_key, values)))
                own[filler].add(part.value, part.words, pattern.count)
    return own


def _samples_one_list(vocabulary: ValueSet, pool: ValueSet, common: int) -> bool:
    """Whether slots of one name share as many values as two samples of a long list would.

    By Good and Turing's estimate, the pool lacks as large a share of its list as it has heard only once.
    """
    if len(pool.forms) < LONG_LIST or set(vocabulary.slots).isdisjoint(pool.slots):
        return False
    counts = [sum(forms.values()) for forms in pool.forms.values()]
    coverage = 1 - sum(count for count in counts if count <= 1) / sum(counts)
    return common >= int(coverage * len(vocabulary.known) / 2 + coverage)


def _belongs_in(vocabulary: ValueSet, pool: ValueSet) -> bool:
    """Most of its values are the pool's, and said the same way: `true` may be "on" here and "iced" there."""
    common = len(vocabulary.known & pool.known)
    overlaps = common >= len(vocabulary.known) / 2 and (common > 1 or len(vocabulary.known) == 1)
    if not (overlaps or _samples_one_list(vocabulary, pool, common)):
        return False
    alike = [
        not forms.keys().isdisjoint(pool.forms[key])
        for key, forms in vocabulary.forms.items()
        if key in pool.forms
    ]
    return sum(alike) >= len(alike) / 2
