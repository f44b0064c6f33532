"""How knowledge tracing is fitted, with the error that results, and every setting tried."""

from dataclasses import replace

import streamlit as st

from frtkt_core.bkt import BktSettings
from frtkt_core.report import tables
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import groups
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.trials import trials_table

_FITS = {"Default": BktSettings(), "The paper's": BktSettings.paper()}
_OF_A_FIT = ("max_guess", "max_slip", "shrinkage")
_NUMBERS = {
    "max_guess": ("Highest guess", 0.01, "At 1 there is no bound."),
    "max_slip": ("Highest slip", 0.01, "At 1 there is no bound."),
    "shrinkage": ("Shrinkage", 5.0, "Pseudo-answers that pull each skill toward all skills."),
    "extra_starts": ("Extra starts", 1, "Random starting points. The best fit is kept."),
    "max_iterations": ("Most iterations", 100, "A skill that needs more is flagged."),
}


def section(visit: Visit, announce: show.Announce) -> None:
    """The Fit settings tab."""
    _controls(visit)
    result = visit.comparison()
    announce(
        f"With these settings, KT has a held-out RMSE of {result.models['kt'].rmse:.4f}.",
        "They hold on every page. Lower is better, but the lowest of many tries flatters itself.",
    )
    _tried(visit)


def _controls(visit: Visit) -> None:
    bkt = visit.setup.study.bkt
    fits = {
        name: replace(bkt, **{n: getattr(each, n) for n in _OF_A_FIT})
        for name, each in _FITS.items()
    }
    columns = ["problem"] * visit.data.log.has("problem") + groups.columns_of(visit)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        controls.bound(
            st.segmented_control,
            "Fit",
            "fit",
            next((name for name, each in fits.items() if each == bkt), None),
            lambda name: visit.set("study.bkt", fits.get(name, bkt)),
            options=list(fits),
        )
        controls.column(
            "Guess and slip differ by",
            "study.bkt.guess_slip_by",
            columns,
            placeholder="Only the skill",
        )
        controls.setting(
            st.toggle, "With forgetting", "study.bkt.forget", help="A known skill can be lost."
        )
    with st.container(horizontal=True):
        for name, (label, step, about) in _NUMBERS.items():
            controls.setting(
                st.number_input, label, f"study.bkt.{name}", step=step, help=about, width=150
            )


def _tried(visit: Visit) -> None:
    data, now = visit.data, visit.setup.study
    for each in visit.work.tried:
        if each.kt is None and each.is_of(data, each.settings):
            visit.compare("tried", visit.judged(each.settings), "Comparing")
    trials = visit.work.tried
    rows = trials_table(trials).assign(in_use=[each.is_of(data, now) for each in trials])
    show.title("Settings tried, on any page")
    show.table(tables.tried(rows, [each.is_scored_as(data, now) for each in trials]))
    if "reading" in rows:
        show.quiet("A new reading begins when the answers change. Restore changes only settings.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {at: f"{at + 1}: {words}" for at, words in enumerate(rows["settings"])}
        at = controls.choice("Go back to", list(names), "restore", format_func=names.get)
        others = {name: getattr(now, name) for name in ("models", "by", "after_looking")}
        controls.button("Restore", visit.set, "study", replace(trials[at].settings, **others))
        show.download("This list", "settings-tried.csv", lambda: rows)
