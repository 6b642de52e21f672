from dataclasses import replace

import pytest

from slu import Span
from slu._decode.reading import read_path
from slu._grammar.graph import Arc, CloseSlots, OpenSlots, SetIntent, Step

INTENT = Step(Arc(0, 0, events=(SetIntent("go"),)), 0, 0)
CONSTANT = Step(Arc(0, 0, "now", events=(OpenSlots(("room",)), CloseSlots("hall"))), 8, 9, score=5)


def said(value, start, score):
    return [
        Step(Arc(0, 0, events=(OpenSlots(("room",)),)), 0, 0),
        Step(Arc(0, 0, value, events=(CloseSlots(value),)), start, start + 1, score),
    ]


@pytest.mark.parametrize(
    ("score", "span"), [(-1, Span("room", "attic", 1, 2)), (-3, Span("room", "den", 4, 5))]
)
def test_the_best_scoring_duplicate_wins_and_a_constant_yields(score, span):
    result = read_path([INTENT, *said("attic", 1, score), *said("den", 4, -2), CONSTANT], 0.5)
    assert (result.slots, result.spans) == ({"room": span.value}, (span,))


def test_a_path_without_an_intent_is_not_understood():
    assert not read_path(said("attic", 1, 0), 0.9).understood


def test_a_span_is_as_sure_as_its_least_sure_word_or_else_as_the_whole():
    opening, last = said("attic", 1, 0)
    words = [Step(Arc(0, 0, "upper"), 0, 1, confidence=0.4), replace(last, confidence=0.8)]
    carrier = Step(Arc(0, 0, "please"), 2, 3, confidence=0.1)
    assert read_path([INTENT, opening, *words, carrier], 0.9).spans[0].confidence == 0.4
    assert read_path([INTENT, opening, last], 0.9).spans[0].confidence == 0.9
