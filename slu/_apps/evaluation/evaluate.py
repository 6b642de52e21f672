"""A model run over gold examples."""

import logging
import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

from slu._apps.batch.parsing import TaskParser
from slu._apps.batch.run import guarded
from slu._apps.batch.tasks import Task
from slu._apps.evaluation.scores import Scores, score
from slu._corpus.checks import check_utterance
from slu._corpus.problems import Problems
from slu._corpus.reading import read_all
from slu._corpus.slips import likeness
from slu._errors import SluError
from slu._example import Example
from slu._grammar.graph import CloseSlots
from slu._meaning import Meaning, value_key
from slu._model.model import Model
from slu._progress import track
from slu._result import Result
from slu._workers.mapping import CRASHED, map_in_order

_log = logging.getLogger("slu")


def evaluate(
    model: Model,
    examples: Iterable[Example] | str | os.PathLike[str],
    *,
    decoder: str | None = None,
    min_confidence: float | None = None,
    intents: Collection[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Scores:
    """Parse gold examples, or the file or folder that holds them, and count what was right.

    Each example has its one right meaning, or none if it is no command. One that cannot be read is
    reported before parsing starts, and counted in `failed`.
    """
    gold = read_all([examples], split="test") if isinstance(examples, str | os.PathLike) else list(examples)
    meanings = gold_meanings(gold)
    results = parse_examples(
        model,
        gold,
        decoder=decoder,
        min_confidence=min_confidence,
        intents=intents,
        jobs=jobs,
        scheduler=scheduler,
    )
    return score(meanings, results)


def gold_meanings(examples: Sequence[Example]) -> list[Meaning | None]:
    if not examples:
        raise SluError("there are no examples to evaluate on")
    problems = Problems()
    for number, example in enumerate(examples, 1):
        if (count := len(set(example.meanings))) > 1:
            place = example.source or f"example {number}"
            problems.add(place, f"has {count} meanings; a gold example has the right one, or none")
    problems.raise_if_any()
    return [example.meanings[0] if example.meanings else None for example in examples]


def parse_examples(
    model: Model,
    examples: Sequence[Example],
    *,
    decoder: str | None = None,
    min_confidence: float | None = None,
    intents: Collection[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """One result for each example, however long it is."""
    parser = TaskParser(model, decoder=decoder, min_confidence=min_confidence, intents=intents)
    _warn_of_training_examples(model, examples)
    _warn_of_unknown_slots(parser, examples)
    _warn_of_other_spellings(model, examples)
    tasks = [_checked_task(example) for example in track(examples, "Checking examples", len(examples))]
    if all(task.path is None for task in tasks):
        jobs = jobs or 1  # text parses faster than it can be sent to a worker
    results = map_in_order(
        partial(guarded, parser.parse),
        tasks,
        jobs=jobs,
        scheduler=scheduler,
        on_crash=lambda task: Result(audio=task.audio, start=task.start, end=task.end, error=CRASHED),
    )
    parsed = list(track(results, "Parsing", len(tasks)))
    for example, task, result in zip(examples, tasks, parsed, strict=True):
        if result.error != task.error:
            _log.warning("%s: %s", example.source or result.audio, result.error)
    return parsed


def _checked_task(example: Example) -> Task:
    try:
        check_utterance(example)
    except SluError as error:
        _log.warning(
            "%s", error if example.source in ("", str(example.audio)) else f"{example.source}: {error}"
        )
        cause = str(error).removeprefix(f"{example.audio}: ")
        return Task(
            audio=None if example.audio is None else str(example.audio),
            start=example.start,
            end=example.end,
            error=cause,
        )
    return Task.of(example)


def _warn_of_training_examples(model: Model, examples: Sequence[Example]) -> None:
    def identity(example: Example) -> object:
        clip = example.audio and os.path.realpath(example.audio)
        return clip, example.start or 0, example.end, example.text, example.phones

    learned = set()
    with suppress(SluError):  # Parsing does not need the alignments to be whole.
        learned = {identity(record.example) for record in model._parts.alignments}
    seen = [example for example in examples if identity(example) in learned]
    # Two people may well type the same sentence, but never record the same clip.
    if any(example.audio for example in seen) or 2 * len(seen) > len(examples):
        _log.warning(
            "the model learned from %s of these %s examples, so the figures flatter it",
            f"{len(seen):,}",
            f"{len(examples):,}",
        )


def _warn_of_unknown_slots(parser: TaskParser, examples: Sequence[Example]) -> None:
    """A stray or misspelled column would otherwise just score 0."""
    slots = {slot for example in examples for meaning in example.meanings for slot in meaning.slots}
    if unknown := sorted(slots.difference(parser.slots())):
        _log.warning("the model has no slot called %s", ", ".join(map(repr, unknown)))


def _warn_of_other_spellings(model: Model, examples: Sequence[Example]) -> None:
    """Gold that was saved by another program than the training examples may have "40" for 40."""
    meanings = [meaning for example in examples for meaning in example.meanings]
    events = (event for arc in model._decoders.graph.arcs for event in arc.events)
    values = [event.value for event in events if isinstance(event, CloseSlots)]
    for what, learned, gold in (
        ("intent", model.intents, [meaning.intent for meaning in meanings]),
        ("value", values, [value for meaning in meanings for value in meaning.slots.values()]),
    ):
        known = set(map(value_key, learned))
        twins = {likeness(spelling): spelling for spelling in sorted(known)}
        for spelling in sorted(set(map(value_key, gold)) - known):
            if twin := twins.get(likeness(spelling)):
                _log.warning(
                    "the gold %s %s is not the model's %s, so it never matches", what, spelling, twin
                )
                break
