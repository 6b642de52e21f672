"""How typed text, in a table's cell or a predicate's argument, becomes a value, and back."""

import json
import re

from slu._errors import SluError
from slu._meaning import Value

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,17})?")
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9][0-9]*),[0-9]+")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")
_SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")  # noqa: RUF001 (spreadsheets take the full-width signs too)


def value_of(text: str) -> Value:
    """A number or truth value if JSON would write it back the same, else the text: `007` stays `007`."""
    if text in ("true", "false"):
        return text == "true"
    if _NUMBER.fullmatch(text):
        number: int | float = json.loads(text)
        if json.dumps(number) == text:
            return number
    return text


def value_of_cell(cell: str, delimiter: str) -> Value:
    """Like `value_of`, but it also reads a spreadsheet's TRUE, decimal commas and leading apostrophes."""
    if cell in _SPREADSHEET_ERRORS:
        raise SluError(f"a cell holds the spreadsheet error {cell}")
    if cell.startswith("'") and _needs_apostrophe(cell[1:]):
        return cell[1:]
    if cell.lower() in ("true", "false"):
        return cell.lower() == "true"
    return value_of(with_decimal_point(cell, delimiter) if delimiter != "," else cell)


def with_decimal_point(cell: str, delimiter: str) -> str:
    """Write `2,5` as `2.5`. `1,234` may mean a thousand, so it is changed only in a table with semicolons."""
    if _DECIMAL_COMMA.fullmatch(cell) and (delimiter == ";" or not _MAYBE_THOUSANDS.fullmatch(cell)):
        return cell.replace(",", ".")
    return cell


def cell_of(value: Value) -> str:
    """Write a value as a cell, in such a way that a spreadsheet cannot take text for a formula."""
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _is_formula(value) else value


def _is_formula(text: str) -> bool:
    return text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)


def _needs_apostrophe(text: str) -> bool:
    return _is_formula(text) or text.replace(".", "", 1).isdigit() or text.lower() in ("true", "false")
