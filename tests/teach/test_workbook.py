import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import slu
from slu import Meaning
from slu._apps.teach import edits, history, transaction
from slu._apps.teach.commands import prompted_values
from slu._apps.teach.workbook import Workbook
from slu._grammar.numbers import NumberRange

SOUND = np.full(160, 0.5, np.float32)
RELEASED = """{
  "format": 1,
  "commands": {
    "light": {"room": ["hall", "attic"], "level": [1, 1.0, true, null]},
    "heat": {"room": ["hall"]},
    "stop": {}
  }
}
"""
HALL, ATTIC, HEAT = (
    Meaning(i, {"room": r}) for i, r in [("light", "hall"), ("light", "attic"), ("heat", "hall")]
)


def record(workbook, *meanings, **options):
    return [workbook.add_take(slu.Example(meanings=(meaning,)), SOUND, **options) for meaning in meanings]


def change(workbook, edit, *arguments):
    with workbook.editing() as draft:
        edit(draft, *arguments)
    return draft.change_id


def content(workbook):
    fresh = Workbook(workbook.folder)
    return json.dumps(fresh.commands), [take.line for take in fresh.takes()]


@pytest.fixture
def workbook(tmp_path):
    (tmp_path / "commands.json").write_text(RELEASED)
    workbook = Workbook(tmp_path)
    record(workbook, HALL, ATTIC, HEAT, Meaning("stop"))
    return workbook


def test_a_released_file_is_untouched_until_a_command_changes_and_keeps_its_format(workbook):
    path = workbook.folder / "commands.json"
    assert path.read_text() == RELEASED
    change(workbook, edits.add_command, "go")
    assert json.loads(path.read_text())["format"] == 1
    ranged = change(workbook, edits.add_values, "heat", "degrees", [NumberRange(5, 30, 0.5)])
    assert json.loads(path.read_text())["format"] == 2
    assert prompted_values(Workbook(workbook.folder).commands["heat"]["degrees"]) == [10, 15, 20, 25]
    workbook.undo(ranged)
    assert json.loads(path.read_text())["format"] == 1


def test_takes_follow_their_names(workbook):
    change(workbook, edits.rename_value, "room", '"hall"', "porch")
    change(workbook, edits.rename_slot, "heat", "room", "zone")
    change(workbook, edits.rename_command, "light", "lamp")
    change(workbook, edits.remove_value, "lamp", "room", '"attic"')
    assert [example.meanings[0] for example in slu.read_examples(workbook.folder)] == [
        Meaning("lamp", {"room": "porch"}),
        Meaning("heat", {"zone": "porch"}),
        Meaning("stop"),
    ]
    assert list(workbook.commands) == ["lamp", "heat", "stop"]


@pytest.mark.parametrize("seed", range(8))
def test_any_changes_are_undone_exactly(workbook, seed):
    rng, states = random.Random(seed), []
    for step in range(12):
        intent, slot = rng.choice([*workbook.commands, "gone"]), rng.choice(["room", "level"])
        key, name, before = rng.choice(['"hall"', "1", "1.0", "true"]), f"name {step}", content(workbook)
        take = rng.choice([*(take.id for take in workbook.takes()), "gone"])
        edit, *arguments = rng.choice(
            [
                (edits.add_command, name),
                (edits.rename_command, intent, name),
                (edits.remove_command, intent),
                (edits.add_values, intent, slot, [name]),
                (edits.rename_slot, intent, slot, name),
                (edits.remove_slot, intent, slot),
                (edits.rename_value, slot, key, name),
                (edits.remove_value, intent, slot, key),
                (edits.remove_take, take),
                (edits.label_take, take, []),
            ]
        )
        change_id = None
        with suppress(slu.SluError):
            change_id = change(workbook, edit, *arguments)
        if change_id:
            states.append((change_id, before))
        else:
            assert content(workbook) == before
    for change_id, before in reversed(states):
        Workbook(workbook.folder).undo(change_id)
        assert content(workbook) == before
    assert all(example.audio.exists() for example in workbook.examples())


def test_an_undo_keeps_later_work_or_is_refused(workbook):
    removed = change(workbook, edits.remove_command, "heat")
    renamed = change(workbook, edits.rename_command, "stop", "halt")
    record(Workbook(workbook.folder), Meaning("halt"))
    workbook.undo(removed)
    assert HEAT in workbook.recorded() and workbook.recorded().count(Meaning("halt")) == 2
    for change_id, why in (renamed, "has takes now"), (removed, "undone already"):
        with pytest.raises(slu.SluError, match=why):
            workbook.undo(change_id)


def test_a_clip_goes_only_when_nothing_can_bring_it_back(workbook, monkeypatch):
    monkeypatch.setattr(history, "MOST_CHANGES", 2)
    (outside := workbook.folder / "mine.wav").write_bytes(b"")
    workbook.add_take(slu.Example(audio=outside), None)
    first, second, *_, mine = workbook.takes()
    change(workbook, edits.label_take, second.id, [HALL])
    for take in first, mine:
        change(workbook, edits.remove_take, take.id)
    assert first.example.audio.exists() and len(workbook.history.changes()) == 2
    workbook.forget_changes(list(workbook.history.changes()))
    assert not first.example.audio.exists() and second.example.audio.exists() and outside.exists()


def test_a_change_that_was_killed_halfway_is_finished(workbook, monkeypatch):
    write = transaction.write_atomically

    def die_at_commands(path, data):
        if path.name == "commands.json":
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(transaction, "write_atomically", die_at_commands)
        change(workbook, edits.rename_command, "stop", "halt")
    reopened = Workbook(workbook.folder)
    assert "halt" in reopened.commands and Meaning("halt") in reopened.recorded()


def test_a_folder_from_elsewhere_cannot_write_outside_itself(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/.pending.json").write_text('{"../outside": "eA=="}')
    with pytest.raises(slu.SluError, match="lies outside"):
        Workbook(tmp_path / "home")
    assert not (tmp_path / "outside").exists()


def test_threads_and_another_process_lose_no_take(workbook):
    program = (
        "import sys, pathlib, numpy, slu; from slu._apps.teach.workbook import Workbook\n"
        "workbook = Workbook(pathlib.Path(sys.argv[1])); print(flush=True)\n"
        "for _ in range(15): workbook.add_take(slu.Example(), numpy.zeros(160, 'f'))"
    )
    with subprocess.Popen([sys.executable, "-c", program, workbook.folder], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda n: record(workbook, HALL, id=f"sent twice {n // 2}"), range(30)))
    assert len({example.audio for example in workbook.examples()}) == len(workbook.takes()) == 4 + 15 + 15


def test_a_broken_line_stops_no_recording_and_is_kept(workbook):
    with workbook.manifest.open("a") as file:
        file.write('{"audio": oops}\n')
    record(workbook, HALL)
    assert "examples.jsonl:5: not valid JSON" in workbook.takes()[4].problem
    assert "oops" in workbook.manifest.read_text() and len(workbook.recorded()) == 5
    with pytest.raises(slu.SluError, match="jsonl:5"):
        workbook.examples()
