"""Writing the shared beginnings and endings of sentences only once.

This keeps the graph small, because it holds a copy of a list for each mention of that list.
"""

from collections.abc import Callable, Iterable

from slu._grammar.tree import NULL, Alternatives, Expression, Option, Sequence
from slu._templates.patterns import choice, items_of, optional, rebuilt, sequence

_DEEPEST = 12
"""Each level adds groups, of which a grammar may nest only so many."""

_Row = tuple[int, ...]
"""A sequence of expressions, each of which is given by its number."""


class Factoriser:
    def __init__(self, size_of: Callable[[Expression], int]) -> None:
        self._size_of = size_of
        self._numbers: dict[str, int] = {}
        """Items are looked up by their text, because Python takes the values 1 and true for equal."""
        self._items: list[Expression] = []
        self._sizes: list[int] = []

    def any_of(self, expressions: Iterable[Expression]) -> Expression:
        """One expression that matches whatever any of `expressions` does, with the same tags."""
        return self._joined([self._row(self.factored(expression)) for expression in expressions], 0)

    def factored(self, expression: Expression) -> Expression:
        """Weighted alternatives stay as they are."""
        if isinstance(expression, Alternatives) and len(set(expression.weights)) == 1:
            return self.any_of(expression.items)
        return rebuilt(expression, self.factored) or NULL

    def _row(self, expression: Expression) -> _Row:
        row = []
        for item in items_of(expression):
            row.append(self._numbers.setdefault(repr(item), len(self._items)))
            if row[-1] == len(self._items):
                self._items.append(item)
                self._sizes.append(self._size_of(item))
        return tuple(row)

    def _joined(self, rows: list[_Row], depth: int) -> Expression:
        rows = list(dict.fromkeys(part for row in rows for part in self._opened(row)))
        while depth < _DEEPEST and (groups := self._best_groups(rows)):
            replaced: dict[_Row, _Row] = {}
            for shared, at_start, members in groups:
                rests = [row[len(shared) :] if at_start else row[: -len(shared)] for row in members]
                rest = self._row(self._joined(rests, depth + 1))
                replaced |= dict.fromkeys(members, shared + rest if at_start else rest + shared)
            rows = list(dict.fromkeys(replaced.get(row, row) for row in rows))
        said = [sequence(self._items[number] for number in row) for row in rows if row]
        return (optional(choice(said)) if () in rows else choice(said)) if said else NULL

    def _opened(self, row: _Row) -> list[_Row]:
        """Replace a row that holds nothing but a choice by one row for each of its alternatives."""
        match self._items[row[0]] if len(row) == 1 else Sequence():
            case Option(item):
                return [(), *self._opened(self._row(item))]
            case Alternatives(items, weights) if len(set(weights)) == 1:
                return [part for item in items for part in self._opened(self._row(item))]
        return [row]

    def _best_groups(self, rows: list[_Row]) -> list[tuple[_Row, bool, list[_Row]]]:
        """Group the rows that share a start or an end. The groups that save most for each row come first."""
        sharing: dict[tuple[_Row, bool], list[_Row]] = {}
        for row in rows:
            for length in range(1, min(len(row), 30) + 1):
                sharing.setdefault((row[:length], True), []).append(row)
                sharing.setdefault((row[-length:], False), []).append(row)
        savings = {
            end: sum(self._sizes[number] for number in end[0]) * (len(members) - 1)
            for end, members in sharing.items()
            if len(members) > 1
        }
        groups, taken, most = [], set[_Row](), max(savings.values(), default=0)
        for end in sorted(savings, key=savings.__getitem__, reverse=True):
            if 2 * savings[end] >= most and taken.isdisjoint(sharing[end]):
                groups.append((*end, sharing[end]))
                taken.update(sharing[end])
        return groups
