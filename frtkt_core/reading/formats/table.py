"""A table of any format, which holds its header and reads chosen columns on request."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.arrays import Ints
from frtkt_core.errors import InputError
from frtkt_core.log.names import bare, distinct, without_suffixes
from frtkt_core.log.quiz import Quiz
from frtkt_core.log.row_numbers import RowNumbers
from frtkt_core.reading.formats import limits
from frtkt_core.reading.layouts import Layout
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import REQUIRED

TOP_ROWS = 60
"""How far down a header may be."""
LABELS = 3
"""How many rows or columns of labels may come before a mark book's marks."""
SAMPLE_ROWS = 2000
NO_HEADER = -1


FindHeader = Callable[[str, Iterable[Sequence[str]], int | None], int]
"""Gives the header's index, or `NO_HEADER`, from a file's name, first rows and any given number."""


def end_to_end(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Several columns as one, of text."""
    texts = (each if each.type == pa.string() else each.cast(pa.string()) for each in columns)
    return pa.chunked_array([part for each in texts for part in each.chunks], pa.string())


def as_rows(columns: Sequence[pa.ChunkedArray]) -> list[tuple[str, ...]]:
    """Some columns as rows of text, in which a null is empty."""
    texts = end_to_end(columns).fill_null("").to_numpy()
    return list(zip(*np.split(texts, len(columns) or 1), strict=True))


class LazyRows(Sequence[Sequence[str]]):
    """Rows that are made on first use. Of many like tables, only the first few are sampled."""

    def __init__(self, make: Callable[[], Sequence[Sequence[str]]]) -> None:
        self._rows = cache(make)

    def __len__(self) -> int:
        return len(self._rows())

    def __getitem__(self, at: Any) -> Any:
        return self._rows()[at]


def identity_of(*content: object) -> str:
    """A short hash that identifies a table by its content."""
    return hashlib.sha256(repr(content).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Grid:
    """The cells of some of a table's columns, by position.

    `short` and `long` index the rows with too few or too many cells. A table that was reshaped
    gives each row's number in `rows`, and its column in `origins`.
    """

    columns: dict[int, pa.ChunkedArray]
    short: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    long: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    rows: Ints | None = None
    origins: pa.ChunkedArray | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))


@dataclass(frozen=True)
class Reshaping:
    """The record of how a table was reshaped to a row an answer.

    Attributes:
        layout: Says which column plays which role, unless `columns` does.
        shown: For a column that was made, the file's columns that it came from.
        blanks: The number of cells that held no answer.
        not_students: The names of a mark book's other rows.
        made: The names of the columns that were not in the file.
    """

    layout: Layout
    shown: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    blanks: int = 0
    not_students: tuple[str, ...] = ()
    quiz: Quiz | None = None
    made: tuple[str, ...] = ()
    columns: dict[str, list[int]] = field(default_factory=dict)

    def worded(self, columns: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        """Each role's columns, with made ones replaced by the file's own headers."""
        own = {role: self.shown.get(names[0], names) for role, names in columns.items()}
        return {role: own[role] or columns[role] for role in own if own[role] or role in REQUIRED}


@dataclass(frozen=True, eq=False)
class Table:
    """One table: its header, a sample of its rows, and a function to `read` whole columns.

    Attributes:
        sample: The first rows below the header.
        first_row: The number that a spreadsheet would show beside the first row of data.
        above: The rows above the header.
        part: The member or sheet within the file of digest `sha256`.
        index: The index of the DataFrame that it came from.
        with_header: Gives the table with the row of this number as its header, if it has rows.
        plan: For a mark book, the plan that reshaped it to a row an answer.
    """

    name: str
    header: Sequence[str]
    sample: Sequence[Sequence[str]]
    read: Callable[[Sequence[int]], Grid]
    first_row: int = 1
    above: Sequence[Sequence[str]] = ()
    size: int = 0
    sha256: str = ""
    part: str = ""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    semicolons: bool = False
    typed: bool = False
    index: pd.Index | None = None
    shape: Reshaping | None = None
    plan: TablePlan | None = None
    with_header: Callable[[int], "Table"] | None = None

    def headed(self, row: int | None) -> "Table":
        """The table with the row of this number as its header, if one is given."""
        if row is None or row == self.first_row - 1 or not self.with_header:
            return self
        return replace(self.with_header(row), name=self.name, sheets=self.sheets)

    def read_whole(self, wanted: Sequence[int]) -> tuple[dict[int, pa.ChunkedArray], RowNumbers]:
        """Columns of a table that has no audit in which to count a row with too many cells."""
        grid = self.read(wanted)
        for row in grid.long[:1] + self.first_row:
            cause = f"{self.name}, row {row}: there are more cells than in the header."
            raise InputError(f"{cause} Remove them, or put a cell with a delimiter in quotes.")
        return grid.columns, RowNumbers.of(self.name, self.first_row, len(grid))

    @property
    def top(self) -> list[Sequence[str]]:
        """The rows before the first of data, the header among them."""
        gap = [()] * (self.first_row - 2 - len(self.above))  # as above a table that was turned
        return [*self.above, *gap, self.header] if self.first_row > 1 else []

    @property
    def identity(self) -> str:
        return identity_of(self.sha256, self.part)

    @property
    def stem(self) -> str:
        """The name of the file, or of the sheet if several are read, as a person would say it."""
        return without_suffixes(self.name.rpartition("/")[2])

    @property
    def simulated(self) -> bool:
        """Whether the table has a column that says that it is simulated."""
        columns = [at for at, name in enumerate(self.header) if bare(name) == "simulated"]
        cells = (row[at] for at in columns for row in self.sample[:1] if at < len(row))
        return any(cell.strip().lower() in ("1", "true", "yes") for cell in cells)

    @property
    def title_rows(self) -> tuple[int, ...]:
        return tuple(number for number, row in enumerate(self.above, 1) if "".join(row).strip())


CELLS_AT_ONCE = 2**20


class WideCells:
    """A wide table's cells from its very first row: as a `grid`, and as `codes` for its `texts`."""

    def __init__(self, table: Table) -> None:
        grid, top = table.read(range(len(table.header))), table.top
        for at, cells in grid.columns.items() if top else ():
            first = pa.array([row[at] if at < len(row) else "" for row in top], pa.string())
            grid.columns[at] = pa.chunked_array([first, *cells.chunks])
        self.table, self.grid = table, replace(grid, long=grid.long + len(top))
        # The codes are as narrow as the texts allow, and found a few columns at a time.
        columns, known, parts = list(grid.columns.values()), dict[str, int](), []
        step = max(1, CELLS_AT_ONCE // max(len(grid), 1))
        for start in range(0, len(columns), step):
            codes, texts = distinct(end_to_end(columns[start : start + step]))
            own = [known.setdefault(text, len(known)) for text in texts.tolist()]
            parts.append(np.array(own, np.min_scalar_type(len(known)))[codes])
        self.codes = np.concatenate(parts).reshape(len(columns), -1).T
        self.texts = np.array(list(known), object)

    def block(self, columns: Sequence[int]) -> tuple[Ints, list[str]]:
        """As `codes` and `texts`, for these columns and only the texts that they have."""
        codes, used = self.codes[:, columns], np.zeros(len(self.texts), bool)
        used[codes] = True
        places = (used.cumsum() - 1).astype(np.min_scalar_type(used.sum()))
        return places[codes], self.texts[used].tolist()

    def joined(self, columns: Sequence[int]) -> list[str]:
        """Each row's cells in these columns as one text, as a first name and a surname are."""
        cells = zip(*self.texts[self.codes.T[columns, :]].tolist(), strict=True)
        return [" ".join(filter(None, row)) for row in cells] or [""] * len(self.codes)

    def rows(self, places: Sequence[int]) -> list[list[str]]:
        return list(self.texts[self.codes[places]].tolist())


def columns_of(table: Table) -> list[list[str]]:
    """Each column's cells from its header down, which are the rows of the table once turned."""
    cells = WideCells(table)
    rows = range(table.first_row - 1, len(cells.grid))
    limits.check(table.name, columns=len(rows) + 1)
    return [*map(list, zip(table.header, *cells.rows(rows), strict=True))]


def with_rows(table: Table, header: Sequence[str], rows: list[list[str]]) -> Table:
    """The table with this header and these rows in place of its own."""

    def read(wanted: Sequence[int]) -> Grid:
        return Grid({i: pa.chunked_array([[row[i] for row in rows]], pa.string()) for i in wanted})

    return replace(table, header=list(header), sample=rows, read=read, above=(), index=None)
