"""The columns that answers can be grouped by: the log's own, and those kept or joined."""

import pandas as pd

from frtkt_core.errors import InputError, quoted
from frtkt_core.log.log import Log
from frtkt_core.log.name_matching import spelt_alike
from frtkt_core.log.names import bare, one_name, renamed
from frtkt_core.log.origins import no_names

OWN_COLUMNS = ("problem", "class", "hints", "hints_available", "attempts")


def column_name(name: str | None, own: tuple[str, ...] = OWN_COLUMNS) -> str | None:
    """A column's name in its standard spelling if it is among `own`, or None if it is empty."""
    standard = {bare(each): each for each in own}
    return standard.get(bare(name), name.strip() or None) if name else None


def other_columns(log: Log) -> list[str]:
    """The names of the columns that were kept when the log was read, and of its side tables'."""
    kept = [name for name in log.sources if name not in ("source_file", "source_row")]
    return list(dict.fromkeys([*kept, *log.origins.joined]))


def values_of(log: Log, column: str) -> pd.Categorical:
    """Each answer's value in a column, as text.

    If the log lacks one of `OWN_COLUMNS`, every value is missing.
    """
    if column == "problem":
        return log.problem_names
    if column in OWN_COLUMNS:
        if column not in log.answers:
            return no_names(len(log))
        return renamed(log.answers[column].astype("category").array, one_name)
    others = other_columns(log)
    for name in sorted(others, key=lambda name: name != column):
        if bare(name) == bare(column):
            if name not in log.sources:
                return log.origins.joined_values(name)
            kept = log.sources[name].array
            return kept if log.audit.match_case else spelt_alike(kept)
    raise InputError(
        f"The log has no kept column {quoted([column])}. Keep it when the log is read, as "
        f"read_log's keep or --keep does, or choose from {quoted([*OWN_COLUMNS, *others], 12)}."
    )
