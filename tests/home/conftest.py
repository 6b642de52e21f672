"""A home with few sentences, so that importing it is quick, and with other sentences than ours."""

import copy
import time

import pytest
from home_assistant.mock import DEBUG, TOKEN, debugger
from small_home import answers_of_a_home

from slu._apps.home_assistant.connection import TOKEN_VARIABLE


def _intent(*sentences, **more):
    return {"data": [{"sentences": list(sentences), **more}]}


LIGHTS = {"requires_context": {"domain": "light"}}
HERE = {"requires_context": {"area": {"slot": True}}}
OURS = {
    "language": "en",
    "intents": {
        "HassTurnOn": _intent("(turn|switch) on [<the>] {name}", "illuminate {name}", "{name}", **LIGHTS),
        "HassLightSet": _intent("dim {name} to {level}[%]", **LIGHTS),
        "HassMediaPause": _intent("(pause|stop) [the music]", **HERE),
        "HassVacuumStart": _intent("start {name}", requires_context={"domain": "vacuum"}),
        "HassSetPosition": _intent("open {name}", requires_context={"domain": "cover"}),
        "HassNovelty": _intent("surprise me"),
    },
    "lists": {"level": {"range": {"from": 0, "to": 100}}},
    "expansion_rules": {"the": "(the|my)"},
}
OLDER = OURS | {
    "intents": {
        "HassTurnOn": _intent("turn on [the] {name}", **LIGHTS),
        "HassLightSet": _intent("dim [the] {name} to {level}[%]", **LIGHTS),
        "HassMediaPause": _intent("pause", "stop", **HERE),
        "HassSetPosition": _intent("open {name}"),
        "HassTurnOff": _intent("switch on [the] {name}"),
    }
}


@pytest.fixture
def home(monkeypatch):
    """Makes the answers of a home that has our sentences, or older ones."""
    monkeypatch.setattr("home_assistant_intents.get_intents", lambda _: copy.deepcopy(OURS))
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)

    def answers(is_older=False):
        lights = ("Lamp 2", "Desk", "Porch", "Big Light", "Ceiling", "Kitchen Light")
        names = {"name": [(name, name, {"domain": "light"}) for name in lights]}
        names["name"] += [
            (name, name, {"domain": "cover"}) for name in ("Drive", "Tom & Ada Blind", "Shutter")
        ]
        return answers_of_a_home() | {DEBUG: debugger(OLDER if is_older else OURS, names)}

    return answers


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
