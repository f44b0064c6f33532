"""Proposing the plan of a table with a row a student and a column a question.

The sheet is read outward from its block of marks, as if the user had said nothing. Their edits are
then laid over that, so that each changes what it names and no more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from frtkt_core.errors import Doubt, Question, quoted, require
from frtkt_core.log.names import bare
from frtkt_core.reading import vocabulary
from frtkt_core.reading.cells import marks
from frtkt_core.reading.edits import Edits, accepting, asking, giving, unlabelled
from frtkt_core.reading.formats.stack import GLANCE
from frtkt_core.reading.formats.table import (
    LABELS,
    SAMPLE_ROWS,
    Table,
    WideCells,
    columns_of,
    with_rows,
)
from frtkt_core.reading.plan import ColumnPlan, QuestionPlan, RowPlan, TablePlan
from frtkt_core.reading.propose.book_columns import MARK_BOOK, SMALL_MARK, Columns
from frtkt_core.reading.propose.book_rows import BELOW_THE_TOTALS, EDGE_ROWS, Rows, total_in
from frtkt_core.reading.propose.headings import (
    heading,
    is_a_full_name,
    is_a_test,
    is_no_name,
    is_wordy,
    numbers_questions,
    topics_of,
)
from frtkt_core.reading.propose.sheet import PERSON, Sheet, heads_a_log
from frtkt_core.reading.vocabulary import BOOK_ROLES, ROW_ROLES, UNUSED, named, references, says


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
    columns = sheet.text[max(top, 0) :, :LABELS].T
    planned = set(edits.given.own_header[1:] if edits.given else ())
    as_planned = (at for at, cells in enumerate(columns) if edits.given and set(cells) >= planned)
    no_note = sheet.filled[max(top, 0) + 1 :].sum(axis=1) > 1
    heads = next(as_planned, _most_varied(columns[:, 1:][:, no_note]))
    rows = columns_of(table := table.headed(top + 1))
    header = [" ".join(cell.split()) for cell in rows.pop(heads)]
    for row in rows[: LABELS - 1]:  # "Name" may stand over the topics, and not over the questions
        for at in (at for at in named(row[:LABELS], *PERSON) if not header[at]):
            header[at], row[at] = row[at], ""
    if not named(header[:LABELS], "name", "first_name", "surname"):
        header[_below_the_titles(sheet.filled[max(top, 0) :])] = "Name"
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


class Book:
    """Proposes the rows and columns of a mark book's `plan`, and gathers the `doubts` about them.

    A table is `alone` if no other is read.
    """

    def __init__(self, cells: WideCells, edits: Edits, accept: Sequence[str], alone: bool) -> None:
        table, count = cells.table, len(cells.grid)
        self.edits, self.accept, self.name, top = edits, accept, table.name, table.first_row - 1
        require(count > top, f"{self.name} has questions but no marks. Add a row a student.")
        places = sorted({*range(min(count, SAMPLE_ROWS)), *range(max(count - EDGE_ROWS, 0), count)})
        self.sheet = Sheet(cells.rows(places), len(table.header))
        self.numbers, self.headers = [at + 1 for at in places], references(table.header)
        self.columns = columns = Columns(self.sheet, table.header, top)
        self.said = edits.roles(table.header, BOOK_ROLES)
        self.rows: dict[int, RowPlan] = {}
        self.doubts: list[Doubt] = []
        columns.give([] if columns.block else self.said.having("question"), "question", "user")
        students = np.array(self.numbers) > top
        if columns.block:
            rows = Rows(self.name, columns, self.numbers, top)
            students[list(rows.roles)] = False
            self.rows = rows.roles | self._edited_rows(rows)
            self.doubts += self._about_rows(rows)
        totals = np.array([total_in(cell) for cell in self._cells_of("full_marks")])
        headings = columns.headings.values()
        self.totals = np.where(totals > 0, totals, [each.total or np.nan for each in headings])
        topics = zip(headings, _spread(self._cells_of("topics")), strict=True)
        columns.judge(students, self.totals, [each.topic or own for each, own in topics])
        for at in columns.having("student"):
            self._refuse_a_second_table(at)
            if columns.counts_rows(at) and len(table.header[at]) < 4 and not alone:
                columns.give([at], "row_number", "guessed")
        if "question" not in self.said.closed:  # or else the user has named them all
            self.doubts += self._about_columns()

    def plan(self, plan: TablePlan) -> TablePlan:
        """The `plan` with these rows and columns."""
        rows = tuple(self.rows[at] for at in sorted(self.rows))
        return replace(plan, layout=self.columns.layout, columns=self._columns(), rows=rows)

    def _edited_rows(self, rows: Rows) -> dict[int, RowPlan]:
        said: dict[int, Any] = {}
        for check, role in (("notes-below", "left_out"), ("students-below", "student")):
            below = [at for at, row in rows.roles.items() if row.why == BELOW_THE_TOTALS]
            said |= dict.fromkeys(below if check in self.accept else (), role)
        places: dict[object, int] = {}
        for at, (number, label) in enumerate(zip(self.numbers, rows.labels, strict=True)):
            places |= {number: at, label or unlabelled(number): at}
        for name, edit in self.edits.about("row").items():
            there = name in places or isinstance(name, str) or not edit.table
            require(there, f"{self.name} has no row {name}. Give another, or take it out.")
            guess = rows.roles.get(places.get(name, -1))
            if name in places and not (guess and guess.role == edit.value):
                said[places[name]] = edit.value
        return {at: RowPlan(self.numbers[at], said[at], rows.labels[at], "user") for at in said}

    def _cells_of(self, role: str) -> list[str]:
        """The cells of the row with this role. The user's word counts first."""
        rows = [at for at, row in self.rows.items() if row.role == role]
        rows.sort(key=lambda at: self.rows[at].basis != "user")
        return list(self.sheet.text[rows[0]]) if rows else [""] * len(self.headers)

    def _refuse_a_second_table(self, name: int) -> None:
        """Refuse a second column of other students, as when two classes stand side by side."""
        columns, header = self.columns, self.columns.header
        for at in (at for at in range(name + 2, len(header)) if header[at] == header[name] != ""):
            require(
                set(columns.cells(at)) <= set(columns.cells(name)),
                f"{self.name} has other students in a second column {quoted([header[at]])}. Put "
                "that table below the first, or on a sheet of its own.",
            )

    def _columns(self) -> tuple[ColumnPlan, ...]:
        """Each column's plan: as the user said, or else as proposed, less any role they moved."""
        columns, said, name = self.columns, self.said, self.said.having("student")
        plans = [columns.roles.get(at, ColumnPlan(own)) for at, own in enumerate(columns.header)]
        moved = not set(name) <= set(columns.having("student")) and not said.having("surname")
        closed = said.closed | ({"surname", "row_number"} if moved else set())
        for at, each in enumerate(plans):
            if own := said.columns.get(at):
                roles = ("class",) if "class" in (own.roles or ()) else (own.roles or ())[-1:]
                roles = ("surname",) if name[1:] == [at] and name[0] > at else roles
                if roles != each.roles or (own.basis == "user" and not roles):
                    plans[at] = ColumnPlan(each.header, roles, "user")
            elif closed.intersection(("question",) if each.roles is None else each.roles):
                plans[at] = ColumnPlan(each.header)
        for at, question in self._questions(plans):
            plans[at] = replace(plans[at], question=self._edited(question, self.headers[at]))
        return tuple(plans)

    def _questions(self, plans: list[ColumnPlan]) -> Iterator[tuple[int, QuestionPlan]]:
        """What the sheet says of each column that is a question, or was until it was left out."""
        columns, headings = self.columns, self.columns.headings
        chosen = [at for at, each in enumerate(plans) if each.roles == ("question",)]
        every = sorted({*columns.having("question"), *chosen})
        rows = self._cells_of("topics"), self._cells_of("dates")
        above, dates = ([row[at] for at in every] for row in rows)
        points = self.sheet.points[columns.rows][:, every]
        tests = not any(above) and bool(((points > 0) & (points != 1)).any())
        topics = topics_of([headings[at] for at in every], tests)
        # A column of times goes with a question in turn if each has one, or else by its number.
        times = [at for at, each in enumerate(plans) if each.roles == ("time",)]
        timed, keys = dict(zip(every, times, strict=False)), self._cells_of("key")
        if len(times) != len(every):
            numbered = {headings[at].number: at for at in every if headings[at].number}
            timed = {numbered.get(headings[at].number, at - 1): at for at in times}
        for at, own, other, date in zip(every, topics, _spread(above), _spread(dates), strict=True):
            full = float(self.totals[at]) if self.totals[at] > 0 else None
            name, response = headings[at].text or f"Column {at + 1}", columns.responses.get(at)
            found = QuestionPlan(name, own or other, "named", full, key=keys[at], date=date)
            found = replace(found, in_file=(found.topic, full))
            found = replace(found, time_column=timed[at] + 1) if at in timed else found
            yield at, found if response is None else replace(found, response_column=response + 1)

    def _edited(self, question: QuestionPlan, header: str) -> QuestionPlan:
        changes: dict[str, Any] = {}
        for decision in ("topic", "full_marks"):
            edit, own = self.edits.about(decision).get(header), getattr(question, decision)
            if edit and edit.value != own and (edit.basis == "user" or not own):
                changes |= {decision: edit.value, f"{decision}_basis": "user"}
        return replace(question, **changes)

    def _about_rows(self, rows: Rows) -> Iterator[Doubt]:
        for at, row in ((at, row) for at, row in self.rows.items() if row.role is None):
            place, label = f"{self.name}:{row.number}", f", {quoted([row.label])}" * bool(row.label)
            choices = {ROW_ROLES[own]: {"rows": {place: own}} for own in rows.choices[at]}
            text = f"{self.name}, row {row.number}{label}: {row.why}. What is it?"
            yield asking(f"row {place}", text, choices, row.basis == "named")

    def _about_columns(self) -> Iterator[Doubt]:
        """Ask about test scores, unclear columns, a total that does not add up, and versions."""
        columns, names = self.columns, self.headers
        used = {*self.said.columns, *columns.having("question", "student", "student_id")}
        spare = [at for at in range(len(names)) if at not in used]
        tests = [at for at in spare if is_a_test(names[at])]
        tests = [at for at in tests if len({*columns.numbers(at).clip(1)} - {1}) > 1]
        # One test's scores may well stand beside marks that add up.
        if len(tests) > columns.proved and "mark-book" not in self.accept:
            text = f"{self.name} has a row a student with {quoted((names[at] for at in tests), 3)}"
            text += ", and looks like test scores, not a log. Should it be read as a log anyway?"
            choices = {"Read it as a mark book": accepting("mark-book")}
            yield Doubt("mark book", text, choices, belongs="scores")
        unclear = [at for at in spare if at in columns.having(None)]
        for why in dict.fromkeys(columns.roles[at].why for at in unclear):
            first, *_ = alike = [at for at in unclear if columns.roles[at].why == why]
            own, likely = [names[at] for at in alike], columns.roles[first].basis == "named"
            choices = {"Leave it out": giving(UNUSED, *own)}
            choices["Read it as marks"] = giving("question", *own)
            text = f"{self.name}: {quoted(own)}. {why}. Is it a question?"
            yield asking("columns", text, choices, likely, columns.cells(first))
        added = set(self.said.having("question")) - set(columns.having("question"))
        if columns.miscounted and not (unclear or added or "other-total" in self.accept):
            *_, last = columns.miscounted
            planned = last in self.said.having("total") and self.said.columns[last].basis != "user"
            if last in spare or planned:
                yield self._about_a_total(last)
        for at in () if "one-version" in self.accept else spare:
            if says(names[at], "version") and len(versions := sorted({*columns.cells(at)})) > 1:
                columns.give([at], None, "named", "It may be the test's version")
                text = f"{self.name}: {quoted([names[at]])} holds {quoted(versions)}. Do the "
                choices = {"Different questions": giving("version", names[at])}
                choices["The same questions"] = accepting("one-version")
                yield asking("version", f"{text}versions have different questions?", choices, True)

    def _about_a_total(self, at: int) -> Doubt:
        columns, name, wrong = self.columns, quoted([self.headers[at]]), self.columns.miscounted[at]
        columns.give([at], None, "named", "It is not the sum of the marks")
        rows = np.array(self.numbers)[columns.rows][wrong][:8].tolist()
        where = f"in {'rows' if rows[1:] else 'row'} {', '.join(map(str, rows))}, {name} is not"
        whose = f"no student's {name} is" if wrong.all() else where
        text = f"{self.name}: {whose} the sum of their marks. A question may be missing, or a mark "
        choices = {"Go by the marks": accepting("other-total")}
        choices["It is a question"] = giving("question", self.headers[at])
        return asking("total", f"{text}misread. Correct the sheet, or go by the marks?", choices)


def _spread(cells: list[str]) -> list[str]:
    """Copy each cell into the blanks and dittos after it. A merged cell has text in its first."""
    own = (cell if bare(cell) not in ("", "ditto") else "" for cell in cells)
    return list(accumulate(own, lambda before, cell: str(cell or before)))
