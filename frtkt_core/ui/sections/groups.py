"""For whom the gain holds, and whether it depends on the deal."""

import pandas as pd
import streamlit as st

from frtkt_core.charts import models as charts
from frtkt_core.log.attributes import other_columns
from frtkt_core.models.fitting.bases import RATINGS
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.progress import Progress
from frtkt_core.report import tables
from frtkt_core.study import Comparison, wording
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import leaderboard
from frtkt_core.ui.visit import Visit

MOST_GROUPS = 30


def columns_of(visit: Visit) -> list[str]:
    """The columns that the user may group students by."""
    log = visit.data.test or visit.data.log
    return [*(["class"] if log.has("class") else []), *other_columns(log)]


def for_whom(visit: Visit, result: Comparison) -> None:
    """The For whom tab: the gain in each group, and for each student."""
    test, asked = result.main_test, visit.setup.study.by
    options = list(dict.fromkeys(["ability", "opportunity", *columns_of(visit), "skill", *asked]))
    name = asked[-1] if asked else options[0]

    def keep(new: str) -> None:  # the report has each that was looked at
        visit.set("study.by", (*(each for each in asked if each != new), new))

    controls.bound(
        st.selectbox,
        "Results by",
        "by",
        name,
        keep,
        options=options,
        width=300,
        help="To add a column, join a side table or keep one of the log's, on the Data page.",
    )
    table = visit.result("by", (result, name), lambda _: result.by(name), "Grouping")
    shown = table.loc[table["answers"].astype(int).nlargest(MOST_GROUPS).index.sort_values()]
    show.title(f"{tables.which_test(result)}, by {name}")
    if len(shown):
        show.chart(charts.groups(shown, test.model), "groups")
        show.table(tables.groups(shown).drop(columns=["Answers", "95% interval"]))
    if len(table) > MOST_GROUPS:
        show.quiet(f"The {MOST_GROUPS} largest of {len(table):,} groups. Downloads has all.")
    show.quiet(wording.left_out(len(result.log) - table["answers"].sum()))
    if name == "ability":
        show.quiet("Ability goes by earlier answers only, so a student can move between groups.")
    _one_model(visit, result, name, shown.index)
    show.title("Student by student")
    show.text(wording.for_whom(test))
    show.chart(charts.student_gains(test), "students")


def _one_model(visit: Visit, usual: Comparison, name: str, rows: pd.Index) -> None:
    """How well any model predicts in these rows of the groups."""
    show.title(f"Does a model predict as well for each {name} group?")
    result = leaderboard.extended(visit) if visit.setup.study.models else usual
    offered = [*result.asked_for, "kt", *result.models, *RATINGS[: 1 + usual.timed]]
    models = list(dict.fromkeys(offered))
    model = controls.choice("The model", models, "group model", format_func=model_label, width=300)

    def grouped(_tell: Progress) -> pd.DataFrame:
        return (result if model in result.models else result.with_ratings()).by_group(name, model)

    table = visit.result("by group", (result, name, model), grouped, "Grouping")
    show.table(tables.accuracy(table.loc[rows]))
    show.quiet(
        "Bias is the mean prediction less the share right. Each p allows for all the groups."
    )
