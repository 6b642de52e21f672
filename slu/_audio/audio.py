"""Any recording as mono samples at 16 kHz."""

import io
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from numbers import Real
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soxr
from numpy.typing import ArrayLike

from slu._audio.headers import length_patch
from slu._audio.patched_file import Patch, PatchedFile
from slu._audio.sndfile_track import SndfileTrack
from slu._audio.track import Track, UnknownFormat, Unreadable
from slu._errors import SluError
from slu._types import SAMPLE_RATE, Floats, Samples, Seconds

LOWEST_RATE = 4_000
HIGHEST_RATE = 768_000
MOST_CHANNELS = 64
OPPOSED_CORRELATION = -0.7
"""A channel this opposed to the loudest one was wired the wrong way round, and would cancel it."""

_MPEG_STARTS = (b"ID3", b"\xff")
"""libsndfile opens MP3, but guesses its length and seeks in it only roughly."""
_KNOWN_STARTS = (b"RIFF", b"RF64", b"BW64", b"OggS", b"fLaC", b"FORM", b"caff", b"ID3", b"\x1aE\xdf\xa3")


class AudioError(SluError):
    """A recording that cannot be read. `cause` is the message without the file's name."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.cause}"


class AudioTooLong(AudioError):
    """Sound past the length that the caller allows."""


def load_audio(
    path: str | os.PathLike[str], start: Seconds | None = None, end: Seconds | None = None
) -> Samples:
    """The whole recording, or the part from `start` to `end`."""
    return np.concatenate(list(audio_blocks(path, start, end)))


def audio_blocks(
    path: str | os.PathLike[str], start: Seconds | None = None, end: Seconds | None = None
) -> Iterator[Samples]:
    """The same samples as `load_audio`, a few seconds at a time."""
    with _opened(Path(path)) as file:
        yield from _blocks(file, start or 0.0, end)


def decode_audio(data: bytes | BinaryIO, *, longest: Seconds, name: str = "the audio") -> Samples:
    """A file's content, or a seekable file, from anyone. Decoding stops just past `longest`."""
    with _blamed_on(name):
        file = io.BytesIO(data) if isinstance(data, bytes) else data
        samples = np.concatenate(list(_blocks(file, 0.0, longest + 0.01)))
    if len(samples) > longest * SAMPLE_RATE:
        raise AudioTooLong(name, f"longer than the limit of {longest:g} s")
    return samples


def stated_seconds(path: Path) -> Seconds:
    """The length that the header claims, or 0 if the file cannot be opened."""
    try:
        with _opened(path) as file, closing(_track(file, mend=False)) as track:
            return track.stated_seconds
    except AudioError:
        return 0.0


def to_samples(array: ArrayLike, rate: float) -> Samples:
    """Integer or float samples, with channels along either axis, as `load_audio` would give them."""
    if not isinstance(rate, Real) or not LOWEST_RATE <= float(rate) <= HIGHEST_RATE:
        raise SluError(f"the sample rate must be from {LOWEST_RATE} to {HIGHEST_RATE} Hz, not {rate!r}")
    values = np.asarray(array)
    if values.dtype.kind not in "iuf" or values.ndim not in (1, 2):
        raise SluError(f"samples must be numbers in one or two dimensions, not {values.dtype} {values.shape}")
    if values.size == 0:
        return np.zeros(0, np.float32)
    frames = values.reshape(len(values), -1).astype(np.float32)
    if frames.shape[1] > len(frames):
        frames = frames.T
    if frames.shape[1] > MOST_CHANNELS:
        raise SluError(f"samples of shape {values.shape} would have more than {MOST_CHANNELS} channels")
    if values.dtype.kind in "iu":
        # A list of Python integers arrives as 64-bit, and holds 16-bit PCM in practice.
        full_scale = 2.0 ** (15 if values.itemsize == 8 else 8 * values.itemsize - 1)
        frames = frames / full_scale - (1 if values.dtype.kind == "u" else 0)
    return np.concatenate(list(resampled([_mix(frames)], rate)))


def resampled(blocks: Iterable[Samples], rate: float) -> Iterator[Samples]:
    """Mono blocks at 16 kHz, with no seam between them."""
    if rate == SAMPLE_RATE:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    # The resampler assumes zeros on either side, so a recorder's constant offset would click at both ends.
    offset = None
    for block in filter(len, blocks):
        offset = np.median(block) if offset is None else offset
        yield resampler.resample_chunk(block - offset) + offset
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True) + (offset or 0)


@contextmanager
def _blamed_on(name: Path | str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise AudioError(name, str(error)) from error
    except OSError as error:
        raise AudioError(name, (error.strerror or str(error)).lower()) from error


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on names that are too long)
        raise AudioError(path, "not an audio file" if os.path.exists(path) else "no such file")  # noqa: PTH110
    with _blamed_on(path), path.open("rb", buffering=0) as file:
        yield file


def _track(file: BinaryIO, *, mend: bool = True) -> Track:
    """Neither library learns the file's name, so the content alone decides the format."""
    file.seek(0)
    if not (head := file.read(12)):
        raise Unreadable("the file is empty")
    patch = (length_patch(file) if mend else None) or Patch(0, b"")
    if not head.startswith(_MPEG_STARTS):
        try:
            return SndfileTrack(PatchedFile(file, patch))
        except UnknownFormat:
            pass
    try:
        from slu._audio.ffmpeg_track import FfmpegTrack
    except ModuleNotFoundError as error:
        raise Unreadable("not a WAV, FLAC or Ogg file; other formats need `pip install av`") from error
    try:
        return FfmpegTrack(PatchedFile(file, patch))
    except UnknownFormat as error:
        known = head.startswith(_KNOWN_STARTS) or head[4:8] == b"ftyp"
        raise Unreadable("damaged, or never finished" if known else "not an audio file") from error


def _blocks(file: BinaryIO, start: Seconds, end: Seconds | None) -> Iterator[Samples]:
    empty = True
    with closing(_track(file)) as track:
        if not LOWEST_RATE <= track.rate <= HIGHEST_RATE:
            raise Unreadable(f"a sample rate of {track.rate} Hz is outside {LOWEST_RATE} to {HIGHEST_RATE}")
        for block in filter(len, resampled(map(_mix, _between(track, start, end)), track.rate)):
            empty = False
            yield block
    if empty:
        raise Unreadable(f"holds no sound after {start:g} s" if start else "holds no sound")


def _between(track: Track, start: Seconds, end: Seconds | None) -> Iterator[Floats]:
    first = round(start * track.rate)
    left = math.inf if end is None else round(end * track.rate) - first
    for frames in filter(len, track.frames(first)) if left > 0 else ():
        yield frames[: int(min(left, len(frames)))]
        if (left := left - len(frames)) <= 0:
            return


def _mix(frames: Floats) -> Samples:
    """The mean of the channels, with any inverted one turned back. Values that are not finite become 0."""
    frames = np.nan_to_num(frames, nan=0.0, posinf=0.0, neginf=0.0)
    if frames.shape[1] == 1:
        return np.ascontiguousarray(frames[:, 0])
    centred = frames - frames.mean(axis=0, dtype=np.float64)
    norms = np.linalg.norm(centred, axis=0)
    loudest = int(norms.argmax())
    opposed = centred[:, loudest] @ centred < OPPOSED_CORRELATION * norms * norms[loudest]
    signs = np.where(opposed != opposed[0], -1.0, 1.0)
    return np.asarray(frames @ (signs / len(signs)), np.float32)
