"""The scores file, and what its columns mean."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from frtkt_core.errors import Choice, InputError, NeedsSetting, Question, require
from frtkt_core.log.names import loosely
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.proficiency.matching import RULES
from frtkt_core.proficiency.scores import edited, scores_plan
from frtkt_core.proficiency.settings import IdRule
from frtkt_core.reading.edits import Edit
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.plan import names_in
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


def fault(visit: Visit, error: InputError, table: Table | None) -> None:
    """Say why the scores cannot be used, beside the boxes or the question that put it right."""

    def take(choice: Choice) -> None:
        if set(choice) <= {each.name for each in fields(ScoreSettings)}:
            visit.set("scores", replace(visit.setup.scores, **choice))
        else:  # about the log's dates
            visit.read_again(visit.data.files.answered(choice), "Said how to read the dates")

    if isinstance(error, Question):
        questions.ask(error, "scores_answer", take)
    else:
        show.fault(error)
    if isinstance(error, NeedsSetting) and table:
        with st.container(horizontal=True, width=640):
            for name in error.settings:
                _boxes(visit, table, "remedy")[name]()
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
            with box:
                sheet.draw(proposal.tables[table.name], "scores sheet", take, {})


def columns(visit: Visit, table: Table) -> None:
    """The boxes that say what to predict, and how."""
    students = set(map(loosely, visit.data.log.students.tolist() if visit.hide_names else ()))
    require(
        students.isdisjoint(map(loosely, table.header)),
        "A header of the scores is a student's name. Give a row a student, under a row that names "
        "the columns.",
    )

    boxes = list(_boxes(visit, table).values())
    for draw in boxes[:3]:
        draw()
    with controls.popover("Date, maximum and more"), st.container(horizontal=True, width=540):
        for draw in boxes[3:]:
            draw()


def _boxes(visit: Visit, table: Table, place: str = "") -> dict[str, Callable[[], None]]:
    """What draws each setting's control. A second one for a setting needs a `place` of its own."""
    settings, boxes = visit.setup.scores, dict[str, Callable[[], None]]()
    plan, header = scores_plan(table, settings), list(dict.fromkeys(filter(None, table.header)))

    def add(widget: Any, label: str, name: str, now: Any, parse: Any = None, **more: Any) -> None:
        def keep(value: Any) -> None:
            visit.set(f"scores.{name}", parse(value) if parse else value)

        key = f"scores.{name} {visit.work.scores.number}{place}"
        boxes[name] = partial(controls.bound, widget, label, key, now, keep, **more)

    def named(role: str) -> list[str]:
        return list(dict.fromkeys(table.header[at] for at in plan.having(role)))

    def one_column(label: str, name: str, about: str | None = None) -> None:
        now = named(name)[0] if len(named(name)) == 1 else None
        look = {"options": header, "index": None, "placeholder": "None", "help": about}
        add(st.selectbox, label, name, now, **look)

    def several_columns(label: str, name: str) -> None:
        look = {"options": header, "placeholder": "None", "wrap": False, "width": 520}
        add(st.multiselect, label, name, named(name), **look)

    one_column("Test", "test", "The score to predict.")
    one_column("Later test", "later", "A later year's score.")
    one_column("Student id", "student")
    about = "Only answers before this day count."
    dates = {"min_value": "1990-01-01", "max_value": "2099-12-31", "format": "YYYY-MM-DD"}
    add(st.date_input, "Test date", "until", settings.until, value=None, help=about, **dates)
    whole: dict[str, Any] = {"value": None, "step": 1.0, "format": "%g"}
    add(st.number_input, "Maximum score", "maximum", settings.maximum, **whole)
    about = "How far the tutor's r may be below the test's, and still be as good."
    add(st.number_input, "Margin", "margin", settings.margin, step=0.01, help=about)
    codes = sorted({"-999", "-1", "0", "999", *settings.missing})
    any_code: dict[str, Any] = {"options": codes, "accept_new_options": True}
    add(st.multiselect, "Codes for no score", "missing", list(settings.missing), **any_code)
    grades, about = ", ".join(settings.grades), "From the lowest, with commas between"
    add(st.text_input, "Order of grades", "grades", grades, _listed, placeholder=about, width=520)
    several_columns("A later test's strands", "strands")
    several_columns("The test's items, for the split half", "items")
    several_columns("Similar tests, for the proxy", "similar")
    rules = {name: f"Overlook {RULES[name].overlooked}" for name in get_args(IdRule)}
    ids: dict[str, Any] = {"options": list(rules), "format_func": rules.get, "index": None}
    about = "Ask if most do not match"
    add(st.selectbox, "In ids", "match_ids", settings.match_ids, placeholder=about, **ids)
    if len(table.sheets) > 1:
        add(st.selectbox, "Sheet", "sheet", table.sheet, options=table.sheets)
    return boxes


def _listed(typed: str) -> tuple[str, ...]:
    return names_in(map(str.strip, typed.split(",")))
