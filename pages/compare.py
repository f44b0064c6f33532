"""Does response time improve knowledge tracing on this log, and is that reliable?"""

import streamlit as st

from frtkt_core.charts import models as charts
from frtkt_core.models.registry import PAPER_MODELS
from frtkt_core.report import tables
from frtkt_core.study.wording import EXPLORATORY
from frtkt_core.ui import show
from frtkt_core.ui.sections import downloads, groups, leaderboard, opening, ratings
from frtkt_core.ui.visit import current

visit = current()
result = visit.comparison()
table, gains = visit.result(
    "paper",
    result,
    lambda _: (tables.models(result, PAPER_MODELS), charts.paper_gains(result)),
    "Resampling students",
)
verdict = result.verdict

show.finding(
    "Compare models: does the time a student takes help to predict their next answer?",
    result.headline,
    result.detail if verdict else result.unavailable["frt"],
)
if verdict:
    show.text(result.signal_line)
else:
    show.columns_link()
opening.invitation(visit)
if result.exploratory:
    show.text(EXPLORATORY, kind="notice")
    if verdict and st.button("Find the best cuts"):
        st.session_state["time_tabs"] = "Best cuts"
        st.switch_page("pages/response_time.py")

left, right = st.columns(2, gap="large")
with left:
    show.table(table[["Model", "RMSE", "AUC", "Parameters"]])
    if result.timing:
        show.text(f"Combined = {result.timing.formula}")
    show.quiet(
        "FRT predicts from the previous first response time, and KT (knowledge tracing) from "
        "earlier results. Each is tested on students it was not fitted to."
    )
with right:
    show.chart(gains, "gains")
if verdict:
    show.table(visit.result("tests", result, lambda _: tables.main_tests(result), "Testing"))
    show.quiet(
        "Combining also rescales KT's predictions, which can win the paper's test without any help "
        "from time. So the verdict is against KT recalibrated in the same way."
    )
ratings_line = st.container()
show.quiet(*result.split.notes)


def calibration() -> None:
    show.text("A model on the dotted line is right as often as it says.")
    show.chart(charts.calibration(result), "calibration")


show.tabs(
    "compare_tabs",
    {
        "For whom": lambda: groups.for_whom(visit, result),
        "Tests and folds": lambda: groups.by_fold(visit, result),
        "Calibration": calibration,
        "Ratings": lambda: ratings.section(visit),
        "More models": lambda: leaderboard.section(visit),
        "Downloads": lambda: downloads.results(visit),
    },
)
with ratings_line:  # last, so that the rest is drawn without waiting for it
    ratings.line(visit)
