"""Dates and times as people write them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from functools import cache

import numpy as np

from c45fast.data.column import DAY, CellError, Column
from c45fast.data.numerals import stray
from c45fast.data.options import flag, shown

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_NAME = rf"(?P<m>{'|'.join(_MONTHS)})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d{1,9}))?)?"
    r"(?:[ \u202f]?(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r"(?: ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?"
_CENTURY = r"(?P<y>(?:19|20)\d\d)"
_DAYS = (
    r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
    # 1.2.10 is a version, so a short year needs slashes or two digits throughout.
    r"(?=\d+/|\d\d.\d\d.|\d+.\d+.\d{4})(?P<a>\d\d?)(?P<s>[-/.])(?P<b>\d\d?)(?P=s)" + _YEAR,
    rf"{_WEEKDAY}{_DAY}[- /]?{_NAME},?[- /]?{_YEAR}",
    rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
    rf"{_CENTURY}[-/M](?P<m>0[1-9]|1[0-2])",
    rf"(?P<m>0?[1-9]|1[0-2])/{_CENTURY}",
    rf"{_NAME}(?:-|,? (?=\d{{4}})){_YEAR}",  # Jan-24 is how Excel writes a month
    rf"(?P<y>\d{{4}})[- /]{_NAME}(?:[- /]{_DAY})?",
    r"(?P<a>\d\d?)\. (?P<b>\d\d?)\. (?P<y>\d{4})",
    r"(?P<y>\d{4})(?:年|년 ?|\. )(?P<m>\d\d?)(?:月|월 ?|\. )(?:(?P<d>\d\d?)[日일.])?",
    rf"{_CENTURY}[- ]?Q(?P<quarter>[1-4])",
    rf"Q(?P<quarter>[1-4])[- /]?{_CENTURY}",
)
_WHOLE = (
    _TIME,
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_TIME}{_ZONE} {_CENTURY}",  # as C's ctime writes it
    rf"{_CENTURY}(?P<m>\d\d)(?P<d>\d\d)T{_TIME.replace(':(?P', '(?P')}{_ZONE}",
)
_START = re.compile(rf"q?\d|{'|'.join(_MONTHS)}|mon|tue|wed|thu|fri|sat|sun", re.I)
# NumPy reads these, once any decimal comma is a point.
_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?)?", re.A)
_EPOCH = date(1970, 1, 1).toordinal()

Fields = dict[str, str]


@cache
def _forms() -> list[re.Pattern[str]]:
    days = (rf"{day}(?:(?:[T:]|,? +){_TIME}{_ZONE})?" for day in _DAYS)
    return [re.compile(form, re.I | re.A) for form in (*days, *_WHOLE)]


def _fields(text: str) -> Fields | None:
    if len(text) < 60 and _START.match(text):
        for form in _forms():
            if found := form.fullmatch(text):
                return found.groupdict("")
    return None


def is_date(text: str) -> bool:
    """Whether the text has the shape of a date, a time or both."""
    if _ISO.fullmatch(text):
        return True
    fields = _fields(text)
    return fields is not None and ("y" in fields or _time(fields) is not None)


def choose_order(texts: Collection[str]) -> str:
    """Whether the day or the month comes first: "dmy", "mdy", or "" if that never matters."""
    unclear = None
    for text in texts:
        fields = None if text[:4].isdigit() else _fields(text)
        if fields and "a" in fields:
            first, second = int(fields["a"]), int(fields["b"])
            if max(first, second) > 12:
                return "dmy" if first > 12 else "mdy"
            if first != second:
                unclear = unclear or text
    if unclear:
        raise _unclear(unclear)
    return ""


def _unclear(text: str) -> CellError:
    return CellError(
        "is a date in which day and month cannot be told apart. "
        f"Say 'dmy' (day first) or 'mdy' (month first) with {flag('date_order')}.",
        text,
    )


def _day(fields: Fields, order: str) -> int | None:
    """Days since 1970."""
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    if "a" in fields:
        month, day = (fields[key] for key in ("ab" if order == "mdy" else "ba"))
    elif "quarter" in fields:
        month, day = str(3 * int(fields["quarter"]) - 2), "1"
    else:
        month, day = fields["m"], fields.get("d") or "1"
    try:
        return date(year, _MONTHS.get(month.lower()) or int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return None


def _time(fields: Fields) -> int | None:
    """Microseconds since midnight, less the zone's offset."""
    hour, minute, second = (int(fields[key] or 0) for key in ("hour", "minute", "second"))
    if hour > (12 if fields["half"] else 23) or minute > 59 or second > 59:
        return None
    if fields["half"]:
        hour = hour % 12 + 12 * (fields["half"] in "pP")
    zone = fields.get("zone", "").replace(":", "")
    if zone[:1] in ("+", "-"):
        minute -= int(zone[:3]) * 60 + int(zone[0] + (zone[3:] or "0"))
    return ((hour * 60 + minute) * 60 + second) * 10**6 + int(fields["part"][:6].ljust(6, "0"))


def parse_dates(texts: list[str], order: str) -> Column:
    """The value of each text, as a column of datetimes or of times."""
    if all(map(_ISO.fullmatch, texts)):
        with suppress(ValueError):  # the day or time that does not exist is named below
            read = np.array([text.replace(",", ".") for text in texts], "M8[us]")
            return Column("datetime", read.astype(np.float64), style=order)
    moments, sorts = [], dict[str, str]()
    for text in texts:
        fields = _fields(text)
        if fields is None:
            raise stray(text, "a date or time")
        day, time = _day(fields, order) if "y" in fields else 0, _time(fields)
        if day is None or time is None:
            first = {"dmy": " with the day first", "mdy": " with the month first"}.get(order, "")
            raise stray(text, f"a real date or time{first}")
        moments.append(day * DAY + time)
        sorts.setdefault("time" if "y" not in fields else "utc" if fields["zone"] else "day", text)
    if len(sorts) > 1:
        first, *_, other = sorts.values()
        lack = "a date" if "time" in sorts else "a time zone"
        raise CellError(f"and {shown(first)} cannot be ordered: only one has {lack}.", other)
    data = np.array(moments, np.float64)
    return Column("time" if "time" in sorts else "datetime", data, style=order, utc="utc" in sorts)
