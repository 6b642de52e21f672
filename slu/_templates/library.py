"""What template files say, in one form for every format.

A pattern is a grammar expression whose `Word`s are raw text, in which spaces count (`light[s]` is one word),
and whose references may name a list (see `patterns.filled_from`).
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from slu._errors import SluError
from slu._grammar.numbers import NumberRange
from slu._grammar.tree import Expression
from slu._language.codes import ENGLISH, base_language
from slu._meaning import Value


@dataclass(frozen=True)
class Template:
    pattern: Expression
    place: str
    """`file:line`."""
    accepted: Literal["any", "shortest", "none"] = "any"
    """Which of its wordings the home that it was imported from is known to understand."""


@dataclass(frozen=True)
class Entry:
    """One value of a list."""

    said: Template
    value: Value = None
    """None for whatever text was matched."""
    context: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class ValueList:
    place: str
    entries: tuple[Entry, ...] = ()
    ranges: tuple[NumberRange, ...] = ()
    includes: tuple[str, ...] = ()
    """Other lists, whose values are also this one's."""
    unsupported: str | None = None
    """Why it cannot be listened for, as in "the slot program $songs"."""
    digits: bool = True
    """Whether a sentence may write its numbers in digits."""
    is_wildcard: bool = False
    """Whether it takes any text."""


@dataclass(frozen=True)
class Block:
    """Sentences of one intent, with what holds for them all."""

    intent: str | None
    """None where the patterns carry intent tags."""
    sentences: tuple[Template, ...]
    slots: Mapping[str, Value] = field(default_factory=dict)
    requires: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    """What the context of a list's value must be. An empty tuple allows anything."""
    excludes: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    copies: Mapping[str, str] = field(default_factory=dict)
    """The slot that each key of the context is copied to."""
    rules: Mapping[str, Template] = field(default_factory=dict)
    lists: Mapping[str, ValueList] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """One file, or one import."""

    name: str
    blocks: tuple[Block, ...] = ()
    rules: Mapping[str, Template] = field(default_factory=dict)
    lists: Mapping[str, ValueList] = field(default_factory=dict)
    skip_words: tuple[str, ...] = ()
    language: str | None = None
    shares_rules: bool = True
    may_recur: bool = False
    """Whether its rules were checked to lead back to themselves only where a grammar can."""
    is_import: bool = False
    """Whether it came from a running Home Assistant. A newer import then replaces it whole."""
    problems: tuple[str, ...] = ()
    """The sentences, rules and values that could not be read, each as "file:line: cause"."""
    origin: Mapping[str, str] = field(default_factory=dict)
    """What an import needs to find its home again, and to see whether the home has changed."""
    min_confidence: Mapping[str, float] = field(default_factory=dict)
    """An import's thresholds for the commands that unlock or open a door."""


class Problems(list[str]):
    """Collects a reader's errors, so that one bad line does not stop it."""

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except SluError as error:
            self.append(str(error))


@dataclass(frozen=True)
class Templates:
    """Sources that share their lists and rules. They are compiled when a model is learned or updated."""

    sources: tuple[Source, ...] = ()
    language: str | None = None

    def __add__(self, other: "Templates") -> "Templates":
        """A source that is given again takes the place of its earlier self: see `_outlived`."""
        newer = {source.name: source for source in other.sources}
        left = (_outlived(each, newer[each.name]) if each.name in newer else each for each in self.sources)
        kept = [each for each in left if each and each not in other.sources]
        sources = sorted([*kept, *other.sources], key=lambda source: not source.is_import)
        return Templates(tuple(sources), self.language or other.language)

    def __bool__(self) -> bool:
        return bool(self.sources)

    @property
    def languages(self) -> tuple[str, ...]:
        """The language of each source, once."""
        return tuple(dict.fromkeys(map(self.language_of, self.sources)))

    def language_of(self, source: Source | None) -> str:
        """The templates' own language, unless the source declares a different one."""
        own, declared = self.language or ENGLISH, source and source.language
        return declared if declared and base_language(declared) != base_language(own) else own

    def rules_for(self, source: Source) -> dict[str, Template]:
        """The rules that `source` can use. If two have one name, the later one counts."""
        if not source.shares_rules:
            return dict(source.rules)
        language = self.language_of(source)
        sharing = (each for each in self.sources if each.shares_rules and self.language_of(each) == language)
        return {name: rule for each in sharing for name, rule in each.rules.items()}

    def all_templates(self) -> Iterator[Template]:
        for source in self.sources:
            yield from source.rules.values()
            for block in source.blocks:
                yield from (*block.sentences, *block.rules.values())


def _outlived(old: Source, new: Source) -> Source | None:
    """What is kept of a file that is given again: the intents and values that it no longer mentions."""
    if old.is_import or old == new:
        return None
    intents = {block.intent for block in new.blocks}
    blocks = tuple(block for block in old.blocks if block.intent not in intents)
    lists = {
        name: _outlived_values(values, new.lists[name]) if name in new.lists else values
        for name, values in old.lists.items()
    }
    return replace(old, blocks=blocks, lists=lists, problems=())


def _outlived_values(old: ValueList, new: ValueList) -> ValueList:
    said = {entry.said.pattern for entry in new.entries}
    entries = tuple(entry for entry in old.entries if entry.said.pattern not in said)
    return replace(old, entries=entries, ranges=() if new.ranges else old.ranges, is_wildcard=False)
