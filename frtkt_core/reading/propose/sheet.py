"""A sample of a table that may be a mark book, with what each of its cells looks like."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.reading.apply.role_cells import RIGHT, WRONG
from frtkt_core.reading.cells import marks
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.propose.guess_roles import is_a_date

SIGNS = frozenset("+/○◯o•")
"""Signs that may mean right or wrong, depending on what else the book has."""


class Sheet:
    """Some rows of a table, as arrays of what each cell holds.

    Each array has a row for each of `rows` and a column for each of `header`.

    Attributes:
        numbers: The spreadsheet's number for each row.
        number: A cell's value, if it is a plain number.
        points: That value, or a fraction's mark, or 1 for a tick and 0 for a cross.
        own_total: A fraction's total.
    """

    def __init__(self, table: Table, rows: Sequence[Sequence[str]], numbers: Sequence[int]) -> None:
        self.table, self.header, self.numbers = table, list(table.header), list(numbers)
        self.text = np.array([self.padded(row) for row in rows], object).reshape(-1, self.width)
        codes, texts = pd.factorize(self.text.ravel())
        looks = np.array([_looks(text) for text in texts]).reshape(-1, 5)[codes]
        number, points, own_total, blank, sign = looks.T.reshape(5, *self.text.shape)
        self.number: Floats = number
        self.points: Floats = points
        self.own_total: Floats = own_total
        self.filled: Mask = blank == 0
        self.mark: Mask = ~np.isnan(points) | (sign == 1)
        self.word: Mask = self.filled & ~self.mark

    def __len__(self) -> int:
        return len(self.text)

    @property
    def width(self) -> int:
        return len(self.header)

    def padded(self, row: Sequence[str]) -> list[str]:
        return [cell.strip() for cell in row[: self.width]] + [""] * (self.width - len(row))

    def row(self, number: int) -> list[str]:
        """The cells of a row above the header or below it. One that is not at hand is empty."""
        if number in self.numbers:
            return list(self.text[self.numbers.index(number)])
        return self.padded(
            self.table.above[number - 1] if 0 < number <= len(self.table.above) else ()
        )

    def cells(self, column: int) -> list[str]:
        """A column's filled cells."""
        return list(self.text[self.filled[:, column], column])

    def holds_marks(self, column: int) -> bool:
        """Whether a column holds marks: numbers, fractions or ticks.

        Most of its cells must be, unless the rest are only a word or two for an absence.
        """
        marked, words = self.mark[:, column].sum(), self.text[self.word[:, column], column]
        return bool(marked > len(words) or (marked > 0 and len(set(words)) < min(3, len(words))))

    def holds_letters(self, column: int) -> bool:
        cells = self.cells(column)
        return 2 * sum(len(cell) == 1 and cell.isalpha() for cell in cells) > len(cells)

    def holds_dates(self, column: int) -> bool:
        cells = self.cells(column)[:20]
        return 3 * sum(map(is_a_date, cells)) > 2 * len(cells)

    def typical_mark(self, column: int) -> float:
        """The median of a column's plain numbers, or 0. A row of totals cannot move it."""
        values = self.number[:, column]
        return float(np.median(known)) if len(known := values[~np.isnan(values)]) else 0.0


def _looks(text: str) -> tuple[float, float, float, bool, bool]:
    tidy, number = marks.tidied(text), marks.number(text)
    part, whole = marks.fraction(text)
    tick = float(tidy in RIGHT) if tidy in RIGHT or tidy in WRONG else np.nan
    points = next((each for each in (number, part) if each == each), tick)
    return number, points, whole, marks.is_blank(text), tidy in SIGNS
