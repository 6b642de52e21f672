"""When a stream answers, and its wake phrase. All the speech is synthetic."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from voices import RATE, recorded, say

import slu
from slu._audio.audio import load_audio

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs Debian's espeak-ng")

KIOSK = """
intents:
  wake: [hello computer]
  "yes": ["yes"]
  door: [open the door]
  garage: [open the door of the garage]
  light: ["switch the light {state} [right now]"]
  "no": ["no"]
  call: ["call {contact}"]
lists:
  contact: [Anna]
  state: ["on", "off"]
"""
TALK = "the weather was fine all week and we walked along the river to the old mill"


@pytest.fixture(scope="module")
def kiosk(tmp_path_factory):
    template = tmp_path_factory.mktemp("kiosk") / "kiosk.yaml"
    template.write_text(KIOSK)
    return slu.learn(templates=[template], word_model="none")


def spoken(text, take=0, pause=0.0):
    return say(text, take, (pause, pause))[RATE // 4 : -RATE // 4]


def answers(model, speech, before=1, after=5, noise=0.0, **options):
    """Each result's intent, and how long after the end of the speech it came."""
    samples = np.pad(speech, (before * RATE, after * RATE))
    samples = (
        samples + np.random.default_rng(0).normal(0, 1e-3, len(samples)) + np.resize(noise, len(samples))
    )
    stream, found = model.stream(RATE, **options), []
    for start in range(0, len(samples), 320):
        results = [
            event.result for event in stream.feed(samples[start : start + 320]) if event.kind == "result"
        ]
        found += [(result.intent, (start + 320 - len(speech)) / RATE - before) for result in results]
    return found


def intents(found):
    return [intent for intent, _ in found]


@pytest.mark.parametrize(
    ("text", "intent", "wait"),
    [
        ("switch the light off", "light", 0.25),  # No further word could change its meaning.
        ("yes", "yes", 0.25),
        ("open the door", "door", 1.0),  # It is the start of another command.
        ("switch the light", None, 2.5),
        (TALK, None, 1.0),
    ],
)
def test_the_wait_depends_on_what_was_said(kiosk, text, intent, wait):
    assert answers(kiosk, spoken(text)) == [(intent, pytest.approx(wait, abs=0.15))]


def test_a_pause_that_was_asked_for_is_never_exceeded(kiosk):
    assert answers(kiosk, spoken("switch the light"), pause=0.5) == [(None, pytest.approx(0.5, abs=0.15))]


@pytest.mark.parametrize(
    ("text", "pause", "intent"),
    [("switch|the light|off", 1.8, "light"), ("open the door|of the garage", 0.7, "garage")],
)
def test_part_of_a_phrase_does_not_act(kiosk, text, pause, intent):
    assert intents(answers(kiosk, spoken(text, pause=pause))) == [intent]


def test_a_speaker_whose_takes_have_long_pauses_is_given_longer(tmp_path):
    phrases = {"help": "help", "up": "help|me up", "water": "I want|water"}
    takes = [
        recorded(tmp_path, say(text, take, (1.2, 1.5)), slu.Meaning(intent))
        for intent, text in phrases.items()
        for take in range(3)
    ]
    slu.learn(takes, jobs=1, effort=0.3, word_model="none").save(tmp_path / "model")
    model = slu.Model.load(tmp_path / "model")
    assert intents(answers(model, spoken("help|me up", 1, pause=2.2))) == ["up"]
    assert intents(answers(model, spoken("help", 1))) == ["help"]


@pytest.mark.parametrize("word", ["up", "yeah", "sure"])
def test_a_very_short_word_gives_a_result(kiosk, word):
    assert len(answers(kiosk, load_audio(Path(__file__).parents[1] / "words" / "clips" / f"{word}.ogg"))) == 1


def test_a_dialogue(kiosk):
    stream = kiosk.stream(RATE)

    def hear(text):
        events = stream.feed(np.pad(say(text), (0, 3 * RATE)))
        [result] = [event.result for event in events if event.kind == "result"]
        return result.meaning

    assert hear("call Christopher Robinson") is None
    stream.model = kiosk.with_values({"contact": ["Christopher Robinson", "Maria"]})
    assert hear("call Christopher Robinson") == slu.Meaning("call", {"contact": "Christopher Robinson"})
    stream.intents = ["yes", "no"]
    assert [hear("switch the light off"), hear("yes")] == [None, slu.Meaning("yes")]
    with pytest.raises(slu.SluError, match="has no value 'Anna'"):
        stream.values = {"contact": ["Anna"]}


def test_a_whisper_gives_a_result(kiosk):
    assert intents(answers(kiosk, say("switch the light off", voice="en-us+whisper"))) == ["light"]


def test_the_wake_phrase_is_heard_in_talk_that_never_pauses(kiosk):
    talk = np.tile(spoken(TALK), 4)
    found = answers(kiosk, np.concatenate([talk, spoken("hello computer switch the light on")]), wake="wake")
    assert intents(found)[-2:] == ["wake", "light"] and not any(intents(found)[:-2])
    assert found[-1][1] < 0.5
    assert not any(intents(answers(kiosk, np.append(talk, spoken("switch the light on")), wake="wake")))


def test_a_command_may_be_quieter_than_its_wake_phrase(kiosk):
    speech = np.concatenate([spoken(TALK) / 2, spoken("hello computer"), spoken("switch the light on") / 2])
    assert intents(answers(kiosk, speech, wake="wake")) == [None, "wake", "light"]


@pytest.mark.parametrize("talkers", [1, 6])
def test_the_wake_phrase_and_its_command_are_heard_over_other_voices(kiosk, talkers):
    others = sum(np.resize(spoken(TALK, 3 + n), 12 * RATE + 9000 * n)[-12 * RATE :] for n in range(talkers))
    speech = spoken("hello computer|switch the light on", pause=0.3)
    noise = others * abs(speech).max() / abs(others).max() / 6
    found = [each for each in answers(kiosk, speech, 5, 3, noise, wake="wake") if each[0]]
    assert intents(found) == ["wake", "light"]
    assert found[-1][1] < 1.3
