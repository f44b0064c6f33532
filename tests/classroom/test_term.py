"""A teacher's third week: corrections, respellings, retests, blanks, classes and stray dates."""

import io
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frtkt_core import Classroom, InputError, Question, ReadOptions, fit_model, read_log
from frtkt_core.classroom import Aliases, TrackRecord, action_lists, progress_lists, wording
from frtkt_core.classroom.slips import slips
from frtkt_core.reading import Upload
from frtkt_core.report.class_sheet import grid_html, sheet_html
from frtkt_core.report.reading import results_sentence
from frtkt_core.workspace.files import Files
from tests.classroom.test_marks import room_of
from tests.support import CASES, as_likely, questions, read, simulated, uploads, with_breaks

HERE = CASES / "term"
WEEKS = [HERE / f"week{n}.csv" for n in (1, 2, 3)]
ROOM = room_of(read_log(WEEKS))
NAMES = ["Ada Alder", "Bo Heath", "Cal Oak", "Dee Birch", "Eli Isle", "Fay Pine"]


def listed(room, title):
    rows = {each.title: each.rows for each in (*progress_lists(room), *action_lists(room))}[title]
    return rows.set_index(rows.columns[0])


def cell(room, student, skill, *columns):
    own = room.cells[(room.cells["student"] == student) & (room.cells["skill"] == skill)]
    return own[list(columns)].iloc[0].tolist()


def shares(room, skill):
    return (100 * room.term.query("skill == @skill")["share"]).round().tolist()


def test_progress_is_against_the_sitting_before():
    assert (len(read_log(WEEKS)), len(ROOM.students)) == (710, 25)
    assert shares(ROOM, "Fractions") == [33, 68, 58]
    assert (100 * ROOM.progress_by_skill.loc["Fractions", ["before", "now"]]).map(
        round
    ).tolist() == [68, 58]
    assert ("Fractions", 8, 8, 2, 8) in listed(ROOM, "Who fell").loc["Jo Dale", "changes"]
    assert cell(ROOM, "Gus Cedar", "Fractions", "before", "now", "change") == [1, 1, "steady"]
    assert "Fractions" not in dict(slips(ROOM)["Gus Cedar"]).get("You have improved at", "")
    assert ("Fractions", 2, 8, 1, 8) in listed(ROOM, "Who is still low").loc["Yas Birch", "changes"]
    own = ROOM.term_of("Jo Dale").query("skill == 'Fractions'")
    assert own[["sitting", "right"]].to_numpy().tolist() == [
        ["week1", 0],
        ["week2", 8],
        ["week3", 2],
    ]


def test_any_two_sittings_can_be_compared():
    room = ROOM.between("week3", "week1")
    assert cell(room, "Gus Cedar", "Fractions", "before", "now", "change") == [0, 1, "rose"]
    assert 'Before is "week1", and now is "week3".' in wording.finding(room)[1]
    assert room.mastery.equals(ROOM.mastery)
    with pytest.raises(InputError, match='Choose from "week1", "week2", "week3"'):
        ROOM.between("week1", "week9")


def test_a_rise_between_two_early_sittings_is_not_set_beside_the_latest_marks():
    room = ROOM.between("week1", "week2")  # Jo went 0, 8 and then 2 of 8
    assert cell(room, "Jo Dale", "Fractions", "change") == ["rose"]
    assert "improved" not in str(slips(room))
    assert "↑" not in grid_html(room, room.students, room.skills)
    assert "improved" in str(slips(ROOM.between("week1", "week3")))


def test_each_side_gathers_sittings_until_it_has_three_marks():
    weeks = {
        f"w{n}": f"Name,Q1 /2\nTopic,Area\nAl,{mark}\nNo {n},2" for n, mark in enumerate("20012")
    }
    room = room_of(read_log(uploads(**weeks), ReadOptions(questions="Q1*")))
    counts = "before_right", "before_of", "now_right", "now_of"
    assert cell(room, "Al", "Area", *counts) == [0, 4, 3, 4]


def test_a_correction_takes_the_place_of_its_quiz_and_under_another_name_is_asked_about():
    fixed = (HERE / "corrected" / "week1.csv").read_bytes()
    log = read_log([*WEEKS, HERE / "corrected" / "week1.csv"])
    assert len(log) == 710 and log.marks[0].sum() == read_log(WEEKS).marks[0].sum() + 2
    assert room_of(log).sittings == ["week1", "week2", "week3"]
    assert room_of(log).progress.equals(ROOM.progress)
    files = [*WEEKS, Upload("fixed.csv", fixed)]
    (doubt,) = questions(files, reader=read_log).values()
    assert "230 of the 231 marks in week1.csv unchanged" in doubt.text
    assert as_likely(files).answers.equals(log.answers)
    again = read_log(files, ReadOptions().answered(doubt.choices["A new sitting"]))
    assert room_of(again).sittings[-1] == "fixed"


def book(marks, names=NAMES, top=""):
    header = ",".join(f"Q{n}" for n in range(1, len(marks[0]) + 1))
    rows = (f"{name},{','.join(map(str, row))}" for name, row in zip(names, marks, strict=True))
    return f"Name,{header}\nTopic,Ratio\n{top}" + "\n".join(rows)


def drawn(seed, chance=0.5, rows=6):
    return (np.random.default_rng(seed).random((rows, 10)) < chance).astype(int)


def twice(first, second):
    return [Upload("quiz.csv", each.encode()) for each in (first, second)]


def test_a_name_alone_replaces_nothing():
    (doubt,) = questions(twice(book(drawn(1)), book(drawn(2))), reader=read_log).values()
    assert "the name of quiz.csv" in doubt.text and not doubt.likely.startswith("A correction")
    dated = (book(drawn(n), top=f"Date,2026-09-0{n}\n") for n in (1, 2))
    assert len(read_log(twice(*dated))) == 120


def test_two_sittings_of_an_easy_quiz_are_not_taken_for_one():
    first, second = np.ones((2, 6, 10), int)
    first[0, :3] = second[1, :3] = 0
    assert len(read_log(uploads(a=book(first), b=book(second)))) == 120
    assert questions(twice(book(first), book(second)), reader=read_log)


def test_a_correction_of_the_date_is_asked_about():
    files = twice(*(book(drawn(1), top=f"Date,{year}-09-01\n") for year in (2062, 2026)))
    assert set(as_likely(files).answers["timestamp"].dt.year) == {2026}


def test_a_respelt_name_is_asked_about_and_nobody_else():
    files = [WEEKS[0], HERE / "respelt" / "week2.csv"]
    (doubt,) = questions(files, reader=read_log).values()
    assert [*doubt.choices] == ["One child: Quin Moor", "One child: Quinn Moor", "Two children"]
    one, other, two = (read_log(files, ReadOptions().answered(c)) for c in doubt.choices.values())
    assert one.answers.equals(read_log(WEEKS[:2]).answers)
    assert "Quin Moor" not in other.students and len(two.students) == len(one.students) + 1


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("Jon Smith", "John Smith", True),
        ("Sam Lee", "Samuel Lee", True),
        ("Katie Oak", "Katherine Oak", True),
        ("Oliver Smith", "Ollie Smith", True),
        ("Mia Lund", '"Lund, Mia"', True),
        ("Mia Lund", "Mia L", True),
        ("Ann O'Neil", "Ann ONeil", True),
        ("Ann Ash", "Uma Ash", False),
        ("Sam B", "Sam K", False),
        ("Pupil 11", "Pupil 12", False),
        ("s10231", "s10232", False),
    ],
)
def test_which_names_are_alike(old, new, asked):
    files = uploads(a=book(drawn(1), [*NAMES[1:], old]), b=book(drawn(2), [*NAMES[1:], new]))
    assert (
        len(questions(files, reader=read_log)) == 1 if asked else len(read_log(files).students) == 7
    )


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("Fractions", "Fraction", True),
        ("Percentages", "Percent", True),
        ("Place value", "Placevalue", True),
        ("Area & volume", "Area and Volume", True),
        ("Adding fractions", "Dividing fractions", False),
        ("Unit 1", "Unit 2", False),
    ],
)
def test_which_topics_are_alike(old, new, asked):
    texts = [book(drawn(n)).replace("Ratio", topic) for n, topic in enumerate((old, new))]
    files, options = uploads(a=texts[0], b=texts[1]), ReadOptions()
    if asked:
        (doubt,) = questions(files, reader=read_log).values()
        options = options.answered(doubt.choices[f"One topic: {old}"])
    assert read_log(files, options).skills.tolist() == ([old] if asked else [old, new])


def test_a_class_typed_by_first_names_is_the_same_class_and_one_question():
    first = [name.split()[0] for name in NAMES]
    files = uploads(a=book(drawn(1)), b=book(drawn(2), first))
    (doubt,) = questions(files, reader=read_log).values()
    log = read_log(files, ReadOptions().answered(doubt.choices["One child: Ada Alder"]))
    assert log.students.tolist() == NAMES and not log.has("class")


def test_a_retest_makes_nobody_absent_and_gives_no_verdict():
    room = room_of(read_log([WEEKS[0], HERE / "retest.csv"]))
    assert not room.away and "missed" not in str(slips(room)) + wording.finding(room)[1]
    marks = pd.read_csv(HERE / "retest.csv", index_col=0)[2:].astype(float).dropna()
    row = room.progress_by_skill.loc["Fractions"]
    assert row["retest"] and pd.isna(row["change"]) and row["now"] == marks.mean().sum() / 8
    assert "The whole class had 33% before." in wording.finding(room)[1]
    assert room.term["partial"].tolist() == [False] * 3 + [True]


def test_a_child_is_away_if_the_sheet_says_so_or_four_fifths_sat_it():
    def away(*rows):
        return room_of(read_log(uploads(a=book(drawn(1)), b=book(rows, NAMES[: len(rows)])))).away

    marks = drawn(2).tolist()
    assert away(*marks[:5]) == ["Fay Pine"]
    assert away(*marks[:3], [""] * 10) == []
    assert away(*marks[:3], ["abs"] * 10) == ["Dee Birch"]


def test_a_child_who_catches_up_joins_the_sitting():
    books = {"a": book(drawn(1)), "b": book(drawn(2)[:5], NAMES[:5])}
    room = room_of(read_log(uploads(**books, late=book(drawn(3)[:1], NAMES[5:]))))
    assert room.sittings == ["a", "b"] and not room.away
    assert room.progress_by_skill["students"].tolist() == [6]


def test_a_blank_earns_nothing_but_absence_is_never_zero():
    log = read_log(HERE / "blanks.csv")
    room = room_of(log)
    assert room.by_student.loc["Yas Birch", ["right", "answers", "Mastered"]].tolist() == [7, 20, 0]
    assert "Ned Lea" not in room.students and len(log) == 225
    assert "3 of 8 !</b> <small>(2 blank)" in grid_html(room, ["Yas Birch"], ["Fractions"])
    assert "Fractions (3 of 8 marks, with 2 blank)" in str(slips(room)["Yas Birch"])
    told = room_of(read_log(HERE / "blanks.csv", ReadOptions(blanks="skip")))
    assert told.by_student.loc["Yas Birch", "answers"] == 7


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Name,Q1,Q2,Q3\nAl,1,-,\nBo,1,0,1\nCy,1,1,0", 3),
        ("Question,Al,Bo,Cy\nQ1,1,1,1\nQ2,,0,1\nQ3,,1,0", 3),
        ("Name,Q1,Q2,Q3,Q4\nAl,1,,,\nBo,1,0,1,\nCy,1,1,0,", 3),
        ("Name,Q1,Q2,Q3\nAl,1,abs,\nBo,1,0,1\nCy,1,1,0", 1),
        ("Name,Q1,Q2,Q3\nAl,1,N/A,N/A\nBo,1,0,1\nCy,1,1,0", 1),
        ("Name,Area /5,Ratio /5\nAl,4,\nBo,1,3\nCy,2,5", 5),
        ("Name,Homework 1,Homework 2\nOut of,5,5\nAl,4,\nBo,1,3\nCy,2,5", 5),
        ("Name,14 Sep,21 Sep\nOut of,5,5\nAl,4,\nBo,1,3\nCy,2,5", 5),
        ("Name,Q1,Q2,Q3,Q4\nDate,2026-09-01,,2026-09-08,\nAl,1,,,\nBo,1,0,1,1\nCy,1,1,0,1", 2),
        ("Name,Q1,Q2,Q1,Q2\nAl,1,,,\nBo,1,0,1,1\nCy,1,1,0,1", 2),
        ("Name,Q1,Q2,Q3,Q4,Q5,Q6\nAl,1,0,,,,\nBo,,,1,0,,\nCy,,,,,1,0", 2),
    ],
)
def test_which_empty_cells_count(text, offered):
    assert (
        room_of(read(text))
        .answers.query("student == 'Al'")
        .pipe(lambda own: own["max_points"].sum() if "max_points" in own else len(own))
        == offered
    )


def test_a_sheet_a_class_is_two_classes_with_their_namesakes_apart():
    log = as_likely(HERE / "two-classes.xlsx")
    room = room_of(log)
    assert len(log.students) == 44 and log.students.str.startswith("Bo Heath").sum() == 2
    table = (100 * room.by_class).round().loc[["Fractions", "Decimals"], ["7A", "7B"]]
    assert table.to_numpy().tolist() == [[33, 85], [74, 43]]
    assert room.progress["change"].isna().all() and not room.away
    first, second = sheet_html(room, TrackRecord.of(room.model, log), "").split("</article>")[:2]
    assert "Bo Heath (7A)" in first and "(7B)" not in first and "Bo Heath (7B)" in second


OTHERS = ["Gus Cedar", "Hal Jay", "Ivy Reed", "Jo Dale", "Kit Knoll", "Bo Heath"]


def test_a_joint_retest_does_not_join_two_classes():
    books = {
        f"{name} week{n}": book(drawn(n + len(names[0])), names)
        for n in (1, 2)
        for name, names in (("Set 1", NAMES), ("Set 2", OTHERS))
    }
    log = read_log(uploads(**books, retest=book(drawn(0), [*NAMES[2:5], *OTHERS[:3]])))
    assert len(log.students) == 12
    assert log.answers.groupby("student")["class"].nunique().max() == 1
    assert log.answers["class"].cat.categories.tolist() == ["Set 1", "Set 2"]


def test_few_children_tables_with_no_names_and_plain_logs_are_no_classes():
    few = uploads(a=book(drawn(1)[:4], NAMES[:4]), b=book(drawn(2)[:4], OTHERS[:4]))
    ids = uploads(**{n: book(drawn(ord(n)), 1000 * ord(n) + 7 * np.arange(6)) for n in "ab"})
    rows = ("".join(f"{name},Area,1\n" for name in own) for own in (NAMES, OTHERS))
    plain = uploads(
        **{n: f"student,skill,correct\n{own}" for n, own in zip("ab", rows, strict=True)}
    )
    assert not any(read_log(files).has("class") for files in (few, ids, plain))


def workbook(weeks):
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for path in weeks:
            sheet = pd.read_csv(path, header=None)
            sheet.to_excel(writer, sheet_name=path.stem, index=False, header=False)
    return Upload("term.xlsx", file.getvalue())


def test_a_workbook_that_gains_a_sheet_opens_the_choice_of_sheets_again():
    data = Files((workbook(WEEKS[:2]),), options=ReadOptions(sheet="week2")).read()
    assert room_of(data.with_more((workbook(WEEKS[:2]),)).read().log).sittings == ["term"]
    files = data.with_more((workbook(WEEKS),))
    with pytest.raises(Question) as asked:
        files.read()
    files = files.answered(*(each.choices[each.likely] for each in asked.value.doubts))
    assert room_of(files.read().log).cells.equals(ROOM.cells)


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_late_sheet_goes_between_its_neighbours(newest_first):
    one, two, three = WEEKS
    copies = [[one], [one, three], [one, two, three]]
    files = [workbook(own[::-1] if newest_first else own) for own in copies]
    assert room_of(read_log(files, ReadOptions(sheet="*"))).sittings == ["week1", "week2", "week3"]


GRADEBOOK = """Pupil,Place value,Negatives,Negatives retest,Fractions,Negatives,Average %
Date,2025-09-09,2025-09-16,2025-09-23,2025-10-07,2025-10-14
Out of,10,20,10,20,25
Ada Alder,9,12,,14,20,75
Bo Heath,3,4,6,6,5,32
Cal Oak,8,14,,20,20,83
Dee Birch,2,2,1,6,10,22
Eli Isle,9,10,,16,15,70
Fay Pine,10,8,,14,,70
"""


def test_a_gradebook_with_a_retest_an_average_and_an_old_topic():
    room = room_of(read(GRADEBOOK))
    assert sorted(room.skills) == ["Fractions", "Negatives", "Place value"]
    # Place value is over 30 days old for all but Fay, who missed the last test.
    old = room.by_skill.loc["Place value"]
    assert old["share"] == pytest.approx(41 / 60) and old["judged_lately"] == 0
    assert "Place value" not in dict(slips(room)["Dee Birch"])["Next, work on"]


def test_an_undated_gradebook_has_a_sitting_a_column():
    header, _, *rest = GRADEBOOK.splitlines()
    room = room_of(read("\n".join([header, *rest])))
    assert len(room.sittings) == 5 and room.away == ["Fay Pine"]


def test_a_quiz_with_a_mistyped_year_follows_all_before_it_in_the_list():
    days = {"a": "2026-09-01", "b": "2026-09-22", "c": "2026-09-08", "d": "2024-09-29"}
    books = {n: book(drawn(ord(n)), top=f"Date,{day}\n") for n, day in days.items()}
    assert room_of(read_log(uploads(**books))).sittings == ["a", "c", "b", "d"]


def test_the_data_page_counts_blanks_as_the_class_page_does():
    text = "Name,Q1 /2,Q2 /2,Q3 /4\nAda Alder,2,1,\nBo Heath,2,2,1\n"
    assert results_sentence(read(text)) == "They earned 50.0% of the marks, counting 1 blank as 0."


def test_a_workbook_read_whole_takes_in_next_weeks_sheet():
    (doubt,) = questions(workbook(WEEKS[:2]), reader=read_log).values()
    options = ReadOptions().answered(doubt.choices[doubt.likely])
    log = read_log([workbook(WEEKS[:2]), workbook(WEEKS)], options)
    assert room_of(log).cells.equals(ROOM.cells)


def helped(room):
    return set(listed(room, "Who to help").index)


def test_one_late_or_mistyped_date_changes_nobodys_need():
    files = "dated", "one-late-answer", "one-mistyped-year"
    usual, late, mistyped = (room_of(read_log(HERE / f"{name}.csv")) for name in files)
    assert helped(usual) and helped(usual) == helped(late) == helped(mistyped)
    assert not late.away and not mistyped.away and mistyped.as_of == usual.as_of
    assert "row 151, is dated 17 September 2062" in wording.finding(mistyped)[1]
    assert "dated" not in wording.finding(late)[1] and len(late.answers) == 181


TUTOR = with_breaks(simulated(40, 60))
TUTOR_MODEL = fit_model(TUTOR)


@settings(max_examples=25)
@given(st.integers(10, 40), st.integers(3, 60), st.integers(0, 10**6), st.sampled_from([1, 2, 36]))
def test_moving_a_row_into_the_far_future_takes_nobody_off_the_list(students, each, at, years):
    rows = TUTOR.answers.groupby("student").head(each)[: students * each]
    rows = rows[["student", "skill", "correct", "timestamp"]].reset_index(drop=True)
    moved = rows.copy()
    moved.loc[at % len(rows), "timestamp"] += pd.DateOffset(years=years)
    before, after = (helped(Classroom.of(read_log(own), TUTOR_MODEL)) for own in (rows, moved))
    assert before <= after


def test_a_need_counts_back_from_the_earlier_of_the_class_day_and_the_students_last():
    def rows(name, skill, day, result=0):
        return f"{name},{skill},{result},2026-{day}\n" * 3

    text = "".join(rows(name, "Area", "10-20", 1) for name in "ABCDEFGHIJ")
    text += (
        rows("A", "Ratio", "09-19") + rows("B", "Ratio", "09-20") + rows("B", "Area", "12-01", 1)
    )
    room = room_of(read(f"student,skill,correct,date\n{text}{rows('Left', 'Ratio', '06-01')}"))
    assert helped(room) == {"B", "Left"} and room.away == ["Left"]
    assert set(room.cells["class_day"].dt.date) == {date(2026, 10, 20)}


def test_the_headline_the_grid_and_the_lists_have_one_count():
    room = room_of(with_breaks(simulated(30, 100, skills=8)))
    assert not room.cells["current"].all() and len(helped(room)) > 10
    for skill, row in room.by_skill.iterrows():
        html = grid_html(room, room.students, [skill]).partition("<table")[2]
        judged = sum(html.count(f'class="band-{n}" title') for n in (2, 3, 4))
        needy = html.count('class="band-2" title')
        assert f"<td>{needy} of {judged}</td>" in html and needy == row["needs"]
        assert needy == sum(
            skill == own[0] for each in listed(room, "Who to help")["skills"] for own in each
        )
    assert "%" not in str(slips(room))


def test_hidden_names_hide_quizzes_that_are_named_for_children():
    log = read_log(
        uploads(**{"a": book(drawn(1)), "Bo Heath resit": book(drawn(2)[:1], NAMES[1:2])})
    )
    room = room_of(log).between("a", "Bo Heath resit").renamed(Aliases(log.students).name)
    assert "Heath" not in sheet_html(room, TrackRecord.of(room.model, log), "") + room.term.to_csv()
