"""Going back to the files: what there is to choose from, and the cells of excluded rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.logs.audit import WHY_EXCLUDED, Audit
from frtkt_core.logs.columns.mapping import kc_models
from frtkt_core.logs.formats.opening import Sources, named
from frtkt_core.logs.formats.stack import stacked
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.read import tables


@dataclass(frozen=True)
class Outline:
    """What there is to choose from in the files, whether or not they make a log."""

    files: tuple[str, ...]
    headers: tuple[str, ...]
    sheets: tuple[str, ...]
    kc_models: tuple[str, ...]


def outline(sources: Sources, options: ReadOptions) -> Outline:
    files = []
    headers: dict[str, None] = {}
    sheets: dict[str, None] = {}
    for table in tables(named(sources)[0], options, [], []):
        files.append(table.name)
        headers |= dict.fromkeys(filter(None, table.header))
        sheets |= dict.fromkeys(table.sheets)
    return Outline(tuple(files), tuple(headers), tuple(sheets), tuple(kc_models(list(headers))))


def excluded_rows(
    audit: Audit, sources: Sources = (), options: ReadOptions | None = None, beside: Sources = ()
) -> pd.DataFrame:
    """The file, row and reason of each excluded row; given the sources, its cells as well.

    `beside` are the files of another log that was read with this one.
    """
    indices, places = np.flatnonzero(np.isin(audit.fates, list(WHY_EXCLUDED))), audit.places
    about = pd.DataFrame(
        {
            "source_file": np.array(places.files)[places.file_of(indices)],
            "source_row": places.rows[indices],
            "excluded_because": pd.Series(audit.fates[indices]).map(WHY_EXCLUDED).astype("str"),
        }
    )
    parts, start = [], 0
    for stack in stacked(tables(named(sources, beside)[0], options or ReadOptions(), [])):
        grid, _ = stack.read(range(len(stack.header)))
        wanted = indices[(indices >= start) & (indices < start + len(grid))] - start
        start += len(grid)
        part = {}
        for index, name in enumerate(stack.header):
            taken = name in part or name in about or not name
            part[f"{name} (column {index + 1})" if taken else name] = (
                grid.columns[index].take(wanted).to_pandas().astype("str")
            )
        parts.append(pd.DataFrame(part))
    return about.join(pd.concat(parts, ignore_index=True)) if parts else about
