"""Proposing the plan of a table with a row a student and a column a question.

The headers give the evident questions and the names. Then the rows are sorted out, then the other
columns by their cells, and last what the marks mean.
"""

from dataclasses import replace

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Doubt, quoted, require
from frtkt_core.reading.formats.table import WideCells
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import Basis, ColumnPlan, QuestionPlan, RowPlan, TablePlan
from frtkt_core.reading.propose import book_doubts, labels
from frtkt_core.reading.propose.book_columns import ColumnJudge, ColumnRole, Roles
from frtkt_core.reading.propose.book_marks import MarkReader
from frtkt_core.reading.propose.book_questions import evident_questions
from frtkt_core.reading.propose.book_rows import RowFinder, rows_above, total_in
from frtkt_core.reading.propose.book_students import counts_rows, name_columns, namesake_column
from frtkt_core.reading.propose.headings import could_be_a_test, with_topics
from frtkt_core.reading.propose.sheet import Sheet
from frtkt_core.reading.vocabulary import BOOK_ROLES, UNUSED, candidates, positions

_NAMES = ("whole", "first", "last", "id", "email")


class Book:
    """Proposes the plan of a mark book, starting from its evident questions and its names.

    What `given` has decided stands, unless `options` say otherwise.
    """

    def __init__(self, sheet: Sheet, options: ReadOptions, given: TablePlan) -> None:
        self.sheet, self.options, self.given = sheet, options, given
        self.evident = evident = evident_questions(sheet, options.questions)
        self.roles, self.surname = Roles(), given.having("surname")
        self.doubts: list[Doubt] = []
        self.roles.give(evident.questions, "question", "layout" if evident.complete else "named")
        for at, role in evident.beside.items():
            self.roles.give([at], role, "named", "It goes with a question")
        for at, each in given.decided.items():
            self.roles.give([at], next(iter(each.roles or ()), ""), each.basis, each.why)
        self._follow_the_options()
        if not self.roles.having("student", "row_number"):
            name = name_columns(sheet, self.free)
            headed = any(labels.named(kind, [sheet.header[at] for at in name]) for kind in _NAMES)
            self._give(name, "student", "named" if headed else "guessed")
        evident.questions = self.roles.having("question")

    @property
    def free(self) -> list[int]:
        return [at for at in range(self.sheet.width) if at not in self.roles]

    def possible_questions(self) -> list[int]:
        """The columns that may be questions.

        They are the evident ones. If those are few, any with a total too; if none, any with marks.
        """
        marked = list(filter(self.sheet.holds_marks, () if self.evident.complete else self.free))
        stated = [at for at in marked if self.evident.headings[at].total]
        if len(self.evident.questions) < 3:
            return sorted(self.evident.questions + stated) if self.evident.questions else marked
        return self.evident.questions

    def plan(self, cells: WideCells, lent: set[str], alone: bool) -> TablePlan:
        """Propose the whole plan, and add to `doubts` whatever must be asked.

        `lent` are the roles that side tables fill. A table is `alone` if no other is read.
        """
        sheet, rows = self.sheet, self._rows()
        students = ~np.isin(sheet.numbers, [row.number for row in rows if row.role != "student"])
        totals = self._totals(self._cells_of(rows, "full_marks"))
        self._refuse_a_second_table(students)
        self._find_other_roles(totals, alone)
        judge = ColumnJudge(sheet, self.evident, self.free, students, totals)
        unchecked = [at for at in self.roles.having("total") if self.roles[at].basis != "user"]
        judged = judge.judge([] if self.given.whole else unchecked)
        settled = [
            at for at, each in self.roles.items() if each.basis == "user" or self.given.whole
        ]
        self.roles |= {at: each for at, each in judged.roles.items() if at not in settled}
        if self.options.questions:  # so the user has said that no other column is one
            self.roles.give([*self.free, *self.roles.having("")], "", "user")
        if not self.given.whole:
            self.doubts += book_doubts.about_columns(
                sheet, self.roles, judged, students, self.options
            )
        plan = replace(
            self.given,
            shape="students",
            layout=self.evident.layout,
            columns=self._columns(self._questions(rows, totals, students)),
            rows=tuple(rows),
        )
        if self.doubts:
            return plan
        require(plan.questions, f"{sheet.table.name} has no questions left. Choose some.")
        reader = MarkReader(cells, plan, self.options, judged.proved)
        plan = reader.read(lent)
        self.doubts += [*reader.doubts, *book_doubts.about_names(cells, plan, self.options)]
        return plan

    def _follow_the_options(self) -> None:
        options, header = self.options, self.sheet.header
        if options.questions:
            self.roles.give(self.roles.having("question"), "", "user")
            self.roles.give(self.evident.questions, "question", "user")
        for role in (role for role in options.columns if role in (*BOOK_ROLES, UNUSED)):
            found = [at for name in options.names(role) for at in positions(name, header)]
            if (found or options.declined(role)) and role not in ("question", UNUSED):
                self.roles.give(self.roles.having(role), "", "user")
            self._give(found, "" if role == UNUSED else role, "user")

    def _give(self, columns: list[int], role: str, basis: Basis) -> None:
        self.roles.give(columns, role, basis)
        if role == "student" and columns != sorted(columns):
            self.surname = columns[-1:]

    def _totals(self, row: list[str]) -> Floats:
        """Each column's full marks: as the user said, or in its header, or in this row."""
        totals = [each.total or total_in(row[at]) for at, each in self.evident.headings.items()]
        for at, each in enumerate(self.given.columns):
            if each.question and each.question.full_marks_basis == "user":
                totals[at] = each.question.full_marks or np.nan
        return np.array(totals)

    def _rows(self) -> list[RowPlan]:
        """Every row that is not simply a student."""
        sheet, questions, given = self.sheet, self.possible_questions(), self.given
        above = rows_above(sheet, questions)
        of_totals = [sheet.row(n) for n, each in above.items() if each.role == "full_marks"]
        totals = self._totals(next(iter(of_totals), sheet.row(0)))[questions]
        finder = RowFinder(sheet, questions, self.roles.having("student", "row_number"), totals)
        label_of = dict(zip(sheet.numbers, finder.labels, strict=True))
        if given.files:  # the plan was made for this very table
            settled = {row.number: row for row in given.rows if row.role}
        else:
            said = {row.label: row for row in given.rows}
            settled = {
                n: replace(said[own], number=n) for n, own in label_of.items() if own in said
            }
        for number, role in self.options.rows_of(sheet.table.name).items():
            settled[number] = RowPlan(number, role, label_of.get(number, ""), "user")
        for row in given.rows if given.files else ():
            there = 0 < row.number <= sheet.numbers[-1]
            require(
                there, f"{sheet.table.name} has no row {row.number:,}. Take it out of the plan."
            )
        if not given.whole:  # in which any row that is not listed is a student
            found = above | {sheet.numbers[at]: each for at, each in finder.find(settled).items()}
            for number in found.keys() - settled.keys():
                row = RowPlan(number, found[number].role, label_of.get(number, ""))
                settled[number] = replace(row, basis=found[number].basis, why=found[number].why)
                if row.role is None:
                    settled[number] = self._open_row(settled[number], found[number].options)
        return sorted(settled.values(), key=lambda row: row.number)

    def _open_row(self, row: RowPlan, possible: tuple[str, ...]) -> RowPlan:
        accept, below_the_totals = self.options.accept, row.basis == "proved"
        if below_the_totals and {"notes-below", "students-below"} & set(accept):
            return replace(
                row, role="left_out" if "notes-below" in accept else "student", basis="user"
            )
        self.doubts.append(book_doubts.about_a_row(self.sheet.table.name, row, possible))
        return row

    def _cells_of(self, rows: list[RowPlan], role: str) -> list[str]:
        """The cells of the row with this role. The user's word counts first, and then a label."""
        own = [row for row in rows if row.role == role]
        own.sort(key=lambda row: (row.basis != "user", row.basis != "named"))
        return self.sheet.row(own[0].number if own else 0)

    def _refuse_a_second_table(self, students: Mask) -> None:
        """Refuse a second column of other students, as when two classes stand side by side."""
        sheet = self.sheet
        for name in self.roles.having("student")[:1]:
            for at in (at for at in self.free if sheet.header[at] == sheet.header[name] != ""):
                own, others = (set(sheet.text[students, each]) for each in (name, at))
                require(
                    others <= {*own, ""} or not any(name < i < at for i in self.evident.questions),
                    f"{sheet.table.name} has other students in a second column "
                    f"{quoted([sheet.header[at]])}. Put that table below the first, or on a sheet "
                    "of its own.",
                )

    def _find_other_roles(self, totals: Floats, alone: bool) -> None:
        """Find the class, the date and the like. Over marks, such a header may name a topic."""
        sheet, name = self.sheet, self.roles.having("student")
        if len(name) == 1 and not alone and self.roles[name[0]].basis != "user":
            lasting = labels.named("whole", sheet.header) or len(sheet.header[name[0]]) > 3
            if counts_rows(sheet, name[0]) and not lasting:
                self.roles.give(name, "row_number", "guessed")

        def may_be_marks(at: int) -> bool:
            low = not self.evident.questions and sheet.typical_mark(at) <= 100
            return sheet.holds_marks(at) and (totals[at] > 0 or low) and not counts_rows(sheet, at)

        free = [at for at in self.free if not may_be_marks(at)]
        header = [each if at in free else "" for at, each in enumerate(sheet.header)]
        found = {
            "student_id": namesake_column(sheet, free, name),
            "class": labels.named("class", header),
            "timestamp": labels.named("date", header),
            "skill": candidates("skill", header),
            "quiz": labels.named("quiz", header),
        }
        for role, columns in found.items():
            if not (self.roles.having(role) or self.options.declined(role)):
                self.roles.give(columns[:1], role, "named")

    def _questions(
        self, rows: list[RowPlan], totals: Floats, students: Mask
    ) -> dict[int, QuestionPlan]:
        evident, columns = self.evident, self.roles.having("question")
        headings = with_topics([evident.headings[at] for at in columns])
        of_row = {role: self._cells_of(rows, role) for role in ("topics", "dates", "key")}
        topics, dates = (
            _spread([of_row[role][at] for at in columns]) for role in ("topics", "dates")
        )
        topics = [each.topic or own for each, own in zip(headings, topics, strict=True)]
        points = self.sheet.points[students][:, columns]
        part_marks = not np.isin(points[~np.isnan(points)], (0, 1)).all()
        if part_marks and not any(topics) and all(map(could_be_a_test, headings)):
            topics = [each.text for each in headings]
        found, times = {}, self._times(columns)
        for at, each, topic, date in zip(columns, headings, topics, dates, strict=True):
            time, response = times.get(at), evident.responses.get(at)
            question = QuestionPlan(
                each.text or f"Column {at + 1}",
                topic,
                full_marks=float(totals[at]) if totals[at] > 0 else None,
                key=of_row["key"][at],
                date=date,
                time_column=None if time is None else time + 1,
                response_column=response + 1 if response in self.roles.having("response") else None,
            )
            found[at] = self._as_given(at, question)
        return found

    def _times(self, questions: list[int]) -> dict[int, int]:
        """Each question's column of times.

        One that no header links to a question goes to the question before it.
        """
        columns = self.roles.having("time")
        times = {at: own for at, own in self.evident.times.items() if own in columns}
        spare = [at for at in columns if at not in times.values()]
        if len(spare) == len(questions):
            return dict(zip(questions, spare, strict=True))
        before = {max((at for at in questions if at < own), default=-1): own for own in spare}
        return before | times

    def _as_given(self, at: int, question: QuestionPlan) -> QuestionPlan:
        """The question as the given plan has it, if named there; else with the user's changes."""
        given = self.given.columns[at].question if self.given.columns else None
        if given is None:
            return question
        if given.name:
            timed = given.time_column and given.time_column - 1 in self.roles.having("time")
            return given if timed else replace(given, time_column=question.time_column)
        if given.topic_basis == "user":
            question = replace(question, topic=given.topic, topic_basis="user")
        if given.full_marks_basis == "user":
            question = replace(question, full_marks=given.full_marks, full_marks_basis="user")
        return question

    def _columns(self, questions: dict[int, QuestionPlan]) -> tuple[ColumnPlan, ...]:
        """The plan of each column.

        A class tells apart two students of one name, if nothing else does.
        """
        further = dict.fromkeys(set(self.surname) & set(self.roles.having("student")), "surname")
        if not self.roles.having("student_id"):
            further |= dict.fromkeys(self.roles.having("class"), "student_id")
        columns = []
        for at, header in enumerate(self.sheet.header):
            role, basis, why = self.roles.get(at, ColumnRole("", "guessed", ""))
            roles = None if role is None else tuple(filter(None, (role, further.get(at))))
            # What the user said of a question is kept while it is left out.
            said = self.given.columns[at].question if self.given.columns else None
            question = questions.get(at) or (said and said.users_part())
            columns.append(ColumnPlan(header, roles, basis, why, question))
        return tuple(columns)


def _spread(cells: list[str]) -> list[str]:
    """Copy each cell into the blanks after it, as a merged cell has text only in its first."""
    spread: list[str] = []
    for cell in cells:
        spread.append(cell or (spread[-1] if spread else ""))
    return spread
