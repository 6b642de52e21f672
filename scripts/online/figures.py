"""Measure the online learners, and rewrite the tables and plots of docs/online.md."""

import argparse
from collections.abc import Callable
from pathlib import Path

from online import robocup, verbs, word_order
from online.page import Page

PAGE = Path(__file__).parents[2] / "docs" / "online.md"


def main() -> None:
    experiments: dict[str, Callable[[Page], None]] = {
        "parsing": lambda page: robocup.parsing(page, arguments.corpora / "robocup"),
        "verbs": verbs.verb_learning,
        "words": word_order.word_learning,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds robocup/")
    parser.add_argument("--cache", type=Path, help="keep each run's result here, and reuse it")
    parser.add_argument(
        "--only", nargs="+", choices=experiments, default=list(experiments), help="run just these"
    )
    arguments = parser.parse_args()
    for name in arguments.only:
        experiments[name](Page(PAGE, arguments.cache))
