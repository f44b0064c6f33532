"""How a log's files are read: every decision, with its basis, as a value to show, edit and save.

`propose` makes a plan, and `apply` carries one out. A decision of None is open: it is proposed
again, or asked about. Rows and columns are numbered as a spreadsheet shows them, from 1.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import takewhile
from typing import Any, Literal, Self

from frtkt_core.caching import cached
from frtkt_core.errors import InputError, listed, quoted, require
from frtkt_core.log.audit import TimeUnit
from frtkt_core.quizzes.listing import QuizChoices
from frtkt_core.reading.cells.marks import value_name
from frtkt_core.reading.layouts import PARTS
from frtkt_core.reading.vocabulary import BOOK_ROLES, FILE_NAME, ROLES, SCORE_ROLES, SIDE_ROLES

Basis = Literal["layout", "named", "proved", "guessed", "user"]
"""What a decision rests on: a layout, a header or label, arithmetic, a guess, or the user."""
RowRole = Literal["student", "absent", "topics", "full_marks", "key", "dates", "left_out"]
_ROLES = {*ROLES, *PARTS, *BOOK_ROLES, *SIDE_ROLES, *SCORE_ROLES}
CHECKS = {
    "none-right": "No answer is right",
    "one-each": "Each student has one answer",
    "binary-skills": "The skills are named 0 and 1",
    "missing-columns": "A file lacks a column that another has",
    "separate-logs": "Files that share neither students nor skills are one log",
    "mark-book": "The table is a mark book as it stands",
    "highest-marks": "A question's highest mark is full marks",
    "students-below": "Rows below the totals are students",
    "notes-below": "Rows below the totals are not students",
    "marks-of-1": "A mark above 1 is a slip",
    "repeated-names": "A name that recurs in a mark book is one student",
    "namesakes": "A name that recurs in a mark book is two students",
    "bad-marks": "A mark above full marks, or a date, is a slip",
    "capped": "A mark above full marks is full marks",
    "shares": "Marks are shares of full marks",
    "low-marks": "No mark passes 1, though full marks are higher",
    "other-total": "The file's total is not the sum of the marks",
    "one-version": "All versions of the test have the same questions",
    "all-right": "Every answer is right",
    "last-attempt": "Results are of the last attempt, so one that took several was wrong at first",
    "first-attempt": "Results are of the first attempt, though many right ones took several",
    "different-accents": "Names that differ in accents are different students",
}
"""What `accept` may hold."""


def require_encoding(name: str | None) -> None:
    """Raise an `InputError` unless `name` is None or a known text encoding."""
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        remedy = "Give one such as utf-8, cp1252 or mac-roman."
        raise InputError(f"{quoted([name])} is not an encoding. {remedy}") from error


def names_in(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several as a tuple, with no empty one and none twice."""
    return tuple(dict.fromkeys(filter(None, listed(given or ()))))


@dataclass(frozen=True)
class QuestionPlan:
    """How one question of a mark book is read.

    With no `topic`, its skill is its quiz. A `key` is the right response, where the cells are
    responses. `time_column` holds its times. A mark of 0 beside an empty cell in `response_column`
    is a question that was skipped. `in_file` is the topic and full marks that the file gave, by
    which a change to this plan is told from a change to the file.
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
    in_file: tuple[str, float | None] | None = None

    def __post_init__(self) -> None:
        if not (self.full_marks is None or 0 < self.full_marks < 1e9):
            raise InputError(f"Full marks for {quoted([self.name])} must be a number above 0.")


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
            known = ", ".join(dict.fromkeys([*ROLES, *BOOK_ROLES, *SIDE_ROLES]))
            raise InputError(f"{quoted(unknown)} is not a role. Use one of {known}.")


@dataclass(frozen=True)
class RowPlan:
    """The role of one row of a mark book. Below the header, a row that has none is a student."""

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
        limits = f"The credit for {quoted([self.text])} is from 0 to 1, or null for no answer."
        require(self.credit is None or 0 <= self.credit <= 1, limits)


@dataclass(frozen=True)
class TablePlan:
    """How one table is read, or several that share every decision.

    Attributes:
        files: Each table's name, with the `identity` of its content.
        shape: Whether it has a row an answer or a row a student, or is a side table or scores.
        header_row: The number of the header's row, or 0 if there is none.
        turned: Whether the file has a column a student. If so, `rows` and `columns` are those of
            the transposed table.
        declined: The roles that the user said no column has.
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
    shape: Literal["answers", "students", "side", "scores"] | None = None
    layout: str = ""
    encoding: str | None = None
    header_row: int | None = None
    turned: bool = False
    shape_basis: Basis = "guessed"
    columns: tuple[ColumnPlan, ...] = ()
    declined: tuple[str, ...] = ()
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
        there = all(0 < number <= len(self.columns) for number in beside)
        require(there, "A question's time or response is in no column of the table. Count from 1.")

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

    @cached
    def questions(self) -> dict[int, QuestionPlan]:
        """The questions, by their column's position from 0."""
        columns = {at: self.columns[at] for at in self.having("question")}
        return {at: each.question or QuestionPlan(each.header) for at, each in columns.items()}

    @property
    def credits(self) -> dict[str, float | None]:
        return {each.text: each.credit for each in self.values}

    def having(self, *roles: str) -> list[int]:
        """The positions of the columns with any of these roles."""
        return [at for at, each in enumerate(self.columns) if set(roles) & set(each.roles or ())]


@dataclass(frozen=True, kw_only=True)
class WholeLog(QuizChoices):
    """The decisions that hold for all of a log's tables. None leaves one to the data.

    It has the fields of `QuizChoices`, and these.

    Attributes:
        sheet: The sheet or sheets of a workbook to read, or * for all that could be meant.
        leave_out: Files, or members of an archive, to pass over.
        keep: Other columns to carry along.
        keep_scaffolding: Whether scaffolding questions count as answers.
        attempt_rows: Whether a row is one attempt, so that only first attempts are answers.
        credit_threshold: The least share of full marks that counts as right.
        day_first: Whether a date such as 01/02/03 starts with the day, rather than the month.
        year_first: Whether such a date starts with the year. It overrules `day_first`.
        decimal: The decimal mark of a number such as 1,234: "point" or "comma".
        ignore_case: Whether names that differ only in case or spacing are one name.
        same_students: By a student's name, the name that it stands for.
        same_topics: By a skill's name, the name that it stands for.
        topics: By a problem's name, its skill.
        accept_losses: Whether to go on even if most rows would be lost.
        accept: The oddities to accept without a question, as keys of `CHECKS`.
    """

    sheet: str | tuple[str, ...] | None = None
    leave_out: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    keep_scaffolding: bool = False
    attempt_rows: bool | None = None
    credit_threshold: float = 1.0
    day_first: bool | None = None
    year_first: bool = False
    decimal: Literal["point", "comma"] | None = None
    ignore_case: bool | None = None
    same_students: Mapping[str, str] = field(default_factory=dict)
    same_topics: Mapping[str, str] = field(default_factory=dict)
    topics: Mapping[str, str] = field(default_factory=dict)
    accept_losses: bool = False
    accept: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("keep", "leave_out", "accept", "new", "quiz_order"):
            object.__setattr__(self, name, names_in(getattr(self, name)))
        unknown = set(self.accept) - set(CHECKS)
        require(not unknown, f"{quoted(unknown)} is not a check. Use one of {', '.join(CHECKS)}.")
        require(0 < self.credit_threshold <= 1, "Give a credit threshold above 0 and at most 1.")
        require(self.decimal in (None, "point", "comma"), "The decimal mark is point or comma.")

    @property
    def for_the_whole_log(self) -> dict[str, Any]:
        """These decisions by name, without those that a subclass adds."""
        return {each.name: getattr(self, each.name) for each in fields(WholeLog)}

    @property
    def sheets(self) -> tuple[str, ...]:
        return names_in(self.sheet)

    @property
    def date_order(self) -> str | None:
        """Which part of a date such as 01/02/03 was said to come first."""
        orders = {True: "day", False: "month", None: None}
        return "year" if self.year_first else orders[self.day_first]


@dataclass(frozen=True)
class Plan(WholeLog):
    """All that is needed, beside the files, to read them into the same log.

    Attributes:
        tables: A `TablePlan` for each of the log's tables, its side tables too.
        strict: Whether every decision holds for a file that has changed, and some file must fit.
            If not, as in a project or settings, another file takes only the user's decisions.
        more_quizzes: Whether a mark book that the plan does not know is another quiz, with its own
            questions, rather than another copy of a known one.
        holds_options: Whether it was made under the options beside it, as in settings of format 3,
            so that they do not overrule it.
    """

    tables: tuple[TablePlan, ...] = ()
    strict: bool = True
    more_quizzes: bool = False
    holds_options: bool = False

    def with_tables(self, tables: Iterable[TablePlan]) -> Self:
        """This plan for these tables, of which those with the same decisions share one entry."""
        files: dict[TablePlan, dict[str, str]] = {}
        for each in tables:
            files.setdefault(replace(each, files=frozenset()), {}).update(each.files)  # type: ignore[arg-type]
        return replace(self, tables=tuple(replace(each, files=files[each]) for each in files))

    @cached
    def by_content(self) -> dict[tuple[str, bool], TablePlan]:
        """Each table's plan, by the `identity` of its content and whether it is a side table."""
        return {(own, t.shape == "side"): t for t in self.tables for own in t.files.values()}
