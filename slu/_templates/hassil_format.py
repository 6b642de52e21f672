"""Home Assistant's sentence files and sentence triggers. `hassil` parses their templates."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations

import hassil
from hassil.expression import Alternative, Group, Permutation
from hassil.parser import ParseError
from hassil.util import is_template
from home_assistant_intents import get_intent_info

from slu._errors import SluError
from slu._grammar.amounts import total
from slu._grammar.numbers import NumberRange
from slu._grammar.tree import NULL, Expression, Reference, Word
from slu._grammar.walking import walk
from slu._meaning import Value
from slu._templates.library import Block, Entry, Problems, Source, Template, ValueList
from slu._templates.limits import MAX_PERMUTED, MAX_PIECES, check_template_size
from slu._templates.patterns import CAPTURE, broken_rule, choice, filled_from, list_use, optional, sequence
from slu._templates.yaml_file import Node

FILE_KEYS = ("language", "intents", "lists", "expansion_rules", "skip_words", "responses")
_BLOCK_KEYS = ("sentences", "slots", "requires_context", "excludes_context", "expansion_rules", "lists")
_RANGE_KEYS = ("from", "to", "step", "fractions", "multiplier", "digits")
_FRACTIONS: dict[Value, tuple[float, ...]] = {
    None: (),
    "halves": (0.5,),
    "tenths": tuple(tenth / 10 for tenth in range(1, 10)),
}
_INLINE_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:,(\d{1,18}))?")
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def read_hassil(file: Node, name: str, triggers: Iterable[Node] = ()) -> Source:
    """A sentence file, or the `conversation:` block of a configuration with its sentence triggers."""
    file.mapping("a sentence file", FILE_KEYS)
    reader = _Reader()
    intents = file.get("intents").mapping("intents")
    blocks = [block for intent, body in intents.items() for block in reader.blocks(intent, body)]
    return reader.source(file, name, [*blocks, *reader.triggers(triggers)])


def read_slot_combination(file: Node, name: str, intent: str, combination: str) -> Source:
    """A file of Home Assistant's intents repository, which is called `INTENT/COMBINATION.yaml`."""
    about = (get_intent_info() or {}).get(intent, {}).get("slot_combinations", {}).get(combination, {})
    reader, blocks = _Reader(), []
    for item in file.get("data").items():
        with reader.problems.noted():
            block = reader.block(intent, item)
            if about.get("context_area"):
                block = replace(block, requires={"area": ()}, copies={"area": "area"})
            if domains := _context_values(item.get("name_domains")):
                groups = about.get("name_domain_groups", {})
                domains = tuple(domain for each in domains for domain in groups.get(each, [each]))
                block = replace(block, requires={**block.requires, "domain": domains})
            if domain := item.get("inferred_domain").slot_value():
                block = replace(block, slots={**block.slots, "domain": domain})
            blocks.append(block)
    return reader.source(file, name, blocks)


class _Reader:
    """Whatever cannot be read becomes one of `problems`, and the rest of the file is read without it."""

    def __init__(self) -> None:
        self.problems = Problems()
        self._inline_ranges: dict[str, ValueList] = {}

    def source(self, file: Node, name: str, blocks: list[Block]) -> Source:
        rules, lists = self._rules(file), self._lists(file) | self._inline_ranges
        skip_words = tuple(word.text("a skip word") for word in file.get("skip_words").items())
        language = None if file.get("language").is_empty else file.get("language").text("the language")
        return Source(name, tuple(blocks), rules, lists, skip_words, language, problems=tuple(self.problems))

    def blocks(self, intent: str, body: Node) -> list[Block]:
        """Give at least one block, so that an intent with no sentence can be reported."""
        blocks = []
        with self.problems.noted():
            if not isinstance(body.content, dict):  # As under `conversation:` in configuration.yaml.
                return [Block(intent, self._sentences(body))]
            if "data" not in body.mapping(f"the intent {intent!r}", ("data",)):
                raise body.error(f"the intent {intent!r} needs 'data:', then '- sentences:' with a list")
            for item in body.get("data").items():
                with self.problems.noted():
                    blocks.append(self.block(intent, item))
        return blocks or [Block(intent, ())]

    def triggers(self, commands: Iterable[Node]) -> list[Block]:
        """A trigger has no intent, so its sentence serves as one. Each of its lists takes any text."""
        blocks = []
        for command in commands:
            for sentence in self._sentences(command):
                names = {use[0] for use in map(list_use, walk(sentence.pattern)) if use}
                free = ValueList(sentence.place, is_wildcard=True)
                lists = dict.fromkeys(sorted(names - self._inline_ranges.keys()), free)
                blocks.append(Block(" ".join(command.text("a command").split()), (sentence,), lists=lists))
        return blocks

    def block(self, intent: str, block: Node) -> Block:
        if "sentences" not in block.mapping("an item of data", _BLOCK_KEYS):
            raise block.error("an item of data needs 'sentences:'")
        requires = block.get("requires_context").mapping("requires_context")
        excludes = block.get("excludes_context").mapping("excludes_context")
        copies = {key: item.get("slot").value for key, item in requires.items()}
        return Block(
            intent,
            self._sentences(block.get("sentences")),
            {slot: item.slot_value() for slot, item in block.get("slots").mapping("slots").items()},
            {key: _context_values(item) for key, item in requires.items()},
            {key: _context_values(item) for key, item in excludes.items()},
            {key: slot if isinstance(slot, str) else key for key, slot in copies.items() if slot},
            self._rules(block),
            self._lists(block),
        )

    def _sentences(self, listed: Node) -> tuple[Template, ...]:
        sentences = []
        for item in listed.items():
            with self.problems.noted():
                sentences.append(self._template(item, "a sentence"))
        return tuple(sentences)

    def _rules(self, owner: Node) -> dict[str, Template]:
        rules = {}
        for name, body in owner.get("expansion_rules").mapping("expansion_rules").items():
            # A bad rule matches nothing. Were it missing, another rule of that name could stand in for it.
            rules[name] = Template(broken_rule(name), body.place)
            with self.problems.noted():
                rules[name] = self._template(body, f"the rule <{name}>")
        return rules

    def _lists(self, owner: Node) -> dict[str, ValueList]:
        lists = {}
        for name, body in owner.get("lists").mapping("lists").items():
            lists[name] = ValueList(body.place)
            with self.problems.noted():
                lists[name] = self._list(name, body)
        return lists

    def _entries(self, listed: Node) -> tuple[Entry, ...]:
        entries = []
        for item in listed.items():
            with self.problems.noted():
                entries.append(self._entry(item))
        return tuple(entries)

    def _list(self, name: str, body: Node) -> ValueList:
        if isinstance(body.content, list):
            return ValueList(body.place, self._entries(body))
        keys = body.mapping(f"the list {name!r}", ("values", "range", "wildcard"))
        if "values" in keys:
            return ValueList(body.place, self._entries(keys["values"]))
        if "range" in keys:
            digits = keys["range"].get("digits").value is not False
            return ValueList(body.place, ranges=(_range(keys["range"]),), digits=digits)
        if body.get("wildcard").value:
            return ValueList(body.place, is_wildcard=True)
        raise body.error(f"the list {name!r} needs 'values:', 'range:' or 'wildcard: true'")

    def _entry(self, item: Node) -> Entry:
        is_pair = isinstance(item.content, dict)
        said = item.mapping("a value", ("in", "out", "context")).get("in") if is_pair else item
        if said is None:
            raise item.error("a value needs 'in:' with what is said; put quotes around text that has ': '")
        text = said.text("a value")
        if is_template(text):
            entry = Entry(self._template(said, "a value"))
        else:
            entry = Entry(Template(Word(text), said.place), said.value)
        contexts = item.get("context").mapping("context")
        return replace(
            entry,
            value=entry.value if item.get("out").is_empty else item.get("out").slot_value(),
            context={key: next(iter(_context_values(value)), None) for key, value in contexts.items()},
        )

    def _template(self, node: Node, what: str) -> Template:
        text = node.text(what)
        check_template_size(text, node.place)
        _check_brackets(text, node)
        try:
            return Template(self._pattern(hassil.parse_sentence(text).expression, node.place)[0], node.place)
        except (ParseError, AssertionError):
            advice = "look for empty brackets, or | and ; in one group"
            raise node.error(f"cannot read the template {text[:60]!r}; {advice}") from None

    def _pattern(self, expression: hassil.expression.Expression, place: str) -> tuple[Expression, int]:
        """Also returns the number of pieces in the pattern, which permutations multiply."""
        match expression:
            case hassil.TextChunk(text):
                return Word(text) if text else NULL, 1
            case hassil.RuleReference(name):
                return Reference(name), 1
            case hassil.ListReference(name):
                if bounds := _INLINE_RANGE.fullmatch(name):
                    numbers = NumberRange(int(bounds[1]), int(bounds[2]), int(bounds[3] or 1))
                    self._inline_ranges[name] = ValueList(place, ranges=(numbers,))
                return filled_from(name, CAPTURE * expression.is_capture + expression.slot_name), 1
        assert isinstance(expression, Group)
        parts = [self._pattern(item, place) for item in expression.items]
        items, size = [item for item, _ in parts], sum(size for _, size in parts)
        if isinstance(expression, Permutation):
            orders = list(permutations(items)) if len(items) <= MAX_PERMUTED else []
            if not 0 < size * len(orders) <= MAX_PIECES:
                raise SluError(f"{place}: too many orders; (a;b) may have {MAX_PERMUTED} short parts")
            return choice(map(sequence, orders)), size * len(orders)
        if not isinstance(expression, Alternative):
            return sequence(items), size
        said = choice([item for item in items if item != NULL] or [NULL])
        return optional(said) if NULL in items else said, size


def _check_brackets(text: str, node: Node) -> None:
    """hassil's own messages do not say which bracket it is."""
    waiting = []
    for mark in re.sub(r"\\.", "", text):
        if mark in _PAIRS:
            waiting.append(mark)
        elif mark in _PAIRS.values() and not (waiting and _PAIRS[waiting.pop()] == mark):
            raise node.error(f"a {mark!r} closes no bracket of its kind in {text[:60]!r}")
    if waiting:
        raise node.error(f"a {waiting[-1]!r} is never closed in {text[:60]!r}")


def _context_values(node: Node) -> tuple[Value, ...]:
    values = node.get("value") if isinstance(node.content, dict) else node
    return tuple(item.slot_value() for item in values.items())


def _range(node: Node) -> NumberRange:
    node.mapping("a range", _RANGE_KEYS)
    fractions = node.get("fractions")
    if (kind := fractions.slot_value()) not in _FRACTIONS:
        raise fractions.error(f"fractions must be halves or tenths, not {kind!r}")
    # In hassil, a range to 30 with halves includes 30.5.
    last_fraction = max(_FRACTIONS[kind], default=0)
    return NumberRange(
        node.get("from").number("the range's 'from'"),
        total([node.get("to").number("the range's 'to'"), last_fraction]),
        node.get("step").number("the range's 'step'", 1),
        node.get("multiplier").number("the range's 'multiplier'", 1),
        _FRACTIONS[kind],
    )
