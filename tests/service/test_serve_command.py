import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading

import httpx
import pytest
from typer.testing import CliRunner
from wyoming.event import read_event

from slu._cli.app import app

TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--host 0.0.0.0", "needs a token"),
        ("--allow-host voice.test", "needs a token"),
        ("--token-file short", "at least 16"),
        ("--tls-cert short", "PEM certificate"),
        ("--wyoming-allow 127.0.0.1", "need --wyoming PORT"),
        ("--wyoming 0 --wyoming-allow everybody", "takes 192.168"),
        ("--dry-run", "needs --actions"),
        ("--actions short", "short:1: "),
        ("--port TAKEN", "cannot listen on port"),
    ],
)
def test_a_bad_start_is_explained(home_model, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SLU_TOKEN", raising=False)
    monkeypatch.setattr("slu._apps.service.server.Server.serve_on", lambda *_: pytest.fail("it started"))
    (tmp_path / "short").write_text("hush\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = flags.replace("TAKEN", str(taken.getsockname()[1]))
        run = CliRunner().invoke(app, ["serve", str(home_model), "--port", "0", *flags.split()])
    assert run.exit_code == 2 and message in run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals and tee")
def test_it_serves_acts_once_and_stops_cleanly(home_model, tmp_path):
    (tmp_path / "actions.yaml").write_text("actions:\n  on:\n    run: tee -a {room}\n")
    command = [sys.executable, "-m", "slu", "serve", home_model, "--port", "0", "--wyoming", "0"]
    command += ["--actions", tmp_path / "actions.yaml"]
    environment = os.environ | {"SLU_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        watchdog = threading.Timer(180, process.kill)
        watchdog.start()
        try:
            speech, web = (int(re.search(r"127.0.0.1:(\d+)", process.stderr.readline())[1]) for _ in "12")
            with httpx.Client(base_url=f"http://127.0.0.1:{web}", trust_env=False, timeout=60) as http:
                for room, token, query in (
                    ("attic", "wrong", ""),
                    ("attic", TOKEN, "act=false"),
                    ("kitchen", TOKEN, ""),
                ):
                    http.headers["authorization"] = f"Bearer {token}"
                    last = http.post(f"/parse?{query}", json={"text": f"turn on the light in the {room}"})
            with socket.create_connection(("127.0.0.1", speech), 60) as client:
                client.sendall(b'{"type": "describe"}\n')
                with client.makefile("rb") as file:
                    assert read_event(file).type == "info"
                process.send_signal(signal.SIGTERM)
                rest = process.stderr.read()
            assert process.wait() == 0
        finally:
            watchdog.cancel()
            process.kill()
    assert "Traceback" not in rest and TOKEN not in rest
    assert json.loads((tmp_path / "kitchen").read_text())["slots"] == last.json()["slots"]
    assert not (tmp_path / "attic").exists()
