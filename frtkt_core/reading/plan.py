"""How a log's files are read: every decision, with its basis, as a value to show, edit and save.

`propose` makes a plan, and the rest of this package only carries one out. A decision of None is
open: it is proposed again, or asked about. Rows and columns are numbered as a spreadsheet shows
them, from 1.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal, Self

from frtkt_core.errors import InputError, quoted, require
from frtkt_core.log.audit import TimeUnit
from frtkt_core.reading.cells.marks import value_name
from frtkt_core.reading.layouts import PARTS
from frtkt_core.reading.vocabulary import BOOK_ROLES, FILE_NAME, ROLES, SIDE_ROLES

Basis = Literal["layout", "named", "proved", "guessed", "user"]
"""What a decision rests on: a layout, a header or label, arithmetic, a guess, or the user."""
RowRole = Literal["student", "topics", "full_marks", "key", "dates", "left_out"]
_ROLES = {*ROLES, *PARTS, *BOOK_ROLES, *SIDE_ROLES}


def require_encoding(name: str | None) -> None:
    """Raise an `InputError` unless `name` is None or a known text encoding."""
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{quoted([name])} is not an encoding. Give one such as utf-8, cp1252 or mac-roman."
        ) from error


@dataclass(frozen=True)
class QuestionPlan:
    """How one question of a mark book is read.

    With no `topic`, its skill is its quiz. A `key` is the right response, where the cells are
    responses. `time_column` holds its times. A mark of 0 beside an empty cell in `response_column`
    is a question that was skipped.
    """

    name: str
    topic: str = ""
    topic_basis: Basis = "named"
    full_marks: float | None = None
    full_marks_basis: Basis = "named"
    key: str = ""
    date: str = ""
    time_column: int | None = None
    response_column: int | None = None

    def __post_init__(self) -> None:
        if not (self.full_marks is None or 0 < self.full_marks < 1e9):
            raise InputError(f"Full marks for {quoted([self.name])} must be a number above 0.")

    def users_part(self) -> "QuestionPlan | None":
        """Only what the user decided of this question, or None if they decided nothing.

        Its name is empty, which marks the rest as open.
        """
        own = QuestionPlan("")
        if self.topic_basis == "user":
            own = replace(own, topic=self.topic, topic_basis="user")
        if self.full_marks_basis == "user":
            own = replace(own, full_marks=self.full_marks, full_marks_basis="user")
        return None if own == QuestionPlan("") else own


@dataclass(frozen=True)
class ColumnPlan:
    """The roles of one column. With none it is left out, and `why` may give the reason."""

    header: str
    roles: tuple[str, ...] | None = ()
    basis: Basis = "guessed"
    why: str = ""
    question: QuestionPlan | None = None

    def __post_init__(self) -> None:
        if unknown := set(self.roles or ()) - _ROLES:
            known = ", ".join(ROLES | BOOK_ROLES | SIDE_ROLES)
            raise InputError(f"{quoted(unknown)} is not a role. Use one of {known}.")


@dataclass(frozen=True)
class RowPlan:
    """The role of one row of a mark book. A row that has no `RowPlan` is a student."""

    number: int
    role: RowRole | None
    label: str = ""
    basis: Basis = "guessed"
    why: str = ""


@dataclass(frozen=True)
class ValuePlan:
    """What a result means: its share of full marks, or with None, that it is no answer."""

    text: str
    credit: float | None
    basis: Basis = "named"

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", value_name(self.text))
        require(
            self.credit is None or 0 <= self.credit <= 1,
            f"The credit for {quoted([self.text])} must be from 0 to 1, or null for no answer.",
        )


@dataclass(frozen=True)
class TablePlan:
    """How one table is read, or several that share every decision.

    Attributes:
        files: Each table's name, with the `identity` of its content.
        shape: Whether it has a row an answer, has a row a student, or is a side table.
        header_row: The number of the header's row, or 0 if there is none.
        turned: Whether the file has a column a student. If so, `rows` and `columns` are those of
            the transposed table.
        values: The results that are not just a number out of full marks, a fraction or a
            percentage.
        full_marks: What results are out of, in a table with a row an answer.
        correct_value: A record of what the user said means correct.
        numbers: Whether a mark book's numbers are marks, shares of full marks, or marks that are
            capped at full marks.
        retries: Whether a row is one attempt, so that only the first at a problem is an answer.
        whole: Whether the plan has been used, so that nothing is open and a column with no role is
            left out.
    """

    files: Mapping[str, str] = field(default_factory=dict)
    shape: Literal["answers", "students", "side"] | None = None
    layout: str = ""
    encoding: str | None = None
    header_row: int | None = None
    turned: bool = False
    shape_basis: Basis = "guessed"
    columns: tuple[ColumnPlan, ...] = ()
    kc_model: str | None = None
    rows: tuple[RowPlan, ...] = ()
    values: tuple[ValuePlan, ...] = ()
    full_marks: float | None = None
    correct_value: str | None = None
    numbers: Literal["marks", "shares", "capped"] | None = None
    unit: TimeUnit | None = None
    unit_basis: Basis = "guessed"
    retries: bool | None = None
    problems_in_skills: bool | None = None
    whole: bool = False

    def __post_init__(self) -> None:
        require(self.full_marks is None or self.full_marks > 0, "Full marks must be above 0.")
        require((self.header_row or 0) >= 0, "The header's row is from 1, or 0 for none.")
        require_encoding(self.encoding)
        questions = [each.question for each in self.columns if each.question]
        beside = [n for each in questions for n in (each.time_column, each.response_column) if n]
        require(
            all(0 < number <= len(self.columns) for number in beside),
            "A question's time or response is in a column that the table lacks. Count from 1.",
        )

    @property
    def header(self) -> list[str]:
        return [each.header for each in self.columns]

    @property
    def own_header(self) -> list[str]:
        """The header without the columns that are added to every log, or by side tables."""
        return list(takewhile(FILE_NAME.__ne__, self.header))

    @property
    def is_settled(self) -> bool:
        return None not in (*(each.roles for each in self.columns), *(r.role for r in self.rows))

    @property
    def has_users_part(self) -> bool:
        users = self.reopened()
        columns = any(each.roles is not None or each.question for each in users.columns)
        return bool(columns or users.rows or users.values or users.correct_value or users.unit)

    @property
    def questions(self) -> dict[int, QuestionPlan]:
        """The questions, by their column's position from 0."""
        return {
            at: each.question
            for at, each in enumerate(self.columns)
            if each.question and "question" in (each.roles or ())
        }

    @property
    def credits(self) -> dict[str, float | None]:
        return {each.text: each.credit for each in self.values}

    def having(self, *roles: str) -> list[int]:
        """The positions of the columns with any of these roles."""
        return [at for at, each in enumerate(self.columns) if set(roles) & set(each.roles or ())]

    @property
    def decided(self) -> dict[int, ColumnPlan]:
        """The columns whose roles are not to be proposed again, by their position."""
        return {
            at: each
            for at, each in enumerate(self.columns)
            if each.roles or (each.roles is not None and (self.whole or each.basis == "user"))
        }

    def headed(self, name: str, header: Sequence[str]) -> Self:
        """This plan with the headers of the table `name`.

        They may differ from the plan's, if that was made under another encoding.
        """
        own = self.own_header
        if own == list(header) or (own and not self.files):
            return self
        require(
            len(own) in (0, len(header)),
            f"The plan has {len(own):,} columns, where {name} has {len(header):,}. List every one, "
            "and to leave one out give it no roles.",
        )
        columns = self.columns or [ColumnPlan("", None)] * len(header)
        renamed = (replace(each, header=text) for each, text in zip(columns, header, strict=False))
        return replace(self, columns=(*renamed, *columns[len(header) :]))

    def reopened(self) -> Self:
        """This plan with only the user's decisions. The rest are open, to be proposed again."""

        def column(each: ColumnPlan) -> ColumnPlan:
            question = each.question and each.question.users_part()
            if each.basis == "user":
                return replace(each, question=question)
            return ColumnPlan(each.header, None, question=question)

        return type(self)(
            files=self.files,
            shape=self.shape,
            encoding=self.encoding,
            header_row=self.header_row,
            turned=self.turned,
            shape_basis=self.shape_basis,
            columns=tuple(map(column, self.columns)),
            rows=tuple(row for row in self.rows if row.basis == "user"),
            values=tuple(each for each in self.values if each.basis == "user"),
            correct_value=self.correct_value,
            unit=self.unit if self.unit_basis == "user" else None,
            unit_basis=self.unit_basis,
        )

    def for_another(self, same_quiz: bool) -> Self:
        """The part of this plan that holds for another table with its header, such as next week's.

        The roles of columns and the meanings of words carry over. Rows and the scale of marks do
        not, unless the user gave them. Another quiz may have the same header, so the user's topics
        and full marks hold only for the `same_quiz`.
        """
        users = self.reopened()
        columns = zip(self.columns, users.columns, strict=True)
        words = (each for each in self.values if not each.text[:1].isdigit() and each.text)
        return replace(
            users,
            files={},
            columns=tuple(
                replace(each, question=own.question if same_quiz else None) for each, own in columns
            ),
            rows=tuple(row for row in users.rows if row.label),
            values=tuple(dict.fromkeys([*users.values, *words])),
            unit=self.unit if self.unit_basis == "user" or self.unit != "s" else None,
            retries=self.retries or None,
        )


@dataclass(frozen=True)
class Plan:
    """How a log's files are read, as `propose_plan` gives it and `ReadOptions.plan` takes it.

    Attributes:
        tables: A `TablePlan` for each of the log's tables, its side tables too.
        more_quizzes: Whether a table that the plan does not know is taken for another quiz, rather
            than another copy of a known one.
    """

    tables: tuple[TablePlan, ...] = ()
    more_quizzes: bool = False

    @classmethod
    def of(cls, tables: Iterable[TablePlan]) -> Self:
        """A plan for these tables, in which those with the same decisions share one entry.

        Args:
            tables: The plan of each table.
        """
        files: dict[str, dict[str, str]] = {}
        distinct: dict[str, TablePlan] = {}
        for each in tables:
            key = repr(replace(each, files={}))
            distinct.setdefault(key, each)
            files.setdefault(key, {}).update(each.files)
        return cls(tuple(replace(distinct[key], files=files[key]) for key in files))

    def of_table(self, identity: str) -> TablePlan | None:
        """The plan that was made for the table whose content has this `identity`, if any was."""
        return next((each for each in self.tables if identity in each.files.values()), None)

    def given_for(self, identity: str, header: Sequence[str], side: bool = False) -> TablePlan:
        """The table's own plan, or else what carries over from the latest one with its header.

        Failing that, the roles that the user gave to a log's columns are matched by name.
        """
        tables = [each for each in reversed(self.tables) if (each.shape == "side") == side]
        if own := Plan(tuple(tables)).of_table(identity):
            return own
        for each in (each for each in tables if each.own_header == list(header)):
            return each.for_another(not self.more_quizzes)
        for each in (each.reopened() for each in tables if each.shape == "answers"):
            said = {column.header for column in each.columns if column.roles}
            if said and said <= {*header, *each.header[len(each.own_header) :]}:
                return replace(each.for_another(False), shape=None)
        return TablePlan()

    def reopened(self) -> Self:
        """This plan with only the user's decisions. The rest are open, to be proposed again."""
        return self.of(each.reopened() for each in self.tables)

    def without_names(self) -> Self:
        """This plan without file names, row labels or stray words, which could name a student.

        It reads the same files in the same way.
        """
        tables = [
            replace(
                each,
                files={own: own for own in sorted(each.files.values())},
                rows=tuple(replace(row, label="") for row in each.rows),
                values=tuple(v for v in each.values if _is_no_name(v)),
            )
            for each in self.tables
        ]
        return self.of(sorted(tables, key=lambda each: list(each.files)))


def _is_no_name(value: ValuePlan) -> bool:
    """Whether a value can be listed with no risk of naming a student.

    A word that means no answer may be a remark about one. Unlisted, it still means no answer.
    """
    return (
        value.credit is not None or value.basis == "user" or not re.search(r"[^\W\d]", value.text)
    )
