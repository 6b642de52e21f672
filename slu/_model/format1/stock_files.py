"""The binary files of the stock Sphinx model, as arrays."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from slu._model.format1.cepstra import COEFFICIENTS
from slu._phones import UNITS, stock_model_path
from slu._types import Floats, Ints

STREAMS = 3
GAUSSIANS = 128
STATES_PER_PHONE = 3

_VARIANCE_FLOOR = 1e-4
_WEIGHT_UNIT = 1024 * np.log(1.0001)
"""Nats in one step of a stored mixture weight."""
_ENTRY = np.dtype([("sequence", "<i4"), ("transitions", "<i4"), ("context", "u1", 4)])


@dataclass(frozen=True)
class Definition:
    """Which senones model which phone in which context."""

    unit_of: Ints
    """For each of the model's own phone numbers, its place in `UNITS`."""
    senones: NDArray[np.uint16]
    """[entry, state]."""
    senone_count: int


@cache
def definition() -> Definition:
    data = (stock_model_path() / "mdef").read_bytes()
    at = 12 + int.from_bytes(data[8:12], "little")
    phones, entries, _, _, senone_count, _, sequences, _, tree_nodes, _ = np.frombuffer(
        data, "<i4", 10, at
    ).tolist()
    at += 40
    names = data[at : at + 16 * phones].split(b"\0")[:phones]
    at += -(-sum(len(name) + 1 for name in names) // 4) * 4 + 8 * tree_nodes
    table = np.frombuffer(data, _ENTRY, entries, at)
    senones = np.frombuffer(data, "<u2", sequences * STATES_PER_PHONE, at + table.nbytes + 4)
    return Definition(
        unit_of=np.array([UNITS.index(name.decode()) for name in names], np.int32),
        senones=senones.reshape(-1, STATES_PER_PHONE)[table["sequence"]],
        senone_count=senone_count,
    )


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
