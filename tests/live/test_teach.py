import json
import random
import time
from collections import Counter

import numpy as np
import pytest

import slu
from slu._apps.teach.edits import rename
from slu._apps.teach.hearing import hear_take
from slu._apps.teach.prompts import plan_prompts
from slu._apps.teach.take_edits import add_take
from slu._apps.teach.workbook import Workbook
from slu._audio.audio import load_audio
from slu._audio.endpointer import Endpointer

HOME = {
    "light": {"room": ["hall", "attic", "shed"], "state": ["on", "off"]},
    "heat": {"room": ["hall", "attic", "shed"]},
    "stop": {},
}


@pytest.mark.parametrize("seed", range(20))
def test_prompts_cover_every_value_in_the_fewest_takes(seed):
    rng = random.Random(seed)
    slots = {f"slot{n}": list(range(rng.randint(1, 7))) for n in range(rng.randint(1, 4))}
    takes = rng.randint(1, 6)
    prompts = plan_prompts({"do": slots}, [], takes)
    counts = Counter(item for meaning in prompts for item in meaning.slots.items())
    assert all(counts[slot, value] >= takes for slot in slots for value in slots[slot])
    assert len(prompts) == takes * max(map(len, slots.values()))


def test_values_are_heard_in_varied_company():
    prompts = plan_prompts({"do": {"a": [1, 2, 3], "b": [4, 5, 6]}}, [], 3)
    assert len(set(prompts)) == len(prompts) == 9


def test_commands_take_turns_and_a_later_plan_is_only_what_is_lacking():
    prompts = plan_prompts(HOME, [], 4)
    assert [meaning.intent for meaning in prompts[:6]] == ["light", "heat", "stop"] * 2
    assert Counter(plan_prompts(HOME, prompts[:9], 4)) == Counter(prompts[9:])
    assert plan_prompts(HOME, prompts, 4) == []


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda samples: samples, None),
        (lambda samples: np.clip(samples * 12, -1, 1), "clipped"),
        (lambda samples: samples[16_000 + np.abs(samples[16_000:32_000]).argmax() :], "cut off at the start"),
        (lambda samples: np.tile(samples[16_000:-32_000], 15), "cut off at the end"),
        (lambda samples: samples / 200, "very faint"),
        (lambda samples: np.tile(samples[:8000], 30), "silent"),
    ],
)
def test_a_poor_take_is_named(speech, spoil, fault):
    samples = spoil(speech.stream(1, "light", 2) / np.float32(32768))
    take = hear_take(np.array_split(samples, len(samples) // 800), Endpointer())
    assert take.fault is None if fault is None else take.fault.startswith(fault)


def test_takes_are_added_after_lines_written_by_hand(tmp_path):
    mine = '{"audio": "clips/0001.wav", "meanings": ["light(room: hall)"], "note": "kept"}'
    (tmp_path / "examples.jsonl").write_text(mine, encoding="utf-8-sig")
    workbook = Workbook(tmp_path)
    assert workbook.commands == {"light": {"room": ["hall"]}}
    said = slu.Example(meanings=(slu.Meaning("stop"),), speaker="Zoë")
    workbook.change(lambda draft: add_take(draft, said, np.full(1600, 0.5, np.float32)))
    assert workbook.examples()[-1].audio.name == "0002.wav"
    assert workbook.manifest.read_text(encoding="utf-8").startswith(mine + "\n")
    assert workbook.recorded("Zoë") == [slu.Meaning("stop")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"commands":\n{', "commands.json:2: not valid JSON"),
        ("[]", "must be like"),
        pytest.param("[" * 100_000, "too deep a nesting", id="deep"),
        ('{"commands": {"light": {"room": ["hall"]}, "light": {}}}', '"light" stands twice'),
        ('{"commands": {"light": {"": ["hall"]}}}', "a slot of 'light' has no name"),
        ('{"format": 4, "commands": {}}', "newer release"),
        ('{"commands": {"light": {"room": []}}}', "slot 'room' of 'light' needs a list"),
    ],
)
def test_a_broken_list_of_commands(tmp_path, text, message):
    (tmp_path / "commands.json").write_text(text)
    with pytest.raises(slu.SluError, match=message):
        Workbook(tmp_path)


def converse(terminal, *exchanges):
    for prompt, answer in exchanges:
        terminal.expect_exact(prompt)
        terminal.sendline(answer)


def test_faults_redoing_and_quitting_lose_nothing(alsa, speech, tmp_path):
    folder, good = tmp_path / "home", speech.stream(1, "light", 3)
    alsa.will_hear(np.zeros(16_000 * 12, np.int16))
    terminal = alsa.terminal("teach", folder)
    converse(
        terminal,
        ("\r\n\r\nCommand", "[red]свет"),
        ("A detail", "level"),
        ("Its values", "40, 007,"),
        ("A detail", ""),
        ("Command", ""),
        ("[red]свет", ""),
    )
    terminal.expect("unmute")
    alsa.will_hear(np.clip(good * 12.0, -32767, 32767).astype(np.int16))
    converse(terminal, ("Enter records", ""), ("clipped", "n"))
    alsa.will_hear(good)
    converse(terminal, ("Enter records", ""), ("saved 0001.wav", "r"))
    first = load_audio(folder / "clips/0001.wav")
    alsa.will_hear(speech.stream(1, "stop", 3))
    terminal.expect("again")
    Workbook(folder).change(lambda draft: rename(draft, "[red]свет", "lamp"))  # As the page would.
    converse(terminal, ("Enter records", ""), ("replaced by 0002.wav", ""))
    terminal.expect("3/6")
    terminal.expect("q finishes:")
    time.sleep(0.5)  # Python misses a signal that comes between a prompt and its read; no person is so quick.
    terminal.sendintr()
    terminal.expect("2 takes saved")

    examples = slu.read_examples(folder)
    assert [example.meanings for example in examples] == [
        (slu.Meaning("lamp", {"level": level}),) for level in (40, "007")
    ]
    assert len(load_audio(examples[0].audio)) == len(load_audio(examples[1].audio)) != len(first)
    later = alsa.terminal("teach", folder)
    converse(later, ("40, 007", ""))
    later.expect_exact("1/4")


def test_from_nothing_to_a_model_that_listens(alsa, speech, tmp_path):
    folder, intents = tmp_path / "home", ["stop", "heat"]
    folder.mkdir()
    (folder / "commands.json").write_text(
        json.dumps({"commands": {name: {} for name in [*intents, "never"]}})
    )
    alsa.will_hear(speech.stream(1))
    terminal = alsa.terminal("teach", folder, "--takes", 3, "--effort", 0.25, "--jobs", 1)
    converse(terminal, ("Command (", ""))
    for take in range(3):
        for intent in intents:
            terminal.expect("Enter records")
            alsa.will_hear(speech.stream(1, intent, 3, rate=15_600 + 400 * take))
            terminal.sendline("")
        converse(terminal, ("Enter records", "s"))
    converse(terminal, ("That was the last", ""))
    terminal.expect("Learned 2 intents")
    terminal.expect("Not recorded yet: never")
    alsa.will_hear(speech.stream(1, "heat", 2, "stop", 3, rate=16_200))
    converse(terminal, ("Try it now?", "y"))
    for intent in ("heat", "stop"):
        terminal.expect(intent)
    terminal.sendintr()
    terminal.expect("slu listen")
    assert terminal.wait() == 0
    assert slu.Model.load(folder / "model").intents == ("heat", "stop")
