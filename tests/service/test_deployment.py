import json
import re
from pathlib import Path
from unittest import mock

import pytest
from typer.main import get_command

from slu._apps.actions.reading import read_actions
from slu._apps.service.sockets import allowed_networks, is_allowed
from slu._cli.app import app

ROOT = Path(__file__).parents[2]


def test_the_documented_ways_to_start_use_real_options():
    guide = (ROOT / "docs/home.md").read_text("utf-8")
    image = json.loads(re.search(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.M)[1])
    unit = re.search(r"^ExecStart=\S+ (.*)", (ROOT / "deploy/slu.service").read_text(), re.M)[1]
    unit = unit.replace("$SLU_OPTIONS", re.search(r"^SLU_OPTIONS=(.*)", guide, re.M)[1])
    typed = [line.split() for line in re.findall(r"^slu ([^#\n]*)", guide, re.M)]
    for name, *arguments in (image, unit.split(), *typed):
        assert get_command(app).commands[name].make_context(name, arguments).params


def test_wyoming_is_closed_to_the_network_until_an_address_is_allowed():
    assert "--wyoming-allow" not in (ROOT / "Dockerfile").read_text()
    assert [is_allowed(host, []) for host in ("127.0.0.1", "::1", "172.17.0.1")] == [True, True, False]
    context = get_command(app).commands["serve"].make_context
    with mock.patch.dict("os.environ", SLU_WYOMING_ALLOW="192.168.1.5,10.0.0.0/8"):
        allowed = allowed_networks(context("serve", ["home"]).params["wyoming_allow"])
    assert [is_allowed(f"192.168.1.{last}", allowed) for last in (5, 6)] == [True, False]


@pytest.mark.parametrize("page", ["home.md", "actions.md"])
def test_the_documented_actions_files_can_be_read(page, tmp_path, monkeypatch):
    monkeypatch.setenv("DOOR_TOKEN", "hush")
    monkeypatch.setattr("shutil.which", str)  # The programs are the reader's own.
    text = re.search(r"```yaml\n(broker:.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)[1]
    (tmp_path / "actions.yaml").write_text(text, "utf-8")
    assert all(read_actions(tmp_path / "actions.yaml").by_intent.values())
