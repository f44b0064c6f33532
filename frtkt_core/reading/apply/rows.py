"""Parsing a stack of tables into typed rows, each with a first judgement of its fate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.log import names as text
from frtkt_core.log.audit import Input
from frtkt_core.log.export import unguarded
from frtkt_core.log.names import bare
from frtkt_core.log.origins import JoinedColumn, no_names
from frtkt_core.log.row_numbers import RowNumbers
from frtkt_core.reading.apply import non_data, scoring, timing
from frtkt_core.reading.apply.joins import Join, Match
from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.cells.dates import Moments
from frtkt_core.reading.cells.numbers import answer_ids, numbers
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.layouts import EXPORT, Layout
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import FILE_NAME, unnamed

KEPT, KEY = "kept: ", "key: "


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """The rows of some files that share a header, with what was learnt in reading them.

    `inputs`, `parts`, `plans` and `units` have an entry a file.

    Attributes:
        frame: The log's columns, `fate`, `adjustments`, and those that cleaning needs.
        unused: A few cells of each unused column.
        declined: The unused columns that are not to be asked about.
        units: For the checks, the unit of each file's response times.
        fitting: For the checks, the columns that could fill an empty role and would then change the
            result.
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
    declined: frozenset[str]
    matches: tuple[Match, ...]
    joined: dict[str, JoinedColumn]
    indexes: dict[str, pd.Index]
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
    not_students: tuple[str, ...]
    roll: tuple[tuple[str, str], ...]
    simulated: bool
    units: Sequence[timing.Unit] = ()
    fitting: dict[str, list[str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.inputs[0].name


def unused_columns(stack: Stack, mapping: RoleColumns, joins: Sequence[Join]) -> list[int]:
    """The positions of the columns that have no role and are no key of a join.

    One with neither a header nor a cell does not count, nor does `simulated`, which is read apart.
    """
    used = mapping.used | {join.key for join in joins}
    return [
        index
        for index in stack.real
        if index not in used
        and bare(stack.header[index]) != "simulated"
        and (stack.header[index] or stack.examples(index))
    ]


def first_look(cells: RoleCells, kept: dict[str, int], keys: set[int]) -> dict[str, Any]:
    """Each row's names and counts. Rows that are not answers are excluded in `cells` as well."""
    frame: dict[str, Any] = names(cells)
    frame |= {KEPT + name: texts_of(cells, index) for name, index in kept.items()}
    frame |= {KEY + cells.stack.header[index]: texts_of(cells, index) for index in keys}
    non_data.exclude(cells, frame)
    frame |= scoring.counts(cells)
    scoring.exclude_other_events(cells, frame)
    return frame


def read_rows(
    cells: RoleCells, frame: dict[str, Any], plans: Sequence[TablePlan], joins: Sequence[Join]
) -> Rows:
    """Add each row's result and times to `frame`, and return the finished `Rows`.

    `frame` comes from `first_look`, and `plans` has one for each of the stack's tables.
    """
    stack, mapping = cells.stack, cells.mapping
    header, tables = stack.header, stack.tables
    frame = frame | scoring.results(cells, plans, frame.get("attempts"))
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
    examples = {
        header[i] or unnamed(i): stack.examples(i)
        for i in unused_columns(cells.stack, mapping, joins)
    }
    lent = {each.name for each in stack.added}
    inputs = tuple(
        Input(
            table.name,
            table.sha256,
            mapping.layout.name,
            table.shape.worded(columns) if table.shape else columns,
            int(size),
            table.first_row,
            table.sheet,
            mapping.kc_model,
            tuple(name for name in examples if KEPT + name not in frame and name not in lent),
            table.title_rows,
            table.encoding,
            plan.unit if cells.durations else None,
            plan.correct_value,
            counts="cells" if table.shape else "rows",
            blank_cells=table.shape.blanks if table.shape else 0,
            mark_book=table.plan is not None,
        )
        for table, plan, size in zip(tables, plans, np.diff(cells.row_numbers.starts), strict=True)
    )
    # Two students' files may be alike to the byte.
    own_names = columns["student"] == (FILE_NAME,)
    return Rows(
        frame=rows,
        row_numbers=cells.row_numbers,
        layout=mapping.layout,
        header=tuple(header),
        columns=columns,
        when=when,
        inputs=inputs,
        parts=tuple(table.stem if own_names else table.part for table in tables),
        plans=tuple(plans),
        unused=examples,
        declined=frozenset(header[index] for index in mapping.declined),
        matches=tuple(
            join.match(header[join.key], cells.grid.columns[join.key], cells.live) for join in joins
        ),
        joined={
            each.name: JoinedColumn(KEY + header[each.key], each.values)
            for index, each in enumerate(stack.added, stack.width)
            if each.key is not None and index not in mapping.used
        },
        indexes={table.name: table.index for table in tables if table.index is not None},
        sheets=tuple(name for table in tables for name in table.sheets),
        notes=tuple(note for table in tables if table.shape for note in table.shape.notes),
        not_students=tuple(
            name for table in tables if table.shape for name in table.shape.not_students
        ),
        roll=tuple(name for table in tables if table.shape for name in table.shape.roll),
        simulated=any(table.simulated for table in tables),
    )


_WRITTEN_FOR_NONE = ("NA", "NaN", "nan", "NULL")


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
    if topics := cells.options.topics:
        skills.insert(0, text.renamed(problem, lambda name: topics.get(name, "").strip() or None))
    frame = {"skill": text.first_present(skills), "problem": problem}
    for role in filter(cells.has, ("student", "student_id", "class")):
        frame[role] = text.first_present(of(role))
    if "class" in frame and _is_a_vendors(cells):
        frame["class"] = text.renamed(
            frame["class"], lambda name: None if name in _WRITTEN_FOR_NONE else name
        )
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
        if vendors and name in _WRITTEN_FOR_NONE:
            return None
        listed = name.replace(layout.skill_separator or text.PARTS, text.PARTS)
        return text.PARTS.join(text.skill_parts(listed)) or None

    return text.tag_lists(text.renamed(values, tidy))
