"""How early in the year a log can predict the test, after Anozie and Junker (2006)."""

import pandas as pd

from frtkt_core.bkt import BktSettings
from frtkt_core.errors import require
from frtkt_core.log import Log
from frtkt_core.proficiency.matching import FEWEST_STUDENTS
from frtkt_core.proficiency.measures import Measures, dated
from frtkt_core.proficiency.models import ScoreModel, best_of, fit_models
from frtkt_core.progress import Progress, silent

MOST_MONTHS = 36


def spans_months(log: Log) -> bool:
    """Whether the log has answers in more than one calendar month."""
    if not log.has("timestamp"):
        return False
    first, last = log.answers["timestamp"].agg(["min", "max"])
    return bool((first.year, first.month) != (last.year, last.month))


def error_by_month(
    log: Log, final: ScoreModel, bkt: BktSettings, progress: Progress = silent
) -> pd.DataFrame:
    """The held-out error from the answers up to the end of each month that has any.

    A row has the `month`, its `mad` and `r`, and the scored `students` who could be predicted by
    then. `mad_mean` is the error of giving each of them the others' mean. A month with too few has
    no row.
    """
    require(log.has("timestamp"), "The log has no dates, so it has no months. Choose their column.")
    months, rows = dated(log).dt.to_period("M").dropna().drop_duplicates().sort_values(), []
    require(
        len(months) <= MOST_MONTHS,
        f"The log has answers in {len(months):,} months, and the limit is {MOST_MONTHS}. Give one "
        "year's.",
    )
    for number, month in enumerate(months):
        progress(number / len(months), f"Predicting from the answers up to {month}")
        measures = Measures.of(log, (month + 1).start_time.date(), bkt)
        actual = final.actual.reindex(measures.metrics.index)
        actual = actual.mask(measures.too_few(actual.notna()))
        if actual.count() >= FEWEST_STUDENTS and actual.nunique() > 1:
            models = fit_models(measures.metrics, actual, final.maximum)
            model, n = models[best_of(models)], actual.count()
            of_the_mean = (actual - actual.mean()).abs().mean() * n / (n - 1)
            rows.append((str(month), n, model.mad, model.r, of_the_mean))
    table = pd.DataFrame(rows, columns=["month", "students", "mad", "r", "mad_mean"])
    return table.astype({"r": float})
