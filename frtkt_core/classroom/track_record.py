"""How often the bands turn out right.

Students' logs are cut short, and each standing at the cut is set beside their next answer on that
skill.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints
from frtkt_core.classroom.bands import ClassSettings, banded
from frtkt_core.classroom.marks import ENOUGH_MARKS
from frtkt_core.log import Log
from frtkt_core.log.log import partly_right
from frtkt_core.models.fitting.fit_model import fit_on
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.serving.model import Model
from frtkt_core.models.serving.standing import LATEST, Standings
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.quizzes.papers import DAY
from frtkt_core.study import Study

CHECK_SHARES = (0.4, 0.6, 0.8)
MOST_CHECKED = 50_000
"""Of more answers, a sample of the students is checked."""
FEWEST_ANSWERS, FEWEST_STUDENTS = 30, 10
"""A band's figure needs so many different answers, from so many students."""
LATER_DAYS = 2


@dataclass(frozen=True, eq=False, repr=False)
class TrackRecord:
    """Students' standings part of the way through a log, each beside their next answer.

    `checks` has a row for each standing at a cut, and whether the `next` answer was right. Each is
    as of the moment of that answer, `days` after the last. The record is `held_out` if the model
    surely was not fitted to these students.
    """

    checks: pd.DataFrame
    held_out: bool

    @classmethod
    def by_folds(cls, study: Study, settings: Settings, progress: Progress = silent) -> Self:
        """Check each student with a model that was fitted to the other folds."""
        split = study.split(settings)
        if not can_be_checked(split.log):
            return cls(pd.DataFrame(), held_out=True)

        def checks(fold: Fold) -> pd.DataFrame:
            model = fit_on(fold, settings, usual=("kt", "ratings"))
            return _checks(model, fold.log, np.flatnonzero(fold.held_out))

        folds = split.each_fold(checks, "Checking the bands", progress)
        return cls(pd.concat(folds), held_out=True)

    @classmethod
    def of(cls, model: Model, log: Log, held_out: Ints | None = None) -> Self:
        """Check a model on every student, or on those who were `held_out` from its fit."""
        students = np.arange(len(log.students)) if held_out is None else held_out
        checks = _checks(model, log, students) if can_be_checked(log) else pd.DataFrame()
        return cls(checks, held_out is not None)

    def figures(self, settings: ClassSettings, later: bool = False) -> pd.DataFrame:
        """The `share` of next answers right and the mean `chance`, in each band with enough checks.

        With `later`, it is of the answers that came `LATER_DAYS` or more after the last.
        """
        if self.checks.empty:
            return pd.DataFrame(columns=["share", "chance"])
        checks = self.checks[self.checks["days"] >= LATER_DAYS] if later else self.checks
        bands = banded(checks, settings).groupby("band", observed=True)
        table = bands.agg(
            share=("next", "mean"),
            chance=("chance", "mean"),
            answers=("check", "nunique"),
            students=("student", "nunique"),
        )
        return table[(table["answers"] >= FEWEST_ANSWERS) & (table["students"] >= FEWEST_STUDENTS)]


def can_be_checked(log: Log) -> bool:
    """Whether a log is large enough for a track record. A mark book never is."""
    if log.audit.has_mark_book or len(log.students) < FEWEST_STUDENTS:
        return False
    checked = np.zeros(len(log), bool)
    for rows, _ in _check_rows(log):
        checked[rows] = True
    students = np.count_nonzero(np.bincount(log.student[checked]))
    return bool(checked.sum() >= FEWEST_ANSWERS and students >= FEWEST_STUDENTS)


def _check_rows(log: Log) -> list[tuple[Ints, Ints]]:
    """For each cut: the next answers that can be checked, and each one's last before the cut."""
    found, starts = [], log.student_starts
    rows = np.flatnonzero(log.opportunity >= ENOUGH_MARKS)
    student, last = log.student[rows], log.previous_on_skill[rows]
    for share in CHECK_SHARES:
        cut = (starts[:-1] + (share * np.diff(starts)).astype(int))[student]
        across = (last < cut) & (rows >= cut)
        found.append((rows[across], cut[across] - 1))
    return found


def _checks(model: Model, log: Log, students: Ints) -> pd.DataFrame:
    every = 1 + np.diff(log.student_starts)[students].sum() // MOST_CHECKED
    chosen = np.zeros(len(log.students), bool)
    chosen[students[:: min(every, max(len(students) // (5 * FEWEST_STUDENTS), 1))]] = True
    standings = Standings.of(model, log.where(chosen[log.student]))
    log = standings.log
    rows, latest = map(np.concatenate, zip(*_check_rows(log), strict=True))
    last = log.previous_on_skill[rows]
    keep = standings.answer[latest] != standings.answer[rows]  # a cut within one answer's skills
    if log.has("points"):
        keep &= log.count_on_skill(partly_right(log.answers).to_numpy())[last] == 0
    rows, latest, last = rows[keep], latest[keep], last[keep]
    moments = np.full(len(log), np.nan) if log.moments is None else log.moments
    table = standings.table(last, latest, moments[rows]).astype({"student": "str"})
    place = pd.Series(rows - log.student_starts[log.student[rows]]).astype("str")
    return table.drop(columns="skill").assign(
        latest_of=table["answers"].clip(upper=LATEST),
        by_marks=False,
        next=log.correct[rows],
        days=(moments[rows] - moments[last]) / DAY,
        check=table["student"] + " " + place,
    )
