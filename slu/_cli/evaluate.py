"""`slu evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slu._cli import options
from slu._cli.console import NOTHING_DONE, SOME_FAILED, counted, printable

if TYPE_CHECKING:
    from slu._apps.evaluation.scores import Scores
    from slu._example import Example
    from slu._meaning import Meaning
    from slu._result import Result


def evaluate(
    model: options.ModelFolder,
    gold: Annotated[
        list[Path], typer.Argument(metavar="GOLD...", help="Examples with their one right meaning, or none.")
    ],
    decoder: options.Decoder = None,
    min_confidence: options.MinConfidence = None,
    intents: options.Intents = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object, with rates as fractions.")
    ] = False,
    errors: Annotated[
        bool, typer.Option("--errors", help="Also list each error, the most confident first.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure a model on examples whose meaning is known."""
    from slu._apps.evaluation.evaluate import gold_meanings, parse_examples
    from slu._apps.evaluation.scores import fault, score
    from slu._corpus.reading import read_all
    from slu._model.model import Model
    from slu._progress import showing_progress

    loaded = Model.load(model)
    with showing_progress():
        examples = read_all(gold, split="test")
        meanings = gold_meanings(examples)
        results = parse_examples(
            loaded,
            examples,
            decoder=decoder,
            min_confidence=min_confidence,
            intents=options.chosen_intents(intents, list(loaded.intents)),
            jobs=jobs,
            scheduler=scheduler,
        )
    scores = score(meanings, results)
    cases = zip(map(fault, meanings, results), examples, results, strict=True) if errors else ()
    wrong = sorted((case for case in cases if case[0]), key=lambda case: -(case[2].confidence or 0))
    if as_json:
        listed = {"errors": [_error_json(*case) for case in wrong]} if errors else {}
        print(json.dumps(scores.to_json() | listed))
    else:
        print("".join(_error_text(*case) for case in wrong) + describe_scores(scores))
    if scores.failed:
        raise typer.Exit(NOTHING_DONE if scores.failed == scores.examples else SOME_FAILED)


def _error_json(kind: str | None, example: "Example", result: "Result") -> dict[str, Any]:
    from slu._apps.batch.tasks import Task

    gold = example.meanings[0].to_json() if example.meanings else None
    fields = {"kind": kind, "source": example.source, **Task.of(example).origin()}
    return fields | {"gold": gold, "result": result.to_json()}


def _error_text(kind: str | None, example: "Example", result: "Result") -> str:
    utterance = str(example.audio or example.text or example.phones)
    heard = result.error or f"{_written(result.meaning, 'nothing')} ({result.confidence or 0:.2f})"
    lines = [
        f"{': '.join(dict.fromkeys([example.source, utterance]))}: {kind}",
        f"  said        {_written(next(iter(example.meanings), None), 'no command')}",
        f"  understood  {heard}",
    ]
    return "\n".join(map(printable, lines)) + "\n\n"


def _written(meaning: "Meaning | None", otherwise: str) -> str:
    """Values as JSON, so that "12" and 12 look different."""
    from slu._meaning import value_key

    if meaning is None:
        return otherwise
    slots = ", ".join(f"{slot}: {value_key(value)}" for slot, value in sorted(meaning.slots.items()))
    return f"{meaning.intent}({slots})"


def describe_scores(scores: "Scores") -> str:
    rates = {
        "Exact match": scores.exact,
        "Precision": scores.precision,
        "Recall": scores.recall,
        "F1": scores.f1,
        "Intent accuracy": scores.intent_accuracy,
        "Slot error rate": scores.slot_error_rate,
        "False accept rate": scores.false_accept_rate,
    }
    lines = [f"{name:<18}{'n/a' if rate is None else f'{rate:.1%}':>7}" for name, rate in rates.items()]
    counts = f"{counted(scores.examples, 'example')}, {counted(scores.commands, 'command')}"
    failed = f", {scores.failed:,} could not be read" if scores.failed else ""
    return "\n".join(
        [*lines, "", f"{counts}: {scores.understood:,} understood, {scores.right:,} right{failed}"]
    )
