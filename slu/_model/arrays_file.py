"""`acoustics.npz`: a model's acoustics as plain arrays, never pickles.

Everything is checked as it is read, because the compiled kernels index by these arrays without checking.
"""

import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.lib.format import read_array

from slu._acoustics.base import HEAD, Arrays, Base
from slu._acoustics.checks import check_head, named_array
from slu._acoustics.states import HALVES
from slu._acoustics.statistics import Said, Source, Statistics
from slu._decode.calibration import Calibration
from slu._errors import SluError
from slu._model.parts import Acoustics, Format1Acoustics
from slu._phones import PHONE_INDEX

_KEYS, _SUMS = "statistics/keys", "statistics/sums"
_WEIGHTS = "confidence/logistic"


def write_acoustics(acoustics: Acoustics | Format1Acoustics) -> bytes:
    """The same bytes for the same arrays: members are sorted and undated. Weights would barely compress."""
    arrays = to_arrays(acoustics)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(arrays):
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, arrays[name], allow_pickle=False)
    return buffer.getvalue()


def read_acoustics(path: Path) -> Acoustics | Format1Acoustics:
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {
                name.removesuffix(".npy"): read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
            }
        return _from_arrays(arrays)
    except OSError as error:
        raise SluError(f"{path}: cannot be read: {error.strerror or error}") from error
    except SluError as error:
        raise SluError(f"{path}: is damaged: {error}; copy or learn it again") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError, RuntimeError) as error:
        raise SluError(
            f"{path}: is damaged or holds more than plain arrays; copy or learn it again"
        ) from error


def to_arrays(acoustics: Acoustics | Format1Acoustics) -> Arrays:
    if isinstance(acoustics, Format1Acoustics):
        return acoustics.arrays
    base, statistics = acoustics.base.arrays, acoustics.statistics
    keys = [[" ".join(said.phones), said.owner, said.accent, speaker] for said, speaker in statistics]
    no_sums = np.zeros((0, len(base[HEAD + "centre"]) + 1), np.float32)
    arrays = base | {
        _KEYS: np.frombuffer(json.dumps(keys).encode(), np.uint8),
        _SUMS: np.vstack([no_sums, *statistics.values()]),
    }
    if acoustics.calibration != Calibration():  # A model that was never calibrated follows the defaults.
        arrays[_WEIGHTS] = acoustics.calibration.weights
    return arrays


def _from_arrays(arrays: Arrays) -> Acoustics | Format1Acoustics:
    """An error names the array, and the caller adds the file."""
    for name, array in arrays.items():
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise SluError(f"{name} holds something other than finite numbers")
    if not any(name.startswith(HEAD) for name in arrays):
        from slu._model.format1.checks import check_format1

        check_format1(arrays)
        return Format1Acoustics(arrays)
    check_head(arrays)
    calibration = Calibration()
    if _WEIGHTS in arrays:
        calibration = Calibration.of(named_array(arrays, _WEIGHTS, np.floating, len(calibration.weights)))
    return Acoustics(Base(arrays), _statistics(arrays), calibration)


def _statistics(arrays: Arrays) -> Statistics:
    keys = named_array(arrays, _KEYS, np.uint8, None)
    if _SUMS not in arrays or arrays[_SUMS].shape[1:] != (len(arrays[HEAD + "centre"]) + 1,):
        raise SluError(f"{_SUMS} is missing, or does not fit {HEAD}centre")
    try:
        sources = [
            Source(Said(tuple(phones.split()), owner, int(accent)), speaker)
            for phones, owner, accent, speaker in json.loads(keys.tobytes())
        ]
        ends = np.cumsum([0, *(HALVES * len(source.said.phones) for source in sources)])
        statistics = dict(zip(sources, np.split(arrays[_SUMS], ends[1:]), strict=False))
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise SluError(f"{_KEYS} is not a JSON list of [phones, owner, accent, speaker]") from error
    if not all(said.phones and PHONE_INDEX.keys() >= set(said.phones) for said, _ in sources):
        raise SluError(f"{_KEYS} holds a word with no phones, or with an unknown one")
    if ends[-1] != len(arrays[_SUMS]) or (arrays[_SUMS][:, -1] < 0).any():
        raise SluError(f"{_SUMS} does not hold a count from 0 up for each state in {_KEYS}")
    return statistics
