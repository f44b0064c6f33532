"""Reading the sheets of a spreadsheet as `Table`s."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

import pyarrow as pa

from frtkt_core.errors import Choice, Doubt, InputError, Question, quoted, require
from frtkt_core.log.audit import Unused
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.decoder_process import Undecodable, decode
from frtkt_core.reading.formats.sources import Unpacked
from frtkt_core.reading.formats.table import (
    NO_HEADER,
    SAMPLE_ROWS,
    Grid,
    HeaderFinder,
    Table,
    identity_of,
)
from frtkt_core.reading.vocabulary import unnamed

ALL_SHEETS = "All of them"
TOO_LARGE = (
    "The usual cause is a stray cell far from the table, which Ctrl+End finds. Delete it, or copy "
    "the table to a new file."
)


def workbook_tables(
    file: Unpacked, headers: HeaderFinder, wanted: tuple[str, ...]
) -> list[Table | Unused]:
    """The `wanted` sheets, or else the visible one whose header names the most expected columns."""
    try:
        book = decode(file, TOO_LARGE, "workbook", wanted, SAMPLE_ROWS, file.allowance.left)
    except Undecodable as error:
        raise InputError(
            f"{file.name} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx or CSV, without a password."
        ) from error
    rows = sum(sheet["rows"] for sheet in book["sheets"])
    file.allowance.charge(object(), TOO_LARGE, book["size"], rows)
    names, visible, chosen = book["names"], book["visible"], book["chosen"]
    filled = {sheet["name"]: _table(file, sheet, headers) for sheet in book["sheets"]}
    what = f"The sheet {quoted(chosen)} of {file.name}" if chosen else file.name
    require(filled, f"{what} is empty. Add a header row, and data below it.")
    tables = (
        list(filled.values()) if chosen else [_best(file, list(filled.values()), headers, wanted)]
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
    file: Unpacked, tables: list[Table], headers: HeaderFinder, wanted: Sequence[str]
) -> Table:
    tables = [table for table in tables if table.sample] or tables
    most = max(headers.merit(table.header) for table in tables)
    best = [table for table in tables if headers.merit(table.header) == most]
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


def _table(file: Unpacked, sheet: dict[str, Any], headers: HeaderFinder) -> Table:
    """One sheet, as `decoders.workbook` gives it, as a table."""
    blocks, width = sheet["blocks"], len(sheet["blocks"][0])
    limits.check(file.name, rows=sheet["rows"], columns=width)
    top = [list(row) for row in zip(*map(_texts, blocks[0]), strict=True)]
    part, filled = f"{file.part}/{sheet['name']}", "".join(map("".join, top)).strip()
    at = headers.row(file.name, identity_of(file.sha256, part), top) if filled else 0
    header = map(unnamed, range(width)) if at == NO_HEADER else top[at]

    def column(index: int) -> pa.ChunkedArray:
        cells = [text for block in blocks for text in _texts(block[index])]
        merges = [(a, b) for place, a, b in sheet["merges"] if place == index and a > at]
        added = _fill_down(cells, merges)
        file.allowance.charge((column, index), "Unmerge its cells.", added)
        return pa.chunked_array([cells[at + 1 :]], pa.string())

    return Table(
        file.name,
        [" ".join(cell.split()) for cell in header],
        top[at + 1 :],
        lambda wanted: Grid({index: column(index) for index in wanted}),
        first_row=at + 2,
        above=top[: max(at, 0)],
        size=32 * width * sheet["rows"],
        sha256=file.sha256,
        part=part,
        sheet=sheet["name"],
    )


def _fill_down(cells: list[str], merges: list[tuple[int, int]]) -> int:
    """Copy each merged cell from its first row to its last. Returns the characters added."""
    added = filled_to = 0
    for first, last in sorted(merges):
        first, last = max(first, filled_to), min(last, len(cells) - 1)  # they can overlap
        if first < last:
            cells[first + 1 : last + 1] = [cells[first]] * (last - first)
            added, filled_to = added + len(cells[first]) * (last - first), last
    return added


def _texts(pickled: bytes) -> list[str]:
    return list(map(_text, pickle.loads(pickled)))


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
