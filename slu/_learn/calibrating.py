"""Fit the confidence's weights to trials."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from slu._decode.calibration import Calibration, logistic
from slu._learn.trials import Kind, Trial

_STIFFNESS = 2.0
"""The precision of a Gaussian prior on each weight. A handful of trials barely moves them."""
_DOUBLING = 5
_SHARES = {
    Kind.RIGHT: (1.0, 0.6),
    Kind.UNTAUGHT_COMMAND: (1.1, 0.3),
    Kind.UNTAUGHT_VALUE: (0.2, 0.05),
    Kind.OTHER: (0.4, 0.0),
}
"""How common each kind of utterance is taken to be, clean and in noise. A lone untaught word is heard far
more often than a whole command with one in it."""


def calibrate(trials: Sequence[Trial], prior: Calibration, earlier_clips: int = 0) -> Calibration:
    """The likeliest weights if the kinds of trial were as common as `_SHARES` says.

    The `prior` holds the firmer, the more `earlier_clips` it was fitted to.
    """
    stiffness = _STIFFNESS * (1 + earlier_clips / _DOUBLING)
    shares = _balanced(trials)
    if not shares.any():
        return prior
    right = np.array([trial.kind is Kind.RIGHT for trial in trials])
    phrases = np.vstack([trial.evidence.phrases for trial in trials])
    wholes = np.array([trial.evidence.whole for trial in trials])
    rows = np.block(
        [
            [phrases, np.zeros((len(phrases), wholes.shape[1]))],
            [np.zeros((len(wholes), phrases.shape[1])), wholes],
        ]
    )
    numbers = np.arange(len(trials))
    trial_of = np.append(np.repeat(numbers, [len(trial.evidence.phrases) for trial in trials]), numbers)

    def loss(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        odds, change = rows @ weights, weights - prior.weights
        log_chances = np.minimum(np.bincount(trial_of, -np.logaddexp(0, -odds)), -1e-9)
        losses = -np.where(right, log_chances, np.log(-np.expm1(log_chances)))
        slopes = shares * np.where(right, -1, np.exp(log_chances) / -np.expm1(log_chances))
        gradient = (slopes[trial_of] * logistic(-odds)) @ rows
        return float(shares @ losses + stiffness * change @ change / 2), gradient + stiffness * change

    return Calibration.of(minimize(loss, prior.weights, jac=True, method="L-BFGS-B").x)


def _balanced(trials: Sequence[Trial]) -> NDArray[Any]:
    """Each trial's weight. A kind with few trials gets less than its share."""
    counts = Counter((trial.kind, trial.is_noisy) for trial in trials)
    right = sum(trial.kind is Kind.RIGHT for trial in trials)
    size = min(right, len(trials) - right) / 2
    return np.array(
        [_SHARES[kind][noisy] * min(size / counts[kind, noisy], 1.5) for kind, noisy, _ in trials]
    )
