"""Examples from whatever the user has: a manifest, a table, a folder or a published corpus."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from slu._audio.formats import is_audio_name
from slu._corpus.example_table import table_examples
from slu._corpus.folders import MANIFEST_SUFFIXES, Split, labelled_examples, listing_in
from slu._corpus.manifest import example_from_json, json_lines
from slu._corpus.problems import Problems
from slu._corpus.slurp import SlurpReader, is_slurp
from slu._errors import SluError
from slu._example import Example
from slu._files import read_spreadsheet_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_examples(path: str | os.PathLike[str]) -> list[Example]:
    """Read a JSON Lines manifest, a CSV or TSV table, or a folder with one subfolder a label.

    The layouts of Fluent Speech Commands and SLURP are known too; their top folder gives the training
    split. One `SluError` lists every problem found, each with its file and row.
    """
    return read_all([path])


def read_all(paths: Iterable[str | os.PathLike[str]], *, split: Split = "train") -> list[Example]:
    """The examples of several inputs. `split` chooses within a corpus that has both."""
    problems = Problems()
    examples = [example for path in paths for example in examples_in(Path(path), problems, split=split)]
    if problems.messages:
        from slu._corpus.checks import add_problems

        # The user has to go back to the files anyway, and should not have to go twice.
        add_problems(examples, problems)
        problems.raise_if_any()
    return examples


def examples_in(
    path: Path, problems: Problems, *, split: Split = "train", labelled: bool = True
) -> Iterator[Example]:
    """The examples that can be read; the rest become problems. Unless `labelled`, meanings stay unread."""
    known, count = len(problems.messages), 0
    with problems.at():
        for example in _read(path, problems, split, labelled):
            count += 1
            yield example
    if not count and len(problems.messages) == known:
        problems.add(str(path), "holds no examples")


def read_listing(path: Path) -> str:
    """The text of a manifest, table or log."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise SluError(f'{path}: workbooks cannot be read; save the sheet as "CSV UTF-8"')
    if is_audio_name(path):
        raise SluError(f"{path}: this is audio, where a table or a JSON Lines file is needed")
    return read_spreadsheet_text(path)


def is_json_lines(path: Path, text: str) -> bool:
    return path.suffix.lower() in MANIFEST_SUFFIXES or bool(re.match(r'[\s\[]*+\{\s*+"', text))


def _read(path: Path, problems: Problems, split: Split, labelled: bool) -> Iterator[Example]:
    if path.is_dir():
        listing = listing_in(path, split)
        yield from _read(listing, problems, split, labelled) if listing else labelled_examples(path, problems)
        return
    text = read_listing(path)
    if is_json_lines(path, text):
        yield from _manifest_examples(text, path, problems, labelled)
    else:
        yield from table_examples(text, path, problems, labelled=labelled)


def _manifest_examples(text: str, path: Path, problems: Problems, labelled: bool) -> Iterator[Example]:
    slurp = SlurpReader(path)
    for place, record in json_lines(text, str(path), problems):
        with problems.at(place):
            if is_slurp(record):
                yield from slurp.examples(record, place)
                continue
            example = example_from_json(record if labelled else record | {"meanings": []}, path.parent, place)
            if labelled and "meanings" not in record:
                raise SluError('needs "meanings": a list of candidates, empty for speech that is no command')
            yield example
