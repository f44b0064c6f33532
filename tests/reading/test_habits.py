"""One class's marks, typed in the many ways that teachers do, always give the same log."""

import pytest

from frtkt_core import InputError
from frtkt_core.reading import vocabulary
from frtkt_core.reading.propose import book_rows, headings, sheet
from tests.support import questions, read

MARKS = {
    "Ada Elm": [2, 3, 1, 4],
    "Bo Fir": [0, 1, 1, 2],
    "Cy Oak": [1, 0, 0, 3],
    "Di Ash": [2, 2, 1, 0],
    "Ed Yew": [1, 3, 0, 1],
    "Flo Bay": [0, 2, 1, 4],
    "Gus Box": [2, 1, 0, 2],
    "Hal Lime": [1, 2, 1, 3],
}
FULL, TOPICS = [2, 3, 1, 4], ["Area", "Area", "Ratio", "Ratio"]
TOP = "Name,Q1,Q2,Q3,Q4\nTopic,Area,,Ratio,\nOut of,2,3,1,4\n"


def rows(form="{name},{marks}", children=slice(None)):
    lines = [
        form.format(name=name, marks=",".join(map(str, own)), total=sum(own), number=number)
        for number, (name, own) in enumerate(MARKS.items(), 1)
    ]
    return "\n".join(lines[children]) + "\n"


def across(*columns):
    """The children run along the top, to the right of these columns of labels."""
    children = [[name, *own] for name, own in MARKS.items()]
    return "\n".join(",".join(map(str, row)) for row in zip(*columns, *children, strict=True))


QUESTIONS = ["Question", "Q1", "Q2", "Q3", "Q4"]
BOOKS = {
    "a child away above the rest": TOP + "Zed Pine,abs,abs,abs,abs\n" + rows(),
    "a total headed by its full marks": TOP.replace("Q4", "Q4,/10")
    + rows("{name},{marks},{total}"),
    "numbered rows and a title": "Test 1\n,,Area,,Ratio,\n#,Name,1,2,3,4\n,Max,2,3,1,4\n"
    + rows("{number},{name},{marks}"),
    "topics after the totals": "Name,Q1 (2) - Area,Q2 (3) - Area,Q3 (1) - Ratio,Q4 (4) - Ratio\n"
    + rows(),
    "topics on a second line": 'Name,"1a /2\nArea","1b /3\nArea","2a /1\nRatio","2b /4\nRatio"\n'
    + rows(),
    "topics beside days": "Name,Area 1 Sep,Area 3 Sep,Ratio 5 Sep,Ratio 7 Sep\nOut of,2,3,1,4\n"
    + rows(),
    "another language": "Alumno,Area Ej. 1,Area Ej. 2,Ratio Ej. 3,Ratio Ej. 4\nSobre,2,3,1,4\n"
    + rows(),
    "full marks with a unit": "Name,Q1 (2M),Q2 (3M),Q3 (1分),Q4 (4分)\nTopic,Area,,Ratio,\n"
    + rows(),
    "full marks in words": TOP.replace("Out of,2,3,1,4", ",2 pts,3 pts,1 mark,out of 4") + rows(),
    "full marks in brackets": TOP.replace("Out of,2,3,1,4", ",[2],[3],(1),(4)") + rows(),
    "an id before the name": "Student ID,Name,Q1,Q2,Q3,Q4\n,Topic,Area,,Ratio,\n,Out of,2,3,1,4\n"
    + rows("S{number}0,{name},{marks}"),
    "a row of medians": TOP + rows() + "Median,1,2,1,2.5",
    "ditto marks": TOP.replace("Area,,Ratio,", 'Area,"""",Ratio,ditto') + rows(),
    "a row about the questions": TOP + "Kind,recall,apply,apply,explain\n" + rows(),
    "groups, each under the headings": TOP
    + rows(children=slice(4))
    + "\nGroup 2\n"
    + TOP
    + rows(children=slice(4, None)),
    "remarks on marks": TOP
    + rows().replace("Fir,0,1,", "Fir,0,1*,").replace(",4\n", ",4 (oral)\n"),
    "a sign that a note explains": TOP + rows().replace(",0", ",NR") + "\nNR = no try (0 marks)",
    "a key to grades at the side": "Name,Q1,Q2,Q3,Q4,,Grade,From\nTopic,Area,,Ratio,,,A,8\n"
    "Out of,2,3,1,4,,B,4\n" + rows().replace("\n", ",,C,1\n", 1),
    "a stray cell far to the right": TOP.replace("Q4", "Q4,,,") + rows().replace("\n", ",,,x\n", 1),
    "children across the top": across(["Topic", *TOPICS], QUESTIONS, ["Max", *FULL]),
    "children across, beside Name": across(
        ["Name", *QUESTIONS[1:]], ["Out of", *FULL], ["Topic", *TOPICS]
    ),
    "children across, above their ids": across(
        ["Name", *QUESTIONS[1:]], ["Out of", *FULL], ["Topic", *TOPICS]
    ).replace("\n", f"\nStudent ID,,,{','.join(map(str, range(1101, 1109)))}\n", 1),
    "children across, below their numbers": ",No.,,1,2,3,4,5,6,7,8\n"
    + across(["Name", *TOPICS], ["", *QUESTIONS[1:]], ["Max", *FULL]),
    "children across, with a note": across(["Topic", *TOPICS], QUESTIONS, ["Max", *FULL]).replace(
        ",0", ",NR"
    )
    + "\n\nNR = no try (0 marks)",
    "children across, under a title": "Test 1\n"
    + across(QUESTIONS, ["Out of", *FULL], ["Topic", *TOPICS]),
}


@pytest.mark.parametrize("habit", BOOKS)
def test_each_habit_gives_the_same_marks(habit):
    log = read(BOOKS[habit])
    assert log.answers[["student", "skill", "points", "max_points"]].to_numpy().tolist() == [
        [name, *each] for name, own in MARKS.items() for each in zip(TOPICS, own, FULL, strict=True)
    ]
    assert set(log.audit.absent) <= {"Zed Pine"}


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        (TOP + "Page,1,1,1,2\n" + rows(), "row log.csv:4"),
        (TOP + rows() + "Last year,1,2,1,2", "row log.csv:12"),
        (TOP + "Al,2,0,1,1\nBo,1,3,0,4\nTop mark,2,3,1,4\nBottom mark,1,0,0,1", "row log.csv:7"),
        (TOP + rows() + "Class High,2,3,1,4\nClass Low,0,0,0,0", "row log.csv:12"),
        (TOP + "Al,2,0,1,1\nBo,1,3,0,4\nCy,1,1,1,2\nTief,1,0,0,1\nHoch,2,3,1,4", "row log.csv:7"),
        ("Student,Area,Ratio,Angles\nNo. 1,1,0,1\nNo. 2,0,0,1\nNo. 3,1,1,1", "turned"),
        ("I can,Al,Bo,Cy,Di,Ed\nGo back,1,0,1,1,0\nAdd one,0,0,1,1,1\nAdd 2,1,1,1,0,1", "turned"),
        ("Word,Al,Bo,Cy,Di,Ed\nbecause,✓,✗,✓,✓,✗\nfriend,✗,✗,✓,✓,✓\nsaid,✓,✓,✓,✗,✓", "turned"),
        (TOP.replace("Q4", "Q4,Notes") + rows() + "Zed Pine,0,0,0,0,off sick", "row log.csv:12"),
        ("Name,Q1,Q2,Q3,Q4\n" + rows(), "row log.csv:2"),  # Ada may be the full marks
    ],
)
def test_a_row_that_may_or_may_not_be_a_child_is_left_to_the_teacher(text, topic):
    assert questions(text)[topic].likely is None


def test_a_topic_for_each_question_is_not_taken_for_a_row_of_children():
    topics = "Place Value,Number Facts,Long Division,Mixed Numbers"
    log = read(
        f"No.,Name,1,2,3,4\n,Topic,{topics}\n,Out of,2,3,1,4\n" + rows("{number},{name},{marks}")
    )
    assert list(log.students) == list(MARKS)


def test_a_child_called_max_is_not_the_maximum_of_a_sheet_of_ticks():
    ticks = "".join(f"{name},✓,{'✓' * (own[0] > 0)},\n" for name, own in MARKS.items())
    assert "Max Hart" in read(f"Name,Q1,Q2,Q3\n{ticks}Max Hart,✓,,✓", blanks="wrong").students


@pytest.mark.parametrize("last", ["Ivy Rowan", "Mark"])
def test_where_only_right_answers_are_marked_no_child_is_the_mean_or_the_full_marks(last):
    names = [name if " " in last else name.split()[0] for name in MARKS] + [last]
    ticks = [["1" * (place != number % 5) for place in range(5)] for number in range(9)]
    lines = [",".join([name, *own, "4"]) for name, own in zip(names, ticks, strict=True)]
    log = read("\n".join([",said,could,friend,people,island,Total", *lines]), blanks="wrong")
    assert (set(log.students), len(log), log.correct.sum()) == (set(names), 45, 36)


@pytest.mark.parametrize(
    "second",
    [TOP.replace("Area", "Angles"), TOP.replace("2,3,1,4", "5,3,1,4")],
)
def test_a_second_quiz_under_the_same_header_is_refused(second):
    with pytest.raises(InputError, match="row 13: this is a second header"):
        read(TOP + rows() + "\n" + second + rows())


def test_a_column_with_no_full_marks_can_be_left_out_in_answer():
    text = "Name,Area /2,Ratio /3,Sums /1,Time /4,Merits\n" + rows(
        "{name},{marks},{number}"
    ).replace(",1\n", ",9\n")
    choice = questions(text)["totals"].choices['None: leave out "Merits"']
    assert len(read(text, **choice).skills) == 4


def test_a_grade_that_follows_the_total_is_no_question_though_it_has_full_marks():
    marks = [(a, b, c) for a in range(3) for b in range(2) for c in (0, 3)]
    lines = [f"S{n},{a},{b},{c},{1 + 1.5 * (a + b + c)}" for n, (a, b, c) in enumerate(marks)]
    log = read("\n".join(["Name,Q1,Q2,Q3,Cijfer", "Max,2,1,3,10", *lines]))
    assert log.answers["max_points"].sum() == 6 * len(marks)


def test_children_above_a_list_of_words_are_not_taken_for_questions():
    words = [
        f"{word},{','.join('10110101'[n:] + '1' * n)}"
        for n, word in enumerate(["said", "could", "friend"])
    ]
    assert "turned" in questions("\n".join([f"Word,{','.join(MARKS)}", *words]))


def test_a_counting_id_names_the_children_sooner_than_a_remark_does():
    log = read("Student ID,Q1,Q2,Remark\n1,1,0,neat work\n2,0,0,see me\n3,1,1,well done\n")
    assert list(log.students) == ["1", "2", "3"]


def test_nobody_need_have_full_marks():
    book = "Name,A /30,B /30,C /21,D /18\n" + rows()
    assert len(read(book)) == 32


def test_two_children_of_one_name_can_be_two_students():
    text = TOP + rows() + "Bo Fir,2,2,1,1\n"
    (two, _) = questions(text)["names"].choices.values()
    assert {"Bo Fir (1)", "Bo Fir (2)"} < set(read(text, **two).students)


def test_no_childs_name_stays_in_a_cache_once_the_file_is_read():
    read(TOP + rows())
    for function in (sheet._looks, headings.heading, headings.is_wordy, vocabulary.only_says):
        assert function.cache_info().currsize == 0
    misses = vocabulary.says.cache_info().misses
    vocabulary.says("Ada Elm", "topics", "key", "date", *book_rows._STATISTICS)
    assert vocabulary.says.cache_info().misses == misses + 1


TABLES = """Times tables (each out of 12)
Name,x2,x5,x10,x3
Red table,,,,
Al,8,7,3,1
Bo,11,10,8,0
Blue table,,,,
Cy,5,1,9,7
Di,,,,
Ed,3,4,11,0"""


def test_a_titles_full_marks_are_offered_though_nobody_has_them():
    (label, choice), *_ = questions(TABLES)["totals"].choices.items()
    assert label == "12 for every question"
    assert set(read(TABLES, **choice).answers["max_points"]) == {12}


def test_a_groups_heading_is_no_absent_child_and_times_tables_are_one_sitting():
    log = read(TABLES, correct_value="12")
    assert list(log.audit.absent) == ["Di"]
    assert log.answers["sitting"].nunique(dropna=False) == 1
    weeks = read(TABLES.replace("x2,x5,x10,x3", "W1,W2,W3,W4"), correct_value="12")
    assert weeks.answers["sitting"].nunique() == 4
