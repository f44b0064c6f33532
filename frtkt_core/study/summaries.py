"""Summaries of the fit to all students, small enough to send to a browser."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.bkt import BktFit
from frtkt_core.bkt.diagnostics import learning_curve
from frtkt_core.evidence import TABLES, bin_names
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.kt import Kt
from frtkt_core.models.settings import Settings
from frtkt_core.models.table import TableModel
from frtkt_core.stats.shares import shares_by

HISTOGRAM_BARS = 48


def table_cells(fold: Fold, settings: Settings, name: str = "frt") -> pd.DataFrame:
    """An evidence table, with a row for each `group` and `bin`.

    A row has the table's `value`, and the share `observed` with its counts and interval.
    """
    table, answers = TABLES[name], fold.binned(settings)
    if table.follows_students:
        return _by_record(fold, settings, name)
    names = bin_names(settings.cuts, settings.scale) if table.uses_time else ["Any time"]
    bins = table.bins(answers.previous_bins, answers.width, len(names))
    log, width = fold.log, len(names)
    cells = table.count(log, fold.train, answers.previous, bins, width)
    group, _ = table.groups(log, answers.previous)
    cell = bins if group is None else group.astype(np.int32) * width + bins
    counted = fold.train & (bins < width) & (True if group is None else group >= 0)
    found = shares_by(cell[counted], log.correct[counted], log.student[counted])
    found = found.reindex(range(cells.answers.size))
    found = found.fillna({"answers": 0, "students": 0}).astype({"answers": int, "students": int})
    index = pd.MultiIndex.from_product([cells.groups, names], names=["group", "bin"])
    return found.assign(value=cells.values[:, :-1].ravel()).set_axis(index).reset_index()


def table_sentence(cells: pd.DataFrame, mean: float, settings: Settings) -> str:
    """A sentence on the time bin whose interval lies furthest from the `mean` of all the bins."""
    distance = np.maximum(cells["low"] - mean, mean - cells["high"]).fillna(0)
    far = cells.loc[distance.idxmax()]
    where = " on the same skill" if settings.previous == "skill" else ""
    usual = f"{mean:.0%} after any time{where}"
    if distance.max() <= 0:
        return f"No time is clearly followed by more or fewer right answers than the {usual}."
    name, share = far["bin"][0].lower() + far["bin"][1:], far["value"]
    return f"After “{name}” times, {share:.0%} of answers are right, against {usual}."


def _by_record(fold: Fold, settings: Settings, name: str) -> pd.DataFrame:
    """`table_cells` where each student has their own table, averaged over like records."""
    answers = fold.binned(settings)
    predicted = TableModel.fit(name, answers, fold.train).predict(answers)
    record = TableModel.fit(name, answers, fold.train, merged=True).predict(answers)
    bins, names = answers.previous_bins, bin_names(settings.cuts, settings.scale)
    third = np.searchsorted(np.quantile(record[fold.train], [1 / 3, 2 / 3]), record)
    counted = fold.train & (bins < len(names))
    cell = (third * len(names) + bins)[counted]
    groups = [f"{level} record so far" for level in ("Weak", "Middling", "Strong")]
    index = pd.MultiIndex.from_product([groups, names], names=["group", "bin"])[np.unique(cell)]
    correct, student = fold.log.correct[counted], fold.log.student[counted]
    return shares_by(cell, correct, student, value=predicted[counted]).set_axis(index).reset_index()


def rank_curve(fold: Fold, settings: Settings) -> pd.DataFrame:
    """The share right against the previous answer's rank, in finer steps for a larger log."""
    rank = fold.previous_rank(settings)
    counted = fold.train & ~np.isnan(rank)
    step = 2 if counted.sum() > 20_000 else 5 if counted.sum() > 2_000 else 20
    rank = rank[counted]
    band = (rank.clip(max=99.9) / step).astype(np.int8)
    return shares_by(band, fold.log.correct[counted], fold.log.student[counted], rank=rank)


@dataclass(frozen=True, eq=False)
class TimeSpread:
    """A histogram of response times, split by time bin.

    `counts` has a row for each bin, and a column for each bar between `edges`, in seconds. `pool`
    says whether `cut_seconds` are those of the problem, the skill or all answers.
    """

    edges: Floats
    counts: Ints
    cut_seconds: tuple[float, ...]
    pool: str

    @property
    def heights(self) -> Floats:
        """The counts, scaled as if every bar had the median width on a log scale."""
        widths = np.diff(np.log(self.edges))
        return np.asarray(self.counts * np.median(widths) / widths)


def time_spread(fold: Fold, settings: Settings, problem: str | None) -> TimeSpread:
    """The histogram of response times for one problem, or for all.

    Each problem has its own cuts, so over all problems the bins overlap.
    """
    log, how = fold.log, (fold.train, settings.cuts, settings.scale)
    edges, bar = fold.memo.get((_bars, problem), lambda: _bars(fold, problem))
    cuts, pool = fold.pools.overall_points(*how), "all"
    if problem is not None:
        points, skill = fold.pools.cut_points(*how), log.skills[log.skill[(bar > 0).argmax()]]
        if problem in points.problems:
            cuts, pool = points.problems[problem], "problem"
        elif skill in points.skills:
            cuts, pool = points.skills[skill], "skill"
    answers, places = fold.binned(settings), len(edges)
    cell = answers.bins.astype(np.intp) * places + bar
    counts = np.bincount(cell, minlength=(answers.width + 1) * places)
    return TimeSpread(edges, counts.reshape(-1, places)[:-1, 1:], cuts, pool)


def _bars(fold: Fold, problem: str | None) -> tuple[Floats, Ints]:
    """The edges, and each answer's bar from 1, or 0 if it is not shown. No cut changes them."""
    log = fold.log
    chosen = fold.train & log.timed
    if problem is not None:
        chosen &= log.problem == log.problems.get_loc(problem)
    seconds = log.seconds[chosen]
    low, high = np.quantile(seconds, [0.001, 0.999]) * np.array([0.99, 1.01])
    edges = np.geomspace(low, high, HISTOGRAM_BARS + 1)
    if (seconds % 1 == 0).mean() > 0.9:  # a bar between two whole seconds would be a false gap
        edges = np.unique(np.append(np.rint(edges[0]) - 0.5, np.rint(edges) + 0.5).clip(0.25))
    bar = np.zeros(len(log), np.int8)
    bar[chosen] = np.searchsorted(edges, seconds).clip(1, len(edges) - 1)
    return edges, bar


def commonest_problems(fold: Fold) -> list[str]:
    """The problems that have a timed answer, those with the most first."""
    log = fold.log
    counts = np.bincount(log.problem[fold.train & log.timed] + 1)[1:]
    return list(log.problems[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]])


def skill_curve(fit: BktFit, skill: str) -> pd.DataFrame:
    """One skill's learning curve, with an interval for each observed share."""
    log = fit.forest.log
    own = log.where((log.skill == log.skills.get_loc(skill)) & fit.students[log.student])
    curve = learning_curve(own, Kt.of(fit).trace(own).predicted)
    return curve.join(shares_by(own.opportunity, own.correct, own.student)[["low", "high"]])
