"""Reading the sheets of a spreadsheet as `Table`s."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

import pyarrow as pa

from frtkt_core.errors import Doubt, Question, quoted, require
from frtkt_core.log.audit import Unused
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.decoder_process import decode
from frtkt_core.reading.formats.sources import Unpacked
from frtkt_core.reading.formats.table import NO_HEADER, SAMPLE_ROWS, FindHeader, Grid, Table
from frtkt_core.reading.vocabulary import unnamed

ALL_SHEETS, EVERY = "All of them", "*"
"""An answer, and what it gives for a sheet's name, so as to take in next week's sheet too."""
TOO_LARGE = (
    "The usual cause is a stray cell far from the table, which Ctrl+End finds. Delete it, or copy "
    "the table to a new file."
)


Merit = Callable[[Sequence[str]], int]
"""How much a sheet's header is like the one that is expected."""


def workbook_tables(
    file: Unpacked, header: FindHeader, merit: Merit, wanted: tuple[str, ...], passed: list[Unused]
) -> list[Table]:
    """The `wanted` sheets, or else the visible one whose header has the most `merit`."""
    book = decode(file, TOO_LARGE, "workbook", wanted, SAMPLE_ROWS, file.allowance.left)
    names, visible, chosen = book["names"], book["visible"], book["chosen"]
    filled = {sheet["name"]: _table(file, sheet, header) for sheet in book["sheets"]}
    what = f"The sheet {quoted(chosen)} of {file.name}" if chosen else file.name
    require(filled, f"{what} is empty. Add a header row, and data below it.")
    read = list(filled) if chosen else _best(file, filled, merit, wanted)
    for name in (name for name in names if name not in read):
        why = "another sheet" if chosen or name in filled else "an empty sheet"
        passed.append(Unused(f"{file.name}/{name}", why if name in visible else "a hidden sheet"))
    labels = {own: f"{file.name}/{own}" if read[1:] else file.name for own in read}
    return [replace(filled[own], sheets=names, name=labels[own]) for own in read]


def _best(
    file: Unpacked, tables: dict[str, Table], merit: Merit, wanted: Sequence[str]
) -> list[str]:
    merits = {name: (any(own.sample), merit(own.header)) for name, own in tables.items()}
    names = [name for name in merits if merits[name] == max(merits.values())]
    if len(names) == 1 or EVERY in wanted:
        return names
    choices = {ALL_SHEETS: {"sheet": (*wanted, EVERY)}}
    choices |= {name: {"sheet": (*wanted, name)} for name in names}
    missing = f"{file.name} has no sheet {quoted(wanted)}. It" if wanted else file.name
    text = f"{missing} has several sheets that could be meant: {quoted(names)}. Read all, or one?"
    alike = len({tuple(tables[name].header[:3]) for name in names}) == 1
    likely = ALL_SHEETS if alike or merits[names[0]][1] > 2 else None
    raise Question(Doubt(f"sheet of {file.name}", text, choices, likely, guess=names[0]))


def _table(
    file: Unpacked, sheet: dict[str, Any], find: FindHeader, row: int | None = None
) -> Table:
    """One sheet, as `decoders.workbook` gives it, as a table."""
    blocks, width = sheet["blocks"], len(sheet["blocks"][0])
    cause = f"{file.name} is past the limit of {limits.COLUMNS:,} columns."
    require(width <= limits.COLUMNS, f"{cause} {TOO_LARGE}")
    top = [list(row) for row in zip(*map(_texts, blocks[0]), strict=True)]
    part, filled = f"{file.part}/{sheet['name']}", "".join(map("".join, top)).strip()
    at = find(file.name, top, row) if filled else 0
    header = [*map(unnamed, range(width))] if at == NO_HEADER else top[at]
    header, size = [" ".join(cell.split()) for cell in header], 32 * width * sheet["rows"]

    def column(index: int) -> pa.ChunkedArray:
        cells = [text for block in blocks for text in _texts(block[index])]
        merges = [(a, b) for place, a, b in sheet["merges"] if place == index and a > at]
        added = _fill_down(cells, merges)
        file.allowance.charge((column, index), "Unmerge its cells.", added)
        return pa.chunked_array([cells[at + 1 :]], pa.string())

    def read(wanted: Sequence[int]) -> Grid:
        return Grid({index: column(index) for index in wanted})

    table = Table(
        file.name, header, top[at + 1 :], read, at + 2, top[: max(at, 0)], size, file.sha256
    )
    again = partial(_table, file, sheet, find)
    return replace(table, part=part, sheet=sheet["name"], with_header=again)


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
