"""Finding lines that are not a table's rows: empty ones, more headers, and data above it."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Ints
from frtkt_core.errors import InputError, require
from frtkt_core.log.audit import Adjustment, Fate
from frtkt_core.log.names import bare, distinct
from frtkt_core.log.names import names as names_of
from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.cells.marks import RIGHT, WRONG
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import Grid
from frtkt_core.reading.vocabulary import HEADERS, REQUIRED, ROLES, named

_RESULTS = {"0", "1", *RIGHT, *WRONG}
_NEEDED = "|".join(HEADERS[role].replace(" > ", "|") for role in REQUIRED)


def exclude(cells: RoleCells, names: dict[str, pd.Categorical]) -> None:
    """Exclude the rows that repeat the header, have extra cells, are empty or name no student.

    Data above the header, or a second header with other columns, raises an `InputError`.
    """
    stack, mapping, grid = cells.stack, cells.mapping, cells.grid
    if not stack.first.shape:  # reshaping has dealt with these already
        _refuse_data_above(stack, mapping)
        cells.exclude(_repeated_headers(cells, names), Fate.REPEATED_HEADER)
    cells.exclude(grid.long, Fate.EXTRA_CELLS)
    own = [role for role in ("student", "skill") if mapping.columns[role][0] < stack.width]
    unnamed = np.logical_and.reduce([np.ones(cells.size, bool), *(names[r].isna() for r in own)])
    cells.exclude(_empty_rows(stack, grid, np.flatnonzero(unnamed)), Fate.EMPTY)
    cells.exclude(names["student"].isna(), Fate.NO_STUDENT)
    cells.adjust(grid.short, Adjustment.PADDED)


def _empty_rows(stack: Stack, grid: Grid, rows: Ints) -> Ints:
    """Those of `rows` with nothing in any column, in use or not."""

    def blank_in(grid: Grid, rows: Ints) -> Ints:
        for index in (index for index in grid.columns if index < stack.width and len(rows)):
            codes, texts = distinct(grid.columns[index].take(rows))
            rows = rows[(texts == "").to_numpy()[codes]]
        return rows

    rows = blank_in(grid, rows)
    others = [index for index in range(stack.width) if index not in grid.columns]
    return blank_in(stack.read(others)[0], rows) if len(rows) and others else rows


def _refuse_data_above(stack: Stack, mapping: RoleColumns) -> None:
    """Refuse rows above the header that look like answers rather than a title."""
    student, skill, correct = (mapping.columns[role][0] for role in REQUIRED)
    for table in stack.tables:
        alike, loosely_alike = [], []
        for number, row in enumerate(table.above, 1):
            cells = {index: cell.strip().lower() for index, cell in enumerate(row) if cell.strip()}
            if student in cells and skill in cells and cells.get(correct) in _RESULTS:
                alike.append(number)
            if len(cells) > 2 and _RESULTS & set(cells.values()):
                loosely_alike.append(number)
        if alike or len(loosely_alike) > 5:
            raise InputError(
                f"{table.name}, row {min(alike + loosely_alike)}: this looks like an answer, but "
                f"is above the header in row {table.first_row - 1}. Move that header to the top. "
                "If it is a second header, save each table as a file of its own."
            )


def _repeated_headers(cells: RoleCells, names: dict[str, pd.Categorical]) -> Ints:
    """The rows that repeat the header. One that starts a table of other columns is refused."""
    stack, columns, grid = cells.stack, cells.mapping.columns, cells.grid
    headers = [bare(name) for name in stack.header]
    pattern = f"^(?:{'|'.join([_NEEDED, *filter(None, headers)])})(?:[,;\t|]|$)"

    def heads(values: pd.Categorical) -> np.ndarray:
        lower = pc.utf8_lower(pa.array(values.categories))
        texts = pc.replace_substring_regex(lower, r"[^\pL\pN,;\t|]", "")
        return np.asarray(np.append(pc.match_substring_regex(texts, pattern), False)[values.codes])

    # A student or skill that is not in the file's own columns cannot show a header.
    own = [role for role in ("student", "skill") if columns[role][0] < stack.width]
    roles = own if len(own) == 2 else [*own, "problem"]
    rows = np.flatnonzero(np.logical_or.reduce([heads(names[role]) for role in roles]))
    used = sorted(index for index in cells.mapping.used if index < stack.width)
    if not (len(rows) and used):
        return rows
    texts = pd.DataFrame({at: names_of(grid.columns[at].take(rows)) for at in used}, dtype="str")
    texts = texts.fillna("").assign(long=np.isin(rows, grid.long))
    # A student or skill that is only named like a column has a result beside it.
    results = texts.get(columns["correct"][0], texts[used[0]]).str.lower()
    repeats = np.zeros(len(rows), bool)
    suspects = texts[~results.isin(_RESULTS - {"correct"})]
    for (*row, long), at in suspects.groupby([*texts]).groups.items():
        same = [bare(cell) == headers[index] for index, cell in zip(used, row, strict=True) if cell]
        words = {bare(word) for cell in row for word in re.split("[,;\t|]", cell)} - {""}
        known = {word for word in words if word in headers or named([word], *ROLES)}
        repeats[at] = all(same) and len(same) > 2 and not long
        require(
            repeats[at[0]] or len(known) < 2 + ("correct" in known),
            f"{cells.row_numbers.name(rows[at[0]])}: this is a second header, with other columns "
            "than the first. Save each table as a file of its own, and give both.",
        )
    return rows[repeats]
