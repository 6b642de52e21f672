"""Write the plots and tables of docs/online.md, and print the publications' other experiments."""

import argparse
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from online import robocup, speech, verbs, word_order
from online.folds import read_folds
from online.page import Page

ROOT = Path(__file__).parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds robocup/ and barista/")
    parser.add_argument("--cache", type=Path, help="keep each run's result here, and reuse it")
    parser.add_argument("--models", type=Path, help="batch models named demo and barista; learned if missing")

    def audio(name: str, corpus: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            speech.audio(page, name, corpus, Path(arguments.models or folder, name))

    folds = cache(lambda: read_folds(arguments.corpora / "robocup"))
    experiments: dict[str, Callable[[], None]] = {
        "parsing": lambda: robocup.parsing(page, folds()),
        "published": lambda: robocup.published(page, folds()),
        "departures": lambda: robocup.departures(page, folds()),
        "parameters": lambda: robocup.parameters(page, folds()),
        "over-time": lambda: robocup.over_time(page, folds()),
        "growth": lambda: robocup.growth(page, folds()),
        "fast-mapping": lambda: verbs.fast_mapping(page),
        "verbs": lambda: verbs.verb_learning(page),
        "words": lambda: word_order.word_learning(page),
        "orders": lambda: word_order.six_orders(page),
        "demo": lambda: audio("demo", ROOT / "audio"),
        "barista": lambda: audio("barista", arguments.corpora / "barista"),
    }
    parser.add_argument(
        "--only", nargs="+", choices=experiments, default=list(experiments), help="run just these"
    )
    arguments = parser.parse_args()
    page = Page(ROOT / "docs/online.md", arguments.cache)
    for name in arguments.only:
        experiments[name]()
