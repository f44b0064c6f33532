"""For whom a model gains: results by a column, by ability and by opportunity."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import quoted, require
from frtkt_core.log import Log
from frtkt_core.log.attributes import values_of
from frtkt_core.models.settings import Settings
from frtkt_core.reading.vocabulary import says
from frtkt_core.stats import metrics
from frtkt_core.stats.clusters import rmse_gain
from frtkt_core.stats.significance import ALPHA, holm
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.signal import Signal
from frtkt_core.study.split import Split

FEWEST_STUDENTS = 10
RECORD_ANSWERS = 10
"""How many earlier answers it takes to give a student an ability."""
OPPORTUNITIES = {
    "1st": 1,
    "2nd to 3rd": 3,
    "4th to 6th": 6,
    "7th to 10th": 10,
    "11th to 20th": 20,
    "21st or later": np.inf,
}
COLUMNS = (
    *("group", "students", "answers", "rmse_control", "rmse", "auc", "predicted", "observed"),
    *("gain", "gain_low", "gain_high", "p"),
)


def groups_of(log: Log, name: str) -> pd.Categorical:
    """Each answer's group by `ability`, `opportunity`, `skill` or a kept column."""
    if name == "ability":
        return _by_record(log)
    if name == "opportunity":
        at = np.searchsorted(list(OPPORTUNITIES.values()), log.opportunity + 1)
        return pd.Categorical.from_codes(at, [f"{each} on the skill" for each in OPPORTUNITIES])
    values = log.answers["skill"].array if name == "skill" else values_of(log, name)
    cause = f"The log has no {quoted([name])} to give results by."
    require(values.codes.max() >= 0, f"{cause} Choose another.")
    ids = name in ("skill", "class", "problem") or says(name, "id") or name.lower().endswith("id")
    values = _in_order(values, log, ids)
    if "(empty)" in values.categories:
        return values
    return values.add_categories(["(empty)"]).fillna("(empty)")


def tested_groups(split: Split, name: str) -> pd.Categorical:
    """Each tested answer's group. Earlier answers count toward it, even training ones."""
    if name in ("ability", "opportunity"):
        return groups_of(split.log, name)[split.is_tested]
    return groups_of(split.tested, name)


def _by_record(log: Log) -> pd.Categorical:
    """Group each answer by the student's share right before it, which leaves out its own result."""
    first = log.student_starts.astype(np.int32)[log.student]
    right = log.correct.cumsum(dtype=np.int32) - log.correct
    earlier = np.arange(len(log), dtype=np.int32) - first
    fifth = np.minimum(5 * (right - right[first]) // np.maximum(earlier, 1), 4)
    names = [f"{low}% to {low + 20}% right so far" for low in range(0, 100, 20)]
    codes = np.where(earlier < RECORD_ANSWERS, 5, fifth)
    return pd.Categorical.from_codes(codes, [*names, f"First {RECORD_ANSWERS} answers"])


def _in_order(values: pd.Categorical, log: Log, ids: bool) -> pd.Categorical:
    """Sort the groups, and bin into quarters any numbers that too few students share.

    So a score is binned, but `ids` never are.
    """
    numbers = pd.to_numeric(values.categories, "coerce")
    if not np.isfinite(numbers).all():
        return values.reorder_categories(values.categories.sort_values())
    students = pd.Series(log.student).groupby(values, observed=True).transform("nunique").dropna()
    if ids or (students >= FEWEST_STUDENTS).mean() > 0.95 or len(numbers) <= 8:
        return values.reorder_categories(values.categories[np.argsort(numbers)])
    each = np.append(numbers, np.nan)[values.codes]
    edges = np.unique(np.nanquantile(each, [0.25, 0.5, 0.75], method="lower"))
    names = [*(f"Up to {edge:.10g}" for edge in edges), f"Over {edges[-1]:.10g}"]
    codes = np.where(np.isnan(each), -1, np.searchsorted(edges, each))
    return pd.Categorical.from_codes(codes, names)


def results_by(
    test: PairedTest, groups: pd.Categorical, fewest: int = FEWEST_STUDENTS
) -> pd.DataFrame:
    """Test a model against its control in each group that has at least `fewest` students.

    A row has `COLUMNS` and `p_holm`, which allows for all of the rows. `predicted` beside
    `observed` is the model's calibration.
    """
    order = np.argsort(groups.codes, kind="stable")
    parts = np.split(order, np.bincount(groups.codes, minlength=len(groups.categories)).cumsum())
    found = [
        (name, *figures)
        for name, rows in zip(groups.categories, parts, strict=False)
        if len(rows) >= fewest and (figures := _figures(test, rows, fewest))
    ]
    table = pd.DataFrame(found, columns=COLUMNS)
    return table.assign(p_holm=holm(table["p"].tolist()))


def group_verdicts(
    table: pd.DataFrame,
    groups: pd.Categorical,
    signal: Signal | None,
    split: Split,
    settings: Settings,
) -> list[str]:
    """The name of the verdict for each row of `results_by`.

    `signal` is the whole log's, if it has times.
    """
    clear, gains = (table["p_holm"] < ALPHA).to_numpy(), (table["gain"] > 0).to_numpy()
    helps = clear & gains & (signal is None or signal.found)
    if signal and helps.any():
        wanted = groups.categories.get_indexer(table["group"][helps])
        signals = Signal.within(split, settings, groups.codes, wanted)
        helps[helps.copy()] = [each.found for each in signals]
    cases = {"helps": helps, "may_echo": clear & gains, "worse": clear}
    return list(np.select(list(cases.values()), list(cases), "no_clear_gain").tolist())


def _figures(test: PairedTest, rows: Ints, fewest: int) -> tuple[float, ...]:
    log, predicted = test.first.log, test.first.predicted[rows]
    correct, starts = log.correct[rows], np.flatnonzero(np.diff(log.student[rows], prepend=-1))
    if len(starts) < fewest:
        return ()

    def by_student(values: Floats) -> Floats:
        return np.add.reduceat(np.square(values - correct), starts)

    errors, control = by_student(predicted), by_student(test.second.predicted[rows])
    rmse = [np.sqrt(each.sum() / len(rows)) for each in (control, errors)]
    gain = (rmse[0] - rmse[1], np.nan, np.nan, np.nan)
    if len(starts) >= FEWEST_STUDENTS:
        gain = rmse_gain(errors, control, np.diff(starts, append=len(rows)).astype(float))[:4]
    auc = metrics.auc(predicted, correct)
    return len(starts), len(rows), *rmse, auc, predicted.mean(), correct.mean(), *gain
