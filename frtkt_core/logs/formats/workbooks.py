"""The sheets of a spreadsheet to `Table`s."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import islice

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from frtkt_core.errors import Choice, Doubt, InputError, Question, quoted, require
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.extent import check_extent
from frtkt_core.logs.formats.sources import Unpacked
from frtkt_core.logs.formats.table import SAMPLE_ROWS, Grid, Recognise, Table, Unused, find_header

ALL_SHEETS = "All of them"


def workbook_tables(
    file: Unpacked, recognise: Recognise, wanted: tuple[str, ...]
) -> list[Table | Unused]:
    """The `wanted` sheets, or else the visible one whose header names the most expected columns."""
    ods = b"opendocument" in file.data[:100]  # its merged cells cannot be loaded
    try:
        check_extent(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        about = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = tuple(each.name for each in about)
        visible = [each.name for each in about if each.visible == SheetVisibleEnum.Visible]
        # With several workbooks, a name that was given may be only another's.
        chosen = [name for name in names if name in wanted]
        sheets = [book.get_sheet_by_name(n, load_merged_cells=not ods) for n in chosen or visible]
    except (
        CalamineError,
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{file.name} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx or CSV, without a password."
        ) from error
    filled = {each.name: _table(file, each, recognise, ods) for each in sheets if each.height}
    what = f"The sheet {quoted(chosen)} of {file.name}" if chosen else file.name
    require(filled, f"{what} is empty. Add a header row, and data below it.")
    tables = (
        list(filled.values()) if chosen else [_best(file, list(filled.values()), recognise, wanted)]
    )
    found: list[Table | Unused] = [
        replace(table, sheets=names, name=f"{file.name}/{table.sheet}" if tables[1:] else file.name)
        for table in tables
    ]
    for name in names:
        if name not in [table.sheet for table in tables]:
            why = "another sheet" if chosen or name in filled else "an empty sheet"
            found.append(
                Unused(f"{file.name}/{name}", why if name in visible else "a hidden sheet")
            )
    return found


def _best(
    file: Unpacked, tables: list[Table], recognise: Recognise, wanted: Sequence[str]
) -> Table:
    tables = [table for table in tables if table.sample] or tables
    most = max(recognise(table.header) for table in tables)
    best = [table for table in tables if recognise(table.header) == most]
    if len(best) == 1:
        return best[0]
    names = [str(table.sheet) for table in best]
    choices: dict[str, Choice] = {name: {"sheet": (*wanted, name)} for name in names}
    choices[ALL_SHEETS] = {"sheet": (*wanted, *names)}
    missing = f"{file.name} has no sheet {quoted(wanted)}. It" if wanted else file.name
    raise Question(
        Doubt(
            f"sheet of {file.name}",
            f"{missing} has several sheets that could be meant: {quoted(names)}. "
            "Which should be read?",
            choices,
            ALL_SHEETS if most > 2 else names[0],
        )
    )


def _table(file: Unpacked, sheet: CalamineSheet, recognise: Recognise, ods: bool) -> Table:
    limits.check(file.name, columns=sheet.width)
    top = [[_text(cell) for cell in row] for row in islice(sheet.iter_rows(), SAMPLE_ROWS)]
    at = find_header(file.name, top, recognise) if "".join(map("".join, top)).strip() else 0

    def read(wanted: Sequence[int]) -> Grid:
        columns: dict[int, list[str]] = {index: [] for index in wanted}
        for cells in islice(sheet.iter_rows(), at + 1, None):
            for index, values in columns.items():
                values.append(_text(cells[index]))
        # A name merged down a column holds for each of its rows.
        for (first, left), (last, _) in () if ods else sheet.merged_cell_ranges:
            merged = columns.get(left - sheet.start[1], []) if sheet.start else []
            for row in range(first - at, min(last - at, len(merged))) if first > at else ():
                merged[row] = merged[row - 1]
        return Grid({i: pa.chunked_array([values], pa.string()) for i, values in columns.items()})

    return Table(
        file.name,
        [" ".join(cell.split()) for cell in top[at]],
        top[at + 1 :],
        read,
        first_row=at + 2,
        above=top[:at],
        size=32 * sheet.width * sheet.height,
        sha256=file.sha256,
        part=f"{file.part}/{sheet.name}",
        sheet=sheet.name,
    )


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
