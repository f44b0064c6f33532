"""Reading small tables with the same header as one, since each pass over cells has a fixed cost."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.arrays import Ints
from frtkt_core.caching import cached
from frtkt_core.errors import require
from frtkt_core.log.names import distinct, names
from frtkt_core.log.row_numbers import RowNumbers
from frtkt_core.reading.cells.numbers import MISSING
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.table import SAMPLE_ROWS, Grid, Table, end_to_end
from frtkt_core.reading.vocabulary import FILE_NAME, ONE_SKILL

GLANCE = 200
MOST_BYTES = 32 * 2**20


@dataclass(frozen=True, eq=False)
class Added:
    """A column that is looked up by the cells of column `key`, or if None, by the file's name.

    `side_header` is its header in the side table that it comes from.
    """

    name: str
    key: int | None
    values: Callable[[pd.Series], pd.Series]
    side_header: str = ""


OF_ANY_TABLE = (
    Added(FILE_NAME, None, lambda names: names),
    Added(ONE_SKILL, None, lambda names: pd.Series("All problems", names.index, "str")),
)


@dataclass(frozen=True, eq=False)
class Stack:
    """Tables with the same header, read end to end as one.

    Whatever they share is taken from the `first`. The `added` columns come last.
    """

    tables: list[Table]
    added: tuple[Added, ...] = OF_ANY_TABLE

    @property
    def first(self) -> Table:
        return self.tables[0]

    @property
    def name(self) -> str:
        return self.first.name

    @property
    def width(self) -> int:
        """The number of the tables' own columns."""
        return len(self.first.header)

    @cached
    def header(self) -> list[str]:
        return [*self.first.header, *(each.name for each in self.added)]

    @property
    def real(self) -> list[int]:
        """The columns that a user can see in a file."""
        made = self.first.shape.made if self.first.shape else ()
        sides = [self.width + at for at, each in enumerate(self.added) if each.side_header]
        return [index for index in range(self.width) if self.header[index] not in made] + sides

    @cached
    def sample(self) -> list[Sequence[str]]:
        rows = (row for table in self.tables for row in table.sample if any(row))
        return list(islice(rows, SAMPLE_ROWS))

    def sampled(self, index: int, rows: int = GLANCE) -> list[str]:
        """A column's cell in each of the first rows of the sample."""
        if index < self.width:
            return [row[index].strip() if index < len(row) else "" for row in self.sample[:rows]]
        added = self.added[index - self.width]
        stems = (table.stem for table in self.tables for row in table.sample if any(row))
        keys = [*islice(stems, rows)] if added.key is None else self.sampled(added.key, rows)
        return list(added.values(pd.Series(keys, dtype="str")))

    def examples(self, index: int) -> tuple[str, ...]:
        for rows in (GLANCE, SAMPLE_ROWS):
            if cells := tuple(dict.fromkeys(filter(None, self.sampled(index, rows)))):
                break
        return cells[:3]

    def mostly(self, index: int, pattern: str) -> bool:
        """Whether over two thirds of a column's first filled cells match a pattern."""
        cells = [cell for cell in self.sampled(index) if cell.lower() not in MISSING]
        return 3 * sum(map(bool, map(re.compile(pattern).search, cells))) > 2 * len(cells)

    def read(self, wanted: Sequence[int]) -> tuple[Grid, RowNumbers]:
        """The `wanted` columns, with any that they are looked up by, and the rows' numbers."""
        needed = set(wanted)
        for index, added in reversed(list(enumerate(self.added, self.width))):
            if index in needed:
                needed.add(added.key or 0)
        grid, row_numbers = self._read_own(sorted(index for index in needed if index < self.width))
        columns = dict(grid.columns)
        for index in sorted(needed - set(columns)):
            added = self.added[index - self.width]
            if added.key is None:
                sizes = np.diff(row_numbers.starts)
                codes: Ints = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
                keys = pd.Series([table.stem for table in self.tables], dtype="str")
            else:
                codes, keys = distinct(columns[added.key])
            values = pa.array(added.values(keys).tolist(), pa.string())
            columns[index] = pa.chunked_array([pa.DictionaryArray.from_arrays(codes, values)])
        return replace(grid, columns=columns), row_numbers

    def _read_own(self, wanted: Sequence[int]) -> tuple[Grid, RowNumbers]:
        with limits.within_memory(self.name):
            grids = [table.read(wanted) for table in self.tables]
        parts = []
        for table, grid in zip(self.tables, grids, strict=True):
            own = RowNumbers.of(table.name, table.first_row, len(grid))
            parts.append(
                own if grid.rows is None else replace(own, rows=grid.rows.astype(np.int32))
            )
        row_numbers = RowNumbers.joined(parts)
        if origins := [grid.origins for grid in grids if grid.origins is not None]:
            row_numbers = replace(row_numbers, columns=names(_as_one(origins)))
        limits.check("The log", rows=len(row_numbers))
        require(len(row_numbers), f"{self.name} has a header but no rows of data. Export it again.")
        columns = {index: _as_one([grid.columns[index] for grid in grids]) for index in wanted}
        placed = list(zip(grids, row_numbers.starts, strict=False))
        short = np.concatenate([grid.short + start for grid, start in placed])
        long = np.concatenate([grid.long + start for grid, start in placed])
        return Grid(columns, short, long), row_numbers


def _as_one(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The tables' parts of a column. If their types differ, as text."""
    if all(each.type == parts[0].type for each in parts):
        return pa.chunked_array([chunk for each in parts for chunk in each.chunks], parts[0].type)
    return end_to_end(parts)


def stacked(tables: Iterable[Table], roles: Callable[[Table], object]) -> Iterator[Stack]:
    """Group consecutive tables that are alike into stacks of limited size.

    `roles` gives whatever else tables must share, to be read as one.
    """

    def likeness(table: Table) -> object:
        shape = table.shape and (table.shape.layout, table.shape.columns)
        return table.header, table.semicolons, table.typed, shape, roles(table)

    held: list[Table] = []
    size = 0
    for table in tables:
        if held and likeness(table) != likeness(held[0]):
            yield Stack(held)
            held, size = [], 0
        held.append(table)
        size += table.size
        if size > MOST_BYTES or table.typed:
            del table  # so that its bytes go when the stack does
            yield Stack(held)
            held, size = [], 0
    if held:
        yield Stack(held)
