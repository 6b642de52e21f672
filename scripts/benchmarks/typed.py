"""Time and memory of learning from made-up typed examples."""

import argparse
import random
import resource
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import slu
from slu import Example, Meaning, Model

_SYLLABLES = [onset + vowel for onset in "bdfgklmnprstvz" for vowel in "aeiou"]
_PHRASINGS = {
    "on": ("turn on the {name}", "switch the {name} on", "turn on the {name} in the {room}"),
    "off": ("turn off the {name}", "switch the {name} off", "shut down the {name} in the {room}"),
    "dim": ("dim the {name} to {level} percent", "set the {room} {name} to {level}"),
    "ask": ("is the {name} on", "what is the state of the {name}"),
}
_ROOMS = ("kitchen", "attic", "living room", "garage", "study", "back porch")
_TESTED = 300
_WORKLOADS = {
    "values": "SIZE names of one to three words, each in two examples",
    "labels": "the same, with values that are codes for the names",
    "examples": "SIZE examples of 500 names",
    "ambiguous": "the same, each with a wrong meaning beside the right one",
}


def made_up_names(count: int, rng: random.Random) -> list[str]:
    words = rng.sample(["".join(parts) for parts in product(_SYLLABLES, repeat=3)], count)
    names: dict[str, None] = {}
    while len(names) < count:
        names[" ".join(rng.sample(words, rng.randint(1, 3)))] = None
    return list(names)


def command(name: str, value: str, rng: random.Random) -> tuple[str, Meaning]:
    intent = rng.choice(list(_PHRASINGS))
    phrasing = rng.choice(_PHRASINGS[intent])
    others: dict[str, str | int] = {"room": rng.choice(_ROOMS), "level": rng.randint(0, 100)}
    slots = {slot: said for slot, said in others.items() if f"{{{slot}}}" in phrasing}
    return phrasing.format(name=name, **others), Meaning(intent, {"name": value, **slots})


def make_examples(workload: str, size: int) -> tuple[list[Example], list[tuple[str, Meaning]]]:
    """To learn from, and new commands to test on."""
    rng = random.Random(0)
    is_by_value = workload in ("values", "labels")
    names = made_up_names(size if is_by_value else 500, rng)
    values = {name: f"id{number}" if workload == "labels" else name for number, name in enumerate(names)}

    def commands(said: Sequence[str]) -> list[tuple[str, Meaning]]:
        return [command(name, values[name], rng) for name in said]

    taught = commands(names * 2 if is_by_value else rng.choices(names, k=size))
    wrong = [[meaning for _, meaning in commands(rng.choices(names))] for _ in taught]
    examples = [
        Example(
            text=text, meanings=tuple(rng.sample([right, *other], 2)) if workload == "ambiguous" else (right,)
        )
        for (text, right), other in zip(taught, wrong, strict=True)
    ]
    return examples, commands(rng.choices(names, k=_TESTED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=_WORKLOADS, help="; ".join(map(": ".join, _WORKLOADS.items())))
    parser.add_argument("size", type=int)
    arguments = parser.parse_args()
    examples, tests = make_examples(arguments.workload, arguments.size)

    with TemporaryDirectory() as folder:
        started = time.process_time()
        slu.learn(examples).save(Path(folder, "model"))
        learned = time.process_time()
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        model = Model.load(Path(folder, "model"))
        model.parse_text(tests[0][0])
    loaded = time.process_time()
    right = sum(model.parse_text(text).meaning == meaning for text, meaning in tests)
    each = (time.process_time() - loaded) / len(tests)
    print(f"{len(examples):,} examples learned in {learned - started:.1f} s of CPU and {megabytes:.0f} MB")
    print(f"loaded in {loaded - learned:.1f} s; {right} of {len(tests)} right, in {1000 * each:.1f} ms each")
