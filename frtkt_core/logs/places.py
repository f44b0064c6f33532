"""Where in the user's files each row came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from frtkt_core.arrays import Ints
from frtkt_core.errors import quoted


@dataclass(frozen=True, eq=False)
class Places:
    """The rows of several files, end to end.

    Those of `files[i]` run from `starts[i]` to `starts[i + 1]`. `rows` has the number that a
    spreadsheet would show beside each.
    """

    files: tuple[str, ...] = ()
    starts: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    rows: Ints = field(default_factory=lambda: np.empty(0, np.int32))

    @classmethod
    def of(cls, file: str, first_row: int, size: int) -> Self:
        rows = np.arange(first_row, first_row + size, dtype=np.int32)
        return cls((file,), np.array([0, size]), rows)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            tuple(file for part in parts for file in part.files),
            np.concatenate([[0], *(np.diff(part.starts) for part in parts)]).cumsum(),
            np.concatenate([part.rows for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def spans(self) -> Iterator[tuple[str, slice]]:
        for file, start, end in zip(self.files, self.starts, self.starts[1:], strict=False):
            yield file, slice(start, end)

    def file_of(self, indices: Ints) -> Ints:
        return np.searchsorted(self.starts, indices, side="right") - 1

    def name(self, index: int, header: str | None = None) -> str:
        """A row, or its cell under `header`, as a message names it."""
        row = f"{self.files[self.file_of(np.array([index]))[0]]}, row {self.rows[index]}"
        return row if header is None else f"{row}, column {quoted([header])}"

    def examples(self, indices: Ints, most: int = 5) -> str:
        shown = [str(row) for row in self.rows[indices[:most]]]
        if len(self.files) > 1:
            files = self.file_of(indices[:most])
            shown = [f"{self.files[file]}: {row}" for file, row in zip(files, shown, strict=True)]
        return ", ".join([*shown, "..."] if len(indices) > most else shown)
