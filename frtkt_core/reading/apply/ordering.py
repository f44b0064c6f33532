"""Putting each student's rows in time order, with one reading of the dates for the whole log."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import Doubt, Question
from frtkt_core.log.audit import Adjustment
from frtkt_core.reading.apply.role_cells import adjusted
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.cells.dates import ORDERS, span

_AMBIGUOUSLY = {"day": "%d/%m/%Y", "month": "%m/%d/%Y"}
_WITH_SHORT_YEAR = {"day": "%d-%m-%y", "month": "%m-%d-%y", "year": "%y-%m-%d"}


@dataclass(frozen=True)
class DoubtfulDates:
    """Dates, such as `example`, that can be read in several `orders`, the likeliest first."""

    orders: tuple[str, ...]
    example: str
    change_the_order: bool


def in_time_order(
    rows: pd.DataFrame, files: Sequence[Rows], given: str | None
) -> tuple[pd.DataFrame, DoubtfulDates | None]:
    """The rows sorted by student and time, and any doubt about how to read their dates.

    Ties go by a numeric id or count, and then by position in the files. The rows gain their
    `moment`, and where it is a guess, their `doubtful_date` as text.
    """
    if not any(file.when for file in files):
        return _take(rows, _order(rows, None)), None
    readings, example = _readings(files, given)
    if len(rows) < sum(len(file.frame) for file in files):
        readings = {order: values[rows.index] for order, values in readings.items()}
    # A log is usually of a few weeks, which the wrong reading spreads over a year.
    orders = sorted(readings, key=lambda order: span(readings[order]))
    moment = readings[orders[0]]
    order, *others = (_order(rows, _filled(rows, readings[each])) for each in orders)
    rows = adjusted(rows.assign(moment=moment), np.isnan(moment), Adjustment.UNDATED)
    if not others:
        return _take(rows, order), None
    doubtful = np.ptp(list(readings.values()), axis=0) > 0
    day = (_WITH_SHORT_YEAR if "year" in orders else _AMBIGUOUSLY)[orders[0]]
    stamps = pa.array(np.where(doubtful, moment, np.nan).round().astype("datetime64[ms]"))
    written = pd.Series(pc.strftime(stamps, f"{day} %H:%M:%S"), dtype="str")
    rows = rows.assign(doubtful_date=pd.Categorical(written.str.removesuffix(".000")))
    differ = any(not np.array_equal(order, other) for other in others)
    return _take(rows, order), DoubtfulDates(tuple(orders), example, differ)


def _readings(files: Sequence[Rows], given: str | None) -> tuple[dict[str, Floats], str]:
    """Every row's moment under each date order that is still possible, and an example date.

    An order that one file's dates rule out is ruled out for all.
    """
    found = [file.when for file in files if file.when and not np.isnan(file.when.values).all()]
    if len({when.dated for when in found}) > 1:
        text = "Some files have dates for timestamps and others plain numbers, so their answers "
        text += "cannot be put in one order. Write them alike, or keep the order of the rows?"
        choices = {"Leave the timestamps unused": {"columns": {"timestamp": ()}}}
        raise Question(Doubt("timestamp", text, choices))
    common = set(ORDERS).intersection(*(w.readings for w in found if "" not in w.readings))
    left: list[dict[str, Floats]] = []
    for file in files:
        own = file.when.readings if file.when else {"": np.full(len(file.frame), np.nan)}
        fitting = {given} if given in own else common
        left.append({order: own[order] for order in own if order in fitting} or own)
    pairs = [(file.when, own) for file, own in zip(files, left, strict=True) if file.when and own]
    doubtful = [(when, own) for when, own in pairs if (np.ptp([*own.values()], axis=0) > 0).any()]
    orders = [order for order in ORDERS if any(order in own for _, own in doubtful)] or [""]
    by_file = {o: [own.get(o, next(iter(own.values()))) for own in left] for o in orders}
    readings = {order: np.concatenate(parts) for order, parts in by_file.items()}
    return readings, doubtful[0][0].example if doubtful else ""


def _filled(rows: pd.DataFrame, values: Floats) -> Floats:
    """Fill gaps in a sort key, so that such a row stays beside the student's previous one."""
    if not pd.isna(values).any():
        return np.asarray(values)
    student = rows["student"].array.codes
    return np.asarray(pd.Series(values).groupby(student).ffill().groupby(student).bfill().array)


def _order(rows: pd.DataFrame, moment: Floats | None) -> Ints:
    keys = [] if moment is None else [moment]
    if "answer_id" in rows and pd.api.types.is_numeric_dtype(rows["answer_id"]):
        keys.append(_filled(rows, rows["answer_id"].array))
    if "order" in rows:
        keys.append(_filled(rows, rows["order"].to_numpy()))
    student = rows["student"].array.codes
    order = np.argsort(student, kind="stable")
    # Most logs are in order already, which costs far less to check than a sort.
    tied = np.diff(student[order]) == 0
    for key in keys:
        step = np.diff(key[order])
        if (tied & (step < 0)).any():
            table = pa.table({str(i): key for i, key in enumerate([student, *keys])})
            ways = [(name, "ascending") for name in table.column_names]
            return np.asarray(pc.sort_indices(table, ways), np.int64)
        tied &= ~(step > 0)
    return order


def _take(rows: pd.DataFrame, order: Ints) -> pd.DataFrame:
    return rows if (np.diff(order) > 0).all() else rows.take(order)
