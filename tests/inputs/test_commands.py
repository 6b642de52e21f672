import csv
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from inputs.sounds import write_talk

import slu
from slu import Meaning, Result
from slu._alignment_record import AlignmentRecord
from slu._apps.batch.tasks import Task
from slu._apps.evaluation.scores import score
from slu._cli.console import printable
from slu._cli.result_table import ResultTable


def write_lines(name, *records):
    Path(name).write_text("".join(f"{json.dumps(record)}\n" for record in records))


def test_text_parses_as_in_python(command, home_model):
    (record,) = command("parse", home_model, "--text", "light attic").records
    assert record == {"input": "light attic"} | slu.Model.load(home_model).parse_text("light attic").to_json()
    assert (record["intent"], record["slots"]) == ("light", {"room": "attic"})


def test_intents_narrow_the_parse(command, home_model):
    records = command(
        "parse", home_model, "--text", "light attic", "--text", "stop", "--intents", "stop"
    ).records
    assert [record["intent"] for record in records] == [None, "stop"]


def test_a_manifest_may_mix_audio_text_phones_and_faults(command, home_model):
    write_talk(Path("a.wav"))
    write_lines(
        "in.jsonl",
        {"text": "stop"},
        {"audio": "gone.wav"},
        7,
        {"phones": "S T AA P"},
        {"phones": "?"},
        {"audio": "a.wav"},
    )
    outcome = command("parse", home_model, "in.jsonl")
    assert ["error" in record for record in outcome.records] == [False, True, True, False, True, False]
    assert outcome.records[0]["intent"] == outcome.records[3]["intent"] == "stop"
    assert outcome.records[1] == {
        "audio": "gone.wav",
        "understood": False,
        "intent": None,
        "slots": {},
        "error": "no such file",
    }
    assert "in.jsonl:3: " in outcome.stderr
    assert outcome.exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to parse"),
        (["gone.wav"], "gone.wav: no such file"),
        (["."], "holds no audio files"),
        (["a.wav", "--resume"], "-o FILE"),
        (["a.wav", "--decoder", "best"], "adapted and pocketsphinx"),
        (["a.wav", "--intents", "[red]"], "unknown intent '[red]'"),
        (["a.wav", "-o", "out.xlsx"], ".csv"),
    ],
)
def test_when_nothing_can_be_done_the_status_is_2(command, home_model, arguments, message):
    outcome = command("parse", home_model, *arguments)
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_results_never_replace_an_input_or_an_old_file_for_nothing(command, home_model):
    write_talk(Path("a.wav"))
    write_lines("in.jsonl", {"text": "stop"})
    assert command("parse", home_model, "in.jsonl", "-o", "in.jsonl").exit_code == 2
    assert command("parse", home_model, "a.wav", "--decoder", "adapted", "-o", "in.jsonl").exit_code == 2
    assert command("parse", home_model, "a.wav", "--resume", "-o", "in.jsonl").exit_code == 2
    assert json.loads(Path("in.jsonl").read_text()) == {"text": "stop"}


@pytest.mark.parametrize("seconds", [1, 40])
def test_silence_is_named(command, home_model, seconds):
    soundfile.write("quiet.wav", np.zeros(16_000 * seconds), 16_000)
    for outcome in (command("parse", home_model, "quiet.wav"), command("transcribe", "quiet.wav")):
        assert (outcome.exit_code, len(outcome.records)) == (0, 1)
        assert "quiet.wav: found no speech" in outcome.stderr


def test_a_long_recording_is_cut_and_timed_from_its_beginning(command, home_model):
    write_talk(Path("long.flac"), (2, 20, 35), 38)
    heard = command("transcribe", "long.flac").records
    parsed = command("parse", home_model, "long.flac", "--min-confidence", 0).records
    for records in (heard, parsed):
        assert [record["start"] for record in records] == pytest.approx([2, 20, 35], abs=0.5)
        assert all(
            r["start"] <= span["start"] < span["end"] <= r["end"]
            for r in records
            for span in r.get("spans", [])
        )
    spans = [span for record in heard for span in record["spans"]]
    assert spans
    assert [vars(phone) for phone in slu.transcribe("long.flac")] == spans
    assert [vars(phone) for phone in slu.transcribe(*soundfile.read("long.flac"))] == spans


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_names_the_file(command, home_model):
    outcome = command("parse", home_model, "--text", "stop", "-o", "/dev/full")
    assert outcome.exit_code == 2
    assert "/dev/full: cannot be written: No space left" in outcome.stderr


def test_a_label_cannot_turn_the_rest_of_a_line_round():
    assert printable("a\u202eb\u200dc") == "a\\u202eb\u200dc"


def test_a_table_of_results_holds_no_formula_and_reads_back_as_examples(command, home_model):
    write_talk(Path("=cmd.wav"))
    command("parse", home_model, "=cmd.wav", "--text", "light attic", "--text", "@SUM(1)", "-o", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (rows[0]["audio"], rows[1]["room"], rows[2]["input"]) == ("'=cmd.wav", "attic", "'@SUM(1)")
    command("parse", home_model, "--text", "light attic", "-o", "out.tsv")
    assert slu.read_examples("out.tsv")[0].meanings == (Meaning("light", {"room": "attic"}),)


def test_the_terminal_table_shows_names_as_they_are(capsys):
    task = Task(audio="[bold]\x1b[2J.wav")
    ResultTable([task], parsed=True).print(
        task.origin() | Result(understood=True, intent="[/x]", confidence=0.5).to_json()
    )
    assert capsys.readouterr().out.splitlines()[1].split() == [r"[bold]\x1b[2J.wav", "0.50", "[/x]()"]


def test_a_meaning_with_20_slots_in_any_order_is_learned(command):
    chance = np.random.default_rng(0)
    rows = [[f"v{slot}x{chance.integers(3)}" for slot in range(20)] for _ in range(40)]
    header = ["text", "intent", *(f"slot{slot}" for slot in range(20))]
    with Path("wide.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *([" ".join(chance.permutation(r)), "set", *r] for r in rows)])
    assert command("learn", "wide.csv", "-o", "model").exit_code == 0
    assert command("evaluate", "model", "wide.csv", "--json").records[0]["exact"] == 1


def test_scores():
    light = Meaning("light", {"room": "attic", "level": 1})
    results = [
        Result(understood=True, intent="light", slots={"level": 1, "room": "attic"}),
        Result(understood=True, intent="light", slots={"room": "attic", "level": True, "extra": 1}),
        Result(),
        Result(error="no such file"),
        Result(understood=True, intent="stop"),
        Result(),
        Result(error="no such file"),
    ]
    scores = score([light] * 4 + [None] * 3, results)
    assert (scores.exact, scores.precision, scores.recall, scores.f1) == (1 / 4, 1 / 3, 1 / 4, 2 / 7)
    assert (scores.intent_accuracy, scores.slot_error_rate, scores.false_accept_rate) == (2 / 4, 6 / 8, 1 / 2)
    only_chatter = score([None], [Result()])
    assert (only_chatter.exact, only_chatter.precision, only_chatter.f1, only_chatter.false_accept_rate) == (
        None,
        None,
        None,
        0,
    )


def test_evaluate_agrees_with_python_and_counts_unreadable_files(command, home_model):
    Path("gold.csv").write_text(
        "audio,text,intent,room\n,light attic,light,attic\n,stop,light,attic\n,hello there,,\ngone.wav,,stop,"
    )
    outcome = command("evaluate", home_model, "gold.csv", "--json")
    (scores,) = outcome.records
    assert scores == slu.evaluate(slu.Model.load(home_model), slu.read_examples("gold.csv")).to_json()
    assert (scores["exact"], scores["precision"], scores["false_accept_rate"], scores["failed"]) == (
        1 / 3,
        1 / 2,
        0,
        1,
    )
    assert outcome.exit_code == 1
    assert "gold.csv:5: gone.wav: no such file" in outcome.stderr
    assert "33.3%" in command("evaluate", home_model, "gold.csv").stdout


def test_gold_spelled_otherwise_than_the_model_gets_a_warning(command, home_model):
    Path("gold.csv").write_text("text,intent,room\nlight attic,light,Attic\nstop,STOP,\nlight,light,cellar")
    assert command("evaluate", home_model, "gold.csv").stderr.splitlines() == [
        'warning: the gold intent "STOP" is not the model\'s "stop", so it never matches',
        'warning: the gold value "Attic" is not the model\'s "attic", so it never matches',
    ]


def test_wrong_parses_are_listed(command, home_model):
    Path("gold.csv").write_text("text,intent,room\nlight attic,light,12\nstop,stop,\nhello there,stop,")
    listed = command("evaluate", home_model, "gold.csv", "--errors").stdout.splitlines()
    assert listed[:2] == ["gold.csv:2: light attic: misread", "  said        light(room: 12)"]
    assert listed[2].startswith('  understood  light(room: "attic")')
    errors = command("evaluate", home_model, "gold.csv", "--errors", "--json").records[0]["errors"]
    assert [(error["source"], error["kind"], error["result"]["intent"]) for error in errors] == [
        ("gold.csv:2", "misread", "light"),
        ("gold.csv:4", "false reject", None),
    ]


def test_training_clips_in_the_gold_get_a_warning(command, home_model):
    taught = slu.Example(audio=write_talk(Path("a.wav").absolute()), meanings=(Meaning("stop"),))
    parts = replace(slu.Model.load(home_model)._parts, alignments=[AlignmentRecord(taught, None, (), 0)])
    slu.Model(parts).save("model")
    Path("gold.csv").write_text("audio,text,intent\n./a.wav,,stop\n,stop,stop\n,light attic,light")
    assert "learned from 1 of these 3 examples" in command("evaluate", "model", "gold.csv").stderr


def test_gold_must_not_be_ambiguous(command, home_model):
    write_lines("gold.jsonl", {"text": "stop", "meanings": ["a", "b"]})
    outcome = command("evaluate", home_model, "gold.jsonl")
    assert outcome.exit_code == 2
    assert "gold.jsonl:1: has 2 meanings" in outcome.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, slu._cli.app; print(*{'numba', 'scipy', 'jax', 'dask'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
