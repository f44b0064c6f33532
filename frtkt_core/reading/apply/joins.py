"""Joining side tables, of problems or of students, which add their columns to each answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.arrays import Ints, Mask
from frtkt_core.caching import cached
from frtkt_core.errors import quoted, require
from frtkt_core.log import names as text
from frtkt_core.log.audit import SideTable
from frtkt_core.log.name_matching import spelt_alike
from frtkt_core.reading.formats.stack import Added, Stack
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import candidates, positions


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
class Match:
    """Which of the log's keys a side table has and lacks, and which of its own are `spare`."""

    name: str
    sha256: str
    kind: str
    by: tuple[str, str]
    matched: pd.Index
    unmatched: pd.Index
    spare: pd.Index

    def facts(self) -> SideTable:
        counts = len(self.matched), len(self.unmatched), len(self.spare)
        return SideTable(self.name, self.sha256, self.kind, *self.by, *counts)


def summed(matches: Iterable[Match]) -> list[Match]:
    """One `Match` for each side table, over all the files that it was joined to."""
    total: dict[str, Match] = {}
    for each in matches:
        so_far = total.get(each.name, each)
        matched = so_far.matched.union(each.matched)
        unmatched = so_far.unmatched.union(each.unmatched)
        spare = so_far.spare.intersection(each.spare)
        total[each.name] = replace(so_far, matched=matched, unmatched=unmatched, spare=spare)
    return list(total.values())


@dataclass(frozen=True, eq=False)
class Join:
    """A link from the log's column `key` to a side table's column `own`.

    `kind` says what they name: a "problem", a "student" or a "row".
    """

    side: Side
    own: int
    key: int
    kind: str

    @cached
    def known(self) -> pd.Index:
        return self.side.cells[self.own].cat.categories

    def find(self, keys: pd.Series) -> Ints:
        """Each key's place in `known`, or -1.

        With no exact match, case and a final .0 are ignored, if that leaves only one match.
        """
        found = self.known.get_indexer(keys)
        if (found < 0).any():
            loose = pd.Series(np.arange(len(self.known)), self.known.map(_loosely))
            loose = loose[~loose.index.duplicated(keep=False)]
            found[found < 0] = loose.reindex(keys[found < 0].map(_loosely), fill_value=-1)
        return np.asarray(found)

    def match(self, header: str, keys: pa.ChunkedArray, live: Mask) -> Match:
        codes, texts = text.distinct(keys)
        texts = texts[(np.bincount(codes[live], minlength=len(texts)) > 0) & (texts != "")]
        texts, side = texts.drop_duplicates(), self.side
        found = self.find(texts)
        matched, unmatched = pd.Index(texts[found >= 0]), pd.Index(texts[found < 0])
        spare = self.known.delete(found[found >= 0])
        by = header, side.header[self.own]
        return Match(side.name, side.sha256, self.kind, by, matched, unmatched, spare)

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


def _loosely(name: str) -> str:
    return re.sub(r"(?<=\d)\.0$", "", text.loosely(name))
