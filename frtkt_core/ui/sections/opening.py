"""Opening a log or a project, and what to do when that fails."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from frtkt_core.errors import Choice, Question, quoted
from frtkt_core.reading import ReadOptions, Upload
from frtkt_core.ui import controls, questions, show
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.files import Files, name_of
from frtkt_core.workspace.project import is_project, open_project
from frtkt_core.workspace.work import Work

UPLOAD = "Upload a log, a mark book or a project. It stays on this machine."


def uploader(visit: Visit, key: str, label: str = UPLOAD) -> None:
    """The uploader that opens a log or a project."""

    def take(*uploads: Upload) -> None:
        if len(uploads) == 1 and is_project(uploads[0]):
            project = open_project(uploads[0])
            visit.read(project.files, partial(Work.with_project, project=project))
        elif visit.work.waiting or any(each not in visit.work.files.sources for each in uploads):
            replace_log(visit, Files(uploads, (), visit.work.next_options))
        else:
            visit.dismiss()
            visit.message = (
                "That is already in this log, so nothing has changed. To start again with it, "
                "close this log first."
            )

    controls.uploader(
        label,
        key,
        take,
        several=True,
        help="A log needs a student and a result for each answer, and a response time for FRT. The "
        "manual says how to open a file above 1 GB.",
    )


def replace_log(visit: Visit, files: Files) -> None:
    """Open another log or, with no files, the demo."""
    work = visit.work
    beside = {
        "test log": work.files.test,
        "side tables": work.files.joined,
        "scores": work.scores.source,
    }
    old = " and its ".join([name_of(visit.data.log, hide_names=True), *filter(beside.get, beside)])
    what = f"Replaced {old}" if files.sources else f"Closed {old}"
    visit.read(files, partial(Work.with_log, what="Opened a log" if work.is_demo else what))


def undo(visit: Visit) -> None:
    """The Undo button, with the change that it would take back."""
    if what := visit.to_undo:
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            controls.button("Undo", visit.undo, icon=":material/undo:")
            show.quiet(show.discreet(f"Takes back: {what}."))


def this_log(visit: Visit, beside_uploader: Callable[[], None]) -> None:
    """The controls that add to the open log, replace it and close it, or drop files that failed."""

    def add(*uploads: Upload) -> None:
        names = quoted((each.name for each in uploads), 3)
        visit.read_again(visit.data.with_more(uploads), f"Added {names}")

    # Other files get a new popover, which is closed, and so hides no question about them.
    number = (visit.pending or visit.work.files).number
    if not visit.work.is_demo:
        with controls.popover("Add to this log", key=f"add to {number}"):
            controls.uploader("More answers, such as next week's", "more_files", add, several=True)
    with controls.popover("Open another", key=f"in place of {number}"):
        uploader(visit, "log_files", "Upload a log or a project in place of this")
        beside_uploader()
    if visit.read_error:
        controls.button("Cancel", visit.dismiss)
    else:
        controls.button("Close this log", replace_log, visit, Files())


def invitation(visit: Visit) -> None:
    """On the demo, a button that asks for a log of their own."""
    if visit.work.is_demo:
        with st.container(horizontal=True, vertical_alignment="center"):
            with controls.popover("Upload your own log", icon=":material/upload:", type="primary"):
                uploader(visit, "first_files")
            show.quiet("This is a simulated school. Your own log stays on this machine.")


def state(visit: Visit) -> None:
    """Say why the pending files were not read, and offer what could put that right."""
    work, pending = visit.work, visit.pending
    if work.waiting:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.quiet("The next upload will be read with the loaded settings.")
            controls.button("Do without them", _do_without, visit)
    if pending is None or visit.read_error is None:
        return

    def answer(*choices: Choice) -> None:
        visit.correct(pending.answered(*choices), "Answered the questions")

    def join(*sides: Upload) -> None:
        visit.correct(pending.with_side_tables(sides), "Joined a side table")

    still = f"The other pages still show: {visit.name_of(visit.data.log)}."
    if isinstance(visit.read_error, Question):
        questions.ask(visit.read_error, f"log {pending.number}", answer, still)
    else:
        show.fault(visit.read_error, still)
    if visit.read_error.side_table_helps:
        controls.uploader("Join a side table", "needed_side", join, several=True)


def _do_without(visit: Visit) -> None:
    """A new log that failed under the loaded settings is read again without them."""
    pending = visit.pending
    visit.dismiss()
    if pending and pending.sources != visit.work.files.sources:
        replace_log(visit, replace(pending, options=ReadOptions()))
