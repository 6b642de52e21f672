"""PocketSphinx and the phone decoder on the demo's synthetic speech, with a written grammar."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
import soundfile
from written_models import model_of

import slu
from slu import SluError
from slu._model.parts import Settings

RULES = """
public <command> = (turn <state> {slot-state} the <room> {slot-room} light [please]) {intent-light}
    | (<position> {slot-position} the <room> {slot-room} blinds) {intent-blinds}
    | (i want to hear (<genre> {slot-genre} | in the <room> {slot-room})*) {intent-play}
    | /0.0001/ (play some <genre> {slot-genre} [in] [the] <room> {slot-room}) {intent-play}
    | stop {intent-stop} | go {intent-go};
<state> = on {value-on} | off {value-off};
<position> = open {value-open} | close {value-closed};
<genre> = country {value-country} | classical {value-classical} | jazz {value-jazz};
<room> = kitchen {value-kitchen} | bedroom {value-bedroom} | office {value-office} | garage {value-garage}
    | (living room) {value-'living_room'};
"""
COMMANDS = [0, 1, 3, 9]
"""Test clips that the grammar covers."""


@pytest.fixture(scope="module")
def model():
    return model_of(RULES)


@pytest.fixture(scope="module")
def examples(demo_corpus):
    return slu.read_examples(demo_corpus / "test.jsonl")


@pytest.mark.parametrize("number", COMMANDS)
def test_commands_are_understood_with_their_times(number, model, examples):
    example = examples[number]
    result = model.parse(example.audio)
    assert (result.audio, result.meaning) == (str(example.audio), example.meanings[0])
    first, second = result.spans
    assert 0 <= first.start < first.end <= second.start < second.end <= soundfile.info(example.audio).duration


def test_other_talk_is_not_understood(model, examples):
    others = [example for example in examples if not example.meanings]
    assert [model.parse(example.audio).understood for example in others] == [False] * 6


@pytest.mark.parametrize(
    "samples",
    [np.zeros(0), np.zeros(32000), np.ones(10), np.random.default_rng(0).normal(size=16000)],
    ids=len,
)
def test_silence_and_noise_are_not_understood(samples, model):
    result = model.parse(samples, 16000)
    assert not result.understood
    assert result.confidence < 0.05


def test_spans_count_from_the_start_of_the_audio(model, examples):
    samples, rate = soundfile.read(examples[1].audio)
    plain = model.parse(samples, rate)
    delayed = model.parse(np.concatenate([np.zeros(2 * rate), samples]), rate)
    assert delayed.spans[1].start == pytest.approx(plain.spans[1].start + 2, abs=0.05)


def test_a_result_depends_on_no_other_file_thread_or_process(model, examples):
    paths = [examples[number].audio for number in COMMANDS[:2]]
    fresh = [pickle.loads(pickle.dumps(model)).parse(path) for path in paths]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(model.parse, paths * 2)) == fresh * 2


def test_narrowing_to_some_intents(model, examples):
    for intents in [*combinations(model.intents, 2), *combinations(model.intents, 3), ()]:
        assert not model.parse(np.zeros(100), 16000, intents=intents).understood
    blinds = examples[1].audio
    assert model.parse(blinds, intents=["light", "stop"], min_confidence=0).intent != "blinds"
    assert model.parse(blinds, intents=["blinds"]).intent == model.parse(blinds).intent == "blinds"


def test_a_model_learned_on_phones_hears_phones(examples):
    result = model_of(RULES, settings=Settings(match="phones")).parse(examples[1].audio, min_confidence=0)
    assert result.meaning == examples[1].meanings[0]
    assert result.spans[-1].end < soundfile.info(examples[1].audio).duration


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["absent.wav"], {}, "absent.wav: no such file"),
        (["a.wav", 16000], {}, "only with samples"),
        ([np.zeros(9)], {}, "need their rate"),
        ([np.zeros(121 * 16000, np.int16), 16000], {}, "longer than"),
        (["a.wav"], {"decoder": "kaldi"}, "unknown decoder 'kaldi'"),
        (["a.wav"], {"decoder": "adapted"}, "no adapted acoustics"),
    ],
)
def test_misuse_is_explained(arguments, options, cause, model):
    with pytest.raises(SluError, match=cause):
        model.parse(*arguments, **options)


def test_parsing_imports_no_slow_library(model, examples, tmp_path):
    model.save(tmp_path / "model")
    script = (
        "import sys, slu; assert 'numpy' not in sys.modules\n"
        "model = slu.Model.load(sys.argv[1]); model.parse(sys.argv[2]); model.parse_text('stop')\n"
        "assert not {'jax', 'librosa', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "model", examples[1].audio], check=True)
