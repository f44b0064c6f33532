"""A class as HTML: the grid of its counts, and a sheet to print with a slip for each student."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from markupsafe import Markup

from frtkt_core.classroom import BANDS, Classroom, TrackRecord, action_lists, wording
from frtkt_core.classroom.bands import GETTING_THERE, MASTERED, NEEDS_HELP, NOT_STARTED, TOO_EARLY
from frtkt_core.classroom.marks import amount
from frtkt_core.classroom.room import in_need
from frtkt_core.errors import require
from frtkt_core.report import class_tables
from frtkt_core.report.templates import TEMPLATES

SKILLS_ACROSS = 8
MOST_STUDENTS = 2000
MOST_CELLS = 500_000
MARKS = {NEEDS_HELP: "!", GETTING_THERE: "", MASTERED: "✓", TOO_EARLY: "?", NOT_STARTED: ""}
"""For a printer, or a reader, that cannot tell the colours apart."""
ON_A_SLIP = {
    MASTERED: "You have mastered",
    GETTING_THERE: "You are getting there with",
    NEEDS_HELP: "Next, work on",
    TOO_EARLY: "You have just started",
}


def too_large(room: Classroom) -> str:
    """Why there can be no sheet or grid, or nothing if there can."""
    students, cells = len(room.students), len(room.students) * len(room.skills)
    if students <= MOST_STUDENTS and cells <= MOST_CELLS:
        return ""
    return (
        f"A sheet or a grid holds up to {MOST_STUDENTS:,} students and {MOST_CELLS:,} cells, and "
        f"this has {students:,} and {cells:,}. Choose fewer classes or skills."
    )


def grid_html(
    room: Classroom, students: Sequence[str], skills: Sequence[str], key: bool = True
) -> Markup:
    """A row for each of these students who has started one of these skills."""
    own = room.cells[room.cells["student"].isin(students) & room.cells["skill"].isin(skills)]
    cells: dict[str, dict[str, Any]] = {}
    for cell in own.itertuples():
        cells.setdefault(cell.student, {})[cell.skill] = cell
    html = TEMPLATES.get_template("class_grid.html").render(
        rows={student: cells[student] for student in students if student in cells},
        skills=room.by_skill["share"].loc[list(skills)].to_dict(),
        why=lambda cell: wording.why(cell, room.settings),
        amount=amount,
        bands=BANDS,
        marks=MARKS,
        key=key,
    )
    return Markup(html)


def sheet_html(
    room: Classroom,
    record: TrackRecord,
    title: str,
    notes: Sequence[str] = (),
    simulated: bool = False,
) -> str:
    """One file that opens offline, and prints whole on A4 or Letter."""
    require(not too_large(room), too_large(room))
    students = sorted(room.students)
    slips: dict[str, dict[str, list[Any]]] = {student: {} for student in students}
    for cell in in_need(room.cells).itertuples():
        slips[cell.student].setdefault(cell.band, []).append(cell)
    return TEMPLATES.get_template("class_sheet.html").render(
        title=title,
        simulated=simulated,
        finding=wording.finding(room),
        notes=[*notes, wording.rules(room), wording.track_record(record, room.settings)],
        grids=[
            grid_html(room, students, room.skills[first : first + SKILLS_ACROSS], key=not first)
            for first in range(0, len(room.skills), SKILLS_ACROSS)
        ],
        lists=[
            (each, class_tables.action_list(each.rows)) for each in action_lists(room) if each.known
        ],
        slips=slips,
        amount=amount,
        today=date.today(),
        on_a_slip=ON_A_SLIP,
    )
