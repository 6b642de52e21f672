"""Synthesise the demo corpus, a small smart home.

pip install piper-tts huggingface_hub
python scripts make-demo audio
"""

import argparse
import json
import random
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from slu._meaning import Meaning, Value
from slu._types import SAMPLE_RATE

if TYPE_CHECKING:  # The tests read the sentences without Piper.
    from piper_voices import Voice

VALUES: dict[str, dict[str, Value]] = {
    "room": {room: room for room in ("kitchen", "bedroom", "living room", "garage", "office")},
    "state": {"on": "on", "off": "off"},
    "degrees": {"twelve": 12, "sixteen": 16, "nineteen": 19, "twenty two": 22},
    "genre": {genre: genre for genre in ("jazz", "classical", "reggae", "country")},
    "position": {"open": "open", "close": "closed"},
}
PHRASINGS = {
    "light": [
        "turn {state} the {room} light",
        "switch the {room} light {state}",
        "lights {state} in the {room}",
    ],
    "heat": ["heat the {room} to {degrees} degrees", "make it {degrees} degrees in the {room}"],
    "play": ["play some {genre}", "play some {genre} in the {room}", "I want to hear {genre} in the {room}"],
    "blinds": ["{position} the blinds in the {room}", "{position} the {room} blinds"],
    "stop": ["stop the music", "be quiet"],
}
ENDINGS = ("", " please")
TRAINING_CLIPS = {"light": 50, "heat": 48, "play": 48, "blinds": 28, "stop": 16}
TEST_CLIPS = {"light": 10, "heat": 9, "play": 9, "blinds": 5, "stop": 1}
CHATTER = [
    "did you remember to buy milk",
    "my sister is coming on Thursday",
    "that was a very long meeting",
    "I think it might rain tomorrow",
    "where did I leave my keys",
    "the neighbours have a new dog",
    "we should leave before eight",
    "this soup needs more salt",
    "nobody told me about the parcel",
    "how was your day at school",
    "the train was late again",
    "her birthday is in March",
    "have you seen my glasses",
    "I never finished that book",
    "somebody ate the last biscuit",
    "what a beautiful morning",
]
TEST_CHATTER = 6
DISTRACTORS = (0, 1, 1, 2)
"""Wrong candidates in a context; one of these is drawn."""
UNEXPLAINED_SHARE = 0.04
"""Commands whose context lacks the right meaning."""
VOICE_SHARES = (2, 2, 1)
PAUSE_SAMPLES = SAMPLE_RATE // 5


@dataclass(frozen=True)
class Sentence:
    text: str
    meaning: Meaning | None


def sentences_of(intent: str) -> list[Sentence]:
    """Every way to say every meaning of an intent."""
    sentences = []
    for phrasing, ending in product(PHRASINGS[intent], ENDINGS):
        slots = [slot for _, slot, _, _ in Formatter().parse(phrasing) if slot]
        for words in product(*(VALUES[slot] for slot in slots)):
            said = dict(zip(slots, words, strict=True))
            meaning = Meaning(intent, {slot: VALUES[slot][said[slot]] for slot in sorted(slots)})
            sentences.append(Sentence(phrasing.format(**said) + ending, meaning))
    return sentences


def split(rng: random.Random) -> tuple[list[Sentence], list[Sentence]]:
    """Training and test sentences, with none in common."""
    chatter = [Sentence(text, None) for text in CHATTER]
    training, test = chatter[TEST_CHATTER:], chatter[:TEST_CHATTER]
    for intent, wanted in TRAINING_CLIPS.items():
        sentences = sentences_of(intent)
        rng.shuffle(sentences)
        test += sentences[: TEST_CLIPS[intent]]
        rest = sentences[TEST_CLIPS[intent] :]
        training += [rest[index % len(rest)] for index in range(wanted)]
    rng.shuffle(training)
    rng.shuffle(test)
    return training, test


def context(truth: Meaning | None, others: list[Meaning], rng: random.Random) -> list[Meaning]:
    """What else happened in the house at about that time, and usually what was asked for."""
    if truth is None:
        return []
    wrong = [meaning for meaning in others if meaning != truth]
    if rng.random() < UNEXPLAINED_SHARE:
        return [rng.choice(wrong)]
    meanings = list(dict.fromkeys([truth, *rng.sample(wrong, rng.choice(DISTRACTORS))]))
    rng.shuffle(meanings)
    return meanings


def record(text: str, path: Path, voices: list["Voice"], rng: random.Random) -> None:
    (voice,) = rng.choices(voices, VOICE_SHARES)
    speech = voice.say(f"{text[0].upper()}{text[1:]}.", slowness=rng.uniform(0.95, 1.2))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.pad(speech / 2, PAUSE_SAMPLES), SAMPLE_RATE, format="OGG", subtype="OPUS")


def main() -> None:
    from piper_voices import VOICES, Voice

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rng = random.Random(0)
    voices = [Voice(name) for name in VOICES]
    training, test = split(rng)
    events = [sentence.meaning for sentence in training if sentence.meaning]

    for name, sentences in ("train", training), ("test", test):
        lines = []
        for number, sentence in enumerate(sentences):
            clip = f"{name}/{number:03}.ogg"
            record(sentence.text, folder / clip, voices, rng)
            gold = [sentence.meaning] if sentence.meaning else []
            meanings = gold if name == "test" else context(sentence.meaning, events, rng)
            line = {"audio": clip, "meanings": [meaning.to_json() for meaning in meanings]}
            lines.append(json.dumps(line | {"sentence": sentence.text} if name == "test" else line) + "\n")
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
