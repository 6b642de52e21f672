"""Recorded models, whose commands are told apart by the pauses between them."""

import json

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import slu
from slu import Result, Span
from slu._audio.audio import load_audio
from slu._cli.app import app
from slu._model.splitting import is_one_order

RATE = 16_000
BLINDS, HEAT, CHAT, PLAY_IN_OFFICE = 1, 2, 7, 3


@pytest.fixture(scope="module")
def recorded(demo_model):
    return slu.Model.load(demo_model)


@pytest.fixture(scope="module")
def joined(demo_corpus):
    def of(*numbers, pause=0.2):
        clips = (load_audio(demo_corpus / "test" / f"{number:03}.ogg") for number in numbers)
        return np.concatenate([np.pad(clip, (0, round(pause * RATE))) for clip in clips])

    return of


def test_commands_are_cut_at_a_pause_only_if_all_are_understood(recorded, joined):
    first, second = recorded.parse_all(joined(BLINDS, HEAT), RATE)
    assert (first.intent, second.intent) == ("blinds", "heat")
    assert first.start < second.start < second.spans[0].start < second.end
    assert [each.understood for each in recorded.parse_all(joined(BLINDS, CHAT, HEAT), RATE)] == [False]


def test_a_pause_inside_one_command_leaves_it_one(recorded, joined):
    whole = joined(PLAY_IN_OFFICE)
    cut = round(recorded.parse(whole, RATE).spans[0].end * RATE)
    paused = np.insert(whole, cut, np.zeros(RATE))
    assert recorded.parse(paused[: cut + RATE // 4], RATE).slots == {"genre": "classical"}
    assert [each.slots for each in recorded.parse_all(paused, RATE)] == [
        {"genre": "classical", "room": "office"}
    ]


def test_parts_that_a_doubtful_reading_of_the_whole_joins_are_one_order():
    def order(start, end, **slots):
        spans = tuple(Span(slot, "x", at, at + 0.2) for slot, at in slots.items())
        return Result(intent="order", slots=dict.fromkeys(slots, "x"), spans=spans, start=start, end=end)

    parts = [order(0, 2, size=0.5, drink=1), order(3, 4, drink=3.5)]
    assert is_one_order(order(None, None, size=0.5, drink=1, milk=3.5), parts)
    assert not is_one_order(order(None, None, size=0.5, drink=1), parts)


@pytest.mark.parametrize(
    ("numbers", "intents"), [((BLINDS, CHAT, HEAT), ["blinds", None, "heat"]), ((CHAT, HEAT, CHAT), [None])]
)
def test_a_short_file_is_cut_into_utterances_only_if_several_are_commands(
    demo_model, joined, tmp_path, numbers, intents
):
    soundfile.write(tmp_path / "a.wav", joined(*numbers, pause=1.2), RATE)
    lines = CliRunner().invoke(app, ["parse", str(demo_model), str(tmp_path / "a.wav")]).stdout.splitlines()
    assert [json.loads(line)["intent"] for line in lines] == intents
