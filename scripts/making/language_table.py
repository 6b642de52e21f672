"""Write the table of slu/_language/cldr.py from Babel's copy of the CLDR. Needs `pip install babel`."""

import argparse
import json
from typing import Any

from babel import Locale, localedata
from babel.dates import get_day_names, get_month_names
from babel.lists import format_list
from babel.units import format_unit

from slu._files import write_atomically
from slu._language.cldr import TABLE_FILE

_UNITS = {
    "degree_celsius": ("temperature-celsius", "angle-degree"),
    "degree_fahrenheit": ("temperature-fahrenheit", "angle-degree"),
    "degree_sign": ("angle-degree",),
    "percent_sign": ("concentr-percent",),
}


def unit_words(locale: Locale, units: tuple[str, ...]) -> list[str]:
    """In the plural, and then in the singular."""
    amounts = (format_unit(count, unit, locale=locale) for unit in units for count in (20, 1))
    names = ("".join(letter for letter in amount if not letter.isdigit()).strip() for amount in amounts)
    return [name for name in dict.fromkeys(names) if name[:1].isalpha()]


def words_of(code: str) -> dict[str, Any]:
    if not localedata.exists(code):
        return {}
    locale = Locale.parse(code)
    if "_" in code:
        return {"own_name": locale.get_display_name()}
    return {
        "own_name": locale.language_name or code,
        "conjunction": format_list(["", ""], locale=locale).strip(" ,"),
        "days": [name for _, name in sorted(get_day_names(locale=locale).items())],
        "months": [name for _, name in sorted(get_month_names(locale=locale).items())],
        "units": {symbol: words for symbol, units in _UNITS.items() if (words := unit_words(locale, units))},
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    lines = (
        f'"{code}": {json.dumps({"english_name": name, **words_of(str(code))}, ensure_ascii=False)}'
        for code, name in sorted(Locale("en").languages.items())
    )
    write_atomically(TABLE_FILE, "{\n" + ",\n".join(lines) + "\n}\n")
