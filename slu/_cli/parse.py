"""`slu parse`."""

from pathlib import Path
from typing import Annotated

import typer

from slu._cli import options
from slu._errors import SluError

_FREE_ON_RESUMING = ("paths", "text", "phones", "output", "resume", "jobs", "scheduler")


def parse(
    context: typer.Context,
    model: options.ModelFolder,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Audio files, folders, manifests or tables."),
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(metavar="SENTENCE", help="Parse typed text. May be repeated.")
    ] = None,
    phones: Annotated[
        list[str] | None, typer.Option(metavar="ARPABET", help="Parse a phone string. May be repeated.")
    ] = None,
    decoder: options.Decoder = None,
    min_confidence: options.MinConfidence = None,
    intents: options.Intents = None,
    alternatives: options.Alternatives = 0,
    transcript: options.Transcript = False,
    output: options.Output = None,
    resume: options.Resume = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the intent and slots of recordings or text."""
    from slu._apps.batch.parsing import TaskParser
    from slu._apps.batch.tasks import Task, gather_tasks
    from slu._cli.batch import run_and_write
    from slu._corpus.columns import slot_heading
    from slu._model.folder import current
    from slu._model.model import Model

    if not (paths or text or phones):
        raise SluError('nothing to parse: give audio files, a folder, a manifest or --text "a sentence"')
    loaded = Model.load(model)
    chosen = options.chosen_intents(intents, list(loaded.intents))
    parser = TaskParser(
        loaded,
        decoder=decoder,
        min_confidence=min_confidence,
        intents=chosen,
        alternatives=alternatives,
        transcript=transcript,
    )
    tasks = gather_tasks(paths or [])
    tasks += [Task(text=typed) for typed in text or []] + [Task(phones=typed) for typed in phones or []]
    columns = ["audio", "start", "end", "understood", "intent", *map(slot_heading, parser.slots())]
    columns += ["confidence", "text", *["transcript"] * transcript, "error"]
    if alternatives:
        columns += ["partial", "alternatives"]
    if any(task.audio is None for task in tasks):
        columns.insert(1, "input")
    recipe = {name: given for name, given in context.params.items() if name not in _FREE_ON_RESUMING}
    run_and_write(
        parser,
        tasks,
        "Parsing",
        inputs=[*(paths or []), *current(model).glob("*")],
        recipe=recipe | {"model": list(loaded._seen.values())},
        columns=columns,
        output=output,
        resume=resume,
        jobs=jobs,
        scheduler=scheduler,
    )
