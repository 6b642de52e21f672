"""What `parse` and `transcribe` share: a batch's records go to a terminal, a pipe or a file."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import typer

from slu._apps.batch.result_file import ResultFile, json_line
from slu._apps.batch.run import Record, Work, key_of, run_batch
from slu._apps.batch.tasks import Task
from slu._cli.console import NOTHING_DONE, SOME_FAILED, counted, refuse_to_overwrite, say
from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._files import write_atomically
from slu._progress import showing_progress


def run_and_write(
    work: Work,
    tasks: Sequence[Task],
    description: str,
    *,
    inputs: Sequence[Path],
    recipe: Mapping[str, object],
    columns: Sequence[str],
    output: Path | None,
    resume: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Write each record as it arrives, then exit with 1 if some inputs failed and 2 if all did.

    `recipe` is all that decides a result besides its input. A run can be resumed only with the same recipe.
    """
    if resume and output is None:
        raise SluError("--resume needs the file to go on with: give -o FILE")
    if all(task.path is None for task in tasks) and scheduler is None:
        jobs = 1
    file = None if output is None else _result_file(output, columns, tasks, inputs, resume)
    done = file.earlier if file else []
    if output and done:
        _check_recipe(output, recipe)
    count, failures = len(done), file.earlier_failures if file else 0
    on_terminal = file is None and sys.stdout.isatty()
    encode: Callable[[Record], bytes] = file.encode if file else json_line
    if on_terminal:
        from slu._cli.result_table import ResultTable  # Rich is slow to import.

        table = ResultTable(tasks, parsed="understood" in columns)

    with ExitStack() as stack:
        if sys.stderr.isatty() and not on_terminal:  # There, the rows themselves show the progress.
            stack.enter_context(showing_progress())
        stream: BinaryIO | None = None
        for record in run_batch(work, tasks, description, done=done, jobs=jobs, scheduler=scheduler):
            count += 1
            failures += "error" in record
            if on_terminal:
                table.print(record)
                continue
            # Opened only now, so that a batch that cannot start leaves an old file whole.
            if stream is None:
                stream = stack.enter_context(file.open()) if file else sys.stdout.buffer
                _note_recipe(output, recipe)
            _write(stream, encode(record), output)
            for kind in record.keys() & {"error", "warning"}:
                say(f"{kind}: {_with_name(record, record[kind])}")

    if file or (failures and count > 1):
        kept = f", {len(done):,} of them from the earlier run" if done else ""
        say(f"{counted(count, 'result')}{f' in {output}' if file else ''}{kept}; {failures:,} failed")
    if failures:
        raise typer.Exit(NOTHING_DONE if failures == count else SOME_FAILED)


def _write(stream: BinaryIO, data: bytes, output: Path | None) -> None:
    try:
        stream.write(data)
        stream.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        advice = "; --resume goes on from here" if output else ""
        raise SluError(
            f"{output or 'standard output'}: cannot be written: {error.strerror}{advice}"
        ) from error


def _result_file(
    output: Path, columns: Sequence[str], tasks: Sequence[Task], inputs: Sequence[Path], resume: bool
) -> ResultFile:
    refuse_to_overwrite(output, inputs)
    file = ResultFile(output, columns)
    if resume:
        file.read_earlier()
        names = {key_of(task.origin())[:2] for task in tasks}
        if file.earlier and not any(key[:2] in names for key in file.earlier):
            raise SluError(
                f"{output}: cannot resume: it holds results of other inputs; "
                "run the same command in the same folder, or leave out --resume"
            )
    return file


def _recipe_file(output: Path) -> Path:
    return output.with_name(f".{output.name}.run")


def _note_recipe(output: Path | None, recipe: Mapping[str, object]) -> None:
    if output and recipe and output.is_file() and not output.is_relative_to("/dev"):
        write_atomically(_recipe_file(output), json.dumps(recipe))


def _check_recipe(output: Path, recipe: Mapping[str, object]) -> None:
    earlier = read_json(_recipe_file(output)) if _recipe_file(output).is_file() else recipe
    for name, given in recipe.items():
        if not isinstance(earlier, Mapping) or json.dumps(earlier.get(name)) != json.dumps(given):
            changed = "the model" if name == "model" else f"--{name.replace('_', '-')}"
            raise SluError(
                f"{output}: cannot resume: {changed} has changed since its results were made; "
                "leave out --resume to parse everything again"
            )


def _with_name(record: Record, message: str) -> str:
    name = str(record.get("audio") or record.get("input", "")[:60])
    return message if message.startswith(f"{name}:") else f"{name}: {message}"
