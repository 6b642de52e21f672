import pytest
from written_models import HOME, grammar_of

from slu._grammar.commands import FreeText, beyond
from slu._grammar.numbers import NumberRange, number_rules
from slu._grammar.outline import outline_of
from slu._grammar.tree import Grammar, IntentTag, SlotTag, Tagged

ROOMS = ["kitchen", "attic", "living room"]


def test_each_intent_has_its_sets_of_slots():
    forms = outline_of(grammar_of(HOME)).forms
    assert forms["on"] == [{"room": ROOMS}, {}]
    assert forms["set"] == [{"level": [40, True], "room": ROOMS}, {"room": ROOMS}, {"level": [40, True]}]


def test_constants_free_text_and_ways_that_are_turned_off():
    grammar = grammar_of(
        "public <top> = /1/ (add <item> {slot-item} (now) {slot-when} {value-0}) {intent-add}"
        " | /0/ x {intent-x}; <item> = ANY_TEXT {value-'*'};"
    )
    assert outline_of(grammar).commands == {"add": {"item": [FreeText()], "when": [0]}}


def test_no_value_is_lost_when_there_are_too_many_sets_of_slots():
    slots = " ".join(f"[(w{n} {{value-{n}}}) {{slot-s{n}}}]" for n in range(9))
    outline = outline_of(grammar_of(f"public <top> = (go {slots}) {{intent-go}};"))
    assert outline.commands == {"go": {f"s{n}": [n] for n in range(9)}} and len(outline.forms["go"]) < 2**9


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("ends", [(0, 100, 1), (-5, 30, 0.5), (1, 99, 2), (0, 100, 7), (10, 25_000, 10)])
def test_a_range_is_read_back_from_its_rules(ends, language):
    numbers, rules = number_rules(NumberRange(*ends), language, "n")
    grammar = Grammar({"top": Tagged(numbers, (SlotTag("n"), IntentTag("set"))), **rules}, "top")
    found, wanted = outline_of(grammar).commands, {"set": {"n": [NumberRange(*ends)]}}
    assert not beyond(found, wanted) and not beyond(wanted, found)
