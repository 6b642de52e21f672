"""Learn every corpus under several seeds, and fail if the mean of any figure is beyond its limit.

    python scripts gate CORPORA WORK [--test] [--quick] [--seeds 0 1 2] [--only barista arabic ...]

CORPORA holds the folders that docs/figures.md describes, and WORK keeps the sounds that are made from them.
Judge a change without --test: it then measures on a part of the training data, with other noise and talk.
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.limits import LIMITS
from benchmarks.splits import Corpora
from benchmarks.tasks import LOWER_IS_BETTER, QUICK_TASKS, TASKS


def report(task: str, runs: Sequence[Mapping[str, float]], *, is_test: bool) -> bool:
    """Print the mean and the worst of each figure. Return whether all are within their limits."""
    passed = True
    for name in runs[0]:
        sign, figures = -1 if name.endswith(LOWER_IS_BETTER) else 1, [run[name] for run in runs]
        mean, worst = fmean(figures), min(figures, key=lambda figure: sign * figure)
        line = f"{f'{task}: {name}':<56}{mean:8.1f}{worst:8.1f}"
        if name in LIMITS.get(task, ()):  # Times have no limits, since they depend on the machine.
            limit = LIMITS[task][name][is_test]
            is_within = sign * mean >= sign * limit
            line, passed = f"{line}{limit:8.1f}{'' if is_within else '  FAILED'}", passed and is_within
        print(line, flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--test", action="store_true", help="learn from all, and measure on the test splits")
    parser.add_argument("--quick", action="store_true", help=f"one seed of {', '.join(QUICK_TASKS)}")
    parser.add_argument("--seeds", type=int, nargs="+")
    parser.add_argument("--only", nargs="+", choices=TASKS, metavar="NAME", help=", ".join(TASKS))
    arguments = parser.parse_args()
    corpora = Corpora(arguments.corpora, arguments.work, is_test=arguments.test)
    seeds = arguments.seeds or ([0] if arguments.quick else [0, 1, 2])
    print(f"{'':<56}{'mean':>8}{'worst':>8}{'limit':>8}")
    failed = [
        task
        for task in arguments.only or (QUICK_TASKS if arguments.quick else TASKS)
        if not report(task, [TASKS[task](corpora, seed) for seed in seeds], is_test=arguments.test)
    ]
    if failed:
        sys.exit(f"Beyond their limits: {', '.join(failed)}")
