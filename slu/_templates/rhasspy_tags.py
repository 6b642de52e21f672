"""Turning Rhasspy's tags into lists of values.

In Rhasspy, a tag's value is whatever the tagged words put out, after substitutions and converters. A grammar
names each value, so every path through the tagged words is listed here with its output.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from slu._grammar.numbers import NumberRange
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Option,
    Reference,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._meaning import Value
from slu._templates.library import Entry, Template, ValueList
from slu._templates.limits import MAX_LEVELS, MAX_PHRASES
from slu._templates.patterns import NO_SLOT, choice, constant, filled_from, rebuilt, sequence
from slu._templates.resolved import fingerprint, rule_key

RANGE = re.compile(r"\$(-?\d{1,18})\.\.(-?\d{1,18})(?:,([1-9]\d{0,17}))?")
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_LONGEST_VALUE = 10_000  # Characters.
_CONVERTERS: dict[str, Callable[[str], Value]] = {
    "int": int,
    "float": float,
    "bool": lambda text: text.lower() not in ("0", "false"),
    "lower": str.lower,
    "upper": str.upper,
}


class _UnsupportedError(Exception):
    """Raised for a part that cannot be listened for. Its text says what the sentence would need."""


class _Path(NamedTuple):
    said: str = ""
    output: tuple[Value, ...] = ()
    """One item for each word. A number stays a number."""
    slots: tuple[Expression, ...] = ()
    """A constant for each tag that the path passes."""

    @property
    def value(self) -> Value:
        return self.output[0] if len(self.output) == 1 else " ".join(map(str, self.output))


class TagLifter:
    """`rules` has each slot file as a rule called `$name`. `programs` names slot programs in the same way."""

    def __init__(self, rules: Mapping[str, Template], programs: frozenset[str]) -> None:
        self.lists: dict[str, ValueList] = {}
        self._rules, self._programs = rules, programs
        self._paths_of_rule: dict[str, list[_Path]] = {}
        self._level = 0

    def lifted(self, template: Template) -> Template:
        return Template(self._lift(template.pattern, template.place), template.place)

    def _lift(self, pattern: Expression, place: str) -> Expression:
        try:
            match pattern:
                case Tagged(item, (SlotTag(tag), *_)):
                    return self._slot(item, tag, place)
                case Tagged(item):
                    return self._lift(item, place)
                case Reference(rule) if bounds := RANGE.fullmatch(rule):
                    return self._filled(NO_SLOT, ValueList(place, ranges=(_range(bounds),)))
                case Reference(rule) if rule.startswith("$") and rule not in self._rules:
                    raise self._missing(rule)
        except _UnsupportedError as error:
            self.lists[str(error)] = ValueList(place, unsupported=str(error))
            return filled_from(str(error), NO_SLOT)
        return rebuilt(pattern, lambda part: self._lift(part, place)) or NULL

    def _slot(self, item: Expression, tag: str, place: str) -> Expression:
        slot, suffix = _split_tag(tag)
        lists: dict[tuple[Expression, ...], list[Entry]] = {(): []}
        """The values, by the slots that are set inside them."""
        ranges, files, unspoken = [], [], []
        for part, at in self._choices(item, place):
            rule = part.rule if isinstance(part, Reference) else ""
            if (bounds := RANGE.fullmatch(rule)) and suffix in ("", "!int"):
                ranges.append(_range(bounds))
            elif rule.startswith("$") and not (bounds or suffix) and self._add_file(rule):
                files.append(rule[1:])
            else:
                for path in (_converted(path, suffix) for path in self._paths(part)):
                    if path.said.strip():
                        entry = Entry(Template(Word(path.said), at), path.value)
                        lists.setdefault(path.slots, []).append(entry)
                    else:
                        unspoken.append(sequence([*path.slots, constant(slot, path.value)]))
        plain = ValueList(place, tuple(lists.pop(())), tuple(ranges), tuple(files))
        ways = [self._filled(slot, plain)] if plain.entries or ranges or files else []
        for inner, entries in lists.items():
            ways.append(sequence([*inner, self._filled(slot, ValueList(place, tuple(entries)))]))
        return choice([*ways, *dict.fromkeys(unspoken)])

    def _filled(self, slot: str, values: ValueList) -> Expression:
        if len(values.includes) == 1 and not values.entries and not values.ranges:
            return filled_from(values.includes[0], slot)
        entries = [(entry.said.pattern, entry.value) for entry in values.entries]
        name = rule_key(slot or "number", fingerprint(repr((entries, values.ranges, values.includes))))
        self.lists[name] = values
        return filled_from(name, slot)

    def _add_file(self, rule: str) -> bool:
        """Make a slot file a list of the same name, which other files can extend, if its values are plain."""
        if rule in self._programs:
            raise self._missing(rule)
        if rule not in self._rules or rule[1:] in self.lists:
            return True  # Another file or the recordings may give values to a list that has no file.
        file, entries, ranges = self._rules[rule], [], []
        for part, at in self._choices(file.pattern, file.place):
            if isinstance(part, Reference) and (bounds := RANGE.fullmatch(part.rule)):
                ranges.append(_range(bounds))
                continue
            for path in self._paths(part):
                if path.slots or not path.said.strip():
                    return False
                entries.append(Entry(Template(Word(path.said), at), path.value))
        self.lists[rule[1:]] = ValueList(file.place, tuple(entries), tuple(ranges))
        return True

    def _choices(self, pattern: Expression, place: str) -> list[tuple[Expression, str]]:
        """The alternatives of a pattern, through rules but not through slot files, each with its place."""
        with self._deeper():
            match pattern:
                case Reference(rule) if rule in self._rules and not rule.startswith("$"):
                    return self._choices(self._rules[rule].pattern, self._rules[rule].place)
                case Option(item):
                    return [*self._choices(item, place), (NULL, place)]
                case Alternatives(items):
                    found = []
                    for item in items:
                        found += self._choices(item, place)
                        _check_count(len(found) - len(items))
                    return found
            return [(pattern, place)]

    def _paths(self, pattern: Expression) -> list[_Path]:
        with self._deeper():
            match pattern:
                case Word(text):
                    return [_Path(text, tuple(int(w) if _INTEGER.fullmatch(w) else w for w in text.split()))]
                case Reference(rule):
                    if rule not in self._paths_of_rule:
                        self._paths_of_rule[rule] = self._rule_paths(rule)
                    return self._paths_of_rule[rule]
                case Sequence(items):
                    paths = [_Path()]
                    for item in items:
                        paths = _joined(paths, self._paths(item))
                    return paths
                case Alternatives(items):
                    paths = []
                    for item in items:
                        paths += self._paths(item)
                        _check_count(len(paths))
                    return paths
                case Option(item):
                    return [_Path(), *self._paths(item)]
                case Tagged(item, (ValueTag(str(suffix)),)):
                    return [_converted(path, suffix) for path in self._paths(item)]
                case Tagged(item, (SlotTag(tag),)):
                    # In Rhasspy, an inner tag takes its words out of the outer tag's value.
                    slot, suffix = _split_tag(tag)
                    paths = [_converted(path, suffix) for path in self._paths(item)]
                    return [_Path(each.said, (), (*each.slots, constant(slot, each.value))) for each in paths]
        raise _UnsupportedError("a tag around a repetition")

    def _rule_paths(self, rule: str) -> list[_Path]:
        if bounds := RANGE.fullmatch(rule):
            numbers = range(int(bounds[1]), int(bounds[2]) + 1, int(bounds[3] or 1))
            _check_count(len(numbers))
            if not numbers:
                raise _UnsupportedError(f"the range {rule[1:]}, which is empty; put the lower number first")
            return [_Path(f" {number} ", (number,)) for number in numbers]
        if rule not in self._rules:
            raise self._missing(rule)
        return self._paths(self._rules[rule].pattern)

    def _missing(self, rule: str) -> _UnsupportedError:
        if rule in self._programs:
            return _UnsupportedError(f"the slot program {rule}; save its output as slots/{rule[1:]}")
        if rule.startswith("$"):
            return _UnsupportedError(f"the file slots/{rule[1:]}, which is missing or empty")
        return _UnsupportedError(f"<{rule}>, which is not defined")

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._level += 1
        try:
            if self._level > MAX_LEVELS:
                raise _UnsupportedError(f"rules that lead back to themselves, or nest over {MAX_LEVELS} deep")
            yield
        finally:
            self._level -= 1


def _range(bounds: re.Match[str]) -> NumberRange:
    return NumberRange(int(bounds[1]), int(bounds[2]), int(bounds[3] or 1))


def _check_count(count: int) -> None:
    if count > MAX_PHRASES:
        raise _UnsupportedError(f"a value with more than {MAX_PHRASES:,} forms; tag its parts one by one")


def _joined(starts: list[_Path], ends: list[_Path]) -> list[_Path]:
    _check_count(len(starts) * len(ends))
    paths = [_Path(a.said + b.said, a.output + b.output, a.slots + b.slots) for a in starts for b in ends]
    if max(len(path.said) + len(path.output) + len(path.slots) for path in paths) > _LONGEST_VALUE:
        raise _UnsupportedError(f"a value of more than {_LONGEST_VALUE:,} characters")
    return paths


def _split_tag(tag: str) -> tuple[str, str]:
    """`level:100!int` gives the slot `level` and the suffix `:100!int`."""
    name = re.split("[:!]", tag)[0]
    if not name.strip():
        raise _UnsupportedError(f"the tag {{{tag}}}, which names no slot")
    return name.strip(), re.sub(r"^:\s*(?=!|$)", "", tag.removeprefix(name).strip())


def _converted(path: _Path, suffix: str) -> _Path:
    """The path with the output that a suffix such as `:100!int` or `!upper` gives it."""
    if not suffix:
        return path
    substitution, *converters = suffix.split("!")
    output = tuple(substitution[1:].strip().strip("()").split()) if substitution else path.output
    for name in filter(None, map(str.strip, converters)):
        output = tuple(_convert(name, str(word)) for word in output)
    return path._replace(output=output)


def _convert(name: str, word: str) -> Value:
    if name not in _CONVERTERS:
        raise _UnsupportedError(f"the converter !{name}")
    with suppress(ValueError):
        value = _CONVERTERS[name](word)
        if not isinstance(value, float) or math.isfinite(value):
            return value
    raise _UnsupportedError(f"!{name} to convert {word[:40]!r}, which is no number; write words:number")
