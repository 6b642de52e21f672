"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `slu learn` wrote.")]
Decoder = Annotated[
    str | None,
    typer.Option(
        metavar="adapted|pocketsphinx",
        help="The search: slu's own (adapted, the default), or PocketSphinx on the model's grammar.",
    ),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(
        min=0, max=1, metavar="X", help="Refuse a reading under this confidence. The default is 0.5."
    ),
]
Intents = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="Accept only these intents. Put commas between them."),
]
Alternatives = Annotated[int, typer.Option(min=0, metavar="N", help="Also give the N next best meanings.")]
Transcript = Annotated[
    bool, typer.Option("--transcript", help="Also give what was said, whether or not it was understood.")
]
WordModel = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FOLDER|none",
        help="The Whisper that hears typed words: whisper-tiny, whisper-base or whisper-small. "
        "A new model gets whisper-base by default.",
    ),
]
Effort = Annotated[
    float,
    typer.Option(
        min=0.1,
        max=10,
        metavar="X",
        help="Scale the number of noisy copies of each recording. Less is quicker, and more suits noise.",
    ),
]
Sources = Annotated[
    list[Path] | None,
    typer.Argument(metavar="SOURCE...", help="Templates, or examples as manifests, tables or folders."),
]
HomeAssistant = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Take this home's sentences and names. The token is read from SLU_HOME_ASSISTANT_TOKEN.",
    ),
]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Leave out clips that cannot be read, instead of stopping.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, metavar="N", help="The number of worker processes. The default is one a core."
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler has this address."),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write the results to this .jsonl, .csv or .tsv file."
    ),
]
Resume = Annotated[bool, typer.Option("--resume", help="Keep the results in FILE, and do only the rest.")]


def chosen_intents(options: list[str] | None, known: tuple[str, ...] | list[str]) -> list[str] | None:
    """What `--intents` names. An intent whose own name has a comma stays whole."""
    if not options:
        return None
    return [name for option in options for name in ([option] if option in known else _split(option))]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
