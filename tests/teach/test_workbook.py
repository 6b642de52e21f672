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
from slu._apps.teach import edits, history, take_edits, transaction, undoing
from slu._apps.teach.prompts import prompted_values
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


def add(workbook, example, sound=None, **options):
    workbook.change(lambda draft: take_edits.add_take(draft, example, sound, **options))


def record(workbook, *meanings, **options):
    for meaning in meanings:
        add(workbook, slu.Example(meanings=(meaning,)), SOUND, **options)


def change(workbook, edit, *arguments, **options):
    made = workbook.change(lambda draft: edit(draft, *arguments, **options))
    return made and made.id


def content(workbook):
    fresh = Workbook(workbook.folder)
    return json.dumps([fresh.commands, fresh.wanted.sentences]), [take.line for take in fresh.takes()]


@pytest.fixture
def workbook(tmp_path):
    (tmp_path / "commands.json").write_text(RELEASED)
    workbook = Workbook(tmp_path)
    record(workbook, HALL, ATTIC, HEAT, Meaning("stop"))
    return workbook


def test_a_released_file_is_untouched_until_a_command_changes(workbook):
    path = workbook.folder / "commands.json"
    assert path.read_text() == RELEASED
    change(workbook, edits.add_values, "heat", "degrees", range={"from": 5, "to": 30, "step": 0.5})
    assert json.loads(path.read_text())["format"] == 3
    assert prompted_values(Workbook(workbook.folder).commands["heat"]["degrees"]) == [10, 15, 20, 25]


def test_takes_follow_their_names(workbook):
    change(workbook, edits.rename, "light", "porch", "room", '"hall"')
    change(workbook, edits.rename, "heat", "zone", "room")
    change(workbook, edits.rename, "light", "lamp")
    change(workbook, edits.remove_values, "lamp", "room", '"attic"')
    assert [example.meanings[0] for example in slu.read_examples(workbook.folder)] == [
        Meaning("lamp", {"room": "porch"}),
        Meaning("heat", {"zone": "porch"}),
        Meaning("stop"),
    ]
    assert list(workbook.commands) == ["lamp", "heat", "stop"]
    record(workbook, HEAT, renames=0)  # Its prompt was shown before the renames.
    assert workbook.recorded()[-1] == Meaning("heat", {"zone": "porch"})


def test_sentences_follow_their_slots(workbook):
    change(workbook, edits.add_sentence, "stop", "stop in the { room } at {1..9:speed}")
    assert workbook.commands["stop"] == {"speed": [NumberRange(1, 9, 1)], "room": ["hall", "attic"]}
    change(workbook, edits.rename, "stop", "zone", "room")
    assert workbook.wanted.sentences == {"stop": ["stop in the {zone} at {speed}"]}
    change(workbook, edits.remove_values, "stop", "speed")
    assert workbook.wanted.sentences == {}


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
                (edits.rename, intent, name),
                (edits.remove_command, intent),
                (edits.add_values, intent, slot, name),
                (edits.add_sentence, intent, f"{name} {{{slot}}}"),
                (edits.rename, intent, name, slot),
                (edits.remove_values, intent, slot),
                (edits.rename, intent, name, slot, key),
                (edits.remove_values, intent, slot, key),
                (take_edits.remove_take, take),
                (take_edits.label_take, take, []),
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
        change(Workbook(workbook.folder), undoing.undo, change_id)
        assert content(workbook) == before
    assert all(example.audio.exists() for example in workbook.examples())


def test_an_undo_keeps_later_work_or_is_refused(workbook):
    removed = change(workbook, edits.remove_command, "heat")
    renamed = change(workbook, edits.rename, "stop", "halt")
    added = change(workbook, edits.add_command, "go")
    record(Workbook(workbook.folder), Meaning("halt"), Meaning("go"))
    undone = change(workbook, undoing.undo, removed)
    change(workbook, undoing.undo, renamed)
    assert HEAT in workbook.recorded() and workbook.recorded().count(Meaning("stop")) == 2
    assert change(workbook, undoing.undo, removed) is None
    with pytest.raises(slu.SluError, match="has takes now"):
        change(workbook, undoing.undo, added)
    change(workbook, undoing.undo, undone)
    assert HEAT not in workbook.recorded()


def test_a_request_is_done_once_even_after_a_restart(workbook):
    def remove_the_first(draft):
        take_edits.remove_take(draft, draft.takes[0].id)

    first = workbook.change(remove_the_first, "a request")
    assert Workbook(workbook.folder).change(remove_the_first, "a request") == first
    assert len(workbook.takes()) == 3


def test_a_clip_goes_only_when_nothing_can_bring_it_back(workbook, monkeypatch):
    monkeypatch.setattr(history, "MOST_CHANGES", 2)
    (outside := workbook.folder / "mine.wav").write_bytes(b"")
    add(workbook, slu.Example(audio=outside))
    first, second, *_, mine = workbook.takes()
    change(workbook, take_edits.label_take, second.id, [HALL])
    for take in first, mine:
        change(workbook, take_edits.remove_take, take.id)
    assert first.example.audio.exists() and len(workbook.history.changes()) == 2
    workbook.make_final(list(workbook.history.changes()))
    assert not first.example.audio.exists() and second.example.audio.exists() and outside.exists()


def test_a_change_that_was_killed_halfway_is_finished(workbook, monkeypatch):
    write = transaction.write_atomically

    def die_at_commands(path, data):
        if path.name == "commands.json":
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(transaction, "write_atomically", die_at_commands)
        change(workbook, edits.rename, "stop", "halt")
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
        "from slu._apps.teach.take_edits import add_take\n"
        "for _ in range(15): workbook.change(lambda d: add_take(d, slu.Example(), numpy.zeros(160, 'f')))"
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
