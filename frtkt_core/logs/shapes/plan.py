"""Whether a table has a row a student and a column a question, and which column is what."""

import re
from dataclasses import dataclass

import numpy as np

from frtkt_core.errors import Doubt, InputError, Question, quoted
from frtkt_core.logs.columns.layouts import GENERIC, layout_of
from frtkt_core.logs.columns.mapping import positions
from frtkt_core.logs.columns.roles import candidates, words_of
from frtkt_core.logs.formats.stack import Stack
from frtkt_core.logs.formats.table import Table
from frtkt_core.logs.options import ReadOptions
from frtkt_core.logs.shapes import marks
from frtkt_core.logs.shapes.headings import Heading, heading, named, numbers_questions, with_topics

HIGHEST_MARK = 20
_CANVAS_QUESTION = re.compile(r"\d+: ")
_A_TEST = re.compile("grade|test|exam|pre|post|score")


@dataclass(frozen=True)
class Plan:
    """`questions` gives a heading for each column of marks, by its position.

    `times` and `responses` give the columns that go with some of them. A student is named by the
    columns of `name`, or else by the row, and `id` tells apart two of one name.
    """

    title: str
    questions: dict[int, Heading]
    times: dict[int, int]
    responses: dict[int, int]
    name: list[int]
    id: int | None


def plan_of(table: Table, options: ReadOptions) -> Plan | None:
    header = list(table.header)
    given = any(positions(name, header) for name in options.names("correct"))
    long = candidates("correct", header) and (
        candidates("skill", header) or candidates("problem", header)
    )
    if given or long or layout_of(header) is not GENERIC:
        return None
    stack = Stack([table])
    _refuse_transposed(stack)
    headings = dict(enumerate(map(heading, header)))
    responses = {
        index + 1: index
        for index, name in enumerate(header[:-1])
        if _CANVAS_QUESTION.match(name) and marks.number(header[index + 1]) >= 0
    }
    if responses:  # a question worth nothing is a survey's
        totals = {index: marks.number(header[index]) for index in responses}
        questions = {i: Heading(header[i - 1], total=n) for i, n in totals.items() if n}
    else:
        found = _questions(stack, headings)
        questions = dict(zip(found, with_topics([headings[i] for i in found]), strict=True))
    times = _times(headings, list(questions))
    others = [
        i
        for i in headings
        if i not in {*questions, *times.values(), *responses, *responses.values()}
    ]
    name, own_id = _student(stack, others, options)
    moodle = any(re.fullmatch(r"Q\. \d+ /[\d.,]+", each) for each in header)
    if not (questions and (responses or moodle or _is_wide(stack, questions, name, others))):
        return None
    if "mark-book" not in options.accept:
        _ask_if_scores(stack, [i for i in others if i not in (*name, own_id)], headings)
    title = "Canvas quiz report" if responses else "Moodle quiz report" if moodle else "Mark book"
    return Plan(
        title, questions, times, {i: responses[i] for i in questions if responses}, name, own_id
    )


def _questions(stack: Stack, headings: dict[int, Heading]) -> list[int]:
    """The numbered columns and any between them, or with no numbers, those of right and wrong."""

    def holds_marks(index: int, highest: float) -> bool:
        cells = [cell for cell in stack.sampled(index) if not marks.is_blank(cell)]
        fits = {c: marks.share(c) >= 0 or marks.number(c) <= highest for c in set(cells)}
        return 2 * sum(map(fits.__getitem__, cells)) > len(cells)

    possible = {
        index: each
        for index, each in headings.items()
        if each.text and not (each.is_total or each.is_time or each.is_about_a_student)
    }
    numbered = [
        index
        for index, each in possible.items()
        if each.marked
        or (each.number and (holds_marks(index, HIGHEST_MARK) or _letters(stack, index)))
    ]
    numbered = [
        i for i in numbered if headings[i].marked or not _names_a_test(stack, i, headings[i])
    ]
    marked = [index for index in numbered if headings[index].marked]
    ends = marked if 2 * len(marked) > len(numbered) else numbered
    if len(ends) > 1 and numbers_questions([headings[i].text for i in ends]):
        return [
            i for i in possible if ends[0] <= i <= ends[-1] and (i in numbered or holds_marks(i, 1))
        ]
    return [
        i
        for i, each in possible.items()
        if i in numbered or holds_marks(i, min(each.total or 1, HIGHEST_MARK))
    ]


def _letters(stack: Stack, index: int) -> bool:
    cells = [cell for cell in stack.sampled(index) if not marks.is_blank(cell)]
    return 2 * sum(len(cell) == 1 and cell.isalpha() for cell in cells) > len(cells)


def _names_a_test(stack: Stack, index: int, each: Heading) -> bool:
    """As grade8 or "Post test", over numbers that are not just 0 and 1."""
    says = any(map(_A_TEST.fullmatch, words_of(each.text))) and not each.is_total
    return says and len({c for c in stack.sampled(index) if marks.number(c) > 1}) > 1


def _times(headings: dict[int, Heading], questions: list[int]) -> dict[int, int]:
    """A column of times goes with the question of its number, or where numbers recur, in turn."""
    waiting = [index for index, each in headings.items() if each.is_time]
    times = {}
    for index in questions:
        own = next((i for i in waiting if headings[i].number == headings[index].number), None)
        if own is not None:
            times[index] = own
            waiting.remove(own)
    return times


def _student(stack: Stack, others: list[int], options: ReadOptions) -> tuple[list[int], int | None]:
    header = [
        name if i in others and stack.examples(i) else "" for i, name in enumerate(stack.header)
    ]
    if given := [index for name in options.names("student") for index in positions(name, header)]:
        return given, None

    def worded(index: int) -> bool:
        return any(np.isnan(marks.number(cell)) for cell in stack.examples(index))

    whole = sorted(named("whole", header), key=lambda index: not worded(index))
    parts = named("first", header)[:1] + named("last", header)[:1]
    ids = [
        i
        for i in named("id", header) + whole[1:]
        if len(set(stack.sampled(i))) > 1 or not stack.sample[1:]
    ]
    unnamed = [
        i for i in others if worded(i) and len(set(stack.sampled(i))) > 0.6 * len(stack.sampled(i))
    ]
    unnamed = [i for i in unnamed if i not in named("date", header)]
    name = parts if len(parts) == 2 else (whole or parts or ids or unnamed)[:1]
    return name, next((index for index in ids + whole if index not in name), None)


def _is_wide(
    stack: Stack, questions: dict[int, Heading], name: list[int], others: list[int]
) -> bool:
    """A log with several columns of 0 and 1 differs in that its students recur."""
    if len(questions) < 2:
        return False
    if numbers_questions([each.text for each in questions.values()]):
        return True
    names = list(zip(*map(stack.sampled, name), strict=True))
    once = len(set(names)) > 0.8 * len(names) if name else len(questions) > 2 * len(others)
    return once and len(questions) > 2


def _ask_if_scores(stack: Stack, others: list[int], headings: dict[int, Heading]) -> None:
    if tests := [stack.header[i] for i in others if _names_a_test(stack, i, headings[i])]:
        text = (
            f"{stack.name} has a row a student with {quoted(tests, 3)}, and looks like test "
            "scores, not a log. Should its questions be read as answers all the same?"
        )
        choices = {"Read it as a mark book": {"accept": ("mark-book",)}}
        raise Question(Doubt("mark book", text, choices, belongs="scores"))


def _refuse_transposed(stack: Stack) -> None:
    first = stack.sampled(0)
    labels = {cell for cell in first if heading(cell).marked}
    if stack.width < 4 or not len(labels) > 0.6 * len(first) > 1:
        return
    cells = [cell for row in stack.sample[:20] for cell in row[2:] if not marks.is_blank(cell)]
    if sum(marks.share(cell) >= 0 or marks.number(cell) <= 1 for cell in cells) > 0.8 * len(cells):
        raise InputError(
            f"{stack.name} has a row a question and a column a student. Turn it round, with a "
            "spreadsheet's Paste Special and Transpose."
        )
