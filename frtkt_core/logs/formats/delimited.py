"""Delimited text to a `Table`."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from frtkt_core.errors import InputError
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.sources import Unpacked
from frtkt_core.logs.formats.table import (
    HEADER_SEARCH_ROWS,
    SAMPLE_ROWS,
    Grid,
    Recognise,
    Table,
    find_header,
)

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
DELIMITERS = "\t;|,"
LONGEST_ROW = 2**23

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


def delimited_table(content: Unpacked, recognise: Recognise) -> Table:
    name, data = content.name, _utf8(content)
    top = data[:LONGEST_ROW].splitlines(keepends=True)[: HEADER_SEARCH_ROWS + SAMPLE_ROWS]
    lines = [line.decode(errors="ignore") for line in top]
    delimiters = [_delimiter(line) for line in lines[:HEADER_SEARCH_ROWS]]
    rows = [_split(line, mark) for line, mark in zip(lines, delimiters, strict=False)]
    at = find_header(name, rows, recognise)
    header, delimiter = [cell.strip() for cell in rows[at]], delimiters[at]
    limits.check(name, columns=len(header))
    body = _Body(name, data, sum(map(len, top[: at + 1])), at + 2, len(header), delimiter)
    return Table(
        name,
        header,
        sample=[_split(line, delimiter) for line in lines[at + 1 :]],
        read=body.read,
        first_row=body.first_row,
        sha256=content.sha256,
        semicolons=delimiter == ";",
    )


def _utf8(content: Unpacked) -> bytes:
    data = content.data
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if found is None:
        raise InputError(
            f"{content.name} is a binary file, not a table. "
            "Give a CSV, TSV, Excel (.xlsx) or Parquet file."
        )
    return data if found in ("ascii", "utf-8") else data.decode(found, "replace").encode()


def _delimiter(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(line[:2000].replace("'", ""), DELIMITERS).delimiter
    except csv.Error:  # a title or an empty line has none
        return ","


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


@dataclass(frozen=True)
class _Body:
    """The rows below the header, which start at byte `start` of the UTF-8 `data`."""

    name: str
    data: bytes
    start: int
    first_row: int
    width: int
    delimiter: str

    def read(self, wanted: Sequence[int]) -> Grid:
        if self.start == len(self.data):
            return Grid({index: pa.chunked_array([], pa.string()) for index in wanted})
        lines = self._lines() if self._count('"') else 0
        # Tutors write tab-separated files without quoting. If every line is a whole row, a quote
        # that a student typed is only a character.
        literal = self.delimiter == "\t" and self._count("\t") == lines * (self.width - 1)
        try:
            table, ragged = self._parse(wanted, literal)
        except pa.ArrowInvalid as error:
            self._refuse_stray_quote()
            raise InputError(
                f"{self.name} cannot be read as a table ({str(error)[:120]}). "
                "Open it in a spreadsheet and save it as CSV UTF-8."
            ) from error
        if table.num_rows + len(ragged) < lines or (lines and ragged):
            self._refuse_stray_quote()
        spaced = lines and self._count(self.delimiter + ' "')
        columns = [_unquote(cells) if literal or spaced else cells for cells in table.columns]
        return self._with_ragged(dict(zip(wanted, columns, strict=True)), table.num_rows, ragged)

    def _count(self, text: str) -> int:
        return self.data.count(text.encode(), self.start)

    def _lines(self) -> int:
        ends = self._count("\n") + self._count("\r") - self._count("\r\n")
        return ends + (not self.data.endswith((b"\n", b"\r")))

    def _parse(self, wanted: Sequence[int], literal: bool) -> tuple[pa.Table, dict[int, str]]:
        ragged: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        names = [str(index) for index in range(self.width)]
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(self.data).slice(self.start)),
            # Only the single-threaded reader numbers the rows that it sets aside.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=LONGEST_ROW),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter,
                quote_char=False if literal else '"',
                newlines_in_values=not literal,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[index] for index in wanted],
            ),
        )
        return table, ragged

    def _with_ragged(
        self, columns: dict[int, pa.ChunkedArray], whole: int, ragged: dict[int, str]
    ) -> Grid:
        """Put the rows that were set aside back in their places, padded if short."""
        if not ragged:
            return Grid(columns)
        short, long = [], []
        extra: dict[int, list[str]] = {index: [] for index in columns}
        for place, text in ragged.items():
            cells = _split(text, self.delimiter)
            if len(cells) < self.width:
                short.append(place)
            elif "".join(cells[self.width :]).strip():
                long.append(place)
            for index, values in extra.items():
                values.append(cells[index] if index < len(cells) else "")
        aside = np.zeros(whole + len(ragged), bool)
        aside[list(ragged)] = True
        order = np.where(aside, whole + aside.cumsum(), (~aside).cumsum()) - 1
        columns = {
            index: pa.chunked_array([*cells.chunks, extra[index]], pa.string()).take(order)
            for index, cells in columns.items()
        }
        return Grid(columns, np.array(short, np.int64), np.array(long, np.int64))

    def _refuse_stray_quote(self) -> None:
        """A quote that is never closed, or is closed by another stray one, swallows rows."""
        text = io.TextIOWrapper(io.BytesIO(self.data), "utf-8", "replace", newline=None)
        reader = csv.reader(
            islice(text, self.first_row - 1, None), delimiter=self.delimiter, strict=True
        )
        row, line = self.first_row, 0
        try:
            for cells in reader:
                if reader.line_num > line + 1 and any(map(self._holds_rows, cells)):
                    break
                row, line = row + 1, reader.line_num
            else:
                return
        except csv.Error:
            pass
        raise InputError(
            f'{self.name}, row {row}: a quotation mark (") opens a cell and does not close it, '
            "which would swallow what follows. Remove it, or put the whole cell in quotes and "
            "double the mark."
        )

    def _holds_rows(self, cell: str) -> bool:
        return cell.count(self.delimiter) == cell.count("\n") * (self.width - 1) > 0


def _unquote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    pattern = r'^ *"((?:[^"]|"")*)" *$'
    inner = pc.replace_substring(pc.replace_substring_regex(cells, pattern, r"\1"), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, pattern), inner, cells)
