"""The tables of the page. Each stands between `<!-- NAME -->` and `<!-- end -->`; the prose is left alone."""

import re
from collections.abc import Sequence

from chapter5.results import Results
from chapter5.workbench import Row

_FIRST_HEADINGS = {
    "text": "Matching",
    "errors": "Simulated errors, matching",
    "phones": "Phones",
    "paths": "Path, and test voice",
    "rounds": "Alignment",
    "variants": "Variants kept",
    "models": "Language model",
    "models-unheard": "Language model",
    "models-noise": "Language model",
    "noise": "Speech over noise",
}
_BLOCK = re.compile(r"(<!-- ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rows_of(table: str, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.name.startswith(f"{table}/")]


def with_tables(page: str, rows: Sequence[Row], results: Results) -> str:
    """`page` with the rows that have results. A table that has none here stays as it is."""

    def rewritten(block: re.Match[str]) -> str:
        own = list(filter(results.percentages, rows_of(block[2], rows)))
        if not own:
            return block[0]
        return f"{block[1]}{_table(_FIRST_HEADINGS[block[2]], own, results)}{block[3]}"

    return _BLOCK.sub(rewritten, page)


def _table(first_heading: str, rows: Sequence[Row], results: Results) -> str:
    measured = [results.percentages(row) for row in rows]
    columns = []
    for name in dict.fromkeys(name for figures in measured for name in figures):
        columns.append([name.capitalize(), *(_cell(figures.get(name)) for figures in measured)])
        if any(name in row.thesis for row in rows):
            columns.append(["Thesis", *(_cell(row.thesis.get(name)) for row in rows)])
    subsets = [results.subset(row) for row in rows]
    distinct = set(subsets)
    columns = [[first_heading, *(row.label for row in rows)], *columns]
    columns += [["Subset", *subsets]] if len(distinct) > 1 else []
    lines = [f"| {' | '.join(cells)} |\n" for cells in zip(*columns, strict=True)]
    lines.insert(1, "|---" * len(columns) + "|\n")
    return "".join(lines) + (f"\nMeasured on {distinct.pop()}.\n" if len(distinct) == 1 else "")


def _cell(figure: float | None) -> str:
    return "" if figure is None else f"{figure:.1f}"
