"""The learner on written text, and the segmenter on phonemes."""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from chapter5.corpus import PARTS, Fold

import slu
from benchmarks.bench import Bench
from slu._learn.alignment_learning import blank_parts, learn_by_alignment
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
    script = Path(__file__).parents[1] / "benchmark_segmenter.py"
    subprocess.run([sys.executable, script, bench.corpora / "brent"], check=True)
