"""Benchmark sets that hold each student's answers as lists: the three-line format, and pyKT's."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Ints, Mask
from frtkt_core.errors import InputError, require
from frtkt_core.reading.apply.book import long_table
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.sources import Unpacked
from frtkt_core.reading.formats.table import Grid, Reshaping, Table, end_to_end
from frtkt_core.reading.layouts import SEQUENCES
from frtkt_core.reading.vocabulary import positions

LINES = {
    3: ("concepts", "responses"),
    4: ("questions", "concepts", "responses"),
    6: ("questions", "concepts", "responses", "timestamps", "usetimes"),
}
"""What follows the first line of a student's block, by the number of lines in it."""
_LISTS, _MARK = (*LINES[6], "selectmasks", "is_repeat"), "[,;\t]"


def blocks_of_lines(file: Unpacked) -> Table | None:
    """A file with no header and a few lines a student as a table, or None if it is not one."""
    name, data = file.name, file.data
    if not re.match(rb'\s*"?[^\r\n,;\t]{1,60}([,;\t]\d+)?[,;\t]*[\r\n]', data):
        return None
    top = _lines(data[: 2**20])[1][:25].to_pylist()
    forms = ((size, mark) for size in LINES for mark in (*",;\t", _MARK))
    size, mark = next((each for each in forms if _is_in_blocks(top, *each)), (0, ""))
    if not size:
        return None
    limits.check(name, rows=sum(map(data.count, (b",", b";", b"\t"))) // (size - 1))
    numbers, lines = _lines(data)
    cause = f"{name}, row {numbers[-1]}: the file ends within a student's {size} lines."
    require(not len(lines) % size, f"{cause} Export it again, or remove that student.")
    heads = [_cells(line, mark) for line in lines[::size].to_pylist()]
    lists = {own: lines[at::size] for at, own in enumerate(LINES[size], 1)}
    rows = numbers[LINES[size].index("responses") + 1 :: size]
    block, made = _exploded(name, lists, rows, mark)
    lengths = np.bincount(block, minlength=len(heads))
    for at in (at for at, head in enumerate(heads) if size != 4 and head[-1] != str(lengths[at])):
        cause = f"this should be the number of the student's answers, which is {lengths[at]}."
        remedy = "Check for a lost or added line."
        raise InputError(f"{name}, row {numbers[at * size]}: {cause} {remedy}")
    text = Table(name, (), (), lambda _: Grid({}), 1, (), len(data), file.sha256, file.part)
    # Numbering starts again in each file, and its first student is not another's first.
    ids = [head[0] if size == 6 else f"{text.stem} {n}" for n, head in enumerate(heads, 1)]
    made = {"uid": pa.chunked_array([ids]).take(block), **made}
    shape = Reshaping(replace(SEQUENCES, name=f"Sequences of {size} lines"))
    text = replace(text, encoding=file.encoding)
    return long_table(text, shape, block, Grid({}, rows=rows[block]), {}, made)


def lists_in_cells(table: Table) -> Table | None:
    """A pyKT table, whose cells are lists, with a row an answer; or None if it is not one.

    A long sequence goes on in the next row, and padding fills the last.
    """
    names = _LISTS if positions("uid", table.header) else ()
    found = {name: where[0] for name in names if (where := positions(name, table.header))}
    results = (row[found["responses"] :][:1] for row in table.sample if "responses" in found)
    if len(found) < 2 or not any(re.search("[,~]", "".join(cell)) for cell in results):
        return None
    grid: Grid = table.read(range(len(table.header)))
    lists = {name: grid.columns[at].cast(pa.string()).fill_null("") for name, at in found.items()}
    lists = {name: pc.replace_substring(cells, "~~", ",") for name, cells in lists.items()}
    limits.check(table.name, rows=pc.sum(pc.count_substring(lists["responses"], ",")).as_py() or 0)
    at, made = _exploded(table.name, lists, table.first_row + np.arange(len(grid)), _MARK)

    def holds(name: str, text: str) -> Mask:
        return np.asarray(pc.equal(made[name], text)) if name in made else np.zeros(len(at), bool)

    # In windows that overlap, the mask leaves each answer in only one.
    real = ~(holds("responses", "-1") | holds("responses", "") | holds("selectmasks", "-1"))
    repeat = holds("is_repeat", "1")[real]
    made = {name: cells.filter(real) for name, cells in made.items() if name in LINES[6]}
    if repeat.any():
        ids = [f"{table.sha256[:8]}{table.part} {number}" for number in range((~repeat).sum() + 1)]
        made["(answer)"] = pa.chunked_array([ids]).take((~repeat).cumsum())
    notes = () if real.all() else ("The padding of the sequences was dropped.",)
    carried = {index: cells for index, cells in grid.columns.items() if index not in found.values()}
    places = Grid({}, rows=table.first_row + at[real])
    return long_table(table, Reshaping(SEQUENCES, notes=notes), at[real], places, carried, made)


def _lines(data: bytes) -> tuple[Ints, pa.Array]:
    """The lines that are not empty, with their numbers. A spreadsheet pads them with delimiters."""
    unquoted = data.replace(b'"', b"").decode(errors="ignore")
    lines = pa.array(unquoted.splitlines(), pa.large_string())
    lines = pc.utf8_ltrim(pc.utf8_rtrim(lines, ",;\t \x1a"), " ")
    filled = np.flatnonzero(pc.utf8_length(lines))
    return filled + 1, lines.take(filled)


def _cells(line: str, mark: str) -> list[str]:
    return [cell.strip() for cell in re.split(mark, line)]


def _is_in_blocks(lines: list[str], size: int, mark: str) -> bool:
    """Whether the lines start with blocks of `size`, when split by the pattern `mark`."""
    top = [_cells(line, mark) for line in lines]
    blocks = [top[at : at + size] for at in range(0, len(top) - size + 1, size)][:2]
    for head, *lists in blocks:
        results = lists[LINES[size].index("responses")]
        counted = size == 4 or head[-1] == str(len(results))
        alike = all(len(each) == len(results) or each == ["NA"] for each in lists)
        if not (len(head) <= 2 and counted and alike and set(results) <= {"0", "1"}):
            return False
    return bool(blocks) and (max(map(len, top)) > 2 or (size != 4 and mark == _MARK))


def _exploded(
    file: str, lists: Mapping[str, pa.Array], rows: Ints, mark: str
) -> tuple[Ints, dict[str, pa.ChunkedArray]]:
    """Each entry's sequence, and the entries of each list. One that is NA throughout is dropped."""
    names = ["responses", *(n for n in lists if not pc.all(pc.equal(lists[n], "NA")).as_py())]
    split = {name: pc.split_pattern_regex(lists[name], mark) for name in dict.fromkeys(names)}
    made, lengths = {}, np.asarray(pc.list_value_length(split["responses"]))
    for name, cells in split.items():
        own = np.asarray(pc.list_value_length(cells))
        for at in np.flatnonzero(own != lengths):
            counts = f"{lengths[at]:,} responses but {own[at]:,} {name}"
            cause = f"{file}, row {rows[at]}: there are {counts}."
            raise InputError(f"{cause} Export it again: a spreadsheet cuts long lists short.")
        entries = pc.utf8_trim(pc.list_flatten(cells), " []" if mark == _MARK else " ")
        made[name] = end_to_end([pa.table([entries], [name])[name]])
    return np.repeat(np.arange(len(lengths)), lengths), made
