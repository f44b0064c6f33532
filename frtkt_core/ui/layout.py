"""What surrounds every page: the style, the sidebar, files being read, and faults."""

from pathlib import Path

import streamlit as st

from frtkt_core.errors import InputError, counted
from frtkt_core.progress import Progress
from frtkt_core.ui import controls, show
from frtkt_core.ui.host import cleanup, sessions
from frtkt_core.ui.visit import HIDE_NAMES, Visit, current
from frtkt_core.workspace.files import LoadedLogs
from frtkt_core.workspace.work import RESET


def run(page: st.Page) -> None:
    """Draw a page, with all that surrounds it."""
    st.set_page_config(f"{page.title} · frtkt")
    for sheet in ("ui/style.css", "report/class_grid.css"):
        st.html(Path(__file__).parents[1] / sheet)
    visit = current()
    visit.caveat, visit.links = "", 0
    _mark_address(visit)
    with st.container():
        if _finish_reading(visit) and page.url_path != "data":
            st.switch_page("pages/data.py")  # which says what was read, or asks
        unexplained = st.container()
        if visit.message:
            with st.container(horizontal=True, vertical_alignment="center"):
                show.text(show.discreet(visit.message), kind="notice")
                controls.button("OK", setattr, visit, "message", "")
    with st.sidebar:
        _sidebar(visit)
    try:
        page.run()
    except InputError as error:
        show.finding(page.title, "This page cannot be shown for this log and these settings.")
        show.fault(error)
        show.columns_link()
    for control in list(visit.refusals):  # which is no longer on the page
        with unexplained:
            controls.explain_refusal(control)


def _mark_address(visit: Visit) -> None:
    if visit.hide_names and HIDE_NAMES not in st.query_params:
        st.query_params[HIDE_NAMES] = "on"
    elif not visit.hide_names and HIDE_NAMES in st.query_params:
        del st.query_params[HIDE_NAMES]


def _finish_reading(visit: Visit) -> bool:
    """Read any pending files. Returns whether they are another log than the open one."""
    reading = visit.reading
    if not reading or reading.error:
        return False
    files = reading.files
    another = files.sources != visit.work.files.sources
    if another:
        visit.view.open_tabs["data"] = "Your sheet"

    def read(tell: Progress) -> LoadedLogs:
        return files.read(lambda share, text: tell(share, "Reading" if visit.hide_names else text))

    try:
        visit.adopt(visit.jobs.result("read", files, read, "Reading"))
    except InputError as error:
        reading.error = error
    else:
        cleanup.release_memory()
    return another


def _forget(visit: Visit) -> None:
    visit.forget()
    visit.message = "Your data has been dropped from the server."
    sessions.forget_tab()


def _sidebar(visit: Visit) -> None:
    data, log = visit.data, visit.data.log
    sizes = {"answer": log, "student": log.students, "skill": log.skills}
    show.title(visit.name_of(log) + (" (simulated)" if log.simulated else ""))
    show.quiet(
        ", ".join(counted(len(each), noun) for noun, each in sizes.items()),
        *([f"Tested on {visit.name_of(data.test)}"] if data.test else []),
        *([f"Saved model: {visit.work.model.file.name}"] if visit.work.model else []),
    )
    changed = visit.work.with_default_settings().setup != visit.setup
    if changed or log.has("response_time"):
        by = visit.setup.study.by
        show.quiet(
            f"Settings: {data.describe(visit.settings)}",
            f"Results by: {', '.join(by)}" if by else "",
        )
    if visit.read_error:
        show.text("New files were not loaded.", kind="notice")
        show.tab_link("See why", "Your sheet")
    if visit.setup.test_log:
        show.text(
            "These settings were used with a test log, which is not loaded. Results use folds.",
            kind="notice",
        )
        show.tab_link("Add the test log", "Study design")
    controls.bound(
        st.toggle,
        "Hide names",
        "hide_names",
        visit.hide_names,
        lambda on: setattr(visit, "hide_names", on),
        help="Numbers replace students' names, on every page and in every download.",
    )
    if changed:
        controls.button("Reset settings", lambda: visit.take(visit.work.reset()))
    elif visit.to_undo == RESET:
        controls.button("Undo the reset", visit.undo, icon=":material/undo:")
    if visit.work.steps or visit.work.kept or visit.pending or not visit.work.is_demo:
        hours = sessions.tabs().retention.hours
        kept = f"this tab's work is kept in memory for up to {hours:g} hours after you leave"
        controls.button("Forget my data", _forget, visit, help=f"Otherwise {kept}.")
