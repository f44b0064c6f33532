"""A table of any format: its header now, and the cells of chosen columns on request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from frtkt_core.arrays import Ints
from frtkt_core.errors import InputError
from frtkt_core.logs.columns.roles import bare

HEADER_SEARCH_ROWS = 60
SAMPLE_ROWS = 200

Recognise = Callable[[Sequence[str]], int]
"""Counts the expected column names in a row."""


@dataclass(frozen=True)
class Grid:
    """Columns by position. `short` and `long` index the rows with too few or too many cells."""

    columns: dict[int, pa.ChunkedArray]
    short: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    long: Ints = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True)
class Table:
    """`first_row` is the number that a spreadsheet would show beside the first row of data."""

    name: str
    header: Sequence[str]
    sample: Sequence[Sequence[str]]
    read: Callable[[Sequence[int]], Grid]
    first_row: int = 1
    sha256: str = ""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    semicolons: bool = False
    typed: bool = False

    @property
    def simulated(self) -> bool:
        """Simulated data carries a column that says so."""
        first = dict(zip(map(bare, self.header), next(iter(self.sample), ()), strict=False))
        return first.get("simulated", "").strip().lower() in ("1", "true", "yes")


def find_header(name: str, rows: Sequence[Sequence[str]], recognise: Recognise) -> int:
    """The first row that names the most expected columns, or failing that has the most words."""

    def merit(index: int) -> tuple[int, int, int]:
        named = recognise(rows[index])
        words = sum(any(letter.isalpha() for letter in cell) for cell in rows[index])
        return named if named > 1 else 0, words, named

    filled = [i for i, row in enumerate(rows[:HEADER_SEARCH_ROWS]) if "".join(row).strip()]
    if not filled:
        raise InputError(f"{name} is empty. Export it again, with a header row and data below it.")
    return max(filled, key=merit)
