"""Cost, the peer, and the figures of docs/figures.md that the gate does not give.

    python scripts decoders CORPORA WORK [--only parsing peer ...]

CORPORA holds the folders that docs/figures.md describes. Models and noisy clips are kept in WORK, so that a
later run can add to this one; give an empty folder to measure afresh.
"""

import argparse
from pathlib import Path

from benchmarks import accuracy, costs, symbols
from benchmarks.bench import Bench

BENCHMARKS = {
    "parsing": costs.parsing,
    "pocketsphinx": accuracy.pocketsphinx,
    "peer": costs.peer,
    "many-clips": costs.many_clips,
    "no-encoder": accuracy.no_encoder,
    "phones": accuracy.phones,
    "bottom-up": accuracy.bottom_up,
    "robocup": symbols.robocup,
    "brent": symbols.brent,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, metavar="NAME", help=", ".join(BENCHMARKS))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.corpora, arguments.work)
    for name in arguments.only or BENCHMARKS:
        BENCHMARKS[name](bench)
