"""What each cell of a table's first rows looks like, and which of those rows is the header."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.caching import remembered
from frtkt_core.errors import require
from frtkt_core.reading.cells import marks
from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.formats.table import NO_HEADER, TOP_ROWS
from frtkt_core.reading.layouts import GENERIC, layout_of
from frtkt_core.reading.propose.headings import is_wordy, numbers_questions
from frtkt_core.reading.vocabulary import ROLES, named, only_says, terms_of

PERSON = ("name", "first_name", "surname", "id", "email")
"""The terms for a column that says who a row is of."""
SIGNS = frozenset("+/○◯o•")
"""Signs that may mean right or wrong, depending on what else the book has."""
COMMON = 4


class Sheet:
    """Some rows of a table, as arrays with an entry a cell.

    Attributes:
        number: A cell's value, if it is a plain number.
        points: That value, or a fraction's mark, or 1 for a tick and 0 for a cross.
        own_total: A fraction's total.
        mark, word: Whether a cell that is `filled` could be a mark, or could not.
        common: Whether several other cells hold the same.
        block: The rows that have about as many marks as most.
    """

    def __init__(self, rows: Sequence[Sequence[str]], width: int) -> None:
        padded = [[*row[:width], *[""] * (width - len(row))] for row in rows]
        codes, typed = pd.factorize(np.array(padded, object).ravel())
        codes, texts = codes.reshape(len(rows), width), [text.strip() for text in typed]
        looks = np.array([*map(_looks, texts)]).reshape(-1, 5)
        self.text = np.array(texts, object)[codes]
        self.number: Floats = looks[:, 0][codes]
        self.points: Floats = looks[:, 1][codes]
        self.own_total: Floats = looks[:, 2][codes]
        self.filled: Mask = (looks[:, 3] == 0)[codes]
        self.mark: Mask = ~np.isnan(self.points) | (looks[:, 4] == 1)[codes]
        self.common: Mask = (np.bincount(codes.ravel()) > COMMON)[codes]
        self.word: Mask = self.filled & ~self.mark
        counts = self.mark.sum(axis=1)
        self.block: Mask = counts > (np.median(counts[counts > 0]) - 1 if counts.any() else 0) / 2

    def holds_marks(self, rows: Mask) -> Mask:
        """Which columns have mostly marks in these rows, but for a word or two for an absence."""
        marked, words = self.mark[rows].sum(axis=0), self.word[rows].sum(axis=0)
        found = marked > words
        for at in np.flatnonzero(~found & (marked > 0)):
            found[at] = len(set(self.text[rows & self.word[:, at], at])) < min(3, words[at])
        return np.asarray(found)


@remembered
def _looks(text: str) -> tuple[float, float, float, bool, bool]:
    tidy, number = marks.tidied(text), marks.number(text)
    part, whole = marks.fraction(text)
    tick = float(tidy in marks.RIGHT) if tidy in (*marks.RIGHT, *marks.WRONG) else np.nan
    points = next((each for each in (number, part) if each == each), tick)
    return number, points, whole, marks.is_blank(text), tidy in SIGNS


def heads_a_log(row: Sequence[str]) -> bool:
    """Whether a row is a vendor's header, or names the result and the problem or more."""
    terms = frozenset[str]().union(*map(terms_of, row))
    of_answers = "correct" in terms and ("problem" in terms or {"student", "skill"} <= terms)
    return of_answers or layout_of(row) is not GENERIC


def merit_for_a_log(header: Sequence[str]) -> int:
    """How much a sheet's header is like a log's or a mark book's. Above 2, it surely is one."""
    if heads_a_log(header) or (numbers_questions(header) and named(header, *PERSON)):
        return 3 + (layout_of(header) is not GENERIC)  # a vendor's sheet, before its summaries
    return min(2, len(named(header, *ROLES, *PERSON)) + 2 * numbers_questions(header))


def find_header(name: str, rows: Iterable[Sequence[str]], given: int | None, optional: bool) -> int:
    """The first row that heads a log, or else the one above the marks that names the most.

    If the header is `optional`, a table may have none.
    """
    if given is not None:
        there = len(list(islice(rows, given))) == given
        require(there, f"{name} has no row {given:,} for a header. Give another.")
        return given - 1
    top = []
    for at, row in enumerate(islice(rows, TOP_ROWS)):
        # A name and its marks are passed over, as the vocabulary is slow to search.
        if sum(map(is_wordy, row)) > 1 and heads_a_log(row):
            return at
        top.append(row)
    sheet = Sheet(top, max(map(len, top), default=0))
    filled = np.flatnonzero((sheet.text != "").any(axis=1)).tolist()
    require(filled, f"{name} is empty. Export it again, with a header row and data below it.")
    columns, merits, of_marks = sheet.holds_marks(sheet.block), {}, 0
    for at in filled:
        is_marks = sheet.mark[at, columns].sum() > sheet.word[at, columns].sum()
        is_marks &= len(named(top[at], *ROLES)) < 2  # Correct may be a header too
        merits[at], of_marks = _merit(sheet, at, columns, is_marks), of_marks + is_marks
        if of_marks > 3:  # more than a header, full marks and a key could be
            break
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] else NO_HEADER if optional and filled[1:] else filled[0]


def _merit(sheet: Sheet, at: int, columns: Mask, is_marks: bool) -> float:
    """How many columns a row would name, with more for numbering questions and for known words.

    It is 0 for a row that looks like data. `columns` are those of marks.
    """
    row, cells = sheet.text[at], [cell for cell in sheet.text[at] if cell]
    known, numbered = named(cells, *PERSON, *ROLES), numbers_questions(cells)
    counts = _counts_up(cells, bool(known) or not sheet.word[at].any())
    if is_marks and not (numbered or counts):
        return 0
    others = sheet.text[(sheet.text != row).any(axis=1)]  # a header may be repeated
    like_data = (sheet.mark[at] & [not terms_of(c) for c in row]) | (others == row).any(axis=0)
    like_data |= np.where(columns, [only_says(c, "absent") for c in row], [*map(is_a_date, row)])
    names = cells if counts or numbered else [c for c in row[~like_data] if c and c[-1] != ":"]
    if 2 * len(names) <= len(cells) > 2:
        return 0
    labelled = only_says(cells[0], "topics", "full_marks", "key", "date") and len(known) < 2
    labelled &= len(cells) > 1
    sure = numbered or (counts and len(cells) > 5)
    return (len(names) + len(set(names))) * (1 + sure / 2 + bool(known) / 4 - labelled / 2)


def _counts_up(cells: list[str], unnamed: bool) -> bool:
    """Whether a row's numbers count, as 1, 2, 3a, 3b or 3101, 3102 do. They may start again.

    A short count, or one with gaps, could be a student's marks, so it must be
    in a row that is `unnamed`.
    """
    found = filter(None, (re.fullmatch(r"(\d{1,9})(\.\d+|[a-z]\w{0,3})?", cell) for cell in cells))
    keys = [(int(each[1]), len(each[2] or ""), each[2] or "") for each in found]
    steps = all((a < b and b[0] - a[0] < 2) or b[0] == 1 < a[0] for a, b in pairwise(keys))
    rises = len(keys) > 4 and all(a < b for a, b in pairwise(keys))
    steps &= len(set(keys)) > 2 and (len(keys) > 4 or (unnamed and keys[0][0] == 1))
    return steps or (rises and unnamed)
