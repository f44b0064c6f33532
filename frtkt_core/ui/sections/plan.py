"""How the files are read, on the user's own sheets, where any decision can be changed."""

from dataclasses import replace

import streamlit as st

from frtkt_core.reading.edits import PlanEditor, as_before
from frtkt_core.reading.excerpts import MOST_SHOWN, Excerpt, Proposal
from frtkt_core.report.reading import counts_of
from frtkt_core.report.sheet_view import sheet_view
from frtkt_core.ui import controls, sheet, show
from frtkt_core.ui.sections import reading_options, side_tables
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.files import Files

MOST_PROBLEMS = 600


def section(visit: Visit) -> None:
    """The Your sheet tab: of the files that failed if any did, and otherwise of those in use."""
    files = visit.pending or visit.data.files
    if visit.hide_names:
        show.quiet("Your sheet holds students' names. Turn off Hide names to see it.")
        return _side_tables(visit)
    proposal = _proposal(visit)
    tables = list(proposal.tables.values())[:MOST_SHOWN]
    tables.sort(key=lambda each: (each.plan.is_settled, each.plan.shape == "side"))
    with st.container(horizontal=True, vertical_alignment="center"):
        names = [each.name for each in tables]
        name = (
            controls.choice("Table", names, "table", width=320, label_visibility="collapsed")
            if names[1:]
            else None
        )
        with controls.popover("Options for the whole log"):
            reading_options.form(visit, files, proposal)
        _side_tables(visit)
        if tables and not visit.pending:
            show.text(*(counts_of(log, name or names[0]) for log in visit.data.logs))
    if tables:
        _table(visit, files, proposal, proposal.tables[name or names[0]])
    return None


def _side_tables(visit: Visit) -> None:
    if visit.data.files.sources:
        with controls.popover("Side tables"):
            side_tables.choose(visit)


def offer(visit: Visit) -> None:
    """Offer to read a new file as the one before it was, if they are alike."""
    files = visit.pending or visit.data.files
    earlier = visit.earlier_reading
    if (
        earlier
        and not files.options.plan.tables
        and (options := as_before(earlier, _proposal(visit)))
    ):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(
                "This has the same columns as the log before, which you corrected.", kind="notice"
            )
            controls.button("Read it the same way", visit.correct, replace(files, options=options))


def _proposal(visit: Visit) -> Proposal:
    if not visit.pending:
        return visit.data.proposal
    return (visit.read_error and visit.read_error.proposal) or Proposal()


def _table(visit: Visit, files: Files, proposal: Proposal, table: Excerpt) -> None:
    def take(edits: list[sheet.Edit]) -> None:
        editor = PlanEditor(files.options, proposal, table.name)
        for action, *arguments in edits:
            _apply(editor, action, *arguments)
        visit.correct(replace(files, options=editor.options))

    view = sheet_view(table, sheet.window(len(table.plan.columns)), _topics(visit, table))
    sheet.draw(view, "sheet", take)


def _apply(editor: PlanEditor, action: str, *arguments: object) -> None:
    match action, arguments:
        case "row", (number, label, role):
            arguments = number, role, label
        case "value", (_, "mark"):
            action, arguments = "as_a_mark", arguments[:1]
        case "value", (text, meaning):
            arguments = text, None if meaning == "skip" else float(str(meaning))
    getattr(editor, action)(*arguments)


def _topics(visit: Visit, table: Excerpt) -> dict[str, tuple[str, str]]:
    """Each problem's skill, and any that the user gave it. A mark book has them in its sheet."""
    answers, said = visit.data.log.answers, visit.data.files.options.topics
    few = len(answers["problem"].cat.categories) <= MOST_PROBLEMS
    if visit.pending or not few or not (table.plan.shape == "answers" or said):
        return {}
    pairs = answers[["problem", "skill"]].dropna().drop_duplicates("problem").to_numpy()
    return {problem: (skill, said.get(problem, "")) for problem, skill in pairs}
