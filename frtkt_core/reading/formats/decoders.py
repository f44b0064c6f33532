"""The script that decodes workbooks, Parquet, Stata and JSON Lines, in a process of its own.

A few bytes of such a format can stand for gigabytes, and a library that cannot allocate them ends
its process. `decoder_process` runs this script and watches its memory. So that it starts quickly,
it imports nothing from frtkt, and each library only when a file needs it.

Each decoder returns a dict of plain values. Its `size` and `rows` count against the file's
`Allowance`.
"""

import io
import json
import os
import pickle
import re
import sys
import zipfile
from codecs import BOM_UTF8
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

DICTIONARY_SAVING = 16
"""Text that Arrow holds in a dictionary is seldom written out, so it counts this much less."""


def workbook(data: bytes, wanted: tuple[str, ...], block_rows: int, most: int) -> dict[str, Any]:
    """The `wanted` sheets, or else the visible ones, read until their size passes `most`.

    A sheet's `blocks` each have a pickle a column, so that an unused column is never unpickled.
    """
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(_without_whole_rows(data))
    about = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = tuple(each.name for each in about)
    visible = [each.name for each in about if each.visible == SheetVisibleEnum.Visible]
    # With several workbooks, a name that was given may be only another's.
    chosen = [name for name in names if name in wanted]
    has_merges = b"opendocument" not in data[:100]  # those of an .ods cannot be loaded
    sheets, size = list[dict[str, Any]](), 0
    for name in chosen or visible:
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        if not sheet.start:
            continue
        rows, blocks = sheet.iter_rows(), []
        while size <= most and (block := list(islice(rows, block_rows))):
            blocks.append([_pickled(column) for column in zip(*block, strict=True)])
            size += sum(map(len, blocks[-1]))
        ranges = sheet.merged_cell_ranges if has_merges else ()
        merges = [(left - sheet.start[1], first, last) for (first, left), (last, _) in ranges]
        height = sheet.total_height + 1
        sheets.append({"name": name, "rows": height, "blocks": blocks, "merges": merges})
    cost = {"size": size, "rows": sum(each["rows"] for each in sheets)}
    return {"names": names, "visible": visible, "chosen": chosen, "sheets": sheets, **cost}


def _without_whole_rows(data: bytes) -> io.BytesIO:
    """The workbook without any stated size such as 1:44, which calamine rejects and needs not."""
    size, file = re.compile(rb'<dimension ref="\d+:\d+" ?/>'), io.BytesIO(data)
    if data.startswith(b"PK"):
        old = zipfile.ZipFile(file)
        sheets = (name for name in old.namelist() if name.startswith("xl/worksheets/"))
        if any(size.search(old.open(name).read(4096)) for name in sheets):
            with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
                for name in old.namelist():
                    new.writestr(name, size.sub(b"", old.read(name), 1))
    file.seek(0)
    return file


def _pickled(cells: tuple[object, ...]) -> bytes:
    file = io.BytesIO()
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.fast = True  # a string that many cells share must count each time
    pickler.dump(cells)
    return file.getvalue()


def parquet(data: bytes, names: list[str], first_rows: int = 0) -> dict[str, Any]:
    """As a `table`, the `first_rows`, or else the named columns with their text in dictionaries."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(data))
    if first_rows:
        table = pa.Table.from_batches(islice(file.iter_batches(first_rows), 1), file.schema_arrow)
    else:
        text = [own.name for own in file.schema_arrow if own.type in ("string", "large_string")]
        table = ParquetFile(pa.BufferReader(data), read_dictionary=text).read(names)
    table.validate(full=True)
    size = sum(_size(part) for column in table for part in column.chunks)
    return {"table": table, "size": size, "rows": file.metadata.num_rows}


def frame(data: bytes, kind: str) -> dict[str, Any]:
    """A Stata or JSON Lines file as a DataFrame. In JSON, text such as 007 stays text."""
    import pandas as pd

    if kind == "stata":
        found = pd.read_stata(io.BytesIO(data), convert_categoricals=False)
        for name in found.select_dtypes("number"):
            with suppress(ValueError):  # pandas refuses two codes with one label, which stay codes
                found[name] = pd.read_stata(io.BytesIO(data), columns=[name])[name]
    else:
        # pandas' own reader makes floats of long ids if one is null, which merges them.
        lines = [line for line in data.removeprefix(BOM_UTF8).splitlines() if line.strip()]
        rows = json.loads(b"[%s]" % b",".join(lines))
        found = pd.DataFrame(rows, dtype=object).apply(lambda own: pd.array(own.to_numpy()))
    return {"frame": found, "size": int(found.memory_usage(deep=True).sum()), "rows": len(found)}


def _size(array: Any) -> int:
    """Roughly the bytes that an Arrow array takes once its cells are text, numbers or times."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.ExtensionArray):
        return _size(array.storage)
    if isinstance(array, pa.DictionaryArray):
        text = pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0)
        return int(array.nbytes + text.as_py() // DICTIONARY_SAVING)
    if pa.types.is_nested(array.type):
        parts = array.flatten() if isinstance(array, pa.StructArray) else [array.values]
        # As text, each cell repeats the names of its fields.
        return len(array) * len(str(array.type)) + sum(map(_size, parts))
    return int(max(array.nbytes, len(array)))


def _send(value: object) -> None:
    pickle.dump(value, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.buffer.flush()


def _answer(decoder: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
    try:
        return dict(globals()[decoder](*arguments))
    except MemoryError:
        raise
    except BaseException as error:  # noqa: BLE001, as a panic in Rust is no Exception
        return {"error": str(error)[:200] or type(error).__name__}


if __name__ == "__main__":
    with suppress(OSError):  # should Linux run out of memory, it ends this process first
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(ImportError, AttributeError, OSError):  # Linux can widen the pipes
        import fcntl

        for pipe in (sys.stdin, sys.stdout):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
    _send(os.getpid())
    with suppress(EOFError):  # the parent has gone
        while True:
            _send(_answer(*pickle.load(sys.stdin.buffer)))
