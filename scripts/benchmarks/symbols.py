"""The learner on written text, and the segmenter on phonemes."""

import time
from dataclasses import replace
from itertools import accumulate
from statistics import fmean

from chapter5.corpus import PARTS, Fold

import slu
from benchmarks.bench import Bench
from slu._learn.alignment_learning import blank_parts, learn_by_alignment
from slu._learn.induction.segmenter import segment
from slu._learn.induction.settings import LearnerSettings


def robocup(bench: Bench) -> None:
    corpus = bench.corpora / "robocup"
    default = LearnerSettings()
    for label, settings in ("", default), (", no top-down step", replace(default, top_down_rounds=0)):
        scores, seconds = [], []
        for fold in map(Fold, PARTS):
            started = time.perf_counter()
            model = slu.Model(learn_by_alignment(blank_parts(settings), fold.training(corpus), settings))
            seconds.append(time.perf_counter() - started)
            scores.append(slu.evaluate(model, fold.test(corpus)).f1 or 0.0)
        bench.report(
            f"robocup text{label}", f"F1 {100 * fmean(scores):.1f}; slowest fold {max(seconds):.1f} s"
        )


def brent(bench: Bench) -> None:
    """The folder holds br-phono.txt: an utterance a line, a character a phoneme, spaces between words."""
    lines = (bench.corpora / "brent" / "br-phono.txt").read_text(encoding="utf-8-sig").splitlines()
    utterances = [line.split() for line in lines if line.strip()]
    found = segment(["".join(words) for words in utterances])
    golds = [set(accumulate(map(len, words[:-1]))) for words in utterances]
    right = sum(len(gold.intersection(cuts)) for gold, cuts in zip(golds, found, strict=True))
    f1 = 2 * right / (sum(map(len, found)) + sum(map(len, golds)))
    bench.report("brent", f"F1 of the boundaries inside utterances {f1:.3f}")
