"""Random templates mean what hassil and rhasspy-nlu say, and bad ones get a message."""

import json
from contextlib import suppress
from itertools import chain, islice

import hassil
import pytest
from checks.formats import CHECKS
from hassil.sample import sample_sentence
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from template_grammars import Built

from slu import SluError
from slu._grammar.names import tokenise

quick = settings(
    max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)


def templates(pieces):
    def grouped(inner):
        several = st.lists(inner, min_size=2, max_size=3)
        return st.one_of(
            several.map(" ".join),
            several.map(lambda parts: f"({'|'.join(parts)})"),
            inner.map("[{}]".format),
            st.tuples(inner, inner).map(lambda parts: f"({';'.join(parts)})"),
        )

    # Only plain pieces are joined into words: hassil's sampler, unlike its matcher, trims each group.
    piece = st.sampled_from([*pieces, "[s]", "(x|y z)", "[e|in g]"])
    return st.recursive(st.lists(piece, min_size=1, max_size=3).map("".join), grouped, max_leaves=4)


@quick
@given(
    st.lists(templates(["a", "bo", "c", "<rule>"]), min_size=1, max_size=3),
    st.sampled_from(["d", "[d]", "(d|e f)[g]"]),
)
def test_the_grammar_has_exactly_the_sentences_that_hassil_lists(read, sentences, rule):
    inlined = (hassil.parse_sentence(each.replace("<rule>", f"({rule})")) for each in sentences)
    listed = list(islice(chain.from_iterable(map(sample_sentence, inlined)), 200))
    assume(len(listed) < 200)
    built = Built(
        read({"a.yaml": json.dumps({"intents": {"x": sentences}, "expansion_rules": {"rule": rule}})})
    )
    said = {text for text, _ in built.walker.language()}
    assert said - {""} == {" ".join(tokenise(text)) for text in listed} - {""}


@pytest.mark.parametrize("oracle", CHECKS)
def test_random_grammars_agree_with_the_program_that_defines_their_format(tmp_path_factory, oracle):
    outcomes = [CHECKS[oracle](seed, tmp_path_factory.mktemp("grammar")) for seed in (*range(25), 831)]
    assert [wrong for _, wrong in outcomes if wrong] == []
    assert sum(understood for understood, _ in outcomes) > 200


FRAMES = {
    "a.yaml": lambda text: json.dumps({"intents": {"x": [text]}, "lists": {"a": [text, "b"]}}),
    "b.yaml": lambda text: json.dumps({"context": {"expressions": {"x": [text]}, "slots": {"a": [text]}}}),
    "c.yaml": "intents:\n  x:\n  - {}".format,
    "a.ini": "[x]\na = b\n{}".format,
    "a.jsgf": "#JSGF V1.0;\ngrammar a;\n<a> = b;\npublic <x> = {};".format,
}
PIECES = [
    *"()[]{}<>|;:,$@!*+\\\"' -.é\n",
    "a",
    " a ",
    "{a}",
    "<a>",
    "$a",
    "$a:b",
    "1..3",
    "{1..3:n}",
    "!int",
    "<NULL>",
]


@settings(quick, max_examples=150)
@given(st.sampled_from(sorted(FRAMES)), st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_text_gives_a_sound_grammar_or_a_message(read, name, text):
    with suppress(SluError):
        built = Built(read({name: FRAMES[name](text)}))
        assert built.updated().text == built.text
