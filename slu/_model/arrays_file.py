"""`acoustics.npz`: a model's acoustics as plain arrays, never pickles.

Everything is checked as it is read, because the compiled kernels index by these arrays without checking.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.lib.format import read_array

from slu._acoustics.base import HEAD, Arrays, Base
from slu._acoustics.calibration import Calibration, shipped_calibration
from slu._acoustics.checks import check_head, named_array
from slu._acoustics.states import HALVES
from slu._acoustics.statistics import Statistics, WordKey, WordSums
from slu._errors import SluError
from slu._model.parts import Acoustics, Format1Acoustics
from slu._phones import PHONE_INDEX

_KEYS, _SUMS = "statistics/keys", "statistics/sums"
_WEIGHTS = "confidence/logistic"
_FORMAT_2_WEIGHTS = (2.34, 0.8, 0.0, 0.0, 15.09, 1.51, 1.33, 2.61, -1.43, -2.43, -5.5, 3.97)
_FORMAT_2_PHRASE_WEIGHTS, _FORMAT_2_RIVAL_SCALE = 5, 1.5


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
    keys = [
        [" ".join(row.word.phones), *row.word[1:], row.speaker, row.take, row.layout] for row in statistics
    ]
    no_sums = np.zeros((0, acoustics.base.dimensions + 1), np.float32)
    arrays = base | {
        _KEYS: np.frombuffer(json.dumps(keys).encode(), np.uint8),
        _SUMS: np.vstack([no_sums, *(row.sums for row in statistics)]),
    }
    phrase, whole, rival_scale = astuple(acoustics.calibration)
    return arrays | {_WEIGHTS: np.array([*phrase, *whole, rival_scale])}


def _from_arrays(arrays: Arrays) -> Acoustics | Format1Acoustics:
    """An error names the array, and the caller adds the file."""
    for name, array in arrays.items():
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise SluError(f"{name} holds something other than finite numbers")
    if not any(name.startswith(HEAD) for name in arrays):
        from slu._model.format1.checks import check_format1

        check_format1(arrays)
        return Format1Acoustics(arrays)
    base = Base(arrays)
    check_head(arrays, base.encoder)
    return Acoustics(base, _statistics(arrays, base.dimensions), _calibration(arrays, base))


def _calibration(arrays: Arrays, base: Base) -> Calibration:
    """Format 2 weighed fewer kinds of evidence. It stored no weights in a model without recordings."""
    weights = (
        named_array(arrays, _WEIGHTS, np.floating, None).tolist() if _WEIGHTS in arrays else _FORMAT_2_WEIGHTS
    )
    shipped = shipped_calibration(base.kind)
    phrase, size = len(shipped.phrase), len(shipped.phrase) + len(shipped.whole)
    if len(weights) == len(_FORMAT_2_WEIGHTS):
        for_phrases, for_whole = weights[:_FORMAT_2_PHRASE_WEIGHTS], weights[_FORMAT_2_PHRASE_WEIGHTS:]
        weights = [0.0] * size + [_FORMAT_2_RIVAL_SCALE]
        weights[: len(for_phrases)], weights[phrase : phrase + len(for_whole)] = for_phrases, for_whole
    if len(weights) != size + 1 or weights[-1] <= 0:
        raise SluError(f"{_WEIGHTS} does not hold {size} weights and a scale above 0")
    return Calibration(tuple(weights[:phrase]), tuple(weights[phrase:size]), weights[-1])


def _statistics(arrays: Arrays, dimensions: int) -> Statistics:
    keys = named_array(arrays, _KEYS, np.uint8, None)
    if _SUMS not in arrays or arrays[_SUMS].shape[1:] != (dimensions + 1,):
        raise SluError(f"{_SUMS} is missing, or does not fit {HEAD}centre")
    try:
        rows = [_row(*fields) for fields in json.loads(keys.tobytes())]
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise SluError(f"{_KEYS} is not a JSON list of words that were recorded") from error
    if not all(row.word.phones and PHONE_INDEX.keys() >= set(row.word.phones) for row in rows):
        raise SluError(f"{_KEYS} holds a word with no phones, or with an unknown one")
    layouts = {row.word.phones: row.layout for row in rows}
    for row in rows:
        if (
            row.layout != layouts[row.word.phones]
            or len(row.layout) != HALVES * len(row.word.phones)
            or min(row.layout) < 1
        ):
            raise SluError(f"{_KEYS} holds a word whose states do not fit its phones")
    ends = list(accumulate((sum(row.layout) for row in rows), initial=0))
    if ends[-1] != len(arrays[_SUMS]) or (arrays[_SUMS][:, -1] < 0).any():
        raise SluError(f"{_SUMS} does not hold a count from 0 up for each state in {_KEYS}")
    return [
        replace(row, sums=arrays[_SUMS][start:end])
        for row, (start, end) in zip(rows, pairwise(ends), strict=True)
    ]


def _row(
    phones: str,
    owner: str | None,
    variant: int,
    speaker: str | None,
    take: str | None = None,
    layout: Sequence[int] = (),
) -> WordSums:
    """A row that still lacks its sums. Format 2 stored only the first four fields."""
    if not all(isinstance(name, str | None) for name in (owner, speaker, take)):
        raise TypeError
    word = WordKey(tuple(phones.split()), owner, int(variant))
    states = tuple(map(int, layout)) or (1,) * (HALVES * len(word.phones))
    return WordSums(word, states, np.zeros(0, np.float32), speaker, take)
