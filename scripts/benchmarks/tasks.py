"""The gate's tasks. Each learns under one seed, and gives its figures in percent or seconds."""

import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import slu
from benchmarks import short_words
from benchmarks.splits import Corpora, sound_of
from slu import Example, Model, Result
from slu._acoustics.augmentation_sounds import beep
from slu._audio.endpointer import find_utterances
from slu._resources import resource_folder
from slu._types import SAMPLE_RATE, Samples

Figures = dict[str, float]
LOWER_IS_BETTER = ("accepted", "wrong", "CPU s", "an hour")

_KITCHEN_RATIOS_DB = range(6, 25, 3)
_BABBLE_RATIO_DB = 12
ORDERS = """
language: en
intents:
  order:
    data:
      - sentences: ["<ask> (a|an) [<option>] [<option>] [<option>] {drink} [with <extras>]"]
expansion_rules:
  ask: (brew|can i (get|have)|i want|(get|give|make) me|i'd like|may i have)
  option: ({size}|{roast}|{shots})
  extras: (<milky> [and <sweet>]|<sweet> [and <milky>])
  milky: "[{milk_amount}] {milk}"
  sweet: "[{sugar_amount}] {sugar}"
"""
NUMBERS = """
language: en
intents: {enter: {data: [{sentences: ["[enter] {number}"]}]}}
lists: {number: {range: {from: 0, to: 9999}}}
"""
_DEGREES = """
language: en
lists: {degrees: {range: {from: 10, to: 35}}}
"""


def _timed(make: Callable[[], Model]) -> tuple[Model, Figures]:
    began = time.process_time()
    return make(), {"CPU s": time.process_time() - began}


def _learn(examples: Sequence[Example], seed: int, **options: Any) -> tuple[Model, Figures]:
    return _timed(lambda: slu.learn(examples, seed=seed, jobs=1, **options))


def _parsed(model: Model, examples: Sequence[Example]) -> list[tuple[Example, Result]]:
    return [(example, model.parse(sound_of(example), SAMPLE_RATE)) for example in examples]


def _exact(model: Model, examples: Sequence[Example]) -> float:
    return 100 * fmean(result.meaning in each.meanings for each, result in _parsed(model, examples))


def _accepted(model: Model, examples: Sequence[Example]) -> float:
    return 100 * fmean(result.understood for _, result in _parsed(model, examples))


def _scores(model: Model, examples: Sequence[Example]) -> Figures:
    outcomes = [
        (result.meaning in each.meanings, result.understood) for each, result in _parsed(model, examples)
    ]
    wrong = fmean(understood and not right for right, understood in outcomes)
    return {"exact": 100 * fmean(right for right, _ in outcomes), "wrong": 100 * wrong}


def _in_kitchen(corpora: Corpora, model: Model, check: Sequence[Example]) -> Figures:
    ratios = _KITCHEN_RATIOS_DB if corpora.is_test else _KITCHEN_RATIOS_DB[1:2]
    return {"kitchen": fmean(_exact(model, corpora.in_noise(check, corpora.kitchen, db)) for db in ratios)}


def _listening(corpora: Corpora, model: Model) -> Figures:
    """The talk as one stream, with a second's pause after each clip."""
    stream = [part for each in corpora.talk for part in (sound_of(each), np.zeros(SAMPLE_RATE, np.float32))]
    heard = (model.parse(each.samples, SAMPLE_RATE) for each in find_utterances(stream))
    per_hour = sum(result.understood for result in heard) * 3600 * SAMPLE_RATE / sum(map(len, stream))
    return {"talk accepted": _accepted(model, corpora.talk), "listening, an hour": per_hour}


def template_file(corpora: Corpora, text: str, listed: Sequence[Example] = ()) -> Path:
    """With a list for each slot of the `listed` examples, whose values are their own words."""
    values: dict[str, dict[object, None]] = {}
    for slot, value in (pair for example in listed for pair in example.meanings[0].slots.items()):
        values.setdefault(slot, {})[value] = None
    lists = {slot: {"values": list(own)} for slot, own in values.items()}
    corpora.work.mkdir(parents=True, exist_ok=True)
    path = corpora.work / "template.yaml"
    path.write_text(text + (f"lists: {json.dumps(lists)}\n" if lists else ""))
    return path


def barista(corpora: Corpora, seed: int, encoder: str | None = None) -> Figures:
    examples, check = corpora.split("barista")
    model, cost = _learn(examples, seed, encoder=encoder)
    babble = {"babble": _exact(model, corpora.in_noise(check, corpora.babble, _BABBLE_RATIO_DB))}
    return (
        _scores(model, check)
        | _in_kitchen(corpora, model, check)
        | babble
        | _listening(corpora, model)
        | cost
    )


def fewer(corpora: Corpora, seed: int, count: int) -> Figures:
    examples, check = corpora.split("barista")
    model, cost = _learn(examples[:count], seed)
    return _scores(model, check) | cost


def ambiguous(corpora: Corpora, seed: int) -> Figures:
    examples, check = corpora.split("barista")
    contexts = slu.read_examples(corpora.root / "barista" / "train-ambiguous.jsonl")
    clips = {example.audio for example in examples}
    model, cost = _learn([each for each in contexts if each.audio in clips], seed)
    return _scores(model, check) | cost


def untaught_values(corpora: Corpora, seed: int) -> Figures:
    """A value of each of three slots, which the seed picks, is left out and then typed."""
    examples, check = corpora.split("barista")
    rng, meanings = np.random.default_rng(seed), [example.meanings[0] for example in examples]
    left_out = {
        slot: str(rng.choice(sorted({str(each.slots[slot]) for each in meanings if slot in each.slots})))
        for slot in ("drink", "size", "milk")
    }

    def held(example: Example) -> list[str]:
        return [slot for slot, value in left_out.items() if example.meanings[0].slots.get(slot) == value]

    model, _ = _learn([example for example in examples if not held(example)], seed)
    holding = list(filter(held, check))
    parsed = _parsed(model, holding)
    lists = Example(text="", meanings=(slu.Meaning("", left_out),))
    typed = model.update(templates=[template_file(corpora, "language: en\n", [lists])])
    return {
        "another value accepted": 100
        * fmean(any(s in result.slots for s in held(e)) for e, result in parsed),
        "anything accepted": 100 * fmean(result.understood for _, result in parsed),
        "slot named as unclear": 100
        * fmean(bool(result.partial and set(held(e)) & set(result.partial.unclear)) for e, result in parsed),
        "the other clips": _exact(model, [example for example in check if not held(example)]),
        "once typed": _exact(typed, holding),
    }


def template(corpora: Corpora, seed: int) -> Figures:
    examples, check = corpora.split("barista")
    model, cost = _learn([], seed, templates=[template_file(corpora, ORDERS, examples)])
    return _scores(model, check) | _in_kitchen(corpora, model, check) | _listening(corpora, model) | cost


def numbers(corpora: Corpora, seed: int) -> Figures:
    examples, check = corpora.split("numbers")
    templates = [template_file(corpora, NUMBERS)]
    typed, both = (_learn(own, seed, templates=templates)[0] for own in ([], examples))
    return {
        "from a template": _exact(typed, check if corpora.is_test else examples + check),
        "with recordings": _exact(both, check),
        "talk accepted": _accepted(typed, corpora.talk),
    }


def plain(corpora: Corpora, seed: int, name: str, prefix: str = "") -> Figures:
    examples, check = corpora.split(name, prefix)
    model, cost = _learn(examples, seed)
    own = {"its own takes": _exact(model, examples), "talk accepted": _accepted(model, corpora.talk)}
    return _scores(model, check) | own | cost


def untaught_words(corpora: Corpora, seed: int) -> Figures:
    """Every fourth word, from the seed's place, is left out and then added by an update."""
    examples, check = corpora.split("arabic")
    later = list(dict.fromkeys(example.meanings for example in examples))[seed % 4 :: 4]
    model, _ = _learn([example for example in examples if example.meanings not in later], seed)
    updated, cost = _timed(lambda: model.update([e for e in examples if e.meanings in later], jobs=1))
    return {
        "accepted": _accepted(model, [example for example in check if example.meanings in later]),
        "the taught": _exact(model, [example for example in check if example.meanings not in later]),
        "all, after an update": _exact(updated, check),
        "the update's CPU s": cost["CPU s"],
    }


def another_take(corpora: Corpora, seed: int) -> Figures:
    """A model of one other voice gets one take of each word from the speaker of the one-speaker set."""
    takes, check = corpora.split("arabic", "one-speaker-")
    others = [each for each in corpora.split("arabic")[0] if each.speaker != takes[0].speaker]
    voice = list(dict.fromkeys(each.speaker for each in others))[seed]
    model, _ = _learn([each for each in others if each.speaker == voice], seed)
    updated = model.update({each.meanings: each for each in takes}.values(), jobs=1)
    return {"before": _exact(model, check), "after": _exact(updated, check)}


def six_words(corpora: Corpora, seed: int, *, is_synthetic: bool) -> Figures:
    examples, check = short_words.six_word_split(corpora, is_synthetic=is_synthetic)
    model, cost = _learn(examples, seed)
    return _scores(model, check) | cost


def paused(corpora: Corpora, seed: int) -> Figures:
    """One speaker's real words, joined into phrases with pauses between them."""
    examples, check = short_words.paused_split(corpora)
    model, _ = _learn(examples, seed)
    return _scores(model, check) | {"its own takes": _exact(model, examples)}


def unrecorded_numbers(corpora: Corpora, seed: int) -> Figures:
    """Five numbers are recorded in one wording, and a range supplies the others."""
    recorded = (12, 18, 21, 25, 30) if corpora.is_test else (11, 16, 20, 24, 33)
    others = [number for number in range(10, 36) if number not in recorded]
    examples = corpora.kept("wording-learn", lambda folder: short_words.one_wording(folder, recorded * 3, 0))
    check = corpora.kept("wording-measure", lambda folder: short_words.one_wording(folder, others * 2, 1))
    model, _ = _learn(examples, seed, templates=[template_file(corpora, _DEGREES)])
    return _scores(model, check)


def mandarin(corpora: Corpora, seed: int) -> Figures:
    """Each of two speakers has a model of their own. Then every fourth word is left out of it."""
    runs = []
    for examples, check in corpora.mandarin():
        untaught = list(dict.fromkeys(example.meanings for example in examples))[seed % 4 :: 4]
        without, _ = _learn([example for example in examples if example.meanings not in untaught], seed)
        accepted = _accepted(without, [example for example in check if example.meanings in untaught])
        runs.append(_scores(_learn(examples, seed)[0], check) | {"untaught accepted": accepted})
    return {name: fmean(run[name] for run in runs) for name in runs[0]}


def demo(corpora: Corpora, seed: int) -> Figures:
    examples, check = (slu.read_examples(resource_folder("audio") / f"{n}.jsonl") for n in ("train", "test"))
    model, cost = _learn(examples, seed)
    commands, rng = [example for example in check if example.meanings], np.random.default_rng(seed)

    def odd(name: str, change: Callable[[Samples], Samples]) -> Figures:
        sounds = corpora.made(
            name.replace(" ", "-"), lambda: [change(sound_of(e)) for e in commands], commands
        )
        return {name: _exact(model, sounds)}

    def from_onset(sound: Samples) -> Samples:
        return sound[np.argmax(np.abs(sound) > np.abs(sound).max() / 20) :]

    return (
        _scores(model, commands)
        | {"no command accepted": _accepted(model, [example for example in check if not example.meanings])}
        | odd("with an offset", lambda sound: 0.05 * sound / np.abs(sound).max() + 0.3)
        | odd("after a beep", lambda sound: np.append(beep(rng) * np.abs(sound).max(), from_onset(sound)))
        | odd("120 ms cut off", lambda sound: from_onset(sound)[round(0.12 * SAMPLE_RATE) :])
        | cost
    )


TASKS: dict[str, Callable[[Corpora, int], Figures]] = {
    "barista": barista,
    "ambiguous": ambiguous,
    "100-clips": partial(fewer, count=100),
    "50-clips": partial(fewer, count=50),
    "untaught-values": untaught_values,
    "no-encoder": partial(barista, encoder="none"),
    "template": template,
    "numbers": numbers,
    "arabic": partial(plain, name="arabic"),
    "one-speaker": partial(plain, name="arabic", prefix="one-speaker-"),
    "untaught-words": untaught_words,
    "another-take": another_take,
    "spelled": partial(plain, name="spelled"),
    "six-words": partial(six_words, is_synthetic=True),
    "strung-words": partial(six_words, is_synthetic=False),
    "paused": paused,
    "unrecorded-numbers": unrecorded_numbers,
    "mandarin": mandarin,
    "demo": demo,
}
QUICK_TASKS = ("paused", "unrecorded-numbers", "one-speaker", "mandarin", "50-clips")
