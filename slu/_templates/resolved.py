"""Templates in which every name has been looked up, so that patterns refer only to keys.

A key identifies a rule or a group of values while templates are compiled, and from one update to the next.
"""

import hashlib
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from slu._grammar.amounts import product
from slu._grammar.names import safe_rule_name
from slu._grammar.numbers import NumberRange
from slu._grammar.rewriting import fresh_name
from slu._grammar.tree import Expression
from slu._meaning import Value, value_key
from slu._templates.library import Source, Template, Templates

SATELLITE_CONTEXT = "area"
"""The key of the context that Home Assistant takes from the device that heard the command."""
_MARK = "\n"


def rule_key(label: str, *marks: object) -> str:
    """`label` becomes the rule's name in the grammar. `marks` tell it from others with the same label."""
    return _MARK.join([label, *map(str, marks)])


def label_of(key: str) -> str:
    return key.partition(_MARK)[0]


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def name_for(label: str, taken: Container[str]) -> str:
    return fresh_name(safe_rule_name(label[:60]), taken)


@dataclass
class Group:
    """The values of a list that share one context, or one range of numbers, or free text.

    A sentence that requires a context takes or leaves a whole group.
    """

    key: str
    place: str
    context: Mapping[str, Value] = field(default_factory=dict)
    forms: dict[str, tuple[Value, list[Expression]]] = field(default_factory=dict)
    """Each value and the patterns for it, by `value_key`."""
    numbers: NumberRange | None = None
    digits: bool = True
    is_wildcard: bool = False
    source: Source | None = None
    """Where it was first defined. None for the values that only recordings have."""
    fills_slot: bool = True
    """False for a copy of a group whose words are said, but whose value no slot takes."""

    def add(self, value: Value, pattern: Expression) -> None:
        patterns = self.forms.setdefault(value_key(value), (value, []))[1]
        if pattern not in patterns:
            patterns.append(pattern)

    def examples(self) -> list[Value]:
        """All of its listed values, or one that stands for its numbers or its free text."""
        if self.numbers:
            return [
                product(
                    min(self.numbers.low + 2 * self.numbers.step, self.numbers.high), self.numbers.multiplier
                )
            ]
        return ["zebra"] if self.is_wildcard else [value for value, _ in self.forms.values()]

    def holds(self, value: Value) -> bool:
        return value_key(value) in self.forms or self.number_said(value) is not None

    def number_said(self, value: Value) -> Decimal | None:
        """What one says for `value`, which a multiplier may have scaled, if the range has it."""
        if not self.numbers or isinstance(value, bool) or not isinstance(value, int | float):
            return None
        if not (abs(value) < 1e15 and self.numbers.multiplier):
            return None
        said = Decimal(f"{value / self.numbers.multiplier:.9f}").normalize() + 0
        return said if self.says(said) else None

    def says(self, number: Decimal) -> bool:
        if not self.numbers or self.numbers.step <= 0:
            return False
        low, high, step = (
            Decimal(str(end)) for end in (self.numbers.low, self.numbers.high, self.numbers.step)
        )
        starts = (number - Decimal(str(fraction)) for fraction in (0, *self.numbers.fractions))
        return number <= high and any(start >= low and (start - low) % step == 0 for start in starts)

    @property
    def weight(self) -> float:
        """Its share against other groups: values are equally likely, and a range counts as ten."""
        return float(10 if self.numbers else len(self.forms) or 1)


@dataclass(frozen=True)
class Omission:
    """A part of the templates that is not in the grammar."""

    source: Source | None
    message: str
    """Starts with the file and the line, and gives the cause."""
    intent: str | None = None


@dataclass(frozen=True)
class Sentence:
    pattern: Expression
    template: Template
    source: Source


@dataclass
class Resolved:
    templates: Templates
    sentences: dict[str | None, list[Sentence]] = field(default_factory=dict)
    """The sentences of each intent."""
    rules: dict[str, Expression] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    """The file and line of each rule."""
    groups: dict[str, Group] = field(default_factory=dict)
    lists: dict[str, list[Group]] = field(default_factory=dict)
    fillers: dict[str, dict[str, Group]] = field(default_factory=dict)
    """The groups that fill each slot in some sentence."""
    recorded: dict[str, Group] = field(default_factory=dict)
    """For each slot, an empty group that awaits the values that only recordings have."""
    omissions: list[Omission] = field(default_factory=list)

    def language_of(self, group: Group) -> str:
        return self.templates.language_of(group.source)
