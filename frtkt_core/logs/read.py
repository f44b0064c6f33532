"""Reading a log from one source or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.errors import InputError, Question, quoted, require
from frtkt_core.logs.audit import WHY_EXCLUDED, Audit
from frtkt_core.logs.cleaning.steps import clean
from frtkt_core.logs.columns.mapping import (
    kc_models,
    map_columns,
    positions,
    require_roles,
    roles_named,
)
from frtkt_core.logs.columns.roles import ROLES
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.opening import AnySource, open_tables
from frtkt_core.logs.formats.table import Table
from frtkt_core.logs.log import Log
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.rows import Rows, read_rows
from frtkt_core.work import Progress, silent

Sources: TypeAlias = AnySource | Sequence[AnySource]


def read_log(
    sources: Sources, options: ReadOptions | None = None, progress: Progress = silent
) -> Log:
    """Read a path, several paths or a DataFrame. Raises `InputError`, which may be a `Question`."""
    options = options or ReadOptions()
    files: list[Rows] = []
    headers = []
    for table in tables(sources, options):
        progress(0.8 * len(files) / (len(files) + 1), f"Reading {table.name}")
        mapping = map_columns(table, options)
        require_roles(table, mapping, options)
        files.append(read_rows(table, mapping, options))
        headers.append(table.header)
        limits.check("The log", rows=sum(file.input.rows for file in files))
        del table  # its bytes can be most of the memory in use
        pa.default_memory_pool().release_unused()
    require(files, "No log was given. Name at least one file.")
    _require_given_columns(headers, options)
    _require_same_roles(files, headers, options)
    progress(0.8, "Putting the answers in order")
    log = clean(files, options)
    del files
    pa.default_memory_pool().release_unused()  # Arrow would keep several times the log's size
    return log


def read_pair(
    sources: Sources, test: Sources, options: ReadOptions, progress: Progress = silent
) -> tuple[Log, Log]:
    """A training log and a test log. A column named in `options` need be in only one of them."""
    headers = [
        outline(each, options).headers if options.columns else () for each in (sources, test)
    ]

    def own(source: Sources, mine: Sequence[str], other: Sequence[str]) -> Log:
        def within(role: str, header: Sequence[str]) -> bool:
            return any(positions(name, header) for name in options.names(role))

        columns = {
            role: names
            for role, names in options.columns.items()
            if within(role, mine) or not within(role, other)
        }
        return read_log(source, replace(options, columns=columns), progress)

    return own(sources, *headers), own(test, *reversed(headers))


def tables(sources: Sources, options: ReadOptions) -> Iterator[Table]:
    if isinstance(sources, str) or not isinstance(sources, Sequence):
        sources = [sources]
    for source in sources:
        yield from open_tables(source, partial(roles_named, options=options), options.sheet)


@dataclass(frozen=True)
class Outline:
    """What there is to choose from in the files, whether or not they make a log."""

    headers: tuple[str, ...]
    sheets: tuple[str, ...]
    kc_models: tuple[str, ...]


def outline(sources: Sources, options: ReadOptions) -> Outline:
    headers: dict[str, None] = {}
    sheets: dict[str, None] = {}
    for table in tables(sources, options):
        headers |= dict.fromkeys(filter(None, table.header))
        sheets |= dict.fromkeys(table.sheets)
    return Outline(tuple(headers), tuple(sheets), tuple(kc_models(list(headers))))


def excluded_rows(
    audit: Audit, sources: Sources = (), options: ReadOptions | None = None
) -> pd.DataFrame:
    """The file, row and reason of each excluded row; given the sources, its cells as well."""
    indices = np.flatnonzero(np.isin(audit.fates, list(WHY_EXCLUDED)))
    file, row = audit.locate(indices)
    about = pd.DataFrame(
        {
            "source_file": np.array([each.name for each in audit.inputs])[file],
            "source_row": row,
            "excluded_because": pd.Series(audit.fates[indices]).map(WHY_EXCLUDED).astype("str"),
        }
    )
    parts = []
    for number, table in enumerate(tables(sources, options or ReadOptions())):
        wanted = row[file == number] - table.first_row
        columns = table.read(range(len(table.header))).columns
        part = {}
        for index, name in enumerate(table.header):
            taken = name in part or name in about or not name
            part[f"{name} (column {index + 1})" if taken else name] = (
                columns[index].take(wanted).to_pandas().astype("str")
            )
        parts.append(pd.DataFrame(part))
    return about.join(pd.concat(parts, ignore_index=True)) if parts else about


def _require_given_columns(headers: list[Sequence[str]], options: ReadOptions) -> None:
    for role in options.columns:
        names = options.names(role)
        if names and not any(positions(name, header) for name in names for header in headers):
            raise InputError(
                f"No column is named {quoted(names)}, which was given for {role}. "
                f"Choose from {quoted(headers[0], 12)}."
            )


def _require_same_roles(
    files: list[Rows], headers: list[Sequence[str]], options: ReadOptions
) -> None:
    for role in ROLES:
        having = [file.input for file in files if role in file.input.columns]
        for file, header in zip(files, headers, strict=True):
            if having and role not in file.input.columns:
                known = tuple(dict.fromkeys((*options.names(role), *having[0].columns[role])))
                used = {name for names in file.input.columns.values() for name in names}
                spare = [name for name in header if name and name not in used]
                raise Question(
                    f"{file.input.name} has no {role} column, but {having[0].name} has "
                    f"{quoted(having[0].columns[role])}. Its unused columns are "
                    f"{quoted(spare) or 'none'}. Which is the {role} column?",
                    f"--column {role}=NAME for each spelling, or --column {role}= to do without",
                    {
                        **{name: {"columns": {role: (*known, name)}} for name in spare},
                        f"None: do without {role}": {"columns": {role: ()}},
                    },
                )
    dated = {file.dated for file in files if file.frame.get("moment", pd.Series()).notna().any()}
    require(
        len(dated) < 2,
        "Some files have dates for timestamps and others plain numbers, so their answers cannot be "
        "put in one order. Write them alike, or leave them unused (--column timestamp=).",
    )
