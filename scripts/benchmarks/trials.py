"""Trials for the confidence. A model is learned from one part of a training split and tried on the rest.

So neither the forms nor the states of a model have met the clips that it is tried on.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

import numpy as np

import slu
from benchmarks import short_words, tasks
from benchmarks.splits import Corpora, sound_of
from slu import Example, Meaning, Model
from slu._acoustics.augmentation import add_noise
from slu._acoustics.base import speech_of
from slu._acoustics.scoring import ScoredFrames, StateTable
from slu._decode.adapted import AdaptedDecoder
from slu._decode.confidence import rivals_of
from slu._decode.evidence import NO_RIVAL, weigh
from slu._decode.owners import intent_owner, value_owner
from slu._decode.search import barred
from slu._grammar.meanings import restrict_to_meaning
from slu._learn.sound.corrections import acoustics_of
from slu._types import SAMPLE_RATE, Samples

_WITHOUT_ENCODER = ("barista", "barista, 80 clips", "arabic", "one speaker", "mandarin", "paused")
_MOST_CLIPS = 130
_NOISE_RATIOS_DB = (6, 20)
_TALK_SECONDS = (0.4, 3.0)


class Kind(StrEnum):
    TAUGHT = "taught"
    UNTAUGHT_COMMAND = "untaught command"
    UNTAUGHT_VALUE = "untaught value"
    OTHER = "talk, half a command, or two"


class Trial(NamedTuple):
    case: str
    kind: Kind
    is_noisy: bool
    is_right: bool
    phrases: list[list[float]]
    whole: list[float]
    lead: float


_Split = tuple[Sequence[Example], Sequence[Example]]
_Case = tuple[Callable[[], Model], Sequence[Example]]


def all_trials(corpora: Corpora, encoder: str) -> list[Trial]:
    trials = []
    for case, (learn, check) in _cases(corpora, encoder).items():
        if not (path := corpora.work / "trials" / encoder / f"{case}.json").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(list(_trials(corpora, case, learn(), check)), default=float))
        trials += [Trial(name, Kind(kind), *rest) for name, kind, *rest in json.loads(path.read_bytes())]
    return trials


def _cases(corpora: Corpora, encoder: str) -> dict[str, _Case]:
    """Large and small models, for one voice and for many, recorded and typed."""

    def recorded(split: _Split) -> _Case:
        return partial(slu.learn, split[0], jobs=1, encoder=encoder, word_model="none"), split[1]

    def typed(text: str, listed: Sequence[Example], check: Sequence[Example]) -> _Case:
        return lambda: slu.learn(
            templates=[tasks.template_file(corpora, text, listed)], word_model="none"
        ), check

    def fewer_words(split: _Split, step: int) -> _Split:
        taught = list(dict.fromkeys(example.meanings for example in split[0]))[::step]
        return [example for example in split[0] if example.meanings in taught], split[1]

    def fewer_values(examples: Sequence[Example]) -> list[Example]:
        left_out = {slot: value for each in examples for slot, value in each.meanings[0].slots.items()}
        pairs = [(slot, left_out[slot]) for slot in ("drink", "size", "milk")]
        return [each for each in examples if each.meanings[0].slots.items().isdisjoint(pairs)]

    orders, words = corpora.split("barista"), corpora.split("arabic")
    takes, (first_voice, second_voice) = corpora.split("arabic", "one-speaker-"), corpora.mandarin()
    cases = {
        "barista": recorded(orders),
        "barista, 80 clips": recorded((fewer_values(orders[0])[-80:], orders[1])),
        "barista, 50 clips": recorded((orders[0][:50], orders[0][50:])),
        "barista, typed": typed(tasks.ORDERS, fewer_values(orders[0]), orders[0]),
        "numbers, typed": typed(
            tasks.NUMBERS, (), [each for part in corpora.split("numbers") for each in part]
        ),
        "arabic": recorded(words),
        "arabic, three voices": recorded((words[1], words[0])),
        "arabic, eight words": recorded(fewer_words(words, 5)),
        "one speaker": recorded(takes),
        "one speaker, one take": recorded((takes[1], takes[0])),
        "mandarin": recorded(first_voice),
        "mandarin, second voice": recorded(second_voice),
        "mandarin, five words": recorded(fewer_words(first_voice, 4)),
        "paused": recorded(short_words.paused_split(corpora)),
        "spelled": recorded(corpora.split("spelled")),
        "six words": recorded(short_words.six_word_split(corpora, is_synthetic=True)),
    }
    return cases if encoder != "none" else {name: cases[name] for name in _WITHOUT_ENCODER}


def _trials(corpora: Corpora, case: str, model: Model, check: Sequence[Example]) -> Iterator[Trial]:
    """Each clip is tried in quiet and in noise, with and without a part of its meaning, and spoilt."""
    acoustics, vocabulary = acoustics_of(model._parts), model._decoders.vocabulary
    decoder = AdaptedDecoder(vocabulary, acoustics.base, acoustics.statistics, acoustics.calibration)
    rng, noises, talk = np.random.default_rng(0), (corpora.kitchen(), corpora.babble()), corpora.talk
    clips = [(sound_of(each), each.meanings[0]) for each in check[:: -(-len(check) // _MOST_CLIPS)]]

    def scored(sound: Samples) -> ScoredFrames:
        return decoder.scorer(acoustics.base.hear(*speech_of(sound)))

    def tried(kind: Kind, is_noisy: bool, frames: ScoredFrames, said: Meaning | None) -> Iterator[Trial]:
        paths = decoder.paths(frames)
        if (
            paths
            and (read := paths[0].meaning)
            and (kind is Kind.TAUGHT or not _may_be_meant(read, said, kind))
        ):
            lead = min(
                (decoder.judge.lead(paths[0], rival) for rival in rivals_of(paths[0], paths)),
                default=NO_RIVAL,
            )
            phrases, whole = weigh(paths[0], decoder.scorer, lead)
            yield Trial(case, kind, is_noisy, read == said, list(map(list, phrases)), list(whole), lead)

    for turn, (sound, meaning) in enumerate(clips):
        untaught = Kind.UNTAUGHT_VALUE if meaning.slots else Kind.UNTAUGHT_COMMAND
        kind = Kind.TAUGHT if restrict_to_meaning(vocabulary.graph, meaning) else untaught
        owners = list(map(value_owner, meaning.slots.values())) or [intent_owner(meaning.intent)]
        noise = noises[turn % 2][rng.integers(len(noises[turn % 2]) - len(sound)) :][: len(sound)]
        for is_noisy in False, True:
            frames = scored(add_noise(sound, noise, rng.uniform(*_NOISE_RATIOS_DB)) if is_noisy else sound)
            yield from tried(kind, is_noisy, frames, meaning)
            if columns := _columns_of(decoder.scorer.table, owners[rng.integers(len(owners))]):
                yield from tried(untaught, is_noisy, barred(frames, columns), meaning)
        spoilt = _spoilt(turn, sound, clips[turn - 1][0], sound_of(talk[turn % len(talk)]), rng)
        yield from tried(Kind.OTHER, False, scored(spoilt), meaning if turn % 4 < 2 else None)


def _columns_of(table: StateTable, owner: str) -> list[int]:
    """The states of the words that express a value or an intent, with their variants."""
    forms = {word.phones for word in table.own if word.owner == owner}
    return [
        n for n, word in table.words.items() if word.owner == owner or (word.variant and word.phones in forms)
    ]


def _spoilt(turn: int, sound: Samples, another: Samples, talk: Samples, rng: np.random.Generator) -> Samples:
    """By turns: half of the command, the command and another, talk, and the command beside talk."""
    speech, another, talk = (speech_of(each)[0] / np.abs(each).max() for each in (sound, another, talk))
    talk = talk[SAMPLE_RATE // 3 :][: int(rng.uniform(*_TALK_SECONDS) * SAMPLE_RATE)]
    halves = np.split(speech, [np.searchsorted(np.abs(speech).cumsum(), np.abs(speech).sum() / 2)])
    parts = [[halves[0]], [speech, another], [talk], [talk, speech]]
    parts += [[halves[1]], [another, speech], [talk], [speech, talk]]
    return np.pad(np.concatenate(parts[turn % 8]), SAMPLE_RATE // 4)


def _may_be_meant(read: Meaning, said: Meaning | None, kind: Kind) -> bool:
    """Half of a command may be a shorter command, and two may make a longer one, as digits do."""
    if said is None or kind is not Kind.OTHER or read.intent != said.intent:
        return read == said
    return set(read.slots.values()) <= set(said.slots.values()) or len(read.slots) > len(said.slots)
