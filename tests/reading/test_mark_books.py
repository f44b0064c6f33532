"""A row a child and a column a question, as teachers lay it out."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from frtkt_core import InputError, Question, ReadOptions, read_log
from frtkt_core.log.export import csv_download
from frtkt_core.report.blank_book import blank_mark_book
from frtkt_core.report.excluded import excluded_rows
from frtkt_core.report.reading import size_sentence
from tests.reading.test_formats import workbook
from tests.support import CASES, as_guessed, as_likely, column, questions, read, uploads

ANSWERS = [
    ("Al", "Area", 1),
    ("Al", "Area", 0),
    ("Al", "Ratio", 1),
    ("Bo", "Area", 0),
    ("Bo", "Area", 1),
    ("Bo", "Ratio", 0),
]
HEADER = "Name,Area Q1,Area Q2,Ratio Q1"
BOOKS = {
    "topics in the headers": f"{HEADER}\nAl,1,0,1\nBo,0,1,0",
    "topics after the numbers": "Pupil,Q1 Area,Q2: Area,Q3 (Ratio)\nAl,1,0,1\nBo,0,1,0",
    "only topics": "Name,Area,Area,Ratio\nAl,1,0,1\nBo,0,1,0",
    "topics above": "Year 5\n,Area,,Ratio\nName,1,2,3\nAl,1,0,1\nBo,0,1,0",
    "topics below": "Name,Q1,Q2,Q3\nTopic,Area,Area,Ratio\nAl,1,0,1\nBo,0,1,0",
    "topics below, in another language": "Name,Q1,Q2,Q3\nThema,Area,,Ratio\nAl,1,0,1\nBo,0,1,0",
    "no header for the names": f"{HEADER.removeprefix('Name')}\nAl,Y,N,Y\nBo,n,y,n",
    "ticks": f"{HEADER}\nAl,✔️,x,✓\nBo,✗,✅,X",
    "totals in the headers": "Name,Area Q1 /2,Area Q2 (3),Ratio Q1 [4 marks]\nAl,2,1,4\nBo,0,3,3",
    "a row of totals": f"{HEADER}\nOut of,2,3,4\nAl,2,1,4\nBo,0,3,3",
    "a row of totals called Max": f"{HEADER}\nAl,2,1,4\nBo,0,3,3\nMax,2,3,4",
    "totals above": f"Max marks:,2,3,4\n{HEADER}\nAl,2,1,4\nBo,0,3,3",
    "fractions": f"{HEADER}\nAl,2/2,1/3,100%\nBo,0/2,3/3,75%",
    "decimal commas": "Name;Area Q1 /1,5;Area Q2 /1;Ratio Q1 /1\nAl;1,5;0,5;1\nBo;1;1;0",
    "a key": f"{HEADER}\nKey,A,C,B\nAl,a,B,B\nBo,D,C,A",
    "other columns": "No,Name,Gender,SEN,Area Q1,Area Q2,Area total,Ratio Q1,%,Comment\n"
    "1,Al,F,Y,1,0,1,1,67,Good\n2,Bo,M,N,0,1,1,0,33,",
    "sums below": f"{HEADER}\nAl,1,0,1\nBo,0,1,0\n\nTotal,1,1,1\n% correct,50,50,50\n,0.5,0.5,0.5",
    "means in another language": f"{HEADER}\nAl,1,0,1\nBo,0,1,0\nDurchschnitt,0.5,0.5,0.5",
    "absent, and not yet marked": f"{HEADER},Ratio Q2\nAl,1,0,1,\nCy,abs,abs,abs,\nBo,0,1,0,",
    "a code for no answer": f"{HEADER}\nAl,1,0,1\nCy,9,99,-9\nBo,0,1,0",
    "a repeated header": f"{HEADER}\nAl,1,0,1\n{HEADER}\nBo,0,1,0",
    "a row a topic, with its total": "Name,Topic,Q1,Q2,Correct\nAl,Area,1,0,1\nAl,Ratio,1,,1\n"
    "Bo,Area,0,1,1\nBo,Ratio,0,,0\nTotal,,2,1,3",
    "a row a quiz": "Name,Quiz,Q1,Q2\nAl,Area,1,0\nAl,Ratio,1,\nBo,Area,0,1\nBo,Ratio,0,",
    "a title with labels": "Teacher:,Lee,Class:,7B\n,Area,,Ratio\n"
    ",AO1,AO2,AO1\nName,Q1,Q2,Q3\nAl,1,0,1\nBo,0,1,0",
    "topics below, with no label": "Name,Q1,Q2,Q3\n,Area,Area,Ratio\nAl,1,0,1\nBo,0,1,0",
    "a legend above": f"Key:,1 = right,0 = wrong,blank = absent\n{HEADER}\nAl,1,0,1\nBo,0,1,0",
    "a legend below": f"{HEADER}\nAl,1,0,1\nBo,0,1,0\n\nKey\n1,right\n0,wrong",
    "statistics below": f"{HEADER}\nAl,1,0,1\nBo,0,1,0\nÉcart,0.71,0.71,0.71\nMin,0,0,0\nMax,1,1,1",
    "totals with a slash": f"{HEADER}\n,/2,/3,/4\nAl,2,1,4\nBo,0,3,3",
    "more statistics": f"{HEADER}\nCalculator?,Y,N,N\nAl,1,0,1\nBo,0,1,0\n"
    "Highest,1,1,1\nWrong,1,1,1",
    "Question in the corner": "Question,Q1,Q2,Q3\nTopic,Area,,Ratio\nMax,2,3,4\nName\n"
    "Al,2,1,4\nBo,0,3,3",
    "a key above, with no label": f",A,C,B\n{HEADER}\nAl,A,B,B\nBo,D,C,A",
    "C and X": f"{HEADER}\nAl,C,X,C\nBo,X,C,X",
    "plus and minus": f"{HEADER}\nAl,+,-,+\nBo,-,+,-",
    "a stroke and a cross": f"{HEADER}\nAl,/,x,/\nBo,x,/,x",
    "other ways to write a number": f"{HEADER}\nAl,1.0e0,０,１\nBo,0.0,1.00,0",
    "a key of numbers": f"{HEADER}\nAnswer,0.5,3,1/2\nAl,.50,2,1/2\nBo,5,3.0,1/3",
    "a row a topic": "Name,Topic,Q1,Q2\nAl,Area,1,0\nAl,Ratio,1,\nBo,Area,0,1\nBo,Ratio,0,",
}


def answers(log):
    return list(zip(*(column(log, name) for name in ("student", "skill", "correct")), strict=True))


@pytest.mark.parametrize("way", BOOKS)
def test_it_reads_the_same(way):
    assert answers(read(BOOKS[way])) == ANSWERS
    rows = list(csv.reader(io.StringIO(BOOKS[way]), delimiter=";" if ";" in BOOKS[way] else ","))
    assert answers(read(workbook(Marks=rows), "book.xlsx")) == ANSWERS


@given(
    st.lists(
        st.lists(st.none() | st.tuples(st.booleans(), st.integers(1, 500)), min_size=4, max_size=4),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from([("0", "1"), ("✗", "✓"), ("No", "Yes"), ("1/2", "2/2")]),
    st.sampled_from(["csv", "xlsx", "frame"]),
)
def test_a_log_written_wide_reads_back_as_the_same_answers(cells, marks, form):
    problems = ["Area Q1", "Area Q2", "Telling the time Q3", "Telling the time Q4"]
    long = pd.DataFrame(
        [
            (f"s{student}", problem.rpartition(" ")[0], problem, int(cell[0]), cell[1] + at / 4)
            for student, row in enumerate(cells)
            for at, (problem, cell) in enumerate(zip(problems, row, strict=True))
            if cell
        ],
        columns=["student", "skill", "problem", "correct", "response_time"],
    )
    assume(len(long))
    marked = long.assign(correct=long["correct"].map(dict(enumerate(marks))))
    wide, times = (
        marked.pivot(index="student", columns="problem", values=name).reindex(columns=problems)
        for name in ("correct", "response_time")
    )
    wide = wide.join(times.set_axis([f"RT_{n}" for n in range(1, 5)], axis=1)).reset_index()
    file = io.BytesIO()
    wide.to_excel(file, index=False) if form == "xlsx" else wide.to_csv(file, index=False)
    log = read_log(
        wide if form == "frame" else io.BytesIO(file.getvalue()),
        ReadOptions(blanks="skip", time_unit="s"),
    )
    assert log.answers[list(long)].to_numpy().tolist() == long.to_numpy().tolist()


def test_a_child_whose_fractions_happen_to_be_the_others_sum_is_a_child():
    log = read("Name,Q1,Q2\nAl,1/2,1/2\nBo,1/2,1/2\nCy,2/2,2/2")
    assert list(log.students) == ["Al", "Bo", "Cy"]


def test_a_bad_cell_is_named_by_its_row_and_column():
    (file,) = uploads(book=f"{HEADER}\nOut of,2,2,2\nAl,2,7,1\nBo,0,2,?")
    options = ReadOptions(accept="bad-marks")
    assert 'row 3, column "Area Q2": 7 is above' in questions(file.data)["marks"].text
    log = read_log(file, options)
    assert log.audit.exclusions()["examples"].iloc[-1] == '3 "Area Q2", 4 "Ratio Q1"'
    rows = excluded_rows(log.audit, file, options)[["source_row", "source_column", "(cell)"]]
    assert rows.to_numpy().tolist()[-2:] == [[3, "Area Q2", "7"], [4, "Ratio Q1", "?"]]
    assert size_sentence(log).startswith("4 answers by")


@pytest.mark.parametrize("name", ["Max", "Min", "Mark"])
def test_a_child_whose_name_could_head_a_row_is_a_child(name):
    assert list(read(f"{HEADER}\n{name},1,1,1\nBo,0,1,0").students) == ["Bo", name]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("12/01/2026,19/01/2026,26/01/2026", "1,0,1"),
        ("7 x 8,12 / 4,1/2 + 1/4", "1,0,1"),
        ("Number bonds,Percentages,Mean", "1,0,1"),
        ("Shape 1,Shape 2,Time 1", "1,0,1"),
        ("Q1(1),Q1(2),Q2", "1,0,1"),
        ("Q1,Q2,Challenge /4", "1,0,4"),
        ("KS2,1,2,3", "4,1,0,1"),
        ("Q1a,Q1b,Q1 total,Q2ci", "1,0,1,1"),
        ("Q1,Q1_hint,Q2,Q2_hint,Q3,Q3_hint", "1,0,0,1,1,1"),
        ("Note/3,F 1 /1,F 2 /1,F 3 /1", "2,1,0,1"),
        ("i1_resp,i1_correct,i2_resp,i2_correct,i3_resp,i3_correct", "A,1,B,0,C,1"),
        ("Odd?,Points - Odd?,Even?,Points - Even?,Prime?,Points - Prime?", "No,1,Yes,0,No,1"),
        (
            "Odd?,Odd? [Score],Even?,Even? [Score],Big?,Big? [Score]",
            "No,1.00 / 1,Yes,0 / 1,No,2 / 2",
        ),
    ],
)
def test_which_columns_are_questions(header, row):
    log = read(f"Name,{header}\nAl,{row}\nBo,{row}\n")
    assert (column(log, "correct"), log.timed.any()) == ([1, 0, 1] * 2, False)


def test_a_row_below_the_totals_is_asked_about_and_those_left_out_are_named():
    text = f"{HEADER}\nAl,1,0,1\nBo,0,1,0\nTotal,1,1,1\nRevisit,1,0,0"
    assert questions(text)["row log.csv:5"].likely is None
    log = read(text, accept="notes-below")
    assert answers(log) == ANSWERS
    assert log.audit.private_notes == (
        'These rows were not taken for students: "Total", "Revisit".',
    )
    assert len(read(text, accept="students-below").students) == 3


def test_a_grade_in_another_language_is_no_question():
    log = read("Nom,Q1,Q2,Note /20\nAl,1,0,10\nBo,1,1,20\nCy,0,0,0")
    assert log.audit.unused_columns == ["Note /20"]


def test_topics_that_occur_once():
    assert list(read("Name,Q1 Area,Q2 (Long division)\nAl,1,0").skills) == ["Area", "Long division"]


def test_a_row_of_totals_makes_questions_of_plain_headers():
    assert column(read("Name,Area,Time,Money\nOut of,2,5,4\nAl,2,5,3"), "correct") == [1, 1, 0]


def test_the_questions_can_be_named():
    log = read("Name,Q1,Q2,Bonus,Extra 1\nAl,1,0,1,1\n", questions=("Q*", "Bonus"))
    assert (len(log), log.audit.unused_columns) == (3, ["Extra 1"])


@pytest.mark.parametrize("text", ["Name,Odd?,Even?\nAl,Yes,No\n", "Name,Q1,Q2\nAl,T,F\n"])
def test_responses_that_look_like_results_are_asked_about(text):
    assert "add a row named Key" in questions(text)["mark book"].text


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("Subject,Candidate No,Q1,Q2\nMaths,101,1,0\nMaths,102,0,1", ["101", "102"]),
        ("Name,Surname,Q1,Q2\nAl,Ash,1,0\nAl,Fir,0,1", ["Al Ash", "Al Fir"]),
        ("Legal Forename,Legal Surname,Q1,Q2\nAl,Ash,1,0\nBo,Mean,0,1", ["Al Ash", "Bo Mean"]),
        ("Name,Q1,Q2\nOut of,2,2\nMax,2,2\nAl,0,2\nSum,2,0\nBo,2,0", ["Al", "Bo", "Max", "Sum"]),
        ("Name,Class,Q1,Q2\nAl,7A,1,0\nAl,7B,0,1", ["Al (7A)", "Al (7B)"]),
    ],
)
def test_who_the_students_are(text, students):
    assert list(read(text).students) == students


def test_a_count_of_the_rows_does_not_split_a_child():
    files = uploads(a="ID,Name,Q1,Q2\n1,Al,1,0\n2,Bo,0,1", b="ID,Name,Q1,Q2\n1,Bo,1,0\n2,Al,0,1")
    assert list(read_log(files).students) == ["Al", "Bo"]


def test_a_data_frame_may_have_its_students_as_its_index():
    frame = pd.DataFrame({"Q1": [1, 0], "Q2": [0, 1]}, index=["Al", "Bo"])
    assert list(read_log(frame).students) == ["Al", "Bo"]


def test_marks_with_no_total_are_asked_about():
    text = f"{HEADER}\nAl,2,1,4\nBo,0,3,3"
    assert questions(text)["totals"].likely is None
    assert answers(as_guessed(uploads(book=text))) == ANSWERS
    assert column(read(text, correct_value="4"), "correct") == [0, 0, 1, 0, 0, 0]


def test_a_book_of_only_ticks_asks_what_a_blank_is():
    text = f"{HEADER}\nAl,✓,,✓\nBo,,✓,\nCy,,,"
    assert answers(as_likely(uploads(book=text))) == ANSWERS
    assert len(read(text, blanks="skip")) == 3
    assert answers(as_likely(uploads(book=text.replace("✓", "x")))) == ANSWERS
    assert answers(read(f"{HEADER}\nAl,,x,\nBo,x,,x", blanks="right")) == ANSWERS


def test_two_children_of_one_name_are_not_made_one():
    assert "rows 2 and 3" in questions(f"{HEADER}\nAl,1,0,1\nAl,0,1,0")["names"].text
    log = read(f"ID,{HEADER}\n7,Al,1,0,1\n8,Al,0,1,0\n9,Bo,0,1,0")
    assert list(log.students) == ["Al (7)", "Al (8)", "Bo"]


def test_several_quizzes_are_in_order_of_date_and_each_is_a_skill():
    text = (CASES / "shapes" / "moodle.csv").read_text()
    files = uploads(Ratios=text.replace("3 May", "9 May"), Area=text)
    log = read_log(files)
    assert column(log, "problem")[:4] == ["Area Q. 1", "Area Q. 2", "Ratios Q. 1", "Ratios Q. 2"]
    log = read_log(files, ReadOptions(topics={"Area Q. 2": "Perimeter"}))
    assert column(log, "skill")[:4] == ["Area", "Perimeter", "Ratios", "Ratios"]


def test_a_row_of_dates_orders_the_questions():
    log = read(f"Date,2026-03-09,,2026-03-02\n{HEADER}\nAl,1,0,1")
    assert column(log, "problem") == ["Ratio Q1", "Area Q1", "Area Q2"]


def test_a_matrix_with_no_names_has_a_student_a_row():
    assert read("Q1,Q2,Q3\n1,0,1\n1,0,1\n").summary()["students"] == 2


def test_a_log_with_several_columns_of_0_and_1_is_not_a_mark_book():
    text = "kid,theme,success,review,help\n" + "a,S,1,0,0\na,S,0,1,0\nb,S,1,1,1\n" * 2
    assert questions(text)["correct"].likely == "success"
    text = "student,skill,acc,hint1,hint2,hint3\n" + "a,S,1,0,0,0\na,S,0,1,1,0\n"
    assert questions(text)["correct"].likely == "acc"


def test_scores_with_their_items_are_not_taken_for_a_mark_book_unasked():
    text = "student,grade8,item_1,item_2\na,41,1,0\nb,30,0,0\n"
    assert questions(text)["mark book"].belongs == "scores"
    assert len(read(text, accept="mark-book")) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}\nAl,A,B,C\nBo,D,B,A", "add a row named Key"),
        (
            f"{HEADER}\nAl,1,0,1\nName,Sums Q1,Sums Q2,Sums Q3\nAl,0,1,0",
            "row 3: this is a second header",
        ),
        (csv_download(blank_mark_book()), "has questions but no marks"),
    ],
    ids=["responses", "two quizzes", "blank"],
)
def test_what_cannot_be_read_is_told_its_shape(text, message):
    with pytest.raises(InputError, match=message) as refused:
        read(text)
    assert not isinstance(refused.value, Question)


@pytest.mark.parametrize(
    "text",
    [
        "Question,Al,Bo,Cy\nQ1,1,0,1\nQ2,0,0,1",
        "Topic,Al,Bo,Cy\nArea,1,0,1\nRatio,0,0,1",
        "Al,1,0\nBo,0,0\nCy,1,1",
    ],
)
def test_a_book_may_be_turned_or_have_no_header(text):
    found = [(student, correct) for student, _, correct in answers(read(text))]
    assert found == [("Al", 1), ("Al", 0), ("Bo", 0), ("Bo", 0), ("Cy", 1), ("Cy", 1)]


def test_a_column_that_may_be_about_the_child_is_asked_about():
    files = uploads(book="Name,Area,Ratio,Homework done\nAl,1,0,1\nBo,0,0,1")
    assert column(as_likely(files), "correct") == [1, 0, 0, 0]


def test_the_blank_mark_book_reads_once_it_is_filled_in():
    text = csv_download(blank_mark_book(3)).decode().replace('"Topic",,,', "Topic,Area,,Ratio")
    assert answers(read(text + "Al,1,0,1\nBo,0,1,0\n")) == ANSWERS


FORM = (
    "Timestamp,Email Address,Score,Your name,Which part holds DNA?,Name the unit in which force "
    "is measured\n2026-11-12 09:10:03,al@school.example,2 / 2,Al,Nucleus,Newton\n2026-11-12 "
    "09:11:03,bo@school.example,1 / 2,Bo,Wall,Newton\n"
)


def test_a_forms_sheet_of_responses_asks_for_a_key_and_names_children_by_their_names():
    assert "add a row named Key" in questions(FORM)["mark book"].text
    log = read(f"{FORM},,,Key,nucleus,newton\n")
    assert answers(log) == [("Al", "log", 1), ("Al", "log", 1), ("Bo", "log", 0), ("Bo", "log", 1)]


@pytest.mark.parametrize(
    "rows",
    [
        "Answers,yes,no\nAl,yes,no\nBo,no,no",
        "Maximum,2,2\nAl,2,2\nBo,0,2",
        "Al,2,2\nBo,0,2\nMax,2,2",
    ],
)
def test_questions_that_are_written_out_are_not_asked_about_if_a_row_says_what_is_right(rows):
    assert read(f"Name,Is 7 odd?,Is 8 odd?\n{rows}").correct.tolist() == [1, 1, 0, 1]


def test_a_question_with_no_responses_puts_no_names_among_the_others():
    log = read_log(CASES / "plans" / "canvas-picture-choices.csv")
    assert log.answers["response"].notna().any()
    assert set(log.answers["response"].cat.categories).isdisjoint(log.students)
