"""The routes behind the page, in all that needs no learning from audio."""

import json
import re
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest
from cryptography import x509
from home_assistant.mock import TOKEN, mock_home
from small_home import answers_of_a_home

import slu
from slu._apps.console.certificate import own_certificate
from slu._apps.home_assistant.connection import TOKEN_VARIABLE
from slu._apps.service.access import Access
from slu._apps.service.service import Heard
from slu._apps.teach.take_edits import add_take
from slu._apps.teach.workbook import wave_of

SENTENCES = """
language: en
intents:
  light:
    data:
      - sentences: ["turn on the light [in the {room}]"]
        slots: {state: "on"}
      - sentences: ["turn off the light [in the {room}]"]
        slots: {state: "off"}
  heat:
    data:
      - sentences: ["heat to {degrees}", "say {anything}"]
lists:
  room: {values: [kitchen, attic]}
  degrees: {range: {from: 10, to: 30}}
"""


def upload(console, name, text):
    return console.http.post("/console/imports/file", params={"name": name}, content=text)


def forms(console):
    return {
        command["intent"]: [
            {each["slot"]: [c.get("range") or json.loads(c["key"]) for c in each["choices"]] for each in form}
            for form in command["forms"]
        ]
        for command in console.http.get("/console/imports").json()["commands"]
        if not command["left_out"]
    }


def test_a_template_file_gives_commands_to_teach(start):
    console = start()
    assert upload(console, "../home.yaml", SENTENCES).is_success
    assert [path.name for path in console.folder.parent.rglob("*.yaml")] == ["_._home.yaml"]
    assert forms(console) == {
        "light": [{"room": ["kitchen", "attic"], "state": ["on", "off"]}, {"state": ["on", "off"]}],
        "heat": [{"degrees": [[10, 30, 1]]}],
    }
    assert "{anything}" in console.http.get("/console/imports").json()["omissions"][0]
    console.edit("teach form", intent="heat", form=0)
    assert console.workbook.commands == {"heat": {"degrees": [14, 18, 22, 26]}}
    assert "comes from an import" in console.edit("rename", intent="heat", name="warm").text

    undo = console.edit("remove command", intent="heat", imported=True).json()["undo"]
    assert list(forms(console)) == ["light"]
    console.http.post(f"/console/undo/{undo}")
    assert list(forms(console)) == ["light", "heat"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ini", "[light]\nturn (on | off){state} the light"),
        (
            "a.yml",
            'context:\n  expressions:\n    light: ["turn $s:state light"]\n  slots:\n    s: ["on", "off"]',
        ),
        (
            "a.jsgf",
            "#JSGF V1.0;\ngrammar a;\npublic <a> = (turn <s> {slot-state}) {intent-light};\n"
            "<s> = on {value-on} | off {value-off};",
        ),
    ],
)
def test_every_format_has_an_outline(start, name, text):
    console = start()
    assert upload(console, name, text).is_success
    assert forms(console) == {"light": [{"state": ["on", "off"]}]}


def test_bad_input_is_refused_with_its_cause_and_changes_nothing(start, clip):
    console = start()
    console.edit("add command", intent="heat")
    before = console.state()
    edit, send = console.edit, console.send
    for answer, status, cause in [
        (upload(console, "a.yaml", "intents:\n  a: [\n"), 400, '"a.yaml:'),
        (upload(console, "a.docx", "x"), 400, "not a template file"),
        (edit("add command", intent=" heat "), 400, "already a command"),
        (edit("add command", intent="x" * 201), 400, "200 characters"),
        (edit("add command", intent="a\0"), 400, "control characters"),
        (edit("add values", intent="gone", slot="a", typed="b"), 400, "no longer a command"),
        (edit("add values", intent="heat", slot="a", range={"from": 3, "to": 1}), 400, "lower number"),
        (edit("choose", settings={"takes": 0}), 400, "takes"),
        (edit("add sentence", intent="heat", sentence="heat (up"), 400, "never closed"),
        (edit("add sentence", intent="heat", sentence="heat <it>"), 400, "cannot use a <rule>"),
        (edit("add values", intent="heat", slot="a", free_text=True), 400, "needs a typed sentence"),
        (edit("add command", name="heat"), 400, "intent"),
        (edit("explode"), 400, "must be one of"),
        (edit("remove take", take="none"), 400, "has been deleted"),
        (send(b"no audio", "heat"), 422, "audio"),
        (send(b"", "heat"), 422, "empty"),
        (send(np.zeros(16_000, np.float32), "heat"), 422, "silent"),
        (send(clip(), "heat", [["a", "[]"]]), 422, "not a value"),
        (console.http.post("/console/try", content=wave_of(clip())), 503, "no model yet"),
        (console.http.get("/console/review/..%2Fcommands"), 404, ""),
        (console.http.get("/console/page/..%2Froutes.py"), 404, ""),
    ]:
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text
    assert console.state() | {"stamp": 0} == before | {"stamp": 0}


def test_the_console_is_behind_the_guard(start):
    console = start(access=Access("a-token-for-this-test"))
    assert console.http.get("/console/state").status_code == 401
    foreign = start().http.post("/console/learn", headers={"origin": "http://elsewhere.test"})
    assert foreign.status_code == 403


def test_only_sound_is_served_and_speakers_are_counted_apart(start, clip):
    console = start()
    console.edit("add command", intent="stop")
    console.send(clip(), "stop", speaker="Zoë")
    console.workbook.change(lambda draft: add_take(draft, slu.Example(audio=Path(__file__)), None))
    state = console.state()
    good, bad = (console.http.get("/console/takes/sound", params={"take": t["id"]}) for t in state["takes"])
    assert good.content.startswith(b"RIFF") and bad.status_code == 400 and state["takes"][1]["problem"]
    assert [len(console.state(speaker=name)["prompts"]) for name in ("Zoë", "Ada")] == [2, 3]
    assert console.http.get("/console/state", params={"known": state["stamp"]}).status_code == 204


def test_live_audio_is_kept_only_when_asked_and_under_the_cap(start, with_model, clip):
    console = start()

    def hear(name, **query):
        console.http.post("/parse", content=wave_of(clip(name)), params=query).raise_for_status()

    hear("test/007")
    assert not list(with_model.rglob("*.wav"))
    console.edit("choose", settings={"review": True, "review_megabytes": 1})
    hear("test/007", act=False)
    console.service.tell(Heard("parse", slu.Result(understood=True, intent="stop", confidence=0.9), clip()))
    console.service.tell(Heard("listen", slu.Result(confidence=0.0), clip()))
    assert console.state()["review"] == []
    hear("test/007")
    (item,) = console.state()["review"]
    console.http.post(f"/console/review/{item['id']}", json={"meaning": None}).raise_for_status()
    assert [example.meanings for example in console.workbook.examples()] == [()]

    for _ in range(5):
        console.service.tell(Heard("wyoming", slu.Result(confidence=0.2), np.resize(clip(), 160_000)))
    assert len(console.state()["review"]) == 3
    undo = console.edit("choose", settings={"review": False}).json()["undo"]
    assert not list((with_model / "review").iterdir())
    console.http.post(f"/console/undo/{undo}")
    assert len(console.state()["review"]) == 3


def test_an_example_for_a_lone_model_keeps_no_recording_until_the_page_is_used(start, with_model, clip):
    console = start(with_model.joinpath("model").rename(with_model / "lone"))
    for names in ["lone"], ["lone", "lone.teaching"]:
        console.http.post("/examples?meaning=chat", content=wave_of(clip("test/007"))).raise_for_status()
        assert sorted(path.name for path in with_model.iterdir()) == names
        console.edit("add command", intent="new")
    assert len(console.workbook.takes()) == 1 and console.hears(clip("test/007")) == slu.Meaning("chat")


def test_the_certificate_is_private_and_kept_while_it_covers_the_names(tmp_path):
    first = own_certificate(tmp_path, ["127.0.0.2"])
    assert own_certificate(tmp_path, []) == first and not first.path.stat().st_mode & 0o077
    second = own_certificate(tmp_path, ["küche.test"])
    names = x509.load_pem_x509_certificate(second.path.read_bytes()).extensions[0].value
    assert second != first and "xn--kche-0ra.test" in names.get_values_for_type(x509.DNSName)


def test_home_assistant_gets_only_the_typed_token_which_is_never_stored(start, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    console = start()
    with mock_home(answers_of_a_home()) as url:
        for token, status in (" ", 400), ("wrong", 400), (TOKEN, 200):
            assert (
                console.http.post("/console/imports/home", json={"url": url, "token": token}).status_code
                == status
            )
    assert any("Kitchen Light" in form.get("name", []) for form in forms(console)["HassTurnOn"])
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in console.folder.rglob("*") if path.is_file()
    )


def test_the_command_serves_https_and_a_kill_loses_no_take(tmp_path, clip):
    command = [sys.executable, "-m", "slu", "serve", tmp_path / "new", "--https", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(filter(None, (re.search(r"https://[\d.:]+\d", line) for line in server.stderr)))[0]
            trusted = ssl.create_default_context(cafile=tmp_path / "new/.https/certificate.pem")
            with httpx.Client(base_url=url, verify=trusted, trust_env=False, timeout=120) as http:
                take = json.dumps({"id": "12345678", "meaning": None})
                query = {"take": take, "folder": http.get("/console/state").json()["folder"]}
                http.post("/console/takes", params=query, content=wave_of(clip())).raise_for_status()
        finally:
            server.kill()
    assert slu.read_examples(tmp_path / "new")[0].audio.is_file()
