"""Print the confidence's calibration table, and with --write, first fit and store the weights that ship.

    python scripts calibrate CORPORA WORK [--write]

Only training splits are used. The trials are kept in WORK/trials: delete them after changing the code.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.splits import Corpora
from benchmarks.trials import Kind, Trial, all_trials
from numpy.typing import NDArray
from scipy.optimize import minimize

from slu._acoustics.calibration import SHIPPED_FILE, Calibration, shipped_calibration
from slu._decode.confidence import logistic
from slu._decode.decoder import THRESHOLD
from slu._decode.evidence import PhraseEvidence, WholeEvidence
from slu._resources import resource_folder

_ENCODERS = {"whisper-tiny": "whisper-tiny", "log-mel": "none"}
_SHARES = {
    Kind.TAUGHT: (1.0, 0.4),
    Kind.UNTAUGHT_COMMAND: (0.95, 0.1),
    Kind.UNTAUGHT_VALUE: (0.3, 0.03),
    Kind.OTHER: (0.4, 0.0),
}
"""How common each kind of utterance is taken to be for every model, in quiet and in noise."""
_ORDER_SHARES = (2.0, 2.0)
"""A long sentence of real speech is seldom untaught in just one word, and is often said in noise."""
_MISREAD_WEIGHT = 2.0  # A wrong action is worse than none.
_RIDGE = 1e-3
_STRAY_LABELS = (
    0.002  # The share of trials that are taken to be mislabelled, so that none weighs without end.
)
_BOUNDS = {
    "rival_scale": (np.log(4), None),
    **dict.fromkeys(("worst_phones", "worst_fit", "gap", "learned_fit", "lead"), (0, None)),
    **dict.fromkeys(("gap_without_values", "fit_without_values"), (0, None)),
    **dict.fromkeys(("left_over", "plainly_left_over"), (None, 0)),
}
"""A better fit must never lower the confidence, nor may speech that is left over raise it.

The lead is evidence too, so a free scale would shrink, and leave no confidence for any alternative."""
_BINS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1.001)


@dataclass(frozen=True)
class _Table:
    """The trials as arrays. Weights are one vector: for phrases, for the whole, and the log rival scale."""

    phrases: NDArray[Any]
    trial_of_phrase: NDArray[Any]
    wholes: NDArray[Any]
    leads: NDArray[Any]
    is_right: NDArray[Any]
    shares: NDArray[Any]

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "_Table":
        counts = Counter((trial.case, trial.kind, trial.is_noisy) for trial in trials)
        return cls(
            np.vstack([trial.phrases for trial in trials]),
            np.repeat(np.arange(len(trials)), [len(trial.phrases) for trial in trials]),
            np.array([trial.whole for trial in trials]),
            np.array([trial.lead for trial in trials]),
            np.array([trial.is_right for trial in trials]),
            np.array([_share(trial) / counts[trial.case, trial.kind, trial.is_noisy] for trial in trials]),
        )

    def odds(self, weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        phrase, whole = np.split(weights[:-1], [self.phrases.shape[1]])
        return self.phrases @ phrase, self.wholes @ whole, self.leads * np.exp(-weights[-1])

    def confidences(self, weights: NDArray[Any]) -> NDArray[Any]:
        phrases, whole, share = (-np.logaddexp(0, -odds) for odds in self.odds(weights))
        return np.asarray(np.exp(np.bincount(self.trial_of_phrase, phrases) + whole + share))

    def loss(self, weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        """The weighted cross entropy, and its gradient."""
        (phrases, whole, share), sure = (
            self.odds(weights),
            (1 - 2 * _STRAY_LABELS) * self.confidences(weights),
        )
        chances = np.where(self.is_right, sure + _STRAY_LABELS, 1 - sure - _STRAY_LABELS)
        slopes = self.shares * np.where(self.is_right, -sure, sure) / chances
        gradient = [
            *(slopes[self.trial_of_phrase] * logistic(-phrases)) @ self.phrases,
            *(slopes * logistic(-whole)) @ self.wholes,
            -(slopes * logistic(-share)) @ share,
        ]
        return float(
            _RIDGE * weights @ weights - self.shares @ np.log(chances)
        ), 2 * _RIDGE * weights + gradient


def _share(trial: Trial) -> float:
    if trial.is_right and trial.case.startswith("barista"):
        return _ORDER_SHARES[trial.is_noisy]
    is_misread = trial.kind is Kind.TAUGHT and not trial.is_right
    return _SHARES[trial.kind][trial.is_noisy] * (_MISREAD_WEIGHT if is_misread else 1)


def _weights(calibration: Calibration) -> NDArray[Any]:
    return np.array([*calibration.phrase, *calibration.whole, np.log(calibration.rival_scale)])


def _fitted(table: _Table) -> NDArray[Any]:
    """The start is fixed, so that the result does not depend on the old weights."""
    start = Calibration((1, 0.5, 0.5, 0, 6, 0), (0,) * len(WholeEvidence._fields), 5)
    names = [*PhraseEvidence._fields, *WholeEvidence._fields, "rival_scale"]
    bounds = [_BOUNDS.get(name, (None, None)) for name in names]
    options = {"maxcor": 40, "ftol": 1e-12, "maxiter": 3000}
    return np.asarray(minimize(table.loss, _weights(start), jac=True, bounds=bounds, options=options).x)


def _to_json(weights: NDArray[Any]) -> dict[str, Any]:
    rounded = iter(weights.round(3).tolist())
    return {
        "phrase": dict(zip(PhraseEvidence._fields, rounded, strict=False)),
        "whole": dict(zip(WholeEvidence._fields, rounded, strict=False)),
        "rival_scale": round(float(np.exp(weights[-1])), 3),
    }


def _print_tables(trials: Sequence[Trial], table: _Table, confidences: NDArray[Any]) -> None:
    print(f"{'confidence':<14}{'trials':>8}{'mean':>8}{'right':>8}")
    for low, high in pairwise(_BINS):
        if (inside := (confidences >= low) & (confidences < high)).any():
            mean, right = (
                np.average(of[inside], weights=table.shares[inside]) for of in (confidences, table.is_right)
            )
            print(f"{low:.2f} to {min(high, 1):.2f}  {inside.sum():8}{mean:8.2f}{right:8.2f}")
    columns = {
        "right": (Kind.TAUGHT, False, True),
        "wrong": (Kind.TAUGHT, False, False),
        "in noise": (Kind.TAUGHT, True, True),
        "untaught": (Kind.UNTAUGHT_COMMAND, False, False),
        "value": (Kind.UNTAUGHT_VALUE, False, False),
        "other": (Kind.OTHER, False, False),
    }
    print(f"\n{'accepted, in percent':<28}", *(f"{name:>9}" for name in columns))
    for case in dict.fromkeys(trial.case for trial in trials):
        cells = []
        for kind, is_noisy, is_right in columns.values():
            own = np.array([trial[:3] == (case, kind, is_noisy) for trial in trials])
            accepted = (confidences >= THRESHOLD) & (table.is_right == is_right)
            cells.append(f"{100 * accepted[own].mean():9.1f}" if own.any() else " " * 9)
        print(f"{case:<28}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--write", action="store_true", help=f"fit the weights, and write {SHIPPED_FILE}")
    arguments = parser.parse_args()
    corpora, fitted = Corpora(arguments.corpora, arguments.work, is_test=False), {}
    for head, encoder in _ENCODERS.items():
        trials = all_trials(corpora, encoder)
        table = _Table.of(trials)
        fitted[head] = _fitted(table) if arguments.write else _weights(shipped_calibration(head))
        print(f"\nThe {head} head\n")
        _print_tables(trials, table, table.confidences(fitted[head]))
    if arguments.write:
        stored = json.dumps({head: _to_json(weights) for head, weights in fitted.items()}, indent=2)
        (resource_folder("acoustic_models") / SHIPPED_FILE).write_text(stored + "\n")
