"""Whether a table has a row an answer, a row a student, or a column a student."""

from dataclasses import replace

from frtkt_core.errors import Choice, Doubt, Question, require
from frtkt_core.reading.cells import marks
from frtkt_core.reading.formats.stack import GLANCE
from frtkt_core.reading.formats.table import SAMPLE_ROWS, Table, WideCells
from frtkt_core.reading.layouts import GENERIC, layout_of
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.propose import labels
from frtkt_core.reading.propose.book import Book
from frtkt_core.reading.propose.book_questions import MARK_BOOK, SMALL_MARK
from frtkt_core.reading.propose.book_rows import EDGE_ROWS
from frtkt_core.reading.propose.book_students import counts_rows
from frtkt_core.reading.propose.headings import heading, numbers_questions
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import candidates, positions, unnamed


def is_long(table: Table, options: ReadOptions, given: TablePlan) -> bool:
    """Whether a table has a row an answer, as far as its header, the options or a plan show."""
    header = list(table.header)
    if any(positions(name, header) for name in options.names("correct")):
        return True
    if given.shape or options.turned or (options.questions and not candidates("correct", header)):
        return given.shape == "answers" and not (options.questions or options.turned)
    correct, skill, problem = (candidates(role, header) for role in ("correct", "skill", "problem"))
    if layout_of(header) is not GENERIC or (correct and problem):
        return True
    if not (correct and skill):
        return False
    # Beside Q1 and Q2, a column named Correct that holds more than 1 is a total.
    cells = (row[correct[0]] for row in table.sample[:GLANCE] if len(row) > correct[0])
    return not (
        sum(heading(name).marked for name in header) > 1 and any(marks.number(c) > 1 for c in cells)
    )


def has_a_column_a_student(table: Table, options: ReadOptions, given: TablePlan) -> bool:
    """Whether a table has a column a student. Raises a `Question` if that is unclear."""
    if options.turned is not None or given.shape:
        return given.turned if options.turned is None else options.turned
    header = list(table.header)
    if len(header) < 4 or numbers_questions(header) or labels.named("whole", header):
        return False
    sheet = _sampled(table, GLANCE)
    first, marked = sheet.cells(0), sum(map(sheet.holds_marks, range(1, sheet.width)))
    if not len(set(first)) > 0.6 * len(first) > 1 or marked < max(
        3, min(0.7 * sheet.width, sheet.width - 2)
    ):
        return False
    says = candidates("problem", header[:1]) or candidates("skill", header[:1])
    if says or 2 * sum(heading(cell).marked for cell in first) > len(first):
        return True
    words = [name.split() for name in header[1:]]
    if header[0] or not counts_rows(sheet, 0) or not all(own and own[0].istitle() for own in words):
        return False
    if all(len(own) > 1 and own[-1][0].isupper() for own in words):  # a first name and a surname
        return True
    choices: dict[str, Choice] = {"Students": {"turned": True}, "Questions": {"turned": False}}
    text = f"{table.name} has numbered rows and no names. Are its columns students, or questions?"
    raise Question(Doubt("turned", text, choices, samples={"": tuple(header[1:4])}))


def as_a_book(cells: WideCells, options: ReadOptions, given: TablePlan) -> Book | None:
    """The table as a `Book`, or None if it does not have a row a student."""
    table = cells.table
    if given.header != list(table.header):  # it was made for a table of another shape
        given = replace(given, columns=())
    book = Book(_sampled(table, SAMPLE_ROWS), options, given)
    if not (book.possible_questions() and (given.shape or given.turned or _is_wide(book))):
        require(given.shape is None, f"{table.name} has no column of marks. Choose its questions.")
        return None
    rows = len(cells.grid)
    require(rows, f"{table.name} has questions but no marks. Add a row a student.")
    if rows == len(book.sheet):
        return book
    places = sorted({*range(min(rows, SAMPLE_ROWS)), *range(max(rows - EDGE_ROWS, 0), rows)})
    numbers = [table.first_row + at for at in places]
    return Book(Sheet(table, cells.rows(places), numbers), options, given)


def _sampled(table: Table, most: int) -> Sheet:
    rows = list(table.sample[:most])
    while rows and not rows[-1]:
        rows.pop()
    return Sheet(table, rows, range(table.first_row, table.first_row + len(rows)))


def _is_wide(book: Book) -> bool:
    """Whether the table has a row a student.

    A log with several columns of 0 and 1 differs in that its students recur.
    """
    sheet, evident, name = book.sheet, book.evident, book.roles.having("student")
    labelled = (cell for cell in sheet.text[:3, 0] if " " in cell)
    has_totals = "full_marks" in map(labels.row_kind, labelled)
    has_totals |= sum(bool(each.total) for each in evident.headings.values()) > 2
    if evident.complete or evident.layout != MARK_BOOK or has_totals:
        return True
    if name and sum(evident.headings[at].marked for at in evident.questions) > 2:
        return not candidates("problem", sheet.header) or _differ(sheet, name)
    numeric = [at for at in (*book.free, *evident.questions) if sheet.holds_marks(at)]
    small = [
        at
        for at in numeric
        if not (sheet.points[:, at] < 0).mean() > 0.2
        and sheet.typical_mark(at) <= (1 if labels.names_a_test(sheet.header[at]) else SMALL_MARK)
    ]
    questions = sorted({*evident.questions, *(small if 2 * len(small) > len(numeric) else ())})
    headings = [evident.headings[at] for at in questions]
    numbered = numbers_questions([each.text for each in headings]) and bool(
        sheet.table.first_row > 1 or sheet.table.typed
    )
    headless = sheet.table.first_row == 1 and sheet.header[0] == unnamed(0)
    if len(questions) < (max(2, sheet.width - 1) if headless else 2):
        return False
    if not name:
        return numbered or (len(questions) > 2 and 3 * len(questions) > 2 * sheet.width)
    if _differ(sheet, name):
        return numbered or len(questions) > 2 or not candidates("skill", sheet.header)
    marked = all(evident.headings[at].marked for at in evident.questions)
    return numbered and marked and not candidates("problem", sheet.header)


def _differ(sheet: Sheet, name: list[int]) -> bool:
    names = [row for row in map(tuple, sheet.text[:GLANCE, name].tolist()) if any(row)]
    return len(set(names)) > 0.8 * len(names)
