"""`--actions` and `--dry-run`, which `listen` and `serve` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slu._cli.console import say
from slu._errors import SluError

if TYPE_CHECKING:
    from slu._model.model import Model
    from slu._result import Result

ActionsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Run the programs, webhooks and MQTT messages that this file names."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what each action would do, and do nothing.")]


@contextmanager
def acting(path: Path | None, dry_run: bool, model: "Model | None") -> Iterator[Callable[["Result"], None]]:
    """Gives the function that starts a result's actions."""
    if path is None:
        if dry_run:
            raise SluError("--dry-run needs --actions FILE")
        yield lambda _: None
        return

    from slu._apps.actions.dispatcher import Dispatcher
    from slu._apps.actions.reading import read_actions
    from slu._apps.batch.parsing import TaskParser

    actions = read_actions(path, model.intents, TaskParser(model).slots()) if model else read_actions(path)
    with Dispatcher(actions, say if dry_run else None) as dispatcher:
        yield dispatcher.act
