"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `slu learn` wrote.")]
Decoder = Annotated[
    str | None,
    typer.Option(
        metavar="adapted|pocketsphinx",
        help="The second pass. By default the adapted one, if the model has it.",
    ),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(min=0, max=1, metavar="X", help="Reject parses under this confidence. By default 0.5."),
]
Intents = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="Accept only these intents. Separate them by commas, or repeat it."),
]
Alternatives = Annotated[int, typer.Option(min=0, metavar="N", help="Also give the N next best meanings.")]
Transcript = Annotated[
    bool, typer.Option("--transcript", help="Also give what was said, whether or not it was understood.")
]
WordModel = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FOLDER|none",
        help="What hears typed words: whisper-tiny, whisper-base (the default) or whisper-small.",
    ),
]
Effort = Annotated[
    float, typer.Option(min=0.1, max=10, metavar="X", help="Scale the noisy copies made of each recording.")
]
Sources = Annotated[
    list[Path] | None,
    typer.Argument(metavar="SOURCE...", help="Examples (manifests, tables, folders) or template files."),
]
HomeAssistant = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="Take sentences and names from it. The token is in SLU_HOME_ASSISTANT_TOKEN."
    ),
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Leave out clips that cannot be read, instead of stopping.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Worker processes. By default one for each core."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write results here: JSON Lines, or .csv or .tsv."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Keep the results in FILE, and do only the rest.")]


def chosen_intents(options: list[str] | None, known: tuple[str, ...] | list[str]) -> list[str] | None:
    """What `--intents` names. An intent whose own name has a comma stays whole."""
    if not options:
        return None
    return [name for option in options for name in ([option] if option in known else _split(option))]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
