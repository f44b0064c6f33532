"""Reading Parquet, Stata, JSON Lines and DataFrames, whose columns have types, as a `Table`."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.errors import require
from frtkt_core.log.names import as_text
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.decoder_process import decode, undecodable
from frtkt_core.reading.formats.sources import Unpacked
from frtkt_core.reading.formats.table import SAMPLE_ROWS, Grid, Table, as_rows, identity_of

NO_COLUMNS = "has no columns. Give a table with a row an answer."
TOO_LARGE = "Keep only the columns in use, or save it as CSV."


def parquet_table(file: Unpacked) -> Table:
    """A Parquet file as a table, whose columns are decoded only when they are read."""

    def read(wanted: Sequence[int]) -> Grid:
        table = decode(file, TOO_LARGE, "parquet", [header[index] for index in wanted])["table"]
        return Grid({index: _flat(table.column(header[index])) for index in wanted})

    top = decode(file, TOO_LARGE, "parquet", [], SAMPLE_ROWS)["table"]
    limits.check(file.name, columns=len(header := top.column_names))
    try:
        sample = as_rows([_flat(column) for column in top.columns])
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise undecodable(file, error) from error
    require(header, f"{file.name} {NO_COLUMNS}")
    require(len({*header}) == len(header), f"{file.name} has two columns of one name. Rename one.")
    return Table(file.name, header, sample, read, sha256=file.sha256, part=file.part, typed=True)


def pandas_table(file: Unpacked) -> Table:
    """A Stata or JSON Lines file as a table."""
    table = frame_table(decode(file, TOO_LARGE, "frame", file.kind)["frame"], file.name)
    return replace(table, sha256=file.sha256, part=file.part, index=None)


def frame_table(frame: pd.DataFrame, name: str) -> Table:
    """A DataFrame as a table.

    An index that has a name, or is not of whole numbers, is read as a column too.
    """
    index = frame.index
    for level, label in reversed(list(enumerate(index.names))):
        values = index.get_level_values(level)
        if label not in frame.columns and (label is not None or values.dtype.kind not in "iu"):
            own = pd.Series(values, name="" if label is None else label)
            frame = pd.concat([own, frame.reset_index(drop=True)], axis=1)
    limits.check(name, rows=len(frame), columns=frame.shape[1])
    require(frame.shape[1], f"{name} {NO_COLUMNS}")
    top = frame.head(SAMPLE_ROWS)
    header = [str(label) for label in frame.columns]
    sample = as_rows([_arrow(values) for _, values in top.items()])

    def read(wanted: Sequence[int]) -> Grid:
        return Grid({at: _arrow(frame.iloc[:, at]) for at in wanted})

    part = identity_of(header, sample, len(frame))  # as it has no bytes to go by
    return Table(name, header, sample, read, part=part, typed=True, index=index)


def _arrow(values: pd.Series) -> pa.ChunkedArray:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if values.dtype == object:  # may mix numbers, text and lists
        return pa.chunked_array([values.map(as_text, na_action="ignore")], pa.string())
    if values.dtype in ("category", "interval") or values.dtype.kind == "c":
        values = values.astype("str")
    return _flat(pa.table({"cells": values})["cells"])


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """NaN becomes null, and whatever is not text, a number or a time becomes text."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_floating(kind):
        column = column.cast(pa.float64()) if kind != pa.float32() else column
        return pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):
        cells = [None if cell is None else as_text(cell) for cell in column.to_pylist()]
        return pa.chunked_array([cells], pa.string())
    return column
