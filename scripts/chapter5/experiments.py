"""Run the experiments of the thesis's chapter 5, and write the tables of docs/experiments.md.

    python scripts chapter5 ROBOCUP
    python scripts chapter5 ROBOCUP --only text phones/converted --sample 50

ROBOCUP holds part1.jsonl to part4.jsonl and their -gold files. Speech, models and results are cached, so an
interrupted run resumes; after changing the learner, pass --fresh. Needs piper-tts.
"""

import argparse
from pathlib import Path

from platformdirs import user_cache_path

from chapter5 import phone_rows, speech_rows, text_rows
from chapter5.corpus import PARTS, Fold
from chapter5.page import with_tables
from chapter5.results import Results
from chapter5.workbench import Workbench
from slu._files import write_atomically


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, metavar="ROBOCUP")
    parser.add_argument(
        "--only", nargs="*", metavar="NAME", help="tables or rows; with none, only write the page"
    )
    parser.add_argument("--folds", nargs="+", type=int, choices=PARTS, default=PARTS)
    parser.add_argument("--sample", type=int, help="test on so many comments a fold, drawn with a fixed seed")
    parser.add_argument("--lessons", type=int, help="learn from so many comments a part, drawn likewise")
    parser.add_argument(
        "--fresh", action="store_true", help="learn and recognise again; keep only the speech"
    )
    parser.add_argument("--cache", type=Path, default=user_cache_path("slu") / "robocup-speech")
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[2] / "docs" / "experiments.md")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()

    rows = [*text_rows.rows(), *phone_rows.rows(), *speech_rows.rows()]
    chosen = rows if arguments.only is None else []
    for name in arguments.only or ():
        if not (named := [row for row in rows if f"{row.name}/".startswith(f"{name}/")]):
            parser.error(f"no table or row {name!r}; the rows are {', '.join(row.name for row in rows)}")
        chosen += named
    bench = Workbench(arguments.corpus, arguments.cache.absolute(), arguments.jobs, arguments.fresh)
    results = Results(arguments.cache / "results")
    folds = [Fold(number, arguments.sample, arguments.lessons) for number in arguments.folds]
    for row in chosen:
        results.measure(row, bench, folds)
        figures = ", ".join(f"{name} {figure:.1f}" for name, figure in results.percentages(row).items())
        print(f"{row.name}: {figures} ({results.subset(row)})", flush=True)
    write_atomically(arguments.page, with_tables(arguments.page.read_text(encoding="utf-8"), rows, results))
