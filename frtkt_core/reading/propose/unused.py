"""The columns that have no role, and which of them could fill one that is empty."""

import numpy as np
import pandas as pd

from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.cells.dates import Moments
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.layouts import GENERIC
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.propose import guess_roles

_ENDS = {"ended": 1, "started": -1}


def possible_dates(
    stack: Stack, mapping: RoleColumns, unused: list[int], options: ReadOptions
) -> list[int]:
    """The unused columns that may say when answers were given.

    If the log has full timestamps already, they are those that may give an answer's start or end.
    """
    stamps = mapping.columns.get("timestamp")
    if stamps and not guess_roles.holds_days(stack, stamps[0]):
        free = _free("response_time", stack, mapping, unused, options)
        return (
            []
            if "started" in mapping.columns
            else [i for i in free if guess_roles.holds_dates(stack, i)]
        )
    free = _free("time_of_day" if stamps else "timestamp", stack, mapping, unused, options)
    return [
        index
        for index in free
        if guess_roles.could_order(stack, index)
        and not (stamps and guess_roles.holds_days(stack, index))
    ]


def fitting(
    cells: RoleCells, rows: pd.DataFrame, unused: list[int], dates: list[int], when: Moments | None
) -> dict[str, list[str]]:
    """By role, the headers of unused columns that could fill it and would change the result."""
    stack, mapping = cells.stack, cells.mapping
    stamps = mapping.columns.get("timestamp")
    if when and stamps and not guess_roles.holds_days(stack, stamps[0]):
        ends = {
            index: guess_roles.is_the_other_end(cells.at(index), when.values) for index in dates
        }
        found = {role: [i for i in ends if ends[i] == sign] for role, sign in _ENDS.items()}
    else:
        found = {"time_of_day" if when else "timestamp": _reordering(cells, rows, dates, when)}
    correct = mapping.columns["correct"][0]
    free = _free("", stack, mapping, unused, cells.options)
    found["correct"] = [i for i in free if guess_roles.is_a_result_with_gaps(stack, i, correct)]
    student, skill = (mapping.columns[role][0] for role in ("student", "skill"))
    for role in ("response_time", "problem"):
        free = _free(role, stack, mapping, unused, cells.options)
        free = [] if role == "response_time" and "started" in mapping.columns else free
        free = [index for index in free if not any(index in at[:1] for at in found.values())]
        found[role] = guess_roles.fitting(role, stack, free, student, skill) if free else []
    return {role: [stack.header[index] for index in at] for role, at in found.items() if at}


def _free(
    role: str, stack: Stack, mapping: RoleColumns, unused: list[int], options: ReadOptions
) -> list[int]:
    """The columns that a question could offer for a role."""
    if role in mapping.columns or options.declined(role):
        return []
    free = [index for index in unused if index < stack.width and stack.header[index]]
    free = [index for index in free if index not in mapping.declined]
    if mapping.layout is GENERIC:
        return free
    # A vendor's other columns are known to be no use, unless its own dates were taken out.
    ordered = {"answer_id", "order"} & set(mapping.columns)
    undated = role == "timestamp" and role in mapping.layout.columns and not ordered
    return [index for index in free if undated and guess_roles.holds_dates(stack, index)]


def _reordering(
    cells: RoleCells, rows: pd.DataFrame, dates: list[int], when: Moments | None
) -> list[int]:
    """Those that would change the order of a student's answers, or of a student's in one day."""
    if not dates:
        return []
    group = rows["student"].array.codes.astype(np.int64)
    if when:
        group = group * cells.size + pd.factorize(when.values)[0]
    keys = [group]
    if "answer_id" in rows and pd.api.types.is_numeric_dtype(rows["answer_id"]):
        keys.insert(0, rows["answer_id"].to_numpy(float, na_value=np.nan))
    order = np.lexsort(keys)
    order = order[cells.live[order]]
    return [index for index in dates if guess_roles.reorders(cells.at(index), group, order)]
