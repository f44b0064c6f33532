"""The record of how files were read: each table's plan, and enough of its rows to show it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from frtkt_core.reading.cells import marks
from frtkt_core.reading.formats.table import SAMPLE_ROWS, Table
from frtkt_core.reading.plan import Plan, TablePlan

FIRST_ANSWERS, FIRST_STUDENTS, LAST_ROWS = 8, 60, 4
MOST_SHOWN, MOST_RESULTS, LONGEST_CELL = 200, 8, 60
Row = tuple[int, tuple[str, ...]]
"""A row's number, and its cells."""


@dataclass(frozen=True)
class Excerpt:
    """A table's plan, with its rows above the header and its first and last below it.

    `sheets` are those of its workbook.
    """

    name: str
    plan: TablePlan
    rows: tuple[Row, ...]
    has_more: bool
    sheets: tuple[str, ...]

    @property
    def results(self) -> list[str]:
        """The distinct results in its rows, as a plan names them, or none if there are many."""
        others = {row.number for row in self.plan.rows if row.role != "student"}
        rows = (
            cells for n, cells in self.rows if n > (self.plan.header_row or 0) and n not in others
        )
        columns = self.plan.having("question", "correct")
        found = {marks.value_name(row[at]) for row in rows for at in columns if at < len(row)}
        found = {name for name in found if not marks.is_blank(name)}
        return (
            sorted(found, key=lambda name: (len(name), name), reverse=True)
            if len(found) <= MOST_RESULTS
            else []
        )


@dataclass(eq=False)
class Proposal:
    """An `Excerpt` of each table that was read, by name.

    Those past the first `MOST_SHOWN` have no rows.
    """

    tables: dict[str, Excerpt] = field(default_factory=dict)

    @property
    def plan(self) -> Plan:
        return Plan.of(each.plan for each in self.tables.values())

    def note(self, table: Table, plan: TablePlan, rows: Sequence[Row] | None = None) -> TablePlan:
        """Record a table with its plan, and return the plan with the table's name and encoding.

        `rows` are those that were looked at, if they are not just the table's sample.
        """
        plan = replace(plan, files={table.name: table.identity}, encoding=table.encoding)
        shown: list[Row] = []
        if len(self.tables) < MOST_SHOWN or table.name in self.tables:
            shown = [*enumerate(map(_cut, table.above), 1), *_ends(table, plan, rows)]
        has_more = rows is None and len(table.sample) >= SAMPLE_ROWS - len(table.above) - 1
        self.tables[table.name] = Excerpt(table.name, plan, tuple(shown), has_more, table.sheets)
        return plan

    def unsettled(self) -> Self:
        """Mark every plan as unfinished and reopen guessed units, because a question arose."""
        for name, each in self.tables.items():
            unit = None if each.plan.unit_basis == "guessed" else each.plan.unit
            self.amend(name, whole=False, unit=unit)
        return self

    def amend(self, name: str, **decisions: Any) -> TablePlan:
        each = self.tables[name]
        self.tables[name] = replace(each, plan=replace(each.plan, **decisions))
        return self.tables[name].plan


def _ends(table: Table, plan: TablePlan, rows: Sequence[Row] | None) -> list[Row]:
    """The rows to show: the first, the last if known, and any that has a `RowPlan`.

    The first are enough for a whole class.
    """
    is_whole = rows is not None or len(table.sample) < SAMPLE_ROWS - len(table.above) - 1
    every = list(enumerate(table.sample, table.first_row) if rows is None else rows)
    while every and not any(every[-1][1]):
        every.pop()
    first = FIRST_STUDENTS if plan.shape == "students" else FIRST_ANSWERS
    last = len(every) - LAST_ROWS if is_whole else len(every)
    special = {row.number for row in plan.rows[:FIRST_STUDENTS]}
    return [
        (number, _cut(cells))
        for at, (number, cells) in enumerate(every)
        if at < first or at >= last or number in special
    ]


def _cut(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(cell[:LONGEST_CELL] for cell in cells)
