"""Where in the user's files each row came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from frtkt_core.arrays import Ints
from frtkt_core.errors import quoted
from frtkt_core.log.origins import no_names


@dataclass(frozen=True, eq=False)
class RowNumbers:
    """The file and row number of each row that was read, with the files end to end.

    Attributes:
        starts: The rows of `files[i]` run from `starts[i]` to `starts[i + 1]`.
        rows: The number that a spreadsheet would show beside each row.
        columns: Each row's question, where a row is one cell of a wide table.
    """

    files: tuple[str, ...] = ()
    starts: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    rows: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    columns: pd.Categorical | None = None

    @classmethod
    def of(cls, file: str, first_row: int, size: int) -> Self:
        rows = np.arange(first_row, first_row + size, dtype=np.int32)
        return cls((file,), np.array([0, size]), rows)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        wide = any(part.columns is not None for part in parts)
        columns = (no_names(len(p)) if p.columns is None else p.columns for p in parts)
        return cls(
            tuple(file for part in parts for file in part.files),
            np.concatenate([[0], *(np.diff(part.starts) for part in parts)]).cumsum(),
            np.concatenate([part.rows for part in parts]),
            union_categoricals(list(columns)) if wide else None,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def spans(self) -> Iterator[tuple[str, slice]]:
        for file, start, end in zip(self.files, self.starts, self.starts[1:], strict=False):
            yield file, slice(start, end)

    def reordered(self, files: Sequence[int]) -> tuple[Self, Ints]:
        """A copy with the files in another order, and each row's index in the old order."""
        spans = [np.arange(self.starts[at], self.starts[at + 1]) for at in files]
        old = np.concatenate(spans)
        names, starts = tuple(self.files[at] for at in files), np.cumsum([0, *map(len, spans)])
        columns = None if self.columns is None else self.columns[old]
        return type(self)(names, starts, self.rows[old], columns), old

    def file_of(self, indices: Ints) -> Ints:
        if len(self.files) == 1:
            return np.zeros(len(indices), np.int8)
        return np.searchsorted(self.starts, indices, side="right") - 1

    def table(self, indices: Ints) -> pd.DataFrame:
        files = pd.Categorical.from_codes(self.file_of(indices), pd.Index(self.files, dtype="str"))
        table = pd.DataFrame({"source_file": files, "source_row": self.rows[indices]}, copy=False)
        return table if self.columns is None else table.assign(source_column=self.columns[indices])

    def name(self, index: int, header: str | None = None) -> str:
        """A row, or its cell under `header`, as a message names it."""
        row = f"{self.files[self.file_of(np.array([index]))[0]]}, row {self.rows[index]}"
        header = self._column(index) or header
        return row if header is None else f"{row}, column {quoted([header])}"

    def _column(self, index: int) -> str | None:
        if self.columns is None or self.columns.codes[index] < 0:
            return None
        return str(self.columns[index])

    def examples(self, indices: Ints, most: int = 5) -> str:
        most = most if self.columns is None else min(most, 3)
        cells = [(self.rows[index], self._column(index)) for index in indices[:most]]
        shown = [f"{row} {quoted([column])}" if column else str(row) for row, column in cells]
        if len(self.files) > 1:
            files = self.file_of(indices[:most])
            shown = [f"{self.files[file]}: {row}" for file, row in zip(files, shown, strict=True)]
        return ", ".join([*shown, "..."] if len(indices) > most else shown)
