"""Looking up the rules and the lists that a pattern refers to."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches

from slu._errors import SluError
from slu._grammar.limits import MAX_ARCS
from slu._grammar.tree import Expression, Reference, Tagged, Word
from slu._grammar.walking import children
from slu._meaning import value_key
from slu._templates.library import Entry, Source, Template, Templates, ValueList
from slu._templates.limits import MAX_LEVELS
from slu._templates.patterns import list_use, phrases, rebuilt
from slu._templates.resolved import Group, Omission, Resolved, label_of, rule_key

Filler = Callable[[Tagged, str], Expression | None]
"""Takes a tagged part or the use of a list, with its place, and returns what replaces it."""
Reporter = Callable[[str], None]
"""Takes the message for something that is left out."""


class RuleTable:
    """Gives each rule a key. One name can have several, because a block may redefine or filter a rule."""

    def __init__(self, rules: dict[str, Expression], places: dict[str, str]) -> None:
        self.rules, self._places = rules, places
        self._keys: dict[str, dict[str, str]] = {}
        self._measures: dict[str, tuple[int, int]] = {}

    def add(self, name: str, body: Expression, place: str) -> str:
        keys = self._keys.setdefault(name, {})
        key = keys.setdefault(repr(body), rule_key(name, "rule", len(keys)))
        self.put(key, body, place)
        return key

    def put(self, key: str, body: Expression, place: str) -> None:
        self.rules[key], self._places[key], self._measures[key] = body, place, self.measure(body, place)

    def measure(self, pattern: Expression, place: str) -> tuple[int, int]:
        """Its size and depth with every rule written out. Raises an error if either is past its limit."""
        if isinstance(pattern, Reference):
            parts = [self._measures.get(pattern.rule, (1, 0))]
        else:
            parts = [self.measure(child, place) for child in children(pattern)] or [(1, 0)]
        size, depth = sum(size for size, _ in parts), 1 + max(depth for _, depth in parts)
        if size > MAX_ARCS:
            raise SluError(f"{place}: with every rule written out this has more than {MAX_ARCS:,} words")
        _check_level(depth, place)
        return size, depth


class Scope:
    """The rules that one block, or one list, can see."""

    def __init__(
        self, table: RuleTable, source: Source, rules: Mapping[str, Template], fill: Filler, report: Reporter
    ) -> None:
        self._table, self._source, self._rules = table, source, rules
        self._fill, self._report = fill, report
        self._done: dict[str, Expression | None] = {}
        self._open: dict[str, str | None] = {}
        """The rules being looked up, with a key for each that has led back to itself."""

    def resolve(self, pattern: Expression, place: str, level: int = 0) -> Expression | None:
        _check_level(level, place)
        if isinstance(pattern, Reference):
            return self._rule(pattern.rule, place, level)
        if isinstance(pattern, Tagged) and list_use(pattern):
            return self._fill(pattern, place)
        whole = rebuilt(pattern, lambda part: self.resolve(part, place, level + 1))
        return (
            self._fill(whole, place) if isinstance(pattern, Tagged) and isinstance(whole, Tagged) else whole
        )

    def _rule(self, name: str, place: str, level: int) -> Expression | None:
        if name not in self._rules:
            near = get_close_matches(name, self._rules, n=1)
            advice = f"; did you mean <{near[0]}>?" if near else ""
            self._report(needing(place, f"<{name}>, which is not defined{advice}"))
            return None
        rule = self._rules[name]
        if name in self._open:
            if not self._source.may_recur:
                raise SluError(f"{place}: <{name}> leads back to itself")
            self._open[name] = recurring = rule_key(name, "recurring", rule.place)
            return Reference(recurring)
        if name not in self._done:
            self._open[name] = None
            try:
                body = self.resolve(rule.pattern, rule.place, level + 1)
            finally:
                key = self._open.pop(name)
            if key and body:
                self._table.put(key, body, rule.place)
            self._done[name] = body and Reference(key or self._table.add(name, body, rule.place))
        return self._done[name]


def needing(place: str, need: str) -> str:
    return f"{place}: left out what needs {need}"


def _check_level(level: int, place: str) -> None:
    if level > MAX_LEVELS:
        raise SluError(f"{place}: groups and rules nest more than {MAX_LEVELS} deep")


class ListTable:
    """Every source that has a list of some name adds its values to that list."""

    def __init__(self, templates: Templates, table: RuleTable, resolved: Resolved) -> None:
        self.parts: dict[str, list[tuple[ValueList, Source]]] = {}
        for source in templates.sources:
            for name, values in source.lists.items():
                self.parts.setdefault(name, []).append((values, source))
        self._templates, self._table, self._resolved = templates, table, resolved

    def groups(self, name: str, level: int = 0) -> list[Group]:
        if name not in self._resolved.lists:
            found = self._resolved.lists[name] = []
            for values, source in self.parts.get(name, ()):
                found += self._own_groups(name, values, source)
                if level > MAX_LEVELS:
                    raise SluError(f"{values.place}: lists nest more than {MAX_LEVELS} deep")
                found += (group for other in values.includes for group in list(self.groups(other, level + 1)))
            found[:] = {group.key: group for group in found}.values()
        return self._resolved.lists[name]

    def lack(self, name: str) -> str:
        """Why a list has no values."""
        parts = [values for values, _ in self.parts.get(name, ())]
        if name.startswith("<"):
            return f"the rule {name}"
        if cause := next((values.unsupported for values in parts if values.unsupported), None):
            return cause if cause == name else f"{{{label_of(name)}}}, which is {cause}"
        return f"{{{label_of(name)}}}, " + (
            "which has no values" if parts else "which no list or example defines"
        )

    def _own_groups(self, name: str, values: ValueList, source: Source) -> list[Group]:
        def report(message: str) -> None:
            self._resolved.omissions.append(Omission(source, message))

        def refuse(_: Tagged, place: str) -> None:
            report(needing(place, "a value that holds a list or a slot"))

        scope = Scope(self._table, source, self._templates.rules_for(source), refuse, report)
        groups = []
        for entry in values.entries:
            try:
                if pattern := scope.resolve(entry.said.pattern, entry.said.place):
                    marks = [value_key(value) for value in entry.context.values()]
                    label = " ".join([label_of(name), *map(str, entry.context.values())])
                    key = rule_key(label, "list", name, *entry.context, *marks)
                    groups.append(Group(key, values.place, entry.context, source=source))
                    self._add(entry, pattern, self._resolved.groups.setdefault(key, groups[-1]))
            except SluError as error:
                report(str(error))
        language = self._templates.language_of(source)
        foreign = [language] if language != self._templates.language_of(None) else []
        for numbers in values.ranges:
            key = rule_key(label_of(name), "range", numbers, values.digits, *foreign)
            groups.append(Group(key, values.place, numbers=numbers, digits=values.digits, source=source))
        if values.is_wildcard:
            groups.append(
                Group(rule_key(label_of(name), "wildcard"), values.place, is_wildcard=True, source=source)
            )
        return [self._resolved.groups.setdefault(group.key, group) for group in groups]

    def _add(self, entry: Entry, pattern: Expression, group: Group) -> None:
        self._table.measure(pattern, entry.said.place)
        if entry.value is not None:
            group.add(entry.value, pattern)
        else:
            for text in filter(None, phrases(pattern, self._table.rules, entry.said.place)):
                group.add(text, Word(text))
