"""The binary files of the stock Sphinx model, as arrays."""

from functools import cache

import numpy as np

from slu._acoustics.triphones import definition
from slu._model.format1.cepstra import COEFFICIENTS
from slu._phones import UNITS, stock_model_path
from slu._types import Floats, Ints

STREAMS = 3
GAUSSIANS = 128

_VARIANCE_FLOOR = 1e-4
_WEIGHT_UNIT = 1024 * np.log(1.0001)
"""Nats in one step of a stored mixture weight."""


def _gaussian_file(name: str) -> Floats:
    data = (stock_model_path() / name).read_bytes()
    shape = (len(UNITS), STREAMS, GAUSSIANS, COEFFICIENTS)
    start = data.index(b"endhdr\n") + len(b"endhdr\n") + 8 * 4
    return np.frombuffer(data, "<f4", int(np.prod(shape)), start).reshape(shape)[
        np.argsort(definition().unit_of)
    ]


@cache
def gaussians() -> Floats:
    """[stream, unit and Gaussian, 27]: coefficients of x squared, x and 1 that give each log density."""
    means = _gaussian_file("means")
    variances = np.maximum(_gaussian_file("variances"), _VARIANCE_FLOOR)
    constant = -0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(-1, keepdims=True)
    terms = np.concatenate([-0.5 / variances, means / variances, constant], -1).astype(np.float32)
    return terms.swapaxes(0, 1).reshape(STREAMS, len(UNITS) * GAUSSIANS, -1)


def mixture_weights(senones: Ints) -> Floats:
    """[stream, senone, Gaussian of the senone's phone]."""
    count = definition().senone_count
    data = (stock_model_path() / "sendump").read_bytes()
    stored = np.frombuffer(data[-STREAMS * GAUSSIANS * count :], np.uint8).reshape(STREAMS, GAUSSIANS, count)
    weights: Floats = np.exp(-_WEIGHT_UNIT * stored[:, :, senones].swapaxes(1, 2)).astype(
        np.float32, order="C"
    )
    return weights
