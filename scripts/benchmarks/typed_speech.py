"""Speech for models that were only typed: commands to understand, and near misses and talk to refuse.

Each task has a part to tune on and a part to report. The Arabic spellings, the home's sentences and their
near misses are model-written.
"""

import json
import random
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import yaml

import slu
from slu import Meaning
from slu._audio.audio import load_audio
from slu._files import cache_folder
from slu._grammar.names import is_unspaced, tokenise
from slu._language.harmless import harmless_phrases
from slu._types import SAMPLE_RATE, Samples

MEMORY = joblib.Memory(cache_folder() / "benchmarks", verbose=0)
_FOLDS = 4
_FLITE_VOICES = ("slt", "rms", "awb")
_PIPER_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
_LANGUAGES = ("en", "es", "fr", "it", "pt", "sv", "tr", "vi", "ar", "ja", "zh")
_MANDARIN = {
    "shuzi": "数字", "yuyin": "语音", "yuyan": "语言", "shibie": "识别", "zhongguo": "中国",
    "zonggong": "总工", "beijing-city": "北京", "beijing-background": "背景", "shanghai": "上海",
    "shanghang": "商行", "fudan": "复旦", "fandian": "饭店",
}  # fmt: skip
_ARABIC = {
    "zero": "صفر", "one": "واحد", "three": "ثلاثة", "four": "أربعة", "five": "خمسة",
    "six": "ستة", "seven": "سبعة", "eight": "ثمانية", "nine": "تسعة", "yes": "نعم", "no": "لا",
    "right": "يمين", "left": "يسار", "up": "أعلى", "down": "أسفل", "forward": "أمام", "backward": "خلف",
    "stop": "توقف", "ok": "موافق", "cancel": "إلغاء", "open": "فتح", "close": "إغلاق",
    "zoom_in": "تكبير", "zoom_out": "تصغير",
}  # fmt: skip
_WORDS = (
    "yes no up down left right on off stop go back next play pause mute help open close start cancel louder "
    "slower red green blue one two three four five six seven eight nine tree bed bird cat dog house wow "
    "follow learn forward"
)
_HOME: dict[str, Any] = {
    "intents": {
        "on": ["(turn|switch) on [the] {thing}", "(turn|switch) [the] {thing} on"],
        "off": ["(turn|switch) off [the] {thing}", "(turn|switch) [the] {thing} off"],
        "lights": ["turn {state} [the] {room} lights", "turn {state} the lights in the {room}"],
        "dim": ["dim the {room} [lights] to {1..100:level} percent"],
        "timer": ["set a timer for {1..90:minutes} minutes"],
        "lock": ["lock the {door} door"],
        "unlock": ["unlock the {door} door"],
        "call": ["call {contact}", "send a message to {contact}"],
    },
    "lists": {
        "thing": ["fan", "kettle", "heater", "TV", "Sonos", "Roomba", "dehumidifier", "Wi-Fi", "lamp 2"],
        "state": ["on", "off"],
        "room": ["kitchen", "bedroom", "living room", "office", "hall", "den"],
        "door": ["front", "back"],
        "contact": ["Anna", "Kaitlyn", "Rajesh", "Nkechi", "Tomasz", "Geoff Pryce", "Marit Okafor", "Dmitri"],
    },
}
_NEAR_MISSES = (
    "Did you {verb} the {door} door?", "Do not {verb} the {door} door.", "Don't turn {state} the {thing}.",
    "Turn {state} the {thing} tomorrow.", "Turn {state} the bathroom lights.", "Turn {state} the van.",
    "Turn {state} the lights in the dining room.", "Set a timer for {big} minutes.", "Call {stranger}.",
    "Set a timer for {number} seconds.", "{verb} the side door.", "I turned {state} the {thing}.",
    "Is the {thing} {state}?", "Dim the {room} by {number} percent.", "Turn down the {thing}.",
    "Send a message to {stranger}.", "Block the {door} door.", "Turn {state} the meter.", "Tell {contact}.",
    "Turn {state} the {room} lights at six.",
)  # fmt: skip
_AMOUNTS = ["some", "a lot of", "lots of", "a little bit of", "a bit of"]
_MILK, _SUGAR = "[{milk_amount}] {milk}", "[{sugar_amount}] {sugar}"
_NOT_TYPED = frozenset({"sixteen ounce", "triple shot", "iced mocha", "soy milk"})
_BARISTA: dict[str, Any] = {
    "intents": {
        "order": [
            "(brew|can i get|can i have|i want|get me|give me|i'd like|make me|may i have) (a|an) "
            "([{size}];[{roast}];[{shots}]) {drink} "
            f"[with ({_MILK} [and {_SUGAR}]|{_SUGAR} [and {_MILK}])]"
        ]
    },
    "lists": {
        "size": [
            "small",
            "medium",
            "large",
            *(f"{each} ounce" for each in ("eight", "twelve", "sixteen", "twenty")),
        ],
        "roast": ["light roast", "medium roast", "dark roast"],
        "shots": ["single shot", "double shot", "triple shot"],
        "drink": [
            "americano",
            "cappuccino",
            "espresso",
            "latte",
            "mocha",
            "iced mocha",
            "coffee",
            "drip coffee",
            "house coffee",
            "iced coffee",
        ],
        "milk": ["milk", "skim milk", "whole milk", "soy milk", "almond milk", "cream"],
        "sugar": ["sugar", "brown sugar", "sweetener"],
        "milk_amount": _AMOUNTS,
        "sugar_amount": _AMOUNTS,
    },
}
_OPEN_ENDED = {
    "intents": {
        "shop": ["add {text} to my shopping list"],
        "play": ["play {text}"],
        "remind": ["remind me to {text}"],
        "say": ["(say|announce) {text}"],
    },
    "lists": {"text": {"wildcard": True}},
}
_FREE_TEXTS = ("soap", "oat milk", "two lemons", "the blue album", "water the plants", "dinner is ready")
_OPEN_SENTENCES = {
    "Add {} to my shopping list.": "shop", "Play {}.": "play", "Remind me to {}.": "remind",
    "Announce {}.": "say", "Add {} to my wish list.": None, "They play {}.": None, "Remind him to {}.": None,
    "Save {}.": None, "Pay for {}.": None, "I had {} on my shopping list.": None,
}  # fmt: skip
_STRANGERS = ("Emma", "Katherine", "Ramesh", "Nicky", "Thomas Reed", "Jeff Bridges", "Marion", "Dominic")


@dataclass(frozen=True)
class Trial:
    clips: tuple[Path | tuple[str, int], ...]
    """Files, or sentences to synthesise, each with a seed. They are said one after another."""
    meanings: tuple[Meaning, ...]
    """None for what must be refused."""

    def samples(self) -> Samples:
        return np.concatenate(
            [load_audio(each) if isinstance(each, Path) else _said(*each) for each in self.clips]
        )


@dataclass(frozen=True)
class Task:
    name: str
    template: Mapping[str, Any]
    trials: Sequence[Trial]

    def learn(self, word_model: str | None = None) -> slu.Model:
        with TemporaryDirectory() as folder:
            path = Path(folder, "template.yaml")
            path.write_text(yaml.safe_dump(dict(self.template)), encoding="utf-8")
            return slu.learn(templates=[path], word_model=word_model)


def tasks(corpora: Path, tuning: bool) -> Iterator[Task]:
    chance = random.Random(tuning)
    for language in ("fr",) if tuning else ("es", "it"):
        rows = _rows(corpora / "phrases" / f"{language}.jsonl")
        folds = _folds("phrases (synthetic)", language, [(row["audio"], row["sentence"]) for row in rows])
        yield from islice(folds, 2 if tuning else _FOLDS)
    speakers = ("s0-test", "s1-test") if tuning else ("s2-test", "s3-test")
    words = [
        (row["audio"], row["label"])
        for name in speakers
        for row in _rows(corpora / "mandarin" / f"{name}.jsonl")
    ]
    yield from _folds("English words", "en", [pair for pair in words if pair[1] not in _MANDARIN])
    mandarin = [(path, _MANDARIN[label]) for path, label in words if label in _MANDARIN]
    yield from _folds("Mandarin words", "zh", chance.sample(mandarin, 32))
    rows = _rows(corpora / "arabic" / ("train.jsonl" if tuning else "test.jsonl"))
    arabic = [(row["audio"], _ARABIC[row["label"]]) for row in rows if row["label"] in _ARABIC]
    yield from _folds("Arabic words", "ar", chance.sample(arabic, 48))
    said = [((f"{word.capitalize()}.", chance.randrange(1000)), word) for word in _WORDS.split()]
    yield from _folds("English words (synthetic)", "en", said)
    yield from _numbers(_rows(corpora / "numbers" / ("train.jsonl" if tuning else "test.jsonl")))
    for language in _LANGUAGES:
        rows = [row for row in sentences(corpora, language, tuning) if len(tokenise(row["sentence"])) > 2]
        yield from _edited(
            language, sorted(rows, key=lambda row: len(row["sentence"]))[: 20 if language == "en" else 7]
        )
    commands = list(_commands(chance, 70))
    yield Task("home (synthetic)", _HOME, [*commands, *_near_misses(chance, 80)])
    yield from _halves_of_the_home(commands)
    talk = [Trial((row["audio"],), ()) for row in sentences(corpora, "en", tuning)]
    yield Task("talk", _HOME, talk)
    yield _orders(_rows(corpora / "barista" / ("train.jsonl" if tuning else "test.jsonl"))[:70])
    yield Task("free text (synthetic)", _OPEN_ENDED, list(_free_text(chance)))
    yield Task("talk, with free text", _OPEN_ENDED, talk)
    for language in _LANGUAGES[:4] if tuning else ():
        yield from (task for task, _ in islice(wildcards(corpora, language, tuning), 6))


def wildcards(corpora: Path, language: str, tuning: bool) -> Iterator[tuple[Task, str]]:
    """Real sentences, of which only the first word is typed, each with the rest of its words."""
    for row in sentences(corpora, language, tuning):
        first, *rest = tokenise(row["sentence"])
        template = {
            "language": language,
            "intents": {"say": [f"{first} {{text}}"]},
            "lists": _OPEN_ENDED["lists"],
        }
        yield (
            Task("wildcards", template, [Trial((row["audio"],), (Meaning("say", {"text": None}),))]),
            " ".join(rest),
        )


def two_commands(count: int = 40) -> Task:
    chance = random.Random(2)
    trials = []
    for _ in range(count):
        (first, before), (second, after) = _command(chance), _command(chance)
        text = f"{first} {chance.choice(['and', 'and', 'and then'])} {second[0].lower()}{second[1:]}."
        trials.append(Trial(((text, chance.randrange(1000)),), (before, after)))
    return Task("two commands (synthetic)", _HOME, trials)


def sentences(corpora: Path, language: str, tuning: bool) -> list[dict[str, Any]]:
    rows = _rows(corpora / "voices" / f"{language}.jsonl")
    return rows[: len(rows) // 2] if tuning else rows[len(rows) // 2 :]


def _rows(manifest: Path) -> list[dict[str, Any]]:
    rows = [json.loads(line) for line in manifest.read_text(encoding="utf-8").splitlines()]
    return [
        row
        | {"audio": manifest.parent / row["audio"], "label": row["meanings"] and row["meanings"][0]["intent"]}
        for row in rows
    ]


def _template(language: str, texts: Sequence[str]) -> dict[str, Any]:
    """Each sentence is a command of its own."""
    return {"language": language, "intents": {_name(text): [_plain(text)] for text in texts}}


def _name(text: str) -> str:
    return "_".join(tokenise(text))


def _plain(text: str) -> str:
    return "".join(" " if letter in '()[]{}<>|;"' else letter for letter in text)


def _folds(name: str, language: str, clips: Sequence[tuple[Any, str]]) -> Iterator[Task]:
    """Three quarters of the texts are typed. Each clip is tried once as a command, and once as untaught."""
    texts = sorted({text for _, text in clips}, key=lambda text: random.Random(text).random())
    for fold in range(_FOLDS):
        untaught, tried = texts[fold::_FOLDS], texts[(fold + 1) % _FOLDS :: _FOLDS]
        trials = [Trial((clip,), (Meaning(_name(text)),)) for clip, text in clips if text in tried]
        trials += [Trial((clip,), ()) for clip, text in clips if text in untaught]
        yield Task(name, _template(language, [text for text in texts if text not in untaught]), trials)


def _edited(language: str, rows: Sequence[Mapping[str, Any]]) -> Iterator[Task]:
    """The sentences as they were read, and then each with one word changed, left out or put in."""
    name, chance = "English sentences" if language == "en" else "other sentences", random.Random(language)
    texts = [row["sentence"] for row in rows]
    yield Task(
        name,
        _template(language, texts),
        [Trial((row["audio"],), (Meaning(_name(row["sentence"])),)) for row in rows],
    )

    def counts(word: str) -> bool:
        return word not in harmless_phrases(language) and (len(word) > 2 or is_unspaced(word[0]))

    pool = sorted({word for text in texts for word in tokenise(text) if counts(word)})
    edited = []
    for words in map(list, map(tokenise, texts)):
        at = chance.choice([at for at, word in enumerate(words) if counts(word)])
        other = chance.choice([word for word in pool if word not in words])
        words[at : at + 1] = chance.choice(
            [[other], [other], [other, words[at]], [] if words[2:] else [other]]
        )
        edited.append(" ".join(words))
    yield Task(name, _template(language, edited), [Trial((row["audio"],), ()) for row in rows])


def _numbers(rows: Sequence[Mapping[str, Any]]) -> Iterator[Task]:
    """With a range that holds the numbers, one that stops short of them, and one that steps over them."""
    said = [(row["audio"], row["meanings"][0]["slots"]["number"]) for row in rows[:40]]
    commands = [Trial((path,), (Meaning("enter", {"number": number}),)) for path, number in said]
    for top, step, trials in (
        (9999, 1, commands),
        (499, 1, [Trial((path,), ()) for path, number in said if number > 499][:15]),
        (9998, 2, [Trial((path,), ()) for path, number in said if number % 2]),
    ):
        lists = {"number": {"range": {"from": 0, "to": top, "step": step}}}
        yield Task("numbers", {"intents": {"enter": ["[enter] {number}"]}, "lists": lists}, trials)


def _orders(rows: Sequence[Mapping[str, Any]]) -> Task:
    """Some values are not typed, so an order with one of them is a near miss by a real voice."""
    lists = {
        name: [each for each in own if each not in _NOT_TYPED] for name, own in _BARISTA["lists"].items()
    }
    meanings = [Meaning(**row["meanings"][0]) for row in rows]
    trials = [
        Trial((row["audio"],), (meaning,) if _NOT_TYPED.isdisjoint(meaning.slots.values()) else ())
        for row, meaning in zip(rows, meanings, strict=True)
    ]
    return Task("barista", _BARISTA | {"lists": lists}, trials)


def _values(chance: random.Random) -> dict[str, Any]:
    values: dict[str, Any] = {name: chance.choice(own) for name, own in _HOME["lists"].items()}
    values |= {"number": chance.randint(2, 90), "big": chance.choice([95, 100, 115, 120, 130, 200])}
    return values | {"verb": chance.choice(["lock", "unlock"]), "stranger": chance.choice(_STRANGERS)}


def _command(chance: random.Random) -> tuple[str, Meaning]:
    values = _values(chance)
    text, intent, slots = chance.choice(
        [
            ("Turn {state} the {thing}", values["state"], "thing"),
            ("Switch the {thing} {state}", values["state"], "thing"),
            ("Turn {state} the {room} lights", "lights", "state room"),
            ("Dim the {room} to {level} percent", "dim", "room level"),
            ("Set a timer for {minutes} minutes", "timer", "minutes"),
            ("Please {verb} the {door} door", values["verb"], "door"),
            ("Call {contact}", "call", "contact"),
            ("Send a message to {contact}", "call", "contact"),
        ]
    )
    values |= {"level": values["number"], "minutes": values["number"]}
    return text.format(**values), Meaning(intent, {slot: values[slot] for slot in slots.split()})


def _commands(chance: random.Random, count: int) -> Iterator[Trial]:
    for _ in range(count):
        text, meaning = _command(chance)
        yield Trial(((f"{text}.", chance.randrange(1000)),), (meaning,))


def _halves_of_the_home(commands: Sequence[Trial]) -> Iterator[Task]:
    """Two homes that each lack what the other has, so that "on" is a near miss where only "off" was typed."""
    for half, (state, verb) in enumerate([("on", "lock"), ("off", "unlock")]):
        lists = {name: own[half::2] for name, own in _HOME["lists"].items()}
        lists["number"] = {"range": {"from": 2 - half, "to": 90, "step": 2}}
        intents = {
            name: [re.sub(r"\{1\.\.\d+:", "{number:", sentence) for sentence in _HOME["intents"][name]]
            for name in (state, verb, "lights", "dim", "timer", "call")
        }
        known = [value for own in lists.values() for value in own] + list(range(2 - half, 91, 2))
        untaught = [
            replace(trial, meanings=())
            for trial in commands
            for meaning in trial.meanings
            if (meaning.intent not in intents) + sum(each not in known for each in meaning.slots.values())
            == 1
        ]
        yield Task("one word off (synthetic)", {"intents": intents, "lists": lists}, untaught)


def _near_misses(chance: random.Random, count: int) -> Iterator[Trial]:
    for number in range(count):
        text = _NEAR_MISSES[number % len(_NEAR_MISSES)].format(**_values(chance))
        yield Trial(((text, chance.randrange(1000)),), ())


def _free_text(chance: random.Random) -> Iterator[Trial]:
    """The text itself is not judged here."""
    for sentence, intent in _OPEN_SENTENCES.items():
        for text in chance.sample(_FREE_TEXTS, 6 if intent else 4):
            meanings = (Meaning(intent, {"text": None}),) if intent else ()
            yield Trial(((sentence.format(text), chance.randrange(1000)),), meanings)


@cache
def _voice(name: str) -> Any:
    from piper_voices import Voice

    return Voice(name)


def _flite(text: str, voice: str, slowness: float) -> Samples:
    with TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        pace = f"duration_stretch={slowness}"
        subprocess.run(["flite", "-voice", voice, "--setf", pace, "-t", text, "-o", path], check=True)
        return load_audio(path)


def _synthesised(text: str, seed: int) -> Samples:
    """In one of the voices, at some pace, over a rumbling noise that is 10 to 40 dB below it."""
    chance = np.random.default_rng(seed)
    voices = _FLITE_VOICES + _PIPER_VOICES * (" " in text)  # Piper often garbles a word that is said alone.
    voice, slowness = voices[seed % len(voices)], chance.uniform(0.85, 1.25)
    speech = (
        _voice(voice).say(text, slowness=slowness)
        if voice in _PIPER_VOICES
        else _flite(text, voice, slowness)
    )
    padded = np.pad(speech, SAMPLE_RATE // 4)
    noise = np.convolve(chance.standard_normal(len(padded)), 0.9 ** np.arange(50), "same")
    noise *= speech.std() / noise.std() * 10 ** (-chance.uniform(10, 40) / 20)
    return np.asarray(0.5 * (padded + noise), np.float32)


_said = MEMORY.cache(_synthesised)
