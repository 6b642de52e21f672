"""The file that holds a word model: Whisper's weights, its tokens and its prompts, in safetensors format."""

import json
import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from slu._errors import SluError
from slu._files import write_durably

DESCRIPTION = "description"
"""The array that holds, as JSON, all that is not a number."""


class WordWeights:
    """A file's content is mapped, not read, so a model that never consults it pays nothing for it.

    The map stays valid when the file is replaced or deleted.
    """

    def __init__(self, content: bytes | mmap.mmap, path: Path | None = None, identity: object = None) -> None:
        self._content, self._path, self._identity = content, path, identity or object()

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (self._content[:],)

    def __eq__(self, other: object) -> bool:
        """Whether the two were opened from one file, under whatever names."""
        return isinstance(other, WordWeights) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @classmethod
    def open(cls, path: Path) -> Self:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            # Windows cannot rename a folder with a mapped file in it, and saving a model does that.
            is_mappable = status.st_size and os.name == "posix"
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_mappable else file.read()
        return cls(content, path.absolute(), _identity(status))

    def write(self, path: Path) -> None:
        """Make `path` a hard link to the file that was opened. Where that cannot be done, write a copy."""
        with suppress(OSError):
            if self._path and _identity(self._path.stat()) == self._identity:
                path.hardlink_to(self._path)
                return
        write_durably(path, self._content[:])

    def read(self) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
        """The arrays, and the description."""
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            arrays = load(self._content[:])
            return arrays, json.loads(arrays.pop(DESCRIPTION).tobytes())
        except (SafetensorError, KeyError, ValueError) as error:
            raise self.damaged(error) from error

    def damaged(self, cause: Exception) -> SluError:
        return SluError(
            f"{self._path or 'the word model'}: is damaged ({cause!r}); "
            "copy it again, or replace it with `slu update MODEL --word-model NAME`"
        )


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
