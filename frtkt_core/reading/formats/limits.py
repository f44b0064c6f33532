"""Limits on the size of input: absolute ones, and on how far a file may expand."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from frtkt_core.errors import InputError

UNPACKED_BYTES = 4 * 2**30
ROWS = 50_000_000
COLUMNS = 2_000
ANY_FILE_BYTES = 16_000_000
EXPANSION = 250
"""Only a table that repeats itself almost exactly packs tighter than this."""
ROW_BYTES = 8
"""What a row counts beside its cells, as even an empty one takes memory."""


def check(name: str, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Raise an `InputError` if the bytes, rows or columns are past their limit."""
    for amount, limit, unit, remedy in (
        (size, UNPACKED_BYTES, "bytes unpacked", "Keep only the columns in use, or use Parquet."),
        (rows, ROWS, "rows", "Take a sample of the students."),
        (columns, COLUMNS, "columns", "Keep only the columns in use, with one answer a row."),
    ):
        if amount > limit:
            raise InputError(f"{name} is past the limit of {limit:,} {unit}. {remedy}")


class Allowance:
    """How far a file of `size` bytes may expand. Its members, sheets and columns all share it."""

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._total = ANY_FILE_BYTES + EXPANSION * size
        self._charges: dict[Hashable, int] = {}
        self.left = self._total
        self.decoding_bytes = 250_000_000 + 5 * self._total
        self.decoding_seconds = self._total / 1e6

    def charge(self, part: Hashable, remedy: str, size: int = 0, rows: int = 0) -> None:
        """Count a part of the file, or refuse it. A part that is read again counts only once."""
        amount = size + ROW_BYTES * rows
        left = self.left + self._charges.get(part, 0) - amount
        if left < 0:
            cause = f"{self._name} expands to over {self._total / 1e6:,.0f} MB"
            raise InputError(f"{cause}, far more than a file of its size should. {remedy}")
        self.left, self._charges[part] = left, amount


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    """Turns running out of memory into a refusal."""
    try:
        yield
    except MemoryError as error:
        raise InputError(
            f"{name} does not fit in the memory that is free. Close other programs, keep only the "
            "columns in use, or take a sample of the students."
        ) from error
