"""One voice teaches a few takes of each command, as people do in the console."""

from dataclasses import replace

import numpy as np
import pytest
from voices import RATE, recorded, say

import slu
from slu import Meaning
from slu._learn.induction.patterns import Carrier
from slu._learn.sound import loop

PHRASES = ["fan|up", "fan|down", "radio|up", "radio|down", "I|am|hungry", "I|am|thirsty", "fan"]
SHORT, LONG = (0.05, 0.7), (1.2, 2.5)


@pytest.fixture(scope="module")
def slow_takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slow")
    return [recorded(folder, say(text, take, SHORT), Meaning(text)) for text in PHRASES for take in range(3)]


@pytest.fixture(scope="module")
def slow_model(slow_takes):
    return slu.learn(slow_takes, jobs=1)


def test_every_take_with_pauses_is_learned(slow_model, slow_takes):
    assert [slow_model.parse(take.audio).meaning for take in slow_takes] == [
        t.meanings[0] for t in slow_takes
    ]
    assert slow_model.summary["intents"] == dict.fromkeys(PHRASES, 3)
    assert slow_model.summary["problems"] == []


@pytest.mark.parametrize("pauses", [(0.0, 0.0), SHORT, LONG], ids=["none", "short", "long"])
def test_a_pause_of_any_length_may_fall_inside_a_phrase(slow_model, pauses):
    assert [slow_model.parse(say(text, 3, pauses), RATE).intent for text in PHRASES] == PHRASES


@pytest.mark.parametrize("text", ["radio", "I|am", "I|am|sleepy", "window|up", "no|fan", "fan|up|radio|down"])
def test_a_part_of_a_phrase_or_more_than_one_is_refused(slow_model, text):
    assert not slow_model.parse(say(text, 1, SHORT), RATE).understood


def test_a_near_miss_that_is_no_command_leaves_the_command_whole(slow_model, slow_takes, tmp_path):
    miss = recorded(tmp_path, say("fan|town", 1, SHORT), None)
    for model in slu.learn([*slow_takes, miss], jobs=1), slow_model.update([miss], jobs=1):
        assert not model.parse(miss.audio).understood
        assert [model.parse(say("fan|down", take, SHORT), RATE).intent for take in range(5)] == [
            "fan|down"
        ] * 5


def test_a_recording_counts_once_and_its_later_label_holds(slow_model, slow_takes, tmp_path):
    def frames(model):
        return sum(row.sums[:, -1].sum() for row in model._parts.acoustics.statistics if not row.word.variant)

    sound = say("radio|off", 0, SHORT)
    first, copy = (recorded(tmp_path, sound, Meaning("fan|up")) for _ in range(2))
    once = slow_model.update([first], jobs=1)
    twice = once.update([first, copy], jobs=1)
    assert twice.summary["examples"] == once.summary["examples"] == len(slow_takes) + 1
    assert frames(twice) == pytest.approx(frames(once), abs=3)

    relabelled = twice.update([replace(copy, meanings=(Meaning("radio|down"),))], jobs=1)
    assert relabelled.summary["intents"] == dict.fromkeys(PHRASES, 3) | {"radio|down": 4}
    assert relabelled.parse(sound, RATE).intent == "radio|down"
    assert relabelled.parse(say("radio|off", 2, SHORT), RATE).intent != "fan|up"


def test_a_slur_loses_its_form_and_a_wording_heard_once_keeps_its_own(tmp_path, monkeypatch):
    def with_a_slur(takes, *arguments):
        """The proposals, had the first take been heard with another first phone."""
        proposals = induce(takes, *arguments)
        pattern, lexicon = proposals[takes[0]]
        phones = [phone for word in pattern.parts[0].words for phone in lexicon[word][0]]
        slurred = replace(pattern, parts=(Carrier(("slurred",)),)), {"slurred": (("HH", *phones[1:]),)}
        return proposals | {takes[0]: loop.Proposal(*slurred)}

    induce = loop.induce
    monkeypatch.setattr(loop, "induce", with_a_slur)
    said = [("call mother", "call", 4), ("stop now", "stop", 4), ("ring my mum", "call", 1)]
    takes = [
        recorded(tmp_path, say(text, n), Meaning(intent))
        for text, intent, count in said
        for n in range(count)
    ]

    model = slu.learn(takes, language="de", jobs=1)

    assert "slurred" not in model._parts.lexicon
    assert [model.parse(say(text, 4), RATE).intent for text, _, _ in said] == ["call", "stop", "call"]


def test_numbers_that_were_recorded_in_one_wording_leave_the_wording_to_the_others(tmp_path):
    def sentence(number, take):
        return say(f"turn the oven to {number} degrees", take)

    (template := tmp_path / "range.yaml").write_text(
        "language: en\nlists: {heat: {range: {from: 10, to: 60}}}"
    )
    takes = [
        recorded(tmp_path, sentence(n, take), Meaning("oven", {"heat": n}))
        for n in (12, 17, 20, 34, 45)
        for take in (0, 2)
    ]

    model = slu.learn(takes, templates=[template], jobs=1)

    others = [11, 16, 19, 23, 28, 31, 37, 42, 56, 59]
    heard = [model.parse(sentence(number, 1), RATE).slots.get("heat") for number in others]
    assert all(found in (None, number) for found, number in zip(heard, others, strict=True))
    assert np.mean([found is not None for found in heard]) >= 0.9
