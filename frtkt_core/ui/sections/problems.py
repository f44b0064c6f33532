"""Every problem, as a table and a picture, and one of them opened."""

from typing import Any

import streamlit as st

from frtkt_core.charts import content as charts
from frtkt_core.charts import style
from frtkt_core.content import Health
from frtkt_core.errors import require
from frtkt_core.evidence import bin_names
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit


def section(visit: Visit, health: Health) -> None:
    """The Problems tab."""
    if health.problems.empty:
        show.text("This log names no problems.", kind="notice")
        show.columns_link()
        return
    with st.container(horizontal=True):
        search = controls.search("Search problems", "problems search")
        show.download("Problems", "problems.csv", lambda: health.problems)
    table = health.answers.worst_first
    named = (table["problem"] + " " + table["skill"]).str.contains(search, case=False, regex=False)
    table = table[named]
    require(len(table), "No problem or skill matches. Shorten the search.")
    names = table["problem"]
    row = int((names == visit.chosen.get("open problem")).argmax())

    def open_it(problem: str) -> None:
        visit.chosen["open problem"] = problem

    words = ["problem", "flags", "skill"]  # first, so that a narrow page scrolls only to figures
    controls.open_row(
        table[[*words, *table.columns.drop(words)]],
        f"problems {visit.data.files.number}",
        row if row < show.MOST_ROWS else None,
        lambda at: open_it(names.iloc[at]),
        height=250,
        unclipped=("flags", "skill"),
    )
    left, right = st.columns(2, gap="medium")
    with left:
        _one_problem(visit, health, table.iloc[row].to_dict())
    with right:
        figure = charts.problems(table)
        controls.clickable(figure, "problems", lambda point: open_it(point["customdata"]))


def _one_problem(visit: Visit, health: Health, row: dict[str, Any]) -> None:
    name, settings = row["problem"], visit.settings
    show.title(f"Problem {name}, on “{row['skill']}”")
    if row["flags"]:
        show.text(f"{row['flags'].capitalize()}. {health.answers.reason(name)}", kind="notice")
    else:
        show.text(health.answers.first_results(name))
    by_ability = health.answers.by_ability(name)
    figure = charts.shares(by_ability, "By their results on other problems", style.BLUE)
    show.chart(figure, "by_ability")
    if health.log.timed.any():
        whole, labels = visit.study.split(settings).whole, bin_names(settings.cuts, settings.scale)
        bins = visit.result(
            "bins",
            settings,
            lambda _: whole.binned(settings).bins[whole.train],
            "Ranking the times",
        )
        by_time = health.answers.by_time(name, bins, labels)
        colours = [style.bin_colours(len(labels))[at] for at in by_time.index]
        show.chart(charts.shares(by_time, "By the time that they took on it", colours), "by_time")
