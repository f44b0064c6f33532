"""A mark book, a quiz report or a response matrix to a row an answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.errors import Choice, Doubt, Question, quoted, require
from frtkt_core.logs.audit import Fate
from frtkt_core.logs.cells.names import distinct, loosely
from frtkt_core.logs.columns.layouts import Layout
from frtkt_core.logs.columns.roles import SECONDS_IN, candidates, unit_of
from frtkt_core.logs.formats import limits
from frtkt_core.logs.formats.table import Shape, Table
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.shapes import marks
from frtkt_core.logs.shapes.headings import named
from frtkt_core.logs.shapes.long import coded, long_table
from frtkt_core.logs.shapes.plan import Plan, plan_of

_POINTS = "(marks?|points|score)"
_ROWS = {
    "topic": "(topic|skill|strand|objective|concept|standard)s?",
    "total": rf"(marks? )?out of|max(imum|\.)?( {_POINTS})?|possible( {_POINTS})?"
    rf"|(full |total )?{_POINTS}( (available|possible))?",
    "key": "(answer )?key|(correct|right) answers?",
    "date": "date",
    "summary": "((class|overall|group|question|item) )?"
    r"(average|avg|mean|median|total|sum|facility|difficulty|%|percent(age)?|number|no\.)"
    rf"( (correct|right|{_POINTS}|%))?( \(.*\))?",
}
"""The rows of a mark book that are not students', by what stands in place of a name."""


def mark_book(table: Table, options: ReadOptions) -> Table | None:
    plan = plan_of(table, options)
    return _Book(table, plan, options).reshaped() if plan else None


class _Book:
    """`codes` has a row a student and a column a question, and indexes `texts`."""

    def __init__(self, table: Table, plan: Plan, options: ReadOptions) -> None:
        self.table, self.plan, self.options = table, plan, options
        self.grid = table.read(range(len(table.header)))
        require(len(self.grid), f"{table.name} has questions but no marks. Add a row a student.")
        self.codes, self.texts = self._block(list(plan.questions))
        self.names = self._names()
        self.kinds = [_kind(name) for name in self.names]
        self._spare_a_child_called_max()
        self.notes: list[str] = []
        self.blanks = 0
        self._mark_further_headers()

    def reshaped(self) -> Table:
        table, plan = self.table, self.plan
        students = np.array([kind is None for kind in self.kinds]) & ~self._averages()
        filled = self._filled(students)
        limits.check(table.name, rows=int(filled.sum()))
        require(filled[students].any(), f"{table.name} has questions but no marks. Fill some in.")
        self._ask_about_repeated_names(students & filled.any(axis=1))
        at, question = np.nonzero(filled)
        topics = self._topics()
        labels = _numbered([each.text for each in plan.questions.values()], topics)
        problems = [
            label if topic and topic in label else f"{topic or table.stem} {label}"
            for label, topic in zip(labels, topics, strict=True)
        ]
        made = {
            "(name)": coded(at, self.names),
            "(topic)": coded(question, [topic or table.stem for topic in topics]),
            "(question)": coded(question, problems),
            "(label)": coded(question, labels),
            "(cell)": coded(self.codes[at, question], self.texts),
            "(row)": coded(students[at], ["summary", "student"]),
        }
        roles = {
            "student": "(name)",
            "skill_id": "(topic)",
            "problem": "(question)",
            "label": "(label)",
        }
        for role, (name, cells) in self._more_columns(at, question, students[at]):
            roles[role], made[name] = name, cells
        others = {*plan.questions, *plan.times.values(), *plan.responses.values(), *plan.name}
        carried = {i: cells for i, cells in self.grid.columns.items() if i not in others}
        header = [name if index in carried else "" for index, name in enumerate(table.header)]
        own = {"class": named("class", header), "timestamp": named("date", header)}
        own["step"] = candidates("skill", header)  # a row a student and topic
        own["student_id"] = [] if plan.id is None else [plan.id]
        roles = {role: header[found[0]] for role, found in own.items() if found} | roles
        if not all(topics):
            self.notes.append("A question with no topic has its quiz as its skill.")
        own_names = [
            p if topic else own for p, own, topic in zip(problems, labels, topics, strict=True)
        ]
        origins = pd.Categorical(own_names).take(question)
        return long_table(
            table, self._shape(roles, topics), at, carried, made, origins, self.grid.long
        )

    def _shape(self, roles: dict[str, str], topics: list[str]) -> Shape:
        table, plan = self.table, self.plan
        layout = Layout(
            plan.title,
            columns={role: (name,) for role, name in roles.items()},
            known=False,
            not_answers=(("(row)", "summary", Fate.SUMMARY),),
            needs="Its cells are responses, so add a row named Key, or join a side table of keys.",
        )
        shown = {
            "(name)": tuple(table.header[i] or f"(column {i + 1})" for i in plan.name)
            or ("(row number)",),
            "(topic)": ("(topics)" if any(topics) else "(name of the quiz)",),
            "(mark)": tuple(each.text for each in plan.questions.values()),
            roles.get("response_time", ""): tuple(table.header[i] for i in plan.times.values()),
            **dict.fromkeys(("(question)", "(label)", "(row)"), ()),
        }
        return Shape(layout, shown, tuple(self.notes), self.blanks)

    def _block(self, columns: Sequence[int]) -> tuple[Ints, list[str]]:
        cells = [self.grid.columns[index].cast(pa.string()) for index in columns]
        chunks = [chunk for column in cells for chunk in column.chunks]
        codes, texts = distinct(pa.chunked_array(chunks, pa.string()))
        return codes.reshape(len(columns), -1).T, texts.tolist()

    def _texts_of(self, index: int) -> list[str]:
        codes, texts = distinct(self.grid.columns[index])
        return list(np.array(texts.tolist(), object)[codes])

    def _names(self) -> list[str]:
        if not self.plan.name:
            return [
                f"{self.table.stem} {self.table.first_row + row}" for row in range(len(self.grid))
            ]
        parts = zip(*map(self._texts_of, self.plan.name), strict=True)
        return [" ".join(filter(None, each)) for each in parts]

    def _spare_a_child_called_max(self) -> None:
        """A row of totals has a mark above 1, and none below a student's."""
        values = np.array([marks.number(text) for text in self.texts])
        for at in (at for at, name in enumerate(self.names) if name.lower() == "max"):
            students = [row for row, kind in enumerate(self.kinds) if kind is None]
            highest = np.fmax.reduce(values[self.codes[students]], axis=0, initial=1)
            if not (values[self.codes[at]] >= highest).all() or values[self.codes[at]].max() == 1:
                self.kinds[at] = None

    def _mark_further_headers(self) -> None:
        header = self._over_questions(self.table.header)
        label = " ".join(self.table.header[index] for index in self.plan.name)
        for at in (at for at, name in enumerate(self.names) if label and name == label):
            require(
                [self.texts[code] for code in self.codes[at]] == header,
                f"{self.table.name}, row {self.table.first_row + at}: this is a second header, "
                "with other questions than the first. Give each quiz a sheet or a file of its own.",
            )
            self.kinds[at] = "summary"

    def _row(self, kind: str) -> list[str] | None:
        """The questions' cells in the row that is named so, above the header or below it."""
        first = min(self.plan.questions)
        for row in self.table.above:
            if any(_kind(cell) == kind for cell in row[:first]):
                return self._over_questions(row)
        rows = [at for at, each in enumerate(self.kinds) if each == kind]
        return [self.texts[code] for code in self.codes[rows[0]]] if rows else None

    def _over_questions(self, row: Sequence[str]) -> list[str]:
        return [row[index].strip() if index < len(row) else "" for index in self.plan.questions]

    def _topics(self) -> list[str]:
        """A topic that is merged across questions stands only over the first of them."""
        row = self._row("topic")
        for above in self.table.above[::-1][:3] if row is None else ():
            cells, before = self._over_questions(above), above[: min(self.plan.questions)]
            words = [cell for cell in cells if re.search(r"[^\W\d_]", cell)]
            if (
                words
                and cells[0]
                and (len(words) > 1 or not any(before))
                and not any(map(_kind, before))
            ):
                row = cells
                break
        spread = _spread(row or [""] * len(self.plan.questions))
        return [
            each.topic or own
            for each, own in zip(self.plan.questions.values(), spread, strict=True)
        ]

    def _averages(self) -> Mask:
        """A last row of the columns' means is no student, whatever it is called."""
        found = np.zeros(len(self.codes), bool)
        rows = [at for at, kind in enumerate(self.kinds) if kind is None and self.names[at]][-2000:]
        if len(rows) > 2:
            values = np.array([marks.number(text) for text in self.texts])[self.codes[rows]]
            rest, last = np.ma.masked_invalid(values[:-1]), values[-1]
            near = np.abs(rest.mean(axis=0).filled(np.nan) - last) < 0.0051
            found[rows[-1]] = near.mean() > 0.8 and not np.isin(last[near], values[:-1]).all()
        return found

    def _filled(self, students: Mask) -> Mask:
        """The cells that are read. Blank ones are only so a sparse table stays small."""
        filled = np.array([not marks.is_blank(text) for text in self.texts])[self.codes]
        if self.plan.responses:  # Canvas gives 0 to a question that was skipped
            codes, texts = self._block(list(self.plan.responses.values()))
            zero = np.array([marks.number(text) == 0 for text in self.texts])[self.codes]
            filled &= ~(zero & np.array([not text for text in texts])[codes])
        took = students & filled.any(axis=1)
        blank = ~filled & took[:, None] & filled[students].any(axis=0)
        ticks = np.array([marks.share(text) == 1 or marks.number(text) == 1 for text in self.texts])
        only_ticks = ticks[self.codes[students][filled[students]]].all()
        if self.options.blanks is None and only_ticks and blank.sum() > 0.05 * filled.size:
            choices: dict[str, Choice] = {
                "A wrong answer": {"blanks": "wrong"},
                "No answer": {"blanks": "skip"},
            }
            text = f"{self.table.name} marks only right answers. What is a blank cell?"
            raise Question(Doubt("blanks", text, choices, "A wrong answer"))
        if self.options.blanks == "wrong" and blank.any():
            self.texts.append("wrong")
            self.codes = np.where(blank, len(self.texts) - 1, self.codes)
            filled |= blank
            self.notes.append(
                "As asked, a blank is wrong, unless its whole row or column is blank."
            )
        named_rows = students & np.array([bool(name) for name in self.names])
        self.blanks = int((~filled[named_rows]).sum())
        return np.asarray(filled)

    def _ask_about_repeated_names(self, students: Mask) -> None:
        """With an id or a date, a name may recur. Without, it is probably two children."""
        header = self.table.header
        told_apart = (
            self.plan.id is not None or named("date", header) or candidates("skill", list(header))
        )
        if told_apart or "repeated-names" in self.options.accept:
            return
        counts = Counter(
            loosely(self.names[at]) for at in np.flatnonzero(students) if self.names[at]
        )
        if twice := next((name for name, count in counts.items() if count > 1), None):
            rows = [at for at, name in enumerate(self.names) if loosely(name) == twice]
            first, second = (self.table.first_row + at for at in rows[:2])
            text = (
                f"{self.table.name} has {quoted([self.names[rows[0]]])} in rows {first} "
                f"and {second}. If these are two students, make their names differ. "
                "Or is it one student, twice?"
            )
            raise Question(Doubt("names", text, {"One student": {"accept": ("repeated-names",)}}))

    def _more_columns(
        self, at: Ints, question: Ints, students: Mask
    ) -> Iterator[tuple[str, tuple[str, pa.ChunkedArray]]]:
        """The results, and the times and dates if there are any, each with its role and name."""
        codes = self.codes[at, question]
        given = marks.Marks(self.table.name, self.texts, codes[students], question[students])
        counts = np.bincount(given.codes, minlength=len(self.texts))
        words = [
            np.isnan(marks.number(text)) and np.isnan(marks.share(text)) for text in self.texts
        ]
        key, credit = self._row("key"), None
        if key:
            credit = given.against(key)
        elif 3 * counts[words].sum() < counts.sum():
            credit = given.credit(self._totals(), self.options)
        if credit is None:
            responses = (
                np.count_nonzero(counts[words]) > 2 and 3 * counts[words].sum() > counts.sum()
            )
            yield "response" if responses else "correct", ("(mark)", coded(codes, self.texts))
        else:
            values = np.full(len(codes), np.nan)
            values[students] = credit
            codes, found = pd.factorize(values, use_na_sentinel=False)
            yield "correct", ("(mark)", coded(codes, [f"{value:.12g}" for value in found]))
        if times := self.plan.times:
            block, texts = self._block([times.get(index, index) for index in self.plan.questions])
            timed = np.array([index in times for index in self.plan.questions])[question]
            seconds = unit_of(self.table.header[next(iter(times.values()))])
            unit = next((f", {name}" for name, each in SECONDS_IN.items() if each == seconds), "")
            yield (
                "response_time",
                (
                    f"(time{unit})",
                    coded(np.where(timed, block[at, question], len(texts)), [*texts, ""]),
                ),
            )
        if dates := self._row("date"):
            yield "timestamp", ("(date)", coded(question, _spread(dates)))

    def _totals(self) -> Floats:
        row = map(marks.number, self._row("total") or [""] * len(self.plan.questions))
        return np.array(
            [each.total or own for each, own in zip(self.plan.questions.values(), row, strict=True)]
        )


def _kind(name: str) -> str | None:
    text = name.strip().rstrip(":").lower()
    return next((kind for kind, pattern in _ROWS.items() if re.fullmatch(pattern, text)), None)


def _spread(cells: list[str]) -> list[str]:
    spread: list[str] = []
    for cell in cells:
        spread.append(cell or (spread[-1] if spread else ""))
    return spread


def _numbered(labels: list[str], topics: list[str]) -> list[str]:
    """Columns with one header under one topic are told apart by a number."""
    pairs = list(zip(labels, topics, strict=True))
    counts, seen, numbered = Counter(pairs), Counter[tuple[str, str]](), []
    for pair in pairs:
        seen[pair] += 1
        numbered.append(f"{pair[0]} ({seen[pair]})" if counts[pair] > 1 else pair[0])
    return numbered


def blank_mark_book(questions: int = 10) -> pd.DataFrame:
    """For a teacher to fill in."""
    rows = [["Topic", *[None] * questions], ["Out of", *["1"] * questions]]
    return pd.DataFrame(
        rows, columns=["Name", *(f"Q{n}" for n in range(1, questions + 1))], dtype="str"
    )
