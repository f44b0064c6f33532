"""The tabs of the Class page. `shown` is the room under the names that may be seen."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from frtkt_core.charts import classes as charts
from frtkt_core.classroom import (
    ActionList,
    Classroom,
    action_lists,
    progress,
    progress_lists,
    wording,
)
from frtkt_core.evidence import bin_names
from frtkt_core.log.export import csv_download, labelled
from frtkt_core.report import class_sheet, class_tables
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

STUDENTS_AT_ONCE, SKILLS_AT_ONCE, LIST_ROWS, NAMES_IN_A_CELL = 36, 6, 10, 4
PICKS = ("sitting before", "sitting now")


@dataclass(frozen=True, eq=False)
class Rooms:
    """The class under its `real` names, and as it may be `shown`, which may be under aliases.

    `every_class` has the other classes too.
    """

    real: Classroom
    shown: Classroom
    every_class: Classroom


def at_a_glance(_visit: Visit, rooms: Rooms) -> None:
    """The grid of students by skills."""
    room = rooms.shown
    with st.container(horizontal=True):
        orders = ["Most help first", "By name"]
        # Of a whole school, the neediest few on the hardest skills would be all one colour.
        usual = int(len(room.students) > STUDENTS_AT_ONCE)
        order = controls.choice(
            "Order", orders, "order", usual, width=170, label_visibility="collapsed"
        )
        ordered = sorted(room.students) if order == "By name" else room.students
        students = controls.page_of("Students", ordered, STUDENTS_AT_ONCE)
        skills = controls.page_of("Skills", room.started_by(students), class_sheet.SKILLS_ACROSS)
    if room.apart:
        with st.container(width=190 + 128 * len(skills)):
            show.table(class_tables.by_class(rooms.every_class.by_class.loc[skills]))
    st.html(str(class_sheet.grid_html(room, students, skills)))
    show.quiet(f"{wording.rules(room)} Point at a cell for its reason.")
    if st.toggle("Show each skill's bands for the whole class", key="bands by skill"):
        show.chart(charts.bands_by_skill(room.by_skill.loc[skills]), "bands")


def next_steps(visit: Visit, rooms: Rooms) -> None:
    """The lists for a teacher to act on."""
    lists = visit.result("lists", rooms, lambda _: action_lists(rooms.shown), "Making the lists")
    with st.container(border=True):
        for each in lists[:2]:
            _listed(each)
    _side_by_side([each for each in lists[2:] if each.known])


def changes(visit: Visit, rooms: Rooms) -> None:
    """The Progress tab: each skill over the term, and who is still low, moved or was away."""
    room = rooms.shown
    weak, *lists = visit.result("changes", rooms, lambda _: progress_lists(room), "Comparing")
    if len(room.sittings) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _pick_two(rooms)
            moved = room.progress_by_skill.index.tolist()
            skills = list(dict.fromkeys([*moved, *room.skills]))
            skills = controls.page_of("Skills", skills, SKILLS_AT_ONCE)
        term = room.term[room.term["skill"].isin(skills)]
        show.chart(charts.term(term, room.sittings), "term")
        show.quiet("An open circle is a quiz that only some sat." * bool(term["partial"].any()))
        table = room.progress_by_skill
        show.table(class_tables.progress_by_skill(table[table.index.isin(skills)]))
    if weak.known:
        show.quiet(f"{wording.period(room)} {progress.RULE}")
    else:
        show.text(weak.rule, kind="notice")
    _side_by_side(
        [each for each in (weak, *lists) if each.known and (weak.known or len(each.rows))]
    )


def _pick_two(rooms: Rooms) -> None:
    """Boxes for the two sittings that progress is between."""
    names = dict(zip(rooms.real.sittings, rooms.shown.sittings, strict=True))
    usual = "The one before", "The latest"
    for label, key, empty in zip(("Before", "Now"), PICKS, usual, strict=True):
        controls.choice(
            label, [*names], key, None, format_func=names.get, placeholder=empty, width=210
        )


def _side_by_side(lists: list[ActionList]) -> None:
    for first in range(0, len(lists), 2):
        for place, each in zip(st.columns(2), lists[first:], strict=False):
            with place.container(border=True, height="stretch"):
                _listed(each)


def _listed(each: ActionList) -> None:
    show.title(each.heading)
    show.quiet(each.rule)
    names = each.rows.filter(["skills", "students", "changes"]).to_numpy().ravel()
    cut_short = len(each.rows) > LIST_ROWS or any(len(own) > NAMES_IN_A_CELL for own in names)
    whole = cut_short and st.toggle("Show all", key=f"all of {each.title}")
    rows, most = (show.MOST_ROWS, None) if whole else (LIST_ROWS, NAMES_IN_A_CELL)
    show.table(class_tables.action_list(each.rows.head(rows), most))


def one_student(visit: Visit, rooms: Rooms) -> None:
    """One student's answers on one skill, and why they are in their band."""
    room, (left, right) = rooms.real, st.columns(2)
    with left:
        real = {visit.name(each): each for each in room.students}
        student = controls.student_choice([real[each] for each in rooms.shown.students], "student")
    cells = room.of_student(student)
    with right:
        skill = controls.choice("On the skill", cells["skill"].tolist(), "student_skill")
    cell, shown = cells[cells["skill"] == skill], rooms.shown
    show.title(f"{visit.name(student)} on “{skill}”")
    show.text(*wording.reasons(cell, room))
    history = shown.history(visit.name(student), skill).tail(show.MOST_ROWS)
    bins = bin_names(room.model.cuts, room.model.settings.scale)
    by_marks = cell["by_marks"].item()
    if not by_marks:
        show.chart(charts.student_history(history, bins), "history")
        show.quiet("The last figure also allows for the time since, and for their other skills.")
    elif len(shown.sittings) > 1:
        term, skills = shown.term_of(visit.name(student)), [skill, *cells["skill"]][:SKILLS_AT_ONCE]
        show.chart(charts.term(term[term["skill"].isin(skills)], shown.sittings), "own term")
    table = class_tables.history(history, bins, by_marks, room.of_quizzes)
    show.grid(table, min(40 + 35 * len(history), 390), "%.1f")


def downloads(visit: Visit, rooms: Rooms, sheet: Callable[[], str]) -> None:
    """The sheet to print, and the tables."""
    simulated, why = visit.data.log.simulated, class_sheet.too_large(rooms.shown)
    show.quiet(why or "To print: the class sheet has the grid, the lists and each student's slip.")
    with st.container(horizontal=True):
        show.download("Class sheet", "class.html", sheet, type="primary", disabled=bool(why))
        show.download(
            "Grid",
            "grid.csv",
            lambda: csv_download(labelled(class_tables.spreadsheet(rooms.shown), simulated)),
            disabled=bool(why),
        )
        show.download("Mastery", "mastery.csv", lambda: rooms.real.mastery)
        show.download("Progress", "progress.csv", lambda: rooms.real.progress)
        show.download("Every answer", "answers.csv", lambda: rooms.real.answers)
