"""Which columns of a wide table say who the student is."""

import numpy as np

from frtkt_core.reading.propose.book_questions import SMALL_MARK
from frtkt_core.reading.propose.headings import numbers_questions
from frtkt_core.reading.propose.labels import named
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import candidates


def name_columns(sheet: Sheet, free: list[int]) -> list[int]:
    """The columns that name the student.

    They are a first name and a surname, a whole name, an id, or else a column that differs by row.
    """
    header = _headers(sheet, free)

    def least_like_a_name(at: int) -> tuple[bool, bool, bool]:
        emails = any("@" in cell for cell in sheet.cells(at))
        return not _is_varied(sheet, at), not _has_words(sheet, at), emails

    whole = sorted(named("whole", header), key=least_like_a_name)
    first, last = named("first", header)[:1], named("last", header)[:1]
    if first or last:
        return (first or whole[:1]) + (last or whole[:1])
    corner = numbers_questions(sheet.header)  # where "Question" heads the row, not the column
    other = set() if corner else {*candidates("problem", header), *candidates("skill", header)}
    other |= {*candidates("skill", header), *named("date", header)} - {0}
    unnamed = [
        at
        for at in free
        if at not in other
        and sheet.cells(at)
        and _is_varied(sheet, at)
        and (_has_words(sheet, at) or (at == 0 and _holds_ids(sheet, at)))
        and not sheet.holds_dates(at)
    ]
    unnamed.sort(key=lambda at: not _has_words(sheet, at))
    ids = _ids(sheet, header)
    # A response's number is no id, if something else may be.
    lasting = [at for at in ids if not counts_rows(sheet, at)]
    return (whole or lasting or ids or unnamed)[:1]


def namesake_column(sheet: Sheet, free: list[int], name: list[int]) -> list[int]:
    """The column that tells apart two students of one name, if there is one."""
    header = _headers(sheet, free)
    found = _ids(sheet, header) + named("whole", header) if name else []
    return [at for at in found if at not in name and not counts_rows(sheet, at)][:1]


def counts_rows(sheet: Sheet, at: int) -> bool:
    """Whether a column just numbers the rows, from 0 or 1."""
    cells = sheet.cells(at)[:200]
    return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))


def _headers(sheet: Sheet, free: list[int]) -> list[str]:
    return [name if at in free and sheet.cells(at) else "" for at, name in enumerate(sheet.header)]


def _ids(sheet: Sheet, header: list[str]) -> list[int]:
    found = named("email", header) + named("id", header)
    return [at for at in found if len(set(sheet.cells(at))) > 1 or _is_varied(sheet, at)]


def _has_words(sheet: Sheet, at: int) -> bool:
    return bool(sheet.word[:, at].any() and not sheet.holds_marks(at))


def _is_varied(sheet: Sheet, at: int) -> bool:
    cells = sheet.cells(at)
    return len(set(cells)) > 0.6 * len(cells)


def _holds_ids(sheet: Sheet, at: int) -> bool:
    """Whether a column holds whole numbers that count the rows, or are too large for marks."""
    values = sheet.number[sheet.filled[:, at], at]
    whole = bool(((values >= 0) & (values % 1 == 0)).sum() > 0.8 * len(values))
    counted = counts_rows(sheet, at) and (len(values) > 2 or not sheet.header[at])
    return whole and bool(counted or not sheet.header[at] or np.nanmax(values) > SMALL_MARK)
