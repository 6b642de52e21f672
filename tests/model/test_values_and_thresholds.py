"""Changing a slot's values at run time, and an intent's own threshold."""

import pytest
from typer.testing import CliRunner
from written_models import model_of

import slu
from slu import Meaning, Model, SluError
from slu._cli.app import app

PHONE = """
public <command> = (call <contact> {slot-contact}) {intent-call}
    | (phone home {slot-contact} {value-Mum}) {intent-call}
    | (share <contact> {slot-contact} with <contact> {slot-friend}) {intent-share};
<contact> = (mum | mother) {value-Mum} | david {value-David};
"""


def contact(model, text):
    return model.parse_text(text).slots.get("contact")


def test_the_values_given_are_the_slots_only_ones(tmp_path):
    model = model_of(PHONE)
    model.with_values({"contact": ["Ana María", "R2-D2", "David"]}).save(tmp_path / "model")
    changed = Model.load(tmp_path / "model")
    texts = ["call ana maría", "call r2 d2", "call david", "call mum", "phone home"]
    assert [contact(changed, text) for text in texts] == ["Ana María", "R2-D2", "David", None, None]
    assert changed.parse_text("share david with mum").slots == {"contact": "David", "friend": "Mum"}
    assert contact(model, "call mum") == "Mum"


def test_a_value_that_stays_keeps_its_wordings():
    changed = model_of(PHONE).with_values({"contact": ["Mum", "Bo"]})
    assert [contact(changed, text) for text in ("call mother", "phone home", "call bo")] == [
        "Mum",
        "Mum",
        "Bo",
    ]


def test_a_new_value_is_heard_and_a_recorded_one_still_is(demo_model, demo_corpus):
    model, clip = Model.load(demo_model), demo_corpus / "test" / "020.ogg"
    without = model.with_values({"genre": ["jazz", "polka"]})
    assert without.parse(demo_corpus / "test" / "014.ogg").slots["genre"] == "jazz"
    assert without.parse(clip).slots.get("genre") != "country"
    typed = without.with_values({"genre": ["polka", "Country"]})
    assert typed.parse(clip, min_confidence=0).slots == {"genre": "Country", "room": "kitchen"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"contacts": ["Bo"]}, "unknown slot 'contacts'"),
        ({"contact": []}, "at least one value"),
        ({"contact": ["..."]}, "no words"),
        (["Bo"], "must map each slot"),
    ],
)
def test_bad_values_are_explained(values, message):
    with pytest.raises(SluError, match=message):
        model_of(PHONE).with_values(values)


def test_allowing_a_value_that_the_model_lacks_is_an_error():
    with pytest.raises(SluError, match="the slot 'contact' has no value 'Bo'"):
        model_of(PHONE).parse_text("call bo", values={"contact": ["Mum", "Bo"]})


@pytest.mark.parametrize("templates", [{"intents": {}}, [{"intents": {}}], 3])
def test_templates_must_be_files(templates):
    with pytest.raises(SluError, match="paths of files"):
        slu.learn(templates=templates)


def test_an_encoder_that_the_head_cannot_read_is_refused(demo_corpus):
    with pytest.raises(SluError, match="the encoder must be whisper-tiny"):
        slu.learn(slu.read_examples(demo_corpus / "test.jsonl")[:1], encoder="whisper-base")


def test_an_intents_threshold_is_stored_and_only_raises_the_general_one(tmp_path):
    model_of(PHONE).save(tmp_path / "model")
    run = CliRunner().invoke(app, ["update", str(tmp_path / "model"), "--min-confidence", "call=0.99"])
    assert run.exit_code == 0, run.output
    model = Model.load(tmp_path / "model").update(min_confidence={"share": 0})
    assert model.parse_text("call david").meaning == Meaning("call", {"contact": "David"})
    assert not model.parse_text("call david please", min_confidence=0).understood
    assert model.parse_text("share david with mum please").understood
    assert not model.parse_text("share david with mum please", min_confidence=0.99).understood


@pytest.mark.parametrize(
    "thresholds", [{"dance": 0.9}, {"call": 2}, {"call": "high"}, {"call(who: Mum)": 1}, 0.9]
)
def test_bad_thresholds_are_refused(thresholds):
    with pytest.raises(SluError, match=r"unknown intent|has no slot|from 0 to 1|must map"):
        model_of(PHONE).update(min_confidence=thresholds)


@pytest.mark.parametrize("text", ["call " * 201, "a" * 2001, None], ids=["words", "characters", "type"])
def test_text_beyond_the_limits_is_refused(text):
    with pytest.raises(SluError, match=r"the limit is|as a string"):
        model_of(PHONE).parse_text(text)
