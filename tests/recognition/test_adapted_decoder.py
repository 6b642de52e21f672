"""The adapted decoder, on the model that the demo learns, and on the one that it stored in format 1."""

import re
import shutil

import numpy as np
import pytest

import slu
from slu import Meaning, SluError
from slu._acoustics.augmentation import add_noise
from slu._audio.audio import load_audio
from slu._result import Partial

RATE = 16_000
HEAT = Meaning("heat", {"room": "garage", "degrees": 19})


@pytest.fixture(scope="module", params=["today's", "format 1"])
def folder(request, format_1_model):
    return format_1_model if request.param == "format 1" else request.getfixturevalue("demo_run")[0]


@pytest.fixture(scope="module")
def model(folder):
    return slu.Model.load(folder)


@pytest.fixture(scope="module")
def todays(demo_run):
    return slu.Model.load(demo_run[0])


@pytest.fixture(scope="module")
def commands(demo_corpus):
    examples = slu.read_examples(demo_corpus / "test.jsonl")
    return [(load_audio(example.audio), example.meanings[0]) for example in examples if example.meanings]


@pytest.fixture(scope="module")
def heat(demo_corpus):
    return load_audio(demo_corpus / "test" / "002.ogg")


def edited(model, folder, **changes):
    shutil.copytree(model, folder)
    for name, change in changes.items():
        (file,) = folder.glob(f"{name}.*")
        file.write_text(change(file.read_text(encoding="utf-8")), encoding="utf-8")
    return slu.Model.load(folder)


def test_spans_move_with_the_speech(model, heat):
    early, late = model.parse(heat, RATE), model.parse(np.pad(heat, (2 * RATE, RATE)), RATE)
    assert early.meaning == late.meaning == HEAT
    assert [span.start + 2 for span in early.spans] == pytest.approx([s.start for s in late.spans], abs=0.1)


def test_a_pause_for_thought_does_not_cut_a_command(model, commands):
    for sound, meaning in [(s, m) for s, m in commands if m.slots.get("room") == "kitchen"][:3]:
        cut = round(model.parse(sound, RATE).spans[-1].start * RATE)
        assert model.parse(np.insert(sound, cut, np.zeros(5 * RATE // 2)), RATE).meaning == meaning


def test_murmur_around_a_command_adds_nothing(model, commands):
    talk = np.concatenate([sound for sound, _ in commands])
    for sound, meaning in [(s, m) for s, m in commands if m.slots.get("room") == "kitchen"][:3]:
        padded = np.pad(sound, 3 * RATE)
        crowd = talk[: 6 * len(padded)].reshape(6, -1).sum(0)
        assert model.parse(add_noise(padded, crowd, 18), RATE).meaning == meaning


@pytest.mark.parametrize("kind", ["silence", "noise", "backwards", "a third", "a click"])
def test_what_is_no_command_is_not_understood(model, heat, kind):
    sound = {
        "silence": np.zeros(2 * RATE),
        "noise": np.random.default_rng(0).normal(0, 0.1, 2 * RATE),
        "backwards": heat[::-1],
        "a third": heat[: len(heat) // 3],
        "a click": np.ones(1),
    }[kind]
    assert not model.parse(sound, RATE).understood


def test_narrowing_to_some_intents_lasts_for_one_parse(model, heat):
    assert model.parse(heat, RATE, intents=["heat", "stop"]).meaning == HEAT
    assert not model.parse(heat, RATE, intents=["play"]).understood
    assert not model.parse(heat, RATE, intents=["play"], min_confidence=0).understood
    assert not model.parse(heat, RATE, intents=[]).understood
    assert model.parse(heat, RATE).meaning == HEAT


def test_an_edited_tag_takes_effect(folder, heat, tmp_path):
    model = edited(folder, tmp_path / "m", grammar=lambda text: text.replace("value-garage", "value-shed"))
    assert model.parse(heat, RATE).slots == {"room": "shed", "degrees": 19}


def test_a_word_added_by_hand_is_heard_with_no_recording(folder, demo_corpus, tmp_path):
    def renamed(grammar):
        return re.sub(r"(/[\d.]+/) (?:\((the ))?.*\{value-office\}", r"\1 (\2bureau) {value-study}", grammar)

    model = edited(folder, tmp_path / "m", grammar=renamed, lexicon=lambda text: f"{text}bureau AO F IH S\n")
    examples = slu.read_examples(demo_corpus / "test.jsonl")
    clips = [e.audio for e in examples if any(m.slots.get("room") == "office" for m in e.meanings)]
    assert {model.parse(clip).slots.get("room") for clip in clips} == {"study"}


def test_pocketsphinx_understands_most_commands_with_the_same_grammar(model, demo_corpus):
    commands = [example for example in slu.read_examples(demo_corpus / "test.jsonl") if example.meanings]
    assert slu.evaluate(model, commands[:10], decoder="pocketsphinx", jobs=1).exact >= 0.7


def test_respelling_a_word_loses_nothing(demo_run, todays, heat, tmp_path):
    word = todays.parse(heat, RATE).text.split()[0]

    def respelt(text):
        return re.sub(rf"(?<![\w<-]){word}\b", "respelt", text)

    result = edited(demo_run[0], tmp_path / "m", grammar=respelt, lexicon=respelt).parse(heat, RATE)
    assert result.text.startswith("respelt")
    assert result.confidence == todays.parse(heat, RATE).confidence


def from_onset(sound):
    return sound[np.argmax(np.abs(sound) > np.abs(sound).max() / 20) :]


def after_a_beep(sound):
    tones = np.sin(2 * np.pi * np.repeat([880, 1320], 2800) * np.arange(5600) / RATE)
    return np.append(tones * np.abs(sound).max(), from_onset(sound))


@pytest.mark.parametrize(
    ("change", "least"),
    [
        (lambda sound: 0.05 * sound / np.abs(sound).max() + 0.3, 0.9),
        (after_a_beep, 0.9),
        (lambda sound: from_onset(sound)[round(0.12 * RATE) :], 0.7),
    ],
    ids=["an offset", "a beep", "a cut start"],
)
def test_odd_sound_is_understood_and_never_misread(todays, commands, change, least):
    heard = [(todays.parse(change(sound), RATE).meaning, meaning) for sound, meaning in commands]
    assert all(found in (None, meaning) for found, meaning in heard)
    assert np.mean([found == meaning for found, meaning in heard]) >= least


def test_a_value_is_not_made_up_before_a_cut_start(demo_run, heat, tmp_path):
    def with_a_first_slot(grammar):
        way = "(upp {value-up} | lowered {value-down}) {slot-way}"
        return re.sub(r"<\w+> \{intent-heat\}", rf"{way} \g<0>", grammar)

    words = "upp AH P\nlowered L OW ER D\n"
    model = edited(demo_run[0], tmp_path / "m", grammar=with_a_first_slot, lexicon=lambda text: text + words)
    assert not model.parse(from_onset(heat), RATE).understood


def test_samples_out_of_all_range_get_a_finite_confidence(todays, heat):
    assert 0 <= todays.parse(heat * 1e30, RATE).confidence <= 1


def test_two_commands_in_one_clip_are_refused(todays, commands):
    for (first, _), (second, _) in zip(commands[:8], commands[8:], strict=False):
        assert not todays.parse(np.append(first, second), RATE).understood


def test_an_unknown_word_in_a_slot_is_not_the_nearest_value(todays, commands):
    model = todays.forget(value=("room", "garage"))
    results = [
        (model.parse(s, RATE), meaning) for s, meaning in commands if meaning.slots.get("room") == "garage"
    ]
    assert len(results) >= 2
    for result, meaning in results:
        assert (result.intent, result.slots) == (None, {})
        assert (result.partial.intent, result.partial.unclear) == (meaning.intent, ("room",))


def test_a_command_that_lacks_a_slot_is_partial(todays, heat):
    last = todays.parse(heat, RATE).spans[-1]
    result = todays.parse(np.pad(heat[: round(last.start * RATE)], (0, RATE // 2)), RATE)
    assert not result.understood
    assert result.partial == Partial(
        "heat", {s: v for s, v in HEAT.slots.items() if s != last.slot}, missing=(last.slot,)
    )


def test_values_that_are_not_allowed_still_compete(todays, heat):
    assert todays.parse(heat, RATE, values={"room": ["garage", "office"]}).meaning == HEAT
    result = todays.parse(heat, RATE, values={"room": "office"}, min_confidence=0)
    assert (result.understood, result.partial) == (False, Partial("heat", {"degrees": 19}, unclear=("room",)))


def test_alternatives_are_other_meanings_in_order(todays, heat):
    result = todays.parse(heat, RATE, alternatives=3)
    assert 1 <= len(result.alternatives) <= 3
    meanings = [result.meaning, *(Meaning(each.intent, each.slots) for each in result.alternatives)]
    confidences = [result.confidence, *(each.confidence for each in result.alternatives)]
    assert len(set(meanings)) == len(meanings)
    assert confidences == sorted(confidences, reverse=True)
    assert all(result.confidence <= span.confidence <= 1 for span in result.spans)
    assert todays.parse(heat, RATE).alternatives is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alternatives": 11}, "from 0 to 10"),
        ({"values": {"colour": ["red"]}}, "unknown slot 'colour'"),
        ({"values": ["room"]}, "must map each slot"),
    ],
)
def test_bad_options_are_named(todays, heat, options, cause):
    with pytest.raises(SluError, match=cause):
        todays.parse(heat, RATE, **options)


def test_the_usual_search_finds_the_best_path_past_a_stray_syllable(todays, commands):
    decoder = todays._decoders.for_audio(None)
    syllable = decoder._base.hear(commands[0][0])
    loudest = int(syllable.powers.argmax())
    for sound, _ in commands[1:]:
        hearing = decoder._base.hear(sound)
        cut = len(hearing) // 3
        scored = decoder.scorer(hearing[:cut] + syllable[loudest - 6 : loudest + 6] + hearing[cut:])
        assert decoder._search(scored)[0].score == pytest.approx(decoder._search(scored, wide=True)[0].score)
