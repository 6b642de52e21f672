"""A recipe: learn from examples, and keep just the grammar and its dictionary for plain PocketSphinx.

    python scripts induce-grammar audio/train.jsonl grammars/smart-home

writes grammars/smart-home.jsgf and grammars/smart-home.dict.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import slu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("examples", type=Path)
    parser.add_argument("stem", help="the output files, without their extensions")
    arguments = parser.parse_args()

    model = slu.learn(slu.read_examples(arguments.examples))

    Path(arguments.stem).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        model.save(folder)
        for file in folder / "grammar.jsgf", folder / "lexicon.dict":
            print(shutil.copyfile(file, arguments.stem + file.suffix))
