"""Does response time improve knowledge tracing on this log, and is that reliable?"""

import streamlit as st

from frtkt_core.study.overview import Overview
from frtkt_core.study.wording import EXPLORATORY
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import (
    across,
    downloads,
    groups,
    is_it_real,
    leaderboard,
    opening,
    overview,
)
from frtkt_core.ui.visit import current

visit = current()
result = visit.comparison()

question = "does the time that a student takes help to predict their next answer?"
if not result.timed:
    question = "how well can a student's next answer be predicted?"
show.finding(f"Compare models: {question}", result.headline, result.detail)
if result.exploratory:
    with st.container(horizontal=True, vertical_alignment="center"):
        show.text(EXPLORATORY, kind="notice")
        if result.timed and st.button("Find the best cuts"):
            visit.view.open_tabs["response_time"] = "Best cuts"
            st.switch_page("pages/response_time.py")

left, right = st.columns(2, gap="large")
stronger = (right if result.timed else left).empty()
with left if result.timed else right:
    if result.timed:
        overview.paper_models(result)
    else:
        overview.without_times()
ready = visit.has_result("ratings", result)
with stronger.container():
    overview.stronger_models(Overview(overview.with_ratings(visit, result) if ready else result))
show.quiet(f"{result.tested_on} FRT is first response time.", *result.split.notes)
opening.invitation(visit)

sections = {
    "Is it real?": is_it_real.section,
    "For whom": groups.for_whom,
    "More models": leaderboard.section,
    "Across logs": across.section,
    "Downloads": downloads.results,
}
controls.tabs("compare", sections, visit, result)
if not ready:  # last, so that the rest is drawn without waiting for the ratings
    whole = Overview(overview.with_ratings(visit, result))
    with stronger.container():
        overview.stronger_models(whole)
