"""Which role a column would fit, judged by its cells and not by a known name.

A sample tells what kind of cells a column has. Whether it could change the result takes the rows.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import InputError
from frtkt_core.logs.cells.dates import moments
from frtkt_core.logs.cells.names import names
from frtkt_core.logs.cells.numbers import CLOCK, MISSING, Column, durations
from frtkt_core.logs.cells.results import RIGHT, WRONG
from frtkt_core.logs.columns.roles import words_of
from frtkt_core.logs.formats.stack import Stack

FITTED = ("timestamp", "response_time", "problem")
ENOUGH_ROWS = 20_000

_DATE = r"\d[-/.]\d+[-/.]\d|\d.*[A-Za-z]{3}.*\d{4}|[A-Za-z]{3}.*\d.*\d{4}|^1\d{9}(\d{3})*(\.\d+)?$"
_NUMBER = r"[-+]?[0-9]+([.,][0-9]+)?"
_OF_TIME = "time|date|zeit|tijd|temps|tiempo|tempo|dur|dauer|latenc|elapsed|^(m?s|secs?|seconds?)$"
_OF_RESULT = "score|mark|point|grade|credit|correct|right|success|percent|punkt|note"
_OF_COUNT = "count|opportunit|attempt|hint|position|order|index|rank|^(row|age|year|n|unnamed)$"
_OF_NAME = "id$|^(no|nr|number|code|key)$"
_OF_SKILL = "tag|zone|unit|chapter|subject|categor|strand|standard|objective|lesson|topic|skill"
_OF_ANSWER = "answer|response|input|comment|feedback|text"


def says(header: str, *patterns: str) -> bool:
    return any(re.search("|".join(patterns), word) for word in words_of(header))


def mostly(stack: Stack, index: int, pattern: str) -> bool:
    cells = [cell for cell in stack.sampled(index) if cell.lower() not in MISSING]
    return 3 * sum(bool(re.search(pattern, cell)) for cell in cells) > 2 * len(cells)


def holds_dates(stack: Stack, index: int) -> bool:
    return mostly(stack, index, _DATE)


def holds_numbers(stack: Stack, index: int) -> bool:
    return mostly(stack, index, f"^{_NUMBER}$")


def holds_results(stack: Stack, index: int) -> bool:
    return mostly(stack, index, f"(?i)^([01]([.,]0+)?|{'|'.join(RIGHT + WRONG)})$")


def likeliest(role: str, stack: Stack, free: Iterable[int]) -> int | None:
    """The best guess at a needed role. A student is usually in the first column that could be."""

    def variety(index: int) -> int:
        return len(set(stack.sampled(index)))

    free = [i for i in free if stack.examples(i) and not holds_dates(stack, i)]
    if role == "correct":
        named = [i for i in free if says(stack.header[i], _OF_RESULT) and variety(i) <= 101]
        few = sorted((i for i in free if holds_numbers(stack, i) and variety(i) <= 12), key=variety)
        return next(iter([i for i in free if holds_results(stack, i)] + named + few), None)
    free = [
        i for i in free if not says(stack.header[i], _OF_TIME, _OF_RESULT, _OF_COUNT, _OF_ANSWER)
    ]
    if role == "student":
        repeated = [i for i in free if variety(i) < len(stack.sample)]
        return next(iter(repeated + free), None)
    named = [i for i in free if says(stack.header[i], _OF_SKILL)]
    words = [i for i in free if not holds_numbers(stack, i) and not says(stack.header[i], _OF_NAME)]
    return min(named or words, key=variety, default=None)


def could_fit(role: str, stack: Stack, index: int) -> bool:
    """By the header and the sample alone, so that most unused columns are never read."""
    header, timely = stack.header[index], says(stack.header[index], _OF_TIME)
    if not header or not stack.examples(index):
        return False
    if holds_dates(stack, index):
        return role == "timestamp" and (timely or not says(header, _OF_NAME))
    clock = mostly(stack, index, f"^{CLOCK}$|^{_NUMBER} ?(ms|s|secs?|min)$")
    if role == "timestamp":
        return timely and (clock or holds_numbers(stack, index))
    if role == "response_time":
        other = says(header, _OF_RESULT, _OF_COUNT, _OF_NAME, _OF_ANSWER, "date|stamp|allot|limit")
        return clock or (holds_numbers(stack, index) and (not other or says(header, "time$")))
    measured = mostly(stack, index, r"^-?[0-9]*[.,][0-9]*[1-9]") or holds_results(stack, index)
    return not (clock or measured or says(header, _OF_TIME, _OF_RESULT, _OF_COUNT, _OF_ANSWER))


def would_matter(role: str, column: Column, student: Ints, skill: Ints, order: Ints) -> bool:
    """`order` lists the rows that are answers, student by student, as they now stand."""
    try:
        if role == "timestamp":
            return _reorders(column, student, order)
        order = order[:ENOUGH_ROWS]
        if role == "response_time":
            return _times_answers(column, student[order], order)
    except InputError:  # cells that cannot be read as they stand
        return says(column.header, _OF_TIME)
    return _names_problems(names(column.cells.take(order)), student[order], skill[order])


def _steps(values: Floats, student: Ints) -> Floats:
    known = ~np.isnan(values)
    return np.asarray(np.diff(values[known])[np.diff(student[known]) == 0])


def _reorders(column: Column, student: Ints, order: Ints) -> bool:
    found = moments(column)
    steps = [_steps(values[order], student[order]) for values in found.readings.values()]
    if found.dated:
        return all((each < 0).any() for each in steps)
    # Bare numbers that go up and down are durations.
    return bool((steps[0] < 0).sum() > 9 * (steps[0] > 0).sum())


def _times_answers(column: Column, student: Ints, order: Ints) -> bool:
    values, _, in_seconds = durations(column)
    values = values[order]
    steps, known = _steps(values, student), values[values > 0]
    up, down = (steps > 0).sum(), (steps < 0).sum()
    if len(known) < 2 or (len(steps) and not up + down):  # one value a student
        return False
    if (down == 0 and up > 3) or (up == 0 and down > 9):  # a clock, or a count
        return False
    if in_seconds.any() or says(column.header, _OF_TIME):
        return True
    low, middle, high = np.percentile(known, [5, 50, 95])
    varied = len(np.unique(known)) >= min(20, max(4, 0.6 * len(values)))
    skewed = len(known) < 30 or high - middle > 1.5 * (middle - low)
    return bool(varied and skewed and middle > 1 and high >= 2 * low and up + down > len(steps) / 2)


def _names_problems(name: pd.Categorical, student: Ints, skill: Ints) -> bool:
    """Students share problems. Each belongs to one skill, or is met once within a skill."""
    rows = pd.DataFrame({"name": name.codes, "student": student, "skill": skill})[name.codes >= 0]
    count, skills = rows["name"].nunique(), rows["skill"].nunique()
    met = len(rows.drop_duplicates(["name", "student"]))
    if count < 3 or met < 1.2 * count or met <= rows["student"].nunique():
        return False
    usual = rows.groupby(["name", "skill"]).size().groupby("name").max().sum()
    if count > skills and usual >= 0.8 * len(rows):
        return bool(skills > 1 or met >= 0.3 * len(rows))
    counter = name.categories.str.fullmatch("[0-9]+").all()
    return bool(not counter and len(rows.drop_duplicates()) >= max(0.95 * len(rows), 30))
