"""Choosing cuts without being fooled: the search, and the error at every setting."""

from dataclasses import replace
from typing import Any

import streamlit as st

from frtkt_core.charts import times as charts
from frtkt_core.evidence import DEFAULT_CUTS, cuts_text
from frtkt_core.files import to_json
from frtkt_core.report.exports import search_table
from frtkt_core.study import tune, wording
from frtkt_core.study.cut_search import AXES, GRID, error_surface
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit


def section(visit: Visit) -> None:
    """The Best cuts tab: the result of the search, and below it the error at every setting."""
    _search(visit)
    show.title("The error at every setting")
    _error_map(visit)


def _search(visit: Visit) -> None:
    study = visit.study
    settings = visit.judged(replace(visit.settings, cuts=DEFAULT_CUTS), "cuts")
    visit.set_caveat(settings, settings.after_looking)
    result = visit.result("search", settings, lambda tell: tune(study, settings, tell), "Searching")
    show.title(result.sentence)
    show.text(wording.after_search(result.verdict))
    fair = (
        f"The figure to report for searched cuts is Combined's RMSE of {result.rmse:.4f}. Cuts "
        "that were fixed beforehand, such as the paper's 5/50/95, can be reported too. Cuts that "
        "you pick by eye, or copy from this search, flatter themselves."
    )
    show.text(wording.EXPLORATORY_SEARCH if settings.after_looking else fair, kind="notice")
    show.quiet(
        f"The search tries {len(GRID)} settings inside each training fold, and is judged on "
        f"students it never saw. The folds chose {', '.join(map(cuts_text, result.fold_cuts))}. "
        "Where they differ widely, many cuts are about as good."
    )
    with st.container(horizontal=True):
        controls.button(f"Use {cuts_text(result.cuts)}", visit.set, "study.cuts", result.cuts)
        show.download("This result (CSV)", "search.csv", lambda: search_table(result))
        facts = {**result.to_dict(), "settings": visit.data.describe(settings)}
        show.download("This result (JSON)", "search.json", lambda: to_json(facts))


def _error_map(visit: Visit) -> None:
    study, settings = visit.study, replace(visit.settings, cuts=DEFAULT_CUTS)
    surface = visit.result(
        "surface", settings, lambda _: error_surface(study, settings), "Trying every setting"
    )
    middle = st.segmented_control(
        "Middle cut",
        AXES["middle"],
        default=50,
        required=True,
        key="middle",
        persist_state="session",
    )

    def take(point: dict[str, Any]) -> None:
        low, high = AXES["low"][int(point["x"])], AXES["high"][int(point["y"])]
        visit.set("study.cuts", (low, middle, high))

    controls.clickable(charts.error_map(surface, middle, visit.settings.cuts), "error_map", take)
    show.quiet(
        "The combined model's held-out RMSE. Click a cell to use its cuts. The lowest cell of all, "
        f"{cuts_text(GRID[surface['rmse'].idxmin()].tolist())}, flatters itself, since it is the "
        "luckiest of many: report the search instead."
    )
