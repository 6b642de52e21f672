"""`slu report`"""

from pathlib import Path
from typing import Annotated

import typer

from slu._cli import options
from slu._cli.console import SOME_FAILED, say
from slu._errors import SluError


def report(
    model: options.ModelFolder,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    gold: Annotated[
        Path | None, typer.Argument(metavar="[GOLD]", help="Examples with their one right meaning, or none.")
    ] = None,
    no_audio: Annotated[
        bool, typer.Option("--no-audio", help="Leave out all excerpts and spectrograms.")
    ] = False,
    decoder: options.Decoder = None,
    min_confidence: options.MinConfidence = None,
    jobs: options.Jobs = None,
) -> None:
    """Show what a model learned, and where it goes wrong, in one web page."""
    from slu._apps.report.page import write_page
    from slu._apps.report.trial import run_trial
    from slu._corpus.reading import read_all
    from slu._files import write_atomically
    from slu._model.model import Model
    from slu._progress import showing_progress

    if output.is_dir() or (output.is_file() and output.suffix.lower() not in (".html", ".htm")):
        raise SluError(f"{output}: this is no web page, so it will not be replaced; name a FILE.html")
    loaded = Model.load(model)
    with showing_progress():
        trial = None
        if gold is not None:
            examples = read_all([gold], split="test")
            trial = run_trial(loaded, examples, decoder=decoder, min_confidence=min_confidence, jobs=jobs)
        page = write_page(loaded, model.resolve().name, trial, audio=not no_audio)
    # A file's name need not be valid Unicode.
    data = page.encode(errors="replace")
    write_atomically(output, data)
    say(f"Wrote {output} ({len(data) / 1e6:.1f} MB). Open it in a browser.")
    if trial and trial.scores.failed:
        raise typer.Exit(SOME_FAILED)
