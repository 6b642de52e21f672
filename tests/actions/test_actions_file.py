import json
import random
from contextlib import suppress

import pytest
import yaml

from slu import Result, SluError
from slu._apps.actions.dispatcher import Dispatcher
from slu._apps.actions.reading import read_actions

FILE = """broker: mqtt://127.0.0.1:1
actions:
  "on":
    - run: [echo, "{room}", "é"]
      min_confidence: 0.7
    - webhook: http://127.0.0.1:1/{room}
      payload: {level: 3}
  "*":
    mqtt: home/{intent}
"""


def rehearsed(path):
    told = []
    dispatcher = Dispatcher(read_actions(path, ["on", "off"], ["room"]), told.append)
    for intent in ("on", "off"):
        dispatcher.act(Result(understood=True, intent=intent, slots={"room": "hall"}, confidence=0.8))
    return told


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILE.replace("\n", "\r\n\r\n"),
        "# Mine\n---\n" + FILE.replace('"on"', "on").replace('"{room}"', "{room}"),
        FILE.replace("min_confidence: 0.7", "Min-Confidence: 0,7").replace("actions", "Actions"),
        FILE.replace('[echo, "{room}", "é"]', "echo {room} 'é'"),
        json.dumps(yaml.safe_load(FILE), indent="\t"),
        FILE.replace("  ", "\xa0 ").replace(": ", ":\xa0"),
    ],
    ids=["windows", "unquoted", "letter case", "one line", "json", "pasted"],
)
def test_files_as_people_write_them(tmp_path, text):
    (tmp_path / "clean").write_text(FILE, "utf-8")
    (tmp_path / "typed").write_bytes(text.encode())
    assert rehearsed(tmp_path / "typed") == rehearsed(tmp_path / "clean")
    assert len(rehearsed(tmp_path / "clean")) == 3


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("of: {run: echo}", 'no intent "of"'),
        ("on: {run: echo, min_confidnce: 1}", '"min_confidnce" is not known'),
        ("on: {run: echo, min_confidence: 90}", "from 0 to 1"),
        ("on: {run: echo, payload: 1}", '"payload" is not known'),
        ("on: {run: echo, mqtt: a}", "exactly one of"),
        ("on: {run: echo, run: echo}", "stands twice"),
        ("on: echo", "lines like `run: ...`"),
        ("on: {run: 'echo {rom}'}", "{rom} is no slot"),
        ("on: {run: '{room}'}", "must name a program"),
        ("on: {run: ./missing}", "not found"),
        ("on: {run: echo a > b}", "no shell"),
        ("on: {run: [sh, -c, 'echo {room}']}", "a shell would read"),
        ("on: {run: [env, bash, -lc, 'echo {room}']}", "a shell would read"),
        ("on: {run: 'echo ${NO_SUCH_VARIABLE}'}", "is not set"),
        ("on: {webhook: 'file:///a'}", "starts with http"),
        ("on: {webhook: 'http://{room}/'}", "not in its host"),
        ("on: {webhook: 'http://127.0.0.1:x/'}", "Port"),
        ("on: {mqtt: a}", "broker:"),
        ("on: {run: [echo}", "not valid YAML"),
        ("on: &a [*a]", "nested deeper"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, entry, message):
    (tmp_path / "actions.yaml").write_text(f"actions:\n  {entry}\n")
    with pytest.raises(SluError, match=r"actions\.yaml:2: ") as caught:
        rehearsed(tmp_path / "actions.yaml")
    assert message in str(caught.value)


def test_aliases_cannot_blow_a_file_up(tmp_path):
    lines = [f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]" for n in range(15)]
    (tmp_path / "actions.yaml").write_text("\n".join(["a0: &a0 x", *lines]))
    with pytest.raises(SluError, match="limit"):
        read_actions(tmp_path / "actions.yaml")


def test_any_damage_gives_actions_or_a_message(tmp_path):
    rng, survived = random.Random(0), 0
    for _ in range(200):
        at = rng.randrange(len(FILE))
        inserted = rng.choice([*"{}[]:,-#'\"\n\t |$*&!\0", "", "\\0", "\\ud800"])
        (tmp_path / "actions.yaml").write_text(FILE[:at] + inserted + FILE[at + rng.randrange(4) :], "utf-8")
        with suppress(SluError):
            survived += bool(rehearsed(tmp_path / "actions.yaml"))
    assert 0 < survived < 200
