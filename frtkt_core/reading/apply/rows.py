"""Parsing a stack of tables into typed rows, each with a first judgement of its fate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.errors import Doubt
from frtkt_core.log import names as text
from frtkt_core.log.audit import Input
from frtkt_core.log.export import unguarded
from frtkt_core.log.names import bare
from frtkt_core.log.origins import JoinedColumn, no_names
from frtkt_core.log.row_numbers import RowNumbers
from frtkt_core.reading.apply import role_cells, timing
from frtkt_core.reading.apply.joins import Join, Match
from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.cells.dates import Moments
from frtkt_core.reading.cells.numbers import answer_ids, numbers
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import Reshaping
from frtkt_core.reading.layouts import EXPORT, Layout
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import FILE_NAME, unnamed

KEPT, KEY = "kept: ", "key: "
_NONE = ("NA", "NaN", "nan", "NULL")


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """The rows of some files that share a header, with what was learnt in reading them.

    `inputs`, `parts` and `plans` have an entry a file.

    Attributes:
        frame: The log's columns, `fate`, `adjustments`, and those that cleaning needs.
        unused: A few cells of each unused column.
        keys: For each join, the distinct keys of the rows that may be answers.
        shapes: How each file was reshaped, if it was.
        doubts: What is to be asked of its columns, once the log as a whole has been read.
    """

    frame: pd.DataFrame
    row_numbers: RowNumbers
    layout: Layout
    header: tuple[str, ...]
    columns: dict[str, tuple[str, ...]]
    when: Moments | None
    inputs: tuple[Input, ...]
    parts: tuple[str, ...]
    plans: tuple[TablePlan, ...]
    unused: dict[str, tuple[str, ...]]
    keys: dict[Join, pd.Series]
    joined: dict[str, JoinedColumn]
    indexes: dict[str, pd.Index]
    sheets: tuple[str, ...]
    shapes: tuple[Reshaping, ...]
    simulated: bool
    doubts: tuple[Doubt, ...] = ()

    @property
    def name(self) -> str:
        return self.inputs[0].name


def matches(files: list[Rows]) -> list[Match]:
    """How each side table matched all of the files that it was joined to."""
    by_side: dict[str, tuple[Join, set[str]]] = {}
    for join, keys in (each for file in files for each in file.keys.items()):
        by_side.setdefault(join.side.name, (join, set()))[1].update(keys)
    return [join.match(pd.Series(list(keys), dtype="str")) for join, keys in by_side.values()]


def unused_columns(stack: Stack, mapping: RoleColumns, joins: Sequence[Join]) -> list[int]:
    """The positions of the columns that have no role and are no key of a join.

    One with neither a header nor a cell does not count, nor does `simulated`, which is read apart.
    """
    used = mapping.used | {join.key for join in joins}
    free = [at for at in stack.real if at not in used and bare(stack.header[at]) != "simulated"]
    return [at for at in free if stack.header[at] or stack.examples(at)]


def first_look(
    cells: RoleCells, kept: dict[str, int], keys: set[int], declined: Sequence[str]
) -> dict[str, Any]:
    """Each row's names and counts. Rows that are not answers are excluded in `cells` as well."""
    frame: dict[str, Any] = names(cells)
    frame |= {KEPT + name: texts_of(cells, index) for name, index in kept.items()}
    frame |= {KEY + cells.stack.header[index]: texts_of(cells, index) for index in keys}
    role_cells.exclude_non_data(cells, frame)
    frame |= role_cells.counts(cells, declined)
    role_cells.exclude_other_events(cells, frame)
    return frame


def read_rows(
    cells: RoleCells, frame: dict[str, Any], plans: Sequence[TablePlan], joins: Sequence[Join]
) -> Rows:
    """Add each row's result and times to `frame`, and return the finished `Rows`.

    `frame` comes from `first_look`, and `plans` has one for each of the stack's tables.
    """
    stack, mapping = cells.stack, cells.mapping
    header, tables = stack.header, stack.tables
    frame = frame | role_cells.results(cells, plans, frame.get("attempts"))
    when = timing.when(cells)
    frame["response_time"] = timing.seconds(cells, plans, when, frame["student"].codes)
    frame["to_the_second"] = timing.to_the_second(when, cells.size)
    frame["pinned"] = timing.pinned(frame)
    if (bundles := timing.bundles(cells, when)) is not None:
        frame["bundle"] = bundles
    if cells.has("key") or cells.has("marked_response"):
        (at, *_) = mapping.columns["correct" if cells.has("key") else "marked_response"]
        frame["response"] = texts_of(cells, at)
    if cells.has("answer_id"):
        frame["answer_id"] = answer_ids(cells.of("answer_id")[0])
    if cells.has("order"):
        frame["order"], _ = numbers(cells.of("order")[0])
    rows = pd.DataFrame({**frame, "fate": cells.fate, "adjustments": cells.adjustments}, copy=False)

    columns = {role: tuple(header[i] for i in at) for role, at in mapping.columns.items()}
    unused = unused_columns(stack, mapping, joins)
    examples = {header[at] or unnamed(at): stack.examples(at) for at in unused}
    lent = {each.name for each in stack.added}
    left = tuple(name for name in examples if KEPT + name not in frame and name not in lent)
    inputs, sizes, joined = [], np.diff(cells.row_numbers.starts).tolist(), {}
    for table, plan, size in zip(tables, plans, sizes, strict=True):
        own = Input(table.name, table.sha256, mapping.layout.name, columns, size, table.first_row)
        own = replace(own, sheet=table.sheet, title_rows=table.title_rows, encoding=table.encoding)
        own = replace(own, kc_model=mapping.kc_model, unused_columns=left)
        own = replace(own, time_unit=plan.unit, correct_value=plan.correct_value)
        if shape := table.shape:
            own = replace(own, columns=shape.worded(columns), counts="cells")
            own = replace(own, blank_cells=shape.blanks, mark_book=table.plan is not None)
        inputs.append(own)
    for at, each in enumerate(stack.added, stack.width):
        if each.key is not None and at not in mapping.used:
            joined[each.name] = JoinedColumn(KEY + header[each.key], each.values)
    keys = {own: rows[KEY + own.by][cells.live].dropna().drop_duplicates() for own in joins}
    return Rows(
        frame=rows,
        row_numbers=cells.row_numbers,
        layout=mapping.layout,
        header=tuple(header),
        columns=columns,
        when=when,
        inputs=tuple(inputs),
        # Two students' files may be alike to the byte.
        parts=tuple(own.stem if columns["student"] == (FILE_NAME,) else own.part for own in tables),
        plans=tuple(plans),
        unused=examples,
        keys=keys,
        joined=joined,
        indexes={table.name: table.index for table in tables if table.index is not None},
        sheets=tuple(name for table in tables for name in table.sheets),
        shapes=tuple(table.shape for table in tables if table.shape),
        simulated=any(table.simulated for table in tables),
    )


def names(cells: RoleCells) -> dict[str, pd.Categorical]:
    """The columns of names: each row's student, skill and problem, and any class, id or view."""

    def of(*roles: str) -> list[pd.Categorical]:
        found = (index for role in roles for index in cells.mapping.columns.get(role, ()))
        return [texts_of(cells, index) for index in found]

    problem = text.joined(of("problem", "step") or [no_names(cells.size)], " / ")
    skills = [text.joined([_skills(cells, each) for each in of("skill")], text.PARTS)]
    # A spreadsheet or pandas writes the skill id 7 as 7.0 when some are missing.
    for each in of("skill_id"):
        skills.append(text.renamed(_skills(cells, each), lambda name: name.removesuffix(".0")))
    if topics := cells.plan.topics:
        skills.insert(0, text.renamed(problem, lambda name: topics.get(name, "").strip() or None))
    frame = {"skill": text.first_present(skills), "problem": problem}
    for role in filter(cells.has, ("student", "student_id", "class", "sitting")):
        frame[role] = text.first_present(of(role))
    frame["student"] = text.joined([frame["student"], *of("surname")], " ")
    if "class" in frame and _is_a_vendors(cells):
        frame["class"] = text.renamed(frame["class"], lambda own: None if own in _NONE else own)
    if cells.has("view"):
        frame["view"] = text.joined(of("unit", "view"), " / ")
    return frame


def texts_of(cells: RoleCells, index: int) -> pd.Categorical:
    """One column as names, without the formula guards that frtkt adds to its own CSV."""
    values = text.names(cells.grid.columns[index])
    ours = cells.layout is EXPORT and not cells.stack.first.typed
    return text.renamed(values, unguarded) if ours else values


def _is_a_vendors(cells: RoleCells) -> bool:
    """Whether the file is a vendor's export, where NA is R's word for nothing and not a name."""
    return cells.layout.known and cells.layout is not EXPORT


def _skills(cells: RoleCells, values: pd.Categorical) -> pd.Categorical:
    layout, vendors = cells.layout, _is_a_vendors(cells)

    def tidy(name: str) -> str | None:
        if vendors and name in _NONE:
            return None
        listed = name.replace(layout.skill_separator or text.PARTS, text.PARTS)
        return text.PARTS.join(text.skill_parts(listed)) or None

    return text.tag_lists(text.renamed(values, tidy))
