"""Any supported source to `Table`s. Logs and score files both come through here."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from frtkt_core.errors import InputError
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.delimited import delimited_table
from frtkt_core.logs.formats.sources import Source, Unpacked, unpack
from frtkt_core.logs.formats.table import SAMPLE_ROWS, Grid, Recognise, Table
from frtkt_core.logs.formats.workbooks import workbook_table

AnySource: TypeAlias = Source | pd.DataFrame


def open_tables(
    source: AnySource, recognise: Recognise, sheet: str | None, sheet_flag: str = "--sheet"
) -> Iterator[Table]:
    if isinstance(source, pd.DataFrame):
        yield _frame_table(source)
        return
    for content in unpack(source):
        if content.kind == "text":
            yield delimited_table(content, recognise)
        elif content.kind == "workbook":
            yield workbook_table(content, recognise, sheet, sheet_flag)
        else:
            yield _parquet_table(content)


def _parquet_table(content: Unpacked) -> Table:
    def damaged(error: Exception) -> InputError:
        return InputError(f"{content.name} is not a whole Parquet file ({error}). Export it again.")

    def read(wanted: Sequence[int]) -> Grid:
        try:
            file = parquet.ParquetFile(pa.BufferReader(content.data), read_dictionary=text)
            table = file.read([header[index] for index in wanted])
            table.validate(full=True)
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from error
        return Grid({index: _flat(table.column(header[index])) for index in wanted})

    try:
        file = parquet.ParquetFile(pa.BufferReader(content.data))
        about, header = file.metadata, file.schema_arrow.names
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check(content.name, size=size, rows=about.num_rows, columns=len(header))
        text = [field.name for field in file.schema_arrow if "string" in str(field.type)[:12]]
        first = next(file.iter_batches(SAMPLE_ROWS), None)
        sample = [] if first is None else _sample(first.to_pandas(ignore_metadata=True))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(error) from error
    if len(set(header)) < len(header):
        raise InputError(f"{content.name} has two columns with one name. Rename one of them.")
    return Table(content.name, header, sample, read, sha256=content.sha256, typed=True)


def _frame_table(frame: pd.DataFrame) -> Table:
    def column(index: int) -> pa.ChunkedArray:
        values = frame.iloc[:, index]
        if values.dtype == object or values.dtype == "category":  # may mix numbers and text
            values = values.astype("str")
        return _flat(pa.table({"cells": values})["cells"])

    limits.check("The data frame", rows=len(frame), columns=frame.shape[1])
    return Table(
        "The data frame",
        [str(name) for name in frame.columns],
        _sample(frame.head(SAMPLE_ROWS)),
        lambda wanted: Grid({index: column(index) for index in wanted}),
        typed=True,
    )


def _sample(frame: pd.DataFrame) -> list[list[str]]:
    return [list(row) for row in frame.astype("str").fillna("").to_numpy()]


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A list of skills becomes one cell, as DataShop writes it; anything else nested, its text."""
    if not pa.types.is_nested(column.type):
        return column
    texts = (
        "~~".join(map(str, cell)) if isinstance(cell, list) else str(cell or "")
        for cell in column.to_pylist()
    )
    return pa.chunked_array([list(texts)], pa.string())
