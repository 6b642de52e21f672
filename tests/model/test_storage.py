"""A model's folder: saving, editing, damage, and old versions."""

import json
import os
import pickle
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pocketsphinx
import pytest
from written_models import HOME, model_of, parts_of

from slu import Example, Meaning, Model, SluError
from slu._acoustics.base import Base, base_arrays
from slu._acoustics.states import PHONE_STATES
from slu._acoustics.statistics import WordKey, WordSums
from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._model.arrays_file import read_acoustics, to_arrays
from slu._model.format1.confidence import Calibration
from slu._model.parts import Acoustics, Format1Acoustics, Settings
from slu._model.storage import changing

OTHER = "public <top> = stop {intent-stop};"


def tiny_acoustics():
    """In format 1: 128 states, and a network that is two units wide."""
    shapes = {"first": (240, 2), "narrow": (2, 2), "output": (2, 128), "output_bias": 128, "first_bias": 2}
    for block in range(4):
        shapes |= {f"block{block}": (6, 2), f"block{block}_bias": 2}
    return Calibration().to_arrays() | {
        **{f"network/{name}": np.ones(shape) for name, shape in shapes.items()},
        "states/parents": np.arange(128, dtype=np.int32) % PHONE_STATES,
        "states/priors": np.full(128, 1 / 128, np.float32),
        "states/words": words('[["灯", "D AH", 126, 2]]'),
    }


def words(text):
    return np.frombuffer(text.encode(), np.uint8)


@pytest.fixture
def parts(tmp_path):
    meaning = Meaning("set", {"level": 40})
    example = Example(audio=tmp_path / "clip.wav", start=1.0, meanings=(meaning,), speaker="ann")
    span = AlignedSpan("forty", np.float32(1.5), 2.0, "level", 40)
    return parts_of(
        HOME,
        settings=Settings(seed=3, effort=0.5, vocabulary=("attic",)),
        summary={"examples": np.int64(2)},
        alignments=(
            AlignmentRecord(example, meaning, (span,), 0.5),
            AlignmentRecord(Example(text="hm"), None, (), 0),
        ),
        acoustics=Format1Acoustics(tiny_acoustics()),
        other_files={"state.json": "{}\n"},
        refusals=("set the table",),
        skip_words=("kindly",),
        sphinx_variants={"attic": (("AE", "D", "IH", "K"),)},
        harmless={"please": (("P", "L", "IY", "Z"),)},
        receipt="{}",
        stand_ins=frozenset({"attic"}),
    )


@pytest.fixture
def folder(parts, tmp_path):
    Model(parts).save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def add_cellar(folder):
    edit(folder / "grammar.jsgf", "| attic", "| cellar {value-cellar} // mine\n| attic")
    edit(folder / "lexicon.dict", "forty", ";; mine\ncellar S EH L ER\nforty")


def test_everything_comes_back(parts, folder):
    loaded = Model.load(folder)._parts
    for name in vars(parts).keys() - {"acoustics", "alignments", "loaded_files"}:
        assert getattr(loaded, name) == getattr(parts, name)
    np.testing.assert_equal(loaded.acoustics.arrays, parts.acoustics.arrays)
    assert tuple(loaded.alignments) == parts.alignments


def test_the_same_model_gives_the_same_bytes(parts, folder, tmp_path):
    backwards = Format1Acoustics(dict(reversed(parts.acoustics.arrays.items())))
    Model(replace(parts, acoustics=backwards)).save(tmp_path / "again")
    Model.load(folder).save(tmp_path / "copy")
    assert contents(folder) == contents(tmp_path / "again") == contents(tmp_path / "copy")


def test_plain_pocketsphinx_loads_the_grammar_and_lexicon(folder):
    decoder = pocketsphinx.Decoder(dict=str(folder / "lexicon.dict"), jsgf=str(folder / "grammar.jsgf"))
    assert decoder.get_fsg().accept("set to forty living room")
    assert decoder.lookup_word("attic") == "AE T IH K"


def test_an_edit_takes_effect(folder):
    add_cellar(folder)
    assert Model.load(folder).parse_text("set cellar").slots == {"room": "cellar"}


def test_a_new_word_needs_a_pronunciation(folder):
    edit(folder / "grammar.jsgf", "| attic", "| cellar")
    line = (folder / "grammar.jsgf").read_text().split("cellar")[0].count("\n") + 1
    with pytest.raises(SluError, match=rf"grammar\.jsgf:{line}: the word 'cellar' is not in lexicon\.dict"):
        Model.load(folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("grammar.jsgf", "'living_room'", "\u2018living_room\u2019", "curled quotes"),
        ("lexicon.dict", "forty", "# mine\nforty", "starts with ## or ;;"),
    ],
)
def test_a_slip_of_the_editor_is_explained(name, old, new, cause, folder):
    edit(folder / name, old, new)
    with pytest.raises(SluError, match=rf"{name}:\d+: .*{cause}"):
        Model.load(folder)


def test_an_edit_survives_loading_and_saving_and_stays_protected(folder, tmp_path):
    add_cellar(folder)
    edited = contents(folder)
    for target in (folder, tmp_path / "copy"):
        pickle.loads(pickle.dumps(Model.load(folder))).save(target)
        with pytest.raises(SluError, match="edited by hand"), changing(target, force=False):
            pass
        with pytest.raises(SluError, match="edited by hand"):
            model_of(OTHER).save(target)
        assert all(contents(target)[name] == edited[name] for name in ("grammar.jsgf", "lexicon.dict"))
    model_of(OTHER).save(folder, force=True)
    assert Model.load(folder).intents == ("stop",)


def test_other_line_ends_are_no_edit(folder):
    for path in (folder / "grammar.jsgf", folder / "lexicon.dict", folder / "model.json"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    model = Model.load(folder)
    assert model.intents == ("off", "on", "set") and not model._parts.changes


def test_replacing_drops_the_old_model_s_files_and_keeps_the_user_s(folder, tmp_path):
    (folder / "notes.txt").write_text("mine")
    (tmp_path / "link").symlink_to(folder)
    model_of(OTHER).save(tmp_path / "link", force=True)
    assert set(contents(folder)) == {
        "model.json",
        "grammar.jsgf",
        "lexicon.dict",
        "alignments.jsonl",
        "notes.txt",
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "model"]


@pytest.mark.parametrize("target", ["photos", "photos/model.json", "photos/model.json/inside", "."])
def test_what_is_no_model_is_never_replaced(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/model.json").write_text("{}")
    with pytest.raises(SluError, match=target):
        model_of(OTHER).save(target, force=True)
    assert contents(tmp_path / "photos") == {"model.json": b"{}"}


@pytest.mark.parametrize(("call", "number"), [("fsync", 0), ("fsync", 3), ("rename", 0), ("rename", 1)])
@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()], ids=type)
def test_a_failed_save_leaves_the_old_model(call, number, failure, folder, monkeypatch):
    before, real, calls = contents(folder), getattr(os, call), iter(range(99))

    def failing(*arguments):
        if next(calls) == number:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(os, call, failing)
    with pytest.raises((SluError, KeyboardInterrupt)):
        model_of(OTHER).save(folder)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *product(["model.json", "grammar.jsgf", "lexicon.dict", "state.json"], [None, b"\xff\xfe\0junk"]),
        ("acoustics.npz", b"junk"),
    ],
)
def test_a_missing_or_damaged_file_is_named(name, data, folder):
    (folder / name).write_bytes(data) if data else (folder / name).unlink()
    with pytest.raises(SluError, match=name):
        Model.load(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 9}, "newer slu"), ({"files": ["../secret"]}, "same folder"), ({"settings": 3}, "settings")],
)
def test_a_header_that_cannot_be_followed_is_explained(change, cause, folder):
    header = folder / "model.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | change))
    for attempt in (Model.load, model_of(OTHER).save):
        with pytest.raises(SluError, match=cause):
            attempt(folder)


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("network/block2", None, "network/block2 is missing"),
        ("network/first_bias", np.ones(1), r"shape \(1,\), not \(2,\)"),
        ("network/output", np.ones((2, 127)), "network/output has the shape"),
        ("network/narrow", np.full((2, 2), np.nan), "finite numbers"),
        ("states/parents", np.arange(128), "a state outside"),
        ("states/parents", np.zeros(128, int), "stock states"),
        ("states/parents", np.zeros(128), "type float64"),
        ("states/priors", np.zeros(128), "states/priors"),
        ("states/words", words("[["), "not a JSON list"),
        ("states/words", words('[["a", "AH", 126.0, 1]]'), "an entry"),
        ("states/words", words('[["a", "AH", 127, 2]]'), "states 0 to 127"),
        ("states/words", words('[["a", "AH", -1, 2]]'), "states 0 to 127"),
        ("confidence/threshold", np.array([2.0]), "from 0 to 1"),
        ("encoder/heads", np.array(6), "encoder's weights"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(name, array, cause, tmp_path):
    arrays = {key: value for key, value in (tiny_acoustics() | {name: array}).items() if value is not None}
    np.savez(tmp_path / "acoustics.npz", **arrays)
    with pytest.raises(SluError, match=rf"acoustics\.npz: is damaged: .*{cause}"):
        read_acoustics(tmp_path / "acoustics.npz")


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("head/block1", None, "head/block1 is missing"),
        ("head/means", np.ones((84, 42, 1)), "head/means has the shape"),
        ("head/means", np.ones((84, 43, 999)), "more dimensions"),
        ("head/priors", np.zeros(84), "head/priors"),
        ("statistics/sums", np.ones((2, 3)), "does not fit"),
        ("statistics/keys", words("[["), "not a JSON list"),
        ("statistics/keys", words('[["AH", [], 0, null]]'), "not a JSON list"),
        ("statistics/keys", words('[["XX", null, 0, null]]'), "an unknown one"),
        ("statistics/keys", words('[["AH", null, 0, null, null, [2]]]'), "do not fit its phones"),
        ("statistics/keys", words('[["AH", null, 0, null, null, [2, 0]]]'), "do not fit its phones"),
        ("statistics/keys", words('[["AH B", null, 0, null]]'), "for each state"),
        ("confidence/logistic", np.ones(2), "does not hold 21 weights"),
    ],
)
def test_a_base_or_statistics_that_do_not_fit_are_refused(name, array, cause, tmp_path):
    base = base_arrays({})
    sound = to_arrays(
        Acoustics.of(
            Base(base), [WordSums(WordKey(("AH",)), (1, 1), np.ones((2, Base(base).dimensions + 1)))]
        )
    )
    np.savez(
        tmp_path / "acoustics.npz", **{k: v for k, v in (sound | {name: array}).items() if v is not None}
    )
    with pytest.raises(SluError, match=rf"acoustics\.npz: is damaged: .*{cause}"):
        read_acoustics(tmp_path / "acoustics.npz")


def test_the_acoustics_are_left_out_only_on_purpose(folder):
    (folder / "acoustics.npz").unlink()
    with pytest.raises(SluError, match=r"acoustics\.npz: is missing"):
        Model.load(folder)
    edit(folder / "model.json", '"acoustics.npz",', "")
    assert Model.load(folder).parse_text("set attic").understood


def test_pickled_arrays_are_refused(folder):
    np.savez(folder / "acoustics.npz", code=np.array([print], dtype=object))
    with pytest.raises(SluError, match="plain arrays"):
        Model.load(folder)


def test_alignments_are_decoded_only_when_used(folder):
    edit(folder / "alignments.jsonl", '"fit": 0.0', '"fit": ')
    model = Model.load(folder)
    shutil.rmtree(folder)
    assert model.parse_text("set attic").understood
    with pytest.raises(SluError, match=r"alignments\.jsonl:2"):
        list(model._parts.alignments)


def test_a_model_in_format_1_opens():
    model = Model.load(Path(__file__).parent / "format-1")
    assert model.parse_text("set to forty living room").meaning == Meaning(
        "set", {"level": 40, "room": "living room"}
    )
    assert model.summary == {"examples": 1}
    assert model._parts.alignments[0].spans[1].value == "attic"
    assert model._parts.stand_ins == {"attic"}
