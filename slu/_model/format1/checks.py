"""Whether stored arrays are the acoustics of a format 1 model."""

import json

import numpy as np

from slu._acoustics.base import Arrays
from slu._acoustics.checks import check_network, encoder_width, named_array
from slu._acoustics.filterbank import BANDS
from slu._acoustics.states import PHONE_STATES
from slu._errors import SluError
from slu._model.format1.confidence import Calibration

_BLOCKS = 4


def check_format1(arrays: Arrays) -> None:
    states = _count_states(arrays)
    _check_words(arrays, states)
    check_network(arrays, "network/", 2 * BANDS + encoder_width(arrays), _BLOCKS, states)
    for name, default in Calibration().to_arrays().items():
        named_array(arrays, name, np.floating, *default.shape)
    if not 0 <= Calibration.from_arrays(arrays).threshold <= 1:
        raise SluError("confidence/threshold is not from 0 to 1")


def _count_states(arrays: Arrays) -> int:
    parents = named_array(arrays, "states/parents", np.signedinteger, None)
    if parents.min() < 0 or parents.max() >= PHONE_STATES:
        raise SluError(f"states/parents names a state outside 0 to {PHONE_STATES - 1}")
    if len(parents) <= PHONE_STATES or (parents[:PHONE_STATES] != np.arange(PHONE_STATES)).any():
        raise SluError(f"states/parents must list the {PHONE_STATES} stock states, and then the learned ones")
    priors = named_array(arrays, "states/priors", np.floating, len(parents))
    if priors.min() <= 0 or priors.max() > 1:
        raise SluError("states/priors holds a share that is not above 0 and at most 1")
    return len(parents)


def _check_words(arrays: Arrays, states: int) -> None:
    try:
        words = list(json.loads(named_array(arrays, "states/words", np.uint8, None).tobytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise SluError("states/words is not a JSON list") from error
    for entry in words:
        if not isinstance(entry, list) or list(map(type, entry)) != [str, str, int, int]:
            raise SluError("states/words holds an entry that is not [word, phones, first state, states]")
        word, _, first, count = entry
        if not 0 <= first < first + count <= states:
            raise SluError(f"states/words must give {word!r} one or more of the states 0 to {states - 1}")
