"""Whether a side table is transposed, which column is its id, and which log column that matches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from frtkt_core.errors import quoted, require
from frtkt_core.log.names import PARTS
from frtkt_core.reading.apply.joins import Join, Side, joined
from frtkt_core.reading.apply.role_cells import RoleColumns
from frtkt_core.reading.edits import Edits
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import SAMPLE_ROWS, Table, columns_of, with_rows
from frtkt_core.reading.plan import ColumnPlan, TablePlan
from frtkt_core.reading.propose.headings import heading, is_wordy, numbers_questions
from frtkt_core.reading.propose.sheet import PERSON
from frtkt_core.reading.vocabulary import SIDE_ROLES, candidates, named, positions

_KINDS = {"student": "student", "student_id": "student", "problem": "problem", "label": "problem"}
MOST_ROWS_ACROSS = 4


def side_plan(table: Table, edits: Edits) -> tuple[Table, TablePlan]:
    """A side table with a row a problem or student, and its plan before it is joined.

    It is turned if it has a column a problem, as with a row of keys under the questions.
    """
    header_row, rows = table.first_row - 1, sum(map(any, table.sample))
    across = 0 < rows <= MOST_ROWS_ACROSS and not named(table.header, *PERSON)
    across &= numbers_questions(table.header) or "123" in "".join(table.header[:4])
    if is_turned := edits.value("shape") == "turned" if edits.value("shape") else across:
        table = _turned(table)
    header = list(table.header)
    columns = edits.roles(header, SIDE_ROLES).columns
    if not any(each.roles for each in columns.values()):
        parts = zip(_id_parts(table), ("id_start", "id_end"), strict=False)
        columns = {at: ColumnPlan(header[at], (role,), "named") for at, role in parts} | columns
    own = tuple(columns.get(at, ColumnPlan(name, None)) for at, name in enumerate(header))
    plan = TablePlan(shape="side", header_row=header_row, turned=is_turned, columns=own)
    return table, replace(plan, whole=bool(edits.pinned))


def _turned(table: Table) -> Table:
    """The table transposed. Its rows are labelled in the first column, or are topics or a key."""
    columns = columns_of(table)
    if heading(table.header[0]).number:
        wordy = (all(map(is_wordy, filter(None, row))) for row in table.sample if any(row))
        labels = ["topic" if each else "key" for each in wordy]
    else:
        labels = [" ".join(cell.split()) for cell in columns.pop(0)[1:]]
    return with_rows(table, ["problem", *labels], columns)


def _id_parts(table: Table) -> list[int]:
    """The columns of a two-part id: first name and surname, or quiz and a recurring question."""
    header = list(table.header)
    if len(name := named(header, "first_name")[:1] + named(header, "surname")[:1]) == 2:
        return name
    quiz = [at for word in ("quiz", "test", "assessment") for at in positions(word, header)]
    problem = candidates("problem", header)[:1]
    cells = [row[at] for at in problem for row in table.sample if len(row) > at]
    return [quiz[0], *problem] if quiz and len(set(cells)) < len(cells) else []


def with_sides(
    stack: Stack, mapping: RoleColumns, sides: Sequence[Side]
) -> tuple[Stack, list[Join]]:
    """The stack with the side tables' columns, and the joins. `mapping` is of its own columns."""
    joins = []
    for side in sides:
        if len(side.header) == 1 and stack.first.plan:  # a list of keys, in the questions' order
            names = [each.name for each in stack.first.plan.questions.values()]
            rows = len(side.cells[0])
            cause = f"{side.name} has {rows} rows, but {stack.name} has {len(names)} questions."
            require(len(names) == rows, f"{cause} Add a column that names them.")
            cells = [*side.cells, pd.Series(names, dtype="category")]
            side = replace(side, header=[*side.header, "problem"], cells=cells, plan=TablePlan())
        joins.append(join := _join(stack, mapping, side))
        stack = joined(stack, join, _lent(join))
    return stack, joins


def with_its_id(plan: TablePlan, own: int) -> tuple[ColumnPlan, ...]:
    """A side table's columns with `own` as its id, once that column is found to match the log."""
    columns = [each if each.roles is not None else replace(each, roles=()) for each in plan.columns]
    if own < len(columns) and not columns[own].roles:
        columns[own] = replace(columns[own], roles=("id",), basis="proved")
    return tuple(columns)


def _lent(join: Join) -> Iterator[tuple[str, pd.Series]]:
    """The columns that a side table adds to the log.

    A Q-matrix, which has a column of 0 and 1 for each skill, gives one column of skills.
    """
    side = join.side
    others = {name: side.cells[i] for i, name in enumerate(side.header) if name and i != join.own}
    flags = any(re.match("(?i)(has|is)[_ ]", name) for name in others)
    binary = not flags and all(set(cells.cat.categories) <= {"0", "1"} for cells in others.values())
    has = np.array([cells == "1" for cells in others.values()] if binary else [[False]])
    if join.kind == "problem" and len(others) > 1 and has.any(axis=0).mean() > 0.9:
        names = np.array(list(others))
        yield "skills", pd.Series([PARTS.join(names[row]) for row in has.T])
    else:
        yield from others.items()


def _join(stack: Stack, mapping: RoleColumns, side: Side) -> Join:
    """The pair of columns whose headers agree, or failing that, whose cells do."""
    kinds = {at[0]: _KINDS[role] for role, at in mapping.columns.items() if role in _KINDS}
    told = side.plan.whole or any(side.plan.columns[at].basis == "user" for at in side.ids)
    merits = {}
    for key, name in enumerate(stack.header):
        same = positions(name, side.header)
        if not (key in kinds or (same and side.cells[same[0]].dropna().is_unique)):
            continue
        keys = pd.Series(list(set(stack.sampled(key, SAMPLE_ROWS)) - {""}), dtype="str")
        headed = same + candidates(kinds[key], side.header) if key in kinds else same
        others = [*side.ids, *range(min(len(side.header), 3))] if key in kinds else []
        for own in dict.fromkeys([*headed, *others]):
            join = Join(side, own, key, name, kinds.get(key, "row"))
            share = float((join.find(keys) >= 0).mean()) if len(keys) else 0
            if (own in headed or share > 0.5 or told) and (own in side.ids or not told):
                merits[join] = (share > 0, own in headed, key in kinds, share)
    cause = f"{side.name} has no column of the problems or students in {stack.name}: it has"
    require(merits, f"{cause} {quoted(side.header, 12)}. Add one, named problem or student.")
    best = max(merits, key=merits.__getitem__)
    of_other_kinds = (merit for join, merit in merits.items() if join.kind != best.kind)
    rival_shares = [merit[3] for merit in of_other_kinds if merit[:3] == merits[best][:3]]
    clear = not rival_shares or not merits[best][0] or (told and min(rival_shares) <= 0.5)
    cause = f"{side.name} could be a table of problems or of students."
    require(clear, f"{cause} Keep one column of ids, and name it problem or student.")
    return best
