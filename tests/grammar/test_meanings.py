"""From meanings to paths, and the paths of what is nearly a command."""

from collections import defaultdict

from graph_walks import Walker

from slu import Meaning
from slu._decode.reading import read_path
from slu._grammar.compiler import compile_grammar
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.meanings import best_words, forms_of, restrict_to_meaning
from slu._grammar.widening import allow_missing, with_refusals
from slu._result import Partial

GRAPH = compile_grammar(
    read_jsgf(
        """#JSGF V1.0; grammar g;
public <top> = (light <state> {slot-state} in the <room> {slot-room}) {intent-light}
    | (set {intent-set} (<room> {slot-room} | at <level> {slot-level})*)
    | (off {slot-room} {value-hall} [<room> {slot-room}] (<state> | <NULL>) {slot-state}) {intent-off}
    | (swap <room> {slot-from} {slot-to}) {intent-swap};
<state> = on {value-true} | one {value-1};
<room> = /3/ (/1/ den | /2/ (snug room)) {value-den} | /1/ hall {value-hall};
<level> = <number> | none {value-0} | full {value-22};
<number> = (<digit> | twenty {add-20} [<digit>] | point <digit> {times-0'1}) {sum};
<digit> = zero {add-0} | one {add-1} | two {add-2};""",
        "g",
    )
)


def test_a_meaning_keeps_exactly_its_own_paths():
    sentences = defaultdict(set)
    for steps in Walker(GRAPH).paths(longest=6):
        result = read_path(steps, 1.0)
        if (
            sum(step.arc.word in ("den", "snug", "hall") for step in steps) < 2
            and result.text.split().count("at") < 2
        ):
            sentences[result.meaning].add(result.text)
    assert len(sentences) > 30
    for meaning, texts in sentences.items():
        assert Walker(restrict_to_meaning(GRAPH, meaning)).language(longest=6) == {
            (text, meaning) for text in texts
        }


def test_a_meaning_that_the_grammar_lacks_has_no_paths():
    for slots in ({"level": 3}, {"level": "2"}, {"level": True}, {"state": True}, {"room": "shed"}):
        assert restrict_to_meaning(GRAPH, Meaning("set", slots)) is None
    assert best_words(GRAPH, Meaning("light", {"room": "den"})) is None
    assert best_words(GRAPH, Meaning("fly")) is None


def test_the_likeliest_words_come_first():
    assert best_words(GRAPH, Meaning("swap", {"from": "den", "to": "den"})) == ("swap", "snug", "room")
    assert best_words(GRAPH, Meaning("set", {"level": 21})) == ("set", "at", "twenty", "one")
    forms = forms_of(GRAPH)
    assert forms["room", '"den"'] == forms["to", '"den"'] == [("snug", "room"), ("den",)]
    assert {key: words for (slot, key), words in forms.items() if slot == "level"} == {
        "0": [("none",)],
        "22": [("full",)],
    }


def test_a_command_without_a_slot_is_partial():
    wider = allow_missing(GRAPH)
    assert all(arc.target > arc.source for arc in wider.arcs if arc.word is None)
    for text in ("light on", "light on in the"):
        (result,) = Walker(wider).results(text)
        assert (result.understood, result.intent, result.slots) == (False, None, {})
        assert result.partial == Partial("light", {"state": True}, missing=("room",))
    assert Walker(wider).language(4) - {(None, None)} == Walker(GRAPH).language(4)


def test_a_refusal_is_a_path_without_a_meaning():
    walker = Walker(with_refusals(GRAPH, [("is", "it", "on"), ("is", "it"), (), ("is", "it")]))
    for text in ("is it on", "is it"):
        assert [(result.understood, result.partial) for result in walker.results(text)] == [(False, None)]
    assert not walker.results("is")
    assert walker.meanings("swap den") == {"swap(from: den, to: den)"}
