"""The cuts as handles on the fine curve. The browser only looks up what Python has sent ahead."""

from dataclasses import replace

import streamlit as st

from frtkt_core.charts.style import bin_colours
from frtkt_core.evidence.bins import DEFAULT_CUTS, cut_at
from frtkt_core.report import tables
from frtkt_core.study import Comparison, summaries
from frtkt_core.study.cut_moves import CutMoves, edges_for
from frtkt_core.ui import controls
from frtkt_core.ui.visit import Visit

KEY = "cuts"


def draw(visit: Visit, result: Comparison) -> None:
    """The curve with its cuts, the error along the cut in hand, and the figures beside them."""
    settings, split, state = result.settings, result.split, st.session_state
    any_cuts = replace(settings, cuts=DEFAULT_CUTS, after_looking=False)
    moves, curve = visit.result(
        "moves of cuts",
        (any_cuts, edges_for(settings.cuts)),
        lambda _: (CutMoves.count(split, settings), summaries.rank_curve(split.whole, settings)),
        "Counting",
    )

    def moved() -> None:
        if sent := state[KEY]["moved"]:
            state["cuts seen"] = sent["number"]
            cuts = list(sent["cuts"])
            if typed := sent.get("sd"):
                cuts[typed[0]] = cut_at(typed[1])
            visit.set("study.cuts", sorted(cuts))

    data = {
        "cuts": settings.cuts,
        "seen": state.get("cuts seen", 0),
        "bySd": settings.scale == "sd",
        "colours": bin_colours(len(settings.cuts) + 1),
        "curve": curve[["rank", "observed", "low", "high"]].ffill(axis=1).to_numpy().tolist(),
        "moves": [moves.of_cut(settings, number) for number in range(len(settings.cuts))],
        "exact": tables.at_a_glance(result).iloc[0].to_dict(),
    }
    controls.component(KEY, key=KEY, data=data, on_moved_change=controls.callback(KEY, moved))
    controls.explain_refusal(KEY)
