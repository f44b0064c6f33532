"""Opening a log or a project, and what to do when that fails."""

from dataclasses import replace

import streamlit as st

from frtkt_core.errors import Question
from frtkt_core.logs import ReadOptions, Upload
from frtkt_core.saved import Setup
from frtkt_core.ui import controls, questions, show
from frtkt_core.ui.sections import topics
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.files import Files
from frtkt_core.workspace.project import is_project, open_project


def uploader(visit: Visit, key: str, adding: bool = False) -> None:
    def take(*uploads: Upload) -> None:
        files, loaded = visit.work.files, visit.loading
        if len(uploads) == 1 and is_project(uploads[0]):
            project = open_project(uploads[0])
            visit.read(project.files, project)
        elif adding:
            visit.read(replace(files, sources=(*files.sources, *uploads)))
        elif isinstance(loaded, Setup):  # they did not suit the open log, and may suit this one
            visit.read(Files(uploads, (), loaded.reading), loaded)
        else:
            visit.read(Files(uploads, (), visit.work.next_options))

    controls.uploader(
        "Upload a log, a mark book or a project. It stays on this machine.",
        key,
        take,
        several=True,
        help="A log needs a student and a result for each answer, and a response time for FRT. The "
        "manual says how to open a file above 1 GB.",
    )


def invitation(visit: Visit) -> None:
    if visit.work.is_demo:
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.popover("Upload your own log", icon=":material/upload:", type="primary"):
                uploader(visit, "first_files")
            show.quiet("This is a simulated school. Your own log stays on this machine.")


def state(visit: Visit) -> None:
    work, wanted = visit.work, visit.wanted
    settings = isinstance(visit.loading, Setup) or work.next_options != ReadOptions()
    if settings:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.quiet(
                "The next upload will be read with the columns and options of the loaded settings."
            )
            controls.button("Do without them", _do_without, visit)
    if wanted and visit.trouble:
        still = f"Still showing: {visit.name_of(visit.data.log)}."
        if isinstance(visit.trouble, Question):
            questions.ask(
                visit.trouble,
                f"log {wanted.number}",
                lambda *each: visit.read(wanted.answered(*each)),
                still,
            )
        else:
            show.fault(visit.trouble, still)
        if topics.could_help(visit.trouble):
            topics.side_table_uploader(visit, wanted, "needed_side")
        controls.button("Dismiss", visit.dismiss)
    elif work.replaced:
        name, old = work.replaced
        also = [
            what
            for what, had in (("its test log", old.files.test), ("its scores", old.scores))
            if had
        ]
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.button("Undo", visit.read, old.files, old, icon=":material/undo:")
            show.quiet(f"This log replaced {' and '.join([name, *also])}.")


def _do_without(visit: Visit) -> None:
    """A new log that failed under the loaded settings is read again without them."""
    wanted = visit.wanted
    visit.dismiss()
    if wanted and wanted.sources != visit.work.files.sources:
        visit.read(replace(wanted, options=ReadOptions()))
