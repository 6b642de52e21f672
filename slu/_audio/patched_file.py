"""A file that reads as if a few of its bytes had been replaced, while the disk keeps the original."""

import io
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple


class Patch(NamedTuple):
    """Read `data` in place of the bytes at `offset`."""

    offset: int
    data: bytes


class PatchedFile(io.RawIOBase):
    def __init__(self, file: BinaryIO, patch: Patch) -> None:
        self._file = file
        self._patch = patch
        self._size = file.seek(0, io.SEEK_END)
        self._position = 0
        self._failure: OSError | None = None

    @contextmanager
    def lent_to_c(self) -> Iterator[None]:
        """Hold back Ctrl-C and disk errors until the block ends.

        Raised inside a C library's callback they would be lost, and pass for the end of the file.
        """
        interrupts: list[int] = []
        handler = signal.getsignal(signal.SIGINT)
        deferring = callable(handler) and threading.current_thread() is threading.main_thread()
        if deferring:
            signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
        try:
            yield
        finally:
            if deferring:
                signal.signal(signal.SIGINT, handler)
            if interrupts:
                signal.raise_signal(signal.SIGINT)
            if self._failure is not None:
                raise self._failure

    def is_used_up(self) -> bool:
        return self._position >= self._size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        start = self._position
        try:
            self._file.seek(min(start, self._size))
            content = bytearray(self._file.read(len(buffer)))
        except OSError as error:
            self._failure = error
            return 0
        offset, data = self._patch
        for at in range(max(start, offset), min(start + len(content), offset + len(data))):
            content[at - start] = data[at - offset]
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
