"""The add-on, started as its image starts it, but with a stand-in for the supervisor on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import home_assistant_intents
import httpx
import pytest
import uvicorn
import yaml
from fastapi import Depends, FastAPI, HTTPException, Request, WebSocket
from home_assistant.mock import TOKEN, reply_to
from typer.testing import CliRunner
from wyoming.event import read_event

from slu._cli.app import app

ADDON = Path(__file__).parents[2] / "deploy" / "addon"
SUPERVISOR, HOME, STRANGER = "127.0.0.2", "127.0.0.3", "127.0.0.4"
START = """
import home_assistant_intents, slu._cli
home_assistant_intents.get_intents = lambda _: {sentences!r}
slu._cli.main()
"""
"""`slu`, with the few sentences of the `home` fixture."""


@contextmanager
def stand_in_supervisor(answers):
    def authorised(request: Request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            raise HTTPException(401)

    api, guarded, discovered = FastAPI(), [Depends(authorised)], []
    own = {"hostname": "local-slu", "options": {"min_confidence": 0.6}}
    api.get("/addons/self/info", dependencies=guarded)(lambda: {"data": own})
    api.get("/core/info", dependencies=guarded)(lambda: {"data": {"ip_address": HOME}})

    @api.post("/discovery", dependencies=guarded)
    def discover(message: dict):
        discovered.append(message)
        return {"data": {"uuid": "1"}}

    @api.websocket("/core/websocket")
    async def home(line: WebSocket):
        await line.accept()
        await line.send_json({"type": "auth_required"})
        assert (await line.receive_json())["access_token"] == TOKEN
        await line.send_json({"type": "auth_ok"})
        async for command in line.iter_json():
            await line.send_json(reply_to(command, answers))

    with socket.create_server((SUPERVISOR, 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(api, log_config=None, ws="websockets-sansio"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{SUPERVISOR}:{listener.getsockname()[1]}", discovered
        finally:
            server.should_exit = True
            thread.join(60)


def image_command():
    name, folder, *rest = json.loads(re.search(r"^CMD (.*)", (ADDON / "Dockerfile").read_text(), re.M)[1])
    return name, folder, dict(zip(rest[::2], rest[1::2], strict=True))


def test_the_configuration_fits_the_image():
    config, (_, folder, options) = yaml.safe_load((ADDON / "config.yaml").read_text()), image_command()
    assert config["version"] == version("slu") and folder.startswith("/data/")
    assert config["ingress"] and str(config["ingress_port"]) == options["--port"]
    assert config["discovery"] == ["wyoming"] and config["homeassistant_api"] and config["hassio_api"]
    assert config["map"] == [
        {"type": "homeassistant_config", "read_only": True, "path": options["--home-config"]}
    ]
    assert not config.keys() & {"ports", "host_network", "privileged", "hassio_role"}


def test_the_addon_learns_its_home_and_lets_in_only_home_assistant(home, tmp_path, until):
    (custom := tmp_path / "config" / "custom_sentences" / "en").mkdir(parents=True)
    (custom / "cat.yaml").write_text("language: en\nintents: {Feed: {data: [{sentences: [feed the cat]}]}}")
    (tmp_path / "config" / "configuration.yaml").write_text("default_config:\n")
    with stand_in_supervisor(home()) as (url, discovered):
        name, _, options = image_command()
        own = {"--supervisor": url, "--host": "127.0.0.1", "--port": "0", "--wyoming": "0"}
        own["--home-config"] = str(tmp_path / "config")
        assert own.keys() == options.keys()  # None of the image's real addresses is used.
        script = START.format(sentences=home_assistant_intents.get_intents("en"))
        command = [sys.executable, "-c", script, name, tmp_path / "home", *sum(own.items(), ())]
        environment = os.environ | {"SUPERVISOR_TOKEN": TOKEN, "SLU_TOKEN": ""}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
            try:
                found = (re.search(r" at \S*127\.0\.0\.1:(\d+)", line) for line in process.stderr)
                ports = (int(match[1]) for match in found if match)
                wyoming, port = next(ports), next(ports)
                check_console(port, until)
                assert discovered == [{"service": "wyoming", "config": {"uri": f"tcp://local-slu:{wyoming}"}}]
                (program,) = describe(wyoming, HOME).data["asr"]
                assert not (
                    program["prefers_auto_gain_enabled"] or program["prefers_noise_reduction_enabled"]
                )
                assert describe(wyoming, STRANGER) is None
            finally:
                process.terminate()
    assert "Drive" in (tmp_path / "home" / "model" / "model.json").read_text().split("imported_confidence")[1]
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def check_console(port, until):
    def client(address):
        headers = {"host": "home.example", "origin": "https://home.example", "x-forwarded-for": SUPERVISOR}
        transport = httpx.HTTPTransport(local_address=address)
        return httpx.Client(
            base_url=f"http://127.0.0.1:{port}", transport=transport, headers=headers, timeout=60
        )

    with client(SUPERVISOR) as ingress:
        page = ingress.get("/").raise_for_status().text
        assert "<script" in page and not re.search(r'(href|src|action)="/', page)
        until(lambda: ingress.get("/health").json()["model"])
        for text, intent in {"turn on the porch": "HassTurnOn", "feed the cat": "Feed"}.items():
            assert ingress.post("/parse", json={"text": text}).json()["intent"] == intent
    for address in (HOME, STRANGER, "127.0.0.1"):
        with client(address) as other:
            assert {other.get(path).status_code for path in ("/", "/health", "/login")} == {403}
            assert other.post("/parse", json={"text": "feed the cat"}).status_code == 403


def describe(port, address):
    try:
        with (
            socket.create_connection(("127.0.0.1", port), 60, (address, 0)) as line,
            line.makefile("rb") as file,
        ):
            line.sendall(b'{"type": "describe"}\n')
            return read_event(file)
    except ConnectionError:
        return None


@pytest.mark.parametrize(("token", "message"), [("", "is for an add-on"), ("wrong", "401 Unauthorized")])
def test_a_start_without_the_supervisors_token_is_explained(tmp_path, token, message):
    with stand_in_supervisor({}) as (url, _):
        arguments = ["serve", str(tmp_path), "--port", "0", "--supervisor", url]
        run = CliRunner().invoke(app, arguments, env={"SUPERVISOR_TOKEN": token})
    assert run.exit_code == 2 and message in run.stderr
