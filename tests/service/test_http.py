import io
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from slu._cli.app import app


def silence(seconds):
    file = io.BytesIO()
    soundfile.write(file, np.zeros(round(seconds * 16_000), np.int16), 16_000, format="FLAC")
    return file.getvalue()


@pytest.mark.parametrize(
    ("flags", "query"),
    [
        ([], {}),
        (
            ["--intents", "heat,play", "--min-confidence", "0.2"],
            {"intents": "heat,play", "min_confidence": 0.2},
        ),
    ],
)
def test_results_are_those_of_slu_parse(demo, demo_model, demo_corpus, tmp_path, flags, query):
    (tmp_path / "quiet.flac").write_bytes(silence(1))
    clips = [demo_corpus / "test/000.ogg", demo_corpus / "test/001.ogg", tmp_path / "quiet.flac"]
    arguments = ["parse", str(demo_model), *map(str, clips), "--text", "what now", "-j", "1", *flags]
    expected = [json.loads(line) for line in CliRunner().invoke(app, arguments).stdout.splitlines()]
    bodies = [*(clip.read_bytes() for clip in clips), b'\xef\xbb\xbf {"text": "what now"}']
    served = [demo.http.post("/parse", content=body, params=query).json() for body in bodies]
    assert served == [{key: record[key] for key in record if key != "audio"} for record in expected]
    assert served[0]["intent"] == "play"


def test_observers_get_live_audio_but_no_trial(demo, demo_corpus):
    for act in (False, True):
        demo.http.post("/parse", content=(demo_corpus / "test/000.ogg").read_bytes(), params={"act": act})
    [heard] = demo.heard
    assert (heard.source, heard.result.intent) == ("parse", "play") and len(heard.samples) > 16_000


@pytest.mark.parametrize(
    ("query", "body", "status", "message"),
    [
        ("", b"", 400, "empty"),
        ("", b"no sound at all", 400, "the audio: "),
        ("", b'{"text": ', 400, "Invalid JSON"),
        ("", b'{"text": 3}', 400, '"text"'),
        ("", b'{"text": "\\ud800"}', 400, "Invalid JSON"),
        ("", b'{"audio": "test/000.ogg"}', 400, "not known"),
        ("", b"{}", 400, "needs one of"),
        pytest.param("", b"[" * 100_000, 400, "Invalid JSON", id="deep"),
        pytest.param("", b'{"text": "%s"}' % (b"a " * 500), 400, "the limit is", id="wordy"),
        pytest.param("", silence(31), 413, "30 s", id="long"),
        ("intents=dance", b'{"text": "a"}', 400, "unknown intent"),
        ("min_confidence=nan", b'{"text": "a"}', 400, "min_confidence"),
        ("intent=light", b'{"text": "a"}', 400, "not known"),
        ("values=[", b'{"text": "a"}', 400, "Invalid JSON"),
    ],
)
def test_bad_requests_are_told_why(demo, query, body, status, message):
    response = demo.http.post(f"/parse?{query}", content=body)
    assert response.status_code == status
    assert message in response.json()["error"] and "upload" not in response.text
    assert not demo.heard


def test_the_openapi_page_names_every_route_and_no_other_site(demo):
    page = demo.http.get("/docs").text
    assert all(route in page for route in ("POST /parse", "POST /examples", "GET /health", "WS /listen"))
    for link in re.findall(r'(?:href|src)="(?!data:)(.*?)"', page):
        assert re.fullmatch(r"[a-z]+\.[a-z]+", link) and demo.http.get(link).is_success


def test_a_model_may_come_later(start, home_model, tmp_path, until):
    running = start(tmp_path / "model")
    assert running.http.get("/health").json() == {"status": "ok", "model": None, "problem": None}
    assert running.http.post("/parse", json={"text": "turn on the light"}).status_code == 503
    shutil.copytree(home_model, tmp_path / "model")
    until(lambda: running.http.get("/health").json()["model"])
    assert running.intent_of("turn on the light") == "on"


def test_edits_are_picked_up_and_broken_ones_are_not_and_no_request_fails(start, own_model):
    running, grammar = start(own_model), own_model / "grammar.jsgf"
    edited = grammar.read_text().replace("intent-on", "intent-lit")
    for text, intents in ((edited[:-9], {"on"}), (edited, {"on", "lit"})):
        grammar.write_text(text)
        with ThreadPoolExecutor(3) as pool:
            pool.submit(running.holder.refresh)
            assert set(pool.map(running.intent_of, ["turn on the light"] * 10)) <= intents
        problem = running.http.get("/health").json()["problem"]
        assert problem is None if text == edited else "grammar.jsgf" in problem
    assert running.intent_of("turn on the light") == "lit"


def test_all_gives_a_result_for_each_command_and_acts_on_each(demo, pcm):
    file = io.BytesIO()
    soundfile.write(file, np.frombuffer(pcm(1, 0) + pcm(2, 0), "<i2"), 16_000, format="WAV")
    assert not demo.http.post("/parse?act=false", content=file.getvalue()).json()["understood"]
    results = demo.http.post("/parse?all=true", content=file.getvalue()).json()
    assert (
        [each["intent"] for each in results]
        == [each.result.intent for each in demo.heard]
        == ["blinds", "heat"]
    )


def test_a_request_can_bring_its_own_values(start, home_model):
    running, cellar = start(home_model), '{"room": ["cellar"]}'
    assert running.intent_of("set cellar", with_values=cellar) == "set"
    assert running.intent_of("set attic", with_values=cellar) is None
    assert running.intent_of("set cellar") is None
