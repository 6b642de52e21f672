"""What earlier releases stored must open whole. The folders here are never written again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import slu
from slu import Example, Meaning, Model

TESTS = Path(__file__).parents[1]
STORED = ["model/format-1", "model/format-1-demo", "model/format-2-demo", "console/stored-folder/model"]


@pytest.fixture(scope="module")
def as_released(demo_corpus):
    """Each test clip, with the meaning that the release which learned the model gave it."""
    lines = (TESTS / "model" / "format-2-demo.jsonl").read_text().splitlines()
    return [(demo_corpus / each["audio"], each["meaning"]) for each in map(json.loads, lines)]


def changed_answers(model, as_released):
    """A command that the release refused may now be understood, if it is understood rightly."""
    gold = {
        each.audio: each.meanings for each in slu.read_examples(as_released[0][0].parents[1] / "test.jsonl")
    }
    heard = [(clip, before, model.parse(clip).meaning) for clip, before in as_released]
    return [
        clip.name
        for clip, before, now in heard
        if (now and now.to_json()) != before and now not in gold[clip]
    ]


@pytest.mark.parametrize("name", STORED)
def test_saving_again_loses_nothing(name, tmp_path):
    old, new = TESTS / name, tmp_path / "model"
    Model.load(old).save(new)
    assert {path.name for path in new.iterdir()} == {path.name for path in old.iterdir()}
    for path in old.iterdir():
        if path.suffix == ".npz":
            with np.load(path) as before, np.load(new / path.name) as after:
                grown = {"statistics/keys", "confidence/logistic"}  # Format 3 adds fields to these.
                np.testing.assert_equal(
                    *({n: each[n] for n in each.keys() - grown} for each in (after, before))
                )
                for name in grown & before.keys():
                    was, now = (each[name] for each in (before, after))
                    if name == "statistics/keys":
                        assert [key[:4] for key in json.loads(now.tobytes())] == json.loads(was.tobytes())
                    else:
                        np.testing.assert_equal(now[now != 0][:-1], was[was != 0])
        elif path.name not in ("model.json", "alignments.jsonl"):
            assert (new / path.name).read_text() == path.read_text()
    stored, saved = (json.loads((folder / "model.json").read_text()) for folder in (old, new))
    assert saved["summary"] == stored["summary"]
    assert all(saved["settings"].get(key) == value for key, value in stored["settings"].items())
    before, after = (Model.load(folder)._parts.alignments for folder in (old, new))
    assert [(a.example.audio, a.meaning, a.spans) for a in after] == [
        (b.example.audio, b.meaning, b.spans) for b in before
    ]


def test_a_format_2_model_parses_as_before(demo_model, as_released):
    assert changed_answers(Model.load(demo_model), as_released) == []


def test_a_format_2_model_can_be_updated(demo_model, as_released, tmp_path):
    chatter, lock = as_released[7][0], Meaning("lock")
    updated = Model.load(demo_model).update([Example(audio=chatter, meanings=(lock,))], jobs=1)
    updated.save(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert model.parse(chatter).meaning == lock
    assert changed_answers(model, as_released) == [chatter.name]


def test_an_update_keeps_the_seed_and_the_effort(demo_model, demo_corpus, tmp_path):
    def sums(**settings):
        folder = shutil.copytree(demo_model, tmp_path / str(len(list(tmp_path.iterdir()))))
        header = json.loads((folder / "model.json").read_text())
        header["settings"] |= settings
        (folder / "model.json").write_text(json.dumps(header))
        parts = Model.load(folder).update(slu.read_examples(demo_corpus / "test.jsonl")[:2], jobs=1)._parts
        assert vars(parts.settings).items() >= settings.items()
        return np.vstack([row.sums for row in parts.acoustics.statistics]).tobytes()

    assert len({sums(seed=1, effort=1), sums(seed=2, effort=1), sums(seed=1, effort=3)}) == 3


@pytest.mark.parametrize("setting", ['"seed": "0"', '"seed": true', '"seed": [0]'])
def test_a_damaged_setting_is_named(demo_model, setting, tmp_path):
    header = shutil.copytree(demo_model, tmp_path / "model") / "model.json"
    header.write_text(header.read_text().replace('"seed": 0', setting))
    with pytest.raises(slu.SluError, match=r'model\.json: the setting "seed" cannot be'):
        Model.load(header.parent)
