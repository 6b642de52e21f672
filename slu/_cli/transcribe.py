"""`slu transcribe`."""

from pathlib import Path
from typing import Annotated

import typer

from slu._cli import options


def transcribe(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Audio files, folders, manifests or tables.")
    ],
    output: options.Output = None,
    resume: options.Resume = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the phones that PocketSphinx hears, with their times."""
    from slu._apps.batch.tasks import gather_tasks
    from slu._apps.batch.transcription import transcribe_task
    from slu._cli.batch import run_and_write

    run_and_write(
        transcribe_task,
        gather_tasks(paths),
        "Transcribing",
        inputs=paths,
        recipe={},
        columns=["audio", "start", "end", "phones", "error"],
        output=output,
        resume=resume,
        jobs=jobs,
        scheduler=scheduler,
    )
