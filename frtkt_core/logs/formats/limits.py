"""The largest input that is read. Anything larger is refused before it is loaded."""

from frtkt_core.errors import InputError

UNPACKED_BYTES = 4 * 2**30
ROWS = 50_000_000
COLUMNS = 2_000
SHEET_CELLS = 50_000_000
EMPTY_CELLS = 12_000_000


def check(name: str, size: int = 0, rows: int = 0, columns: int = 0, sheet_cells: int = 0) -> None:
    for amount, limit, unit, remedy in (
        (size, UNPACKED_BYTES, "bytes unpacked", "Keep only the columns in use, or use Parquet."),
        (rows, ROWS, "rows", "Take a sample of the students."),
        (columns, COLUMNS, "columns", "Keep only the columns in use, with one answer a row."),
        (sheet_cells, SHEET_CELLS, "cells in a sheet", "Save the table as CSV."),
    ):
        if amount > limit:
            raise InputError(f"{name} is past the limit of {limit:,} {unit}. {remedy}")
