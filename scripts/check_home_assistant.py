"""Speak to a real Home Assistant whose speech to text is `slu`, and see its demo devices change.

    micromamba create -y -p /tmp/hass -c conda-forge python=3.14 ffmpeg pip
    /tmp/hass/bin/pip install -r scripts/home_assistant/requirements.txt
    python scripts/check_home_assistant.py /tmp/hass

The speech is synthetic. Everything listens on loopback, and is stopped at the end.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import soundfile
from benchmark_service import HOST, Served, pcm_of, serving
from measuring import Run, run_slu
from piper_voices import VOICES, Voice
from websockets.sync.client import ClientConnection, connect

from slu._apps.home_assistant.connection import TOKEN_VARIABLE
from slu._types import SAMPLE_RATE, Samples

LAMP, HEATING = "light.bed_light", "climate.hvac"
OWN_WORDS, OWN_MEANING = "let there be sunshine", "turn on the bed light"
PATIENCE = 300
"""Seconds, for each answer."""

Check = tuple[str, str, str, object]
"""What is said, then an entity, one of its attributes or "state", and what that must be afterwards."""
FIRST: list[Check] = [
    ("turn on the bed light", LAMP, "state", "on"),
    ("set the reading lamp brightness to forty percent", LAMP, "brightness", 102),
    ("don't turn off the bed light", LAMP, "state", "on"),
    ("turn off the lights in the attic", LAMP, "state", "off"),
    ("the bed light", LAMP, "state", "off"),
    ("I wonder what we should have for dinner", LAMP, "state", "off"),
    ("set the radiator temperature to twenty three degrees", HEATING, "temperature", 23),
    (OWN_WORDS, LAMP, "state", "off"),
]
AFTER_REFRESH: list[Check] = [
    (OWN_WORDS, LAMP, "state", "on"),
    ("turn off the reading lamp", LAMP, "state", "on"),
    ("turn off the lantern", LAMP, "state", "off"),
]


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

    def add_pipeline(self, wyoming_port: int) -> None:
        """As a user does: the Wyoming integration, then an assistant that hears through it."""
        flows, headers = (
            f"{self.url}/api/config/config_entries/flow",
            {"Authorization": f"Bearer {self.token}"},
        )
        with httpx.Client(headers=headers, timeout=PATIENCE, trust_env=False) as http:
            flow = http.post(flows, json={"handler": "wyoming"}).json()["flow_id"]
            http.post(f"{flows}/{flow}", json={"host": HOST, "port": wyoming_port}).raise_for_status()
        unused = ("tts_engine", "tts_language", "tts_voice", "wake_word_entity", "wake_word_id")
        made = self.ask(
            "assist_pipeline/pipeline/create",
            name="slu",
            conversation_engine="conversation.home_assistant",
            stt_engine="stt.slu",
            **dict.fromkeys(("language", "conversation_language", "stt_language"), "en"),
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
def home_assistant(prefix: Path, folder: Path) -> Iterator[Assist]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    boot = Path(__file__).parent / "home_assistant" / "boot.py"
    command = [str(prefix / "bin" / "python"), "-I", str(boot), str(folder), str(port)]
    environment = os.environ | {"PATH": str(prefix / "bin")}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        if not (token := next(iter(process.stdout or ()), "").strip()):
            sys.exit("Home Assistant did not start")
        if any(each.laddr.ip != HOST for each in psutil.Process(process.pid).net_connections()):
            sys.exit("Home Assistant has a socket beyond loopback")
        with connect(f"ws://{HOST}:{port}/api/websocket", proxy=None, ping_interval=None) as line:
            yield Assist(f"http://{HOST}:{port}", token, line)


def failures(assist: Assist, voice: Voice, checks: list[Check]) -> int:
    failed = 0
    for said, entity, attribute, expected in checks:
        outcome = assist.hear(voice.say(said) * np.float32(0.5))
        found = assist.look(entity, attribute)
        failed += found != expected
        verdict = "ok" if found == expected else "FAILED"
        print(f"{verdict:6} {said!r} -> {outcome}; {entity} {attribute}: {found}")
    return failed


def record_own_words(voice: Voice, folder: Path) -> None:
    (folder / OWN_MEANING).mkdir(parents=True)
    for take, slowness in enumerate((0.9, 1.0, 1.15)):
        samples = np.pad(voice.say(OWN_WORDS, slowness=slowness) / 2, SAMPLE_RATE // 4)
        soundfile.write(folder / OWN_MEANING / f"{take}.wav", samples, SAMPLE_RATE)


def update(served: Served, *arguments: object, environment: dict[str, str] | None = None) -> Run:
    """Returns once the service has picked the new model up."""
    before = served.http.get("/health").json()["model"]
    run = run_slu("update", *arguments, environment=environment)
    deadline = time.monotonic() + PATIENCE
    while served.http.get("/health").json()["model"] == before and time.monotonic() < deadline:
        time.sleep(0.5)
    return run


def check(assist: Assist, folder: Path) -> int:
    print("Home Assistant", assist.ask("get_config")["version"])
    voice, model = Voice(VOICES[1]), folder / "model"
    environment = os.environ | {TOKEN_VARIABLE: assist.token}
    attic = assist.ask("config/area_registry/create", name="Attic")["area_id"]
    assist.ask("config/device_registry/update", device_id=_device_of(assist, LAMP), area_id=attic)
    assist.ask("config/entity_registry/update", entity_id=LAMP, aliases=[None, "reading lamp"])
    assist.ask("config/entity_registry/update", entity_id=HEATING, aliases=["radiator"])
    print("learn:", run_slu("learn", "--home-assistant", assist.url, "-o", model, environment=environment))
    with serving(model) as served:
        assist.add_pipeline(served.wyoming_port)
        failed = failures(assist, voice, FIRST)
        record_own_words(voice, folder / "takes")
        print("add recordings:", update(served, model, folder / "takes"))
        assist.ask("config/entity_registry/update", entity_id=LAMP, aliases=[None, "lantern"])
        print("refresh:", update(served, model, "--home-assistant", assist.url, environment=environment))
        failed += failures(assist, voice, AFTER_REFRESH)
    return failed + any(assist.token.encode() in file.read_bytes() for file in model.iterdir())


def _device_of(assist: Assist, entity: str) -> str:
    return str(assist.ask("config/entity_registry/get", entity_id=entity)["device_id"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prefix", type=Path, help="the environment in which Home Assistant is installed")
    prefix = parser.parse_args().prefix.resolve()
    with tempfile.TemporaryDirectory() as folder, home_assistant(prefix, Path(folder)) as assist:
        failed = check(assist, Path(folder))
    sys.exit(f"{failed} checks failed" if failed else 0)


if __name__ == "__main__":
    main()
