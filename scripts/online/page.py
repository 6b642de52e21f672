"""Cached results, plots, and the tables between the markers of docs/online.md."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from slu._files import read_text, write_atomically

Measured = TypeVar("Measured")

plt.switch_backend("agg")
plt.rcParams.update(
    {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
)


@dataclass(frozen=True)
class Page:
    path: Path
    cache: Path | None

    @property
    def pictures(self) -> Path:
        folder = self.path.with_suffix("")
        folder.mkdir(exist_ok=True)
        return folder

    def cached(self, name: str, measure: Callable[[], Measured]) -> Measured:
        """What `measure` returns, which JSON must be able to hold."""
        if self.cache is None:
            return measure()
        file = self.cache / (re.sub(r"[^\w.]+", "-", name) + ".json")
        if not file.exists():
            write_atomically(file, json.dumps(measure()))
        return cast(Measured, json.loads(read_text(file)))

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        text = show(header, rows)
        opening, closing = f"<!-- {name} -->\n", f"<!-- /{name} -->"
        before, rest = read_text(self.path).split(opening)
        write_atomically(self.path, before + opening + text + rest[rest.index(closing) :])

    def plot(self, name: str, figure: Figure) -> None:
        figure.savefig(self.pictures / f"{name}.png", dpi=90, metadata={"Software": None})
        plt.close(figure)


def show(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Print a Markdown table, and return it."""
    first, *others = ("| " + " | ".join(map(str, row)) + " |\n" for row in [header, *rows])
    text = first + "|---" * len(header) + "|\n" + "".join(others)
    print(text, flush=True)
    return text


def panels(rows: int, columns: int) -> tuple[Figure, list[Axes]]:
    figure, axes = plt.subplots(
        rows, columns, figsize=(3.4 * columns, 2.6 * rows), layout="constrained", squeeze=False
    )
    return figure, list(axes.flat)


def curve(axes: Axes, steps: ArrayLike, runs: ArrayLike, label: str) -> None:
    """The mean over `runs`, [run, step], in a band of one standard deviation."""
    mean, spread = np.mean(np.asarray(runs), axis=0), np.std(np.asarray(runs), axis=0)
    (line,) = axes.plot(steps, mean, label=label)
    axes.fill_between(steps, mean - spread, mean + spread, color=line.get_color(), alpha=0.15, linewidth=0)


def percent(shares: ArrayLike) -> str:
    return f"{100 * np.mean(np.asarray(shares)):.1f}"
