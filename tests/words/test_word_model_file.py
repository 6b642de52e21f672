"""Choosing, fetching and storing the word model."""

import csv
import json
import pickle
import shutil

import pytest
from typer.testing import CliRunner

import slu
from slu._cli.app import app

WEIGHTS = "words.safetensors"


@pytest.fixture
def offline(monkeypatch, tmp_path):
    def unreachable(*_, **__):
        raise OSError("the disk is full")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    monkeypatch.setenv("SLU_CACHE", str(tmp_path / "empty"))


def run(*arguments):
    outcome = CliRunner().invoke(app, list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.output
    return outcome


def test_a_copied_folder_works_offline_and_an_update_does_not_rewrite_the_weights(
    folder, clip, offline, tmp_path
):
    own = shutil.copytree(folder, tmp_path / "model")
    before, loaded = (own / WEIGHTS).stat(), slu.Model.load(own)
    loaded.update([slu.Example(text="go", meanings=(slu.Meaning("go"),))]).save(own)
    after = (own / WEIGHTS).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    shutil.rmtree(own)
    pickle.loads(pickle.dumps(loaded)).save(tmp_path / "again")
    assert slu.Model.load(tmp_path / "again").parse(clip("up")).intent == "up"


def test_a_failed_download_names_the_cause_and_the_way_out(demo_model, offline):
    with pytest.raises(slu.SluError, match=r"whisper-small.*the disk is full.*--word-model none"):
        slu.Model.load(demo_model).update(word_model="whisper-small")


def test_a_wrong_name_or_folder_is_named(model, tmp_path):
    with pytest.raises(slu.SluError, match="unknown word model 'whisper-huge': choose whisper-tiny"):
        model.update(word_model="whisper-huge")
    with pytest.raises(slu.SluError, match=r"no config\.json"):
        model.update(word_model=tmp_path)
    for name in "config.json", "generation_config.json", "tokenizer.json", "model.safetensors":
        (tmp_path / name).write_text("{}")
    with pytest.raises(slu.SluError, match="does not hold a Whisper model"):
        model.update(word_model=tmp_path)


@pytest.mark.parametrize("size", [0, 100_000])
def test_weights_that_were_cut_short_are_named(folder, clip, tmp_path, size):
    own = shutil.copytree(folder, tmp_path / "model", ignore=shutil.ignore_patterns(WEIGHTS))
    with pytest.raises(slu.SluError, match=f"{WEIGHTS}: is missing"):
        slu.Model.load(own)
    with (folder / WEIGHTS).open("rb") as whole:
        (own / WEIGHTS).write_bytes(whole.read(size))
    with pytest.raises(slu.SluError, match=f"{WEIGHTS}: is damaged"):
        slu.Model.load(own).parse(clip("up"))


def test_an_older_model_gets_a_word_model_only_when_asked(demo_model, demo_corpus, tmp_path):
    own, take = shutil.copytree(demo_model, tmp_path / "model"), demo_corpus / "test" / "025.ogg"
    with pytest.raises(slu.SluError, match="--word-model"):
        slu.Model.load(own).parse(take, transcript=True)
    run("update", own, "--word-model", "whisper-base")
    record = json.loads(run("parse", own, take, "--transcript").stdout)
    assert (record["understood"], record["transcript"]) == (False, "Did you remember to buy milk?")
    run("update", own, "--word-model", "none")
    assert not (own / WEIGHTS).exists()


def test_parse_writes_a_row_for_each_command_and_the_table_can_be_learned_from(folder, clip, tmp_path):
    table = tmp_path / "results.csv"
    for again in (), ("--resume",):
        run("parse", folder, clip("turn on the kettle and the fan"), "--transcript", "-o", table, *again)
    first, second = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert float(first["end"]) <= float(second["start"]) and "kettle and the fan" in first["transcript"]
    assert [each.meanings[0].slots for each in slu.read_examples(table)] == [
        {"thing": "kettle"},
        {"thing": "fan"},
    ]
