"""Scores of the stock model's phones, two states a phone, every 20 ms."""

from functools import cache

import numpy as np

from slu._acoustics.states import PHONE_STATES
from slu._acoustics.triphones import STATES_PER_PHONE, definition
from slu._model.format1.cepstra import COEFFICIENTS
from slu._model.format1.stock_files import (
    GAUSSIANS,
    STREAMS,
    gaussians,
    mixture_weights,
)
from slu._phones import UNITS
from slu._types import Floats

ACOUSTIC_SCALE = 1 / 8
"""Frames are far from independent. This makes their summed scores comparable with a grammar's log weights."""

_DENSITY_FLOOR = -25.0
_MIDDLE_COST = 2.0
"""Dwelling in a phone's middle state may count for either half, at this price."""
_BLOCK = 64
"""Frames scored at once, so that their densities stay in the processor's cache."""


def densities(features: Floats, stream: int) -> Floats:
    """[unit, Gaussian, frame]: one stream's densities, relative to each frame's highest."""
    part = features[:, stream * COEFFICIENTS : (stream + 1) * COEFFICIENTS]
    logs = gaussians()[stream] @ np.hstack([part * part, part, np.ones_like(part[:, :1])]).T
    logs -= logs.max(0)
    np.maximum(logs, _DENSITY_FLOOR, out=logs)
    relative: Floats = np.exp(logs, out=logs).reshape(len(UNITS), GAUSSIANS, -1)
    return relative


@cache
def _phone_weights() -> Floats:
    senones = definition().senones[np.argsort(definition().unit_of)].astype(np.int32)
    return mixture_weights(senones.ravel()).reshape(STREAMS, len(UNITS), STATES_PER_PHONE, GAUSSIANS)


def _senone_scores(features: Floats) -> Floats:
    """[frame, unit, state]: log likelihoods of the context-independent senones."""
    logs = [np.log(_phone_weights()[stream] @ densities(features, stream)) for stream in range(STREAMS)]
    scores: Floats = np.sum(logs, axis=0).transpose(2, 0, 1)
    return scores


def stock_scores(features: Floats) -> Floats:
    """[20 ms frame, stock state] from [10 ms frame, 39], scaled, with each frame's best at 0."""
    even = features[: len(features) // 2 * 2]
    senones = np.concatenate([_senone_scores(even[at : at + _BLOCK]) for at in range(0, len(even), _BLOCK)])
    early, late = senones[0::2], senones[1::2]
    middle = early[..., 1] + late[..., 1] - _MIDDLE_COST
    onset = np.maximum(early[..., 0] + late[..., :2].max(-1), middle)
    release = np.maximum(early[..., 1:].max(-1) + late[..., 2], middle)
    halves = np.stack([onset, release], -1).reshape(len(early), PHONE_STATES)
    scores: Floats = (halves - halves.max(1, keepdims=True)) * np.float32(ACOUSTIC_SCALE)
    return scores
