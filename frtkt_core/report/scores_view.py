"""A file of test scores as the page draws it, and what a change there does to its settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from frtkt_core.errors import listed
from frtkt_core.proficiency import ScoreSettings
from frtkt_core.proficiency.scores import columns_named, student_columns, with_sole_test
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.plan import TablePlan
from frtkt_core.report.sheet_view import Control, Line, SheetView, shown_rows

_ONE = {
    "student": "Student id",
    "student_end": "Id, last part",
    "test": "Test",
    "later": "Later test",
}
_SEVERAL = {"strands": "Strand", "items": "Item", "similar": "Similar test"}
_KINDS = {"": "out", "student": "who", "student_end": "who", "test": "marks"}


def scores_view(table: Table, settings: ScoreSettings, window: Sequence[int]) -> SheetView:
    """Lay out a table of scores, with a control for the role of each column in `window`."""
    roles, options = _roles(table, settings), [("", "Left out"), *(_ONE | _SEVERAL).items()]
    columns = []
    for at in (at for at in window if table.header[at]):
        name, role = table.header[at], roles.get(at, "")
        control = Control(f"Role of {name}", ("column", at), role, options)
        columns.append(Line(name, _KINDS.get(role, "used"), control))
    proposal = Proposal()
    proposal.note(table, TablePlan(header_row=table.first_row - 1))
    rows = shown_rows(proposal.tables[table.name], [at for at in window if table.header[at]])
    about = "For a test with grades. List them from the lowest, with commas between."
    grades = Control("Order of grades", ("grades",), ", ".join(settings.grades), about=about)
    return SheetView(columns, list(rows), groups={"What the scores mean": [grades]})


def with_role(table: Table, settings: ScoreSettings, at: int, role: str) -> ScoreSettings:
    """The settings with the column at position `at` given this role instead of any other."""
    roles = {i: own for i, own in _roles(table, settings).items() if own != role or own in _SEVERAL}
    roles[at] = role
    changes: dict[str, Any] = {
        name: tuple(table.header[i] for i in sorted(roles) if roles[i] == name)
        for name in _ONE | _SEVERAL
    }
    changes |= {name: next(iter(changes[name]), None) for name in _ONE}
    return replace(settings, **changes)


def with_grades(settings: ScoreSettings, text: str) -> ScoreSettings:
    """The settings with the grades that `text` lists, lowest first and with commas between."""
    return replace(settings, grades=tuple(filter(None, map(str.strip, text.split(",")))))


def _roles(table: Table, settings: ScoreSettings) -> dict[int, str]:
    settings = with_sole_test(table, settings)
    roles = dict.fromkeys(student_columns(table.header, settings)[:1], "student")
    for role in _ONE | _SEVERAL:
        for name in listed(getattr(settings, role) or ()):
            roles |= dict.fromkeys(columns_named(name, table.header), role)
    return roles
