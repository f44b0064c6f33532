"""A plan is kept, changed and given back."""

import json
from dataclasses import replace

import pytest

from frtkt_core import InputError, Question, ReadOptions, propose_plan, read_log
from frtkt_core.progress import silent
from frtkt_core.reading import Upload
from frtkt_core.reading.propose import book_marks
from frtkt_core.reading.read import read_and_propose
from frtkt_core.reading.vocabulary import references
from frtkt_core.report.sheet_view import Control, edits_of
from frtkt_core.saved import Setup, as_json, load_plan, load_setup, plan_json
from frtkt_core.workspace.files import Files
from tests.reading.test_plan_cases import PLANS, answered, files_of
from tests.support import as_likely, column, questions, read, uploads

BOOK = "Name,Q1,Q2,Q3,SEN\nAl,1,0,E,0\nBo,0,1,1,1\nTarget,1,0,0,\n"
LOG = "student,skill,correct,rt,guess\na,S,1,5,0\na,S,0,7,0\nb,S,late,6,1\n"


def proposal_of(files, options, join=()):
    try:
        return read_and_propose([files], options, silent, join)[1]
    except InputError as error:
        return error.proposal


def edited(files, *changes, options=None, join=(), table=None):
    """The options after each change in turn, as on the sheet. A column is given by its place."""
    options = options or ReadOptions()
    for decision, of, text in changes:
        shown = proposal_of(files, options, join).tables[table or files[0].name]
        if decision in ("column", "topic", "full_marks"):
            of = references(shown.plan.header)[of]
        options = options.edited(*edits_of(Control("", (decision, of), ""), text, shown))
    return options


def rows(log, *names):
    return ["".join(map(str, row)) for row in zip(*(column(log, n) for n in names), strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize("name", PLANS)
def test_a_saved_plan_gives_the_same_answers(name):
    (files, sides), options = files_of(name), answered(name)
    plan, answers = (
        propose_plan(files, options, join=sides),
        read_log(files, options, join=sides).answers,
    )
    settings = as_json(Setup(replace(options, plan=plan)).without_plan_names())
    for again in (
        load_plan(Upload("plan.json", plan_json(plan).encode())),
        load_setup(Upload("settings.json", settings.encode())).reading,
    ):
        assert read_log(files, again, join=sides).answers.equals(answers)


def test_a_saved_plan_holds_when_the_guessing_changes(monkeypatch):
    files = uploads(book=BOOK)
    plan, before = propose_plan(files), rows(read_log(files), "student", "correct")
    monkeypatch.setattr(book_marks, "RIGHT", ("e",))
    assert rows(read_log(files), "student", "correct") != before
    assert rows(read_log(files, ReadOptions(plan=plan)), "student", "correct") == before


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([], "Al1 Al0 Bo0 Bo1 Bo1 Target1 Target0 Target0"),
        ([("row", 4, "left_out")], "Al1 Al0 Bo0 Bo1 Bo1"),
        ([("row", 4, "left_out"), ("column", 1, "")], "Al0 Bo1 Bo1"),
        ([("row", 4, "left_out"), ("column", 4, "question")], "Al1 Al0 Al0 Bo0 Bo1 Bo1 Bo1"),
        ([("row", 4, "left_out"), ("value", "e", "0")], "Al1 Al0 Al0 Bo0 Bo1 Bo1"),
        ([("row", 4, "left_out"), ("full_marks", 2, "2")], "Al1 Al0 Bo0 Bo0 Bo1"),
        (
            [("row", 2, "left_out"), ("row", 4, "left_out"), ("row", 2, "student")],
            "Al1 Al0 Bo0 Bo1 Bo1",
        ),
        (
            [("column", 1, ""), ("column", 1, "question"), ("row", 4, "left_out")],
            "Al1 Al0 Bo0 Bo1 Bo1",
        ),
    ],
)
def test_a_mark_book_follows_each_change(edits, expected):
    files = uploads(book=BOOK)
    assert rows(read_log(files, edited(files, *edits)), "student", "correct") == expected.split()


@pytest.mark.parametrize(
    ("edits", "correct", "seconds"),
    [
        ([], [1, 0], [5, 7]),
        ([("value", "late", "0")], [1, 0, 0], [5, 7, 6]),
        ([("value", "1", "0"), ("value", "0", "1")], [0, 1], [5, 7]),
        ([("column", 4, "correct")], [0, 0, 1], [5, 7, 6]),
        ([("column", 3, "")], [1, 0], [None, None]),
        ([("time_unit", "", "min"), ("column", 4, "hints")], [1, 0], [300, 420]),
    ],
)
def test_a_log_follows_each_change(edits, correct, seconds):
    files = uploads(log=LOG)
    log = read_log(files, edited(files, *edits))
    assert (column(log, "correct"), column(log, "response_time")) == (correct, seconds)


def test_a_change_takes_the_place_of_an_earlier_option():
    files, options = uploads(book=BOOK), ReadOptions({"unused": "Q1"}, values={"E": "right"})
    options = edited(files, ("column", 1, "question"), options=options)
    assert rows(read_log(files, options), "student", "correct")[:3] == ["Al1", "Al0", "Al1"]


def test_a_change_to_one_quiz_leaves_another_as_it_was():
    files = uploads(a=BOOK, b=BOOK.replace("Al,1", "Al,0"))
    log = read_log(files, edited(files, ("column", 1, ""), ("topic", 2, "Area")))
    assert rows(log, "problem", "skill")[:3] == ["a Q2Area", "b Q1b", "b Q2b"]


def test_a_question_can_be_answered_on_the_sheet():
    files = uploads(log="kid,theme,ok\na,S,A\na,S,B\nb,S,B\n")
    edits = ("column", 0, "student"), ("column", 1, "skill"), ("column", 2, "correct")
    assert column(read_log(files, edited(files, *edits, ("value", "b", "1"))), "correct") == [
        0,
        1,
        1,
    ]


def test_a_change_keeps_an_answer_that_has_not_yet_been_used():
    files = uploads(log="kid,skill,correct,rt\na,S,1,5000\na,S,0,7000\n")
    options = edited(files, ("column", 0, "student"), options=ReadOptions(time_unit="ms"))
    assert column(read_log(files, options), "response_time") == [5, 7]


def test_the_shape_and_the_header_can_be_changed():
    files = uploads(book="Test,Al,Bo\nArea,1,0\nRatio,1,1\n")
    assert rows(read_log(files, edited(files, ("shape", "", "turned"))), "student", "correct") == [
        *("Al1", "Al1", "Bo0", "Bo1")
    ]
    files = uploads(book="Name,Q1,Q2\nChild,Area,Ratio\nAl,1,0\n")
    log = read_log(files, edited(files, ("header_row", "", "2")))
    assert column(log, "problem") == ["book Area", "book Ratio"]


def test_next_weeks_file_is_read_as_the_user_said_of_this_weeks():
    files = uploads(week1=BOOK)
    edits = ("row", 4, "left_out"), ("value", "e", "0"), ("topic", 1, "Area")
    plan = propose_plan(files, edited(files, *edits))
    later = uploads(week2="Name,Q1,Q2,Q3,SEN\nTarget,1,0,0,\nAl,0,E,1,0\nCy,1,1,0,1\n")
    later, proposal = Files(tuple(later)), proposal_of(later, ReadOptions())
    log = later.read_as(plan, proposal).read().log
    assert rows(log, "student", "skill", "correct")[:4] == [
        "AlArea0",
        "Alweek20",
        "Alweek21",
        "CyArea1",
    ]
    assert later.read_as(propose_plan(files), proposal) is None


def test_a_plan_with_a_question_leaves_it_open_until_it_is_edited():
    files = uploads(log="student,skill,correct,rt\na,S,1,5000\na,S,0,7000\n")
    content = json.loads(plan_json(propose_plan(files)))

    def given():
        return load_plan(Upload("plan.json", json.dumps(content).encode()))

    with pytest.raises(Question, match="What is its unit"):
        read_log(files, given())
    content["plan"]["tables"][0]["unit"] = "ms"
    assert column(read_log(files, given()), "response_time") == [5, 7]
    content["plan"]["tables"][0]["columns"][0]["roles"] = ["pupil"]
    with pytest.raises(InputError, match="is not a role"):
        given()


def test_a_plan_that_is_shared_names_no_child():
    files = uploads(Zoe=BOOK.replace("E,", "ask Zoe,") + "Zoe Lee,0,0,0,0\n")
    options = edited(files, ("row", 5, "left_out"))
    options = Files(tuple(files), options=options).read().options
    assert "Zoe" in as_json(Setup(options))
    assert "zoe" not in as_json(Setup(options).without_names(of_files=False)).lower()


def test_names_that_differ_in_accents_and_never_share_a_file_are_asked_about():
    files = uploads(a="Name,Q1,Q2\nZoë,1,0\nAl,1,1\nBo,0,0", b="Name,Q1,Q2\nZoe,1,0\nAl,0,1")
    log = as_likely(files)
    assert list(log.students) == ["Al", "Bo", "Zoë"]
    assert len(read("Name,Q1,Q2\nZoë,1,0\nZoe,1,1").students) == 2


def test_a_rows_number_names_a_student_only_within_its_file():
    files = uploads(a="ID,Q1,Q2\n1,1,0\n2,1,1\n3,0,0", b="ID,Q1,Q2\n1,0,0\n2,1,1\n3,0,1")
    assert len(read_log(files).students) == 6
    assert len(read_log(files, ReadOptions({"student": "ID"})).students) == 3


def test_marks_that_never_pass_1_are_asked_about():
    assert questions("Name,Q1 /5,Q2 /5\nAl,1,0\nBo,0,1\nCy,1,1")["shares"].likely is None


@pytest.mark.parametrize("header", ["Surname,First name,class", "Nazwisko,Imię,class"])
def test_a_side_tables_id_may_be_two_columns(header):
    files = uploads(book="Name,Q1,Q2\nAl Ash,1,0\nAl Fir,0,1")
    sides = uploads(roll=f"{header}\nAsh,Al,7A\nFir,Al,7B")
    edits = [("column", 1, "id_start"), ("column", 0, "id_end")] * ("Imię" in header)
    options = edited(files, *edits, join=sides, table="roll.csv")
    assert column(read_log(files, options, join=sides), "class") == ["7A", "7A", "7B", "7B"]


SMALL = "Name,Q1,Q2,Q3\nAl,1,0,E\nBo,0,1,1\nCy,1,1,0"
NO_CY = ("row", 4, "left_out")


@pytest.mark.parametrize(
    ("text", "edits", "expected"),
    [
        ("student,skill,correct\na,S,1\na,S,0\nb,S,late", [("value", "late", "1")], "a1 a0 b1"),
        ("student,skill,correct\na,S,1\na,S,2", [("value", "2", "1")], "a0 a1"),
        (
            SMALL,
            [NO_CY, ("encoding", "", "cp1252"), ("shape", "", "students")],
            "Al1 Al0 Bo0 Bo1 Bo1",
        ),
        (SMALL, [("column", 3, ""), ("column", 2, ""), NO_CY], "Al1 Bo0"),
        (
            "Name,Q1,Q2\nAl,1,0\n,1,1\nBo,0,0",
            [("row", 3, "student")],
            "Al1 Al0 Bo0 Bo0 x_31 x_31",
        ),
        (
            SMALL,
            [("full_marks", 1, "2"), ("column", 1, ""), ("column", 1, "question"), NO_CY],
            "Al0 Al0 Bo0 Bo1 Bo1",
        ),
    ],
)
def test_one_change_undoes_no_other(text, edits, expected):
    files = uploads(x=text)
    found = rows(read_log(files, edited(files, *edits)), "student", "correct")
    assert [each.replace(" ", "_") for each in found] == expected.split()


def test_named_questions_outlast_a_change_and_a_column_can_be_made_their_times():
    files = uploads(x="Name,Q1,a,Q2,b,Q3\nAl,1,7,0,9,1\nBo,0,8,1,6,1")
    edits = ("topic", 1, "Area"), ("column", 2, "time"), ("column", 4, "time")
    options = edited(files, *edits, options=ReadOptions(questions=("Q1", "Q2")))
    assert column(read_log(files, options), "response_time") == [7, 9, 8, 6]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table["columns"].pop(1), "The plan has 3 columns, where x.csv has 4"),
        (lambda table: table.update(encoding="ansi"), "is not an encoding"),
        (lambda table: table.update(rows=[{"number": 40, "role": "key"}]), "has no row 40"),
    ],
)
def test_a_slip_in_a_plan_is_refused(change, message):
    files = uploads(x=SMALL)
    content = json.loads(plan_json(propose_plan(files)))
    change(content["plan"]["tables"][0])
    with pytest.raises(InputError, match=message):
        read_log(files, load_plan(Upload("plan.json", json.dumps(content).encode())))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,Q1,Q2,,Name,Q1,Q2\nAl,1,0,,Di,0,1\nBo,0,0,,Ed,1,1", "other students in a second"),
        ("Name,Q1,Q2,Q3,Glasses\nAl,1,0,1,1\nBo,0,0,1,0", '"Glasses". It is not numbered'),
        ("Name,Q1,Q2\nAl,1,0\nBo,0,0\nCy,1,1\nNational,72%,41%", 'row 5, "National"'),
    ],
)
def test_what_may_not_be_the_classs_marks_is_not_taken_for_them(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
