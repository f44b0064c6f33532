"""Reading delimited text, such as CSV, in any encoding, as a `Table`."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, tee

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from frtkt_core.errors import Doubt, InputError, Question, require
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.sources import Unpacked
from frtkt_core.reading.formats.table import (
    NO_HEADER,
    SAMPLE_ROWS,
    TOP_ROWS,
    FindHeader,
    Grid,
    Table,
)
from frtkt_core.reading.vocabulary import unnamed

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16")
CODE_PAGES = (*(f"cp{n}" for n in (1252, 1250, 1251, *range(1253, 1257), 932, 949)), "gb18030")


def as_utf8(file: Unpacked, given: str | None, outright: bool) -> Unpacked:
    """The file in UTF-8, with the name of the encoding that it came in.

    An encoding that was not given `outright` for this file does not overrule Unicode, which
    chardet does not mistake.
    """
    data = file.data
    known, whole_file = UNICODE + CODE_PAGES, len(data) + 1
    guess = chardet.detect(data, include_encodings=known, max_bytes=whole_file, compat_names=False)
    found = guess["encoding"]
    encoding = given if given and (outright or found not in UNICODE) else found
    if encoding is None:
        raise InputError(f"{file.name} is a binary file, not a table. Give a CSV or .xlsx file.")
    encoding = codecs.lookup(encoding).name
    if encoding == found and found in ("ascii", "utf-8"):
        return replace(file, encoding="utf-8")
    try:
        data = data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeError as error:
        raise _not_in(encoding, file, getattr(error, "start", 0), found) from error
    return replace(file, data=data, encoding=encoding)


def _not_in(encoding: str, file: Unpacked, start: int, found: str | None) -> InputError:
    line = len((file.data[:start].decode(encoding, "replace") + ".").encode().splitlines())
    text = f"{file.name}, row {line}: this is not {encoding}. Type that row's accents again"
    if found is None or codecs.lookup(found).name == encoding:
        return InputError(f"{text}, and save the file as CSV UTF-8.")
    choices = {found: {"files": {file.name: {"encoding": found}}}}
    return Question(Doubt("encoding", f"{text}, or read it as {found}?", choices))


DELIMITERS = "\t;|,"
LONGEST_ROW = 2**23
WIDE_COLUMNS = 16
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ASIDES = re.compile(r"\([^()\t]*\)|'")

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


@dataclass(frozen=True)
class _Record:
    """A row near the top, split by its own delimiter. `end` is the number of lines to its end."""

    cells: list[str]
    delimiter: str
    end: int


def delimited_table(file: Unpacked, find_header: FindHeader, given: int | None = None) -> Table:
    """The table in a file of delimited text, which must already be in UTF-8."""
    name, data = file.name, file.data
    matches = _LINE.finditer(data, 0, LONGEST_ROW)
    top = [each[0] for each in islice(matches, TOP_ROWS + SAMPLE_ROWS)]
    lines = [line.decode(errors="ignore") for line in top]
    searched, records = tee(_records(lines))
    at = find_header(name, (each.cells for each in searched), given)
    *above, found = islice(records, at + 1) if at != NO_HEADER else [_stand_in(records)]
    header, delimiter = [" ".join(cell.split()) for cell in found.cells], found.delimiter
    sample = list(csv.reader(lines[found.end :], delimiter=delimiter, skipinitialspace=True))
    one_more = all(len(row) == len(header) + 1 and row[-1] for row in sample[:20])
    if one_more and sample[1:] and header[1:]:
        # R's write.table starts each row with its name in quotes, under no header.
        cause = f"{name}, row {at + 1}: the header has one cell fewer than the rows."
        require(re.match(r'"\d+"', lines[found.end]), f"{cause} Name that column.")
        header = ["", *header]
    limits.check(name, columns=len(header))
    start = sum(map(len, top[: found.end]))
    last = data[max(start, len(data) - 2**16) :]
    end = len(data) - len(last) + len(last.rstrip(b"\r\n\x1a"))
    body = _Body(name, data, start, end, at + 2, len(header), delimiter)
    if len(header) > WIDE_COLUMNS:  # each short or empty row is padded to the header's width
        remedy = "Delete its empty rows, and the columns that are not in use."
        file.allowance.charge(object(), remedy, 4 * len(header) * body.lines())
    titles = [_split(lines[each.end - 1], delimiter) for each in above]
    table = Table(
        name, header, sample, body.read, at + 2, titles, len(data), file.sha256, file.part
    )
    again = partial(delimited_table, file, find_header)
    return replace(table, encoding=file.encoding, semicolons=delimiter == ";", with_header=again)


def _stand_in(records: Iterator[_Record]) -> _Record:
    """A made-up header for a table that has none."""
    widest = max(islice(records, TOP_ROWS), key=lambda each: len(each.cells))
    return _Record([*map(unnamed, range(len(widest.cells)))], widest.delimiter, 0)


def _records(lines: list[str]) -> Iterator[_Record]:
    """Split the first lines into rows.

    A quoted cell of a header may hold line breaks. A title's lone quote is only a character.
    """
    at = 0
    while at < len(lines):
        count = 1
        if lines[at].count('"') % 2 and re.search(f'(^|[{DELIMITERS}])"[^"]*$', lines[at]):
            quotes = np.cumsum([line.count('"') for line in lines[at:]])
            count = int((quotes % 2).argmin()) + 1
            ends_a_cell = re.match(f'[^"]*"[{DELIMITERS}]', lines[at + count - 1])
            count = count if ends_a_cell or count <= TOP_ROWS else 1
        text = " ".join(line.rstrip("\r\n") for line in lines[at : at + count])
        delimiter, at = _delimiter(text), at + count
        yield _Record(_split(text, delimiter), delimiter, at)


def _delimiter(line: str) -> str:
    line = _ASIDES.sub("", line[:2000])  # as in P(correct|known)
    if len(marks := [mark for mark in DELIMITERS if mark in line]) == 1 and '"' not in line:
        return marks[0]
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(DELIMITERS, key=lambda mark: (mark != "\t", -line.count(mark)))
    try:
        return sniffer.sniff(line, DELIMITERS).delimiter
    except csv.Error:  # a title or an empty line has none
        return ","


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


@dataclass(frozen=True)
class _Body:
    """The rows below the header, from byte `start` to byte `end` of the UTF-8 `data`."""

    name: str
    data: bytes
    start: int
    end: int
    first_row: int
    width: int
    delimiter: str

    def read(self, wanted: Sequence[int]) -> Grid:
        if self.start == self.end:
            return Grid({index: pa.chunked_array([], pa.string()) for index in wanted})
        lines = self.lines() if self._has('"') else 0
        # Tutors write tab-separated files without quoting. If every line is a whole row, a quote
        # that a student typed is only a character.
        literal = self.delimiter == "\t" and lines > 0 and self._every_line_is_whole()
        try:
            table, ragged = self._parse(wanted, literal)
        except pa.ArrowInvalid as error:
            self._refuse_stray_quote()
            cause = f"{self.name} cannot be read as a table ({str(error)[:120]})."
            remedy = "Open it in a spreadsheet and save it as CSV UTF-8."
            raise InputError(f"{cause} {remedy}") from error
        if not literal and (table.num_rows + len(ragged) < lines or (lines and ragged)):
            self._refuse_stray_quote()
        # After a space, Arrow takes a quote for a character.
        spaced = [lines and pc.any(pc.starts_with(own, " ")).as_py() for own in table.columns]
        columns = [_unquote(own) if literal or spaced[at] else own for at, own in enumerate(table)]
        return self._with_ragged(dict(zip(wanted, columns, strict=True)), table.num_rows, ragged)

    def _has(self, text: str) -> bool:
        return self.data.find(text.encode(), self.start, self.end) >= 0

    def _count(self, text: str) -> int:
        return self.data.count(text.encode(), self.start, self.end)

    def lines(self) -> int:
        lone_returns = self._count("\r") - self._count("\r\n") if self._has("\r") else 0
        return self._count("\n") + lone_returns + 1

    def _every_line_is_whole(self) -> bool:
        filled = sum(1 for _ in re.compile(rb"[\r\n][^\r\n]").finditer(self.data, self.start - 1))
        filled += self.start == 0
        return self._count(self.delimiter) == filled * (self.width - 1)

    def _parse(self, wanted: Sequence[int], literal: bool) -> tuple[pa.Table, dict[int, str]]:
        ragged: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        names = [str(index) for index in range(self.width)]
        body = pa.BufferReader(pa.py_buffer(self.data).slice(self.start, self.end - self.start))
        # Only the single-threaded reader numbers the rows that it sets aside.
        reading = arrow_csv.ReadOptions(
            column_names=names, use_threads=False, block_size=LONGEST_ROW
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.delimiter,
            quote_char=False if literal else '"',
            newlines_in_values=not literal,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        )
        as_text = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[index] for index in wanted],
        )
        return arrow_csv.read_csv(body, reading, parsing, as_text), ragged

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
        for index, cells in columns.items():
            every_row = pa.chunked_array([*cells.chunks, extra[index]], pa.string())
            columns[index] = every_row.take(order)
        return Grid(columns, np.array(short, np.int64), np.array(long, np.int64))

    def _refuse_stray_quote(self) -> None:
        """A quote that is never closed, or is closed by another stray one, swallows rows."""
        data = io.BytesIO(self.data)
        data.seek(self.start)
        text = io.TextIOWrapper(data, "utf-8", "replace", newline=None)
        reader = csv.reader(text, delimiter=self.delimiter, strict=True)
        row, line = self.first_row, 0
        try:
            for cells in reader:
                if reader.line_num > line + 1 and self._holds_rows(cells):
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

    def _holds_rows(self, cells: list[str]) -> bool:
        """Whether a row that spans lines would be several rows, were its quotes only characters."""
        lines = [line for line in self.delimiter.join(cells).split("\n") if line.strip()]
        # A log's row has at least three cells, though it may lack some at its end.
        needed = min(self.width - 1, max(2, self.width - 3))
        rows = sum(line.count(self.delimiter) >= needed for line in lines)
        ragged = len(cells) < self.width or "".join(cells[self.width :]).strip()
        return rows > 1 and (bool(ragged) or 3 * rows > 2 * len(lines))


def _unquote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    pattern = r'^ *"((?:[^"]|"")*)" *$'
    inner = pc.replace_substring(pc.replace_substring_regex(cells, pattern, r"\1"), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, pattern), inner, cells)
