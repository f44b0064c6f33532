"""Writing a clean log."""

import os
from collections.abc import Iterable
from pathlib import Path

from frtkt_core.files import write_files
from frtkt_core.log.export import clean_table, table_content
from frtkt_core.reading.read import AnyLog, as_log


def write_log(log: AnyLog, path: str | Path, inputs: Iterable[Path] = ()) -> None:
    """Write a log's clean answers as a table that reads back as the same log.

    Args:
        log: A `Log`, or sources to read as `read_log` does.
        path: Where to write: Parquet if it ends in .parquet, and otherwise CSV.
        inputs: Files that must never be overwritten. Nor is a path that is given as `log`.
    """
    given = log if isinstance(log, list | tuple) else (log,)
    own = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
    content = table_content(clean_table(as_log(log)), Path(path))
    write_files({Path(path): content}, [*inputs, *own])
