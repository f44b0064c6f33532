"""Cells to moments, for putting answers in order."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats
from frtkt_core.errors import InputError, quoted
from frtkt_core.logs.cells.names import distinct, folded
from frtkt_core.logs.cells.numbers import MISSING, Column, parse

DAY_MS = 86_400_000
_ISO = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?)?"
_DAY_AND_CLOCK = (
    r"^(?P<day>.*?)[ t,]*(?:at )?(?:(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-6][0-9](?:[.,][0-9]+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)? ?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{1,2}):?(?P<zone_minute>[0-9]{2})?)?"
    r"(?: \(?[a-z]{2,4}t\)?)?)?$"
)
# The range, from 1989 to 2099, of each way to write a date as a number: low, high, ms a unit, zero.
_NUMBERED = (
    (32_500, 73_000, DAY_MS, 25_569),  # a spreadsheet's serial day
    *((6e8 * per, 4.1e9 * per, 1000 / per, 0) for per in (1, 1e3, 1e6, 1e9)),  # Unix time
)


@dataclass(frozen=True)
class Moments:
    """Milliseconds since 1970 if `dated`, else numbers that only give an order. NaN if unknown.

    Where day and month could be either way round, `values` has the day first and `month_first`
    is the other reading.
    """

    values: Floats
    dated: bool
    month_first: Floats | None = None
    example: str = ""

    @property
    def readings(self) -> list[Floats]:
        return [self.values] if self.month_first is None else [self.values, self.month_first]

    def plus(self, clock: "Moments") -> "Moments":
        """These days at another column's times of day."""
        offset = np.nan_to_num(clock.values % DAY_MS)
        other = None if self.month_first is None else self.month_first + offset
        return replace(self, values=self.values + offset, month_first=other)


def moments(column: Column, day_first: bool | None) -> Moments:
    kind = column.cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Moments(_milliseconds(column.cells), dated=True)
    if column.numeric:
        return _numbered(column.cells.cast(pa.float64(), safe=False).to_numpy())
    codes, texts = distinct(column.cells)
    present = ~texts.str.lower().isin(MISSING).to_numpy()
    if texts[present].str.fullmatch(_ISO).all():
        stamps = pd.to_datetime(texts.where(present), format="ISO8601", errors="coerce")
        result = Moments(_milliseconds(pa.array(stamps)), dated=True)
    else:
        texts = folded(texts)
        values = parse(texts, replace(column, semicolons=False))
        numeric = 2 * np.isfinite(values).sum() > present.sum()
        result = _numbered(values) if numeric else _written(texts, day_first)
    unreadable = (present & np.isnan(result.values))[codes]
    if 2 * unreadable.sum() > present[codes].sum():
        row = int(unreadable.argmax())
        raise InputError(
            f"{column.place(row)}: {quoted([texts[codes[row]]])} cannot be read as a date, nor can "
            "most of the column. Write dates as 2026-03-31 14:05:00, or leave the column unused "
            "(--column timestamp=)."
        )
    other = None if result.month_first is None else result.month_first[codes]
    return replace(result, values=result.values[codes], month_first=other)


def _milliseconds(stamps: pa.Array) -> Floats:
    ticks = pc.cast(stamps, pa.timestamp("us"), safe=False).cast(pa.int64())
    return np.asarray(ticks.to_numpy(zero_copy_only=False) / 1000)


def _numbered(values: Floats) -> Moments:
    values = np.where(np.abs(values) < 1e30, values, np.nan)
    known = values[values > 0]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    for first, last, unit, zero in _NUMBERED:
        if first <= low and high <= last:
            return Moments(np.where(values > 0, np.round((values - zero) * unit), np.nan), True)
    return Moments(values, dated=False)


def _written(texts: pd.Series, day_first: bool | None) -> Moments:
    """Split each text into a day and a clock time. A log has few distinct days to parse."""
    parts = pc.extract_regex(pa.array(texts.str.replace(r"\s+", " ", regex=True)), _DAY_AND_CLOCK)

    def text(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(parts, name), dtype="str").fillna("")

    def number(name: str) -> Floats:
        digits = text(name).str.replace(",", ".").replace("", "0")
        return np.asarray(pa.array(digits).cast(pa.float64()))

    hour = np.where(
        text("half") == "", number("hour"), number("hour") % 12 + 12 * (text("half") == "p")
    )
    zone = (number("zone_hour") * 60 + number("zone_minute")) * np.where(text("sign") == "-", -1, 1)
    clock = ((hour * 60 + number("minute") - zone) * 60 + number("second")) * 1000
    if (text("day")[text("hour") != ""] == "").all() and (text("hour") != "").any():
        return Moments(np.where(text("hour") != "", clock, np.nan), dated=False)
    codes, days = pd.factorize(text("day"))
    readings = [_days(pd.Series(days), order) for order in ("%d/%m", "%m/%d")]
    failures = [int(np.isnan(reading).sum()) for reading in readings]
    differ = np.nan_to_num(readings[0] - readings[1]) != 0
    if failures[0] != failures[1] or day_first is not None or not differ.any():
        best = min((0, 1), key=lambda i: (failures[i], i == day_first))
        return Moments(readings[best][codes] + clock, dated=True)
    return Moments(
        readings[0][codes] + clock, True, readings[1][codes] + clock, days[differ.argmax()]
    )


def _days(days: pd.Series, order: str) -> Floats:
    """Midnight of each day, with `order` for those written as two numbers and then a year."""
    days = days.str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |\.$", "", regex=True)
    days = days.str.replace(r"([0-9])(st|nd|rd|th)\b", r"\1", regex=True)
    days = days.str.replace(r"[-/., ]+", "/", regex=True).str.replace("sept/", "sep/")
    forms = [
        f"{day}/{year}"
        for day in (order, "%d/%b", "%d/%B", "%b/%d", "%B/%d")
        for year in ("%Y", "%y")
    ]
    result = np.full(len(days), np.nan)
    for form in (*forms, "%Y/%m/%d", "%Y/%b/%d", "%Y%m%d"):
        stamps = pd.to_datetime(days, format=form, errors="coerce")
        stamps = stamps.where(stamps >= datetime(1900, 1, 1))
        result = np.where(np.isnan(result), _milliseconds(pa.array(stamps)), result)
    return result
