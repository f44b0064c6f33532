"""A stack of tables to typed rows, each with a first judgement of its fate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.errors import Doubt, Question, quoted
from frtkt_core.logs.audit import Fate, Input, Mark
from frtkt_core.logs.cells import names as text
from frtkt_core.logs.cells.dates import DAY_MS, Moments, moments
from frtkt_core.logs.cells.numbers import Column, answer_ids, durations, numbers
from frtkt_core.logs.cells.results import credit
from frtkt_core.logs.cells.units import SECONDS, Unit, unit_in
from frtkt_core.logs.cleaning import strays
from frtkt_core.logs.columns import fits
from frtkt_core.logs.columns.layouts import EXPORT, GENERIC, Layout
from frtkt_core.logs.columns.mapping import Mapping, positions
from frtkt_core.logs.columns.roles import SECONDS_IN, bare, unit_of
from frtkt_core.logs.export import unguarded
from frtkt_core.logs.formats.stack import Stack
from frtkt_core.logs.log import COUNTS
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.origins import no_names
from frtkt_core.logs.places import Places

LONGEST_SECONDS = 1e12
KEPT = "kept: "


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of some files that share a header, with what was learnt in reading them.

    `frame` has the log's columns, `fate`, `marks`, and those that cleaning needs. `inputs`,
    `parts` and `units` have an entry a file. `unused` has a few cells of each unused column, and
    `fitting` lists those that could fill an empty role and would then change the result.
    """

    frame: pd.DataFrame
    places: Places
    layout: Layout
    header: tuple[str, ...]
    when: Moments | None
    inputs: tuple[Input, ...]
    parts: tuple[str, ...]
    units: tuple[Unit, ...]
    unused: dict[str, tuple[str, ...]]
    fitting: dict[str, list[str]]
    indexes: dict[str, pd.Index]
    sheets: tuple[str, ...]
    simulated: bool

    @property
    def name(self) -> str:
        return self.inputs[0].name

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        return self.inputs[0].columns


def read_rows(stack: Stack, mapping: Mapping, options: ReadOptions) -> Rows:
    return _Reader(stack, mapping, options).rows()


class _Reader:
    def __init__(self, stack: Stack, mapping: Mapping, options: ReadOptions) -> None:
        self.stack, self.mapping, self.options = stack, mapping, options
        header = stack.header
        self.kept = {header[at[0]]: at[0] for n in options.keep if (at := positions(n, header))}
        self.unused = [
            index
            for index, name in enumerate(header)
            if index not in mapping.used
            and bare(name) != "simulated"
            and (name or stack.examples(index))
        ]
        self.dates = [i for i in self._free("timestamp") if fits.could_order(stack, i)]
        wanted = mapping.used.union(self.kept.values(), self.dates)
        self.grid, self.places = stack.read(sorted(wanted))
        self.size = len(self.places)
        self.fate = np.zeros(self.size, np.int8)
        self.marks = np.zeros(self.size, np.int16)
        self.units: list[Unit] = []
        self.correct_values: list[str | None] = []

    def rows(self) -> Rows:
        frame = self._names()
        self._exclude_strays(frame)
        frame |= self._counts()
        self._exclude_other_events(frame)
        frame["correct"] = self._correct(live=(self.fate == Fate.ANSWER) & ~frame["skill"].isna())
        when = self._moments()
        frame["response_time"] = self._seconds(when)
        if self._has("answer_id"):
            frame["answer_id"] = answer_ids(self._columns("answer_id")[0])
        frame["pinned"] = self._pinned(frame, when)
        rows = pd.DataFrame({**frame, "fate": self.fate, "marks": self.marks}, copy=False)
        tables = self.stack.tables
        unused = {self._label(i): self.stack.examples(i) for i in self.unused}
        return Rows(
            rows,
            self.places,
            self.mapping.layout,
            tuple(self.stack.header),
            when,
            self._inputs(tuple(name for name in unused if name not in self.kept)),
            tuple(table.part for table in tables),
            tuple(self.units),
            unused,
            self._fitting(rows),
            {table.name: table.index for table in tables if table.index is not None},
            tuple(name for table in tables for name in table.sheets),
            any(table.simulated for table in tables),
        )

    def _has(self, role: str) -> bool:
        return role in self.mapping.columns

    def _free(self, role: str) -> list[int]:
        """The columns that a question could offer for a role."""
        empty = self.mapping.layout is GENERIC and not (
            self._has(role) or self.options.declined(role)
        )
        return [index for index in self.unused if empty and self.stack.header[index]]

    def _label(self, index: int) -> str:
        return self.stack.header[index] or f"(column {index + 1})"

    def _column(self, index: int) -> Column:
        cells, name = self.grid.columns[index], self.stack.header[index]
        return Column(cells, name, self.places, self.stack.first.semicolons, self.options.decimal)

    def _columns(self, role: str) -> list[Column]:
        return [self._column(index) for index in self.mapping.columns.get(role, [])]

    def _exclude(self, rows: np.ndarray, fate: Fate) -> None:
        self.fate[rows] = np.where(self.fate[rows] == Fate.ANSWER, fate, self.fate[rows])

    def _mark(self, rows: Mask, mark: Mark) -> None:
        self.marks[rows] |= mark.value

    def _text(self, column: Column) -> pd.Categorical:
        names = text.names(column.cells)
        ours = self.mapping.layout is EXPORT and not self.stack.first.typed
        return text.renamed(names, unguarded) if ours else names

    def _texts(self, *roles: str) -> list[pd.Categorical]:
        return [self._text(column) for role in roles for column in self._columns(role)]

    def _names(self) -> dict[str, pd.Categorical]:
        def tidy(skills: pd.Categorical) -> pd.Categorical:
            return text.renamed(
                text.tag_lists(skills), lambda name: text.PARTS.join(text.skill_parts(name)) or None
            )

        # A spreadsheet or pandas writes the skill id 7 as 7.0 when some are missing.
        ids = [
            text.renamed(tidy(each), lambda name: name.removesuffix(".0"))
            for each in self._texts("skill_id")
        ]
        skills = tidy(text.joined(self._texts("skill"), text.PARTS))
        frame = {
            "student": text.first_present(self._texts("student")),
            "skill": text.first_present([skills, *ids]),
            "problem": text.joined(self._texts("problem", "step") or [no_names(self.size)], " / "),
        }
        if self._has("class"):
            frame["class"] = text.first_present(self._texts("class"))
        if self._has("view"):
            frame["view"] = text.joined(self._texts("unit", "view"), " / ")
        return frame | {KEPT + name: self._text(self._column(i)) for name, i in self.kept.items()}

    def _exclude_strays(self, frame: dict[str, pd.Categorical]) -> None:
        strays.refuse_data_above(self.stack, self.mapping)
        headers = strays.repeated_headers(self.stack, self.mapping, self.grid, self.places, frame)
        self._exclude(headers, Fate.REPEATED_HEADER)
        self._exclude(self.grid.long, Fate.EXTRA_CELLS)
        unnamed = np.flatnonzero(frame["student"].isna() & frame["skill"].isna())
        self._exclude(strays.empty_rows(self.stack, self.grid, unnamed), Fate.EMPTY)
        self._exclude(frame["student"].isna(), Fate.NO_STUDENT)
        self.marks[self.grid.short] |= Mark.PADDED.value

    def _counts(self) -> dict[str, np.ndarray]:
        roles = (*COUNTS, "prediction", "attempt_number")
        counts = {role: self._numbers(role) for role in roles if self._has(role)}
        if self._has("corrects") and self._has("attempts"):
            counts["attempts"] = counts["attempts"] + self._numbers("corrects")
        if self._has("attempt_number"):
            hint = self._holds("correct", "hint").astype(np.float32)
            counts["attempts"] = 1 - hint
            if "hints" not in self.options.columns:
                counts |= {"hints": hint, "hint_row": hint}
        return counts

    def _holds(self, role: str, word: str) -> Mask:
        codes, texts = text.distinct(self._columns(role)[0].cells)
        return np.asarray(texts.str.lower().str.removesuffix(".0") == word)[codes]

    def _exclude_other_events(self, frame: dict[str, np.ndarray]) -> None:
        if self._has("attempt_number"):
            self._exclude(np.isnan(frame["attempt_number"]), Fate.NOT_AN_ATTEMPT)
        if self._has("original") and not self.options.keep_scaffolding:
            self._exclude(self._numbers("original") == 0, Fate.SCAFFOLDING)
        for kind, fate in self.mapping.layout.not_answers.items() if self._has("kind") else ():
            self._exclude(self._holds("kind", kind), fate)

    def _numbers(self, role: str) -> Floats:
        values, unreadable = _first_number([numbers(column) for column in self._columns(role)])
        unusable = (values < 0) | (values > 1e9)
        self._mark(unreadable | unusable, Mark.UNREADABLE_NUMBER)
        return np.where(unusable, np.nan, values).astype(
            float if role == "prediction" else np.float32
        )

    def _correct(self, live: Mask) -> Ints:
        read = [credit(column, live, self.options) for column in self._columns("correct")]
        self.correct_values = read[0][1]
        score, _ = _first_number([(values, np.isnan(values)) for values, _ in read])
        right, partial = score >= self.options.credit_threshold, (score > 0) & (score < 1)
        self._mark(partial & right, Mark.PARTIAL_RIGHT)
        self._mark(partial & ~right, Mark.PARTIAL_WRONG)
        return np.where(np.isnan(score), -1, right).astype(np.int8)

    def _moments(self) -> Moments | None:
        found = [
            moments(self._columns(role)[0], role, self.options.year_first)
            for role in ("timestamp", "time_of_day")
            if self._has(role)
        ]
        return found[0].plus(found[1]) if len(found) == 2 else next(iter(found), None)

    def _pinned(self, frame: dict[str, pd.Categorical], when: Moments | None) -> Mask:
        """Which rows say so exactly what was answered, and when, that a twin is the same answer."""
        pinned = np.zeros(self.size, bool)
        if when and when.exact:
            pinned |= when.values % DAY_MS > 0
        if "view" in frame:
            pinned |= ~frame["view"].isna()
        return np.asarray(pinned & ~frame["problem"].isna())

    def _seconds(self, when: Moments | None) -> Floats:
        if self._has("response_time"):
            read = [self._durations(column) for column in self._columns("response_time")]
            seconds, unreadable = _first_number(read)
        elif when and when.exact and self._has("started"):
            seconds, unreadable = self._since_start(when), np.zeros(self.size, bool)
        else:
            return np.full(self.size, np.nan)
        unreadable &= self.fate == Fate.ANSWER
        if unreadable.sum() > max(np.isfinite(seconds).sum(), 1):
            row, column = int(unreadable.argmax()), self._columns("response_time")[0]
            cause = f"{column.place(row)}: {quoted([column.cells[row]])} is not a duration"
            raise Question(
                Doubt(
                    "response_time",
                    f"{cause}, nor is most of the column. Give seconds or 00:01:23, choose "
                    "another column, or do without times?",
                    {"Leave the column unused": {"columns": {"response_time": ()}}},
                )
            )
        seconds = np.round(np.where(np.abs(seconds) < LONGEST_SECONDS, seconds, np.nan), 3)
        self._mark(unreadable, Mark.UNREADABLE_TIME)
        self._mark(~(seconds > 0) & ~unreadable, Mark.UNTIMED)
        return np.where(seconds > 0, seconds, np.nan)

    def _durations(self, column: Column) -> tuple[Floats, Mask]:
        """A file names its unit in the header, in a row of units below it, or by its layout."""
        values, unreadable, in_seconds = durations(column)
        counted = (values > 0) & ~in_seconds & (self.fate == Fate.ANSWER)
        known = self.mapping.layout is not GENERIC and "response_time" not in self.options.columns
        in_header, units = unit_of(column.header), []
        for file, rows in self.places.spans():
            below = bare(str(column.cells[rows.start])) if rows.stop > rows.start else ""
            named = in_header or SECONDS_IN.get(below) or (1.0 if known else None)
            units.append(unit_in(file, values[rows][counted[rows]], named, self.options))
        self.units = self.units or units
        each = np.repeat([SECONDS[unit.name] for unit in units], np.diff(self.places.starts))
        with np.errstate(over="ignore"):
            return np.where(in_seconds, values, values * each), unreadable

    def _since_start(self, when: Moments) -> Floats:
        """A step is short, so the right reading of a doubtful date gives the least gap."""
        start = moments(self._columns("started")[0], "response_time")
        gaps = np.array(
            [end - begin for end in when.readings.values() for begin in start.readings.values()]
        )
        least = np.nan_to_num(np.abs(gaps), nan=np.inf).argmin(axis=0)
        return np.asarray(gaps[least, np.arange(self.size)] / 1000)

    def _fitting(self, rows: pd.DataFrame) -> dict[str, list[str]]:
        found = {"timestamp": self._reordering(rows) if self.dates else []}
        student, skill = (self.mapping.columns[role][0] for role in ("student", "skill"))
        for role in ("response_time", "problem"):
            free = [i for i in self._free(role) if not any(i in at[:1] for at in found.values())]
            found[role] = fits.fitting(role, self.stack, free, student, skill) if free else []
        return {role: [self.stack.header[i] for i in at] for role, at in found.items() if at}

    def _reordering(self, rows: pd.DataFrame) -> list[int]:
        keys = [student := rows["student"].array.codes]
        if "answer_id" in rows and pd.api.types.is_numeric_dtype(rows["answer_id"]):
            keys.insert(0, rows["answer_id"].to_numpy(float, na_value=np.nan))
        order = np.lexsort(keys)
        order = order[self.fate[order] == Fate.ANSWER]
        return [i for i in self.dates if fits.reorders(self._column(i), student, order)]

    def _inputs(self, unused: tuple[str, ...]) -> tuple[Input, ...]:
        header = self.stack.header
        columns = {role: tuple(header[i] for i in at) for role, at in self.mapping.columns.items()}
        return tuple(
            Input(
                table.name,
                table.sha256,
                self.mapping.layout.name,
                columns,
                int(size),
                table.first_row,
                table.sheet,
                self.mapping.kc_model,
                unused,
                table.title_rows,
                table.encoding,
                self.units[number].name if self.units else None,
                self.correct_values[number],
            )
            for number, (table, size) in enumerate(
                zip(self.stack.tables, np.diff(self.places.starts), strict=True)
            )
        )


def _first_number(readings: list[tuple[Floats, Mask]]) -> tuple[Floats, Mask]:
    """Where one file has several columns for a role, each row takes the first with a value."""
    values, unreadable = readings[0]
    for other, also_unreadable in readings[1:]:
        values = np.where(np.isnan(values), other, values)
        unreadable = (unreadable | also_unreadable) & np.isnan(values)
    return values, unreadable
