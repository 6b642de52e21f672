"""Boundary precision, recall and F1 of the segmenter.

    python scripts/benchmark_segmenter.py CORPORA/brent

The folder holds br-phono.txt: an utterance a line, a character a phoneme, spaces at the gold boundaries.
"""

import argparse
import time
from itertools import accumulate
from pathlib import Path

from slu._learn.induction.segmenter import segment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many utterances at the start")
    arguments = parser.parse_args()
    lines = (arguments.corpus / "br-phono.txt").read_text(encoding="utf-8-sig").splitlines()
    utterances = [line.split() for line in lines[arguments.skip :] if line.strip()]

    started = time.process_time()
    found = segment(["".join(words) for words in utterances])
    seconds = time.process_time() - started

    golds = [set(accumulate(map(len, words[:-1]))) for words in utterances]
    right = sum(len(gold.intersection(cuts)) for gold, cuts in zip(golds, found, strict=True))
    proposed, wanted = sum(map(len, found)), sum(map(len, golds))
    phonemes = sum(len(word) for words in utterances for word in words)
    print(f"{len(utterances)} utterances, {phonemes} phonemes, {seconds:.1f} s of CPU")
    for label, given in ("inside utterances", 0), ("counting utterance ends", len(utterances)):
        precision, recall = (right + given) / (proposed + given), (right + given) / (wanted + given)
        f1 = 2 * precision * recall / (precision + recall)
        print(f"boundaries {label}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")


if __name__ == "__main__":
    main()
