"""Time zones as logs name them."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo

_NAMES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    0: "UTC GMT Z WET",
    1: "CET MEZ BST WEST",
    2: "CEST MESZ EET SAST",
    3: "EEST MSK",
    8: "AWST HKT SGT",
    9: "JST KST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
"""CST, IST and AST are left out: each stands for several zones."""
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}


@dataclass(frozen=True)
class UnknownZone(tzinfo):
    """A time zone whose offset is unknown. Two times in the same such zone can still be compared."""

    name: str

    def utcoffset(self, moment: datetime | None) -> None:
        return None

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> str:
        return self.name


def zone_of(name: str | None, seconds: int | None) -> tzinfo | None:
    """For dateutil's `tzinfos`, which otherwise drops names or takes them from this computer."""
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name is None:
        return None
    return timezone(timedelta(hours=_HOURS[name])) if name in _HOURS else UnknownZone(name)
