"""One table to typed rows, each with a first judgement of its fate."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.errors import InputError, quoted
from frtkt_core.logs.audit import Fate, Input, Mark
from frtkt_core.logs.cells import names as text
from frtkt_core.logs.cells.dates import Moments, moments
from frtkt_core.logs.cells.numbers import Column, durations, numbers
from frtkt_core.logs.cells.results import credit
from frtkt_core.logs.columns.layouts import EXPORT, Layout
from frtkt_core.logs.columns.mapping import Mapping
from frtkt_core.logs.columns.roles import ROLES, SECONDS_IN, bare, unit_of
from frtkt_core.logs.export import unguarded
from frtkt_core.logs.formats.table import Table
from frtkt_core.logs.log import COUNTS, no_names
from frtkt_core.logs.options import ReadOptions

LONGEST_SECONDS = 1e12


@dataclass(frozen=True)
class Rows:
    """`frame` has the log's columns and `fate`, `marks`, `moment`, `month_first`, `answer_id`."""

    frame: pd.DataFrame
    input: Input
    layout: Layout
    dated: bool
    doubtful_date: str
    simulated: bool
    notes: list[str] = field(default_factory=list)


def read_rows(table: Table, mapping: Mapping, options: ReadOptions) -> Rows:
    return _Reader(table, mapping, options).rows()


class _Reader:
    def __init__(self, table: Table, mapping: Mapping, options: ReadOptions) -> None:
        self.table, self.mapping, self.options = table, mapping, options
        self.cells = table.read(sorted({i for found in mapping.columns.values() for i in found}))
        self.size = len(next(iter(self.cells.columns.values())))
        if not self.size:
            raise InputError(
                f"{table.name} has a header but no rows of data. Export it again with its rows."
            )
        self.fate = np.zeros(self.size, np.int8)
        self.marks = np.zeros(self.size, np.int16)
        self.notes: list[str] = []

    def rows(self) -> Rows:
        frame = self._names()
        self._exclude(self._empty(frame["student"].isna() & frame["skill"].isna()), Fate.EMPTY)
        self._exclude(self.cells.long, Fate.EXTRA_CELLS)
        self._exclude(frame["student"].isna(), Fate.NO_STUDENT)
        self._exclude(self._repeats_header(frame), Fate.REPEATED_HEADER)
        self.marks[self.cells.short] |= Mark.PADDED.value
        for role in (*COUNTS, "prediction"):
            if self._has(role):
                frame[role] = self._numbers(role)
        if self._has("corrects") and self._has("attempts"):
            frame["attempts"] = frame["attempts"] + self._numbers("corrects")
        if self.mapping.layout.numbered_attempts_only and self._has("attempts"):
            self._exclude(np.isnan(frame["attempts"]), Fate.NOT_AN_ATTEMPT)
        if self._has("original") and not self.options.keep_scaffolding:
            self._exclude(self._numbers("original") == 0, Fate.SCAFFOLDING)
        frame["correct"] = self._correct(live=(self.fate == Fate.ANSWER) & ~frame["skill"].isna())
        when = self._moments()
        if when:
            frame["moment"] = when.values
            if when.month_first is not None:
                frame["month_first"] = when.month_first
        frame["response_time"] = self._seconds(when)
        if self._has("answer_id"):
            frame["answer_id"] = _ids(self._columns("answer_id")[0])
        return Rows(
            pd.DataFrame({**frame, "fate": self.fate, "marks": self.marks}, copy=False),
            self._input(),
            self.mapping.layout,
            dated=bool(when and when.dated),
            doubtful_date=when.example if when else "",
            simulated=self.table.simulated,
            notes=self.notes,
        )

    def _has(self, role: str) -> bool:
        return role in self.mapping.columns

    def _columns(self, role: str) -> list[Column]:
        table = self.table
        return [
            Column(
                self.cells.columns[i],
                table.name,
                table.header[i],
                table.first_row,
                table.semicolons,
                self.options.decimal,
            )
            for i in self.mapping.columns.get(role, [])
        ]

    def _exclude(self, rows: np.ndarray, fate: Fate) -> None:
        self.fate[rows] = np.where(self.fate[rows] == Fate.ANSWER, fate, self.fate[rows])

    def _mark(self, rows: Mask, mark: Mark) -> None:
        self.marks[rows] |= mark.value

    def _names(self) -> dict[str, pd.Categorical]:
        def of(*roles: str) -> list[pd.Categorical]:
            columns = [text.names(column.cells) for role in roles for column in self._columns(role)]
            if self.mapping.layout is EXPORT and not self.table.typed:
                return [text.renamed(column, unguarded) for column in columns]
            return columns

        def tidy(skills: pd.Categorical) -> pd.Categorical:
            return text.renamed(
                skills, lambda name: text.PARTS.join(text.skill_parts(name)) or None
            )

        # A spreadsheet or pandas writes the skill id 7 as 7.0 when some are missing.
        ids = [
            text.renamed(tidy(each), lambda name: name.removesuffix(".0"))
            for each in of("skill_id")
        ]
        frame = {
            "student": text.first_present(of("student")),
            "skill": text.first_present([tidy(text.joined(of("skill"), text.PARTS)), *ids]),
            "problem": text.joined(of("problem", "step") or [no_names(self.size)], " / "),
        }
        if self._has("class"):
            frame["class"] = text.first_present(of("class"))
        return frame

    def _empty(self, unnamed: Mask) -> np.ndarray:
        rows = np.flatnonzero(unnamed)
        for cells in self.cells.columns.values() if len(rows) else ():
            codes, texts = text.distinct(cells.take(rows))
            rows = rows[(texts == "").to_numpy()[codes]]
        return rows

    def _repeats_header(self, frame: dict[str, pd.Categorical]) -> Mask:
        student, skill = (self._columns(role)[0].header for role in ("student", "skill"))
        return np.asarray(frame["student"].isin([student]) & frame["skill"].isin([skill]))

    def _numbers(self, role: str) -> Floats:
        values, unreadable = _first_number([numbers(column) for column in self._columns(role)])
        unusable = (values < 0) | (values > 1e9)
        self._mark(unreadable | unusable, Mark.UNREADABLE_NUMBER)
        return np.where(unusable, np.nan, values).astype(
            float if role == "prediction" else np.float32
        )

    def _correct(self, live: Mask) -> Ints:
        columns = [credit(c, live, self.options.correct_value) for c in self._columns("correct")]
        score, _ = _first_number([(column, np.isnan(column)) for column in columns])
        right, partial = score >= self.options.credit_threshold, (score > 0) & (score < 1)
        self._mark(partial & right, Mark.PARTIAL_RIGHT)
        self._mark(partial & ~right, Mark.PARTIAL_WRONG)
        return np.where(np.isnan(score), -1, right).astype(np.int8)

    def _moments(self) -> Moments | None:
        found = [
            moments(self._columns(role)[0], self.options.day_first)
            for role in ("timestamp", "time_of_day")
            if self._has(role)
        ]
        return found[0].plus(found[1]) if len(found) == 2 else next(iter(found), None)

    def _seconds(self, when: Moments | None) -> Floats:
        seconds, unreadable = self._between_timestamps(when), np.zeros(self.size, bool)
        if seconds is None and not self._has("response_time"):
            return np.full(self.size, np.nan)
        if seconds is None:
            columns = self._columns("response_time")
            seconds, unreadable = _first_number([durations(c, self._unit(c)) for c in columns])
            unreadable &= self.fate == Fate.ANSWER
            if unreadable.sum() > max(np.isfinite(seconds).sum(), 1):
                row = int(unreadable.argmax())
                raise InputError(
                    f"{columns[0].place(row)}: {quoted([columns[0].cells[row]])} is not a "
                    "duration, nor is most of the column. Give seconds or 00:01:23, or choose "
                    "another column (--column response_time=NAME)."
                )
        seconds = np.round(np.where(np.abs(seconds) < LONGEST_SECONDS, seconds, np.nan), 3)
        self._mark(unreadable, Mark.UNREADABLE_TIME)
        self._mark(~(seconds > 0) & ~unreadable, Mark.UNTIMED)
        return np.where(seconds > 0, seconds, np.nan)

    def _unit(self, column: Column) -> float:
        """The unit named in the header, or in a row of units below it, or else seconds."""
        below = bare(str(column.cells[0].as_py()))
        unit = unit_of(column.header) or SECONDS_IN.get(below, 1.0)
        if unit != 1:
            name = "milliseconds" if unit < 1 else "minutes"
            self.notes.append(f"Response times were converted from {name} to seconds.")
        return unit

    def _between_timestamps(self, when: Moments | None) -> Floats | None:
        """A step's duration includes its retries, so its start and first transaction are better."""
        if when is None or not self._has("started"):
            return None
        start = moments(self._columns("started")[0], self.options.day_first)
        if np.isnan(start.values).all():
            return None
        if self._has("response_time") and not (np.nan_to_num(when.values) % 60_000).any():
            self.notes.append(
                "The timestamps have no seconds, as if a spreadsheet had cut them, so the step "
                "duration is the response time. It includes retries."
            )
            return None
        # A step is short, so of the readings of a doubtful date the right one gives the least gap.
        gaps = np.array([end - begin for end in when.readings for begin in start.readings])
        least = np.nan_to_num(np.abs(gaps), nan=np.inf).argmin(axis=0)
        return np.asarray(gaps[least, np.arange(self.size)] / 1000)

    def _input(self) -> Input:
        table, used = self.table, self.mapping.columns
        columns = {
            role: tuple(table.header[i] for i in used[role]) for role in ROLES if role in used
        }
        return Input(
            table.name,
            table.sha256,
            self.mapping.layout.name,
            columns,
            self.size,
            table.first_row,
            table.sheet,
            self.mapping.kc_model,
        )


def _first_number(readings: list[tuple[Floats, Mask]]) -> tuple[Floats, Mask]:
    """Where one file has several columns for a role, each row takes the first with a value."""
    values, unreadable = readings[0]
    for other, also_unreadable in readings[1:]:
        values = np.where(np.isnan(values), other, values)
        unreadable = (unreadable | also_unreadable) & np.isnan(values)
    return values, unreadable


def _ids(column: Column) -> pd.Series:
    """Whole numbers, kept exact; other numbers; or else text, which gives no order."""
    if pa.types.is_integer(column.cells.type):
        return column.cells.cast(pa.int64(), safe=False).to_pandas(
            types_mapper={pa.int64(): pd.Int64Dtype()}.get
        )
    codes, texts = text.distinct(column.cells)
    texts = texts.mask(texts.isin(["", "."]))
    if texts.dropna().str.fullmatch(r"-?[0-9]{1,18}(\.0+)?").all():
        whole = pc.replace_substring_regex(pa.array(texts), r"\.0+$", "").cast(pa.int64())
        texts = whole.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    elif texts.dropna().str.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,6})?").all():
        texts = texts.astype("Float64")
    return texts.take(codes).reset_index(drop=True)
