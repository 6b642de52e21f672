"""Compare random grammars of Home Assistant and Rhasspy with hassil and rhasspy-nlu, which define them.

    python scripts check-formats [--grammars 1000]

Each side draws sentences from a grammar. Both must then give each sentence the same intents, slots and types.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from oracles import hassil_grammars, rhasspy_grammars

CHECKS = {"hassil": hassil_grammars.check, "rhasspy-nlu": rhasspy_grammars.check}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--grammars", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    options, failed = parser.parse_args(), False
    for name, check in CHECKS.items():
        agreeing = sentences = 0
        for seed in range(options.first_seed, options.first_seed + options.grammars):
            with tempfile.TemporaryDirectory() as folder:
                understood, wrong = check(seed, Path(folder))
            agreeing, sentences = agreeing + (not wrong), sentences + understood
            if wrong:
                print(f"{name}, seed {seed}: {wrong[0]}")
        print(f"{name}: {agreeing} of {options.grammars} grammars agree; it understood {sentences} sentences")
        failed |= agreeing < options.grammars
    sys.exit(failed)
