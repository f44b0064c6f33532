"""How the files are read, on the user's own sheets, where any decision can be changed."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from frtkt_core.reading import Upload
from frtkt_core.reading.edits import Edit
from frtkt_core.reading.excerpts import MOST_SHOWN, Excerpt
from frtkt_core.report.reading import counts_of
from frtkt_core.report.sheet_view import Control
from frtkt_core.ui import controls, sheet, show
from frtkt_core.ui.sections import reading_options
from frtkt_core.ui.visit import Visit

MOST_PROBLEMS = 600
TOPICS = "Topics of the problems"


def section(visit: Visit) -> None:
    """The Your sheet tab: of the files that failed if any did, and otherwise of those in use."""
    files, proposal = visit.pending or visit.data.files, visit.proposal
    if visit.hide_names:
        show.quiet("Your sheet holds students' names. Turn off Hide names to see it.")
        _side_tables(visit)
        return
    # A table with a question comes first, and then the latest, which is the one just added.
    tables = [*proposal.tables.values()][:MOST_SHOWN][::-1]
    tables.sort(key=lambda each: (each.plan.is_settled, each.plan.shape == "side"))
    if tables:
        names = [each.name for each in tables]
        name = names[0]
        if len(names) > 1:
            name = controls.choice("Table", names, "table", width=320, label_visibility="collapsed")

        def take(edits: list[Edit], what: str) -> None:
            visit.correct(replace(files, options=files.options.edited(*edits)), what)

        table = proposal.tables[name]
        sheet.draw(table, "sheet", take, {TOPICS: _topics(visit, table)}, [TOPICS])
    with st.container(horizontal=True, vertical_alignment="center"):
        with controls.popover("Options for the whole log"):
            reading_options.form(visit, files, proposal)
        _side_tables(visit)
        if tables and not visit.pending:
            show.text(*(counts_of(log, name) for log in visit.data.logs))


def _side_tables(visit: Visit) -> None:
    if visit.data.files.sources:
        with controls.popover("Side tables"):
            _choose_side_tables(visit)


def offer(visit: Visit) -> None:
    """Offer to read a new file as the one before it was, if they are alike."""
    files, earlier = visit.pending or visit.data.files, visit.earlier_reading
    if earlier and (alike := files.read_as(earlier, visit.proposal)):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(
                "This has the same columns as the log before, which you corrected.", kind="notice"
            )
            controls.button("Read it the same way", visit.correct, alike, "Read it the same way")


def _topics(visit: Visit, table: Excerpt) -> list[Control]:
    """A box for each problem's skill. A mark book has them in its sheet."""
    answers, said = visit.data.log.answers, visit.data.proposal.whole_log.topics
    few = len(answers["problem"].cat.categories) <= MOST_PROBLEMS
    if visit.pending or not few or not (table.plan.shape == "answers" or said):
        return []
    pairs = answers[["problem", "skill"]].dropna().drop_duplicates("problem").to_numpy()
    return [
        Control(name, ("topics", name), said.get(name, ""), placeholder=skill)
        for name, skill in pairs
    ]


def _choose_side_tables(visit: Visit) -> None:
    """The controls that join a side table to the open log, and remove one."""
    files = visit.data.files
    show.quiet(
        "A table of problems can give each its skill or its answer key. A table of students can "
        "give each a class, or a group to compare. Your sheet shows each table, and the Audit says "
        "what matched."
    )

    def join(*sides: Upload) -> None:
        visit.read_again(files.with_side_tables(sides), "Joined a side table")

    def remove(number: int) -> None:
        visit.read_again(files.without_side_table(number), "Removed a side table")

    controls.uploader("Join a side table", "side_files", join, several=True)
    for number, side in enumerate(files.joined):
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.button("Remove", remove, number, key=f"side {number}")
            show.text(side.name if isinstance(side, Upload) else Path(side).name)
