"""Which senones (tied HMM states) of PocketSphinx's stock model stand for a phone between two others."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from slu._phones import UNITS, stock_model_path
from slu._types import Ints

STATES_PER_PHONE = 3

_ENTRY = np.dtype([("sequence", "<i4"), ("transitions", "<i4"), ("context", "u1", 4)])
_POSITIONS = 4
"""Inside a word, at its start, at its end, and as the whole word."""


@dataclass(frozen=True)
class Definition:
    """The model's `mdef` file. Its first entries are the phones without a context."""

    unit_of: Ints
    """For each of the model's own phone numbers, its place in `UNITS`."""
    contexts: NDArray[np.uint8]
    """[entry, (position, phone, left, right)], in the model's own phone numbers."""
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
        contexts=table["context"],
        senones=senones.reshape(-1, STATES_PER_PHONE)[table["sequence"]],
        senone_count=senone_count,
    )


@cache
def triphone_table() -> NDArray[np.uint16]:
    """[position, phone, left, right, state]: the senone, with phones numbered as in `UNITS`.

    The position is 1 for a word's first phone, 2 for its last, 3 for its only one, and otherwise 0. As in
    PocketSphinx, a missing triphone falls back on another position, and then on the phone without a context.
    """
    model, count = definition(), len(UNITS)
    table = np.empty((_POSITIONS, count, count, count, STATES_PER_PHONE), np.uint16)
    table[:, model.unit_of] = model.senones[:count, None, None]
    positions, senones = model.contexts[count:, 0], model.senones[count:]
    phones = model.unit_of[model.contexts[count:, 1:]]
    for position in reversed(range(_POSITIONS)):
        table[:, *phones[positions == position].T] = senones[positions == position]
    table[positions, *phones.T] = senones
    return table
