"""What a log says about each student: Rasch proficiency and the online metrics.

No test score enters here.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from frtkt_core.bkt import BktSettings, fit_bkt
from frtkt_core.errors import Question, counted, require
from frtkt_core.evidence import DEFAULT_CUTS, Pools
from frtkt_core.logs import Log
from frtkt_core.models.kt import Kt
from frtkt_core.proficiency.rasch import Rasch, fit_rasch
from frtkt_core.progress import Progress, silent

METRICS = {
    "proficiency": "Rasch proficiency",
    "share_correct": "Share correct",
    "problems": "Number of problems",
    "hints": "Hints per problem",
    "attempts": "Attempts per problem",
    "share_with_hint": "Share of problems with a hint",
    "share_of_hints": "Share of available hints used",
    "median_seconds": "Median response time (s)",
    "median_rank": "Median time rank",
    "total_hours": "Total time (h)",
    "share_rushed": "Share extremely short and wrong",
    "final_mastery": "Mean final mastery",
}


@dataclass(frozen=True, eq=False)
class Measures:
    """`metrics` has a row a student, and a column for each of `METRICS` that the log can give."""

    metrics: pd.DataFrame
    rasch: Rasch
    simulated: bool
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, log: Log, until: date | None, bkt: BktSettings, progress: Progress = silent
    ) -> "Measures":
        log, notes = _before(log, until)
        progress(0.1, "Fitting the Rasch model")
        rasch = fit_rasch(log)
        progress(0.6, "Measuring each student")
        metrics = online_metrics(log, bkt).assign(proficiency=rasch.students["proficiency"])
        metrics = metrics[list(METRICS)].dropna(axis=1, how="all")
        if gaps := metrics.isna().any(axis=1).sum():
            notes.append(f"{counted(gaps, 'student')} lacked a metric, and got its median.")
        return cls(metrics.fillna(metrics.median()), rasch, log.simulated, tuple(notes))


def online_metrics(log: Log, bkt: BktSettings) -> pd.DataFrame:
    rank = Pools(log).ranks(np.ones(len(log), bool), "percentile").rank
    hints, available = log.values("hints"), log.values("hints_available")
    offered = ~np.isnan(hints) & (available > 0)
    last = np.ones(len(log), bool)
    last[log.previous_on_skill[log.previous_on_skill >= 0]] = False
    mastery = Kt.of(fit_bkt(log, bkt)).trace(log).mastery_after

    def each(values: np.ndarray, where: np.ndarray | bool = True) -> pd.api.typing.SeriesGroupBy:
        return pd.Series(np.where(where, values, np.nan)).groupby(log.student)

    metrics = {
        "share_correct": each(log.correct).mean(),
        "problems": each(log.correct).size(),
        "hints": each(hints).mean(),
        "attempts": each(log.values("attempts")).mean(),
        "share_with_hint": each(hints > 0, ~np.isnan(hints)).mean(),
        "share_of_hints": each(hints, offered).mean() / each(available, offered).mean(),
        "median_seconds": each(log.seconds).median(),
        "median_rank": each(rank).median(),
        "total_hours": each(log.seconds).sum(min_count=1) / 3600,
        "share_rushed": each((rank < DEFAULT_CUTS[0]) & (log.correct == 0), log.timed).mean(),
        "final_mastery": each(mastery, last).mean(),
    }
    return pd.DataFrame(metrics).set_axis(log.students.rename("student"))


def _before(log: Log, until: date | None) -> tuple[Log, list[str]]:
    if until is None or not log.has("timestamp"):
        why = "No test date was given" if until is None else "The log has no dates"
        return log, [f"{why}, so every answer is assumed to come before the test."]
    if log.audit.date_doubt:
        raise Question(log.audit.date_doubt)
    # An answer with no date counts as of the student's previous one.
    stamps = log.answers["timestamp"].groupby(log.student).ffill().groupby(log.student).bfill()
    keep = (stamps < pd.Timestamp(until)).to_numpy()
    require(
        keep.any(),
        f"No answer comes before {until}: the log starts on {stamps.min():%Y-%m-%d}. "
        "Give a later test date.",
    )
    kept = log.where(keep)
    return kept, [
        f"Only answers before {until} count. That leaves out {counted((~keep).sum(), 'answer')}, "
        f"and {counted(len(log.students) - len(kept.students), 'student')} altogether."
    ]
