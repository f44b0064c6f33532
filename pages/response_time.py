"""Where do the bins fall, what does each predict, and what happens when I move them?"""

from collections.abc import Callable

import streamlit as st

from frtkt_core.errors import InputError
from frtkt_core.evidence.bins import DEFAULT_CUTS, MOST_CUTS, add_cut, remove_cut
from frtkt_core.study import summaries
from frtkt_core.study.wording import EXPLORATORY
from frtkt_core.ui import controls, show
from frtkt_core.ui import cuts as handles
from frtkt_core.ui.sections import cut_search, times
from frtkt_core.ui.visit import current

visit = current()
result = visit.comparison()
settings, cuts = result.settings, result.settings.cuts
timing, cells = visit.result(
    "cells", settings, lambda _: (result.timing, result.time_cells), "Counting"
)
if not (timing and result.verdict):
    raise InputError(result.unavailable.get("frt", "No training answer has a response time."))

show.finding(
    "Response time: what does the time on one answer say about the next?",
    summaries.table_sentence(cells, timing.fallback, settings),
    "The grey curve is the share of next answers that are right. Drag a cut to where it turns.",
)


def change_cuts(change: Callable[..., tuple[float, ...]], *arguments: float) -> None:
    """From the cuts in force, which a quick second click finds changed since the page was drawn."""
    visit.set("study.cuts", change(visit.settings.cuts, *arguments))


handles.draw(visit, result)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.button("Add a cut", change_cuts, add_cut, disabled=len(cuts) == MOST_CUTS)
    # Other cuts get a new popover, which is closed, and so puts no other cut under the pointer.
    with controls.popover("Remove", disabled=len(cuts) == 1, key=f"remove from {cuts}"):
        for cut in cuts:
            controls.button(f"{cut:g}%", change_cuts, remove_cut, cut, key=f"remove {cut}")
    controls.button("5/50/95", visit.set, "study.cuts", DEFAULT_CUTS, help="The paper's cuts.")
    controls.switch(
        "Previous answer on", "study.previous", {"any": "Any skill", "skill": "The same skill"}
    )
    controls.switch(
        "Cut by",
        "study.scale",
        {"percentile": "Percentiles", "sd": "Standard deviations"},
        help="A percentile is the share of answers to the same problem that are faster. Standard "
        "deviations are of log time, placed where a normal curve has each percentile.",
    )
with st.container():  # always there, so that the tabs below keep their place
    show.text(EXPLORATORY * result.exploratory, kind="notice")

sections = {
    "Times": times.distribution,
    "Best cuts": cut_search.section,
    "Time in other models": times.other_models,
}
controls.tabs("response_time", sections, visit)
