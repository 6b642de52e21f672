"""`slu teach`"""

from pathlib import Path
from typing import Annotated

import typer

from slu._cli import options
from slu._cli.listen import Device


def teach(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", help="The folder for the recordings and the model. A later run adds to it."
        ),
    ],
    takes: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=100,
            metavar="N",
            help="How often to record each command and value. The default is the console's, at first 3.",
        ),
    ] = None,
    speaker: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who is speaking. Each speaker's takes are counted apart."),
    ] = None,
    device: Device = None,
    pause: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The silence that ends a take. The default is 2.")
    ] = None,
    effort: options.Effort = 1.0,
    jobs: options.Jobs = None,
) -> None:
    """Record your own commands, in your own words, and learn them."""
    from slu._cli.teaching import run_teaching

    raise typer.Exit(run_teaching(folder, takes, speaker, device, pause, effort, jobs))
