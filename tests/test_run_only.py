"""The small installation of deploy/run-only.txt, in a virtual environment of its own."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import slu

ROOT = Path(__file__).parents[1]
REQUIREMENTS = ROOT / "deploy" / "run-only.txt"


@pytest.fixture(scope="module")
def small_slu(tmp_path_factory):
    """Runs the checkout's `slu` with only those packages."""
    folder = tmp_path_factory.mktemp("run-only")
    uv, python = [sys.executable, "-m", "uv", "--quiet"], folder / "venv" / "bin" / "python"
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run([*uv, "pip", "install", "--python", python, "-r", REQUIREMENTS], check=True)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}

    def run(*arguments):
        command = [python, "-m", "slu", *arguments]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return run


def test_its_requirements_are_among_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = [line for line in REQUIREMENTS.read_text("utf-8").splitlines() if not line.startswith("#")]
    assert lines and set(lines) < set(project["dependencies"])


def test_it_parses_speech_and_text_and_names_a_format_that_it_cannot_read(small_slu, tmp_path):
    (tmp_path / "a.ini").write_text("[call]\ncall (anna | zigbee){who}\n")
    slu.learn(templates=[tmp_path / "a.ini"]).save(tmp_path / "model")
    (tmp_path / "a.mp3").write_bytes(b"ID3" + bytes(100))
    clip = ROOT / "tests" / "words" / "clips" / "call-anna.ogg"
    run = small_slu("parse", tmp_path / "model", clip, tmp_path / "a.mp3", "--text", "please call zigbee")
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert [each["slots"] for each in results if each["understood"]] == [{"who": "anna"}, {"who": "zigbee"}]
    assert "other formats need `pip install av`" in run.stdout + run.stderr


@pytest.mark.parametrize("command", [("learn", "a.ini", "-o", "model"), ("serve", "home", "--port", "0")])
def test_what_it_cannot_do_gets_one_line(small_slu, command):
    run = small_slu(*command)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 2 and line.startswith("error: this needs the full installation of slu")
