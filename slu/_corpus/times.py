"""Times as tables and logs write them, as seconds into a recording."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

from slu._corpus.cells import with_decimal_point
from slu._corpus.meanings import brief
from slu._corpus.zones import UnknownZone, zone_of
from slu._errors import SluError
from slu._types import Seconds

DAY: Seconds = 86_400
FIRST_UNIX_TIME = 1e9
"""Larger numbers are Unix times. This one is in 2001, and no recording lasts so many seconds."""

_SECONDS = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(  # only where the separator of thousands cannot be a decimal mark
    r"(?P<whole>[0-9]{1,3}(?:[\s'][0-9]{3}|\.[0-9]{3}(?=,)|,[0-9]{3}(?=\.)))(?:[.,](?P<fraction>[0-9]+))?"
)
_ELAPSED = re.compile(r"(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-5][0-9](?:[.,][0-9]+)?)")
_TIME_OF_DAY = re.compile(r"[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?(?![0-9.,:])[^/]{0,30}")
_BESIDE_AN_OFFSET = re.compile(r"(GMT|UTC?)\s*(?=[-+][0-9])|(?<=[-+][0-9]{4}) \(.*\)$", re.IGNORECASE)
"""dateutil reads GMT+1 as POSIX does, an hour behind, and not the name that JavaScript adds after it."""
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2[0-9]{2,4}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_FIRST_DAY_COUNT = 36_526  # 1 January 2000
_LONGEST_LOG = 31 * DAY
_NO_DATE = datetime(1900, 1, 1)


def elapsed_seconds(text: str, delimiter: str = ",") -> Seconds | None:
    """`61.2`, `61,2`, `1:01.2` or `00:01:01.2` in seconds. None for anything else."""
    number = with_decimal_point(text.removesuffix("s").strip(), delimiter)
    if grouped := _GROUPED.fullmatch(number):
        number = re.sub(r"[^0-9]", "", grouped["whole"]) + f".{grouped['fraction'] or 0}"
    if _SECONDS.fullmatch(number) and len(number) < 40:
        return float(number)
    if re.fullmatch(r"[0-9]+,[0-9]{3}", number):
        raise SluError(
            f"the time {text} may hold a decimal comma or a thousands separator; write it with a point"
        )
    if elapsed := _ELAPSED.fullmatch(text):
        hours, minutes, seconds = elapsed.groups("0")
        return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))
    return None


def parse_start(text: str) -> datetime:
    """The moment a recording began. With no date, only times of day can be set against it."""
    if _SECONDS.fullmatch(text) and FIRST_UNIX_TIME <= float(text) < 10 * FIRST_UNIX_TIME:
        return datetime.fromtimestamp(float(text), UTC)
    moments = _moments(text) if ":" in text or "T" in text else []
    if len({moment.date() for moment in moments}) > 1:
        raise SluError(
            f"the start {text!r} could be day first or month first; write it as 2025-03-01T14:30:00"
        )
    if not moments:
        raise SluError(f"cannot read the start {text!r}; write it as 2025-03-01T14:30:00 or 14:30:00")
    return moments[0]


def seconds_into_recording(text: str, start: datetime | None, delimiter: str = ",") -> Seconds:
    """A log's time. Once the recording's `start` is given, `hh:mm:ss` is a time of day."""
    moments = _moments(text) if start is not None and _TIME_OF_DAY.fullmatch(text) else []
    if start is not None and moments and moments[0].date() == _NO_DATE.date():
        return _after_time_of_day(moments[0].timetz(), start)
    seconds = elapsed_seconds(text, delimiter)
    if seconds is not None and seconds < FIRST_UNIX_TIME:
        return seconds
    if seconds is None:
        moments = _moments(text) if ":" in text or "T" in text else []
    else:
        unix = seconds / 1000 if seconds >= 1000 * FIRST_UNIX_TIME else seconds  # milliseconds
        moments = [datetime.fromtimestamp(unix, UTC)] if unix < 10 * FIRST_UNIX_TIME else []
    if not moments:
        raise SluError(f"cannot read the time {brief(text)}; write seconds, hh:mm:ss or 2025-03-01T14:30:05")
    if start is None or start.date() == _NO_DATE.date():
        raise NeedsStart(
            f"the time {text} needs the date and time at which the recording began: give --start"
        )
    if seconds is not None and start.tzinfo is None:
        raise NeedsStart(
            f"the Unix time {text} needs a time zone in --start, as in 2025-03-01T14:30:00+01:00"
        )
    # Of 01/02 read day first and month first, only one can be near the recording.
    return min((_difference(moment, start) for moment in moments), key=abs)


def from_day_counts(
    written: Sequence[str], times: Sequence[Seconds], start: datetime | None
) -> list[Seconds]:
    """A spreadsheet may save times as counts of days. Only a log whose every time fits that is read so."""
    if not all(_SECONDS.fullmatch(text.replace(",", ".")) for text in written):
        return list(times)
    first, last = min(times), max(times)
    if start is None:
        # No clock that counts seconds would give a whole log within one, to a hundred-thousandth.
        is_days = 0 <= first <= last < 1 and any(round(time, 4) != time for time in times)
        return [round(time * DAY, 3) if is_days else time for time in times]
    dateless = start.date() == _NO_DATE.date()
    if 0 <= first <= last < 1 or (dateless and first > _FIRST_DAY_COUNT and last - first < 1):
        clocks = ((_NO_DATE + timedelta(days=time % 1)).time() for time in times)
        return [round(_after_time_of_day(clock, start), 3) for clock in clocks]
    as_days = [round(time * DAY + _difference(_SPREADSHEET_EPOCH, start), 3) for time in times]
    return as_days if not dateless and max(map(abs, as_days)) < _LONGEST_LOG else list(times)


class NeedsStart(SluError):
    """An error in the options, which is reported once and not for every row."""


def _after_time_of_day(clock: time, start: datetime) -> Seconds:
    """A recording may run past midnight, and a log may begin an hour before it."""
    early = timedelta(hours=1).total_seconds()
    return (_difference(datetime.combine(start.date(), clock), start) + early) % DAY - early


def _difference(moment: datetime, start: datetime) -> Seconds:
    """If only one of the two names a time zone, the other is in the same."""
    if moment.tzinfo is None or start.tzinfo is None or moment.tzinfo == start.tzinfo:
        moment, start = moment.replace(tzinfo=None), start.replace(tzinfo=None)
    for zone in (moment.tzinfo, start.tzinfo):
        if isinstance(zone, UnknownZone):
            raise NeedsStart(
                f"cannot tell which time zone {zone.name} is; give --start by the log's clock, with no zone"
            )
    return (moment - start).total_seconds()


def _moments(text: str) -> list[datetime]:
    """Every reading of a date and time: two if the order of day and month is open."""
    from dateutil import parser

    try:
        return [datetime.fromisoformat(text)]
    except ValueError:
        date = _NUMERIC_DATE.match(text)
        orders = (False,) if date is None else (True,) if date[2] == "." else (True, False)
    try:
        plain = _BESIDE_AN_OFFSET.sub(" ", text[:100])
        return [parser.parse(plain, default=_NO_DATE, dayfirst=order, tzinfos=zone_of) for order in orders]
    except (ValueError, ArithmeticError):
        return []
