"""The Study design tab: which students take part, and which answers the models are tested on."""

from dataclasses import replace

import streamlit as st

from frtkt_core.models.settings import USUAL_FORWARD
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import groups
from frtkt_core.ui.visit import Visit


def section(visit: Visit) -> None:
    """The protocol, the minimum counts, and the folds or a test log."""
    study, data, files = visit.setup.study, visit.data, visit.data.files
    controls.bound(
        st.toggle,
        "Use the paper's protocol",
        "paper",
        study.follows_paper,
        lambda on: visit.set("study", study.with_paper_protocol(on)),
    )
    show.quiet(
        "It keeps students with at least 20 answers, then skills with at least 50 students, and "
        "fits without bounds or shrinkage. It would discard a whole class of 25."
    )
    if not data.test:
        _held_out(visit)
    with st.container(horizontal=True):
        look = {"step": 1, "width": 200}
        controls.setting(st.number_input, "Fewest answers a student", "study.min_answers", **look)
        controls.setting(st.number_input, "Fewest students a skill", "study.min_students", **look)
    if data.test:
        controls.button(
            "Stop using the test log",
            lambda: visit.read_again(files.without_test_log(), "Stopped using the test log"),
        )
    elif not visit.work.is_demo:
        controls.uploader(
            "Or test on a separate log, of other students or of later days",
            "test_files",
            lambda *test: visit.read_again(replace(files, test=test), "Added a test log"),
            several=True,
        )


def _held_out(visit: Visit) -> None:
    study = visit.setup.study
    controls.bound(
        st.segmented_control,
        "Test the models on",
        "held out",
        "Later answers" if study.forward else "Other students",
        lambda way: visit.set("study.forward", USUAL_FORWARD if way == "Later answers" else None),
        options=["Other students", "Later answers"],
        required=True,
    )
    if study.forward:
        controls.setting(
            st.slider,
            "Fit to the earliest",
            "study.forward",
            min_value=min(study.forward, 0.1),
            max_value=max(study.forward, 0.9),
            step=0.05,
            format="percent",
            width=340,
        )
        show.quiet(*visit.study.split(visit.settings).notes[-1:])
        return
    with st.container(horizontal=True):
        about = "Students are dealt into this many groups, and each is held out in turn."
        controls.setting(st.number_input, "Folds", "study.folds", step=1, help=about, width=160)
        controls.setting(
            st.number_input, "Seed", "study.seed", step=1, help="Decides the folds.", width=160
        )
        about = "Keeps students of one class or school in one fold, so that models face a new one."
        look = {"placeholder": "Only each student", "help": about}
        controls.column("Keep together", "study.folds_by", groups.columns_of(visit), **look)
