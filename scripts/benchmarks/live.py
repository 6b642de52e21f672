"""Measure live input: short words, slow speakers, the delay, a wake phrase, the first start, and memory.

    python scripts live CORPORA WORK [--test] [--only PART ...]

Without --test it measures on a part of the training data. The models that it learns are kept in WORK.
Delays count CPU time, so other programs on the machine change them little. For many streams at once, see
`python scripts service`.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

import slu
from benchmarks import short_words, tasks
from benchmarks.splits import Corpora, sound_of
from benchmarks.streams import Scene, Tally, in_a_row, speech_only, whispered
from slu import Example, Meaning, Model
from slu._resources import resource_folder
from slu._types import SAMPLE_RATE, Samples

_NOISE_DB, _QUIETER_DB = 12, 18
_SLOW_PAUSES = (1.1, 1.8)  # seconds
_WAKE = Meaning("wake")
_TYPED_WAKE = "hello computer"
_TYPED_WORDS = ("speech", "speaker", "signal", "process", "print", "open", "close", "project")
_WAKE_TRIALS = 40


def _kept(corpora: Corpora, name: str, learn: Callable[[], Model]) -> Path:
    folder = corpora.work / f"{'test' if corpora.is_test else 'check'}-model-{name}"
    if not folder.exists():
        learn().save(folder)
    return folder


def _recorded(corpora: Corpora, name: str, examples: Sequence[Example]) -> Path:
    return _kept(corpora, name, lambda: slu.learn(examples, jobs=1, word_model="none"))


def _typed(corpora: Corpora, name: str, template: str, listed: Sequence[Example] = ()) -> Path:
    return _kept(corpora, name, lambda: slu.learn(templates=[tasks.template_file(corpora, template, listed)]))


def _clips(examples: Sequence[Example]) -> list[tuple[Samples, list[Meaning]]]:
    return [(sound_of(example), list(example.meanings)) for example in examples]


def _compare(title: str, folder: Path, scene: Scene) -> None:
    """The scene as one stream, against each of its clips as a file."""
    model = Model.load(folder)
    right = [[model.parse(scene.clip(turn), SAMPLE_RATE).meaning] == turn.meanings for turn in scene.turns]
    print(f"{title}\n  as files: {np.mean(right):.1%} right\n  {Tally.of(model, scene)}", flush=True)


def words(corpora: Corpora) -> None:
    examples, check = corpora.split("arabic")
    model, clips = _recorded(corpora, "words", examples), _clips(check)
    _compare("One-word commands by new speakers", model, in_a_row(clips))
    for noise in corpora.kitchen, corpora.babble:
        scene = in_a_row(clips[::2]).in_noise(noise(), _NOISE_DB)
        _compare(f"Half of them in {noise.__name__} noise at {_NOISE_DB} dB", model, scene)
    whispers = [(whispered(sound), meanings) for sound, meanings in clips[::2]]
    _compare("Half of them as synthetic whispers", model, in_a_row(whispers))
    loaded, talk = Model.load(model), in_a_row(_clips([replace(each, meanings=()) for each in corpora.talk]))
    files = sum(loaded.parse(talk.clip(turn), SAMPLE_RATE).understood for turn in talk.turns)
    streamed = sum(result.understood for result in slu.listen(loaded, [talk.samples]))
    print(
        f"Of {len(talk.turns)} clips of other talk, {files} were obeyed as files and {streamed} in a stream"
    )


def slow(corpora: Corpora) -> None:
    """Real words that are joined into phrases. Some of the phrases are the start of others."""
    takes, others = corpora.split("arabic", "one-speaker-")
    usual, usual_check = short_words.paused_split(corpora)
    slower = corpora.kept("slow-learn", lambda to: short_words.with_pauses(takes, to, 3, 0, _SLOW_PAUSES))
    check = corpora.kept("slow-measure", lambda to: short_words.with_pauses(others, to, 4, 1, _SLOW_PAUSES))
    paused, scene = _recorded(corpora, "paused", usual), in_a_row(_clips(check), gap=5.0)
    _compare("Phrases with pauses of up to 0.8 s", paused, in_a_row(_clips(usual_check), gap=3.0))
    _compare("Pauses of 1.1 to 1.8 s, also in the takes", _recorded(corpora, "slow", slower), scene)
    _compare("Pauses of 1.1 to 1.8 s, but of up to 0.8 s in the takes", paused, scene)


def _demo(corpora: Corpora) -> Path:
    return _recorded(corpora, "demo", slu.read_examples(resource_folder("audio") / "train.jsonl"))


def _orders(corpora: Corpora) -> Path:
    return _recorded(corpora, "orders", corpora.split("barista")[0][:100])


def delay(corpora: Corpora) -> None:
    """Sentences. A coffee order can always go on, so its result must wait for the whole pause."""
    demo = [each for each in slu.read_examples(resource_folder("audio") / "test.jsonl") if each.meanings]
    _compare("The demo's recorded commands, synthetic", _demo(corpora), in_a_row(_clips(demo)))
    orders, check = corpora.split("barista")
    scene = in_a_row(_clips(check[:40]))
    _compare("Recorded coffee orders", _orders(corpora), scene)
    for noise in corpora.kitchen, corpora.babble:
        title = f"The same in {noise.__name__} noise at {_NOISE_DB} dB"
        _compare(title, _orders(corpora), scene.in_noise(noise(), _NOISE_DB))
    _compare("Typed coffee orders", _typed(corpora, "typed-orders", tasks.ORDERS, orders), scene)
    template = "intents:\n" + "".join(f"  {word}: [{word}]\n" for word in _TYPED_WORDS)
    said = [e for _, own in corpora.mandarin() for e in own if e.meanings[0].intent in _TYPED_WORDS]
    _compare("Typed English words", _typed(corpora, "typed-words", template), in_a_row(_clips(said[::2])))


def _with_wake_phrase(examples: Sequence[Example]) -> tuple[list[Samples], list[Example]]:
    """The first two words of the vocabulary, joined, are the wake phrase. Twelve others are the commands."""
    first, second, *others = dict.fromkeys(example.meanings for example in examples)
    halves = ([speech_only(sound_of(e)) for e in examples if e.meanings == own] for own in (first, second))
    phrases = [np.concatenate(pair) for pair in zip(*halves, strict=True)]
    return phrases, [example for example in examples if example.meanings in others[:12]]


def _wake_takes(
    corpora: Corpora, name: str, make: Callable[[], Sequence[Samples]], count: int
) -> list[Example]:
    like = [Example(meanings=(_WAKE,))] * count
    return corpora.made(name, lambda: [np.pad(phrase, SAMPLE_RATE // 3) for phrase in make()], like)


def _wake_cases(corpora: Corpora) -> Iterator[tuple[str, Path, list[Samples], list[Example]]]:
    """A title, a model, some takes of its wake phrase, and some of its commands."""
    for speakers, prefix in ("the speaker who taught them", "one-speaker-"), ("new speakers", ""):
        examples, check = corpora.split("arabic", prefix)
        phrases, commands = _with_wake_phrase(examples)
        takes = _wake_takes(corpora, f"{prefix}wake", phrases.copy, len(phrases))
        model = _recorded(corpora, f"{prefix}wake", [*takes, *(replace(e, speaker=None) for e in commands)])
        yield f"A recorded wake phrase and a word, by {speakers}", model, *_with_wake_phrase(check)

    def say() -> list[Samples]:
        from piper_voices import VOICES, Voice

        voices = [Voice(name) for name in VOICES[:2]]
        return [voice.say(_TYPED_WAKE, slowness=pace) for pace in (0.9, 1.0, 1.2) for voice in voices]

    def learn() -> Model:
        template = tasks.template_file(corpora, f"intents: {{{_WAKE.intent}: [{_TYPED_WAKE}]}}")
        return Model.load(_orders(corpora)).update(templates=[template], word_model="whisper-base", jobs=1)

    phrases = [speech_only(sound_of(each)) for each in _wake_takes(corpora, "typed-wake", say, 6)]
    title = "A typed wake phrase in synthetic voices, and a recorded coffee order"
    yield title, _kept(corpora, "orders-wake", learn), phrases, corpora.split("barista")[1][:40]


def wake(corpora: Corpora) -> None:
    for title, folder, phrases, commands in _wake_cases(corpora):
        print(title)
        _wake_up(corpora, Model.load(folder), phrases, commands)


def _wake_up(corpora: Corpora, model: Model, phrases: Sequence[Samples], commands: Sequence[Example]) -> None:
    """Up to half a second lies between the wake phrase and its command."""
    talk = [speech_only(sound_of(example)) for example in corpora.talk]
    rng, calls = np.random.default_rng(0), []
    for phrase, command in zip(cycle(phrases), commands[:: -(-len(commands) // _WAKE_TRIALS)]):
        sound = np.append(
            np.pad(phrase, (0, int(rng.integers(SAMPLE_RATE // 2)))), speech_only(sound_of(command))
        )
        calls.append((sound, [_WAKE, *command.meanings]))
    after_talk = [(np.concatenate([*talk[n : n + 2], call]), meant) for n, (call, meant) in enumerate(calls)]
    radio = np.concatenate(talk)
    scenes = {
        "in quiet": in_a_row(calls, gap=4.0),
        f"in babble at {_NOISE_DB} dB": in_a_row(calls, gap=4.0).in_noise(corpora.babble(), _NOISE_DB),
        f"in babble at {_QUIETER_DB} dB": in_a_row(calls, gap=4.0).in_noise(corpora.babble(), _QUIETER_DB),
        f"over one talker at {_NOISE_DB} dB": in_a_row(calls, gap=4.0).in_noise(radio, _NOISE_DB),
        "straight after talk that is as loud": in_a_row(after_talk, gap=2.0),
    }
    for name, scene in scenes.items():
        tally = Tally.of(model, scene, wake=_WAKE.intent, wake_seconds=2)
        print(f"  {name}: it woke for {tally.woken / tally.turns:.1%}; {tally}", flush=True)
    for name, gap in ("without pauses", 0.0), ("with pauses", 1.5):
        scene, began = in_a_row([(clip, []) for clip in talk], gap), time.process_time()
        wakes = sum(each.understood for each in slu.listen(model, [scene.samples], wake=_WAKE.intent))
        seconds = len(scene.samples) / SAMPLE_RATE
        cost = (time.process_time() - began) / seconds
        print(f"  {seconds / 60:.1f} minutes of talk {name}: {wakes} false wakes; {cost:.1%} of a core")


def start(corpora: Corpora) -> None:
    """`slu parse` of one clip in a new process, at first with no compiled kernels."""
    clip = resource_folder("audio") / "test" / "002.ogg"
    typed = _typed(corpora, "typed-orders", tasks.ORDERS, corpora.split("barista")[0])
    for name, model in ("recorded", _demo(corpora)), ("typed", typed):
        with tempfile.TemporaryDirectory() as cache:
            costs = []
            for _ in range(4):
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                command = [sys.executable, "-m", "slu", "parse", str(model), str(clip)]
                subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache})
                costs.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        later = np.median(costs[1:])
        print(f"A cold `slu parse`, {name}: {later:.2f} s of CPU; the first ever: {costs[0]:.2f} s")


def memory(corpora: Corpora) -> None:
    """Two hours through `slu listen --stdin`: commands, talk that never pauses, and quiet."""
    examples, check = corpora.split("arabic")
    talk = np.concatenate([sound_of(example) for example in corpora.talk[:20]])
    sound = np.concatenate([in_a_row(_clips(check[:40])).samples, talk, np.zeros(120 * SAMPLE_RATE)])
    pcm, repeats = (sound * 32767).astype("<i2").tobytes(), round(7200 * SAMPLE_RATE / len(sound))
    command = [sys.executable, "-m", "slu", "listen", str(_recorded(corpora, "words", examples)), "--stdin"]
    process, megabytes = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL), []
    for _ in range(repeats):
        process.stdin.write(pcm)
        megabytes.append(process.memory_info().rss / 1e6)
    process.communicate()
    quarters = ", ".join(f"{quarter.max():.0f}" for quarter in np.array_split(np.array(megabytes), 4))
    print(f"Memory in each half hour of a stream: {quarters} MB")


PARTS = {part.__name__: part for part in (words, slow, delay, wake, start, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--test", action="store_true", help="measure on the test splits")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    with threadpool_limits(1, "blas"):
        for part in options.only:
            PARTS[part](Corpora(options.corpora, options.work, options.test))
