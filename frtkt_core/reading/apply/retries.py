"""Folding later attempts into the first, which alone is an answer. Rows come in time order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.log.audit import Fate
from frtkt_core.log.log import COUNTS


def attempt_numbers(rows: pd.DataFrame) -> pd.Series | None:
    """Each row's attempt number, or None if the log has none."""
    numbers = rows.get("attempt_number", rows.get("attempts"))
    return None if numbers is None or numbers.isna().all() else numbers


@dataclass(frozen=True)
class Returns:
    """Counts of the `rows` on a problem that their student has met before.

    Some come `at_once`, in the next row. `after_right` of them follow a right answer to that
    problem, and `turned_wrong` of those are wrong.
    """

    rows: int = 0
    at_once: int = 0
    at_once_after_wrong: int = 0
    after_right: int = 0
    turned_wrong: int = 0


def returns(rows: pd.DataFrame, in_skills: bool) -> Returns:
    """Count the rows that go back to a problem. `in_skills` tells problems apart by skill too."""
    task, correct = task_of(rows, in_skills), rows["correct"].to_numpy()
    order = np.argsort(task, kind="stable")
    again = (np.diff(task[order]) == 0) & (rows["problem"].array.codes[order[1:]] >= 0)
    before, after = order[:-1][again], order[1:][again]
    at_once, solved = after == before + 1, correct[before] == 1
    counts = again, at_once, at_once & ~solved, solved, solved & (correct[after] == 0)
    return Returns(*(int(each.sum()) for each in counts))


def fold_numbered(rows: pd.DataFrame, numbers: pd.Series) -> pd.DataFrame:
    """Mark each attempt numbered above 1 as a retry.

    A retry only raises the hints and attempts of the latest answer to its problem.
    """
    folded, answer = _folded(rows, numbers.to_numpy() > 1, task_of(rows))
    if "attempt_number" not in rows:
        return folded
    # Each transaction is a hint or an attempt, and one may be listed under several samples.
    once = ~pd.DataFrame({"answer": answer, "number": numbers.to_numpy()}).duplicated().to_numpy()
    counted = once & (answer >= 0)
    for total, each in (("attempts", "attempts"), ("hints", "hint_row")):
        if each in rows:
            amounts = np.nan_to_num(rows[each].to_numpy()[counted])
            folded[total] = np.bincount(answer[counted], amounts, len(rows)).astype(np.float32)
    return folded


def fold_unnumbered(rows: pd.DataFrame, in_skills: bool) -> pd.DataFrame:
    """Mark every later row of a student on a problem as a retry, where none is numbered."""
    task = task_of(rows, in_skills)
    retry = pd.Index(task).duplicated() & (rows["problem"].array.codes >= 0)
    folded, answer = _folded(rows, retry, task)
    return folded.assign(attempts=np.bincount(answer, minlength=len(rows)).astype(np.float32))


def raised(rows: pd.DataFrame, firsts: Ints, others: Ints) -> dict[str, np.ndarray]:
    """The counts of hints and attempts, each of `firsts` raised to that of its row in `others`."""
    counts = {}
    for column in rows.columns.intersection(COUNTS):
        counts[column] = values = rows[column].to_numpy(copy=True)
        np.fmax.at(values, firsts, values[others])
    return counts


def _folded(rows: pd.DataFrame, retry: Mask, task: Ints) -> tuple[pd.DataFrame, Ints]:
    """The rows with each `retry` folded in, and the position of each one's first attempt, or -1."""
    first = pd.Series(np.where(retry, np.nan, np.arange(len(rows))))
    answer = np.asarray(first.groupby(task).ffill().fillna(-1), np.int64)
    attached = np.flatnonzero(retry & (answer >= 0))
    fate = rows["fate"].mask(retry, Fate.RETRY.value)
    return rows.assign(**raised(rows, answer[attached], attached), fate=fate), answer


def task_of(rows: pd.DataFrame, in_skills: bool = False) -> Ints:
    """A number for each pair of student and problem, with the skill for an unknown problem."""
    student, problem, skill = (rows[name].array for name in ("student", "problem", "skill"))
    task = np.where(problem.codes >= 0, problem.codes, -2 - skill.codes.astype(np.int64))
    if in_skills:
        task = pd.factorize(task * (len(skill.categories) + 1) + skill.codes)[0]
    return np.asarray(student.codes.astype(np.int64) * 2**32 + task)
