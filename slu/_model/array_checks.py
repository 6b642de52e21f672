"""Whether stored arrays fit together. Compiled kernels index by them without checking."""

import numpy as np

from slu._acoustics.base import HEAD, Arrays, has_base
from slu._acoustics.checks import check_head, named_array
from slu._acoustics.statistics import KEYS, SUMS, statistics_from_arrays
from slu._errors import SluError


def check_arrays(arrays: Arrays) -> None:
    """Raise the first fault found. The error names the array, and the caller adds the file."""
    for name, array in arrays.items():
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise SluError(f"{name} holds something other than finite numbers")
    if not has_base(arrays):
        from slu._model.format1.checks import check_format1

        return check_format1(arrays)
    from slu._decode.calibration import WEIGHTS, Calibration

    check_head(arrays)
    named_array(arrays, KEYS, np.uint8, None)
    if SUMS not in arrays or arrays[SUMS].shape[1:] != (len(arrays[HEAD + "centre"]) + 1,):
        raise SluError(f"{SUMS} is missing, or does not fit {HEAD}centre")
    statistics_from_arrays(arrays)
    if WEIGHTS in arrays:
        named_array(arrays, WEIGHTS, np.floating, len(Calibration().weights))
    return None
