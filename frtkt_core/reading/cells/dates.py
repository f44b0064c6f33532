"""Parsing dates and times, for putting answers in order."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from frtkt_core.arrays import Floats
from frtkt_core.errors import quoted
from frtkt_core.log.names import distinct, folded
from frtkt_core.reading.cells.numbers import MISSING, Column, parse, unusable

DAY_MS = 86_400_000
ORDERS = {
    "day": ("%d/%m/%Y", "%d/%m/%y"),
    "month": ("%m/%d/%Y", "%m/%d/%y"),
    "year": ("%y/%m/%d",),
}
"""The ways to read a day of three numbers, by the part that comes first."""
_ISO = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?)?"
# dateutil takes 0.1 ms a cell, so it is given only the days, of which a log has few.
_DAY_AND_CLOCK = (
    r"^(?P<day>.*?)[ t,]*(?:at )?(?:(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-6][0-9](?:[.,][0-9]+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)? ?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{1,2}):?(?P<zone_minute>[0-9]{2})?)?"
    r"(?: \(?(?P<zone>[a-z]{2,4}t)\)?)?)?$"
)
_MONTH = r"[^\W\d]{3,10}\.?"
DATE = (
    rf"^({_MONTH},? )?(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{2,4}}"
    rf"|\d\d?\w{{0,2}}\.?[- ](de )?{_MONTH},?[- ](de )?\d{{2,4}}"
    rf"|{_MONTH} \d\d?\w{{0,2}},? \d{{4}})(\b|T)"
    r"|^(1\d{9}(\d{3})*(\.\d+)?|20\d\d[01]\d[0-3]\d\d{6}|4\d{4}\.\d{3,})$"
)
_STANDARD = {"we": 0, "ce": 1, "ee": 2, "es": -5, "cs": -6, "ms": -7, "ps": -8, "aks": -9, "as": -4}
_STANDARD |= {"aes": 10, "nzs": 12}
_ZONE_HOURS = {"": 0, "bst": 1} | {f"{zone}t": hours for zone, hours in _STANDARD.items()}
"""In summer, CET is CEST and EST is EDT."""
_ZONE_HOURS |= {f"{z[:-1]}dt" if z[-1] == "s" else f"{z}st": h + 1 for z, h in _STANDARD.items()}
_SERIAL_DAYS, _SERIAL_1970 = (32_500, 73_000), 25_569  # a spreadsheet's days, from 1989 to 2099
_UNIX_SECONDS = (6e8, 4.1e9)
_REMEDY = "Write dates as 2026-03-31 14:05:00, or keep the order of the rows?"


@dataclass(frozen=True)
class Moments:
    """When each row happened, under each possible reading of its date.

    The values are milliseconds since 1970 if `dated`, and otherwise only give an order. NaN is
    unknown. `readings` has them for each of `ORDERS` that fits the cells, or under "" if the order
    plays no part. `example` is a day on which they differ. `exact` times are to the second.
    """

    readings: dict[str, Floats]
    dated: bool
    exact: bool = False
    example: str = ""

    @property
    def values(self) -> Floats:
        return next(iter(self.readings.values()))

    def plus(self, clock: "Moments") -> "Moments":
        """These days at another column's times of day, unless they have their own."""
        offset = np.where(self.values % DAY_MS == 0, np.nan_to_num(clock.values % DAY_MS), 0)
        readings = {order: values + offset for order, values in self.readings.items()}
        return replace(self, readings=readings, exact=self.exact or clock.exact)


def is_a_date(cell: str) -> bool:
    """Whether a cell looks like a date or a timestamp."""
    return bool(re.search(DATE, cell))


def moments(column: Column, role: str = "timestamp", year_first: bool = False) -> Moments:
    """Parse a column of dates, times or serial numbers. Raises a `Question` if most cannot be."""
    kind = column.cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _dated({"": _milliseconds(column.cells)}, seconds_written=True)
    if column.numeric:
        return _numbered(column.cells.cast(pa.float64(), safe=False).to_numpy())
    codes, typed = distinct(column.cells)
    present = ~typed.str.lower().isin(MISSING).to_numpy()
    if typed[present].str.fullmatch(_ISO).all():
        stamps = pd.to_datetime(typed.where(present), format="ISO8601", errors="coerce")
        result = _dated({"": _milliseconds(pa.array(stamps))}, typed.str.len().max() > 16)
    else:
        texts = folded(typed)
        values = parse(texts, replace(column, semicolons=False))
        numeric = 2 * np.isfinite(values).sum() > present.sum()
        result = _numbered(values) if numeric else _written(texts, column, role, year_first)
    unreadable = (present & np.isnan(result.values))[codes]
    if 2 * unreadable.sum() > present[codes].sum():
        row = int(unreadable.argmax())
        cause = f"{quoted([typed[codes[row]]])} cannot be read as a date, nor can most others"
        raise unusable(role, f"{column.place(row)}: {cause}. {_REMEDY}")
    return replace(result, readings={order: v[codes] for order, v in result.readings.items()})


def _milliseconds(stamps: pa.Array) -> Floats:
    ticks = pc.cast(stamps, pa.timestamp("us"), safe=False).cast(pa.int64())
    return np.asarray(ticks.to_numpy(zero_copy_only=False) / 1000)


def _dated(readings: dict[str, Floats], seconds_written: bool) -> Moments:
    """Many times that all end in :00 were cut to the minute, however they are written."""
    values = next(iter(readings.values()))
    has_seconds = (values > np.floor(values / 60_000) * 60_000).any()
    exact = has_seconds or (seconds_written and len(pd.unique(values)) < 10)
    return Moments(readings, dated=True, exact=bool(exact))


def _numbered(values: Floats) -> Moments:
    values = np.where(np.abs(values) < 1e30, values, np.nan)
    known = values > 0
    low, high = (values[known].min(), values[known].max()) if known.any() else (0, 0)
    if _SERIAL_DAYS[0] <= low and high <= _SERIAL_DAYS[1]:
        days = np.where(known, values - _SERIAL_1970, np.nan)
        return _dated({"": np.round(days * DAY_MS)}, seconds_written=False)
    if low >= 1989_01_01 and high <= 2099_12_31 and not (values % 1 > 0).any():
        digits = pd.Series(np.where(known, values, np.nan), dtype="Int64").astype("str")
        stamps = pd.to_datetime(digits, format="%Y%m%d", errors="coerce")
        if stamps[known].notna().all():
            return _dated({"": _milliseconds(pa.array(stamps))}, seconds_written=False)
    if low >= _UNIX_SECONDS[0]:
        # Seconds, milliseconds and finer units have ranges apart, so each cell tells its own.
        steps = np.log10(np.where(known, values, np.nan) / _UNIX_SECONDS[0]) // 3
        if (values[known] <= _UNIX_SECONDS[1] * 1000 ** steps[known]).all() and high < 1e19:
            return _dated({"": np.round(values * 1000 / 1000**steps)}, seconds_written=True)
    # Small numbers may count days, weeks or sessions.
    return Moments({"": values}, dated=False, exact=low > 1000 or high > 100_000)


def _written(texts: pd.Series, column: Column, role: str, year_first: bool) -> Moments:
    parts = pc.extract_regex(pa.array(texts.str.replace(r"\s+", " ", regex=True)), _DAY_AND_CLOCK)

    def text(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(parts, name), dtype="str").fillna("")

    def number(name: str) -> Floats:
        digits = text(name).str.replace(",", ".").replace("", "0")
        return np.asarray(pa.array(digits).cast(pa.float64()))

    timed, seconds_written = (text("hour") != "").to_numpy(), (text("second") != "").any()
    hour, half = number("hour"), text("half")
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    zone = (number("zone_hour") * 60 + number("zone_minute")) * np.where(text("sign") == "-", -1, 1)
    named = timed & (text("sign") == "").to_numpy()
    zone[named] = _zone_minutes(text("zone")[named], column, role)
    clock = ((hour * 60 + number("minute") - zone) * 60 + number("second")) * 1000
    if timed.any() and (text("day")[timed] == "").all():
        return replace(_dated({"": np.where(timed, clock, np.nan)}, seconds_written), dated=False)
    codes, days = pd.factorize(text("day"))
    readings = _days(pd.Series(days), year_first)
    differ = np.ptp(np.nan_to_num(list(readings.values())), axis=0) > 0
    result = _dated({order: v[codes] + clock for order, v in readings.items()}, seconds_written)
    return replace(result, example=days[differ.argmax()] if differ.any() else "")


def _zone_minutes(zones: pd.Series, column: Column, role: str) -> Floats:
    """How far each zone is ahead of the commonest, whose clock is kept."""
    counts = zones.value_counts()
    if len(counts) < 2:
        return np.zeros(len(zones))
    if unknown := sorted(name.upper() for name in counts.index if name not in _ZONE_HOURS):
        where = f"{column.row_numbers.files[0]}, column {quoted([column.header])}"
        cause = f"the times are in several zones, and {quoted(unknown)} is not known"
        raise unusable(role, f"{where}: {cause}. {_REMEDY}")
    return np.asarray(60 * (zones.map(_ZONE_HOURS) - _ZONE_HOURS[counts.index[0]]), float)


def _days(days: pd.Series, year_first: bool) -> dict[str, Floats]:
    """Midnight of each day, in each order that reads the most of them."""

    def read(*forms: str) -> Floats:
        stamps = [pd.to_datetime(numbers, format=form, errors="coerce") for form in forms]
        values = [_milliseconds(pa.array(each.where(each >= "1900"))) for each in stamps]
        return np.asarray(np.fmax.reduce(values))

    numbers = days.str.replace(r"^[a-z]{3,9}\.?,? (?=\d+\D\d+\D\d+$)|\.$", "", regex=True)
    numbers = numbers.str.replace(r"[-/., ]+", "/", regex=True)
    three = numbers.str.fullmatch(r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2,4}").to_numpy()
    certain = read("%Y/%m/%d", "%Y%m%d")
    worded = np.isnan(certain) & ~three & days.str.contains("[a-z]{3}").to_numpy()
    certain[worded] = [_worded(day) for day in days[worded]]
    if not three.any():
        return {"": certain}
    readings = {order: np.where(three, read(*forms), certain) for order, forms in ORDERS.items()}
    failures = {order: np.isnan(values).sum() for order, values in readings.items()}
    readings = {own: v for own, v in readings.items() if failures[own] == min(failures.values())}
    # Nearly any 13/03/26 could be in 2013. That counts only if it draws the days closer.
    if "year" in readings and len(readings) > 1 and not year_first:
        year = span(readings["year"])
        rest = min(span(values) for order, values in readings.items() if order != "year")
        if year > rest or (year == rest and not days[three].str.contains("-").any()):
            del readings["year"]
    return readings


def span(values: Floats) -> float:
    """The range of the values that are not NaN, or 0 if there are none."""
    known = values[~np.isnan(values)]
    return float(np.ptp(known)) if len(known) else 0.0


def _worded(day: str) -> float:
    """A day with the name of its month. dateutil fills in what is missing, so it is asked twice."""
    try:
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
        first, second = (parser.parse(day, default=each, ignoretz=True) for each in defaults)
    except (ValueError, OverflowError):
        return np.nan
    return (first - datetime(1970, 1, 1)).total_seconds() * 1000 if first == second else np.nan
