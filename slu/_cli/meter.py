"""A line at the foot of the terminal that shows the input's level."""

import time
from collections.abc import Callable, Iterable, Iterator

from rich.console import Console
from rich.live import Live
from rich.text import Text

from slu._apps.live.intake import QUIETEST_DB, peak_level
from slu._types import Samples, Seconds

_CELLS = 20
_LOWEST_DB = -60.0
_TOO_LOUD_DB = -1.0
_REDRAW: Seconds = 0.1


def meter_line(console: Console) -> Live:
    """Where `metered` draws. Lines printed meanwhile go above it."""
    return Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)


def metered(blocks: Iterable[Samples], line: Live, status: Callable[[], str]) -> Iterator[Samples]:
    """The same blocks, drawn as they pass."""
    drawn, level = 0.0, QUIETEST_DB
    for block in blocks:
        level = max(level, peak_level(block))
        if time.monotonic() - drawn >= _REDRAW:
            line.update(_drawing(level, status(), line.console.options.ascii_only), refresh=True)
            drawn, level = time.monotonic(), QUIETEST_DB
        yield block


def _drawing(level: float, status: str, ascii_only: bool) -> Text:
    lit = min(_CELLS, max(0, round(_CELLS * (1 - level / _LOWEST_DB))))
    full, empty = "#." if ascii_only else "█·"
    return Text.assemble(
        (full * lit, "red" if level > _TOO_LOUD_DB else "green"),
        (empty * (_CELLS - lit), "dim"),
        (f" {level:4.0f} dB  ", "dim"),
        status,
        no_wrap=True,
        overflow="crop",
    )
