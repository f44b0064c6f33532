"""A stack's cells by role, and what they say of each row.

First come the rows that are no attempt at a question: empty ones, more headers, and other events.
The rest each have a result, hints and attempts.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.caching import cached
from frtkt_core.errors import InputError, require
from frtkt_core.log.audit import Adjustment, Fate
from frtkt_core.log.log import COUNTS
from frtkt_core.log.names import as_response, bare, distinct, folded
from frtkt_core.log.names import names as names_of
from frtkt_core.reading.cells.marks import RIGHT, WRONG
from frtkt_core.reading.cells.numbers import MISSING, Column, durations, numbers, parse
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import Grid
from frtkt_core.reading.layouts import Layout
from frtkt_core.reading.plan import Plan, TablePlan
from frtkt_core.reading.vocabulary import HEADERS, REQUIRED, ROLES, named, positions

_RESULTS = {"0", "1", *RIGHT, *WRONG}
_NEEDED = "|".join(HEADERS[role].replace(" > ", "|") for role in REQUIRED)


@dataclass(frozen=True)
class RoleColumns:
    """Which columns of a table play each role.

    `columns` gives the positions for each role, and for each of the layout's `PARTS`.
    """

    layout: Layout
    columns: dict[str, list[int]]
    kc_model: str | None

    @property
    def used(self) -> set[int]:
        return {index for found in self.columns.values() for index in found}


class Results:
    """The distinct cells of a column of results.

    Each is held as `typed`, under the name that a plan gives it in `names`, and in `numbers`.
    `codes` gives each row's cell. A blank cell's name is empty.
    """

    def __init__(self, column: Column, codes: Ints, typed: pd.Series) -> None:
        self.column, self.codes, self.typed = column, codes, typed
        texts = folded(typed).str.replace("([a-z])[.]$|\ufe0f", r"\1", regex=True)
        numbers = parse(texts.str.removesuffix("%").str.strip(), column)
        self.numbers = numbers = np.where(texts.str.endswith("%"), numbers / 100, numbers)
        self.names = texts.mask(texts.isin(MISSING), "").to_numpy(object)
        self.names[~np.isnan(numbers)] = [f"{each:z.12g}" for each in numbers[~np.isnan(numbers)]]

    def of_text(self, text: str) -> "Results":
        """One value, read as this column's are."""
        return Results(self.column, np.zeros(1, int), pd.Series([text.strip()], dtype="str"))

    def shares(self, full_marks: float) -> Floats:
        """Each number's share of full marks, or NaN if that is not from 0 to 1."""
        shares = self.numbers / full_marks
        return np.where((shares >= 0) & (shares <= 1), shares, np.nan)

    def credit(self, plans: Sequence[TablePlan]) -> Floats:
        """Each row's credit, by the plan of its file. NaN is no result."""
        known: dict[object, Floats] = {}
        credits = np.empty(len(self.codes))
        for plan, (_, rows) in zip(plans, self.column.row_numbers.spans(), strict=True):
            if (key := (plan.values, plan.full_marks)) not in known:
                listed, shares = plan.credits, self.shares(plan.full_marks or 1)
                known[key] = np.array([*map(listed.get, self.names, shares)], float)
            credits[rows] = known[key][self.codes[rows]]
        return credits


class RoleCells:
    """A stack's cells by role, with each row's `fate` and `adjustments` so far.

    Only the columns that have a role, and those `also` wanted, are read.
    """

    def __init__(self, stack: Stack, mapping: RoleColumns, plan: Plan, also: Iterable[int]) -> None:
        self.stack, self.mapping, self.plan = stack, mapping, plan
        self.layout = mapping.layout
        self.grid, self.row_numbers = stack.read(sorted(mapping.used.union(also)))
        self.size = len(self.row_numbers)
        self.fate = np.zeros(self.size, np.int8)
        self.adjustments = np.zeros(self.size, np.int16)

    @property
    def live(self) -> Mask:
        return np.asarray(self.fate == Fate.ANSWER)

    def has(self, role: str) -> bool:
        return role in self.mapping.columns

    def at(self, index: int) -> Column:
        cells, name = self.grid.columns[index], self.stack.header[index]
        return Column(cells, name, self.row_numbers, self.stack.first.semicolons, self.plan.decimal)

    def of(self, role: str) -> list[Column]:
        return [self.at(index) for index in self.mapping.columns.get(role, [])]

    @cached
    def results(self) -> list[Results]:
        """The `Results` of each correct column.

        There are none if it holds responses, marks out of a total, or credit already.
        """
        is_credit = self.stack.first.plan and self.of("correct")[0].header == "(mark)"
        if self.has("key") or self.has("out_of") or is_credit:
            return []
        return [Results(column, *distinct(column.cells)) for column in self.of("correct")]

    @cached
    def durations(self) -> list[tuple[Column, Floats, Mask, Mask]]:
        """Each column of times, with what `durations` finds in it."""
        found = []
        for column in self.of("response_time") or self.of("prior_time")[:1]:
            if separator := self.layout.time_separator:
                listed = column.cells.cast(pa.string())
                first = pc.replace_substring_regex(listed, f"{separator}.*", "")
                column = replace(column, cells=first)
            found.append((column, *durations(column)))
        return found

    def exclude(self, rows: np.ndarray, fate: Fate) -> None:
        """Give these rows a fate, unless they were excluded already."""
        self.fate[rows] = np.where(self.fate[rows] == Fate.ANSWER, fate, self.fate[rows])

    def adjust(self, rows: np.ndarray, adjustment: Adjustment) -> None:
        self.adjustments[rows] |= adjustment.value


def adjusted(rows: pd.DataFrame, which: Mask, adjustment: Adjustment) -> pd.DataFrame:
    """The rows, with an adjustment recorded for some of them."""
    flags = (which * adjustment.value).astype(np.int16)
    return rows.assign(adjustments=rows["adjustments"] | flags)


def first_number(readings: list[tuple[Floats, Mask]]) -> tuple[Floats, Mask]:
    """Each row's first value among several columns for one role, and which rows are unreadable."""
    values, unreadable = readings[0]
    for other, also_unreadable in readings[1:]:
        values = np.where(np.isnan(values), other, values)
        unreadable = (unreadable | also_unreadable) & np.isnan(values)
    return values, unreadable


def exclude_non_data(cells: RoleCells, names: dict[str, pd.Categorical]) -> None:
    """Exclude the rows that repeat the header, have extra cells, are empty or name no student.

    Data above the header, or a second header with other columns, raises an `InputError`.
    """
    stack, mapping, grid = cells.stack, cells.mapping, cells.grid
    own = [role for role in ("student", "skill") if mapping.columns[role][0] < stack.width]
    if not stack.first.shape:  # reshaping has dealt with these already
        _refuse_data_above(stack, mapping)
        cells.exclude(_repeated_headers(cells, names, own), Fate.REPEATED_HEADER)
    cells.exclude(grid.long, Fate.EXTRA_CELLS)
    unnamed = np.logical_and.reduce([np.ones(cells.size, bool), *(names[r].isna() for r in own)])
    cells.exclude(_empty_rows(stack, grid, np.flatnonzero(unnamed)), Fate.EMPTY)
    cells.exclude(names["student"].isna(), Fate.NO_STUDENT)
    cells.adjust(grid.short, Adjustment.PADDED)


def exclude_other_events(cells: RoleCells, frame: dict[str, np.ndarray]) -> None:
    """Exclude scaffolding, and rows that the layout says are not attempts at a question."""
    if cells.has("attempt_number"):
        cells.exclude(np.isnan(frame["attempt_number"]), Fate.NOT_AN_ATTEMPT)
    if cells.has("original") and not cells.plan.keep_scaffolding:
        cells.exclude(_numbers(cells, "original") == 0, Fate.SCAFFOLDING)
    for name, pattern, fate in cells.layout.not_answers:
        for at in cells.mapping.used.intersection(positions(name, cells.stack.header)[:1]):
            cells.exclude(_holds(cells.at(at), pattern), fate)


def _empty_rows(stack: Stack, grid: Grid, rows: Ints) -> Ints:
    """Those of `rows` with nothing in any column, in use or not."""

    def blank_in(grid: Grid, rows: Ints) -> Ints:
        for index in (index for index in grid.columns if index < stack.width and len(rows)):
            codes, texts = distinct(grid.columns[index].take(rows))
            rows = rows[(texts == "").to_numpy()[codes]]
        return rows

    rows = blank_in(grid, rows)
    others = [index for index in range(stack.width) if index not in grid.columns]
    return blank_in(stack.read(others)[0], rows) if len(rows) and others else rows


def _refuse_data_above(stack: Stack, mapping: RoleColumns) -> None:
    """Refuse rows above the header that look like answers rather than a title."""
    student, skill, correct = (mapping.columns[role][0] for role in REQUIRED)
    for table in stack.tables:
        alike, loosely_alike = [], []
        for number, row in enumerate(table.above, 1):
            cells = {index: cell.strip().lower() for index, cell in enumerate(row) if cell.strip()}
            if student in cells and skill in cells and cells.get(correct) in _RESULTS:
                alike.append(number)
            if len(cells) > 2 and _RESULTS & set(cells.values()):
                loosely_alike.append(number)
        if alike or len(loosely_alike) > 5:
            raise InputError(
                f"{table.name}, row {min(alike + loosely_alike)}: this looks like an answer, but "
                f"is above the header in row {table.first_row - 1}. Move that header to the top. "
                "If it is a second header, save each table as a file of its own."
            )


def _repeated_headers(cells: RoleCells, names: dict[str, pd.Categorical], own: list[str]) -> Ints:
    """The rows that repeat the header. One that starts a table of other columns is refused.

    `own` has the student and the skill, if they are in the file's own columns. Only those can show
    a header.
    """
    stack, columns, grid = cells.stack, cells.mapping.columns, cells.grid
    headers = [bare(name) for name in stack.header]
    pattern = f"^(?:{'|'.join([_NEEDED, *filter(None, headers)])})(?:[,;\t|]|$)"

    def heads(values: pd.Categorical) -> np.ndarray:
        lower = pc.utf8_lower(pa.array(values.categories))
        texts = pc.replace_substring_regex(lower, r"[^\pL\pN,;\t|]", "")
        return np.asarray(np.append(pc.match_substring_regex(texts, pattern), False)[values.codes])

    roles = own if len(own) == 2 else [*own, "problem"]
    rows = np.flatnonzero(np.logical_or.reduce([heads(names[role]) for role in roles]))
    used = sorted(index for index in cells.mapping.used if index < stack.width)
    if not (len(rows) and used):
        return rows
    texts = pd.DataFrame({at: names_of(grid.columns[at].take(rows)) for at in used}, dtype="str")
    texts = texts.fillna("").assign(long=np.isin(rows, grid.long))
    # A student or skill that is only named like a column has a result beside it.
    results = texts.get(columns["correct"][0], texts[used[0]]).str.lower()
    repeats = np.zeros(len(rows), bool)
    suspects = texts[~results.isin(_RESULTS - {"correct"})]
    for (*row, long), at in suspects.groupby([*texts]).groups.items():
        same = [bare(cell) == headers[index] for index, cell in zip(used, row, strict=True) if cell]
        words = {bare(word) for cell in row for word in re.split("[,;\t|]", cell)} - {""}
        known = {word for word in words if word in headers or named([word], *ROLES)}
        repeats[at] = all(same) and len(same) > 2 and not long
        require(
            repeats[at[0]] or len(known) < 2 + ("correct" in known),
            f"{cells.row_numbers.name(rows[at[0]])}: this is a second header, with other columns "
            "than the first. Save each table as a file of its own, and give both.",
        )
    return rows[repeats]


def counts(cells: RoleCells, declined: Sequence[str]) -> dict[str, np.ndarray]:
    """Each row's hints, attempts, attempt number and prediction, where the table has them."""
    roles = (*COUNTS, "prediction", "attempt_number")
    found = {role: _numbers(cells, role) for role in roles if cells.has(role)}
    if cells.has("corrects") and cells.has("attempts"):
        found["attempts"] = found["attempts"] + _numbers(cells, "corrects")
    if cells.has("attempt_number"):
        hint = _holds(cells.of("correct")[0], "hint").astype(np.float32)
        found["attempts"] = 1 - hint
        if "hints" not in found and "hints" not in declined:
            found |= {"hints": hint, "hint_row": hint}
    return found


def results(
    cells: RoleCells, plans: Sequence[TablePlan], attempts: Floats | None
) -> dict[str, np.ndarray]:
    """Each row's `correct`, as 1, 0 or -1 for none, and its `points` and `max_points` if known."""
    totals = numbers(cells.of("max_points")[0])[0] if cells.has("max_points") else None
    if cells.has("key"):
        score = _against_the_key(cells)
    elif cells.has("out_of"):
        (marks, _), (totals, _) = (numbers(cells.of(role)[0]) for role in ("correct", "out_of"))
        usable = (totals > 0) & (marks <= totals)
        score = np.divide(marks, totals, np.full(cells.size, np.nan), where=usable)
    else:
        credits = [each.credit(plans) for each in cells.results]
        credits = credits or [numbers(cells.of("correct")[0])[0]]
        score, _ = first_number([(values, np.isnan(values)) for values in credits])
    if attempts is not None and "last-attempt" in cells.plan.accept:
        score = np.where(attempts > 1, score * 0, score)
    right, partial = score >= cells.plan.credit_threshold, (score > 0) & (score < 1)
    cells.adjust(partial & right, Adjustment.PARTIAL_RIGHT)
    cells.adjust(partial & ~right, Adjustment.PARTIAL_WRONG)
    found: dict[str, np.ndarray] = {"correct": np.where(np.isnan(score), -1, right).astype(np.int8)}
    if totals is not None and not cells.has("key"):
        points = numbers(cells.of("points")[0])[0] if cells.has("points") else score * totals
        found |= {"points": points.round(6), "max_points": totals}
    return found


def _against_the_key(cells: RoleCells) -> Floats:
    given, responses = distinct(cells.of("correct")[0].cells)
    wanted, keys = distinct(cells.of("key")[0].cells)
    texts = pd.concat([responses, keys]).map(as_response)
    # A word such as "None" may be a real answer, so it is a blank only if no key has it.
    blank = texts.isin(set(MISSING) - set(texts[len(responses) :]) | {"", "na", "nan"})
    codes, _ = pd.factorize(texts.mask(blank))
    response, key = codes[given], codes[len(responses) + wanted]
    known = (key >= 0) & ((response >= 0) | cells.layout.blank_is_wrong)
    return np.where(known, response == key, np.nan)


def _holds(column: Column, pattern: str) -> Mask:
    """Which cells match a pattern, in lower case and without a final .0."""
    codes, texts = distinct(column.cells)
    return np.asarray(texts.str.lower().str.removesuffix(".0").str.fullmatch(pattern))[codes]


def _numbers(cells: RoleCells, role: str) -> Floats:
    """Each row's number for a role, or NaN. One that cannot be a count is noted as unreadable."""
    values, unreadable = first_number([numbers(column) for column in cells.of(role)])
    unusable = (values < 0) | (values > 1e9)
    cells.adjust(unreadable | unusable, Adjustment.UNREADABLE_NUMBER)
    values = np.where(unusable, np.nan, values) if unusable.any() else values
    return values.astype(float if role == "prediction" else np.float32)
