"""Applying the plan of a mark book, a quiz report or a response matrix, to give a row an answer."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.arrays import Ints, Mask
from frtkt_core.errors import require
from frtkt_core.log.audit import Fate
from frtkt_core.log.names import as_response, bare, loosely
from frtkt_core.log.quiz import Child, Quiz
from frtkt_core.quizzes.sheets import MarkSheet
from frtkt_core.reading.cells import marks
from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.stack import GLANCE
from frtkt_core.reading.formats.table import Grid, LazyRows, Reshaping, Table, WideCells, as_rows
from frtkt_core.reading.layouts import Layout
from frtkt_core.reading.plan import QuestionPlan, TablePlan
from frtkt_core.reading.vocabulary import only_says, unnamed

Made = tuple[str, str, pa.ChunkedArray]
"""The role, the name and the cells of a column that the long table gains."""
ADD_A_KEY = "add a row named Key, or join a side table of keys."


class MarkBook:
    """A wide table's `cells` under its `plan`.

    Attributes:
        codes, texts: The cells of the questions, in every row.
        below: Which rows are below the header. One there that the plan does not list is a student.
        present, absent: Which rows are of students who sat the quiz, and of those who did not.
        named_by: The columns that make up a student's name.
    """

    def __init__(self, cells: WideCells, plan: TablePlan) -> None:
        file, width = cells.table.name, len(cells.table.header)
        cause = f"The plan has {len(plan.columns):,} columns, where {file} has {width:,}."
        require(len(plan.columns) == width, f"{cause} To leave one out, give it no roles.")
        self.cells, self.plan, self.questions = cells, plan, list(plan.questions.values())
        self.codes, self.texts = cells.block(list(plan.questions))
        self.below = np.arange(len(cells.grid)) >= (plan.header_row or 0)
        roles = np.where(self.below, "student", "").astype(object)
        for row in plan.rows:
            require(0 < row.number <= len(roles), f"{file} has no row {row.number:,}. Take it out.")
            roles[row.number - 1] = row.role
        self.present, self.absent = roles == "student", roles == "absent"
        self.named_by = sorted(plan.having("student", "surname"), key=plan.having("surname").count)

    def sheet(self, settled: bool) -> MarkSheet:
        """Its children and marks, by which it is told from a correction or another class's."""
        cells, rows = self.cells, self.present | self.absent
        dates = [each.date for each in self.questions] + cells.joined(self.plan.having("timestamp"))
        return MarkSheet(
            cells.table.name,
            cells.table.sheet,
            cells.table.identity,
            list(compress(cells.joined(self.named_by), rows)),
            [each.name for each in self.questions],
            self.codes[rows],
            ["" if marks.is_blank(text) else marks.value_name(text) for text in self.texts],
            frozenset(filter(is_a_date, set(dates))),
            bool(self.plan.having("class")),
            settled,
        )

    def with_a_row_an_answer(
        self, quiz: Quiz, groups: list[str], sittings: list[str], lent: Set[str], namesakes: bool
    ) -> Table:
        """Reshape it, given each student's class in `groups` and each question's sitting.

        `lent` are the roles that side tables fill. With `namesakes`, a repeated name is numbered.
        """
        cells, plan, table, texts = self.cells, self.plan, self.cells.table, self.texts
        students, has_names = self.present | self.absent, bool(self.named_by)
        names, (filled, notes) = self._names(quiz.stem, students & namesakes), self._filled()
        limits.check(table.name, rows=int(filled.sum()))
        require(filled[students].any(), f"{table.name} has questions but no marks. Fill some in.")

        (at, question), codes = np.nonzero(filled), self.codes[filled]
        skill = _quiz_name(quiz.stem, set(compress(names, students & has_names)))
        labels, in_topic, problems = zip(*_question_names(self.questions, skill), strict=True)
        # A sitting is that of the question, within the quiz or topic that the row names.
        part, parts = pd.factorize(np.array(cells.joined(plan.having("quiz", "version", "skill"))))
        both = [f"{name} {sitting}" for name in parts for sitting in sittings]
        made = [
            ("student", "(name)", _coded(at, names)),
            ("skill_id", "(topic)", _coded(question, [q.topic or skill for q in self.questions])),
            ("problem", "(question)", _coded(question, problems)),
            ("label", "(label)", _coded(question, labels)),
            ("sitting", "(sitting)", _coded(part[at] * len(sittings) + question, both)),
            *_results(codes, texts, question, plan, lent),
            *self._beside(quiz.date, at, question),
        ]
        classes = np.array(cells.joined(plan.having("class")[:1]), object)
        if any(groups) and not plan.having("class"):
            classes[students] = groups
            made.append(("class", "(class)", _coded(at, classes.tolist())))
        taken = plan.having("question", "student", "surname", "row_number", "time", "response")
        carried = {i: column for i, column in cells.grid.columns.items() if i not in taken}
        columns = {name: own for _, name, own in made} | {"(cell)": _coded(codes, texts)}
        columns["(row)"] = _coded(students[at].astype(np.int8), ["summary", "student"])
        named = np.array([any(map(str.isalnum, name)) for name in names])
        away = self.absent | np.array([only_says(t, "absent") for t in texts])[self.codes].any(1)
        roll = compress(map(Child, names, classes, away.tolist()), students & named & has_names)
        # NA may be a question that the child was not set.
        blanks_count = "" not in plan.credits and not any(map(bare, filter(marks.is_blank, texts)))
        if not all(each.topic for each in self.questions):
            notes.insert(0, "A question with no topic has its quiz as its skill.")
        shape = replace(
            _shape(plan, list(carried), [role for role, *_ in made]),
            notes=tuple(notes),
            blanks=int((~filled[students & named]).sum()),
            not_students=tuple(compress(names, ~students & named & self.below)),
            quiz=replace(quiz, roll=tuple(roll), blanks_count=blanks_count),
        )
        # In a turned file, an answer's row is its question's.
        rows = np.add([*plan.questions], table.first_row - 1)[question] if plan.turned else at + 1
        long = np.flatnonzero(np.isin(at, cells.grid.long))
        places = Grid({}, long=long, rows=rows, origins=_coded(question, in_topic))
        return replace(long_table(table, shape, at, places, carried, columns), plan=plan)

    def _names(self, stem: str, apart: Mask) -> list[str]:
        """Each row's student. Those of one name are numbered, if they are in the rows `apart`."""
        if not self.named_by:
            columns = self.plan.having("row_number")  # which names a student only within its file
            numbers = self.cells.joined(columns) if columns else range(1, len(apart) + 1)
            return [f"{stem} {number}" if number else "" for number in numbers]
        names = self.cells.joined(self.named_by)
        for row in (row for row in self.plan.rows if row.role == "student"):
            names[row.number - 1] = names[row.number - 1] or f"{stem} {row.number}"
        keys = {at: loosely(names[at]) for at in np.flatnonzero(apart) if names[at]}
        for at, number in zip(keys, _numbers_of(keys.values()), strict=True):
            names[at] += number
        return names

    def _filled(self) -> tuple[Mask, list[str]]:
        """Which cells are read, with a note if blanks are. Else a sparse table can stay small."""
        credits, signs = self.plan.credits, set(self.plan.credits) - {""}
        read = [not marks.is_blank(text) or marks.value_name(text) in signs for text in self.texts]
        filled = np.array(read)[self.codes] & (self.present | (self.below & ~self.absent))[:, None]
        zero = np.array([marks.number(text) == 0 for text in self.texts])
        for place, question in enumerate(self.questions):
            if question.response_column:
                skipped = self.cells.texts[self.cells.codes[:, question.response_column - 1]] == ""
                filled[skipped & zero[self.codes[:, place]], place] = False
        if credits.get("") is None:
            return filled, []
        sat = (self.present & filled.any(axis=1))[:, None] & filled[self.present].any(axis=0)
        note = f"As asked, a blank is {'right' if credits[''] == 1 else 'wrong'}"
        return filled | sat, [f"{note}, unless its whole row or column is blank."]

    def _beside(self, day: str, at: Ints, question: Ints) -> Iterator[Made]:
        """Each answer's time, date and response, where its question has them.

        Under a key, the response is the cell itself. A `day` that the user gave overrules the file.
        """
        times, asked = [each.time_column for each in self.questions], self.plan.questions.items()
        responses = [q.response_column or (own + 1 if q.key else None) for own, q in asked]
        for role, name, places in (
            ("response_time", "(time)", times),
            ("marked_response", "(response)", responses),
        ):
            if stand_in := next(filter(None, places), None):
                block, texts = self.cells.block([(own or stand_in) - 1 for own in places])
                known = np.array([*map(bool, places)])[question]
                codes = np.where(known, block[at, question].astype(np.int32), len(texts))
                yield role, name, _coded(codes, [*texts, ""])
        if any(dates := [day or each.date for each in self.questions]):
            yield "timestamp", "(date)", _coded(question, dates)


def long_table(
    table: Table,
    shape: Reshaping,
    at: Ints,
    places: Grid,
    carried: Mapping[int, pa.ChunkedArray],
    made: Mapping[str, pa.ChunkedArray],
) -> Table:
    """A table with a row an answer, each from row `at` of `table`.

    An answer has that row's cells of the `carried` columns, and its own of the `made` ones.
    `places` has no cells, and says where in the file each answer is.
    """
    header = [*(table.header[index] for index in carried), *made]
    columns = [*carried.values(), *made.values()]

    def cells(index: int, count: int) -> pa.ChunkedArray:
        column = columns[index]
        return column.take(at[:count]) if index < len(carried) else column.slice(0, count)

    def read(wanted: Sequence[int]) -> Grid:
        return replace(places, columns={index: cells(index, len(at)) for index in wanted})

    sample = LazyRows(lambda: as_rows([cells(index, GLANCE) for index in range(len(header))]))
    shape = replace(shape, made=tuple(made))
    return replace(table, header=header, sample=sample, read=read, shape=shape)


def _coded(codes: Ints, texts: Sequence[str]) -> pa.ChunkedArray:
    """A column that stores each of its texts once."""
    column = pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(texts, pa.string()))
    return pa.chunked_array([column])


def _numbers_of(keys: Collection[Hashable]) -> Iterator[str]:
    """For each key that recurs, an ending such as " (2)" that tells it apart."""
    counts, seen = Counter(keys), Counter[Hashable]()
    for key in keys:
        seen[key] += 1
        yield f" ({seen[key]})" * (counts[key] > 1)


def _results(
    codes: Ints, texts: list[str], question: Ints, plan: TablePlan, lent: Set[str]
) -> list[Made]:
    """Each cell's credit and worth, or the cell itself if a side table says what is right."""
    questions, credits, out_of = plan.questions.values(), plan.credits, np.ones(1)
    # Each pair of a question and a text is worked out once.
    cell, pairs = pd.factorize(question * len(texts) + codes)
    question, codes = np.divmod(pairs, len(texts))
    if any(keys := [each.key for each in questions]):
        known, _ = pd.factorize(np.array([*map(as_response, [*texts, *keys])], object))
        right = known[codes] == known[len(texts) + question]
        credit = np.where(np.array([*map(bool, keys)])[question], right, np.nan)
    elif all(each.full_marks is None for each in questions) and {"key", "out_of"} & lent:
        return [("response" if "key" in lent else "correct", "(mark)", _coded(codes[cell], texts))]
    else:
        full = np.array([each.full_marks or 1.0 for each in questions])[question]
        stated = np.array([each.full_marks_basis != "guessed" for each in questions])[question]
        number = np.array([marks.number(text) for text in texts])[codes]
        part, whole = np.array([marks.fraction(text) for text in texts])[codes].T
        share = number if plan.numbers == "shares" else number / full
        credit = np.where(np.isnan(number), part / whole, share)
        fits = (credit >= 0) & ((credit <= 1 + 1e-9) | (plan.numbers == "capped"))
        credit = np.where(fits, credit.clip(max=1), np.nan)
        out_of = np.where(~stated & (whole > 0), whole, full)
    names = [marks.value_name(text) for text in texts]
    names = ["" if name not in credits and marks.is_blank(name) else name for name in names]
    meanings = np.array([credits.get(name) for name in names], float)
    credit = np.where(np.isin(names, list(credits))[codes], meanings[codes], credit)
    part_marks = not any(keys) and ((out_of != 1).any() or (credit % 1 > 0).any())
    worth = [("max_points", "(out of)", pa.chunked_array([out_of[cell]]))] if part_marks else []
    return [("correct", "(mark)", pa.chunked_array([credit.round(12)[cell]])), *worth]


def _quiz_name(stem: str, students: set[str]) -> str:
    """The name of the file or sheet, or "Quiz" if that is named for its only student."""
    words = (set(re.findall(r"[^\W\d_]{2,}", name.casefold())) for name in (stem, *students))
    return "Quiz" if len(students) == 1 and set.intersection(*words) else stem


def _question_names(questions: list[QuestionPlan], quiz: str) -> Iterator[tuple[str, str, str]]:
    """Each one's label, that with its topic, and its name as a problem.

    Columns with one header under one topic are told apart by a number. A topic that the user gave
    changes no name.
    """
    topics = [q.in_file[0] if q.in_file else q.topic * (q.topic_basis != "user") for q in questions]
    pairs = [(each.name, topic) for each, topic in zip(questions, topics, strict=True)]
    for (name, topic), number in zip(pairs, _numbers_of(pairs), strict=True):
        label = name + number
        in_topic = label if topic in label else f"{topic} {label}"
        yield label, in_topic, in_topic if topic else f"{quiz} {in_topic}"


def _shape(plan: TablePlan, carried: list[int], made: list[str]) -> Reshaping:
    """Describe a long table with the `carried` columns, then those `made` for these roles."""

    def headers(*roles: str) -> tuple[str, ...]:
        return tuple(plan.columns[at].header or unnamed(at) for at in plan.having(*roles))

    has_topics = any(each.topic for each in plan.questions.values())
    own = {role: plan.having(role) for role in ("class", "timestamp", "student_id", "skill")}
    own["step"] = plan.having("quiz", "version") or own["skill"]
    own["skill"] = own["skill"] or ([] if has_topics else plan.having("quiz"))
    columns = {role: [carried.index(at) for at in own[role] if at in carried] for role in own}
    columns |= {role: [len(carried) + at] for at, role in enumerate(made)}
    shown = {
        "(name)": headers("student", "surname", "row_number") or ("(row number)",),
        "(topic)": ("(topics)" if has_topics else "(name of the quiz)",),
        "(mark)": headers("question"),
        "(time)": headers("time"),
        "(class)": ("(class of the quiz)",),
        **dict.fromkeys(
            ("(question)", "(label)", "(sitting)", "(row)", "(out of)", "(response)"), ()
        ),
    }
    summaries = (("(row)", "summary", Fate.SUMMARY),)
    needs = f"Its cells are responses, so {ADD_A_KEY}"
    layout = Layout(plan.layout, known=False, not_answers=summaries, needs=needs)
    return Reshaping(layout, shown, columns={role: at for role, at in columns.items() if at})
