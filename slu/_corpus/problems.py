"""Collecting the faults of an input, so that the user learns of them all in one run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from slu._errors import SluError

_PLACE = re.compile(r"(.*?):([0-9]{1,9}): ")


class Problems:
    """Messages of the form `file:row: cause`, in the order found."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def add(self, place: str, cause: str) -> None:
        self.messages.append(f"{place}: {cause}" if place else cause)

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Note a `SluError` from the block as a problem at `place`, and carry on after the block."""
        try:
            yield
        except SluError as error:
            self.add(place, str(error))

    def raise_if_any(self) -> None:
        if len(self.messages) == 1:
            raise SluError(self.messages[0])
        if self.messages:
            heading = f"{len(self.messages):,} problems in the input:"
            raise SluError("\n  ".join([heading, *self._by_row()]))

    def _by_row(self) -> list[str]:
        """Sort the messages by file, in the order in which the files were met, and then by row."""
        files: dict[str, list[tuple[int, str]]] = {}
        for message in self.messages:
            place = _PLACE.match(message)
            file, row = (place[1], int(place[2])) if place else (message, 0)
            files.setdefault(file, []).append((row, message))
        return [message for rows in files.values() for _, message in sorted(rows, key=lambda row: row[0])]
