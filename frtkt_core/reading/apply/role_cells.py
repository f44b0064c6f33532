"""The cells of a stack by role, and what has been decided of each row so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.caching import cached
from frtkt_core.log.audit import Adjustment, Fate
from frtkt_core.log.names import distinct, folded
from frtkt_core.reading.cells.numbers import MISSING, Column, durations, parse
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.layouts import Layout
from frtkt_core.reading.plan import Plan, TablePlan


@dataclass(frozen=True)
class RoleColumns:
    """Which columns of a table play each role.

    `columns` gives the positions for each role, and for each of the layout's `PARTS`.
    """

    layout: Layout
    columns: dict[str, list[int]]
    kc_model: str | None

    @property
    def used(self) -> set[int]:
        return {index for found in self.columns.values() for index in found}


class Results:
    """The distinct cells of a column of results.

    Each is held as `typed`, under the name that a plan gives it in `names`, and in `numbers`.
    `codes` gives each row's cell. A blank cell's name is empty.
    """

    def __init__(self, column: Column, codes: Ints, typed: pd.Series) -> None:
        self.column, self.codes, self.typed = column, codes, typed
        texts = folded(typed).str.replace("([a-z])[.]$|\ufe0f", r"\1", regex=True)
        numbers = parse(texts.str.removesuffix("%").str.strip(), column)
        self.numbers = numbers = np.where(texts.str.endswith("%"), numbers / 100, numbers)
        self.names = texts.mask(texts.isin(MISSING), "").to_numpy(object)
        self.names[~np.isnan(numbers)] = [f"{each:z.12g}" for each in numbers[~np.isnan(numbers)]]

    def of_text(self, text: str) -> "Results":
        """One value, read as this column's are."""
        return Results(self.column, np.zeros(1, int), pd.Series([text.strip()], dtype="str"))

    def shares(self, full_marks: float) -> Floats:
        """Each number's share of full marks, or NaN if that is not from 0 to 1."""
        shares = self.numbers / full_marks
        return np.where((shares >= 0) & (shares <= 1), shares, np.nan)

    def credit(self, plans: Sequence[TablePlan]) -> Floats:
        """Each row's credit, by the plan of its file. NaN is no result."""
        known: dict[object, Floats] = {}
        credits = np.empty(len(self.codes))
        for plan, (_, rows) in zip(plans, self.column.row_numbers.spans(), strict=True):
            if (key := (plan.values, plan.full_marks)) not in known:
                listed, shares = plan.credits, self.shares(plan.full_marks or 1)
                known[key] = np.array([*map(listed.get, self.names, shares)], float)
            credits[rows] = known[key][self.codes[rows]]
        return credits


class RoleCells:
    """A stack's cells by role, with each row's `fate` and `adjustments` so far.

    Only the columns that have a role, and those `also` wanted, are read.
    """

    def __init__(self, stack: Stack, mapping: RoleColumns, plan: Plan, also: Iterable[int]) -> None:
        self.stack, self.mapping, self.plan = stack, mapping, plan
        self.layout = mapping.layout
        self.grid, self.row_numbers = stack.read(sorted(mapping.used.union(also)))
        self.size = len(self.row_numbers)
        self.fate = np.zeros(self.size, np.int8)
        self.adjustments = np.zeros(self.size, np.int16)

    @property
    def live(self) -> Mask:
        return np.asarray(self.fate == Fate.ANSWER)

    def has(self, role: str) -> bool:
        return role in self.mapping.columns

    def at(self, index: int) -> Column:
        cells, name = self.grid.columns[index], self.stack.header[index]
        return Column(cells, name, self.row_numbers, self.stack.first.semicolons, self.plan.decimal)

    def of(self, role: str) -> list[Column]:
        return [self.at(index) for index in self.mapping.columns.get(role, [])]

    @cached
    def results(self) -> list[Results]:
        """The `Results` of each correct column.

        There are none if it holds responses, marks out of a total, or credit already.
        """
        is_credit = self.stack.first.plan and self.of("correct")[0].header == "(mark)"
        if self.has("key") or self.has("out_of") or is_credit:
            return []
        return [Results(column, *distinct(column.cells)) for column in self.of("correct")]

    @cached
    def durations(self) -> list[tuple[Column, Floats, Mask, Mask]]:
        """Each column of times, with what `durations` finds in it."""
        found = []
        for column in self.of("response_time") or self.of("prior_time")[:1]:
            if separator := self.layout.time_separator:
                listed = column.cells.cast(pa.string())
                first = pc.replace_substring_regex(listed, f"{separator}.*", "")
                column = replace(column, cells=first)
            found.append((column, *durations(column)))
        return found

    def exclude(self, rows: np.ndarray, fate: Fate) -> None:
        """Give these rows a fate, unless they were excluded already."""
        self.fate[rows] = np.where(self.fate[rows] == Fate.ANSWER, fate, self.fate[rows])

    def adjust(self, rows: np.ndarray, adjustment: Adjustment) -> None:
        self.adjustments[rows] |= adjustment.value


def adjusted(rows: pd.DataFrame, which: Mask, adjustment: Adjustment) -> pd.DataFrame:
    """The rows, with an adjustment recorded for some of them."""
    flags = (which * adjustment.value).astype(np.int16)
    return rows.assign(adjustments=rows["adjustments"] | flags)


def first_number(readings: list[tuple[Floats, Mask]]) -> tuple[Floats, Mask]:
    """Each row's first value among several columns for one role, and which rows are unreadable."""
    values, unreadable = readings[0]
    for other, also_unreadable in readings[1:]:
        values = np.where(np.isnan(values), other, values)
        unreadable = (unreadable | also_unreadable) & np.isnan(values)
    return values, unreadable
