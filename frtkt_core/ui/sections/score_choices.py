"""The scores file, and what its columns mean."""

from dataclasses import fields, replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from frtkt_core.errors import Choice, InputError, Question, require
from frtkt_core.log.names import loosely
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.proficiency.matching import RULES
from frtkt_core.proficiency.scores import edited, scores_plan
from frtkt_core.proficiency.settings import IdRule
from frtkt_core.reading.edits import Edit
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats.table import Table
from frtkt_core.report.sheet_view import Control
from frtkt_core.ui import controls, questions, sheet, show
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.scores_file import described
from frtkt_core.workspace.work import Work


def upload(visit: Visit) -> None:
    """The uploader for a file of scores."""
    controls.uploader(
        "Upload scores: a row a student, with their id and score",
        "scores_file",
        partial(visit.change, Work.with_scores),
    )


def remove(visit: Visit) -> None:
    """The button that removes uploaded scores."""
    if visit.work.scores.source:
        label = "Use the demo's scores" if visit.work.is_demo else "Remove these scores"
        controls.button(label, visit.change, Work.with_scores, None)


def in_force(visit: Visit) -> None:
    """Show the settings that no box on the page shows, with a way to clear them."""
    settings = visit.setup.scores
    shown = ("test", "later", "student", "sheet") if visit.work.scores_in_use is not None else ()
    plain = ScoreSettings(**{name: getattr(settings, name) for name in (*shown, "margin")})
    if hidden := [each for each in described(settings) if each not in described(plain)]:
        lead = "Also in force" if shown else "Loaded for the scores that you upload"
        with st.container(horizontal=True, vertical_alignment="center"):
            show.quiet(show.discreet(f"{lead}: {'; '.join(hidden)}."))
            controls.button("Clear these", visit.set, "scores", plain, type="tertiary")


def fault(visit: Visit, error: InputError) -> None:
    """Say why the scores cannot be used, or ask the question that they raise."""

    def take(choice: Choice) -> None:
        if set(choice) <= {each.name for each in fields(ScoreSettings)}:
            visit.set("scores", replace(visit.setup.scores, **choice))
        else:  # about the log's dates
            visit.read_again(visit.data.files.answered(choice), "Said how to read the dates")

    if isinstance(error, Question):
        questions.ask(error, "scores_answer", take)
    else:
        show.fault(error)
    if visit.setup.scores.sheet:
        controls.button("Choose another sheet", visit.set, "scores.sheet", None)


def own_sheet(visit: Visit, table: Table) -> None:
    """An uploaded file of scores as a sheet to correct. It is drawn only once it is opened."""

    settings = visit.setup.scores
    plan = scores_plan(table, settings)

    def take(edits: list[Edit], _what: str) -> None:
        visit.set("scores", edited(table, visit.setup.scores, edits))

    if visit.work.scores.source and not visit.hide_names:
        box = st.expander(
            "Your sheet of scores", not plan.having("test"), key="scores_sheet", on_change="rerun"
        )
        if box.open:
            proposal = Proposal()
            proposal.note(table, plan, table.name)
            about = "For a test with grades. List them from the lowest, with commas between."
            grades = Control(
                "Order of grades", ("grades", ""), ", ".join(settings.grades), about=about
            )
            with box:
                sheet.draw(
                    proposal.tables[table.name],
                    "scores sheet",
                    take,
                    {"What the scores mean": [grades]},
                )


def columns(visit: Visit, table: Table) -> None:
    """The boxes that say what to predict, and how."""
    settings = visit.setup.scores
    plan = scores_plan(table, settings)
    header = list(dict.fromkeys(filter(None, table.header)))

    students = set(map(loosely, visit.data.log.students.tolist() if visit.hide_names else ()))
    require(
        students.isdisjoint(map(loosely, header)),
        "A header of the scores is a student's name. Give a row a student, under a row that names "
        "the columns.",
    )

    def named(role: str) -> list[str]:
        return list(dict.fromkeys(table.header[at] for at in plan.having(role)))

    def field(widget: Any, label: str, name: str, now: Any, **more: Any) -> None:
        path = f"scores.{name}"
        key = f"{path} {visit.work.scores.number}"
        controls.bound(widget, label, key, now, partial(visit.set, path), **more)

    def one(label: str, name: str, found: list[str], **more: Any) -> None:
        now = found[0] if len(found) == 1 else None
        field(st.selectbox, label, name, now, options=header, index=None, **more)

    one("Test", "test", named("test"), help="The score to predict.")
    one(
        "Later test",
        "later",
        named("later"),
        placeholder="None",
        help="A later year's score.",
    )
    one(
        "Student id",
        "student",
        named("student"),
    )
    with controls.popover("Date, maximum and more"):
        dates = {"min_value": "1990-01-01", "max_value": "2099-12-31", "format": "YYYY-MM-DD"}
        with st.container(horizontal=True, width=520):
            field(
                st.date_input,
                "Test date",
                "until",
                settings.until,
                value=None,
                help="Only answers before this day count.",
                **dates,
            )
            field(
                st.number_input,
                "Maximum score",
                "maximum",
                settings.maximum,
                value=None,
                step=1.0,
                format="%g",
            )
            field(
                st.number_input,
                "Margin",
                "margin",
                settings.margin,
                step=0.01,
                help="How far the tutor's r may be below the test's, and still be as good.",
            )
        codes = sorted({"-999", "-1", "0", "999", *settings.missing})
        field(
            st.multiselect,
            "Codes for no score",
            "missing",
            list(settings.missing),
            options=codes,
            accept_new_options=True,
        )
        for name, label in (
            ("strands", "A later test's strands"),
            ("items", "The test's items, for the split half"),
            ("similar", "Similar tests, for the proxy"),
        ):
            field(
                st.multiselect,
                label,
                name,
                named(name),
                options=header,
                placeholder="None",
                wrap=False,
                width=520,
            )
        rules = {name: f"Overlook {RULES[name].overlooked}" for name in get_args(IdRule)}
        field(
            st.selectbox,
            "In ids",
            "match_ids",
            settings.match_ids,
            options=list(rules),
            format_func=rules.get,
            index=None,
            placeholder="Ask if most do not match",
        )
        if len(table.sheets) > 1:
            field(st.selectbox, "Sheet", "sheet", table.sheet, options=table.sheets)
