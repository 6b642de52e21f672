"""Learning from a few of the demo's clips, and parsing others."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import slu
from slu import Example, Meaning, SluError
from slu._acoustics import encoder_weights
from slu._learn.holding_out import hold_out
from slu._model.arrays_file import to_arrays

ROOMS = ("kitchen", "bedroom", "garage", "office", "living room")


@pytest.fixture(scope="module")
def heating(demo_corpus):
    """The clips that may be about heating, with no other candidate."""
    examples = slu.read_examples(demo_corpus / "train.jsonl")
    return [example for example in examples if {meaning.intent for meaning in example.meanings} == {"heat"}]


@pytest.fixture(scope="module")
def unheard(demo_corpus):
    examples = slu.read_examples(demo_corpus / "test.jsonl")
    return [example for example in examples if example.meanings and example.meanings[0].intent == "heat"]


def scrambled(example, folder):
    def hide(name):
        return f"{len(str(name))}{str(name)[::-1]}"

    meanings = (
        Meaning(hide(m.intent), {hide(s): hide(v) for s, v in m.slots.items()}) for m in example.meanings
    )
    audio = shutil.copyfile(example.audio, folder / hide(example.audio.name))
    return replace(example, audio=audio, meanings=tuple(meanings))


def test_names_and_cores_do_not_change_what_is_learned(heating, unheard, tmp_path):
    plain = slu.learn(heating, jobs=1)
    hidden = slu.learn([scrambled(example, tmp_path) for example in heating], jobs=2)

    assert sorted(plain._parts.lexicon.values()) == sorted(hidden._parts.lexicon.values())
    for name in to_arrays(plain._parts.acoustics).keys() - {"statistics/keys"}:
        np.testing.assert_array_equal(
            to_arrays(plain._parts.acoustics)[name], to_arrays(hidden._parts.acoustics)[name], err_msg=name
        )
    assert slu.evaluate(plain, unheard, jobs=1).exact >= 0.75


def test_without_the_hub_learning_names_the_cause_and_can_do_without_it(heating, unheard, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route to host")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(slu.SluError, match=r"no route to host.*--encoder none"):
        slu.learn(heating, jobs=1)
    model = slu.learn(heating, encoder="none", jobs=1)
    assert not any(name.startswith(encoder_weights.PREFIX) for name in to_arrays(model._parts.acoustics))
    assert slu.evaluate(model, unheard, jobs=1).right >= 2 / 3 * len(unheard)


def test_a_mislabelled_clip_is_named_and_teaches_nothing(heating, demo_corpus):
    examples = slu.read_examples(demo_corpus / "train.jsonl")
    stops = [example for example in examples if example.meanings == (Meaning("stop"),)]
    certain = [example for example in heating if len(example.meanings) == 1]
    wrong = replace(certain[0], meanings=(Meaning("stop"),))
    model = slu.learn([wrong, *stops, *(each for each in heating if each is not certain[0])], jobs=1)
    record = model._parts.alignments[0]
    assert (record.meaning, record.heard) == (None, certain[0].meanings[0])
    assert model.parse(wrong.audio).meaning == certain[0].meanings[0]


def test_a_value_that_was_only_typed_is_heard_among_those_that_were_spoken(heating, demo_corpus):
    spoken = [e for e in heating if all(meaning.slots["room"] != "garage" for meaning in e.meanings)]
    typed = [
        Example(
            text=phrasing.format(room, degrees),
            meanings=(Meaning("heat", {"room": room, "degrees": degrees}),),
        )
        for phrasing in ("heat the {} to {} degrees", "make it {1} degrees in the {0}")
        for room in ROOMS
        for degrees in (12, 16, 19, 22)
    ]

    model = slu.learn([*spoken, *typed], jobs=1)

    result = model.parse(demo_corpus / "test" / "002.ogg")
    assert result.meaning == Meaning("heat", {"room": "garage", "degrees": 19})
    assert "garage" in result.text.split()
    assert model.parse_text("heat the living room to 12 degrees").slots == {
        "room": "living room",
        "degrees": 12,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effort": 0}, "effort must be from 0.1 to 10"),
        ({"effort": float("nan")}, "effort must be"),
        ({"match": "smell"}, "unknown matcher 'smell'"),
        (
            {"match": "phones", "encoder": "whisper-tiny"},
            "cannot be used with an online learner or --match phones",
        ),
        ({"learner": "network", "effort": 2}, "only the alignment learner takes"),
        ({"passes": 2}, "only the online learners"),
    ],
)
def test_bad_options_are_refused(heating, options, message):
    with pytest.raises(SluError, match=message):
        slu.learn(heating, **options)


def test_whole_speakers_are_held_out_but_never_a_rare_value():
    examples = [
        Example(text="x", meanings=(Meaning("go", {"to": number % 3}),), speaker=str(number // 12))
        for number in range(120)
    ]
    examples[5] = replace(examples[5], meanings=(Meaning("go", {"to": "rare"}),))
    for seed in range(10):
        held = hold_out(examples, seed)
        speakers = {examples[number].speaker for number in held}
        assert len(held) == 12 * len(speakers) > 0
        assert "0" not in speakers
