"""Whether a table is a mark book, and which way round it runs."""

import numpy as np

from frtkt_core.errors import Doubt, Question
from frtkt_core.reading import vocabulary
from frtkt_core.reading.cells import marks
from frtkt_core.reading.edits import Edits
from frtkt_core.reading.formats.stack import GLANCE
from frtkt_core.reading.formats.table import LABELS, Table, columns_of, with_rows
from frtkt_core.reading.propose.book_columns import MARK_BOOK, SMALL_MARK, Columns
from frtkt_core.reading.propose.headings import (
    heading,
    is_a_full_name,
    is_a_test,
    is_no_name,
    is_wordy,
    numbers_questions,
)
from frtkt_core.reading.propose.sheet import PERSON, Sheet, heads_a_log
from frtkt_core.reading.vocabulary import named, says


def with_its_header(table: Table, edits: Edits) -> Table:
    """The table under the row that was said to be its header, or none if its own has a role."""
    row = edits.value("header_row")
    if row is None and table.first_row - 1 in edits.about("row"):
        row = 0 if as_a_book(table, edits) in (table, None) else None  # once turned, it is another
    return table.headed(row)


def as_a_book(table: Table, edits: Edits) -> Table | None:
    """The table with a row a student, turned if need be, or None if it has a row an answer."""
    shape, said = edits.value("shape"), edits.roles(table.header, ("correct", "question"))
    if shape == "turned" and not said.having("correct"):
        return _turned(table, edits)
    if said.having("correct") or (shape == "answers" and not said.having("question")):
        return None
    # The corner's header and "(column 2)" fit a table either way round. Any other says which.
    corner = [name * (at == 0) for at, name in enumerate(table.header)]
    chosen = said.having("question")
    if shape == "students" or set(chosen) - set(edits.roles(corner, ["question"]).columns):
        return table
    # Beside Q1 and Q2, a column named Correct is a total if it passes 1.
    correct = named(table.header, "correct")[:1] * numbers_questions(table.header)
    totals = (marks.number(row[at]) for at in correct for row in table.sample if len(row) > at)
    if heads_a_log(table.header) and not any(total > 1 for total in totals):
        return table if chosen else None
    columns = Columns(_glance(table), table.header, table.first_row - 1)
    if not shape and _has_a_column_a_student(table.name, columns):
        return _turned(table, edits)
    return table if chosen or _has_a_row_a_student(columns) else None


def _glance(table: Table) -> Sheet:
    return Sheet([*table.top, *table.sample[:GLANCE]], len(table.header))


def _most_varied(lines: np.ndarray) -> int:
    """Of some rows or columns, the first with most distinct cells. A word, or Q1, counts more."""
    distinct = [set(cells) - {""} for cells in lines]
    merits = [sum(2 + (is_wordy(cell) or heading(cell).marked) for cell in own) for own in distinct]
    return int(np.argmax(merits))


def _below_the_titles(filled: np.ndarray) -> int:
    """The place of the first row that is mostly `filled`."""
    return int(np.argmax(filled.mean(axis=1) > 0.5))


def _turned(table: Table, edits: Edits) -> Table:
    """The table transposed, from its first row that is no title."""
    sheet, top = _glance(table), table.first_row - 2
    if edits.value("header_row") is None and top > 0:
        top = min(top, _below_the_titles(sheet.filled))
    columns, filled = sheet.text[max(top, 0) :, :LABELS].T, sheet.filled[max(top, 0) :]
    planned = set(edits.given.own_header[1:] if edits.given else ())
    as_planned = (at for at, cells in enumerate(columns) if edits.given and set(cells) >= planned)
    no_note = filled[1:].sum(axis=1) > 1
    heads = next(as_planned, _most_varied(columns[:, 1:][:, no_note]))
    rows = columns_of(table := table.headed(top + 1))
    header = [" ".join(cell.split()) for cell in rows.pop(heads)]
    for row in rows[: LABELS - 1]:  # "Name" may stand over the topics, and not over the questions
        for at in (at for at in named(row[:LABELS], *PERSON) if not header[at]):
            header[at], row[at] = row[at], ""
    if not named(header[:LABELS], "name", "first_name", "surname"):
        header[_below_the_titles(filled)] = "Name"
    return with_rows(table, header, rows)


def _has_a_column_a_student(file: str, columns: Columns) -> bool:
    """Whether the questions run down the side. Raises a `Question` if that is unclear."""
    sheet, top = columns.sheet, max(columns.header_row - 1, 0)
    heads = _most_varied(sheet.text[columns.rows, :LABELS].T)
    side, start = columns.cells(heads), min(top, _below_the_titles(sheet.filled))
    numbered = 2 * sum(bool(heading(cell).number) for cell in side) > len(side)
    if numbered:  # then the names may be above the header, or below it
        top = start + _most_varied(np.where(sheet.word, sheet.text, "")[start : top + LABELS])
    corner, *header = sheet.text[top, heads:]
    names = [name for name in header if name[:1].isalpha() and not heading(name).marked]
    enough = max(3, min(0.7 * len(header), len(header) - 2))
    if min(len(names), columns.numeric[1:].sum()) < enough or len(set(side)) <= 0.6 * len(side):
        return False
    # Under Student, "No. 1" may well be a child, but "Q1" is not.
    marked = 2 * sum(heading(cell).marked for cell in side) > len(side)
    if marked and not (named([corner], "name") and ". " in side[-1]):
        return True
    if numbers_questions(header):
        return False
    if named([corner], "problem", "skill") and len({*names}) >= enough:
        return True
    full = sum(map(is_a_full_name, names))
    labels = sheet.text[start + 1 : start + LABELS, :LABELS].ravel()
    mostly_full = full > max(7, 0.8 * len(names))
    if numbered and (mostly_full or named(labels, "first_name", "surname")):
        return True
    counted = not corner and columns.counts_rows(0) and all(name[:1].isupper() for name in header)
    if counted and full == len(header):
        return True
    is_a_class = mostly_full and not any(map(is_a_full_name, side[:3]))
    if 2 * sum(map(is_no_name, side)) > len(side):  # such as "Counts back", under first names
        is_a_class |= len(names) > 4 and all(name[0].isupper() for name in names)
    if not (marked or counted or (is_a_class and not named([corner], *PERSON))):
        return False
    text = f"{file} may have its students along the top. Are its columns students, or questions?"
    choices = {"Students": {"turned": True}, "Questions": {"turned": False}}
    raise Question(Doubt("turned", text, choices, samples={"": tuple(header[:3])}))


def _has_a_row_a_student(columns: Columns) -> bool:
    """Whether a table is a mark book. In a log with several columns of 0 and 1, students recur."""
    sheet, header, headed = columns.sheet, columns.header, columns.having("question")
    corner = [cell for cell in sheet.text[:6, :2].ravel() if " " in cell]
    stated = sum(bool(each.total) for each in columns.headings.values()) > 2
    stated |= any(vocabulary.only_says(cell, "full_marks") for cell in corner)
    if columns.block and (columns.complete or columns.layout != MARK_BOOK or stated):
        return True
    name = columns.having("student", "surname")
    names = [row for row in map(tuple, sheet.text[columns.rows][:, name].tolist()) if any(row)]
    differ = len(set(names)) > 0.8 * len(names)
    if sum(columns.headings[at].marked for at in headed) > 1:
        return differ or not named(header, "problem")
    numeric = [at for at in (*columns.free, *headed) if columns.numeric[at]]
    tests = [at for at in numeric if is_a_test(header[at]) or says(header[at], "marks")]
    small = [at for at in numeric if 0 <= columns.typical(at) <= (1 if at in tests else SMALL_MARK)]
    count = len({*headed, *small}) if 2 * len(small) > len(numeric) else len(headed)
    if header[0] == vocabulary.unnamed(0):
        return count >= max(2, len(header) - 1) and (differ or count > 2)
    if not name:
        return len(headed) > 1 or 3 * count > max(6, 2 * len(header))
    return differ and (max(count - bool(named(header, "skill")), len(headed)) > 1)
