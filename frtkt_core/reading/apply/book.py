"""Applying the plan of a mark book, a quiz report or a response matrix, to give a row an answer."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.errors import require
from frtkt_core.log.audit import Fate
from frtkt_core.log.names import as_response
from frtkt_core.reading.apply.sequences import coded, long_table
from frtkt_core.reading.cells import marks
from frtkt_core.reading.formats import limits
from frtkt_core.reading.formats.table import Reshaping, Table, WideCells
from frtkt_core.reading.layouts import Layout
from frtkt_core.reading.plan import QuestionPlan, TablePlan

_CARRIED = ("class", "timestamp", "student_id", "skill")
"""The roles whose cells go with each of a row's answers."""
Made = dict[str, tuple[str, pa.ChunkedArray]]
"""By its role, the name and the cells of each column that the long table gains."""


def with_a_row_an_answer(cells: WideCells, plan: TablePlan, lent: Set[str]) -> Table:
    """Reshape a wide table to a row an answer. `lent` are the roles that side tables fill."""
    table, questions = cells.table, list(plan.questions.values())
    names, students = names_in(cells, plan), student_rows(cells, plan)
    filled, blanks_count = _filled(cells, plan, students)
    limits.check(table.name, rows=int(filled.sum()))
    require(filled[students].any(), f"{table.name} has questions but no marks. Fill some in.")

    at, question = np.nonzero(filled)
    codes, texts = cells.block(list(plan.questions))
    quiz = _quiz_name(
        table.stem, set(compress(names, students)) if plan.having("student") else set()
    )
    labels, in_topic, problems = _question_names(questions, quiz)
    made: Made = {
        "student": ("(name)", coded(at, names)),
        "skill_id": ("(topic)", coded(question, [q.topic or quiz for q in questions])),
        "problem": ("(question)", coded(question, problems)),
        "label": ("(label)", coded(question, labels)),
        **_results(codes[at, question], texts, question, plan, lent),
        **_times_and_dates(cells, plan, at, question),
        **_responses(cells, plan, at, question),
    }
    taken = plan.having("question", "student", "row_number", "time", "response")
    carried = {i: column for i, column in cells.grid.columns.items() if i not in taken}
    columns = dict(made.values()) | {
        "(cell)": coded(codes[at, question], texts),
        "(row)": coded(students[at].astype(np.int8), ["summary", "student"]),
    }
    named = np.array([any(map(str.isalnum, name)) for name in names])
    classes = cells.joined(plan.having("class")[:1]) if plan.having("class") else [""] * len(names)
    notes = ["A question with no topic has its quiz as its skill."] * (
        not all(each.topic for each in questions)
    )
    if blanks_count:
        notes.append(
            f"As asked, a blank is {blanks_count}, unless its whole row or column is blank."
        )
    shape = replace(
        _shape(plan, list(carried), list(made)),
        notes=tuple(notes),
        blanks=int((~filled[students & named]).sum()),
        not_students=tuple(np.array(names, object)[~students & named]),
        roll=tuple(compress(zip(names, classes, strict=True), students & named))
        if plan.having("student")
        else (),
    )
    origins = pd.Categorical(in_topic).take(question)
    # In a turned file, an answer's row is its question's.
    rows = table.first_row + (np.array(list(plan.questions))[question] - 1 if plan.turned else at)
    long = long_table(table, shape, at, rows, carried, columns, origins, cells.grid.long)
    return replace(long, plan=plan)


def names_in(cells: WideCells, plan: TablePlan) -> list[str]:
    """Each row's student. A row's number names one only within its file."""
    table, columns = cells.table, plan.having("student")
    if columns:
        names = cells.joined(sorted(columns, key=lambda at: at in plan.having("surname")))
        for row in (row for row in plan.rows if row.role == "student"):  # even one with no name
            if 0 <= (at := row.number - table.first_row) < len(names):
                names[at] = names[at] or f"{table.stem} {row.number}"
        return names
    numbers = [str(table.first_row + row) for row in range(len(cells.grid))]
    if columns := plan.having("row_number"):
        numbers = cells.joined(columns)
    return [number and f"{table.stem} {number}" for number in numbers]


def student_rows(cells: WideCells, plan: TablePlan) -> Mask:
    """Which rows the plan takes for students."""
    others = [row.number for row in plan.rows if row.role != "student"]
    return ~np.isin(cells.table.first_row + np.arange(len(cells.grid)), others)


def blank_mark_book(questions: int = 10) -> pd.DataFrame:
    """An empty mark book for a teacher to fill in."""
    rows = [["Topic", *[None] * questions], ["Out of", *["1"] * questions]]
    return pd.DataFrame(
        rows, columns=["Name", *(f"Q{n}" for n in range(1, questions + 1))], dtype="str"
    )


def _filled(cells: WideCells, plan: TablePlan, students: Mask) -> tuple[Mask, str]:
    """Which cells are read, and what a blank is if it counts.

    Blank cells are otherwise only counted, so that a sparse table stays small.
    """
    codes, texts = cells.block(list(plan.questions))
    credits = plan.credits
    signs = set(credits) - {""}
    filled = np.array([not marks.is_blank(t) or marks.value_name(t) in signs for t in texts])[codes]
    zero = np.array([marks.number(text) == 0 for text in texts])
    for place, question in enumerate(plan.questions.values()):
        if question.response_column:
            responses, typed = cells.block([question.response_column - 1])
            skipped = zero[codes[:, place]] & np.array([not t for t in typed])[responses[:, 0]]
            filled[skipped, place] = False
    if credits.get("") is None:
        return filled, ""
    sat = (students & filled.any(axis=1))[:, None] & filled[students].any(axis=0)
    return filled | sat, "right" if credits[""] == 1 else "wrong"


def _results(
    codes: Ints, texts: list[str], question: Ints, plan: TablePlan, lent: Set[str]
) -> Made:
    """Each cell's credit and worth, or the cell itself if a side table says what is right."""

    def column(values: Floats) -> pa.ChunkedArray:
        places, found = pd.factorize(values, use_na_sentinel=False)
        return coded(places, [f"{value:.12g}" for value in found])

    questions = plan.questions.values()
    if any(each.key for each in questions):
        return {"correct": ("(mark)", column(_against_the_key(codes, texts, question, plan)))}
    if all(each.full_marks is None for each in questions) and {"key", "out_of"} & lent:
        return {"response" if "key" in lent else "correct": ("(mark)", coded(codes, texts))}
    credit, out_of = _credit(codes, texts, question, plan)
    made = {"correct": ("(mark)", column(credit))}
    if (out_of != 1).any() or (credit % 1 > 0).any():
        made["max_points"] = "(out of)", column(out_of)
    return made


def _said(texts: list[str], plan: TablePlan) -> tuple[Mask, Floats]:
    """Which texts the plan gives a meaning, and their credit."""
    credits = plan.credits
    own = map(marks.value_name, texts)
    names = ["" if name not in credits and marks.is_blank(name) else name for name in own]
    return np.isin(names, list(credits)), np.array([credits.get(name) for name in names], float)


def _credit(
    codes: Ints, texts: list[str], question: Ints, plan: TablePlan
) -> tuple[Floats, Floats]:
    """Each cell's share of full marks, or NaN if it is no mark; and what it is out of."""
    full = np.array([each.full_marks or np.nan for each in plan.questions.values()])[question]
    stated = np.array([q.full_marks_basis != "guessed" for q in plan.questions.values()])[question]
    number = np.array([marks.number(text) for text in texts])[codes]
    part, whole = np.array([marks.fraction(text) for text in texts])[codes].T
    full = np.where(np.isnan(full), 1, full)
    credit = np.where(np.isnan(number), part / whole, number / (plan.numbers == "shares" or full))
    credit = credit.clip(max=1) if plan.numbers == "capped" else credit
    credit = np.where((credit >= 0) & (credit <= 1 + 1e-9), credit.clip(max=1), np.nan)
    has_meaning, meaning = _said(texts, plan)
    credit = np.where(has_meaning[codes], meaning[codes], credit)
    return credit, np.where(~stated & (whole > 0), whole, full)


def _against_the_key(codes: Ints, texts: list[str], question: Ints, plan: TablePlan) -> Floats:
    responses, keys = [*map(as_response, texts)], [each.key for each in plan.questions.values()]
    known = {text: code for code, text in enumerate(responses)}
    given = np.array([known[text] for text in responses])[codes]
    wanted = np.array([known.get(as_response(key), -1) for key in keys])[question]
    credit = np.where(np.array([bool(key) for key in keys])[question], given == wanted, np.nan)
    has_meaning, meaning = _said(texts, plan)
    return np.where(has_meaning[codes], meaning[codes], credit)


def _times_and_dates(cells: WideCells, plan: TablePlan, at: Ints, question: Ints) -> Made:
    made, questions = {}, plan.questions
    if any(each.time_column for each in questions.values()):
        block, texts = cells.block([(q.time_column or i + 1) - 1 for i, q in questions.items()])
        timed = np.array([bool(each.time_column) for each in questions.values()])[question]
        codes = np.where(timed, block[at, question].astype(np.int32), len(texts))
        made["response_time"] = "(time)", coded(codes, [*texts, ""])
    if any(each.date for each in questions.values()):
        made["timestamp"] = "(date)", coded(question, [each.date for each in questions.values()])
    return made


def _responses(cells: WideCells, plan: TablePlan, at: Ints, question: Ints) -> Made:
    """What was answered: the cell itself under a key, or the one beside its mark."""
    questions = plan.questions
    known = np.array([bool(each.key or each.response_column) for each in questions.values()])
    if not known.any():
        return {}
    block, texts = cells.block([(q.response_column or i + 1) - 1 for i, q in questions.items()])
    codes = np.where(known[question], block[at, question].astype(np.int32), len(texts))
    return {"marked_response": ("(response)", coded(codes, [*texts, ""]))}


def _quiz_name(stem: str, students: set[str]) -> str:
    """The name of the file or sheet, or "Quiz" if that is named for its only student."""
    words = [set(re.findall(r"[^\W\d_]{2,}", name.casefold())) for name in (stem, *students)]
    return "Quiz" if len(students) == 1 and words[0] & words[1] else stem


def _question_names(
    questions: list[QuestionPlan], quiz: str
) -> tuple[list[str], list[str], list[str]]:
    """Each one's label, that with its topic, and its name as a problem.

    Columns with one header under one topic are told apart by a number. A topic that the user gave
    changes no name.
    """
    pairs = [(each.name, "" if each.topic_basis == "user" else each.topic) for each in questions]
    counts, seen = Counter(pairs), Counter[tuple[str, str]]()
    labels, in_topic, problems = [], [], []
    for name, topic in pairs:
        seen[name, topic] += 1
        labels.append(f"{name} ({seen[name, topic]})" if counts[name, topic] > 1 else name)
        in_topic.append(labels[-1] if topic in labels[-1] else f"{topic} {labels[-1]}")
        problems.append(in_topic[-1] if topic else f"{quiz} {in_topic[-1]}")
    return labels, in_topic, problems


def _shape(plan: TablePlan, carried: list[int], made: list[str]) -> Reshaping:
    """Describe a long table with the `carried` columns, then those `made` for these roles."""

    def headers(*roles: str) -> tuple[str, ...]:
        return tuple(plan.header[at] or f"(column {at + 1})" for at in plan.having(*roles))

    own = {role: plan.having(role) for role in _CARRIED}
    own["step"] = plan.having("quiz", "version") or own["skill"]
    if not (own["skill"] or any(each.topic for each in plan.questions.values())):
        own["skill"] = plan.having("quiz")
    columns = {
        role: [carried.index(at) for at in found if at in carried] for role, found in own.items()
    }
    columns |= {role: [len(carried) + at] for at, role in enumerate(made)}
    has_topics = any(each.topic for each in plan.questions.values())
    shown = {
        "(name)": headers("student", "row_number") or ("(row number)",),
        "(topic)": ("(topics)" if has_topics else "(name of the quiz)",),
        "(mark)": headers("question"),
        "(time)": headers("time"),
        **dict.fromkeys(("(question)", "(label)", "(row)", "(out of)", "(response)"), ()),
    }
    layout = Layout(
        plan.layout,
        known=False,
        not_answers=(("(row)", "summary", Fate.SUMMARY),),
        needs="Its cells are responses, so add a row named Key, or join a side table of keys.",
    )
    return Reshaping(layout, shown, columns={role: at for role, at in columns.items() if at})
