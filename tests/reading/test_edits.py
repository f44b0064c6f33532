"""Whatever is changed on the sheet can be taken back, and a plan needs only its files."""

from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from frtkt_core import InputError, ReadOptions, propose_plan, read_log
from frtkt_core.reading import Upload
from frtkt_core.reading.edits import Edit
from frtkt_core.report.sheet_view import edits_of, sheet_view
from frtkt_core.saved import load_plan, plan_json
from frtkt_core.workspace.files import Files
from tests.reading.test_habits import BOOKS, MARKS
from tests.reading.test_plans import BOOK, LOG, proposal_of
from tests.support import column, uploads
from tests.workspace.desk import Desk

TIMED = 'student,skill,correct,rt,date\na,S,0.5,"1,250",03/04/26\na,S,1,"2,500",04/03/26\nb,S,0,7,'
WHOLE_LOG = {"decimal": "comma", "day_first": False, "credit_threshold": 0.5}
NAMES = "First name,Last name,skill,correct\nAda,Elm,S,1\nAda,Fir,S,0\nBo,Elm,S,1"
TEXTS = st.sampled_from([BOOK, LOG, NAMES, *BOOKS.values()])


def shown(files, options):
    return proposal_of(files, options).tables[files[0].name]


def controls_of(table):
    return sheet_view(table, range(len(table.plan.columns)), {}).controls


def change(data, files, options):
    """Any control of the sheet, and the options once it is given any value."""
    table = shown(files, options)
    control = data.draw(st.sampled_from(controls_of(table)))
    text = data.draw(st.sampled_from([*dict(control.options)] or ["1", "2", "3"]))
    return control, options.edited(*edits_of(control, text, table))


def answers(files, options):
    with suppress(InputError):
        return read_log(files, options).answers.to_csv()


@settings(max_examples=30)
@given(TEXTS, st.data())
def test_a_control_that_is_set_back_restores_the_plan(text, data):
    files = uploads(book=text)
    table = shown(files, ReadOptions())
    control, options = change(data, files, ReadOptions())
    assume(control.value is not None and proposal_of(files, options).tables)
    options = options.edited(*edits_of(control, control.value, shown(files, options)))
    assert decisions(shown(files, options).plan) == decisions(table.plan)
    assert answers(files, options) == answers(files, ReadOptions())


def decisions(plan):
    """What a plan decides, without who decided it or why."""
    columns = [(each.header, each.roles) for each in plan.columns]
    questions = [(each.topic, each.full_marks) for each in plan.questions.values()]
    usual = {
        each.number: "student" if each.number > plan.header_row else "left_out"
        for each in plan.rows
    }
    rows = [(each.number, each.role) for each in plan.rows if each.role != usual[each.number]]
    credits = {text: credit for text, credit in plan.credits.items() if credit is not None}
    return plan.shape, plan.turned, plan.header_row, plan.unit, columns, questions, rows, credits


@settings(max_examples=15)
@given(TEXTS, st.data())
def test_dropping_the_latest_edits_gives_exactly_the_plan_from_before(text, data):
    work = Desk().open(Files(tuple(uploads(book=text))))
    before = work.data.proposal.plan
    _, options = change(data, work.work.files.sources, ReadOptions())
    assume(answers(work.work.files.sources, options))
    assert (
        work.change(replace(work.work.files, options=options)).undo().data.proposal.plan == before
    )


@settings(max_examples=30)
@given(TEXTS, st.integers(0, 3), st.data())
def test_a_plan_alone_gives_the_same_log(text, count, data):
    files, options = uploads(book=text), ReadOptions()
    for _ in range(count):
        _, options = change(data, files, options)
        assume(proposal_of(files, options).tables)
    assume(expected := answers(files, options))
    assert answers(files, saved_plan(files, options)) == expected


def saved_plan(files, options):
    return load_plan(Upload("plan.json", plan_json(propose_plan(files, options)).encode()))


def test_a_plan_holds_the_decimal_mark_the_order_of_dates_and_the_threshold():
    files = uploads(log=TIMED)
    log = read_log(files, saved_plan(files, ReadOptions(**WHOLE_LOG)))
    assert log.answers[["correct", "response_time"]].to_numpy().tolist() == [
        [1, 1.25],
        [1, 2.5],
        [0, 7],
    ]


def test_leaving_a_question_out_moves_no_others_topic():
    files = uploads(book=BOOKS["numbered rows and a title"])
    log = read_log(files, ReadOptions({"unused": "3"}))
    assert column(log, "skill")[:3] == ["Area", "Area", "Ratio"]


def test_a_logs_first_and_last_names_are_its_student_unless_one_is_named_as_that():
    files = uploads(log=NAMES)
    assert column(read_log(files), "student") == ["Ada Elm", "Ada Fir", "Bo Elm"]
    assert column(read_log(files, columns={"student": "First name"}), "student") == [
        "Ada",
        "Ada",
        "Bo",
    ]
    for options in (ReadOptions(), ReadOptions({"student": "First name"})):
        assert answers(files, saved_plan(files, options)) == answers(files, options)


@pytest.mark.parametrize(
    ("habit", "label", "text"),
    [
        ("children across, above their ids", "Row 2", "full_marks"),
        ("children across, with a note", "Role of (column 6)", "question"),
        ("children across, beside Name", "Role of Name", "question"),
    ],
)
def test_an_edit_to_a_turned_book_is_not_taken_for_the_file_as_it_was_typed(habit, label, text):
    files = uploads(book=BOOKS[habit])
    table = shown(files, ReadOptions())
    control = next(each for each in controls_of(table) if each.label == label)
    plan = shown(files, ReadOptions().edited(*edits_of(control, text, table))).plan
    assert plan.turned
    assert plan.header[:1] == ["Name"]
    assert [name for name in plan.header if name.startswith("Q")] == ["Q1", "Q2", "Q3", "Q4"]


@pytest.mark.parametrize("habit", [habit for habit in BOOKS if "across" in habit])
def test_a_topic_typed_for_a_turned_book_outlasts_a_correction_to_its_file(habit):
    files, text = uploads(book=BOOKS[habit]), BOOKS[habit].replace("Hal Lime", "Hal Line")
    table = shown(files, ReadOptions())
    control = next(each for each in controls_of(table) if each.label == "Topic of Q2")
    plan = saved_plan(files, ReadOptions().edited(*edits_of(control, "Volume", table)))
    assert column(read_log(uploads(book=text), plan), "skill")[:3] == ["Area", "Volume", "Ratio"]


def test_a_turned_book_keeps_its_names_when_its_title_is_made_the_header():
    files = uploads(book=BOOKS["children across, under a title"].replace("\n", "," * 10 + "\n", 1))
    options = ReadOptions().edited(Edit("header_row", 1, table="book.csv"))
    assert list(read_log(files, options).students) == list(MARKS)
