"""The rows that were left out of a log, with their cells, as a table to save."""

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.log.audit import WHY_EXCLUDED, Audit
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.opening import Sources, named
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.tables import TableReader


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
    reader, parts, start = TableReader(options or ReadOptions(), named(join)[0], Proposal()), [], 0
    for stack in reader.stacks(named(sources, beside)[0], []):
        grid, _ = stack.read(range(stack.width))
        wanted = indices[(indices >= start) & (indices < start + len(grid))] - start
        start += len(grid)
        part = {}
        for index, name in enumerate(stack.first.header):
            if name in part or name in about or not name:
                name = f"{name} (column {index + 1})"
            part[name] = grid.columns[index].take(wanted).cast(pa.string()).to_pandas()
        parts.append(pd.DataFrame(part))
    return about.join(pd.concat(parts, ignore_index=True)) if parts else about
