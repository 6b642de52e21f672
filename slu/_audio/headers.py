"""Headers that understate a file's length, where either library would stop early without a word."""

import io
import re
import struct
from typing import BinaryIO, NamedTuple

from slu._audio.patched_file import Patch


class _Layout(NamedTuple):
    """A format that is a row of chunks, each a name, a size and a body."""

    first_chunk: int
    size_format: str
    samples_name: bytes
    alignment: int


_RIFF = _Layout(12, "<I", b"data", 2)
_LAYOUTS = {
    b"RIFF": _RIFF,
    b"RF64": _RIFF,
    b"BW64": _RIFF,
    b"RIFX": _Layout(12, ">I", b"data", 2),
    b"FORM": _Layout(12, ">I", b"SSND", 2),
    b"caff": _Layout(8, ">Q", b"data", 1),
}
_CHUNK_NAME = re.compile(rb"[A-Za-z0-9_(][A-Za-z0-9_) ]{3}")
_MOST_CHUNKS = 100
"""Real files hold a handful before their samples."""
_FLAC_LENGTH_OFFSET = 21
"""STREAMINFO's 36-bit count of samples starts in the low half of this byte; 0 means unknown (RFC 9639)."""
_ID3V1_SIZE = 128


def length_patch(file: BinaryIO) -> Patch | None:
    """What makes a library read to the true end of the file, if it might not."""
    head = _read(file, 0, _FLAC_LENGTH_OFFSET + 1)
    if len(head) <= _FLAC_LENGTH_OFFSET:
        return None
    if head[:4] == b"fLaC":
        # Only decoding tells whether the count is true, so it is never trusted.
        return Patch(_FLAC_LENGTH_OFFSET, bytes([head[-1] & 0xF0, 0, 0, 0, 0]))
    layout = _LAYOUTS.get(head[:4])
    return layout and _chunk_patch(file, layout, file.seek(0, io.SEEK_END))


def _chunk_patch(file: BinaryIO, layout: _Layout, file_size: int) -> Patch | None:
    position, wide_field = layout.first_chunk, None
    for _ in range(_MOST_CHUNKS):
        body = position + 4 + struct.calcsize(layout.size_format)
        if body > file_size:
            break
        name = _read(file, position, 4)
        if name == b"ds64":  # RF64 keeps the size of its samples here (EBU Tech 3306)
            wide_field = body + 8, "<Q"
        elif name == layout.samples_name:
            offset, size_format = wide_field or (position + 4, layout.size_format)
            size = _number(file, offset, size_format)
            # Writers differ on whether they pad a chunk of odd size.
            ends = {body + size, body + size + size % layout.alignment}
            if body + size <= file_size and any(_ends_samples(file, layout, at, file_size) for at in ends):
                return None
            largest = 256 ** struct.calcsize(size_format) - 1
            return Patch(offset, struct.pack(size_format, min(file_size - body, largest)))
        size = _number(file, position + 4, layout.size_format)
        position = body + size + size % layout.alignment
    return None


def _ends_samples(file: BinaryIO, layout: _Layout, position: int, file_size: int) -> bool:
    """Whether the file's end, another chunk or an ID3 tag stands at `position`, and not more samples."""
    if position + 4 + struct.calcsize(layout.size_format) > file_size:
        return True
    name = _read(file, position, 4)
    if name[:3] == b"TAG":
        return file_size - position == _ID3V1_SIZE
    return name in (b"ID3\2", b"ID3\3", b"ID3\4") or (
        bool(_CHUNK_NAME.fullmatch(name))
        and position + _number(file, position + 4, layout.size_format) <= file_size
    )


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _number(file: BinaryIO, position: int, number_format: str) -> int:
    width = struct.calcsize(number_format)
    return int(struct.unpack(number_format, _read(file, position, width).ljust(width, b"\0"))[0])
