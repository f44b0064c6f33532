"""Which of a log's answers were given together, and in what order those occasions came."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.log import Log

DAY = 86_400_000
"""In milliseconds, as a log's `moments` are."""


def papers(log: Log) -> Ints:
    """A number for each set of questions that some of a class answered at one time.

    That is a file, or a part of a mark book. A student's second attempt at it is another paper, and
    so is each day, where most have a row a day.
    """
    keys = [files_of(log), class_codes(log)[log.student], labels_of(log).codes]
    paper = pd.Series(keys[0]).groupby(keys).ngroup()
    if not log.has("timestamp"):
        return np.asarray(paper)
    stamp = pd.Series(stamps_of(log)).fillna(0)
    attempt = stamp.groupby([paper, log.student]).rank(method="dense")
    again = attempt.groupby([paper, log.student]).max().gt(1).groupby(level=0).mean() > 0.5
    when = np.where(again.to_numpy()[paper], stamp // DAY, attempt)
    return np.asarray(paper.groupby([paper, when]).ngroup())


def in_order(log: Log, paper: Ints) -> pd.DataFrame:
    """A row for each paper, class by class and in order of time, indexed by its number.

    It has the `group`, `file`, `label` and first `moment`. One with no date follows all that come
    before it in the list.
    """
    group = class_codes(log)[log.student]
    rows = pd.DataFrame({"group": group, "file": files_of(log), "label": labels_of(log).codes})
    table = rows.assign(moment=stamps_of(log)).groupby(paper).min()
    so_far = table["moment"].fillna(-np.inf).groupby(table["group"]).cummax()
    return table.take(np.lexsort([table["moment"].fillna(so_far), table["group"]]))


def class_codes(log: Log) -> Ints:
    """A code for each student's class, which is that of their last answer."""
    if not log.has("class"):
        return np.zeros(len(log.students), np.int8)
    return np.asarray(log.answers["class"].array.codes[log.student_starts[1:] - 1])


def files_of(log: Log) -> Ints:
    """Which file or sheet each answer is from."""
    return np.zeros(len(log), int) if log.sources.empty else log.sources["source_file"].array.codes


def labels_of(log: Log) -> pd.Categorical:
    """Which part of its mark book each answer is from."""
    none = pd.Categorical.from_codes(np.full(len(log), -1, np.int8), [])
    return log.answers["sitting"].array if "sitting" in log.answers else none


def stamps_of(log: Log) -> Floats:
    """Each timestamp in milliseconds, or NaN. Unlike `moments`, they may be our guess."""
    if not log.has("timestamp"):
        return np.full(len(log), np.nan)
    stamps = log.answers["timestamp"].to_numpy("datetime64[ms]")
    return np.where(np.isnat(stamps), np.nan, stamps.view(np.int64))
