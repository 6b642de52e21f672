"""`slu update` and `slu forget`."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slu._cli import options
from slu._cli.console import SOME_FAILED, printable
from slu._cli.summary import print_summary
from slu._errors import SluError
from slu._meaning import Value

if TYPE_CHECKING:
    from slu._model.model import Model


def update(
    model: options.ModelFolder,
    sources: options.Sources = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="MODEL", help="Write here, and leave MODEL as it is."),
    ] = None,
    home_assistant: options.HomeAssistant = None,
    word_model: options.WordModel = None,
    min_confidence: Annotated[
        list[str] | None,
        typer.Option(
            metavar="INTENT=X",
            help="Store a higher threshold for one intent, or for an intent with certain values, "
            "as in 'open(what: gate)=0.9'. May be repeated.",
        ),
    ] = None,
    skip_bad: options.SkipBad = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the model that -o names even if it was taught or edited.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Add commands, values, speakers or corrections to a model, without its earlier audio."""
    from slu._apps import learning
    from slu._cli.sources import read_sources
    from slu._model.model import Model
    from slu._model.storage import changing
    from slu._progress import showing_progress

    folder, thresholds = output or model, dict(map(_threshold, min_confidence or ()))
    is_learning = bool(sources or home_assistant or word_model)
    with changing(folder, force or folder.resolve() == model.resolve()), showing_progress():
        updated = earlier = Model.load(model)
        given = read_sources(
            sources or [],
            home_assistant,
            earlier._parts.settings.language,
            skip_bad=skip_bad,
            may_be_empty=bool(word_model or thresholds),
        )
        if is_learning:
            updated = learning.update(
                earlier,
                given.examples,
                templates=given.templates,
                word_model=word_model,
                jobs=jobs,
                scheduler=scheduler,
            )
        if thresholds:
            updated = updated._with_thresholds(thresholds)
        updated.save(folder, force=force)
    if is_learning:
        print_summary(updated.summary, folder)
    for intent, threshold in thresholds.items():
        print(printable(f"{intent} now needs a confidence of at least {threshold:g}."))
    sure = {id(example) for example in given.examples if len(set(example.meanings)) <= 1}
    failed = [
        record.example.source
        for record in updated._parts.alignments
        if id(record.example) in sure and (record.problem or (record.example.meanings and not record.meaning))
    ]
    for source in failed:
        logging.getLogger("slu").error("%s: this example did not take effect", source)
    if given.left_out or failed:
        raise typer.Exit(SOME_FAILED)


def _threshold(written: str) -> tuple[str, float]:
    intent, _, number = written.rpartition("=")
    with suppress(ValueError):
        if intent:
            return intent, float(number)
    raise SluError(f"--min-confidence takes INTENT=X here, such as unlock=0.9, not {written!r}")


def forget(
    model: options.ModelFolder,
    intent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Forget this command. May be repeated.")
    ] = None,
    value: Annotated[
        list[str] | None, typer.Option(metavar="SLOT=VALUE", help="Forget this value. May be repeated.")
    ] = None,
    speaker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Forget this speaker's voice. Their commands stay."),
    ] = None,
) -> None:
    """Take an intent, a value or a speaker out of a model."""
    from slu._model.model import Model
    from slu._model.storage import changing

    if not (intent or value or speaker):
        raise SluError("say what to forget: --intent NAME, --value SLOT=VALUE or --speaker NAME")
    with changing(model):
        left = Model.load(model)
        for name in speaker or ():
            left = left.forget(speaker=name)
        for written in value or ():
            left = left.forget(value=_slot_and_value(left, written))
        for name in intent or ():
            left = left.forget(intent=name)
        left.save(model)
    print(printable(f"Forgot {', '.join([*(intent or ()), *(value or ()), *(speaker or ())])}."))


def _slot_and_value(model: "Model", written: str) -> tuple[str, Value]:
    """`12` is the text "12" if the slot has that value, and otherwise the number."""
    from slu._grammar.meanings import forms_of

    slots = [slot for slot in model._decoders.slots if written.startswith(f"{slot}=")]
    if not slots:
        known = ", ".join(model._decoders.slots) or "none"
        raise SluError(f"--value takes SLOT=VALUE, not {written!r}; the model's slots are {known}")
    slot = max(slots, key=len)
    text = written.removeprefix(f"{slot}=")
    if (slot, json.dumps(text, ensure_ascii=False)) in forms_of(model._decoders.graph, 1):
        return slot, text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return slot, text
    return slot, text if isinstance(value, list | dict) else value
