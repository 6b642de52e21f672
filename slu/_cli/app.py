"""The commands, and the one place where an error becomes a message and an exit status."""

import functools
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from slu._cli.console import INTERRUPTED, NOTHING_DONE, WarningPrinter, say
from slu._cli.demo import demo
from slu._cli.evaluate import evaluate
from slu._cli.learn import learn
from slu._cli.listen import listen
from slu._cli.pair import pair
from slu._cli.parse import parse
from slu._cli.report import report
from slu._cli.serve import serve
from slu._cli.teach import teach
from slu._cli.transcribe import transcribe
from slu._cli.update import forget, update
from slu._errors import SluError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"slu {version('slu')}")
        raise typer.Exit


@app.callback()
def _slu(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn spoken commands into intents and slots, offline. Teach it by typing, by recording, or both."""


def _register(command: Callable[..., None], name: str | None = None) -> None:
    @functools.wraps(command)
    def guarded(**options: Any) -> None:
        logger, printer = logging.getLogger("slu"), WarningPrinter(logging.WARNING)
        logger.addHandler(printer)
        try:
            command(**options)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would complain as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except SluError as error:
            _fail(str(error))
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except ModuleNotFoundError as error:
            _fail(
                f"this needs the full installation of slu, because the module {error.name} is not installed"
            )
        except MemoryError:
            _fail("out of memory")
        except KeyboardInterrupt:
            say("interrupted")
            raise typer.Exit(INTERRUPTED) from None
        finally:
            logger.removeHandler(printer)

    app.command(name or command.__name__)(guarded)


def _fail(message: str) -> None:
    say(f"error: {message}")
    raise typer.Exit(NOTHING_DONE)


# In the order of `slu --help`.
_register(demo)
_register(learn)
_register(update)
_register(forget)
_register(parse)
_register(evaluate)
_register(transcribe)
_register(pair)
_register(listen)
_register(serve)
_register(teach)
_register(report)
