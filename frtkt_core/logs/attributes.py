"""The columns that answers can be grouped by: the log's own, and those that were kept."""

import pandas as pd

from frtkt_core.errors import InputError, quoted
from frtkt_core.logs.cells.names import one_name, renamed
from frtkt_core.logs.columns.roles import bare
from frtkt_core.logs.log import Log
from frtkt_core.logs.origins import no_names

OWN_COLUMNS = ("problem", "class", "hints", "hints_available", "attempts")


def column_name(name: str | None, own: tuple[str, ...] = OWN_COLUMNS) -> str | None:
    """The log's own columns have one spelling, and an empty name is none."""
    return (
        {bare(each): each for each in own}.get(bare(name), name.strip() or None) if name else None
    )


def kept_columns(log: Log) -> list[str]:
    return [name for name in log.sources if name not in ("source_file", "source_row")]


def values_of(log: Log, column: str) -> pd.Categorical:
    """Each answer's value, as text. One of the log's own columns may be missing altogether."""
    if column == "problem":
        return log.problem_names
    if column in OWN_COLUMNS:
        if column not in log.answers:
            return no_names(len(log))
        return renamed(log.answers[column].astype("category").array, one_name)
    kept = kept_columns(log)
    for name in sorted(kept, key=lambda name: name != column):
        if bare(name) == bare(column):
            return log.sources[name].array
    raise InputError(
        f"The log has no kept column {quoted([column])}. Keep "
        f"it when the log is read, or choose from {quoted([*OWN_COLUMNS, *kept], 12)}."
    )
