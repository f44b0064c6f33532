"""The account of every row that was read."""

import re
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum, IntFlag, auto
from typing import Any, Literal

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.errors import Doubt, unquoted
from frtkt_core.log.names import loosely
from frtkt_core.log.quiz import Quiz
from frtkt_core.log.row_numbers import RowNumbers

TimeUnit = Literal["s", "ms", "min"]


class Fate(IntEnum):
    """What became of a row. An empty row is not a row of the log, and is counted apart."""

    ANSWER = 0
    EMPTY = auto()
    REPEAT = auto()
    CONFLICTING_REPEAT = auto()
    RETRY = auto()
    SCAFFOLDING = auto()
    NOT_AN_ATTEMPT = auto()
    UNGRADED = auto()
    NOT_A_QUESTION = auto()
    SUMMARY = auto()
    REPEATED_HEADER = auto()
    REPEATED_FILE = auto()
    EXTRA_CELLS = auto()
    NO_STUDENT = auto()
    NO_SKILL = auto()
    NO_RESULT = auto()


class Adjustment(IntFlag):
    """How an answer was reinterpreted."""

    PADDED = auto()
    UNTIMED = auto()
    UNREADABLE_TIME = auto()
    UNREADABLE_NUMBER = auto()
    PARTIAL_WRONG = auto()
    PARTIAL_RIGHT = auto()
    UNDATED = auto()
    RESPELLED = auto()
    JOINT_SKILL = auto()
    SHARED_TIME = auto()


LOSSES = (Fate.EXTRA_CELLS, Fate.NO_STUDENT, Fate.NO_SKILL, Fate.NO_RESULT)
WHY_EXCLUDED = {
    Fate.REPEAT: "Repeats an answer, and was merged into it",
    Fate.CONFLICTING_REPEAT: "Repeats an answer's id with another result; the first was kept",
    Fate.RETRY: "A later attempt, which only adds to its answer's hints and attempts",
    Fate.SCAFFOLDING: "A scaffolding question",
    Fate.NOT_AN_ATTEMPT: "A transaction that is not an attempt at a step",
    Fate.UNGRADED: "An open response, which the tutor marks right whatever it says",
    Fate.NOT_A_QUESTION: "A lecture or a poll, not a question",
    Fate.SUMMARY: "In a row of averages, totals or headings, not a student's",
    Fate.REPEATED_HEADER: "Repeats the header",
    Fate.REPEATED_FILE: "In a file or a sheet that was given twice",
    Fate.EXTRA_CELLS: "More cells than the header, so its columns cannot be trusted",
    Fate.NO_STUDENT: "No student",
    Fate.NO_SKILL: "No skill",
    Fate.NO_RESULT: "No result that reads as right or wrong",
}
WHY_ADJUSTED = {
    Adjustment.PADDED: "Short row, padded with empty cells",
    Adjustment.UNTIMED: "Untimed: the response time is missing, zero or negative",
    Adjustment.UNREADABLE_TIME: "Untimed: the response time is not a number",
    Adjustment.SHARED_TIME: (
        "Untimed: one time covers this answer and the next, so only the last has it"
    ),
    Adjustment.UNREADABLE_NUMBER: (
        "Hints, attempts or prediction not a usable number, and left empty"
    ),
    Adjustment.PARTIAL_WRONG: "Part marks, which the models count as wrong",
    Adjustment.PARTIAL_RIGHT: "Part marks, which the models count as right",
    Adjustment.UNDATED: "No readable timestamp, so kept beside the student's previous row",
    Adjustment.RESPELLED: "Name merged with another spelling of it",
    Adjustment.JOINT_SKILL: "Several skills, made one joint skill",
}


@dataclass(frozen=True)
class Input:
    """A record of how one table was read.

    Attributes:
        columns: The headers that played each role, or a part that the layout has.
        rows: The number of rows below the header, or of filled cells.
        title_rows: The rows above the header that were not empty.
        counts: What `rows` counts, which is cells for a wide table or for sequences.
        mark_book: Whether it is a mark book, which a quiz's report is too.
    """

    name: str
    sha256: str
    layout: str
    columns: dict[str, tuple[str, ...]]
    rows: int
    first_row: int
    sheet: str | None = None
    kc_model: str | None = None
    unused_columns: tuple[str, ...] = ()
    title_rows: tuple[int, ...] = ()
    encoding: str | None = None
    time_unit: TimeUnit | None = None
    correct_value: str | None = None
    counts: Literal["rows", "cells"] = "rows"
    blank_cells: int = 0
    mark_book: bool = False


@dataclass(frozen=True)
class Unused:
    """A file, a member of an archive or a sheet that was passed over."""

    name: str
    why: str


@dataclass(frozen=True)
class SideTable:
    """A record of how a side table was joined to the log.

    Attributes:
        by: The log's column whose ids were looked up.
        key: The side table's column in which they were looked up.
        matched: How many of the log's ids the table has.
        unmatched: How many of the log's ids it lacks.
        spare: How many of the table's ids the log lacks.
    """

    name: str
    sha256: str
    kind: str
    by: str
    key: str
    matched: int
    unmatched: int
    spare: int


@dataclass(frozen=True, eq=False)
class Audit:
    """What became of each row that was read.

    Attributes:
        fates: Each row's `Fate`.
        adjustments: Each row's `Adjustment` flags.
        row_numbers: Each row's place in its file.
        private_notes: Notes that quote cells, which could be students' names.
        quizzes: The mark books that are in use, in the order of their list.
        unmarked: The `source_file`, `student` and `sitting` of each of their cells that holds
            something other than a mark.
        match_case: Whether the user said that Ann and ann are two names.
        date_doubt: Set if the dates could be read another way that gives the same order.
        named_for_students: Whether the files' names are as private as the students' own.
    """

    inputs: tuple[Input, ...] = ()
    fates: Ints = field(default_factory=lambda: np.empty(0, np.int8))
    adjustments: Ints = field(default_factory=lambda: np.empty(0, np.int16))
    row_numbers: RowNumbers = field(default_factory=RowNumbers)
    unused: tuple[Unused, ...] = ()
    side_tables: tuple[SideTable, ...] = ()
    notes: tuple[str, ...] = ()
    private_notes: tuple[str, ...] = ()
    quizzes: tuple[Quiz, ...] = ()
    unmarked: pd.DataFrame = field(default_factory=pd.DataFrame)
    attempt_rows: bool = False
    match_case: bool = False
    date_doubt: Doubt | None = None
    named_for_students: bool = False

    @property
    def unused_columns(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.inputs for name in each.unused_columns))

    @property
    def has_mark_book(self) -> bool:
        return any(each.mark_book for each in self.inputs)

    @property
    def absent(self) -> dict[str, str]:
        """The children who have no mark in any quiz, each with their class or the empty text."""
        unmarked = (child for quiz in self.quizzes for child in quiz.roll if not child.student)
        return {own.name: own.group for own in {loosely(c.name): c for c in unmarked}.values()}

    @property
    def noun(self) -> str:
        """What `rows_read` counts."""
        return "cell" if any(each.counts == "cells" for each in self.inputs) else "row"

    def anonymous(self) -> "Audit":
        """A copy that names no student.

        It has no private notes, and files that are named for students get numbers instead. Files
        come in order of name, which could identify them, so the numbers follow what the audit says
        of each.
        """
        if not self.named_for_students:
            return replace(self, private_notes=())
        contents = [
            (self.fates[rows].tobytes(), self.adjustments[rows].tobytes(), each.sha256)
            for each, (_, rows) in zip(self.inputs, self.row_numbers.spans(), strict=True)
        ]
        order = sorted(range(len(contents)), key=contents.__getitem__)
        inputs = [self.inputs[at] for at in order]
        unused = sorted(self.unused, key=lambda each: each.why)
        names = [each.name for each in inputs] + [each.name for each in unused]
        alias = {name: f"File {number}" for number, name in enumerate(names, 1)}
        pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
        row_numbers, rows = self.row_numbers.reordered(order)
        notes = (pattern.sub(lambda name: alias[name[0]], unquoted(note)) for note in self.notes)
        return replace(
            self,
            inputs=tuple(replace(each, name=alias[each.name], sheet=None) for each in inputs),
            fates=self.fates[rows],
            adjustments=self.adjustments[rows],
            row_numbers=replace(row_numbers, files=tuple(alias[own] for own in row_numbers.files)),
            unused=tuple(replace(each, name=alias[each.name]) for each in unused),
            notes=tuple(notes),
            private_notes=(),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "inputs": [asdict(each) for each in self.inputs],
            "unused_columns": self.unused_columns,
            "unused_parts": [asdict(each) for each in self.unused],
            "side_tables": [asdict(each) for each in self.side_tables],
            "notes": [*self.notes, *self.private_notes],
        }

    @property
    def rows_read(self) -> int:
        return int((self.fates != Fate.EMPTY).sum())

    @property
    def excluded(self) -> dict[str, int]:
        counts = np.bincount(self.fates, minlength=len(Fate))
        return {fate.name.lower(): int(counts[fate]) for fate in WHY_EXCLUDED if counts[fate]}

    @property
    def reinterpreted(self) -> dict[str, int]:
        counts = {str(own.name).lower(): int(self._adjusted(own).sum()) for own in Adjustment}
        return {name: count for name, count in counts.items() if count}

    def exclusions(self, most_examples: int = 5) -> pd.DataFrame:
        masks = {why: self.fates == fate for fate, why in WHY_EXCLUDED.items()}
        return self._tally(masks, most_examples)

    def reinterpretations(self) -> pd.DataFrame:
        return self._tally({why: self._adjusted(own) for own, why in WHY_ADJUSTED.items()})

    def _adjusted(self, adjustment: Adjustment) -> Mask:
        return np.asarray(self.adjustments & adjustment.value != 0)

    def _tally(self, masks: dict[str, Mask], most_examples: int = 5) -> pd.DataFrame:
        rows = [
            (why, int(mask.sum()), self.row_numbers.examples(np.flatnonzero(mask), most_examples))
            for why, mask in masks.items()
            if mask.any()
        ]
        return pd.DataFrame(rows, columns=["reason", "rows", "examples"])
