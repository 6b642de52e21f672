"""Fit the weights of the joined confidence, on the tuning part of each task in benchmarks/typed_speech.py.

    python scripts calibrate-words CORPORA [--word-model whisper-base]

It prints `WEIGHTS` for slu/_decode/words/confidence.py, and cross-validated counts.
It needs `piper-tts` and Debian's flite.
"""

import argparse
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmarks.typed_speech import Trial, tasks
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from slu import Result
from slu._decode.decoder import THRESHOLD
from slu._decode.words.candidates import Candidate
from slu._decode.words.confidence import Evidence, chances, weigh

_FOLDS = 4
_WRONG_COST = 1.5  # A wrong action is worse than none.
_REAL_WEIGHT, _SYNTHETIC_WEIGHT = 1.5, 0.75
_SHRINKAGE = 0.15


class Observed(NamedTuple):
    task: str
    trial: Trial
    candidates: Sequence[Candidate]
    phones: Sequence[Result]


def observe(corpora: Path, word_model: str) -> Iterator[Observed]:
    for task in tasks(corpora, tuning=True):
        decoders = task.learn(word_model)._decoders
        for trial in task.trials:
            samples = trial.samples()
            phones = decoders._adapted.readings(samples, 1)
            is_likely = (phones[0].confidence or 0.0) >= THRESHOLD
            yield Observed(task.name, trial, decoders.words.hear(samples, is_likely) or [], phones)


def fit(observed: Sequence[Observed]) -> Evidence:
    """Maximise the likelihood of which candidates were right."""
    heard = [each for each in observed if each.candidates]
    evidence, shares = map(
        np.concatenate, zip(*(weigh(each.candidates, each.phones) for each in heard), strict=True)
    )
    right = np.array(
        [candidate.gist == each.trial.meanings for each in heard for candidate in each.candidates]
    )
    worth = np.array(
        [
            _SYNTHETIC_WEIGHT if "synthetic" in each.task else _REAL_WEIGHT
            for each in heard
            for _ in each.candidates
        ]
    )

    def loss(weights: NDArray[np.float64]) -> float:
        confidence = (expit(evidence @ weights) * shares).clip(1e-6, 1 - 1e-6)
        likelihood = worth @ np.where(right, np.log(confidence), _WRONG_COST * np.log1p(-confidence))
        return float(_SHRINKAGE * np.square(weights[:-1]).sum() - likelihood)

    # A gap can only count against a candidate, and the phone search's agreement only for it.
    bounds = [
        (None, None) if name in ("is_english_phrase", "constant") else (0, None) for name in Evidence._fields
    ]
    return Evidence(*minimize(loss, np.zeros(len(bounds)), bounds=bounds).x.round(2).tolist())


def outcome(each: Observed, weights: Evidence) -> str:
    confidences = np.prod(chances(each.candidates, each.phones, weights), axis=0) if each.candidates else [0]
    if max(confidences) < THRESHOLD:
        return "refused" if each.trial.meanings else "untaught refused"
    if not each.trial.meanings:
        return "untaught obeyed"
    return "right" if each.candidates[int(np.argmax(confidences))].gist == each.trial.meanings else "wrong"


def report(observed: Sequence[Observed]) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    folds = {
        clips: at % _FOLDS for at, clips in enumerate(dict.fromkeys(each.trial.clips for each in observed))
    }
    for fold in range(_FOLDS):
        weights = fit([each for each in observed if folds[each.trial.clips] != fold])
        for each in (each for each in observed if folds[each.trial.clips] == fold):
            counts[each.task][outcome(each, weights)] += 1
    for name, own in counts.items():
        print(f"{name}: {', '.join(f'{count} {kind}' for kind, count in sorted(own.items()))}")
    print(f"WEIGHTS = {fit(observed)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--word-model", default="whisper-base")
    options = parser.parse_args()
    logging.getLogger("slu").setLevel(logging.ERROR)
    report(list(observe(options.corpora, options.word_model)))
