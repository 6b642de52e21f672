"""Speak to a real Home Assistant whose speech to text is `slu`, and see what it does.

    micromamba create -y -p /tmp/hass -c conda-forge python=3.14 ffmpeg pip
    /tmp/hass/bin/pip install -r scripts/home_assistant/requirements.txt
    pip install piper-tts py-nanotts
    python scripts check-home-assistant /tmp/hass [--language de]

For the version of a year before, use python=3.13 and requirements-2025.txt. The speech is synthetic: Piper's
for English, and Pico's for German. Everything listens on loopback, and is stopped at the end.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import soundfile
from benchmarks.service import HOST, Served, pcm_of, serving
from measuring import run_slu
from piper_voices import VOICES, Voice
from py_nanotts import NanoTTS
from websockets.sync.client import ClientConnection, connect

from slu._apps.home_assistant.connection import TOKEN_VARIABLE
from slu._types import SAMPLE_RATE, Samples

LAMP, HEATING, LOCK = "light.bed_light", "climate.hvac", "lock.front_door"
PATIENCE = 300
"""The seconds to wait for each answer."""

Check = tuple[str, str, str, object]
"""What is said, then an entity, one of its attributes or "state", and what that must be afterwards."""


@dataclass(frozen=True)
class Plan:
    """What the home's things are called in one language, and what is said to it."""

    area: str
    lamp: str
    heating: str
    trigger: str
    """Its automation turns on `PARTY_LIGHT`."""
    first: list[Check]
    shopping: tuple[str, str]
    """A command, and the item that it adds."""
    new_name: str
    after_renaming: list[Check]


PARTY_LIGHT = "light.ceiling_lights"
OWN_WORDS = "let there be sunshine"
PLANS = {
    "en": Plan(
        "Attic",
        "reading lamp",
        "radiator",
        "[it's ]party time",
        [
            ("turn on the reading lamp", LAMP, "state", "on"),
            ("set the reading lamp brightness to forty percent", LAMP, "brightness", 102),
            ("don't turn off the reading lamp", LAMP, "state", "on"),
            ("turn off the lights in the attic", LAMP, "state", "off"),
            ("the reading lamp", LAMP, "state", "off"),
            ("I wonder what we should have for dinner", LAMP, "state", "off"),
            ("set the radiator temperature to twenty three degrees", HEATING, "temperature", 23),
            ("did you unlock the front door", LOCK, "state", "locked"),
            ("unlock the front door", LOCK, "state", "unlocked"),
            ("it's party time", PARTY_LIGHT, "state", "on"),
        ],
        ("add bananas to my shopping list", "bananas"),
        "lantern",
        [("turn on the reading lamp", LAMP, "state", "off"), ("turn on the lantern", LAMP, "state", "on")],
    ),
    "de": Plan(
        "Keller",
        "Stehlampe",
        "Heizung",
        "wir feiern [jetzt ]eine Party",
        [
            ("schalte die Stehlampe ein", LAMP, "state", "on"),
            ("was gibt es heute zum Abendessen", LAMP, "state", "on"),
            ("schalte das Licht im Keller aus", LAMP, "state", "off"),
            ("wir feiern jetzt eine Party", PARTY_LIGHT, "state", "on"),
        ],
        ("setze Bananen auf die Einkaufsliste", "bananen"),
        "Laterne",
        [
            ("schalte die Stehlampe ein", LAMP, "state", "off"),
            ("schalte die Laterne ein", LAMP, "state", "on"),
        ],
    ),
}


class Assist:
    def __init__(self, url: str, token: str, line: ClientConnection) -> None:
        self.url, self.token, self._line, self._numbers = url, token, line, count(1)
        self._receive()
        line.send(json.dumps({"type": "auth", "access_token": token}))
        self._receive()

    def ask(self, command: str, **arguments: object) -> Any:
        self._line.send(json.dumps({"id": next(self._numbers), "type": command, **arguments}))
        while (answer := self._receive())["type"] != "result":
            pass
        if not answer["success"]:
            sys.exit(f"{command}: {answer['error']}")
        return answer["result"]

    def post(self, path: str, **content: object) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        answer = httpx.post(
            f"{self.url}/api/{path}", json=content, headers=headers, timeout=PATIENCE, trust_env=False
        )
        return answer.raise_for_status().json()

    def add_integration(self, domain: str, **answers: object) -> None:
        flow = self.post("config/config_entries/flow", handler=domain)["flow_id"]
        self.post(f"config/config_entries/flow/{flow}", **answers)

    def add_pipeline(self, wyoming_port: int, language: str) -> None:
        """As a user does: the Wyoming integration, then an assistant that hears through it."""
        self.add_integration("wyoming", host=HOST, port=wyoming_port)
        unused = ("tts_engine", "tts_language", "tts_voice", "wake_word_entity", "wake_word_id")
        made = self.ask(
            "assist_pipeline/pipeline/create",
            name="slu",
            conversation_engine="conversation.home_assistant",
            stt_engine="stt.slu",
            **dict.fromkeys(("language", "conversation_language", "stt_language"), language),
            **dict.fromkeys(unused),
        )
        self.ask("assist_pipeline/pipeline/set_preferred", pipeline_id=made["id"])

    def hear(self, samples: Samples) -> str:
        """The sentence that the pipeline was given, or its error."""
        self.ask(
            "assist_pipeline/run", start_stage="stt", end_stage="intent", input={"sample_rate": SAMPLE_RATE}
        )
        channel = bytes([self._receive()["event"]["data"]["runner_data"]["stt_binary_handler_id"]])
        pcm = pcm_of(np.pad(samples, (SAMPLE_RATE // 2, SAMPLE_RATE)))
        for start in range(0, len(pcm), 2048):
            self._line.send(channel + pcm[start : start + 2048])
        self._line.send(channel)
        outcome = ""
        while (event := self._receive()["event"])["type"] != "run-end":
            if event["type"] == "stt-end":
                outcome = repr(event["data"]["stt_output"]["text"])
            elif event["type"] == "error":
                outcome = event["data"]["code"]
        return outcome

    def look(self, entity: str, attribute: str) -> object:
        (state,) = (each for each in self.ask("get_states") if each["entity_id"] == entity)
        return (state["attributes"] | state).get(attribute)

    def _receive(self) -> Any:
        return json.loads(self._line.recv(PATIENCE))


@contextmanager
def home_assistant(prefix: Path, folder: Path, language: str) -> Iterator[Assist]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    boot = Path(__file__).parents[1] / "home_assistant" / "boot.py"
    command = [str(prefix / "bin" / "python"), "-I", str(boot), str(folder), str(port), language]
    # A library of Home Assistant 2025.12 would otherwise fetch a price list from the internet when imported.
    environment = os.environ | {"PATH": str(prefix / "bin"), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        if not (token := next(iter(process.stdout or ()), "").strip()):
            sys.exit("Home Assistant did not start")
        if any(each.laddr.ip != HOST for each in psutil.Process(process.pid).net_connections()):
            sys.exit("Home Assistant has a socket beyond loopback")
        with connect(f"ws://{HOST}:{port}/api/websocket", proxy=None, ping_interval=None) as line:
            yield Assist(f"http://{HOST}:{port}", token, line)


def voice_of(language: str) -> Callable[[str, float], Samples]:
    """A function from a text and a slowness to speech."""
    if language == "en":
        voice = Voice(VOICES[1])
        return lambda text, slowness: voice.say(text, slowness=slowness) * np.float32(0.5)

    def pico(text: str, slowness: float) -> Samples:
        pcm = NanoTTS().speak(text, voice="de-DE", speed=1 / slowness)
        return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(65536)

    return pico


class Checker:
    def __init__(self, assist: Assist, language: str, folder: Path) -> None:
        self.failed = 0
        self._assist, self._language, self._folder = assist, language, folder
        self._plan, self._say, self._model = PLANS[language], voice_of(language), folder / "model"

    def run(self) -> None:
        assist, plan = self._assist, self._plan
        print("Home Assistant", version := assist.ask("get_config")["version"], "in", self._language)
        if not version.startswith("2025"):
            assist.ask("http/config/promote")  # Or it would drop its loopback address after five minutes.
        self._furnish()
        os.environ[TOKEN_VARIABLE] = assist.token
        print("learn:", run_slu("learn", "--home-assistant", assist.url, "-o", self._model, "--jobs", 1))
        with serving(self._model) as served:
            assist.add_pipeline(served.wyoming_port, self._language)
            self._speak(plan.first)
            said, item = plan.shopping
            outcome = assist.hear(self._say(said, 1))
            items = [each["name"].casefold() for each in assist.ask("shopping_list/items")]
            self._note(items == [item], f"{said!r} -> {outcome}; the shopping list: {items}")
            with _new_model(served):
                self._rename(LAMP, plan.new_name)
            self._speak(plan.after_renaming)
            with _new_model(served):
                print("add recordings:", run_slu("update", self._model, self._own_words(), "--jobs", 1))
            self._speak([(OWN_WORDS, LAMP, "state", "off")])
        stored = any(assist.token.encode() in file.read_bytes() for file in self._model.iterdir())
        self._note(not stored, "the token is not in the model")

    def _furnish(self) -> None:
        assist, plan = self._assist, self._plan
        area = assist.ask("config/area_registry/create", name=plan.area)["area_id"]
        device = assist.ask("config/entity_registry/get", entity_id=LAMP)["device_id"]
        assist.ask("config/device_registry/update", device_id=device, area_id=area)
        self._rename(LAMP, plan.lamp)
        self._rename(HEATING, plan.heating)
        assist.ask(
            "homeassistant/expose_entity", assistants=["conversation"], entity_ids=[LOCK], should_expose=True
        )
        assist.add_integration("shopping_list")
        assist.ask("call_service", domain="light", service="turn_off", target={"entity_id": PARTY_LIGHT})
        assist.post(
            "config/automation/config/party",
            triggers=[{"trigger": "conversation", "command": plan.trigger}],
            actions=[{"action": "light.turn_on", "target": {"entity_id": PARTY_LIGHT}}],
        )
        assist.ask("call_service", domain="automation", service="reload")

    def _rename(self, entity: str, name: str) -> None:
        self._assist.ask("config/entity_registry/update", entity_id=entity, aliases=[name])

    def _own_words(self) -> Path:
        """Recordings of words that no template has, which mean that the lamp is to go off."""
        folder = self._folder / "takes" / f"HassTurnOff(name={self._plan.new_name})"
        folder.mkdir(parents=True)
        for take, slowness in enumerate((0.9, 1.05, 1.15)):
            soundfile.write(
                folder / f"{take}.wav", np.pad(self._say(OWN_WORDS, slowness), SAMPLE_RATE // 4), SAMPLE_RATE
            )
        return folder.parent

    def _speak(self, checks: list[Check]) -> None:
        for said, entity, attribute, expected in checks:
            outcome = self._assist.hear(self._say(said, 1))
            while (found := self._assist.look(entity, attribute)) == "unlocking":
                time.sleep(0.5)  # The demo's lock takes two seconds.
            self._note(found == expected, f"{said!r} -> {outcome}; {entity} {attribute}: {found}")

    def _note(self, is_right: bool, text: str) -> None:
        self.failed += not is_right
        print(f"{'ok' if is_right else 'FAILED':6} {text}", flush=True)


@contextmanager
def _new_model(served: Served) -> Iterator[None]:
    """After the block, wait until the service has another model."""
    before = served.http.get("/health").json()["model"]
    yield
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        time.sleep(1)
        with suppress(httpx.TransportError):  # A service that is starved of CPU drops slow connections.
            if served.http.get("/health").json()["model"] != before:
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prefix", type=Path, help="the environment in which Home Assistant is installed")
    parser.add_argument("--language", choices=PLANS, default="en")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        home_assistant(options.prefix.resolve(), Path(folder), options.language) as assist,
    ):
        checker = Checker(assist, options.language, Path(folder))
        checker.run()
    sys.exit(f"{checker.failed} checks failed" if checker.failed else 0)
