"""Asking about a column that has no role, if it could fill one and would then change the result.

Only the sample is looked at, except for dates, which are compared on every row.
"""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import Choice, Doubt, InputError, quoted
from frtkt_core.reading.apply.role_cells import RoleCells, RoleColumns
from frtkt_core.reading.cells.dates import DATE, Moments, moments
from frtkt_core.reading.cells.marks import RIGHT
from frtkt_core.reading.cells.numbers import CLOCK, MISSING, NUMBER, Column
from frtkt_core.reading.edits import asking, giving
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import SAMPLE_ROWS
from frtkt_core.reading.layouts import GENERIC
from frtkt_core.reading.propose.columns import RESULT, column_doubt
from frtkt_core.reading.vocabulary import UNUSED, named, says, unit_of

_FITS = {
    "timestamp": "say when each answer was given, which would change their order",
    "time_of_day": "say when in the day each answer was given, which would change their order",
    "answer_id": "show that some answers were sent twice",
    "response_time": "say how long each answer took",
    "problem": "name the problem",
}
_ON_A_CLOCK, _OF_DAY = f"^{CLOCK}$|^{NUMBER} ?(ms|s|secs?|min)$", r"^(0?[6-9]|1\d|2[0-3]):\d\d"
_OTHER_TERMS = ("marks", "attempt", "response", "not the time", "date")


class UnusedColumns:
    """The `free` columns of a stack, and the roles that are empty and not `closed` to them.

    `dates` are those that may give the order of answers, or an answer's start or end.
    """

    def __init__(
        self, stack: Stack, mapping: RoleColumns, free: list[int], closed: Set[str]
    ) -> None:
        self.stack, self.columns, self.header = stack, mapping.columns, stack.header
        self.closed = {*closed, *mapping.columns, "response_time" * ("started" in mapping.columns)}
        free = [at for at in free if at < stack.width and stack.header[at] and stack.examples(at)]
        stamps, plain = mapping.columns.get("timestamp"), mapping.layout is GENERIC
        self.free, self.role = free * plain, "time_of_day" if stamps else "timestamp"
        self.stamped = bool(stamps and not self._holds_days(stamps[0]))
        self.dates = [at for at in free if stack.mostly(at, DATE)]
        if self.stamped:
            self.dates *= plain and "response_time" not in self.closed
        elif plain:
            self.dates = list(filter(self._could_order, free)) * (self.role not in self.closed)
        else:  # a vendor's other columns are known to be no use, unless its dates were taken out
            ordered = self.closed & {"timestamp", "answer_id", "order"}
            self.dates *= "timestamp" in mapping.layout.columns and not ordered

    def doubts(self, cells: RoleCells, rows: pd.DataFrame, when: Moments | None) -> Iterator[Doubt]:
        """The questions to ask, given the stack's `rows` and `when` they were answered."""
        stack, header, found = self.stack, self.header, dict[str, list[int]]()
        sides = {at: _side(cells.at(at), when.values) for at in self.dates if self.stamped and when}
        if not (self.stamped and when):
            found[self.role] = _reordering(cells, rows, self.dates, when)
        elif ends := [each for each in sides.items() if each[1]]:
            (at, side), own = ends[0], header[self.columns["timestamp"][0]]
            start, end = (header[at], own) if side == "before" else (own, header[at])
            cause = f"is always a little {side} {quoted([own])}. Is the gap the response time?"
            both = {"columns": {"started": (start,), "timestamp": (end,)}}
            yield self._instead(at, cause, "Use the time between them", both)
        if within := not (when or found[self.role]) and next(self._counts_within(), None):
            session, trial = (header[at] for at in within)
            cause = f"counts within {quoted([session])}, in another order than the rows."
            both = {"columns": {"timestamp": (session,), "order": (trial,)}}
            yield self._instead(within[1], f"{cause} Are those the order?", "Go by them", both)
        for at in filter(self._is_a_result_with_gaps, self.free):
            cause = f"agrees with {quoted([header[self.columns['correct'][0]]])}, but is empty in "
            cause += "some of its wrong rows, which may be unmarked. Should those be left out?"
            yield self._instead(at, cause, "Leave them out", giving("correct", header[at]))
        tests = self._finds_repeats, self._times_answers, self._names_problems
        for role, fits in zip(("answer_id", "response_time", "problem"), tests, strict=True):
            taken = [own[0] for own in found.values() if own]
            free = [at for at in self.free if role not in self.closed and at not in taken]
            found[role] = [at for at in free if not stack.mostly(at, DATE) and fits(at)]
        for role, own_columns in ((role, own) for role, own in found.items() if own):
            samples = {header[at]: stack.examples(at) for at in own_columns}
            text = f"{stack.name}: the unused column {quoted([*samples][:1])} seems to "
            text += f"{_FITS[role]}. Should it be used?"
            # That a column holds dates or problems can be proved. Any number could be a time.
            likely = role != "response_time" or stack.mostly(own_columns[0], _ON_A_CLOCK)
            yield column_doubt(role, text, samples, likely, {"No": giving(role)})

    def _instead(self, at: int, cause: str, label: str, choice: Choice) -> Doubt:
        name, cells = self.header[at], self.stack.examples(at)
        text = f"{self.stack.name}: the unused column {quoted([name])} {cause}"
        choices = {label: choice, "No": giving(UNUSED, name)}
        return asking(f"use of {name}", text, choices, True, cells)

    def _sample(self, at: int, *roles: str) -> pd.DataFrame:
        """The sample's rows with a `cell` in this column, and their cells for these roles."""
        places = {"cell": at, **{r: self.columns[r][0] for r in roles if r in self.columns}}
        rows = pd.DataFrame({n: self.stack.sampled(i, SAMPLE_ROWS) for n, i in places.items()})
        return rows[rows["cell"] != ""]

    def _holds_days(self, at: int) -> bool:
        """Whether a column holds dates with no time of day, or only midnight."""
        timed = self.stack.mostly(at, r":.*[1-9]|[1-9]0?:|^[\d.]{10,}$(?<!\.\d{4})")
        return self.stack.mostly(at, DATE) and not timed

    def _could_order(self, at: int) -> bool:
        name, mostly = self.header[at], self.stack.mostly
        if says(name, "not the time") or (self.role == "time_of_day" and self._holds_days(at)):
            return False
        if says(name, "time", "date"):
            return mostly(at, f"{DATE}|^({CLOCK}|{NUMBER})$")
        if named([name], "serial"):
            return mostly(at, r"^[0-9]+$")
        return mostly(at, f"{DATE}|{_OF_DAY}") and not says(name, "id")

    def _counts_within(self) -> Iterator[tuple[int, int]]:
        """Pairs of columns, as session and trial, that number each student's answers together."""
        sampled, header = self.stack.sampled, self.header
        counts = [at for at in self.free if says(header[at], "about")]
        serial = set(named(header, "serial")).intersection(counts)
        for outer, inner in () if "timestamp" in self.closed else product(counts, sorted(serial)):
            rows = pd.DataFrame({"student": sampled(self.columns["student"][0])})
            rows["outer"] = pd.to_numeric(sampled(outer), "coerce")
            rows["inner"] = pd.to_numeric(sampled(inner), "coerce")
            goes_back = (rows.groupby(["student", "outer"])["inner"].diff() < 0).any()
            if goes_back and rows.notna().all(axis=None) and not rows.duplicated().any():
                yield outer, inner

    def _is_a_result_with_gaps(self, at: int) -> bool:
        """Whether a column repeats the correct column, but is blank in some of its wrong rows."""

        def results(column: int) -> Iterator[bool | None]:
            cells = map(str.lower, self.stack.sampled(column, SAMPLE_ROWS))
            return (None if cell in MISSING else cell in RIGHT or cell[0] == "1" for cell in cells)

        if not (says(self.header[at], "marks") and self.stack.mostly(at, RESULT)):
            return False
        pairs = set(zip(results(at), results(self.columns["correct"][0]), strict=True))
        return pairs - {(None, None)} == {(True, True), (False, False), (None, False)}

    def _finds_repeats(self, at: int) -> bool:
        """Whether a column of ids mostly differs by row, and is the same only for like answers."""
        if not says(self.header[at], "id"):
            return False
        rows = self._sample(at, "student", "skill", "problem", "correct", "response_time")
        ids = rows["cell"].nunique()
        return bool(max(0.7 * len(rows), 10) < ids == len(rows.drop_duplicates()) < len(rows))

    def _times_answers(self, at: int) -> bool:
        """Whether the cells vary widely from answer to answer, as response times do."""
        name, mostly = self.header[at], self.stack.mostly
        timely = says(name, "time") or mostly(at, _ON_A_CLOCK)
        other = says(name, "not the time") or (not timely and says(name, "about", *_OTHER_TERMS))
        if other or not mostly(at, f"^{NUMBER}$|{_ON_A_CLOCK}"):
            return False
        rows = self._sample(at, "student").sort_values("student", kind="stable")[:500]
        digits = [re.sub("[^0-9.-]", "", cell.replace(",", ".")) for cell in rows["cell"]]
        values = pd.to_numeric(digits, "coerce").astype(float)
        steps, known = _steps(values, pd.factorize(rows["student"])[0]), values[values > 0]
        up, down, distinct = (steps > 0).sum(), (steps < 0).sum(), len(np.unique(known))
        counts = (down == 0 and up > 3) or (up == 0 and down > 9)
        if len(known) < 2 or (len(steps) and not up + down) or counts:
            return False
        low, middle, high = np.percentile(known, [5, 50, 95])
        if timely:
            return bool(middle * (unit_of(name) or 0) < 3600)
        whole = distinct == len(known) > 30 and not (known % 1).any()
        numbers_rows = whole and np.ptp(known) < 2 * len(self.stack.sample)
        varied = distinct >= min(20, max(4, 0.6 * len(values))) and not numbers_rows
        return bool(varied and middle > 1 and high >= 2 * low and up + down > len(steps) / 2)

    def _names_problems(self, at: int) -> bool:
        """Whether students share the values, and each is of one skill or met once in a skill."""
        name, measured = self.header[at], r"^-?0?[.,][0-9]*[1-9]|^-?[0-9]+[.,][0-9]{3}"
        other = says(name, "time", "topics", *_OTHER_TERMS) or named([name], "strand", "marks")
        if other or (says(name, "about") and not says(name, "id")):
            return False
        if any(self.stack.mostly(at, form) for form in (measured, RESULT, _ON_A_CLOCK)):
            return False
        rows = self._sample(at, "student", "skill")
        (count, students, skills), met = rows.nunique(), len(rows.value_counts(["cell", "student"]))
        if count < 3 or met < 1.2 * count or met <= students:
            return False
        usual = rows.value_counts(["cell", "skill"]).groupby(level=0).max().sum()
        if count > skills and usual >= 0.8 * len(rows):
            return bool(skills > 1 or met >= 0.3 * len(rows))
        once = len(rows.drop_duplicates()) >= max(0.95 * len(rows), 30)
        return once and not rows["cell"].str.isdigit().all()


def _steps(values: Floats, student: Ints) -> Floats:
    known = ~np.isnan(values)
    return np.asarray(np.diff(values[known])[np.diff(student[known]) == 0])


def _reordering(
    cells: RoleCells, rows: pd.DataFrame, dates: list[int], when: Moments | None
) -> list[int]:
    """Those that would change the order of a student's answers, or of a student's in one day."""
    if not dates:
        return []
    group = rows["student"].array.codes.astype(np.int64)
    keys = [group := group * cells.size + pd.factorize(when.values)[0] if when else group]
    if "answer_id" in rows and pd.api.types.is_numeric_dtype(rows["answer_id"]):
        keys.insert(0, rows["answer_id"].to_numpy(float, na_value=np.nan))
    order = np.lexsort(keys)
    order = order[cells.live[order]]

    def reorders(column: Column) -> bool:
        try:
            found = moments(column)
        except InputError:  # dates that we cannot read may still be in another order
            return True
        steps = [_steps(values[order], group[order]) for values in found.readings.values()]
        if found.dated:
            return all((each < 0).any() for each in steps)
        if named([column.header], "serial"):  # a number that a student has twice is no sequence
            numbers = pd.DataFrame({"student": group[order], "value": found.values[order]})
            return bool((steps[0] < 0).any()) and not numbers.dropna().duplicated().any()
        return bool((steps[0] < 0).sum() > 9 * (steps[0] > 0).sum())  # or else they are durations

    return [at for at in dates if reorders(cells.at(at))]


def _side(column: Column, when: Floats) -> str:
    """Whether a column is always a plausible response time "before" `when`, or "after" it."""
    with suppress(InputError):
        found = moments(column)
        gaps = pd.Series((found.values - when) / 1000).dropna()
        if found.exact and gaps.nunique() > 2 and 1 <= abs(gaps.median()) <= 600:
            always_after, always_before = gaps.ge(0).mean() > 0.95, gaps.le(0).mean() > 0.95
            return "after" if always_after else "before" if always_before else ""
    return ""
