"""Learn a home of 200 names from Home Assistant's English sentences, and parse synthetic commands with it.

    python scripts templates [--names 500] [--unrelated CORPORA/unrelated/test.jsonl]

The home is a mock with lights, covers and thermostats. All the sentences that it can use are learned: those
for these devices and for timers, and also questions, and commands for an area's fans and media players.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import home_assistant_intents
import numpy as np
import soundfile
from home_assistant.mock import DEBUG, TOKEN, debugger, mock_home
from measuring import run_slu
from piper_voices import VOICES, Voice
from threadpoolctl import threadpool_limits

import slu
from slu._apps.home_assistant.connection import TOKEN_VARIABLE
from slu._types import SAMPLE_RATE, Samples

AREAS = (
    *("Kitchen", "Living Room", "Dining Room", "Bedroom", "Guest Room", "Nursery", "Bathroom", "Office"),
    *("Hallway", "Garage", "Attic", "Basement", "Porch", "Laundry", "Library", "Workshop", "Patio", "Pantry"),
)
FLOORS = ("Upstairs", "Downstairs")
OWNERS = ("Ada", "Ben", "Cleo", "Dan", "Eve")
THINGS = {
    "light": ("Ceiling Light", "Floor Lamp", "Spots", "Strip", "Pendant", "Sconce"),
    "cover": ("Roller", "Skylight"),
    "climate": ("Radiator", "Thermostat"),
}
NAMES = {
    domain: [f"{area} {thing}" for area in AREAS for thing in things] for domain, things in THINGS.items()
}


def answers(count: int) -> dict[str, object]:
    entities = {f"{domain}.e{at}": name for domain, names in NAMES.items() for at, name in enumerate(names)}
    spare = (f"{owner}'s {name}" for owner in OWNERS for name in NAMES["light"])
    more = islice(spare, max(count - len(entities) - len(AREAS) - len(FLOORS), 0))
    entities |= {f"light.more{at}": name for at, name in enumerate(more)}
    lists: dict[str, list[tuple[Any, ...]]] = {
        "name": [(name, name, {"domain": key.partition(".")[0]}) for key, name in entities.items()],
        "area": [(name, name) for name in AREAS],
        "floor": [(name, name) for name in FLOORS],
    }
    return {
        DEBUG: debugger(home_assistant_intents.get_intents("en") or {}, lists),
        "get_config": {"language": "en"},
        "homeassistant/expose_entity/list": {
            "exposed_entities": {key: {"conversation": True} for key in entities}
        },
        "get_states": [
            {"entity_id": key, "attributes": {"friendly_name": name}} for key, name in entities.items()
        ],
        "config/entity_registry/get_entries": dict.fromkeys(entities),
        "config/device_registry/list": [],
        "config/area_registry/list": [{"name": name, "aliases": []} for name in AREAS],
        "config/floor_registry/list": [{"name": name, "aliases": []} for name in FLOORS],
    }


def commands(chance: random.Random) -> Iterator[tuple[str, slu.Meaning]]:
    while True:
        light, cover, climate = (chance.choice(names) for names in NAMES.values())
        area, level, degrees = chance.choice(AREAS), chance.randint(1, 100), chance.randint(15, 28)
        for text, intent, slots in (
            (f"Turn on the {light}", "HassTurnOn", {"name": light}),
            (f"Switch the {light} off", "HassTurnOff", {"name": light}),
            (f"Turn off the lights in the {area}", "HassTurnOff", {"area": area, "domain": "light"}),
            (
                f"Set the {light} brightness to {level} percent",
                "HassLightSet",
                {"name": light, "brightness": level},
            ),
            (f"Close the {cover}", "HassTurnOff", {"name": cover}),
            (f"Set the {cover} to {level} percent", "HassSetPosition", {"name": cover, "position": level}),
            (
                f"Set the {area} temperature to {degrees} degrees",
                "HassClimateSetTemperature",
                {"area": area, "temperature": degrees},
            ),
            (f"What is the temperature of the {climate}", "HassClimateGetTemperature", {"name": climate}),
            (f"Set a timer for {level} minutes", "HassStartTimer", {"minutes": level}),
            (f"Add {degrees} seconds to the timer", "HassIncreaseTimer", {"seconds": degrees}),
        ):
            yield text, slu.Meaning(intent, slots)  # type: ignore[arg-type]


def parse_all(model: slu.Model, clips: list[Samples]) -> list[slu.Result]:
    with threadpool_limits(1):
        model.parse(clips[0], SAMPLE_RATE)
        began = time.process_time()
        results = [model.parse(clip, SAMPLE_RATE) for clip in clips]
    share = (time.process_time() - began) * SAMPLE_RATE / sum(map(len, clips))
    print(f"parse: {share:.3f} of real time, on one core")
    return results


def measure(folder: Path, names: int, count: int, unrelated: Path | None) -> None:
    model, environment = folder / "model", os.environ | {TOKEN_VARIABLE: TOKEN}
    with mock_home(answers(names)) as url:
        print("learn:", run_slu("learn", "--home-assistant", url, "-o", model, environment=environment))
    if not count:
        return
    chance = random.Random(0)
    said = list(islice(commands(chance), count))
    voices = [Voice(name) for name in VOICES[:2]]
    clips = [
        np.pad(chance.choice(voices).say(f"{text}.") * np.float32(0.5), SAMPLE_RATE // 4) for text, _ in said
    ]
    (folder / "clips").mkdir()
    for at, clip in enumerate(clips):
        soundfile.write(folder / "clips" / f"{at}.wav", clip, SAMPLE_RATE)
    print(f"slu parse, {count} clips:", run_slu("parse", model, folder / "clips", "--jobs", 1))
    results = parse_all(slu.Model.load(model), clips)
    missed = [
        (text, result)
        for (text, meaning), result in zip(said, results, strict=True)
        if result.meaning != meaning
    ]
    wrong = sum(result.understood for _, result in missed)
    print(f"synthetic commands: {count - len(missed)} right, {len(missed) - wrong} rejected, {wrong} wrong")
    for text, result in missed:
        print(f"  {text!r}: {result.meaning} at {result.confidence:.2f}")
    if unrelated:
        lines = run_slu("parse", model, unrelated, "--jobs", 1).stdout.splitlines()
        accepted = sum(bool(json.loads(line)["intent"]) for line in lines)
        print(f"unrelated speech: {accepted} of {len(lines)} accepted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--names", type=int, default=200, help="from 200 to 740")
    parser.add_argument("--commands", type=int, default=60)
    parser.add_argument("--unrelated", type=Path, help="a manifest of speech that is no command")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), options.names, options.commands, options.unrelated)
