"""Putting each student's rows in time order."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import Question, quoted
from frtkt_core.logs.audit import Mark


def in_time_order(rows: pd.DataFrame, doubtful_date: str) -> pd.DataFrame:
    """By student, then timestamp, then a numeric answer id, then position in the files."""
    if "moment" not in rows:
        return _take(rows, _order(rows, None))
    moment = _filled(rows, rows["moment"])
    order = _order(rows, moment)
    if "month_first" in rows:
        other = _filled(rows, rows["month_first"].fillna(rows["moment"]))
        if not np.array_equal(order, _order(rows, other)):
            raise day_or_month(
                f"Dates such as {quoted([doubtful_date])} can be read two ways, which put the "
                "answers in different orders."
            )
        rows = rows.drop(columns="month_first")
    marks = rows["marks"] | (rows["moment"].isna() * Mark.UNDATED.value).astype(np.int16)
    return _take(rows.assign(moment=moment, marks=marks), order)


def day_or_month(why: str) -> Question:
    return Question(
        f"{why} Does the day or the month come first?",
        "--day-first or --month-first",
        {"Day first (31/12)": {"day_first": True}, "Month first (12/31)": {"day_first": False}},
    )


def _filled(rows: pd.DataFrame, values: pd.Series) -> Floats:
    """A row with no value stays beside the student's previous row in the file."""
    if values.isna().any():
        student = rows["student"].array.codes
        values = values.groupby(student).ffill().groupby(student).bfill()
    return np.asarray(values.array)


def _order(rows: pd.DataFrame, moment: Floats | None) -> Ints:
    keys = [] if moment is None else [moment]
    if "answer_id" in rows and pd.api.types.is_numeric_dtype(rows["answer_id"]):
        keys.append(_filled(rows, rows["answer_id"]))
    student = rows["student"].array.codes
    order = np.argsort(student, kind="stable")
    # Most logs are in order already, which costs far less to check than a sort.
    tied = np.diff(student[order]) == 0
    for key in keys:
        step = np.diff(key[order])
        if (tied & (step < 0)).any():
            table = pa.table({str(i): key for i, key in enumerate([student, *keys])})
            return np.asarray(
                pc.sort_indices(table, [(n, "ascending") for n in table.column_names]), np.int64
            )
        tied &= ~(step > 0)
    return order


def _take(rows: pd.DataFrame, order: Ints) -> pd.DataFrame:
    return rows if (np.diff(order) > 0).all() else rows.take(order)
