"""Small tables with one header are read as one, as each pass over cells has a fixed cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from frtkt_core.errors import require
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.table import SAMPLE_ROWS, Grid, Table
from frtkt_core.logs.places import Places

GLANCE = 200
MOST_BYTES = 32 * 2**20


@dataclass(frozen=True, eq=False)
class Stack:
    """Tables end to end. What they have in common is that of the `first`."""

    tables: list[Table]

    @property
    def first(self) -> Table:
        return self.tables[0]

    @property
    def name(self) -> str:
        return self.first.name

    @property
    def header(self) -> Sequence[str]:
        return self.first.header

    @cached_property
    def sample(self) -> list[Sequence[str]]:
        rows = chain.from_iterable(table.sample for table in self.tables)
        return [row for row in islice(rows, SAMPLE_ROWS) if any(row)]

    def sampled(self, index: int, rows: int = GLANCE) -> list[str]:
        """A column's cell in each of the first rows of the sample."""
        return [row[index].strip() if index < len(row) else "" for row in self.sample[:rows]]

    def examples(self, index: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.sampled(index, SAMPLE_ROWS))))[:3]

    def read(self, wanted: Sequence[int]) -> tuple[Grid, Places]:
        grids = [table.read(wanted) for table in self.tables]
        places = Places.joined(
            [
                Places.of(table.name, table.first_row, len(grid))
                for table, grid in zip(self.tables, grids, strict=True)
            ]
        )
        limits.check("The log", rows=len(places))
        require(
            len(places),
            f"{self.name} has a header but no rows of data. Export it again with its rows.",
        )
        if len(grids) == 1:
            return grids[0], places
        columns = {
            index: pa.chunked_array(
                [chunk for grid in grids for chunk in grid.columns[index].chunks], pa.string()
            )
            for index in wanted
        }
        placed = list(zip(grids, places.starts, strict=False))
        short = np.concatenate([grid.short + start for grid, start in placed])
        long = np.concatenate([grid.long + start for grid, start in placed])
        return Grid(columns, short, long), places


def stacked(tables: Iterable[Table]) -> Iterator[Stack]:
    held: list[Table] = []
    size = 0
    for table in tables:
        if held and (table.header, table.semicolons, table.typed) != (
            held[0].header,
            held[0].semicolons,
            False,
        ):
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
