"""Templates beside what was learned or edited, over several updates."""

from pathlib import Path

import pytest
from graph_walks import Walker
from template_grammars import Built
from written_models import grammar_of

from slu import Meaning, SluError
from slu._grammar.compiler import compile_grammar
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.pruning import without_intent, without_value
from slu._templates.applying import apply_templates
from slu._templates.library import Templates
from slu._templates.sentences import sentence_for

LEARNED = """
public <command> = (brighten <room> {slot-room}) {intent-on} | (warm <degrees> {slot-degrees}) {intent-heat};
<room> = /30/ (the kichen) {value-kitchen} | /10/ (the loft) {value-attic};
<degrees> = twenty {value-20} | cosy {value-22};
"""
SENTENCES = """
    intents:
      "on": ["switch on [the] {room}"]
      "off": ["switch off [the] {room}"]
    lists:
      room: [kitchen, hall]
"""


def on(room):
    return {Meaning("on", {"room": room})}


def test_without_templates_nothing_changes():
    grammar = grammar_of(LEARNED)
    assert apply_templates(grammar, Templates()) == (grammar, None)


def test_lists_and_ranges_extend_learned_slots(read):
    lists = "lists: {room: [{in: car port, out: Garage}], degrees: {range: {from: 5, to: 30}}}"
    built = Built(read({"a.yaml": lists}), grammar_of(LEARNED))
    assert built.meanings("brighten car port") == built.meanings("brighten the car port") == on("Garage")
    assert built.meanings("brighten the loft") == on("attic")
    assert built.meanings("warm seventeen") == {Meaning("heat", {"degrees": 17})}
    assert built.updated().text == built.text


def test_a_listed_value_is_as_likely_as_a_middling_learned_one(read):
    built = Built(read({"a.yaml": "lists: {room: [garage, hall]}"}), grammar_of(LEARNED))
    assert built.grammar.rules["room"].weights == (30, 10, 40)


def test_typed_and_learned_values_serve_each_others_sentences(read):
    built = Built(read({"a.yaml": SENTENCES}), grammar_of(LEARNED))
    assert built.meanings("switch on the kichen") == built.meanings("brighten kitchen") == on("kitchen")
    assert built.meanings("switch off the loft") == {Meaning("off", {"room": "attic"})}
    assert built.sentence(Meaning("on", {"room": "attic"})) == "switch on attic"


def test_examples_that_come_later_join_stored_templates(read):
    built = Built(read({"a.yaml": SENTENCES})).taught(LEARNED)
    assert built.meanings("switch on the loft") == on("attic")
    assert built.meanings("brighten hall") == on("hall")
    built = built.taught("public <c> = (dim <room> {slot-room}) {intent-dim}; <room> = den {value-den};")
    assert built.meanings("switch on den") == built.meanings("brighten den") == on("den")
    assert built.meanings("dim hall") == {Meaning("dim", {"room": "hall"})}
    assert built.text.count("{value-hall}") == 1
    assert built.updated().text == built.text


def test_edits_survive_later_templates(read):
    built = Built(read({"a.yaml": SENTENCES})).edited("hall {value-hall}", "lobby {value-hall}")
    built = built.updated(read({"b.yaml": "lists: {room: [shed]}"}))
    assert built.meanings("switch on lobby") == on("hall")
    assert built.meanings("switch on hall") == set()
    assert built.meanings("switch on shed") == on("shed")


def test_what_was_forgotten_stays_out_until_a_file_names_it_again(read):
    built = Built(read({"a.yaml": SENTENCES}))
    built = built.updated(grammar=without_intent(without_value(built.grammar, "room", "hall"), "off"))
    built = built.updated(read({"b.yaml": "lists: {room: [shed]}"}))
    assert {text for text, _ in built.walker.language(3)} == {"switch on kitchen", "switch on shed"}
    built = built.updated(read({"a.yaml": SENTENCES}))
    assert built.meanings("switch off hall") == {Meaning("off", {"room": "hall"})}


def test_a_learned_rule_does_not_take_the_name_of_a_forgotten_list(read):
    built = Built(read({"a.yaml": "intents: {x: [stop], y: ['go {room}']}\nlists: {room: [hall]}"}))
    built.grammar = without_intent(built.grammar, "y")
    built = built.taught(LEARNED).updated(read({"b.yaml": "lists: {degrees: [warm]}"}))
    assert built.meanings("brighten the loft") == on("attic")
    assert built.updated().meanings("brighten the loft") == on("attic")


def test_a_changed_file_replaces_its_sentences_and_adds_to_its_lists(read):
    built = Built(read({"a.yaml": SENTENCES}))
    built = built.updated(read({"a.yaml": SENTENCES.replace("hall", "shed").replace("switch off", "kill")}))
    assert built.meanings("kill shed") == {Meaning("off", {"room": "shed"})}
    assert built.meanings("switch off shed") == set()
    assert built.meanings("switch on hall") == on("hall")
    built = built.updated(read({"a.yaml": "lists: {room: [{in: hall, out: Lobby}]}"}))
    assert built.meanings("kill hall") == {Meaning("off", {"room": "Lobby"})}


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace("hall", "ball")])
def test_damaged_stored_templates_are_named(read, damage):
    built = Built(read({"a.yaml": SENTENCES}))
    built.stored = damage(built.stored)
    with pytest.raises(SluError, match=r"templates\.json is damaged"):
        built.updated()


def test_templates_that_release_0_1_stored_can_be_updated_and_written_out(read):
    """That release wrote both files, from two formats and typed examples. "parlour" was then edited in."""
    grammar, stored = (
        path.read_text("utf-8") for path in sorted(Path(__file__).with_name("stored").iterdir())
    )
    before = read_jsgf(grammar, "grammar.jsgf")
    built = Built(None, before, stored)
    assert built.walker.language() == Walker(compile_grammar(before)).language()
    assert sentence_for(Meaning("heat", {"room": "attic", "degrees": 19.5}), stored) == "set attic to 19.5"
    assert sentence_for(Meaning("fan", {"speed": 2}), stored, "fan two") == "fan 2"
    built = built.updated(read({"b.yaml": "lists: {room: [porch]}"}))
    assert built.meanings("light the porch") == {Meaning("light", {"room": "porch"})}
    assert built.meanings("set parlour to twenty") and not built.meanings("set lounge to twenty")
