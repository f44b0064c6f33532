"""Whether a log's rows are retries, and whether its problems' names hold across skills."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.errors import require
from frtkt_core.log.log import problems_recur
from frtkt_core.reading.apply.retries import task_of
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.layouts import EXPORT
from frtkt_core.reading.options import ReadOptions


@dataclass(frozen=True)
class RetryJudge:
    """The `RowJudge` for all of a log's files at once. What their plans agree on stands."""

    files: list[Rows]
    options: ReadOptions

    def are_attempts(self, rows: pd.DataFrame, numbers: pd.Series | None) -> bool:
        given = self.options.attempt_rows
        given = self._planned("retries") if given is None else given
        if numbers is None:
            require(
                not given or rows["problem"].notna().any(),
                "Retries cannot be told from new answers with no column for the problem or the "
                "number of the attempt. Map one of them.",
            )
            return bool(given)
        declared = {file.layout.attempt_rows for file in self.files}
        if given is None and len(declared) == 1:
            (given,) = declared
        return _count_upward(rows, numbers) if given is None else given

    def have_problems_in_skills(self, rows: pd.DataFrame) -> bool:
        """Whether problem names are unique only within a skill.

        A vendor's ids are unique across skills, and a clean log made from them has a column to say
        so.
        """
        if (planned := self._planned("problems_in_skills")) is not None:
            return planned
        for file in self.files:
            vendors = file.layout.known and (file.layout is not EXPORT or "shared" in file.columns)
            if vendors and any(each.counts == "rows" for each in file.inputs):
                return False
        return problems_recur(rows) or _numbers_start_again(rows)

    def _planned(self, decision: str) -> bool | None:
        found = {getattr(plan, decision) for file in self.files for plan in file.plans}
        return found.pop() if len(found) == 1 else None


def _count_upward(rows: pd.DataFrame, numbers: pd.Series) -> bool:
    """Whether most rows with an attempt above 1 continue the row before."""
    step = np.diff(numbers.to_numpy())
    same = np.diff(task_of(rows)) == 0
    # A row repeated for a second skill says nothing either way.
    later = (numbers.to_numpy() > 1)[1:] & ~(same & (step == 0))
    return bool(2 * (later & same & (step == 1)).sum() > later.sum())


def _numbers_start_again(rows: pd.DataFrame) -> bool:
    """Whether each skill's problems are numbered in a run, and several of those start from 1."""
    numbers = rows["problem"].cat.categories.str.extract(r"^\D*(\d{1,6})$", expand=False)
    if not len(numbers) or numbers.isna().any():
        return False
    pairs = rows[["skill", "problem"]].dropna().drop_duplicates()
    own = pd.Series(numbers.astype(int)[pairs["problem"].cat.codes], pairs["skill"].cat.codes)
    runs = own.groupby(level=0).agg(["min", "max", "size"])
    counted = (runs["max"] - runs["min"] + 1 == runs["size"]).all()
    restarts = ((runs["min"] == 1) & (runs["size"] > 1)).sum()
    return bool(counted and restarts > 1 and pairs["problem"].duplicated().any())
