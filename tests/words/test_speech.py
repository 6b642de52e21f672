"""Typed models hearing synthetic speech."""

import numpy as np
import pytest

import slu
from slu import Example, Meaning
from slu._decode.words.decoder import WordDecoder

RATE = 16_000


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("up", Meaning("up")),
        ("yeah", Meaning("yes")),
        ("sure", Meaning("yes")),
        ("unlock the back door", Meaning("unlock", {"door": "back"})),
        ("set a timer for 40 seconds", Meaning("timer", {"seconds": 40})),
        ("dim the lamp to 50 percent", Meaning("dim", {"level": 50})),
        ("did you unlock the back door", None),
        ("do not unlock the back door", None),
        ("set a timer for 100 seconds", None),
        ("turn off the lights in the dining room", None),
    ],
)
def test_commands_are_understood_and_near_misses_refused(model, clip, words, meaning):
    assert model.parse(clip(words)).meaning == meaning


def test_a_command_is_not_taken_for_the_only_typed_one_that_differs_in_a_word(clip, tmp_path):
    sentences = ["lock the back door", "set a timer for fourteen seconds", "dim the lamp to fifteen percent"]
    (tmp_path / "near.ini").write_text("".join(f"[near{n}]\n{each}\n" for n, each in enumerate(sentences)))
    near = slu.learn(templates=[tmp_path / "near.ini"])
    said = ["unlock the back door", "set a timer for 40 seconds", "dim the lamp to 50 percent"]
    assert [near.parse(clip(words)).meaning for words in said] == [None] * 3


def test_a_name_that_whisper_would_spell_otherwise_is_understood(clip, tmp_path):
    (tmp_path / "names.ini").write_text("[dark]\nturn off the lights in the (dyning room | office){room}\n")
    result = slu.learn(templates=[tmp_path / "names.ini"]).parse(
        clip("turn off the lights in the dining room")
    )
    assert result.slots == {"room": "dyning room"}


def test_noise_and_silence_are_no_command_and_have_no_transcript(model):
    for samples in np.zeros(RATE), np.random.default_rng(0).normal(0, 0.1, RATE):
        result = model.parse(samples, RATE, transcript=True)
        assert (result.understood, result.transcript) == (False, "")


def test_a_name_that_sounds_close_is_a_runner_up_with_a_chance(model, clip):
    result = model.parse(clip("call anna"), alternatives=2)
    assert result.slots == {"contact": "anna"} and result.alternatives[0].slots == {"contact": "hannah"}
    assert 0 < result.alternatives[0].confidence <= 1 - result.confidence


def test_a_forgotten_name_is_not_heard_as_one_that_sounds_close(model, clip):
    result = model.forget(value=("contact", "anna")).parse(clip("call anna"), min_confidence=0.001)
    assert not result.understood and result.partial.intent == "call"


def test_a_wildcard_holds_what_was_said_and_where(model, sound):
    late = np.pad(sound("add ice to my shopping list"), (2 * RATE, 0))
    result = model.parse(late, RATE)
    assert (result.meaning, result.text) == (Meaning("shop", {"item": "ice"}), "add ice to my shopping list")
    [span] = result.spans
    assert 2.25 < span.start < span.end < 3.1 and span.end - span.start > 0.15


def test_a_wildcard_takes_typed_text_too_and_pocketsphinx_still_loads_the_grammar(model, folder, clip):
    import pocketsphinx

    result = model.parse_text("Please add Earl Grey tea to my shopping list.")
    assert [(span.value, span.start, span.end) for span in result.spans] == [("Earl Grey tea", 2, 5)]
    assert not model.parse_text("don't add tea to my shopping list").understood
    pocketsphinx.Decoder(
        jsgf=str(folder / "grammar.jsgf"), dict=str(folder / "lexicon.dict"), loglevel="FATAL"
    )
    assert model.parse(clip("add ice to my shopping list"), decoder="pocketsphinx").intent != "shop"


def test_each_command_of_an_utterance_has_a_result_and_parse_refuses_them(model, clip):
    both = clip("turn off the fan and dim the lamp to 20 percent")
    first, second = model.parse_all(both)
    assert [first.meaning, second.meaning] == [
        Meaning("off", {"thing": "fan"}),
        Meaning("dim", {"level": 20}),
    ]
    assert first.start < first.spans[0].start < first.end <= second.start < second.spans[0].start < second.end
    assert not model.parse(both).understood
    assert [each.slots["thing"] for each in model.parse_all(clip("turn on the kettle and the fan"))] == [
        "kettle",
        "fan",
    ]


def test_no_part_acts_unless_every_part_is_understood_and_allowed(model, clip):
    [unknown] = model.parse_all(clip("turn off the fan and feed the cat"), transcript=True)
    [barred] = model.parse_all(clip("turn on the kettle and the fan"), values={"thing": ["fan"]})
    assert not unknown.understood and not barred.understood
    assert unknown.transcript.lower().startswith("turn off the fan and feed")


def test_languages_share_a_model_each_in_its_own_script_and_with_its_own_numbers(model, clip, tmp_path):
    texts = {"de": "stelle die Heizung auf {5..30:grad} Grad", "ru": "включи свет на кухне"}
    for language, text in texts.items():
        (tmp_path / f"{language}.yaml").write_text(
            f'language: {language}\nintents:\n  {language}: ["{text}"]', "utf-8"
        )
    model.update(templates=sorted(tmp_path.glob("*.yaml"))).save(tmp_path / "model")
    mixed = slu.Model.load(tmp_path / "model")
    meanings = [mixed.parse(clip(name)).meaning for name in ("de", "ru", "set a timer for 40 seconds")]
    assert meanings == [Meaning("de", {"grad": 21}), Meaning("ru"), Meaning("timer", {"seconds": 40})]
    assert mixed.parse_text("stelle die Heizung auf 12 Grad").slots == {"grad": 12}


def test_a_sentence_taught_as_no_command_is_refused(model, clip):
    taught = model.update([Example(text="add ice to my shopping list", meanings=())])
    assert not taught.parse(clip("add ice to my shopping list")).understood
    assert not taught.parse_text("add ice to my shopping list").understood


def test_a_take_that_whisper_cannot_read_is_left_to_the_phone_search(model, clip, monkeypatch):
    """The user's own way of saying "down" is a Russian sentence."""
    taught = model.update([Example(audio=clip("ru"), meanings=(Meaning("down"),))], jobs=1)
    assert taught.parse(clip("up")).intent == "up"
    monkeypatch.delattr(WordDecoder, "hear")
    assert taught.parse(clip("ru")).intent == "down"


def test_takes_that_whisper_can_read_leave_it_trusted(model, clip):
    take = Example(audio=clip("dim the lamp to 50 percent"), meanings=(Meaning("dim", {"level": 50}),))
    taught = model.update([take], jobs=1)
    assert "the" in taught._parts.settings.readable_words
    assert not taught.parse(clip("did you unlock the back door")).understood


def test_a_take_of_no_command_overrules_the_word_model(model, clip):
    taught = model.update([Example(audio=clip("sure"), meanings=())], jobs=1)
    assert not taught.parse(clip("sure")).understood
    assert taught.parse(clip("up")).understood
