import base64
import shutil

import pytest

import slu


@pytest.fixture(scope="module")
def typed_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    (folder / "sentences.ini").write_text("[on]\nturn on the light\n[off]\nturn off the light\n")
    slu.learn([], templates=[folder / "sentences.ini"]).save(folder / "model")
    return folder / "model"


@pytest.fixture
def learner(start, typed_model, tmp_path):
    return start(shutil.copytree(typed_model, tmp_path / "model"))


def test_a_recording_is_learned_saved_and_can_be_taken_back(learner, demo_corpus):
    clip = (demo_corpus / "test/000.ogg").read_bytes()
    change = learner.http.post("/examples?meaning=music", content=clip).raise_for_status().json()
    assert change["new_intents"] == ["music"]
    assert (change["before"]["intent"], change["after"]["intent"]) == (None, "music")
    assert learner.http.post("/parse", content=clip).json() == change["after"]
    assert slu.Model.load(learner.holder.folder).intents == ("music", "off", "on")

    no_command = {"audio_base64": base64.b64encode(clip).decode(), "meanings": []}
    assert not learner.http.post("/examples", json=no_command).json()["after"]["understood"]


def test_a_sentence_is_learned_and_an_edit_by_hand_stays(learner):
    grammar = learner.holder.folder / "grammar.jsgf"
    grammar.write_text(grammar.read_text().replace("intent-off", "intent-dark"))
    learner.http.post("/examples", json={"text": "open the door", "meanings": ["open"]}).raise_for_status()
    assert [learner.intent_of(text) for text in ("open the door", "turn off the light")] == ["open", "dark"]


def test_a_broken_edit_is_not_saved_over(learner):
    grammar = learner.holder.folder / "grammar.jsgf"
    grammar.write_text(broken := grammar.read_text() + "<half> = (an edit")
    response = learner.http.post("/examples", json={"text": "open the door", "meanings": ["open"]})
    assert response.status_code == 409 and grammar.read_text() == broken


def test_bad_examples_change_nothing(learner):
    for query, body, message in (
        ("", b"RIFF", "say what the audio means"),
        ("meaning=on", b"no sound at all", "not an audio file"),
        ("meaning=on(", b"RIFF", "on("),
        ("meaning=on", b'{"text": "a", "meanings": []}', "goes with an audio body"),
        ("", b'{"text": "a"}', "meanings"),
        ("", b'{"meanings": ["on"]}', "the example"),
        ("", b'{"audio": "test/000.ogg", "meanings": ["on"]}', "would name a file"),
        ("", b'{"audio_base64": "a", "meanings": ["on"]}', "not Base64"),
    ):
        response = learner.http.post(f"/examples?{query}", content=body)
        assert response.status_code == 400 and message in response.json()["error"]
    assert learner.holder.version == 1


def test_a_link_to_a_file_of_the_model_does_not_reload_it(learner, tmp_path):
    (tmp_path / "link").hardlink_to(learner.holder.folder / "words.safetensors")
    learner.holder.refresh()
    assert learner.holder.version == 1
