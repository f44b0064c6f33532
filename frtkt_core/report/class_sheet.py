"""A class as HTML: the grid of its counts, and a sheet to print with a slip for each student."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd
from markupsafe import Markup, escape

from frtkt_core.classroom import BANDS, Classroom, TrackRecord, action_lists, progress, wording
from frtkt_core.classroom.band_figures import figures, written
from frtkt_core.classroom.bands import GETTING_THERE, MASTERED, NEEDS_HELP, NOT_STARTED, TOO_EARLY
from frtkt_core.classroom.lists import progress_lists
from frtkt_core.classroom.slips import slips
from frtkt_core.errors import require
from frtkt_core.report import class_tables
from frtkt_core.report.templates import TEMPLATES

SKILLS_ACROSS = 8
MOST_STUDENTS = 2000
MOST_CELLS = 500_000
MOST_IN_A_CELL = 40
MARKS = {NEEDS_HELP: "!", GETTING_THERE: "", MASTERED: "✓", TOO_EARLY: "?", NOT_STARTED: ""}
"""For a printer, or a reader, that cannot tell the colours apart."""
ARROWS, REVIEW = {progress.ROSE: "↑", progress.FELL: "↓"}, "↻"


def too_large(room: Classroom) -> str:
    """Why the class is too large for a sheet or a grid, or an empty string if it is not."""
    students, cells = len(room.students), len(room.students) * len(room.skills)
    if students <= MOST_STUDENTS and cells <= MOST_CELLS:
        return ""
    return (
        f"A sheet or a grid holds up to {MOST_STUDENTS:,} students and {MOST_CELLS:,} cells, and "
        f"this has {students:,} and {cells:,}. Choose fewer classes or skills."
    )


def grid_html(room: Classroom, students: Sequence[str], skills: Sequence[str]) -> Markup:
    """An HTML grid of these students by these skills, with the reason for each band as a tooltip.

    A student who has started none of the skills has no row. Give at most `SKILLS_ACROSS` skills.
    """
    own = room.cells[room.cells["student"].isin(students) & room.cells["skill"].isin(skills)]
    tooltips = [f' title="{escape(why)}"' for why in wording.reasons(own, room)]
    return _grids(room, own, pd.Series(tooltips, own.index, "str"), students, skills)[0]


def _grids(
    room: Classroom,
    cells: pd.DataFrame,
    attributes: pd.Series | str,
    students: Sequence[str],
    skills: Sequence[str],
) -> list[Markup]:
    """A grid for every `SKILLS_ACROSS` skills. Cells hold only figures and signs, unescaped."""
    told = room.figures if cells is room.cells else figures(cells, room.unit)
    band = written(cells["band"], lambda band: str(BANDS.index(band)))
    signs = written(cells["band"], MARKS.__getitem__)
    signs += written(room.change_to_latest[cells.index], lambda change: ARROWS.get(change, ""))
    signs = signs.mask(cells["to_review"], signs + REVIEW)
    blanks = (" <small>(" + told["blanks"] + ")</small>").where(told["blanks"] != "", "")
    band = band.where(cells["current"], band + " past")
    text = '<td class="band-' + band + '"' + attributes + "><b>" + told["count"] + " " + signs
    matrix = class_tables.as_matrix(cells, text + "</b>" + blanks + "</td>", students, skills)
    started, away = matrix.astype(bool), set(room.away)
    matrix[~started] = '<td class="band-0"></td>'
    heads = [
        f'<tr><th title="{name}">{name}{" <small>(away)</small>" * (student in away)}</th>'
        for student, name in zip(students, map(escape, students), strict=True)
    ]
    key = {sign: word for word, sign in ARROWS.items() if (room.change_to_latest == word).any()}
    key |= {REVIEW: "worth reviewing"} if room.cells["to_review"].any() else {}
    totals, grids = room.by_skill[["share", "needs", "judged_lately"]].to_dict("index"), []
    for first in range(0, len(skills), SKILLS_ACROSS):
        across = slice(first, first + SKILLS_ACROSS)
        rows = zip(heads, matrix[:, across].tolist(), started[:, across].sum(axis=1), strict=True)
        body = "\n".join(f"{head}{''.join(own)}</tr>" for head, own, some in rows if some)
        html = TEMPLATES.get_template("class_grid.html").render(
            rows=Markup(body),
            past=not room.cells["current"].all(),
            skills={skill: totals[skill] for skill in skills[across]},
            bands=BANDS,
            marks=MARKS,
            signs=key,
            key=not first,
        )
        grids.append(Markup(html))
    return grids


def sheet_html(
    room: Classroom,
    record: TrackRecord,
    title: str,
    notes: Sequence[str] = (),
    simulated: bool = False,
) -> str:
    """The class sheet as HTML: the grids, progress, lists to act on, and each student's slip.

    It is one file that opens offline, and prints whole on A4 or Letter. Classes that are apart
    each start a page.
    """
    require(not too_large(room), too_large(room))
    classes = [
        _sheet(own, f"{title}: {name}" if name and name != title else title, record, notes)
        for name, own in room.each_class().items()
    ]
    return TEMPLATES.get_template("class_sheet.html").render(
        title=title, simulated=simulated, classes=classes, today=date.today()
    )


def _sheet(
    room: Classroom, title: str, record: TrackRecord, notes: Sequence[str]
) -> dict[str, Any]:
    changes = [each for each in progress_lists(room) if each.known and len(each.rows)]
    by_skill = class_tables.progress_by_skill(room.progress_by_skill)
    return {
        "title": title,
        "finding": wording.finding(room),
        "notes": [*notes, wording.rules(room), wording.track_record(record, room.settings)],
        "grids": _grids(room, room.cells, "", sorted(room.students), room.skills),
        "progress": (f"{wording.period(room)} {progress.RULE}", by_skill),
        "lists": [
            (each, class_tables.action_list(each.rows, MOST_IN_A_CELL))
            for each in (*changes, *action_lists(room))
            if each.known
        ],
        "slips": slips(room),
    }
