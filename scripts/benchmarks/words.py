"""Measure models that were only typed, on the part of each task that nothing was tuned on.

    python scripts words CORPORA [--word-model NAME] [--rival FOLDER] [--every N] [--only TASK]

The tasks are in benchmarks/typed_speech.py, and the synthetic ones need `piper-tts` and Debian's flite.
The rival is plain Whisper followed by hassil. It needs `faster-whisper`, and weights that this command makes:

    ct2-transformers-converter --model openai/whisper-base --quantization int8 --output_dir FOLDER \\
        --copy_files tokenizer.json
"""

import argparse
import importlib
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import hassil
from threadpoolctl import threadpool_limits

from benchmarks.typed_speech import Task, tasks, two_commands, wildcards
from slu import Meaning, Model
from slu._grammar.names import tokenise
from slu._language.harmless import articles, harmless_phrases
from slu._types import SAMPLE_RATE, Samples

_WILDCARD_LANGUAGES = ("en", "es", "it")


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    """Of CPU time, on the commands."""

    def add(self, wanted: Sequence[Meaning], understand: Callable[[], Sequence[Meaning]]) -> None:
        began = time.process_time()
        found = understand()
        if not wanted:
            self.counts.update(untaught=1, obeyed=bool(found))
            return
        self.seconds += time.process_time() - began
        is_right = [_without_free_text(each) for each in found] == list(wanted)
        self.counts.update(commands=1, right=is_right, wrong=bool(found) and not is_right)

    def __str__(self) -> str:
        text = "{right} of {commands} right, {wrong} wrong; {obeyed} of {untaught} untaught obeyed"
        return f"{text.format_map(self.counts)}; {self.seconds / max(1, self.counts['commands']):.2f} s each"


def _without_free_text(meaning: Meaning) -> Meaning:
    return Meaning(meaning.intent, {slot: None if slot == "text" else v for slot, v in meaning.slots.items()})


class Rival:
    """At its quickest: 8-bit weights, a greedy search, the language given, and skip words allowed."""

    def __init__(self, folder: Path) -> None:
        whisper = importlib.import_module("faster_whisper").WhisperModel
        self._whisper = whisper(str(folder), device="cpu", compute_type="int8", cpu_threads=1)

    def transcript(self, samples: Samples, language: str) -> str:
        options = {"beam_size": 1, "temperature": 0, "without_timestamps": True}
        return "".join(each.text for each in self._whisper.transcribe(samples, language, **options)[0])

    def understand(self, intents: hassil.Intents, samples: Samples) -> list[Meaning]:
        text = self.transcript(samples, intents.language)
        words = " percent" if intents.language == "en" else ""
        found = hassil.recognize(text.replace("%", words), intents, language=intents.language)
        slots = {name: entity.value for name, entity in found.entities.items()} if found else {}
        whole = {name: int(value) if isinstance(value, float) else value for name, value in slots.items()}
        return [Meaning(found.intent.name, whole)] if found else []


def hassil_intents(template: Mapping[str, Any]) -> hassil.Intents:
    language, lists = template.get("language", "en"), template.get("lists", {})
    return hassil.Intents.from_dict(
        {
            "language": language,
            "intents": {
                name: {"data": [{"sentences": [each.strip(" .?!。") for each in own]}]}
                for name, own in template["intents"].items()
            },
            "lists": {name: {"values": own} if isinstance(own, list) else own for name, own in lists.items()},
            "skip_words": sorted(set(harmless_phrases(language)) - {*articles(language)}),
        }
    )


def understand(model: Model, samples: Samples) -> list[Meaning]:
    return [result.meaning for result in model.parse_all(samples, SAMPLE_RATE) if result.meaning]


def measure(chosen: Iterable[Task], word_model: str, rival: Rival | None, every: int) -> None:
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for task in chosen:
        model, own = task.learn(word_model), tallies[task.name]
        intents = hassil_intents(task.template)
        model.parse(task.trials[0].samples(), SAMPLE_RATE)
        for number, trial in enumerate(task.trials):
            samples = trial.samples()
            is_compared = rival and number % every == 0
            tally = Tally()
            tally.add(trial.meanings, partial(understand, model, samples))
            for name in ("slu", "slu, on the rival's clips") if is_compared and every > 1 else ("slu",):
                own[name].counts.update(tally.counts)
                own[name].seconds += tally.seconds
            if rival and is_compared:
                own["rival"].add(trial.meanings, partial(rival.understand, intents, samples))
    for name, own in tallies.items():
        print(name, *(f"  {who}: {tally}" for who, tally in own.items()), sep="\n", flush=True)


def word_errors(said: Sequence[str], written: Sequence[str]) -> int:
    row = list(range(len(written) + 1))
    for number, word in enumerate(said, start=1):
        above, row = row, [number]
        for at, other in enumerate(written):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def measure_wildcards(corpora: Path, word_model: str) -> None:
    """The free transcript is given the benefit of any doubt about where its first word ends."""
    for language in _WILDCARD_LANGUAGES:
        counts = Counter[str]()
        for task, rest in wildcards(corpora, language, tuning=False):
            result = task.learn(word_model).parse(task.trials[0].samples(), SAMPLE_RATE, transcript=True)
            counts.update(clips=1, understood=result.understood)
            if result.understood:
                said, free = rest.split(), tokenise(result.transcript or "")
                counts.update(words=len(said), held=word_errors(said, tokenise(str(result.slots["text"]))))
                counts.update(free=min(word_errors(said, free[skipped:]) for skipped in range(3)))
        held, free_rate = (counts[name] / max(1, counts["words"]) for name in ("held", "free"))
        print(
            f"wildcards, {language}: {counts['understood']} of {counts['clips']} understood; "
            f"word error rate {held:.1%}, and {free_rate:.1%} when transcribed freely"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--word-model", default="whisper-base")
    parser.add_argument("--rival", type=Path)
    parser.add_argument("--every", type=int, default=1, help="give the rival only one clip in so many")
    parser.add_argument("--only", nargs="+", default=[""], help="the tasks whose names start like these")
    options = parser.parse_args()
    logging.getLogger("slu").setLevel(logging.ERROR)
    every_task = [*tasks(options.corpora, tuning=False), two_commands()]
    rival = options.rival and Rival(options.rival)
    with threadpool_limits(1):
        for name in dict.fromkeys(task.name for task in every_task):
            if name.startswith(tuple(options.only)):
                measure(
                    (task for task in every_task if task.name == name),
                    options.word_model,
                    rival,
                    options.every,
                )
        if "wildcards".startswith(tuple(options.only)):
            measure_wildcards(options.corpora, options.word_model)
