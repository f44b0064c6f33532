"""What a user can say about how a log is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from frtkt_core.errors import Choice, listed, quoted, require
from frtkt_core.log.audit import TimeUnit
from frtkt_core.reading.plan import Plan, RowRole, require_encoding
from frtkt_core.reading.vocabulary import BOOK_ROLES, ROLES, UNUSED, positions

CHECKS = {
    "none-right": "No answer is right",
    "one-each": "Each student has one answer",
    "binary-skills": "The skills are named 0 and 1",
    "missing-columns": "A file lacks a column that another has",
    "mark-book": "The table is a mark book as it stands",
    "highest-marks": "A question's highest mark is full marks",
    "students-below": "Rows below the totals are students",
    "notes-below": "Rows below the totals are not students",
    "marks-of-1": "A mark above 1 is a slip",
    "repeated-names": "A name that recurs in a mark book is one student",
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
"""What `ReadOptions.accept` may hold."""
Meaning = Literal["right", "wrong", "skip"]
CREDITS: dict[str, float | None] = {"right": 1.0, "wrong": 0.0, "skip": None}


@dataclass(frozen=True)
class FileOptions:
    """Options for one file, which hold whatever its cells suggest.

    Attributes:
        time_unit: The unit of its response times: "s", "ms" or "min".
        correct_value: The result that means correct, or full marks.
        encoding: The encoding of its text, such as "cp1252".
    """

    time_unit: TimeUnit | None = None
    correct_value: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        require(self.time_unit in (None, *get_args(TimeUnit)), "The time unit is s, ms or min.")
        require_encoding(self.encoding)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a log.

    `None` leaves a choice to the data, which may raise a `Question`. `time_unit`, `correct_value`
    and `encoding` apply only to the files where they make sense.

    Attributes:
        columns: A header for each role, or several when files spell it differently. An empty name
            leaves the role unused.
        sheet: The sheet or sheets of a workbook to read.
        kc_model: Which of a DataShop export's KC models gives the skills.
        keep_scaffolding: Whether scaffolding questions count as answers.
        attempt_rows: Whether a row is one attempt, so that only first attempts are answers.
        correct_value: The result that means correct, or full marks.
        credit_threshold: The least share of full marks that counts as right.
        day_first: Whether a date such as 01/02/03 starts with the day, rather than the month.
        decimal: The decimal mark of a number such as 1,234: "point" or "comma".
        ignore_case: Whether names that differ only in case or spacing are one name.
        accept_losses: Whether to go on even if most rows would be lost.
        year_first: Whether a date such as 01/02/03 starts with the year. It overrules `day_first`.
        time_unit: The unit of response times: "s", "ms" or "min".
        encoding: The encoding of text files.
        files: By a file's name, options that always hold for it.
        keep: Other columns to carry along.
        leave_out: Files, or members of an archive, to pass over.
        accept: The oddities to accept without a question, as keys of `CHECKS`.
        blanks: What an empty result is: "right", "wrong" or "skip".
        questions: A mark book's columns of marks, with * as a wildcard.
        topics: By a problem's name, its skill.
        rows: By a place such as "file.csv:6", the role of a mark book's row.
        turned: Whether a mark book has a column a student.
        values: By a result's text, its meaning: "right", "wrong" or "skip".
        same_students: By a student's name, the name that it stands for.
        plan: Decides what the other options leave open. Only the rest is proposed.
    """

    columns: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    sheet: str | tuple[str, ...] | None = None
    kc_model: str | None = None
    keep_scaffolding: bool = False
    attempt_rows: bool | None = None
    correct_value: str | None = None
    credit_threshold: float = 1.0
    day_first: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    ignore_case: bool | None = None
    accept_losses: bool = False
    year_first: bool = False
    time_unit: TimeUnit | None = None
    encoding: str | None = None
    files: Mapping[str, FileOptions] = field(default_factory=dict)
    keep: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
    blanks: Meaning | None = None
    questions: tuple[str, ...] = ()
    topics: Mapping[str, str] = field(default_factory=dict)
    rows: Mapping[str, RowRole] = field(default_factory=dict)
    turned: bool | None = None
    values: Mapping[str, Meaning] = field(default_factory=dict)
    same_students: Mapping[str, str] = field(default_factory=dict)
    plan: Plan = field(default_factory=Plan)

    def __post_init__(self) -> None:
        for name in ("keep", "leave_out", "accept", "questions"):
            object.__setattr__(self, name, _listed(getattr(self, name)))
        files: Mapping[str, Any] = self.files
        files = {
            n: FileOptions(**own) if isinstance(own, dict) else own for n, own in files.items()
        }
        object.__setattr__(self, "files", files)
        FileOptions(self.time_unit, self.correct_value, self.encoding)
        roles = dict.fromkeys([*ROLES, "started", *BOOK_ROLES, UNUSED])
        unknown = set(self.columns) - set(roles)
        require(
            not unknown,
            f"{quoted(unknown)} is not a role. Use one of {', '.join(roles)}. A layout's other "
            "parts, such as its step, give way when their role is given.",
        )
        unknown = set(self.accept) - set(CHECKS)
        require(not unknown, f"{quoted(unknown)} is not a check. Use one of {', '.join(CHECKS)}.")
        require(0 < self.credit_threshold <= 1, "Give a credit threshold above 0 and at most 1.")
        require(self.blanks in (None, "skip", "wrong", "right"), "A blank is skip, wrong or right.")
        require(set(self.values.values()) <= set(CREDITS), "A value is right, wrong or skip.")
        require(
            all(place.rpartition(":")[2].isdecimal() for place in self.rows)
            and set(self.rows.values()) <= set(get_args(RowRole)),
            f"Give a row's number, and one of {', '.join(get_args(RowRole))}.",
        )
        require(self.decimal in (None, "point", "comma"), "The decimal mark is point or comma.")

    def names(self, role: str) -> tuple[str, ...]:
        """The headers that were given for a role."""
        return _listed(self.columns.get(role))

    def declined(self, role: str) -> bool:
        """Whether the role is to be left unused."""
        return role in self.columns and not self.names(role)

    @property
    def sheets(self) -> tuple[str, ...]:
        """The sheets that were asked for."""
        return _listed(self.sheet)

    @property
    def named_files(self) -> tuple[str, ...]:
        """Every file and sheet that these options name."""
        of_rows = filter(None, (place.rpartition(":")[0] for place in self.rows))
        return (*self.files, *self.leave_out, *self.sheets, *of_rows)

    @property
    def date_order(self) -> str | None:
        """Which part of a date such as 01/02/03 was said to come first."""
        return (
            "year" if self.year_first else {True: "day", False: "month", None: None}[self.day_first]
        )

    def of_file(self, name: str) -> FileOptions:
        """The options for one file. A sheet, or an archive's member, inherits its file's."""
        return self.files.get(name) or self.files.get(name.rpartition("/")[0]) or _NOTHING

    def rows_of(self, name: str) -> dict[int, RowRole]:
        """By number, the roles given to a file's rows. A bare number applies to every file."""
        places = {tuple(place.rpartition(":")[::2]): role for place, role in self.rows.items()}
        return {int(number): role for (file, number), role in places.items() if file in ("", name)}

    def absorbed_in(self, plan: Plan) -> Self:
        """These options with `plan` in place of every option that it records.

        The plan must have been made under these options. It can then be edited without an option
        overruling the edit.
        """
        tables = [each for each in plan.tables if each.shape != "side"]
        recorded = [c.header for each in tables for c in each.columns if c.basis == "user"]
        columns = {
            role: tuple(name for name in self.names(role) if not positions(name, recorded))
            for role in self.columns
        }
        columns = {role: own for role, own in columns.items() if own or self.declined(role)}
        options = replace(self, columns=columns, questions=() if recorded else self.questions)
        if not all(each.whole for each in tables):  # an unfinished plan lacks the other options
            return replace(options, plan=plan)
        files = {
            n: FileOptions(encoding=own.encoding) for n, own in self.files.items() if own.encoding
        }
        rest: dict[str, Any] = dict.fromkeys(("correct_value", "time_unit", "blanks", "turned"))
        return replace(options, **rest, files=files, rows={}, values={}, plan=plan)

    def answered(self, *choices: Choice) -> Self:
        """These options with some of a `Question`'s choices applied."""
        changes: dict[str, Any] = {}
        columns: dict[str, tuple[str, ...]] = {}
        files = dict(self.files)
        for choice in choices:
            for name, value in choice.items():
                if name == "columns":
                    for role, names in value.items():
                        columns[role] = _listed((*columns.get(role, ()), *_listed(names)))
                elif name == "files":
                    files |= {n: replace(files.get(n, _NOTHING), **own) for n, own in value.items()}
                elif name in ("rows", "values", "same_students"):
                    changes[name] = {**changes.get(name, getattr(self, name)), **value}
                elif name in ("accept", "leave_out"):
                    changes[name] = (*changes.get(name, getattr(self, name)), *value)
                elif name == "sheet" and isinstance(value, tuple):  # one workbook's, then another's
                    changes[name] = _listed((*_listed(changes.get(name)), *value))
                else:
                    changes[name] = value
        return replace(self, **changes, columns={**self.columns, **columns}, files=files)


def _listed(names: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, listed(names or ()))))


_NOTHING = FileOptions()
