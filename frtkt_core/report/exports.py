"""A comparison's results as CSV and LaTeX tables.

The command line and the page give the same files, with the same caveats.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from frtkt_core.content import Health
from frtkt_core.log.export import labelled
from frtkt_core.report import tables
from frtkt_core.study import Comparison, Tuning

SIMULATED = "Simulated data."
USUAL_GROUPINGS = ("ability", "opportunity")


def marked(frame: pd.DataFrame, exploratory: str) -> pd.DataFrame:
    """The table with columns that say that it is exploratory, and under which settings.

    `exploratory` describes the settings. If it is empty, nothing is added. Every row says so,
    because rows get copied out of their table.
    """
    if not exploratory or "exploratory" in frame:
        return frame
    return frame.assign(exploratory=True, settings=pd.Series(exploratory, frame.index, "category"))


def caveat(simulated: bool, exploratory: str) -> str:
    """The note that a figure or a printed table is simulated or exploratory, if it is either.

    `exploratory` describes the exploratory settings, and is otherwise empty.
    """
    marks = [SIMULATED] if simulated else []
    return " ".join([*marks, f"Exploratory: {exploratory}."] if exploratory else marks)


def groupings(result: Comparison) -> list[str]:
    """The names to break results down by: those in the settings, and then the usual ones."""
    return list(dict.fromkeys([*result.settings.by, *USUAL_GROUPINGS]))


def result_tables(result: Comparison) -> dict[str, Callable[[], pd.DataFrame]]:
    """A function to make each CSV table that applies to this comparison, by its file's name."""
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "models": lambda: result.in_full().summary(),
        "tests": partial(_tests, result),
        "table1": result.time_table,
        "calibration": result.calibration,
        "by_skill": result.by_skill,
        "by_group": partial(_by_group, result),
        "by_model": partial(_by_model, result),
        "by_fold": result.by_fold,
        "skills": lambda: Health.of(result.split.whole.bkt(result.settings.bkt)).skills,
        "by_column": result.by_column,
        "predictions": result.predictions,
    }
    if not result.timing:
        del makers["table1"]
    if not result.asked_for:
        del makers["by_model"]
    if not (result.settings.bkt.columns or "kt_problems" in result.models):
        del makers["by_column"]

    def finished(make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        return labelled(marked(make(), _exploratory(result)), result.log.simulated)

    return {f"{name}.csv": partial(finished, make) for name, make in makers.items()}


def latex_tables(result: Comparison) -> dict[str, Callable[[], str]]:
    """A function to make each LaTeX table that applies to this comparison, by its file's name."""
    marks = caveat(result.log.simulated, _exploratory(result))
    makers = {"models.tex": lambda: tabular(tables.models(result.in_full()), marks)}
    if result.timing:
        makers["table1.tex"] = lambda: tabular(tables.time_table(result), marks)
    return makers


def _exploratory(result: Comparison) -> str:
    return result.description if result.exploratory else ""


def tabular(table: pd.DataFrame, marks: str) -> str:
    """A table of text for the booktabs package. Any `marks` are its last row, so they print."""
    rows = [" & ".join(map(_escaped, row)) + r" \\" for row in (table.columns, *table.to_numpy())]
    width = len(table.columns)
    across = rf"\multicolumn{{{width}}}{{p{{0.9\linewidth}}}}"
    note = [rf"{across}{{\footnotesize {_escaped(marks)}}}"] if marks else []
    start = rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}"
    head = [start, r"\toprule", rows[0], r"\midrule"]
    return "\n".join([*head, *rows[1:], r"\bottomrule", *note, r"\end{tabular}"]) + "\n"


def search_table(result: Tuning) -> pd.DataFrame:
    """A table that tests the searched cuts against recalibrated KT and against the paper's cuts."""
    rows = []
    for each in (result.verdict, result.against_default):
        errors = {"rmse": result.rmse, "rmse_against": each.test.second.rmse}
        rows.append({**each.test.to_dict(), **errors, "verdict": each.name})
    cuts = " ".join(f"{cut:g}" for cut in result.cuts)
    return _flat(rows).assign(cuts=cuts, scale=result.settings.scale)


def _tests(result: Comparison) -> pd.DataFrame:
    rows = list(result.tests)
    if result.signal:
        rows.append({"kind": "signal", "p": result.signal.p})
    return _flat(rows)


def _flat(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Tests as a table, with a column for each end of an interval."""
    tests = pd.DataFrame(rows)
    for name, column in (("gain", "interval"), ("student_gain", "student_interval")):
        pairs = tests.pop(column)
        tests[f"{name}_low"], tests[f"{name}_high"] = pairs.str[0], pairs.str[1]
    return tests


def _by_group(result: Comparison) -> pd.DataFrame:
    each = {name: result.by(name) for name in groupings(result)}
    return pd.concat(each, names=["by"]).reset_index("by").infer_objects()


def _by_model(result: Comparison) -> pd.DataFrame:
    each = {(m, by): result.by_group(by, m) for m in result.asked_for for by in groupings(result)}
    return pd.concat(each, names=["model", "by"]).reset_index(["model", "by"]).infer_objects()


def _escaped(text: str) -> str:
    cell = pd.DataFrame([[text]]).style.hide().hide(axis=1).format(escape="latex")
    return str(cell.to_string()).rstrip("\n").replace("–", "--")
