import json
import shutil
import subprocess

import numpy as np
import pytest
import soundfile

import slu
from slu._apps.live.push_to_talk import PushToTalk


def meanings(results):
    return [result.meaning for result in results]


def test_each_utterance_gives_one_result_with_times_in_the_stream(model, speech):
    results = list(slu.listen(model, [speech.stream(2, "light", 2, None, 2, "heat")]))
    assert meanings(results) == speech.meanings("light", None, "heat")
    assert results[0].start == pytest.approx(1.9, abs=0.2)
    last = results[-1]
    assert last.spans and all(last.start <= span.start < span.end <= last.end for span in last.spans)


def test_bytes_cut_in_mid_sample_and_arrays_agree(model, speech):
    samples = speech.stream(1, "light", 2)
    pcm = samples.tobytes()
    odd_blocks = (pcm[start : start + 333] for start in range(0, len(pcm), 333))
    assert list(slu.listen(model, odd_blocks)) == list(slu.listen(model, [samples / 32768]))


def test_stereo_at_another_rate(model, speech):
    stereo = np.column_stack([speech.stream(1, "play", 2, rate=44_100)] * 2)
    blocks = [*np.array_split(stereo, 100), stereo[:1], stereo[:0]]
    assert meanings(slu.listen(model, blocks, 44_100)) == speech.meanings("play")


def test_commands_count_only_soon_after_the_wake_phrase(model, speech):
    stream = speech.stream(1, "light", 2, "stop", 2, "light", 4, "light")
    results = list(slu.listen(model, [stream], wake="stop", wake_seconds=4))
    assert meanings(results) == speech.meanings(None, "stop", "light", None)
    assert results[0].intent is None and results[0].slots == {}


def test_the_wake_phrase_and_a_command_in_one_breath(model, speech):
    results = slu.listen(model, [speech.stream(1, "stop", "heat", 2)], wake="stop", intents=["heat"])
    assert meanings(results) == speech.meanings("stop", "heat")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wake": "hello"}, "by its intent, one of blinds, heat"),
        ({"pause": 0}, "pause must be from"),
        ({"pause": float("nan")}, "pause must be from"),
        ({"rate": 16}, "sample rate"),
        ({"intents": ["dance"]}, "unknown intent"),
        ({"device": "usb"}, "not both"),
    ],
)
def test_bad_options_are_refused_before_any_audio(model, options, message):
    with pytest.raises(slu.SluError, match=message):
        slu.listen(model, [], **options)


def test_a_recording_in_place_of_its_blocks(model):
    with pytest.raises(slu.SluError, match=r"\[samples\]"):
        list(slu.listen(model, np.zeros(100)))


@pytest.mark.parametrize(
    ("presses", "expected"),
    [
        ([10, 40], [(0.7, 4.1)]),  # Two taps.
        ([10, *range(15, 30)], [(0.7, 3.4)]),  # Held, so that the keyboard repeats.
        ([10, 20, 40, 50], [(0.7, 2.1), (3.7, 5.1)]),
        ([], []),
    ],
)
def test_a_key_marks_utterances(presses, expected):
    key = PushToTalk((block in presses for block in range(60)).__next__)
    found = [(u.start, u.end) for _ in range(60) for u in key.feed(np.zeros(1600, np.float32))]
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.11)


def test_stdin_answers_before_the_stream_ends_and_agrees_with_the_api(machine, demo_model, model, speech):
    stream = speech.stream(1, "light", 1.5)
    process = machine.start("listen", demo_model, "--stdin", "--alternatives", 2, stdin=subprocess.PIPE)
    process.stdin.write(stream.tobytes())
    process.stdin.flush()
    [expected] = slu.listen(model, [stream], alternatives=2)
    assert json.loads(process.stdout.readline()) == expected.to_json() and expected.alternatives is not None
    assert process.communicate() == (b"", b"")
    assert process.returncode == 0


def test_a_pipe_gets_utf_8_in_any_locale(machine, demo_model, speech, tmp_path):
    grammar = shutil.copytree(demo_model, tmp_path / "model") / "grammar.jsgf"
    grammar.write_text(grammar.read_text("utf-8").replace("{intent-light}", "{intent-lumière}"), "utf-8")
    machine.environment["PYTHONIOENCODING"] = "ascii"
    process = machine.start("listen", grammar.parent, "--stdin", stdin=subprocess.PIPE)
    stdout, _ = process.communicate(speech.stream(1, "light", 1.5).tobytes())
    assert json.loads(stdout)["intent"] == "lumière"


def test_stdin_refuses_a_file_of_another_format(machine, demo_model, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(1000), 44_100)
    with (tmp_path / "a.wav").open("rb") as file:
        status, _, stderr = machine.run("listen", demo_model, "--stdin", stdin=file)
    assert status == 2
    assert "raw 16 kHz" in stderr


def test_a_constant_offset_makes_no_difference(model, speech):
    faint = speech.stream(1, "light", 2, "heat", 2) / 32768
    faint *= 0.05 / abs(faint).max()
    assert meanings(slu.listen(model, [faint + 0.3])) == speech.meanings("light", "heat")


def test_a_program_changes_what_is_allowed_while_it_listens(model, speech):
    heat = speech.of("heat")[0]
    other_room = "office" if heat.slots["room"] != "office" else "garage"
    results = slu.listen(model, [speech.stream(1, *["heat", 2] * 3)], intents=["light"])
    assert next(results).intent is None
    results.intents, results.values = None, {"room": [other_room]}
    barred = next(results)
    assert not barred.understood and (barred.partial.intent, barred.partial.unclear) == ("heat", ("room",))
    results.values = {"room": [heat.slots["room"]]}
    with pytest.raises(slu.SluError, match="unknown intent"):
        results.intents = ["dance"]
    assert next(results).meaning == heat
