"""Views of the response times, and of each evidence table."""

import streamlit as st

from frtkt_core.charts import times as charts
from frtkt_core.evidence import TABLES
from frtkt_core.models.registry import Recipe
from frtkt_core.study import summaries
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

MOST_GROUPS = 25
_POOLS = {
    "problem": "This problem's cuts",
    "skill": "It has too few timed answers, so its skill's cuts apply",
    "all": "The cuts over all answers",
}


def distribution(visit: Visit) -> None:
    settings = visit.settings
    whole = visit.study.split(settings).whole
    problems = visit.result(
        "problems", whole, lambda _: summaries.commonest_problems(whole), "Counting"
    )
    problem = controls.choice(
        "Problem",
        problems,
        "problem",
        index=None,
        placeholder="All problems",
        width=420,
        help="The most answered come first.",
    )
    spread = visit.result(
        "spread",
        (settings, problem),
        lambda _: summaries.time_spread(whole, settings, problem),
        "Counting",
    )
    show.chart(charts.distribution(spread, settings.cuts), "distribution")
    seconds = ", ".join(f"{at:,.1f} s" for at in spread.cut_seconds)
    overlap = " Each problem has its own, so the colours overlap." * (problem is None)
    show.quiet(f"{_POOLS[spread.pool]}: {seconds}.{overlap}")


def curve(visit: Visit) -> None:
    settings = visit.settings
    whole = visit.study.split(settings).whole
    points = visit.result(
        "curve", settings, lambda _: summaries.rank_curve(whole, settings), "Counting"
    )
    show.chart(charts.rank_curve(points, settings.cuts), "curve")
    show.quiet("A cut belongs where the curve turns. The dashed lines are the cuts in use.")


def other_tables(visit: Visit) -> None:
    settings = visit.settings
    whole = visit.study.split(settings).whole
    name = controls.choice(
        "Table",
        list(TABLES),
        "table",
        index=3,
        format_func=lambda each: TABLES[each].label,
        width=420,
    )
    if why := Recipe(table=name).obstacle(whole.log, len(whole.trainers)):
        show.text(why, kind="notice")
        return
    cells = visit.result(
        "table",
        (settings, name),
        lambda _: summaries.table_cells(whole, settings, name),
        "Counting",
    )
    groups = cells.groupby("group")["answers"].sum().sort_values(ascending=False).index.tolist()
    if len(groups) > MOST_GROUPS:
        chosen = st.multiselect(
            "Skills", groups, placeholder=f"The {MOST_GROUPS} most practised", select_all=False
        )
        cells = cells[cells["group"].isin(chosen or groups[:MOST_GROUPS])]
    show.quiet(f"{TABLES[name].about} To test it, add it under More models on the Compare page.")
    show.chart(charts.grouped_table(cells), "other_table")
