"""A sheet of a spreadsheet to a `Table`."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from frtkt_core.errors import InputError, Question, quoted, require
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.sources import Unpacked
from frtkt_core.logs.formats.table import SAMPLE_ROWS, Grid, Recognise, Table, find_header


def workbook_table(content: Unpacked, recognise: Recognise, sheet: str | None, flag: str) -> Table:
    """The named sheet, or else the one whose header names the most expected columns."""
    try:
        _check_extent(content)
        ods = b"opendocument" in content.data[:100]  # its merged cells cannot be loaded
        book = CalamineWorkbook.from_filelike(io.BytesIO(content.data))
        names = tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
        if sheet is not None and len(names) > 1:
            require(
                sheet in names,
                f"{content.name} has no sheet {quoted([sheet])}. Choose from {quoted(names)}.",
            )
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=not ods)
            for name in ([sheet] if sheet in names else names)
        ]
    except (
        CalamineError,
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{content.name} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx or CSV, without a password."
        ) from error
    tables = [_table(content, each, names, recognise) for each in sheets if each.height]
    what = f"The sheet {quoted([sheet])} of {content.name}" if sheet in names else content.name
    require(tables, f"{what} is empty. Add a header row, and data below it.")
    most = max(recognise(table.header) for table in tables)
    best = [table for table in tables if recognise(table.header) == most]
    if len(best) > 1:
        raise Question(
            f"{content.name} has several sheets that could be meant: "
            f"{quoted(table.sheet for table in best)}. Which should be read?",
            f"{flag} NAME",
            {str(table.sheet): {"sheet": table.sheet} for table in best},
        )
    return best[0]


def _check_extent(content: Unpacked) -> None:
    """Calamine allocates a sheet's whole rectangle, however few cells are filled."""
    if not zipfile.is_zipfile(file := io.BytesIO(content.data)):
        return
    archive = zipfile.ZipFile(file)
    for member in archive.namelist():
        start = archive.open(member).read(4096) if member.startswith("xl/worksheets/") else b""
        if corner := re.search(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', start):
            width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(corner[1])))
            limits.check(content.name, sheet_cells=width * int(corner[2]))


def _table(
    content: Unpacked, sheet: CalamineSheet, names: tuple[str, ...], recognise: Recognise
) -> Table:
    limits.check(content.name, columns=sheet.width)
    top = [[_text(cell) for cell in row] for row in islice(sheet.iter_rows(), SAMPLE_ROWS)]
    at = find_header(content.name, top, recognise) if "".join(map("".join, top)).strip() else 0

    def read(wanted: Sequence[int]) -> Grid:
        columns: dict[int, list[str]] = {index: [] for index in wanted}
        for cells in islice(sheet.iter_rows(), at + 1, None):
            for index, values in columns.items():
                values.append(_text(cells[index]))
        # A name merged down a column holds for each of its rows.
        for (first, left), (last, _) in sheet.merged_cell_ranges or ():
            merged = columns.get(left - sheet.start[1], []) if sheet.start else []
            for row in range(first - at, min(last - at, len(merged))) if first > at else ():
                merged[row] = merged[row - 1]
        return Grid({i: pa.chunked_array([values], pa.string()) for i, values in columns.items()})

    header = [cell.strip() for cell in top[at]]
    return Table(
        content.name, header, top[at + 1 :], read, at + 2, content.sha256, sheet.name, names
    )


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
