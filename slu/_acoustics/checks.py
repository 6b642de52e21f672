"""Whether stored arrays are a network that can be run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.base import HEAD, Arrays
from slu._acoustics.encoder import Encoder
from slu._acoustics.encoder_weights import PREFIX
from slu._acoustics.filterbank import BANDS
from slu._acoustics.network import DILATIONS
from slu._acoustics.states import PHONE_STATES
from slu._errors import SluError
from slu._phones import UNITS


def named_array(arrays: Arrays, name: str, kind: type[np.generic], *shape: int | None) -> NDArray[Any]:
    """The named array, if it has this type and shape. None stands for any length."""
    if name not in arrays:
        raise SluError(f"{name} is missing")
    array = arrays[name]
    if not np.issubdtype(array.dtype, kind):
        raise SluError(f"{name} has the type {array.dtype}, not {kind.__name__}")
    if array.ndim != len(shape) or any(
        not length or wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        raise SluError(f"{name} has the shape {array.shape}, not {str(shape).replace('None', 'n')}")
    return array


def encoder_width(arrays: Arrays) -> int:
    return Encoder(arrays).width if any(name.startswith(PREFIX) for name in arrays) else 0


def check_network(arrays: Arrays, prefix: str, features: int, blocks: int, outputs: int) -> int:
    """The width of its embedding."""

    def width_of(name: str, *shape: int | None) -> int:
        return int(named_array(arrays, prefix + name, np.floating, *shape).shape[-1])

    if f"{prefix}input" in arrays:
        features = width_of("input", features, None)
    width = width_of("first", 3 * features, None)
    width_of("first_bias", width)
    for block in range(blocks):
        width_of(f"block{block}", 3 * width, width)
        width_of(f"block{block}_bias", width)
    embedding = width_of("narrow", width, None)
    width_of("output", embedding, outputs)
    width_of("output_bias", outputs)
    return embedding


def check_head(arrays: Arrays, encoder: Encoder | None) -> None:
    features = encoder.width if encoder else 2 * BANDS
    blocks = max((n + 1 for n in range(len(DILATIONS)) if f"{HEAD}block{n}" in arrays), default=1)
    embedding = check_network(arrays, HEAD, features, blocks, PHONE_STATES + 2 * len(UNITS))
    dimensions = named_array(arrays, f"{HEAD}projection", np.floating, embedding + features, None).shape[1]
    named_array(arrays, f"{HEAD}centre", np.floating, dimensions)
    if (
        named_array(arrays, f"{HEAD}means", np.floating, PHONE_STATES, len(UNITS) + 1, None).shape[2]
        > dimensions
    ):
        raise SluError(f"{HEAD}means has more dimensions than {HEAD}centre")
    if f"{HEAD}pitch" in arrays:
        named_array(arrays, f"{HEAD}pitch", np.floating)
    if named_array(arrays, f"{HEAD}priors", np.floating, PHONE_STATES).min() <= 0:
        raise SluError(f"{HEAD}priors holds a share that is not above 0")
