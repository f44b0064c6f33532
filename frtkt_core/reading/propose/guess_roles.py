"""Which role a column would fit, judged by its cells and not by a known name.

Only the sample is looked at, except for dates, which are compared on every row.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import InputError
from frtkt_core.log.names import bare
from frtkt_core.reading.apply.role_cells import RIGHT, WRONG
from frtkt_core.reading.cells.dates import moments
from frtkt_core.reading.cells.numbers import CLOCK, MISSING, Column
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import SAMPLE_ROWS
from frtkt_core.reading.vocabulary import words_of

_MONTH = r"[^\W\d]{3,10}\.?"
_DATE = (
    rf"^({_MONTH},? )?(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{2,4}}"
    rf"|\d\d?\w{{0,2}}\.?[- ](de )?{_MONTH},?[- ](de )?\d{{2,4}}"
    rf"|{_MONTH} \d\d?\w{{0,2}},? \d{{4}})(\b|T)"
    r"|^(1\d{9}(\d{3})*(\.\d+)?|20\d\d[01]\d[0-3]\d\d{6}|4\d{4}\.\d{3,})$"
)
_NUMBER = r"[-+]?[0-9]+([.,][0-9]+)?"
_OF_TIME = (
    "time|date|datum|fecha|when|zeit|tijd|temps|tiempo|tempo|dur|dauer|latenc|elapsed"
    "|^(m?s|secs?|seconds?)$"
)
_OF_RESULT = "score|mark|point|grade|credit|correct|right|success|percent|punkt|note|^acc"
_OF_COUNT = (
    "count|opportunit|attempt|hint|click|position|order|index|rank|^(row|age|year|n|xp|unnamed)$"
)
_OF_NAME = "id$|^(no|nr|number|code|key)$"
_OF_PERSON = (
    "^(name|e?mail|(user|student|learner|pupil|subject|subj|participant|person|u|p)(id|name)?)$"
)
_OF_SKILL = "tag|zone|unit|chapter|subject|categor|strand|standard|objective|lesson|topic|skill"
_SERIAL = "(log|event|row|response|interaction)?id|(seq|sequence|order|position|trial)(no|number)?"
_OF_ANSWER = "answer|response|input|comment|feedback|text"


def says(header: str, *patterns: str) -> bool:
    """Whether any word of a header matches any of the patterns."""
    return any(re.search("|".join(patterns), word) for word in words_of(header))


def is_an_id(header: str) -> bool:
    """Whether a header names an id, a number or a code."""
    return says(header, _OF_NAME)


def names_a_time(header: str, cells: Iterable[str]) -> bool:
    """Whether a column says that it holds times: in its header, or by units or clock readings."""
    return says(header, _OF_TIME) or not all(re.fullmatch(_NUMBER, cell) for cell in cells)


def mostly(stack: Stack, index: int, pattern: str) -> bool:
    """Whether over two thirds of a column's filled sample cells match a pattern."""
    cells = [cell for cell in stack.sampled(index) if cell.lower() not in MISSING]
    return 3 * sum(bool(re.search(pattern, cell)) for cell in cells) > 2 * len(cells)


def holds_dates(stack: Stack, index: int) -> bool:
    """Whether most of a column's cells look like dates."""
    return mostly(stack, index, _DATE)


def is_a_date(cell: str) -> bool:
    """Whether a cell looks like a date or a timestamp."""
    return bool(re.search(_DATE, cell))


def holds_days(stack: Stack, index: int) -> bool:
    """Whether a column holds dates with no time of day, or only midnight."""
    return holds_dates(stack, index) and not mostly(
        stack, index, r":.*[1-9]|[1-9]0?:|^[\d.]{10,}$(?<!\.\d{4})"
    )


def holds_numbers(stack: Stack, index: int) -> bool:
    """Whether most of a column's cells are plain numbers."""
    return mostly(stack, index, f"^{_NUMBER}$")


def holds_results(stack: Stack, index: int) -> bool:
    """Whether most of a column's cells are 0, 1, or words for right and wrong."""
    return mostly(stack, index, f"(?i)^([01]([.,]0+)?|{'|'.join(RIGHT + WRONG)})$")


def likeliest(role: str, stack: Stack, free: Iterable[int]) -> tuple[int | None, bool]:
    """The `free` column likeliest to have a needed role, and whether its header suggests so."""

    def variety(index: int) -> int:
        return len(set(stack.sampled(index)))

    free = [i for i in free if stack.examples(i) and not holds_dates(stack, i)]
    if role == "correct":
        named = [i for i in free if says(stack.header[i], _OF_RESULT) and variety(i) <= 101]
        named = [i for i in named if variety(i) > 1] or named
        few = sorted((i for i in free if holds_numbers(stack, i) and variety(i) <= 12), key=variety)
        results = sorted((i for i in free if holds_results(stack, i)), key=lambda i: i not in named)
        guess = next(iter(results + named + few), None)
        return guess, guess in named
    others = _OF_TIME, _OF_RESULT, _OF_COUNT, _OF_ANSWER
    free = [i for i in free if not says(stack.header[i], *others)]
    if role == "student":  # usually the first column that could be
        repeated = [i for i in free if variety(i) < len(stack.sampled(i))]
        named = [i for i in free if says(stack.header[i], _OF_PERSON)]
        return next(iter(named + repeated + free), None), bool(named)
    free = [i for i in free if not says(stack.header[i], "^(type|kind|state|status)$")]
    named = [i for i in free if says(stack.header[i], _OF_SKILL)]
    words = [i for i in free if not holds_numbers(stack, i) and not says(stack.header[i], _OF_NAME)]
    return min(named or words, key=variety, default=None), bool(named)


def is_serial(header: str) -> bool:
    """Whether a header names a number that a database or a tutor gives each row in turn."""
    return bool(re.fullmatch(_SERIAL, bare(header)))


def could_order(stack: Stack, index: int) -> bool:
    """Whether a column may give the order of answers. `reorders` tells whether that matters."""
    timely = says(stack.header[index], _OF_TIME)
    if says(stack.header[index], "^(due|deadline|birth|born|dob|export)"):
        return False
    if is_serial(stack.header[index]):
        return mostly(stack, index, r"^[0-9]+$")
    if holds_dates(stack, index):
        return timely or not says(stack.header[index], _OF_NAME)
    return timely and (mostly(stack, index, f"^{CLOCK}$") or holds_numbers(stack, index))


def reorders(column: Column, student: Ints, order: Ints) -> bool:
    """Whether sorting by a column would change the order of any student's answers.

    `order` lists the rows that are answers, student by student, in their present order.
    """
    try:
        found = moments(column)
    except InputError:  # dates that we cannot read may still be in another order
        return True
    steps = [_steps(values[order], student[order]) for values in found.readings.values()]
    if found.dated:
        return all((each < 0).any() for each in steps)
    if is_serial(column.header):  # if a student has a number twice, it is not their sequence
        numbers = pd.DataFrame({"student": student[order], "value": found.values[order]})
        return bool((steps[0] < 0).any()) and not numbers.dropna().duplicated().any()
    # Bare numbers that go up and down are durations.
    return bool((steps[0] < 0).sum() > 9 * (steps[0] > 0).sum())


def fitting(role: str, stack: Stack, free: Iterable[int], student: int, skill: int) -> list[int]:
    """The `free` columns that could be the response time, or the problem."""

    def codes(index: int) -> Ints:
        return np.asarray(pd.factorize(np.array(stack.sampled(index, SAMPLE_ROWS), object))[0])

    students, skills = codes(student), codes(skill)
    order, found = np.argsort(students, kind="stable"), []
    for index in free:
        if not stack.examples(index) or holds_dates(stack, index):
            continue
        cells = np.array(stack.sampled(index, SAMPLE_ROWS), object)[order]
        if role == "problem":
            fits = _could_name(stack, index) and _names_problems(
                cells, students[order], skills[order]
            )
        else:
            fits = _could_time(stack, index) and _times_answers(
                stack.header[index], cells, students[order]
            )
        if fits:
            found.append(index)
    return found


def _on_a_clock(stack: Stack, index: int) -> bool:
    return mostly(stack, index, f"^{CLOCK}$|^{_NUMBER} ?(ms|s|secs?|min)$")


def _could_time(stack: Stack, index: int) -> bool:
    header = stack.header[index]
    # A word may only happen to end in "id". The ids of things recur, where times seldom do.
    cells = stack.sampled(index, SAMPLE_ROWS)
    an_id = is_an_id(header) and ("id" in words_of(header) or 2 * len(set(cells)) < len(cells))
    other = an_id or says(header, _OF_RESULT, _OF_COUNT, _OF_ANSWER, "^(no|nr|number|code|key)$")
    other = other and not says(header, _OF_TIME)
    other = other or says(header, "stamp|allot|limit")
    return not other and (holds_numbers(stack, index) or _on_a_clock(stack, index))


def _could_name(stack: Stack, index: int) -> bool:
    others = _OF_TIME, _OF_RESULT, _OF_COUNT, _OF_ANSWER, _OF_SKILL, "week|session|trial|^day|level"
    if says(stack.header[index], *others):
        return False
    measured = mostly(stack, index, r"^-?0?[.,][0-9]*[1-9]|^-?[0-9]+[.,][0-9]{3}")
    return not (measured or holds_results(stack, index) or _on_a_clock(stack, index))


def _steps(values: Floats, student: Ints) -> Floats:
    known = ~np.isnan(values)
    return np.asarray(np.diff(values[known])[np.diff(student[known]) == 0])


def _times_answers(header: str, cells: np.ndarray, student: Ints) -> bool:
    """Whether the cells vary widely from answer to answer, as response times do."""
    digits = [re.sub("[^0-9.-]", "", cell.replace(",", ".")) for cell in cells[:500]]
    values, student = pd.to_numeric(digits, "coerce").astype(float), student[:500]
    steps, known = _steps(values, student), values[values > 0]
    up, down = (steps > 0).sum(), (steps < 0).sum()
    if len(known) < 2 or (len(steps) and not up + down):  # one value a student
        return False
    if (down == 0 and up > 3) or (up == 0 and down > 9):  # a clock, or a count
        return False
    if ":" in cells[0] or says(header, _OF_TIME):
        return True
    low, middle, high = np.percentile(known, [5, 50, 95])
    varied = len(np.unique(known)) >= min(20, max(4, 0.6 * len(values)))
    return bool(varied and middle > 1 and high >= 2 * low and up + down > len(steps) / 2)


def _names_problems(cells: np.ndarray, student: Ints, skill: Ints) -> bool:
    """Whether the cells behave like the names of problems.

    Students share problems. Each belongs to one skill, or is met once within a skill.
    """
    codes, names = pd.factorize(cells[cells != ""])
    student, skill, size = student[cells != ""], skill[cells != ""], len(codes)
    count, skills = len(names), len(np.unique(skill))
    met = len(np.unique(codes * SAMPLE_ROWS + student))
    if count < 3 or met < 1.2 * count or met <= len(np.unique(student)):
        return False
    pairs, sizes = np.unique(codes * SAMPLE_ROWS + skill, return_counts=True)
    usual = np.zeros(count, int)
    np.maximum.at(usual, pairs // SAMPLE_ROWS, sizes)
    if count > skills and usual.sum() >= 0.8 * size:
        return skills > 1 or met >= 0.3 * size
    once = len(np.unique((codes * SAMPLE_ROWS + skill) * SAMPLE_ROWS + student))
    return once >= max(0.95 * size, 30) and not all(name.isdigit() for name in names)


def is_a_result_with_gaps(stack: Stack, index: int, correct: int) -> bool:
    """Whether a column repeats the `correct` column, but is blank in some of its wrong rows."""
    if not (says(stack.header[index], _OF_RESULT) and holds_results(stack, index)):
        return False
    pairs = set(
        zip(*(map(_result, stack.sampled(i, SAMPLE_ROWS)) for i in (index, correct)), strict=True)
    )
    return pairs - {(None, None)} == {(True, True), (False, False), (None, False)}


def _result(cell: str) -> bool | None:
    return None if cell.lower() in MISSING else cell.lower() in RIGHT or cell.startswith("1")


def is_the_other_end(column: Column, when: Floats) -> int:
    """Whether a column holds the end (1) or start (-1) of the answers at `when`, or neither (0).

    It does if the gaps are plausible response times.
    """
    try:
        found = moments(column)
    except InputError:
        return 0
    gaps = (found.values - when) / 1000
    gaps = gaps[~np.isnan(gaps)]
    if not (found.exact and len(np.unique(gaps)) > 2):
        return 0
    sign = int(np.sign(np.median(gaps)))
    return sign * bool((sign * gaps >= 0).mean() > 0.95 and 1 <= abs(np.median(gaps)) <= 600)
