"""Sets of interchangeable lexical units, and sentences rewritten in terms of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from slu._research.network.words import Unit

Node: TypeAlias = str | int
"""A word, or a set's number: positive if its elements fill slots, negative if the choice means nothing."""
Form: TypeAlias = tuple[Node, ...]
"""A path through the word order graph."""


def fills_slot(node: Node) -> bool:
    return isinstance(node, int) and node > 0


def is_optional(node: Node) -> bool:
    """Whether `node` is a set of what the thesis calls linguistically optional elements."""
    return isinstance(node, int) and node < 0


def filler_count(form: Form) -> int:
    return sum(map(fills_slot, form))


@dataclass(frozen=True, slots=True)
class Token:
    """A node, and the stretch of the input that it stands for."""

    node: Node
    start: int
    end: int


@dataclass
class ElementSets:
    """A unit is in at most one set, so a sentence has exactly one form."""

    set_of: dict[Unit, int] = field(default_factory=dict)
    merged_into: dict[int, int] = field(default_factory=dict)
    """Every number ever given out, and the set that now holds its elements."""
    dissolved: dict[int, str] = field(default_factory=dict)
    """Sets of optional elements that have shrunk to one word, which stands for itself again."""

    def members(self, number: int) -> list[Unit]:
        return [unit for unit, found in self.set_of.items() if found == number]

    def number(self, element: Node) -> int:
        """The set that now holds a unit, or the elements of an earlier set."""
        return self.set_of[element] if isinstance(element, str) else self.merged_into[element]

    def preprocess(self, items: Sequence[Node]) -> list[Token]:
        """Replace units by their sets, pairs of words first. `items` is a sentence or an older form."""
        tokens: list[Token] = []
        start = 0
        while start < len(items):
            item, following = items[start], items[start + 1] if start + 1 < len(items) else None
            if isinstance(item, int):
                number = self.merged_into[item]
                word = self.dissolved.get(number)
                tokens.append(Token(self.set_of.get(word, word) if word else number, start, start + 1))
            elif isinstance(following, str) and (pair := f"{item} {following}") in self.set_of:
                tokens.append(Token(self.set_of[pair], start, start + 2))
            else:
                tokens.append(Token(self.set_of.get(item, item), start, start + 1))
            start = tokens[-1].end
        return tokens

    def joined(self, elements: Iterable[Node], *, filling: bool) -> "ElementSets":
        """A copy in which these units and sets are one set (definition 5)."""
        found = [self.set_of.get(e, e) if isinstance(e, str) else self.merged_into[e] for e in elements]
        numbers = [element for element in found if isinstance(element, int)]
        number = min(numbers, key=abs, default=(len(self.merged_into) + 1) * (1 if filling else -1))
        set_of = {unit: number if old in numbers else old for unit, old in self.set_of.items()}
        merged_into = {old: number if new in numbers else new for old, new in self.merged_into.items()}
        return replace(
            self,
            set_of=set_of | {element: number for element in found if isinstance(element, str)},
            merged_into=merged_into | {number: number},
        )

    def without(self, unit: Unit) -> "ElementSets":
        """A copy in which `unit` is in no set."""
        number = self.set_of[unit]
        others = [member for member in self.members(number) if member != unit]
        dissolves = is_optional(number) and len(others) == 1
        return replace(
            self,
            set_of={
                one: at for one, at in self.set_of.items() if one != unit and not (dissolves and at == number)
            },
            dissolved=self.dissolved | ({number: others[0]} if dissolves else {}),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "set_of": self.set_of,
            "merged_into": list(self.merged_into.items()),
            "dissolved": list(self.dissolved.items()),
        }

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "ElementSets":
        sets = cls(dict(state["set_of"]), dict(state["merged_into"]), dict(state["dissolved"]))
        if not set(sets.set_of.values()) <= set(sets.merged_into):
            raise ValueError("a word is in an unknown set")
        return sets


def form_of(tokens: Iterable[Token]) -> Form:
    return tuple(token.node for token in tokens)
