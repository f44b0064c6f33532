"""The record of how files were read: each table's plan, and enough of its rows to show it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.plan import Plan, TablePlan

MOST_SHOWN, SHOWN_ROWS = 200, 200


@dataclass(frozen=True)
class Excerpt:
    """A table's plan, with its first rows from the very top.

    `scope` is the `table` of an edit to it, and `sheets` are those of its workbook.
    """

    name: str
    plan: TablePlan
    rows: Sequence[Sequence[str]]
    has_more: bool
    scope: str
    sheets: tuple[str, ...]


@dataclass(eq=False)
class Proposal:
    """The decisions for the `whole_log`, and an `Excerpt` of each table that was read, by name.

    Those past the first `MOST_SHOWN` have no rows.
    """

    whole_log: Plan = field(default_factory=Plan)
    tables: dict[str, Excerpt] = field(default_factory=dict)

    @property
    def plan(self) -> Plan:
        return self.whole_log.with_tables(each.plan for each in self.tables.values())

    def note(self, table: Table, plan: TablePlan, scope: str) -> None:
        """Record a table, with its plan so far."""
        plan = replace(plan, files={table.name: table.identity}, encoding=table.encoding)
        rows = [*table.top, *table.sample[:SHOWN_ROWS]] if len(self.tables) <= MOST_SHOWN else []
        has_more = len(table.sample) > SHOWN_ROWS
        self.tables[table.name] = Excerpt(table.name, plan, rows, has_more, scope, table.sheets)

    def put(self, name: str, plan: TablePlan) -> None:
        self.tables[name] = replace(self.tables[name], plan=plan)

    def amend(self, name: str, **decisions: Any) -> None:
        self.put(name, replace(self.tables[name].plan, **decisions))
