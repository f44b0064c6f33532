"""Joining side tables, of problems or of students, which add their columns to each answer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints
from frtkt_core.caching import cached
from frtkt_core.errors import quoted, require
from frtkt_core.log import names as text
from frtkt_core.log.audit import SideTable
from frtkt_core.log.name_matching import KnownNames, spelt_alike
from frtkt_core.reading.formats.stack import Added, Stack
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import candidates, positions

Match = tuple[SideTable, list[str], list[str]]
"""A side table's record, the log's keys that it lacks, and its own that the log lacks."""


@dataclass(frozen=True, eq=False)
class Side:
    """A side table, whose `cells` are its columns by position, as text.

    Where an id is in two parts, the column of the last holds the whole id. Unless `match_case` is
    set, Control and control are one value.
    """

    name: str
    sha256: str
    plan: TablePlan
    header: list[str]
    cells: list[pd.Series]
    first_row: int
    match_case: bool

    @classmethod
    def of(cls, table: Table, plan: TablePlan, match_case: bool) -> "Side":
        columns, _ = table.read_whole(range(len(table.header)))
        require(len(columns[0]), f"{table.name} has a header but no rows of data. Export it again.")
        cells = [pd.Series(text.names(column)) for column in columns.values()]
        if parts := plan.having("id_start") + plan.having("id_end"):
            cells[parts[-1]] = pd.Series(text.joined([cells[at].array for at in parts], " "))
        return cls(table.name, table.sha256, plan, plan.header, cells, table.first_row, match_case)

    @property
    def ids(self) -> list[int]:
        """The columns that the plan says may be looked up."""
        parts = self.plan.having("id_start") + self.plan.having("id_end")
        return self.plan.having("id") + parts[-1:]


@dataclass(frozen=True, eq=False)
class Join:
    """A link from the log's column `key`, headed `by`, to a side table's column `own`.

    `kind` says what they name: a "problem", a "student" or a "row".
    """

    side: Side
    own: int
    key: int
    by: str
    kind: str

    @cached
    def known(self) -> pd.Index:
        return self.side.cells[self.own].cat.categories

    def find(self, keys: pd.Series) -> Ints:
        """Each key's place in `known`, under its own spelling or another, or else -1."""
        found = self.known.get_indexer(keys)
        if (lost := found < 0).any():
            found[lost] = self.known.get_indexer(keys[lost].map(KnownNames(self.known).spelling))
        return np.asarray(found)

    def match(self, keys: pd.Series) -> Match:
        """How the log's distinct `keys` fare in the side table."""
        found, side = self.find(keys), self.side
        unmatched, spare = sorted(keys[found < 0]), self.known.delete(found[found >= 0]).tolist()
        counts = len(keys) - len(unmatched), len(unmatched), len(spare)
        about = side.name, side.sha256, self.kind, self.by, side.header[self.own]
        return SideTable(*about, *counts), unmatched, spare

    def values(self, column: pd.Series, header: str, keys: pd.Series) -> pd.Series:
        """Each key's value in a column of the side table.

        A problem may have a row for each of its skills, which are joined. Rows that disagree about
        a student or an answer key are refused.
        """
        value = column.astype("category").array
        value = value if self.side.match_case else spelt_alike(value)
        rows = pd.DataFrame({"key": self.side.cells[self.own].cat.codes, "value": value})
        rows = rows[rows["key"] >= 0].dropna().drop_duplicates().astype({"value": "str"})
        if (again := rows["key"].duplicated()).any():
            first = again.idxmax()
            place = f"{self.side.name}, row {self.side.first_row + first}"
            key = self.known[rows["key"][first]]
            cause = f"{place}: {quoted([key])} has a second value in {quoted([header])}."
            several = self.kind == "problem" and not candidates("key", [header])
            require(several, f"{cause} Keep one row for each.")
            rows = rows.groupby("key", as_index=False)["value"].agg(text.PARTS.join)
        return rows.set_index("key")["value"].reindex(self.find(keys)).fillna("")


def joined(stack: Stack, join: Join, columns: Iterable[tuple[str, pd.Series]]) -> Stack:
    """The stack with these columns of a side table."""
    added = []
    for name, column in columns:
        label = f"{name} ({join.side.name})" if positions(name, stack.header) else name
        added.append(Added(label, join.key, partial(join.values, column, name), name))
    return replace(stack, added=(*stack.added, *added))
