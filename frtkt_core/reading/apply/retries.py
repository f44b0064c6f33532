"""Folding later attempts into the first, which alone is an answer. Rows come in time order."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints
from frtkt_core.log.audit import Fate
from frtkt_core.log.log import COUNTS


def attempt_numbers(rows: pd.DataFrame) -> pd.Series | None:
    """Each row's attempt number, or None if the log has none."""
    numbers = rows.get("attempt_number", rows.get("attempts"))
    return None if numbers is None or numbers.isna().all() else numbers


def fold(rows: pd.DataFrame, answer: Ints, fate: Fate | Ints) -> pd.DataFrame:
    """Give a `fate` to each row that is not its own `answer`, whose hints and attempts it raises.

    `answer` is a position, or -1 if the log lacks that row.
    """
    later = answer != np.arange(len(rows))
    attached, counts = np.flatnonzero(later & (answer >= 0)), {}
    for column in rows.columns.intersection(COUNTS):
        counts[column] = values = rows[column].to_numpy(copy=True)
        np.fmax.at(values, answer[attached], values[attached])
    return rows.assign(**counts, fate=np.where(later, fate, rows["fate"]).astype(np.int8))


def fold_retries(rows: pd.DataFrame, numbers: pd.Series | None, in_skills: bool) -> pd.DataFrame:
    """Fold each retry into the latest answer to its problem.

    A retry is an attempt numbered above 1 or, with no `numbers`, any later row on a problem.
    """
    task, named = task_of(rows, in_skills), rows["problem"].array.codes >= 0
    retry = pd.Index(task).duplicated() & named if numbers is None else numbers.to_numpy() > 1
    first = pd.Series(np.where(retry, np.nan, np.arange(len(rows))))
    answer = np.asarray(first.groupby(task).ffill().fillna(-1), np.int64)
    folded = fold(rows, answer, Fate.RETRY)
    if numbers is None:
        folded["attempts"] = np.bincount(answer, minlength=len(rows)).astype(np.float32)
    elif "attempt_number" in rows:
        # Each transaction is a hint or an attempt, and one may be listed under several samples.
        again = pd.DataFrame({"answer": answer, "number": numbers.to_numpy()}).duplicated()
        counted = ~again.to_numpy() & (answer >= 0)
        for total, each in (("attempts", "attempts"), ("hints", "hint_row")):
            if each in rows:
                amounts = np.nan_to_num(rows[each].to_numpy()[counted])
                folded[total] = np.bincount(answer[counted], amounts, len(rows)).astype(np.float32)
    return folded


def task_of(rows: pd.DataFrame, in_skills: bool = False) -> Ints:
    """A number for each pair of student and problem, with the skill for an unknown problem."""
    student, problem, skill = (rows[name].array for name in ("student", "problem", "skill"))
    task = np.where(problem.codes >= 0, problem.codes, -2 - skill.codes.astype(np.int64))
    if in_skills:
        task = pd.factorize(task * (len(skill.categories) + 1) + skill.codes)[0]
    return np.asarray(student.codes.astype(np.int64) * 2**32 + task)
