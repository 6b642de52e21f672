"""`slu learn`."""

from pathlib import Path
from typing import Annotated

import typer

from slu._cli import options
from slu._cli.console import SOME_FAILED
from slu._cli.summary import print_summary


def learn(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    sources: options.Sources = None,
    language: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", help="The language of typed words and numbers, such as de. The default is en."
        ),
    ] = None,
    home_assistant: options.HomeAssistant = None,
    match: Annotated[
        str,
        typer.Option(
            metavar="sound|phones", help="Learn from the sound, or only from PocketSphinx's phones."
        ),
    ] = "sound",
    learner: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The default is alignment. The online learners are network, word-order and bayes.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FOLDER|none",
            help="What turns sound into features. The default is whisper-tiny; none needs no download.",
        ),
    ] = None,
    word_model: options.WordModel = None,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="The same examples and seed give the same model.")
    ] = 0,
    effort: options.Effort = 1.0,
    passes: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="How many times an online learner sees the examples."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Let the online learner in MODEL go on with these examples.")
    ] = False,
    skip_bad: options.SkipBad = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a model even if it was taught or edited.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Make a model from typed sentences, from recordings with their meanings, or from both."""
    from slu._apps import learning
    from slu._cli.sources import read_sources
    from slu._model.model import Model
    from slu._model.storage import changing
    from slu._progress import showing_progress

    with changing(output, force or resume), showing_progress():
        earlier = Model.load(output) if resume else None
        given = read_sources(sources or [], home_assistant, language, skip_bad=skip_bad)
        model = learning.learn(
            given.examples,
            templates=given.templates,
            language=language,
            match=match,
            learner=learner,
            encoder=encoder,
            word_model=word_model,
            seed=seed,
            effort=effort,
            jobs=jobs,
            scheduler=scheduler,
            passes=passes,
            resume=earlier,
        )
        model.save(output, force=force)
    print_summary(model.summary, output)
    if given.left_out:
        raise typer.Exit(SOME_FAILED)
