"""Typed sentences, and the lists of values that go with them, as templates."""

import re
from collections.abc import Iterable, Mapping, Sequence

import yaml

from slu._errors import SluError
from slu._grammar.commands import Choice, Commands, FreeText, is_broad, merged
from slu._grammar.limits import MAX_DECIMALS, MAX_NUMBER
from slu._grammar.numbers import NumberRange, number_rules
from slu._grammar.tree import Word
from slu._templates.hassil_format import read_hassil
from slu._templates.library import Block, Entry, Source, Template, ValueList
from slu._templates.yaml_file import read_yaml

SOURCE = "commands.json"
SLOT = re.compile(r"\{([^{}]*)\}")


def slots_in(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(slot for sentence in sentences for slot in SLOT.findall(sentence)))


def typed_source(sentences: Mapping[str, Sequence[str]], commands: Commands, shared: Commands) -> Source:
    """Each command's sentences take its own values. `shared` values join every slot of their name.

    A sentence waits until each of its slots has values.
    """
    blocks = []
    for intent, own in sentences.items():
        slots = commands.get(intent, {})
        if ready := [sentence for sentence in own if slots.keys() >= set(slots_in([sentence]))]:
            lists = {_list_name(slot): _value_list(slots[slot]) for slot in slots_in(ready)}
            blocks.append(Block(intent, tuple(map(read_sentence, ready)), lists=lists))
    by_slot = merged(*({"": slots} for slots in shared.values())).get("", {})
    return Source(SOURCE, tuple(blocks), lists={slot: _value_list(by_slot[slot]) for slot in by_slot})


def read_sentence(sentence: str) -> Template:
    if "<" in sentence:
        raise SluError("a typed sentence cannot use a <rule>; import a template file for that")
    written = SLOT.sub(lambda slot: f"{{{_list_name(slot[1])}:{slot[1]}}}", sentence)
    source = read_hassil(read_yaml(yaml.safe_dump({"intents": {"typed": [written]}}), SOURCE), SOURCE)
    for problem in source.problems:
        raise SluError(problem.partition(": ")[2].replace(written[:60], sentence[:60]))
    return source.blocks[0].sentences[0]


def check_ranges(commands: Commands, language: str | None) -> None:
    """Refuse a range that the language has no words for."""
    choices = (choice for slots in commands.values() for listed in slots.values() for choice in listed)
    for numbers in {choice for choice in choices if isinstance(choice, NumberRange)}:
        ends = numbers.low, numbers.high, numbers.step
        if not all(abs(end) <= MAX_NUMBER and round(end, MAX_DECIMALS) == end for end in ends):
            raise SluError(f"a range's numbers may reach {MAX_NUMBER:,}, with {MAX_DECIMALS} decimal places")
        number_rules(numbers, language or "en", "number")


def _list_name(slot: str) -> str:
    """It differs from the slot's, so that a shared list of the slot's name is not taken for used."""
    return re.sub(r"\W", "_", slot) + "_values"


def _value_list(choices: Sequence[Choice]) -> ValueList:
    values = [choice for choice in choices if not is_broad(choice) and isinstance(choice, str | int | float)]
    return ValueList(
        SOURCE,
        tuple(Entry(Template(Word(str(value)), SOURCE), value) for value in values),
        tuple(choice for choice in choices if isinstance(choice, NumberRange)),
        is_wildcard=FreeText() in choices,
    )
