"""When each row was answered, in what order, and how long its first response took."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.errors import Doubt, Question, quoted
from frtkt_core.log.audit import Adjustment, Fate
from frtkt_core.reading.apply.role_cells import RoleCells, adjusted, first_number
from frtkt_core.reading.cells.dates import DAY_MS, ORDERS, Moments, moments, span
from frtkt_core.reading.cells.numbers import Column, numbers, unusable
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import SECONDS_IN, unit_of

LONGEST_SECONDS = 1e12
FileTimes = tuple[Moments | None, int]
"""A file's moments, if it has any, and its number of rows."""


def when(cells: RoleCells) -> Moments | None:
    """Each row's timestamp, with any separate time of day added. None if the table has neither."""
    roles = filter(cells.has, ("timestamp", "time_of_day"))
    found = [moments(cells.of(role)[0], role, cells.plan.year_first) for role in roles]
    return found[0].plus(found[1]) if len(found) == 2 else next(iter(found), None)


def to_the_second(when: Moments | None, rows: int) -> Mask:
    """Which rows have a timestamp that is exact to the second. One at midnight is only a date."""
    if not (when and when.exact):
        return np.zeros(rows, bool)
    return np.asarray(when.values > np.floor(when.values / DAY_MS) * DAY_MS)


def pinned(frame: dict[str, Any]) -> Mask:
    """Which rows give their problem and time so exactly that an equal row is the same answer."""
    exact = frame["to_the_second"] | (~frame["view"].isna() if "view" in frame else False)
    return np.asarray(exact & ~frame["problem"].isna())


def bundles(cells: RoleCells, when: Moments | None) -> Floats | None:
    """Each row's bundle of questions that were answered together, if the layout has them."""
    if cells.has("bundle"):
        return numbers(cells.of("bundle")[0])[0]
    return when.values if when and cells.has("prior_time") else None


def seconds(
    cells: RoleCells, plans: Sequence[TablePlan], when: Moments | None, student: Ints
) -> Floats:
    """Each row's response time in seconds, or NaN if it has none."""
    unreadable, read = np.zeros(cells.size, bool), list(_in_seconds(cells, plans))
    if cells.has("response_time"):
        values, unreadable = first_number(read)
        _refuse_if_mostly_unreadable(cells.of("response_time")[0], values, unreadable)
    elif cells.has("prior_time") and (when or cells.has("bundle")):
        moment = when.values if when else np.zeros(cells.size)
        ranks = pd.Series(moment).groupby(student).rank("dense")
        bundle = numbers(cells.of("bundle")[0])[0] if cells.has("bundle") else ranks
        asked = (cells.fate != Fate.NOT_A_QUESTION) & (student >= 0)
        values = moved_back(read[0][0], student, moment, np.asarray(bundle), asked)
    elif cells.has("started") and when and when.exact:
        values = _since_start(cells, when)
    else:
        return np.full(cells.size, np.nan)
    values = np.round(np.where(np.abs(values) < LONGEST_SECONDS, values, np.nan), 3)
    cells.adjust(unreadable, Adjustment.UNREADABLE_TIME)
    cells.adjust(~(values > 0) & ~unreadable, Adjustment.UNTIMED)
    return np.where(values > 0, values, np.nan)


def _in_seconds(cells: RoleCells, plans: Sequence[TablePlan]) -> Iterator[tuple[Floats, Mask]]:
    """The plans give the unit of the first column of times. A further one may name its own."""
    units = [SECONDS_IN[own.unit or "s"] for own in plans]
    for number, (column, values, unreadable, are_seconds) in enumerate(cells.durations):
        planned = np.repeat(units, np.diff(cells.row_numbers.starts))
        unit = (unit_of(column.header) if number else None) or planned
        with np.errstate(over="ignore"):
            scaled = np.where(are_seconds, values, values * unit)
        yield scaled, unreadable & cells.live


def _refuse_if_mostly_unreadable(column: Column, values: Floats, unreadable: Mask) -> None:
    if unreadable.sum() > max(np.isfinite(values).sum(), 1):
        row = int(unreadable.argmax())
        cause = f"{quoted([column.cells[row]])} is not a duration, nor is most of the column."
        remedy = "Give seconds or 00:01:23, choose another column, or do without times?"
        raise unusable("response_time", f"{column.place(row)}: {cause} {remedy}")


def _since_start(cells: RoleCells, when: Moments) -> Floats:
    """The seconds from each row's start to its timestamp.

    A step is short, so the right reading of a doubtful date is the one with the least gap.
    """
    start = moments(cells.of("started")[0], "response_time")
    gaps = np.array([b - a for b in when.readings.values() for a in start.readings.values()])
    least = np.nan_to_num(np.abs(gaps), nan=np.inf).argmin(axis=0)
    return np.asarray(gaps[least, np.arange(cells.size)] / 1000)


def moved_back(prior: Floats, student: Ints, moment: Floats, bundle: Floats, asked: Mask) -> Floats:
    """Each question's time, from the student's next bundle. Only `asked` rows are questions.

    If the log is only a sample of rows, the true next bundle is missing, and so none is timed.
    """
    rows = np.flatnonzero(asked)
    rows = rows[np.lexsort([moment[rows], student[rows]])]
    same_student = np.diff(student[rows]) == 0
    step = np.diff(bundle[rows])
    starts = np.concatenate([[True], ~same_student | (step != 0)])
    seconds = np.full(len(prior), np.nan)
    if not len(rows) or pd.Series(step[same_student & (step != 0)]).abs().median() > 2:
        return seconds
    firsts = rows[starts]
    following = np.where(np.diff(student[firsts]) == 0, prior[firsts[1:]], np.nan)
    seconds[rows] = np.append(following, np.nan)[starts.cumsum() - 1]
    return seconds


_AMBIGUOUSLY = {"day": "%d/%m/%Y", "month": "%m/%d/%Y"}
_WITH_SHORT_YEAR = {"day": "%d-%m-%y", "month": "%m-%d-%y", "year": "%y-%m-%d"}


@dataclass(frozen=True)
class DoubtfulDates:
    """Dates, such as `example`, that can be read in several `orders`, the likeliest first."""

    orders: tuple[str, ...]
    example: str
    change_the_order: bool


def in_time_order(
    rows: pd.DataFrame, files: Sequence[FileTimes], given: str | None
) -> tuple[pd.DataFrame, DoubtfulDates | None]:
    """The rows sorted by student and time, and any doubt about how to read their dates.

    Ties go by a numeric id or count, and then by position in the files. The rows gain their
    `moment`, and where it is a guess, their `doubtful_date` as text.
    """
    if not any(when for when, _ in files):
        return _take(rows, _order(rows, None)), None
    readings, example = _readings(files, given)
    if len(rows) < sum(size for _, size in files):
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


def _readings(files: Sequence[FileTimes], given: str | None) -> tuple[dict[str, Floats], str]:
    """Every row's moment under each date order that is still possible, and an example date.

    An order that one file's dates rule out is ruled out for all.
    """
    found = [when for when, _ in files if when and not np.isnan(when.values).all()]
    if len({when.dated for when in found}) > 1:
        text = "Some files have dates for timestamps and others plain numbers, so their answers "
        text += "cannot be put in one order. Write them alike, or keep the order of the rows?"
        choices = {"Leave the timestamps unused": {"columns": {"timestamp": ()}}}
        raise Question(Doubt("timestamp", text, choices))
    common = set(ORDERS).intersection(*(w.readings for w in found if "" not in w.readings))
    left: list[dict[str, Floats]] = []
    for when, size in files:
        own = when.readings if when else {"": np.full(size, np.nan)}
        fitting = {given} if given in own else common
        left.append({order: own[order] for order in own if order in fitting} or own)
    pairs = [(when, own) for (when, _), own in zip(files, left, strict=True) if when and own]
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


UNLIKELY = 0.001
"""Times that would be equal by chance less often than this are taken to be one time."""


def with_shared_times_once(rows: pd.DataFrame, file: Ints, dated: bool) -> pd.DataFrame:
    """The rows, with a time that several answers share kept only on the last of them.

    `file` numbers each row's file, and `dated` is whether its `moment` is a date.
    """
    seconds = rows["response_time"].to_numpy()
    together = _equals_next(rows["student"].array.codes) & _equals_next(file)
    equal = together & _equals_next(seconds)
    if not equal.any():
        return rows
    if dated:
        together &= _equals_next(np.floor(rows["moment"].fillna(0).to_numpy() / DAY_MS))
    shared = equal & (_submitted_at_once(rows) | _too_many_for_chance(seconds, together))
    rows = rows.assign(response_time=np.where(shared, np.nan, seconds))
    return adjusted(rows, shared, Adjustment.SHARED_TIME)


def _submitted_at_once(rows: pd.DataFrame) -> Mask:
    """Whether each answer is in one bundle with the next, or has its timestamp to the second."""
    at_once = np.zeros(len(rows), bool)
    if "moment" in rows:
        at_once |= rows["to_the_second"].to_numpy() & _equals_next(rows["moment"].to_numpy())
    if "bundle" in rows:
        at_once |= _equals_next(rows["bundle"].to_numpy())
    return at_once


def _too_many_for_chance(seconds: Floats, in_sitting: Mask) -> Mask:
    """Where times repeat all through a sitting, or so often that the whole log must share them.

    A sitting is a student's answers in one file on one day. `in_sitting` is whether the next answer
    is in the same one.
    """
    equal = in_sitting & _equals_next(seconds)
    once = seconds[~equal][:: 1 + len(seconds) // 200_000]  # each run once, and a sample will do
    counts = pd.Series(once).value_counts().to_numpy(float)
    chance = (counts * (counts - 1)).sum() / max(counts.sum() * (counts.sum() - 1), 1)
    chance = max(chance, 0.05)  # as in whole seconds; a few times cannot show that it is lower
    usual = equal.sum() >= max(1 / 3, 4 * chance) * in_sitting.sum()
    if usual and chance ** equal.sum() < UNLIKELY:
        return equal
    sitting = np.append(0, ~in_sitting[:-1]).cumsum()
    steps, repeats = np.bincount(sitting, in_sitting), np.bincount(sitting, equal)
    return np.asarray(equal & ((repeats == steps) & (chance**repeats < UNLIKELY))[sitting])


def _equals_next(values: np.ndarray) -> Mask:
    return np.append(values[:-1] == values[1:], False)
