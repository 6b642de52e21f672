"""Several programs write one model, and nobody's work is lost."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner
from written_models import HOME, model_of, parts_of

from slu import Example, Meaning, Model, SluError
from slu._cli.app import app
from slu._grammar.commands import FreeText
from slu._grammar.numbers import NumberRange
from slu._model.bars import Bars

OTHER = "public <top> = stop {intent-stop};"


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture
def folder(tmp_path):
    model_of(HOME, refusals=("nice weather",), harmless={"please": (("P", "L", "IY", "Z"),)}).save(
        tmp_path / "model"
    )
    return tmp_path / "model"


def test_saving_notices_that_the_folder_changed_since_it_was_loaded(folder):
    mine, theirs = Model.load(folder), Model.load(folder)
    (theirs := theirs.forget(intent="on")).save(folder)
    theirs.forget(value=("room", "attic")).save(folder)
    with pytest.raises(SluError, match="changed after this model was loaded"):
        mine.forget(intent="off").save(folder)
    assert Model.load(folder).intents == ("off", "set")
    mine.save(folder, force=True)
    assert Model.load(folder).intents == ("off", "on", "set")


def append(name, text):
    def change(folder):
        with (folder / name).open("a") as file:
            file.write(text)

    return change


def edit_header(folder, change):
    header = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(change(header)))


def as_released(header):
    digests = {name: header["digests"][name] for name in ("grammar.jsgf", "lexicon.dict")}
    return {key: header[key] for key in header.keys() - {"changes", "edited"}} | {"digests": digests}


def edit_released_refusals(folder):
    edit_header(folder, as_released)
    os.utime(folder / "model.json", (0, 0))
    append("refusals.txt", "good night\n")(folder)


def update_as_released(folder):
    edit_header(folder, lambda old: as_released(old) | {"summary": {"examples": 3, "held_out": None}})


@pytest.mark.parametrize(
    "change",
    [
        append("refusals.txt", "good night\n"),
        append("harmless.dict", "ta T AA\n"),
        append("skip_words.txt", "cheers\n"),
        lambda folder: edit_header(folder, lambda old: old | {"settings": {"loose_wording": True}}),
        lambda folder: command("forget", folder, "--intent", "on"),
        edit_released_refusals,
        update_as_released,
    ],
)
def test_learning_over_a_changed_model_needs_force(change, folder, tmp_path):
    (sentences := tmp_path / "stop.ini").write_text("[stop]\nstop")
    learning = "learn", sentences, "-o", folder, "--encoder", "none"
    change(folder)
    for _ in range(2):
        refused = command(*learning)
        assert refused.exit_code == 2 and "--force" in refused.stderr
        Model.load(folder).save(folder)  # Saving it again does not hide the change.
    for options in ["--force"], []:
        assert command(*learning, *options).exit_code == 0
    assert Model.load(folder).intents == ("stop",) and not (folder / "refusals.txt").exists()


def test_an_untouched_model_of_the_last_release_is_replaced(folder):
    edit_header(folder, as_released)
    model_of(OTHER).save(folder)
    assert Model.load(folder).intents == ("stop",)


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_killed_save_leaves_a_model_and_the_next_one_tidies_up(renames, folder):
    script = (
        "import os, sys, slu; rename, left = os.rename, [0] * int(sys.argv[2])\n"
        "os.rename = lambda *paths: (left and (left.pop(), rename(*paths)), left or os._exit(9))\n"
        "slu.Model.load(sys.argv[1]).forget(intent='on').save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, folder, str(renames)], check=False).returncode == 9
    assert '"intent": "set"' in command("parse", folder, "--text", "set attic").stdout
    assert command("forget", folder, "--intent", "off").exit_code == 0
    assert Model.load(folder).intents == (("set",) if renames == 2 else ("on", "set"))
    assert list(folder.parent.iterdir()) == [folder]


def test_resuming_notices_another_model_or_option(folder, tmp_path):
    output = tmp_path / "results.jsonl"
    parsing = "--text", "set attic", "-o", output
    command("parse", folder, *parsing)
    moved = shutil.copytree(folder, tmp_path / "moved")
    assert "1 of them from" in command("parse", moved, *parsing, "--text", "set kitchen", "--resume").stderr
    before = output.read_text()
    for option in ["--min-confidence", 0.9], ["--intents", "on"], ["--alternatives", 1]:
        assert f"{option[0]} has changed" in command("parse", folder, *parsing, *option, "--resume").stderr
    command("forget", folder, "--intent", "on")
    assert "the model has changed" in command("parse", folder, *parsing, "--resume").stderr
    assert output.read_text() == before


def test_what_is_barred_is_refused_until_it_is_taught_again(folder):
    bars = Bars({"off": {}, "on": {"room": ["attic"]}})
    Model(replace(parts_of(HOME), bars=bars)).save(folder)
    model = Model.load(folder)
    assert model.intents == ("on", "set") and model.parse_text("set attic").understood
    for text in "turn off the light", "turn on the light in the attic":
        assert not model.parse_text(text, min_confidence=0).understood
    assert model.parse_text("turn on the light in the attic").partial.unclear == ("room",)
    again = Example(text="turn on the light in the attic", meanings=(Meaning("on", {"room": "attic"}),))
    model = Model(replace(model._parts, settings=replace(model._parts.settings, encoder="none")))
    updated = model.update([again])
    assert updated.parse_text(again.text).understood and updated.intents == ("on", "set")


def test_bars_leave_exactly_what_is_allowed():
    expressed = {"set": {"level": [NumberRange(0, 100, 0.5), True], "note": [FreeText()]}, "stop": {}}
    allowed = {"set": {"level": [NumberRange(10, 30, 5), 1], "note": ["milk"]}}
    bars = Bars.between(expressed, allowed)
    assert bars.left_of(expressed) == allowed
    assert [n for n in (1, 5, 10, 12.5, 30, 35, True) if not bars.barred_slots("set", {"level": n})] == [
        1,
        10,
        30,
    ]
    assert [text for text in ("milk", "tea") if bars.barred_slots("set", {"note": text})] == ["tea"]
