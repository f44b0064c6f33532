"""Reopening a log's files, to list their headers and sheets or to fetch the excluded rows."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.errors import InputError
from frtkt_core.log.audit import WHY_EXCLUDED, Audit
from frtkt_core.log.names import bare
from frtkt_core.reading.formats.opening import Sources, named
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.propose.column_roles import kc_models
from frtkt_core.reading.tables import TableReader
from frtkt_core.reading.vocabulary import positions


@dataclass(frozen=True)
class Outline:
    """The files, headers, sheets and KC models that a user can choose from."""

    files: tuple[str, ...]
    headers: tuple[str, ...]
    sheets: tuple[str, ...]
    kc_models: tuple[str, ...]


def outline(sources: Sources, options: ReadOptions, join: Sources = ()) -> Outline:
    """What the files offer to choose from, whether or not they make a log."""
    (files,), reader = named(sources), TableReader(options)
    reader.join(named(join)[0])
    names: list[str] = []
    headers: dict[str, None] = {}
    sheets: dict[str, None] = {}
    for stack in reader.stacks(files, []):
        with suppress(InputError):  # the page shows that fault
            stack, _, _ = reader.mapped(stack)
        names += [table.name for table in stack.tables]
        shape, wide = stack.first.shape, (t.plan.header for t in stack.tables if t.plan)
        own = (name for name in stack.header if name and not (shape and name in shape.made))
        headers |= dict.fromkeys([*(name for each in wide for name in each if name), *own])
        sheets |= dict.fromkeys(name for table in stack.tables for name in table.sheets)
    found = tuple(names or [file.name for file in files])
    return Outline(found, tuple(headers), tuple(sheets), tuple(kc_models(list(headers))))


def excluded_rows(
    audit: Audit,
    sources: Sources = (),
    options: ReadOptions | None = None,
    beside: Sources = (),
    join: Sources = (),
) -> pd.DataFrame:
    """The file, row and reason of each excluded row; given the sources, its cells as well.

    `beside` are the files of another log that was read with this one.
    """
    indices = np.flatnonzero(np.isin(audit.fates, list(WHY_EXCLUDED)))
    why = pd.Series(audit.fates[indices]).map(WHY_EXCLUDED).astype("str")
    about = audit.row_numbers.table(indices).assign(excluded_because=why)
    reader, parts, start = TableReader(options or ReadOptions()), [], 0
    reader.join(named(join)[0])
    for stack in reader.stacks(named(sources, beside)[0], []):
        grid, _ = stack.read(range(stack.width))
        wanted = indices[(indices >= start) & (indices < start + len(grid))] - start
        start += len(grid)
        part = {}
        for index, name in enumerate(stack.first.header):
            taken = name in part or name in about or not name
            part[f"{name} (column {index + 1})" if taken else name] = (
                grid.columns[index].take(wanted).cast(pa.string()).to_pandas()
            )
        parts.append(pd.DataFrame(part))
    return about.join(pd.concat(parts, ignore_index=True)) if parts else about


def header_for(name: str, sources: Sources, options: ReadOptions, join: Sources = ()) -> str | None:
    """The header of the column with this name or, in a DataShop export, of this KC model.

    If there is none, the name itself; but None for "problem", which needs no column of that name.
    """
    headers = outline(sources, options, join).headers
    of_model = next(
        (at for model, at in kc_models(headers).items() if bare(model) == bare(name)), None
    )
    if found := positions(name, headers) or of_model:
        return headers[found[0]]
    return None if bare(name) == "problem" else name
