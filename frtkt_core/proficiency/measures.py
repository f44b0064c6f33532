"""What a log says about each student: Rasch proficiency and the online metrics.

No test score enters here.
"""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats
from frtkt_core.bkt import BktSettings
from frtkt_core.errors import NeedsSetting, Question, counted
from frtkt_core.evidence import DEFAULT_CUTS
from frtkt_core.log import Log
from frtkt_core.models.fitting.bases import fitted_ratings
from frtkt_core.models.kt import Kt
from frtkt_core.models.ratings.kernels import ABILITY
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_background
from frtkt_core.proficiency.rasch import Rasch, fit_rasch
from frtkt_core.progress import Progress, silent
from frtkt_core.quizzes.blanks import with_blanks
from frtkt_core.study import Study

FEWEST_ANSWERS = 10
METRICS = {
    "proficiency": "Rasch proficiency",
    "ability": "Ability in the ratings",
    "share_correct": "Share of the marks",
    "problems": "Number of problems",
    "hints": "Hints per problem",
    "attempts": "Attempts per problem",
    "share_with_hint": "Share of problems with a hint",
    "share_of_hints": "Share of available hints used",
    "help_given_away": "Help given away by hints",
    "median_seconds": "Median response time (s)",
    "median_rank": "Median time rank",
    "total_hours": "Total time (h)",
    "share_rushed": "Share extremely short and wrong",
    "final_mastery": "Mean final mastery",
}


@dataclass(frozen=True, eq=False)
class Measures:
    """What a log says about each student, from which their score is predicted.

    `metrics` has a row a student, and a column for each of `METRICS` that the log can give. `log`
    has the answers that counted, with any blanks.
    """

    metrics: pd.DataFrame
    rasch: Rasch
    log: Log
    notes: tuple[str, ...]

    def too_few(self, scored: pd.Series) -> pd.Series:
        """Which students have too few answers to be predicted.

        Half the scored students' median is always enough, so a short quiz that all took will do.
        """
        answers = self.metrics["problems"]
        return (answers < FEWEST_ANSWERS) & (2 * answers < answers[scored].median())

    @classmethod
    def of(
        cls, log: Log, until: date | None, bkt: BktSettings, progress: Progress = silent
    ) -> Self:
        log, notes = _before(log, until)
        log, blank = with_blanks(log)
        if blank.any():
            notes.append(f"{counted(blank.sum(), 'question')} left blank earned no marks.")
        progress(0.1, "Measuring each student")
        fitting = in_background(lambda: fit_rasch(log))
        metrics, rasch = online_metrics(log, bkt), fitting.result()
        metrics["proficiency"] = rasch.students["proficiency"]
        metrics = metrics[list(METRICS)].dropna(axis=1, how="all")
        if gaps := metrics.isna().any(axis=1).sum():
            notes.append(f"{counted(gaps, 'student')} lacked a metric, and got its median.")
        return cls(metrics.fillna(metrics.median()), rasch, log, tuple(notes))


def online_metrics(log: Log, bkt: BktSettings) -> pd.DataFrame:
    """Each student's `METRICS`, other than Rasch proficiency. One that the log lacks is NaN."""
    fold = Study(log).split(Settings(bkt=bkt)).whole
    rank = fold.ranks(Settings()).rank
    hints, available = log.values("hints"), log.values("hints_available")
    offered = ~np.isnan(hints) & (available > 0)
    mastery = Kt.of(fold.bkt(bkt)).trace(log).mastery_after
    followed = fitted_ratings("ratings", fold, Settings()).follow(fold.binned(Settings()))

    def each(values: np.ndarray, where: np.ndarray | bool = True) -> pd.api.typing.SeriesGroupBy:
        return pd.Series(np.where(where, values, np.nan)).groupby(log.student)

    metrics = {
        "ability": each(followed.after[:, ABILITY]).last(),
        "share_correct": each(log.marks[0]).sum() / each(log.marks[1]).sum(),
        "problems": each(log.correct).size(),
        "hints": each(hints).mean(),
        "attempts": each(log.values("attempts")).mean(),
        "share_with_hint": each(hints > 0, ~np.isnan(hints)).mean(),
        "share_of_hints": each(hints, offered).mean() / each(available, offered).mean(),
        "help_given_away": each(_given_away(log)).mean(),
        "median_seconds": each(log.seconds).median(),
        "median_rank": each(rank).median(),
        "total_hours": each(log.seconds).sum(min_count=1) / 3600,
        "share_rushed": each((rank < DEFAULT_CUTS[0]) & (log.correct == 0), log.timed).mean(),
        "final_mastery": each(mastery, log.last_on_skill).mean(),
    }
    return pd.DataFrame(metrics).set_axis(log.students.rename("student"))


def _given_away(log: Log) -> Floats:
    """The share of a problem's help that its hints gave, where the k-th hint gives k parts.

    If the log does not say how many were on offer, it is the most that anyone took.
    """
    hints, available = log.values("hints"), log.values("hints_available")
    most = pd.Series(hints).groupby(log.item).transform("max").to_numpy()
    offered = np.fmax(np.where(available > 0, available, most), hints)
    return np.asarray(hints * (hints + 1) / np.where(offered > 0, offered * (offered + 1), np.nan))


def dated(log: Log) -> pd.Series:
    """When each answer was given. One with no date counts as of the student's previous one."""
    if log.audit.date_doubt:
        raise Question(log.audit.date_doubt)
    return log.answers["timestamp"].groupby(log.student).ffill().groupby(log.student).bfill()


def _before(log: Log, until: date | None) -> tuple[Log, list[str]]:
    if until is None or not log.has("timestamp"):
        why = "No test date was given" if until is None else "The log has no dates"
        return log, [f"{why}, so every answer is assumed to come before the test."]
    stamps = dated(log)
    keep = (stamps < pd.Timestamp(until)).to_numpy()
    if not keep.any():
        cause = f"No answer comes before {until}: the log starts on {stamps.min():%Y-%m-%d}."
        raise NeedsSetting(f"{cause} Give a later test date.", "until")
    kept = log.where(keep)
    return kept, [
        f"Only answers before {until} count. That leaves out {counted((~keep).sum(), 'answer')}, "
        f"and {counted(len(log.students) - len(kept.students), 'student')} altogether."
    ]
