"""`slu update` and `slu forget`, on the model that the demo learns."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import wavfile
from typer.testing import CliRunner

import slu
from slu import Example, Meaning, Model, SluError
from slu._cli.app import app
from slu._model.arrays_file import to_arrays


@pytest.fixture(scope="module")
def model(demo_run):
    return Model.load(demo_run[0])


@pytest.fixture
def folder(demo_run, tmp_path):
    return shutil.copytree(demo_run[0], tmp_path / "model")


@pytest.fixture(scope="module")
def certain(demo_corpus):
    return [
        example for example in slu.read_examples(demo_corpus / "train.jsonl") if len(example.meanings) == 1
    ]


@pytest.fixture(scope="module")
def unheard(demo_corpus):
    return [example for example in slu.read_examples(demo_corpus / "test.jsonl") if example.meanings]


def right(model, examples):
    return [example for example in examples if model.parse(example.audio).meaning in example.meanings]


def holding(examples, slot, value):
    return [example for example in examples if example.meanings[0].slots.get(slot) == value]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_forgotten_command_is_refused_and_can_be_taught_again(model, certain, unheard):
    def blinds(examples):
        return [example for example in examples if example.meanings[0].intent == "blinds"]

    without = model.forget(intent="blinds")
    assert "blinds" not in without.intents
    assert not any(without.parse(example.audio).understood for example in blinds(unheard))
    again = without.update(blinds(certain), jobs=1)
    assert len(right(again, blinds(unheard))) >= len(blinds(unheard)) - 1 > 0
    assert set(right(without, unheard)) <= set(right(again, unheard))


def test_two_clips_teach_a_value_to_other_commands_with_its_slot(model, certain, unheard):
    clips = right(model, holding(certain, "room", "office"))[:2]  # Some of the demo's labels are wrong.
    again = model.forget(value=("room", "office")).update(clips, jobs=1)
    heard = [
        (again.parse(each.audio).meaning, each.meanings[0]) for each in holding(unheard, "room", "office")
    ]
    assert all(found in (None, meaning) for found, meaning in heard)
    assert len({found.intent for found, _ in heard if found}) >= 2


def test_a_typed_list_extends_a_slot_that_was_learned_from_sound(model, unheard, tmp_path):
    (tmp_path / "rooms.yaml").write_text(
        "language: en\nlists: {room: {values: [{in: the office, out: office}, attic]}}"
    )
    typed = model.forget(value=("room", "office")).update(templates=[tmp_path / "rooms.yaml"])
    assert right(typed, unheard) == right(model, unheard)


def test_a_correction_takes_effect_at_once(model, unheard):
    (first, *_), others = holding(unheard, "room", "garage"), holding(unheard, "room", "kitchen")
    meant = replace(first.meanings[0], slots={**first.meanings[0].slots, "room": "bedroom"})
    corrected = model.update([replace(first, meanings=(meant,))], jobs=1)
    assert corrected.parse(first.audio).meaning == meant
    assert right(corrected, others) == others
    assert model.parse(first.audio).meaning == first.meanings[0]


def test_what_was_no_command_is_refused_until_it_is_taught_again(model, unheard):
    first, *others = right(model, unheard)
    refusing = model.update([replace(first, meanings=())], jobs=1)
    assert not refusing.parse(first.audio).understood
    assert right(refusing, others) == others
    assert right(refusing.update([first], jobs=1), [first])


def test_a_correction_can_be_taken_back(model, unheard):
    first = unheard[0]
    for meanings in (Meaning("stop"),), first.meanings, ():
        model = model.update([replace(first, meanings=meanings)], jobs=1)
        assert model.parse(first.audio).meaning == (meanings[0] if meanings else None)


def test_takes_with_no_speech_do_not_make_a_quiet_room_a_command(model, tmp_path):
    *takes, room = np.random.default_rng(0).normal(0, 100, (4, 32_000)).astype(np.int16)
    for number, take in enumerate(takes):
        wavfile.write(tmp_path / f"{number}.wav", 16_000, take)
    muted = [Example(audio=file, meanings=(Meaning("stop"),)) for file in sorted(tmp_path.glob("*.wav"))]
    assert model.update(muted, jobs=1).parse(room, 16_000).confidence < 0.1


def test_a_speaker_leaves_no_trace_in_the_statistics(model, unheard):
    visited = model.update([replace(example, speaker="guest") for example in unheard[:3]], jobs=1)
    left = visited.forget(speaker="guest")
    assert len(to_arrays(visited._parts.acoustics)["statistics/sums"]) > len(
        to_arrays(model._parts.acoustics)["statistics/sums"]
    )
    np.testing.assert_array_equal(
        to_arrays(left._parts.acoustics)["statistics/sums"],
        to_arrays(model._parts.acoustics)["statistics/sums"],
    )
    assert len(left._parts.alignments) == len(model._parts.alignments)


def test_edits_by_hand_stay_and_stay_protected(folder, tmp_path):
    grammar = folder / "grammar.jsgf"
    grammar.write_text(grammar.read_text().replace("value-garage", "value-shed") + "\n// mine\n")
    (tmp_path / "more.jsonl").write_text('{"text": "lock the door", "meanings": [{"intent": "lock"}]}')
    assert run("update", folder, tmp_path / "more.jsonl").exit_code == 0
    assert run("forget", folder, "--value", "degrees=19", "--intent", "stop").exit_code == 0
    text = grammar.read_text()
    assert ("value-shed" in text, "// mine" in text, "value-19" in text) == (True, True, False)
    assert Model.load(folder).intents == ("blinds", "heat", "light", "lock", "play")
    assert "edited by hand" in run("learn", tmp_path / "more.jsonl", "-o", folder).output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["update", "missing.jsonl"], "missing.jsonl"),
        (["update"], "nothing to learn from"),
        (["forget"], "say what to forget"),
        (["forget", "--intent", "stop", "--intent", "fly"], "no intent 'fly'"),
        (["forget", "--value", "room"], "SLOT=VALUE"),
        (["forget", "--value", "room=moon"], "no command has"),
        (["forget", "--speaker", "nobody"], "no speaker 'nobody'"),
    ],
)
def test_a_failed_change_leaves_the_model_whole(folder, arguments, cause):
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    result = run(arguments[0], folder, *arguments[1:])
    assert result.exit_code == 2
    assert cause in result.output
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


def test_a_format_1_network_says_how_to_get_a_model_that_grows(format_1_model):
    with pytest.raises(SluError, match=r"format 1.*slu learn MODEL/alignments\.jsonl"):
        Model.load(format_1_model).update([Example(text="lock the door", meanings=(Meaning("lock"),))])


@pytest.mark.parametrize("value", [("state", "off"), ("state", "on"), ("room", "kitchen")])
def test_a_forgotten_value_is_refused_and_not_heard_as_its_neighbour(model, unheard, value, tmp_path):
    model.forget(value=value).forget(intent="stop").save(tmp_path / "model")
    left, clips = Model.load(tmp_path / "model"), holding(unheard, *value)
    assert clips
    assert [left.parse(each.audio).meaning for each in clips] == [None] * len(clips)
    others = [each for each in unheard if each not in clips and each.meanings[0].intent != "stop"]
    assert right(left, others) == right(model, others)


def test_a_forgotten_command_can_come_back_under_another_name(model, certain, unheard):
    def renamed(examples):
        stops = (each for each in examples if each.meanings == (Meaning("stop"),))
        return [replace(each, meanings=(Meaning("halt"),)) for each in stops]

    again = model.forget(intent="stop").update(renamed(certain), jobs=1)
    assert right(again, renamed(unheard)) == renamed(unheard) != []


def test_a_correction_that_cannot_take_effect_is_named_and_fails_the_command(folder, unheard, tmp_path):
    wavfile.write(tmp_path / "muted.wav", 16_000, np.zeros(16_000, np.int16))
    (tmp_path / "more.csv").write_text(f"audio,intent\nmuted.wav,stop\n{unheard[0].audio},stop\n")
    result = run("update", folder, tmp_path / "more.csv", "--jobs", 1)
    assert result.exit_code == 1
    assert "more.csv:2 was not learned: it holds no speech" in result.output
    assert Model.load(folder).parse(unheard[0].audio).meaning == Meaning("stop")
