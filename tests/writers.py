"""Programs that change one model at the same time. Each runs in a process of its own, until it is killed."""

import os
import sys

from typer.testing import CliRunner

from slu._cli.app import app


def note(log, line):
    with log.open("a") as file:
        file.write(f"{line}\n")


def run_commands(commands, log):
    """The log names each command as it starts, and again if it succeeds."""
    for name, words in commands:
        note(log, f"began {name}")
        run = CliRunner().invoke(app, list(map(str, words)))
        note(log, f"done {name}" if run.exit_code == 0 else f"failed {name} {run.output!r}")


def serve(folder, port):
    sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    app(["serve", str(folder), "--port", str(port)])
