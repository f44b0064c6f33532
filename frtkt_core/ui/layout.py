"""What surrounds every page: the style, the sidebar, files being read, and faults."""

from dataclasses import replace
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from frtkt_core.errors import InputError, counted
from frtkt_core.models.settings import Settings
from frtkt_core.ui import cleanup, controls, show
from frtkt_core.ui.visit import HIDE_NAMES, Visit, current


def run(page: StreamlitPage) -> None:
    st.set_page_config(f"{page.title} · frtkt")
    for sheet in ("ui/style.css", "report/class_grid.css"):
        st.html(Path(__file__).parents[1] / sheet)
    visit = current()
    visit.mark = ""
    _mark_address(visit)
    with st.container():
        _finish_reading(visit)
        if visit.refusal:
            show.fault(visit.refusal)
            visit.refusal = None
    with st.sidebar:
        _sidebar(visit)
    try:
        page.run()
    except InputError as error:
        show.finding(page.title, "This page cannot be shown for this log and these settings.")
        show.fault(error)
        st.page_link("pages/data.py", label="Go to the Data page", icon=":material/table:")


def _mark_address(visit: Visit) -> None:
    if visit.hide_names and HIDE_NAMES not in st.query_params:
        st.query_params[HIDE_NAMES] = "on"
    elif not visit.hide_names and HIDE_NAMES in st.query_params:
        del st.query_params[HIDE_NAMES]


def _finish_reading(visit: Visit) -> None:
    files = visit.wanted
    if files and not visit.trouble:
        try:
            data = visit.jobs.result("read", files, files.read, "Reading")
        except InputError as error:
            visit.trouble = error
        else:
            visit.adopt(data)
            cleanup.release_memory()


def _sidebar(visit: Visit) -> None:
    data, log = visit.data, visit.data.log
    sizes = {"answer": log, "student": log.students, "skill": log.skills}
    show.title(visit.name_of(log) + " (simulated)" * log.simulated)
    show.quiet(
        ", ".join(counted(len(each), noun) for noun, each in sizes.items()),
        *([f"Tested on {visit.name_of(data.test)}"] if data.test else []),
        *([f"Saved model: {visit.loaded_model[0]}"] if visit.loaded_model else []),
    )
    show.quiet(f"Settings: {visit.settings.describe(data.test is not None)}")
    if visit.trouble:
        show.text("New files were not loaded. See the Data page.", kind="notice")
    controls.bound(
        st.toggle,
        "Hide names",
        "hide_names",
        visit.hide_names,
        lambda on: setattr(visit, "hide_names", on),
        help="Numbers replace students' names, on every page and in every download.",
    )
    if replace(visit.setup.study, models=(), by=()) != Settings():
        controls.button(
            "Reset settings",
            visit.set,
            "study",
            replace(Settings(), models=visit.setup.study.models),
        )
