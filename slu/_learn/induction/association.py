"""Definition 10: how strongly a form and a meaning go together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._learn.induction.kernels import POSSIBLE
from slu._types import Floats


def association(together: float, form_count: float, meaning_count: float) -> float:
    """Equation 5.10: P(form | meaning) times P(meaning | form)."""
    return together * together / (form_count * meaning_count) if together else 0.0


class Separation(NamedTuple):
    """The best association that a form reaches when it counts as heard from some score upwards."""

    association: float
    threshold: float
    hits: int
    precision: float


def separate(scores: Floats, present: NDArray[np.bool_], weights: Floats, expected: Floats) -> Separation:
    """`scores` rate a form in utterances that stand for `weights` each; `present` marks the referent.

    Only what exceeds the referent's `expected` chance in each utterance counts. Otherwise "light" would be
    a fine form for both "on" and "off".
    """
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    together = np.cumsum(weights[order] * present[order])
    heard = np.cumsum(weights[order])
    can_cut = np.append(ranked[1:] < ranked[:-1], True) & (ranked > POSSIBLE)
    excess = np.cumsum((weights * (present - expected))[order]).clip(min=0) / (1 - expected.max())
    associations = np.where(can_cut, excess * excess / (heard * together[-1]), 0.0)
    cut = int(associations.argmax())
    if not associations[cut]:
        return Separation(0.0, np.inf, 0, 0.0)
    hits = int(present[order[: cut + 1]].sum())
    return Separation(float(associations[cut]), float(ranked[cut]), hits, float(together[cut] / heard[cut]))
