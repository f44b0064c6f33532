"""Proposing the plan of a table with a row a student and a column a question.

The sheet is read outward from its block of marks, as if the user had said nothing. Their edits are
then laid over that, so that each changes what it names and no more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from frtkt_core.errors import Doubt, quoted, require
from frtkt_core.log.names import bare
from frtkt_core.reading.edits import Edits, accepting, asking, giving, unlabelled
from frtkt_core.reading.formats.table import SAMPLE_ROWS, WideCells
from frtkt_core.reading.plan import ColumnPlan, QuestionPlan, RowPlan, TablePlan
from frtkt_core.reading.propose.book_columns import Columns
from frtkt_core.reading.propose.book_rows import BELOW_THE_TOTALS, EDGE_ROWS, Rows, total_in
from frtkt_core.reading.propose.headings import is_a_test, topics_of
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import BOOK_ROLES, ROW_ROLES, UNUSED, references, says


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
