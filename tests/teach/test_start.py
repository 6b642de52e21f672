"""A model that came from elsewhere, or was changed from outside, loses nothing in a teaching folder."""

import shutil

import pytest

import slu
from slu import Meaning
from slu._apps.console.state import state_of
from slu._apps.teach import edits, take_edits, undoing

OPEN_HALL = Meaning("open", {"room": "hall"})


def said(text, intent):
    return slu.Example(text=text, meanings=(Meaning(intent),))


@pytest.fixture
def home(teacher, tmp_path):
    home = teacher(tmp_path / "home")
    home.edit(edits.add_command, "open", "open the {room}")
    home.edit(edits.add_values, "open", "room", "hall, attic")
    home.correct("good morning", Meaning("greet"))
    return home.settle()


def change_outside(home, change):
    change(slu.Model.load(home.workbook.model)).save(home.workbook.model)
    home.holder.refresh()


def cards(home):
    return [card["intent"] for card in state_of(home.service, None)["commands"]]


def test_an_update_from_outside_is_shown_and_outlives_learning_afresh(home):
    change_outside(
        home, lambda model: model.update([said("water the plants", "water")], min_confidence={"open": 0.9})
    )
    assert cards(home.settle()) == ["open", "greet", "water"] and not home.workbook.start.exists()
    home.edit(edits.rename, "water", "garden")
    home.edit(edits.rename, "open", "unlock")
    home.edit(take_edits.remove_take, "good morning")
    home.settle(afresh=True)
    heard = list(map(home.hears, ["water the plants", "open the hall", "good morning"]))
    assert heard == [Meaning("garden"), Meaning("unlock", {"room": "hall"}), None]
    assert home.holder.model._parts.settings.min_confidence == {"unlock": 0.9}
    with pytest.raises(slu.SluError, match="starting model uses the name"):
        home.edit(edits.add_command, "water")

    home.edit(edits.choose, {"use_start": False})
    assert home.settle().hears("water the plants") is None


def test_what_was_forgotten_outside_leaves_the_page_and_can_be_brought_back(home):
    change_outside(home, lambda model: model.forget(intent="greet").forget(value=("room", "attic")))
    home.settle(afresh=True)
    assert home.workbook.commands == {"open": {"room": ["hall"]}}
    assert list(map(home.hears, ["good morning", "open the attic", "open the hall"])) == [
        None,
        None,
        OPEN_HALL,
    ]
    home.edit(undoing.undo, state_of(home.service, None)["changes"][0]["id"])
    assert home.settle().hears("good morning") == Meaning("greet") and home.hears("open the attic")


def test_edits_by_hand_stay(home):
    for name, line in ("lexicon.dict", "attic(2) AE D IH K"), ("refusals.txt", "open the hall"):
        with (home.workbook.model / name).open("a") as file:
            file.write(f"{line}\n")
    home.holder.refresh()
    home.edit(edits.add_command, "stop", "stop it")
    home.settle(afresh=True)
    assert "AE D IH K" in (home.workbook.model / "lexicon.dict").read_text()
    assert (home.hears("open the hall"), home.hears("stop it")) == (None, Meaning("stop"))


def test_a_removal_that_a_kill_cut_off_holds_through_an_update_from_outside(home, teacher):
    home.workbook.change(lambda draft: edits.remove_command(draft, "open"))
    change_outside(home, lambda model: model.update([said("water the plants", "water")]))
    home = teacher(home.workbook.folder).settle()
    assert (home.hears("open the hall"), home.hears("water the plants")) == (None, Meaning("water"))


def test_a_copy_of_the_model_is_not_taken_for_another_folders_own(home, teacher, tmp_path):
    other = teacher(shutil.copytree(home.workbook.model, tmp_path / "other" / "model").parent)
    other.edit(edits.add_command, "stop", "stop it")
    assert cards(other.settle()) == ["greet", "open", "stop"] and other.hears("open the hall") == OPEN_HALL
    assert teacher(home.workbook.model).workbook.folder == home.workbook.folder


def test_a_model_learned_beside_its_examples_is_served_as_it_is(teacher, tmp_path):
    lines = (f'{{"text": "dim to {n}", "meanings": ["dim(level: {n})"]}}\n' for n in (10, 20, 30))
    (tmp_path / "examples.jsonl").write_text("".join(lines))
    slu.learn(slu.read_examples(tmp_path), encoder="none").save(tmp_path / "model")
    home = teacher(tmp_path).settle()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["examples.jsonl", "model"]
    assert home.settle(afresh=True).hears("dim to 25") == Meaning("dim", {"level": 25})


def test_a_broken_model_is_set_aside_only_when_asked(home):
    (home.workbook.model / "grammar.jsgf").write_text("half an edit")
    home.holder.refresh()
    home.edit(edits.add_command, "stop", "stop it")
    assert "grammar.jsgf" in home.service.tutor.progress().problem
    assert home.settle(afresh=True).hears("stop it")
    (kept,) = home.workbook.folder.glob("broken-model-*/grammar.jsgf")
    assert kept.read_text() == "half an edit"


def test_a_model_that_cannot_learn_still_follows_removals(teacher, format_1_model, tmp_path):
    home = teacher(shutil.copytree(format_1_model, tmp_path / "old"))
    assert "heat" in cards(home) and not home.workbook.folder.exists()
    home.correct("good morning", Meaning("greet"))
    home.edit(edits.remove_command, "heat")
    assert "heat" not in slu.Model.load(tmp_path / "old").intents
    with pytest.raises(slu.SluError, match="format 1"):
        home.settle()


def test_a_threshold_follows_its_renamed_value_and_cannot_name_an_unknown_one(home):
    with pytest.raises(slu.SluError, match="has no value 'atic'"):
        home.holder.model.update(min_confidence={"open(room: atic)": 0.9})
    change_outside(home, lambda model: model.update(min_confidence={"open(room: attic)": 0.9}))
    home.settle().edit(edits.rename, "open", "loft: top", "room", '"attic"')
    thresholds = home.settle(afresh=True).holder.model._thresholds
    assert [thresholds.of(Meaning("open", {"room": room})) for room in ("loft: top", "hall")] == [0.9, 0]
    home.edit(edits.choose, {"use_start": False})
    assert home.settle(afresh=True).holder.model._thresholds.of(Meaning("open", {"room": "loft: top"})) == 0.9
