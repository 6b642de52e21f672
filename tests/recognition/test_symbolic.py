"""The text and phone parsers: a grammar, a sentence, and the meaning expected."""

import pytest
from written_models import HOME, grammar_of, model_of

from slu import Meaning, SluError, Span
from slu._decode.text.parser import STRATEGIES, TextParser
from slu._grammar.compiler import compile_grammar
from slu._model.parts import Settings

SOCCER = """
public <event> = /9/ (<player> {slot-a} passes to <player> {slot-b}) {intent-pass}
    | /1/ (<player> {slot-a} loses to <player> {slot-b}) {intent-turnover}
    | (<player> {slot-a} passes) {intent-kick}
    | (<player> {slot-a} {slot-b} defends) {intent-defence}
    | (<player> {slot-a} scores) {slot-mode} {value-goal} {slot-points} {value-1} {intent-score};
<player> = pink1 {value-pink1} | pink2 {value-pink2} | Pink_Goalie {value-pink0};
"""
PASS = Meaning("pass", {"a": "pink1", "b": "pink2"})


@pytest.fixture(scope="module")
def home():
    return model_of(HOME)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Turn ON the light.", Meaning("on")),
        ("turn off the light in the living room", Meaning("off", {"room": "living room"})),
        ("set to forty attic", Meaning("set", {"room": "attic", "level": 40})),
        ("set attic to full", Meaning("set", {"room": "attic", "level": True})),
        ("could you turn on the light in the attic please", Meaning("on", {"room": "attic"})),
        ("turn on the big light in the attic", None),
        ("turn off light in the attic", Meaning("off", {"room": "attic"})),
        ("turn the light", None),
        ("turn up the light in the attic", None),
        ("set to fifty", None),
        ("what is the weather like in the kitchen", None),
        ("my attic", None),
        ("", None),
    ],
)
def test_text(home, text, meaning):
    assert home.parse_text(text).meaning == meaning


@pytest.mark.parametrize(
    ("text", "understood_by"),
    [
        ("pink1 passes to pink2", {"complete", "edit", "partial", "both"}),
        ("pink1 quickly passes to pink2", {"edit", "both"}),
        ("now pink1 passes to pink2 near midfield", {"partial", "both"}),
        ("pink1 passes back to pink2 near midfield", {"both"}),
    ],
)
def test_each_strategy_reaches_what_it_should(text, understood_by):
    graph = compile_grammar(grammar_of(SOCCER))
    meanings = {
        name: TextParser(graph, strategy).parse(text).meaning for name, strategy in STRATEGIES.items()
    }
    assert {name for name, meaning in meanings.items() if meaning == PASS} == understood_by


def test_in_commentary_several_edits_are_forgiven_but_an_unused_value_is_suspect():
    model = model_of(SOCCER, settings=Settings(loose_wording=True))
    assert model.parse_text("pink1 then passes way back to pink2").meaning == PASS
    assert model.parse_text("pink1 defends against someone").understood
    assert not model.parse_text("pink1 defends against pink2").understood


def test_weights_choose_between_equal_matches():
    assert model_of(SOCCER).parse_text("pink1 dishes to pink2", min_confidence=0).meaning == PASS


def test_one_span_fills_two_slots_and_a_constant_has_no_span():
    model = model_of(SOCCER)
    defence = model.parse_text("the pink goalie defends")
    assert defence.spans == (Span("a", "pink0", 1, 3), Span("b", "pink0", 1, 3))
    goal = model.parse_text("pink2 scores")
    assert goal.slots == {"a": "pink2", "mode": "goal", "points": 1}
    assert goal.spans == (Span("a", "pink2", 0, 1),)


def test_an_optional_slot_may_stay_empty():
    model = model_of("public <top> = (go [<x>] {slot-s} now) {intent-go}; <x> = up {value-up};")
    assert model.parse_text("go now").meaning == Meaning("go")
    assert model.parse_text("go up now").meaning == Meaning("go", {"s": "up"})


def test_a_slot_is_filled_once(home):
    result = home.parse_text("set attic kitchen", min_confidence=0)
    assert len(result.text.split()) == 2
    assert result.confidence < 1


def test_confidence_falls_with_each_departure(home):
    texts = ("turn on the light", "turn on the light please", "turn on that light please")
    exact, longer, edited = (home.parse_text(text, min_confidence=0).confidence for text in texts)
    assert 1 == exact > longer > edited > 0
    assert home.parse_text(texts[1], min_confidence=1).to_json() == {
        "understood": False,
        "intent": None,
        "slots": {},
        "confidence": longer,
    }


def test_narrowing_to_some_intents(home):
    assert home.parse_text("turn off the light", intents=["off", "set"]).intent == "off"
    assert not home.parse_text("turn on the light", intents=["off", "set"]).understood
    assert not home.parse_text("set attic", intents="on").understood
    assert not home.parse_phones("S EH T AE T IH K", intents=[]).understood
    with pytest.raises(SluError, match="unknown intent 'dim'; the model's intents are 'off', 'on', 'set'"):
        home.parse_text("set attic", intents=["dim"])


@pytest.mark.parametrize(
    ("phones", "meaning"),
    [
        ("S EH T AE T IH K", Meaning("set", {"room": "attic"})),
        ("sil z eh1 d g ih ch n t ah f ao t iy", Meaning("set", {"room": "kitchen", "level": 40})),
        ("P L IY Z T ER N AO F AH L AY T N AW", Meaning("off")),
        ("HH AW M AH CH W UH D SH UW B AY", None),
        ("", None),
    ],
)
def test_phones(home, phones, meaning):
    assert home.parse_phones(phones).meaning == meaning


def test_exact_phones_are_certain_and_spans_count_them(home):
    result = home.parse_phones("S EH T AE T IH K")
    assert (result.confidence, result.phones) == (1, "S EH T AE T IH K")
    assert result.spans == (Span("room", "attic", 3, 7),)


def test_bad_input_is_refused(home):
    with pytest.raises(SluError, match="unknown phone 'Q'"):
        home.parse_phones("S Q")
    with pytest.raises(SluError, match="limit"):
        home.parse_phones("S " * 5000)
    with pytest.raises(SluError, match="limit"):
        home.parse_text("set " * 5000)
    with pytest.raises(SluError, match="from 0 to 1"):
        home.parse_text("set attic", min_confidence=50)
