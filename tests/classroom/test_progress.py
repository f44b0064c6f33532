"""A teacher's second week, and their tenth."""

import io
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from frtkt_core import (
    Classroom,
    InputError,
    ReadOptions,
    Settings,
    Study,
    Tracker,
    fit_model,
    read_log,
)
from frtkt_core.classroom import (
    Aliases,
    ClassModel,
    TrackRecord,
    action_lists,
    progress_lists,
    wording,
)
from frtkt_core.classroom.progress import with_change
from frtkt_core.classroom.slips import slips
from frtkt_core.files import by_their_numbers
from frtkt_core.log.export import clean_table
from frtkt_core.reading import Upload
from frtkt_core.report.class_sheet import grid_html, sheet_html
from frtkt_core.report.reading import quizzes_sentence
from tests.classroom.test_marks import room_of
from tests.support import CASES, as_likely, case, read, simulated, uploads, with_breaks

HERE = CASES / "progress"
WEEKS = as_likely([HERE / "week1.csv", HERE / "week2.csv"])
MODEL = fit_model(WEEKS)
ROOM = Classroom.of(WEEKS, MODEL)
TUTOR = with_breaks(simulated(80, 100), forgetting=0.4)


def of(table, student, column):
    return table.loc[table["student"] == student, column].tolist()


def firsts(lists):
    return {each.title: each.rows.iloc[:, 0].tolist() for each in lists}


def test_the_second_week_tells_who_rose_who_fell_and_who_was_away():
    assert (len(WEEKS), len(WEEKS.students)) == (230, 12)
    assert wording.finding(ROOM)[1].endswith(
        "Fractions rose from 34% to 57%. Pupil 03 missed the latest quiz."
    )
    for student, change, band in (
        ("Pupil 01", "rose", "Mastered"),
        ("Pupil 02", "fell", "Needs help"),
    ):
        assert of(ROOM.progress, student, "change") == [change] * 2
        assert of(ROOM.mastery, student, "band") == [band] * 2
    assert of(ROOM.progress, "Pupil 03", "before") == [4 / 8, 3 / 5]
    assert ROOM.progress.query("student == 'Pupil 03'")[["now", "change"]].isna().all(axis=None)
    assert of(ROOM.mastery, "Pupil 03", "last_answered") == [date(2026, 9, 14)] * 2
    assert firsts(progress_lists(ROOM)) == {
        "Skills that needed reteaching": ["Fractions"],
        "Who is still low": ["Pupil 06"],
        "Who rose": ["Pupil 01", "Pupil 07", "Pupil 08", "Pupil 05"],
        "Who fell": ["Pupil 02"],
        "Who was away": ["Pupil 03"],
    }
    assert "Pupil 02" not in firsts(action_lists(ROOM))["Stuck"]


def test_progress_is_on_the_sheet_and_the_slips():
    assert slips(ROOM)["Pupil 01"] == [
        (
            "You have improved at",
            "Fractions (from 0 of 8 to 8 of 8), Measures (from 0 of 5 to 5 of 5).",
        ),
        ("You have mastered", "Fractions (8 of 8 marks), Measures (5 of 5 marks)."),
    ]
    assert slips(ROOM)["Pupil 03"][0][0] == "You missed the latest quiz"
    assert ("You have mastered", "Measures (4 of 5 marks; before, 1 of 5).") in slips(ROOM)[
        "Pupil 06"
    ]
    record = TrackRecord.of(MODEL, WEEKS)
    assert "Fractions (8 of 8 → 0 of 8)" in sheet_html(ROOM, record, "")
    assert "Pupil" not in sheet_html(ROOM.renamed(Aliases(WEEKS.students).name), record, "")


def test_without_dates_each_file_is_a_sitting_and_another_classs_quiz_is_not_missed():
    texts = [(HERE / f"week{n}.csv").read_text("utf-8").replace("Zoë", "Zoe") for n in (1, 2)]
    first, second = ("\n".join(np.delete(text.splitlines(), 1)) for text in texts)
    room = room_of(read_log(uploads(a=first, b=second, c=second.replace("Pupil", "Child"))))
    assert room.away == ["Pupil 03"] and room.as_of is None
    assert of(room.progress, "Pupil 01", "change") == ["rose"] * 2
    with pytest.raises(InputError, match="has no dates"):
        Classroom.of(read(first), MODEL, as_of=date(2026, 9, 14))


def test_as_of_a_day_is_the_class_that_was_seen_then():
    then = Classroom.of(WEEKS, MODEL, as_of=date(2026, 9, 14))
    assert then.mastery.equals(Classroom.of(case("progress/week1.csv"), MODEL).mastery)
    assert not then.away and not progress_lists(then)[0].known
    for given, why in (
        ({"as_of": date(2026, 9, 1)}, "Nobody had"),
        ({"since": date(2027, 1, 1)}, "cannot start"),
    ):
        with pytest.raises(InputError, match=why):
            Classroom.of(WEEKS, MODEL, **given)


def test_a_past_days_model_has_seen_no_later_answer():
    day = date(2026, 10, 1)
    earlier = TUTOR.where((TUTOR.answers["timestamp"] < "2026-10-02").to_numpy())
    found = ClassModel.of(Study(TUTOR), Settings(), None, day).model
    assert found == ClassModel.of(Study(earlier), Settings(), None).model


def test_since_sets_the_answers_from_a_day_against_those_before():
    table = Classroom.of(TUTOR, fit_model(TUTOR), since=date(2026, 10, 1)).progress
    now = TUTOR.answers["timestamp"] >= "2026-10-01"
    expected = TUTOR.answers.assign(now=now).pivot_table("correct", ["student", "skill"], "now")
    assert table[["before", "now"]].to_numpy() == pytest.approx(expected.to_numpy(), nan_ok=True)


def test_luck_alone_seldom_makes_a_child_rise_or_fall():
    for marks, chance in ((5, 0.5), (8, 0.5), (8, 0.8), (20, 0.6)):
        before, now = np.mgrid[: marks + 1, : marks + 1].reshape(2, -1)
        counts = {"before_right": before, "before_of": marks, "now_right": now, "now_of": marks}
        moved = with_change(pd.DataFrame(counts))["change"] != "steady"
        assert (binom.pmf(before, marks, chance) * binom.pmf(now, marks, chance))[
            moved
        ].sum() < 0.08
    example = {"before_right": [1, 3], "before_of": 8, "now_right": 6, "now_of": 8}
    assert with_change(pd.DataFrame(example))["change"].tolist() == ["rose", "steady"]


def test_what_was_mastered_long_ago_is_worth_reviewing():
    def to_review(room):
        return set(map(tuple, room.cells.query("to_review")[["student", "skill"]].to_numpy()))

    assert not to_review(Classroom.of(WEEKS, MODEL, as_of=date(2026, 10, 18)))
    late = Classroom.of(WEEKS, MODEL, as_of=date(2026, 10, 19))
    assert len(to_review(late)) == 7 and ("Pupil 01", "Fractions") in to_review(late)
    model = fit_model(TUTOR)
    now, later = (Classroom.of(TUTOR, model, as_of=day) for day in (None, date(2028, 1, 1)))
    strong = now.cells["chance"] > 0.5
    assert (later.cells["chance"] < now.cells["chance"])[strong].all()
    assert to_review(later) >= to_review(now) and len(to_review(later)) > 20


def test_a_cell_has_its_count_and_its_tooltip_the_chance():
    room = room_of(with_breaks(simulated(80, 30)))
    bands = room.cells["band"].groupby([room.figures["count"], room.figures["chance"]]).nunique()
    assert bands.max() == 1 and room.cells["band"].nunique() == 4
    cell = room.cells.query("rule == 'between'").iloc[0]
    html = grid_html(room, [cell.student], [cell.skill])
    assert f"<b>{cell.latest_right} of {cell.latest_of} " in html
    assert f"next one right is {int(100 * cell.chance)}%" in html


def test_the_hardest_skill_is_the_hardest():
    detail = wording.finding(room_of(case("progress/hardest-skill.csv")))[1]
    assert "The hardest skill is “Puzzles”, with 6% right" in detail


def test_a_chosen_class_names_its_own_absent_child():
    room = room_of(
        read("Name,Class,Q1,Q2,Q3\nAl,7A,1,0,1\nBo,7A,,,\nCy,7B,1,1,0\nDi,7B,abs,abs,abs")
    )
    assert wording.finding(room.only(["7A"]))[1].endswith("There are no marks for Bo.")


def test_a_workbook_that_has_gained_a_sheet_counts_each_sheet_once():
    options = ReadOptions(same_students={"Pupil Zoe": "Pupil Zoë"})
    for order in (1, -1):
        files = [HERE / "term.xlsx", HERE / "later" / "term.xlsx"][::order]
        log = as_likely(files, same_students=options.same_students)
        assert (len(log), [each.why for each in log.audit.unused]) == (230, ["replaced"])
        assert room_of(log).progress.equals(ROOM.progress)


def test_a_mark_book_that_has_gained_columns_and_a_correction_counts_each_mark_once():
    marks = np.random.default_rng(0).integers(2, size=(12, 20))

    def book(name, marks):
        table = pd.DataFrame(marks).add_prefix("Q").rename(lambda row: f"Child {row:02}")
        table.to_csv(file := io.BytesIO(), index_label="Name")
        return Upload(name, file.getvalue())

    first = marks[:, :10].copy()
    first[0, 0] ^= 1
    log = read_log([book("term.csv", first), book("term (1).csv", marks)])
    assert log.correct.tolist() == marks.ravel().tolist()
    assert len(as_likely([book("term.csv", marks[:, 10:]), book("term (1).csv", first)])) == 240


def test_an_answer_on_two_skills_counts_for_each_but_a_topic_with_a_plus_is_one():
    log = read("student,skill,correct\na,A~~B,1\na,A~~B,0\na,B~~C,1\na,Area + perimeter,1")
    for each in (log, read_log(clean_table(log))):
        assert room_of(each).mastery[["skill", "right", "answers"]].to_numpy().tolist() == [
            ["A", 1, 2],
            ["Area + perimeter", 1, 1],
            ["B", 2, 3],
            ["C", 1, 1],
        ]


def quizzes(*weeks, header="Name,Q1,Q2,Q3,Q4,Q5,Q6,Q7,Q8", days=(1, 8, 15)):
    """Each week has how many of eight each child got right."""
    books = {}
    for day, marks in zip(days, weeks, strict=False):
        rows = [f"{name},{','.join('1' * n + '0' * (8 - n))}" for name, n in marks.items()]
        books[f"day{day}"] = "\n".join([header, f"Date,2026-09-{day:02}", "Topic,Ratio", *rows])
    return read_log(uploads(**books))


def test_absent_children_neither_make_a_change_nor_contradict_its_figures():
    strong, weak = (
        dict.fromkeys(["Al", "Bo", "Cy", "Di"], 8),
        dict.fromkeys(["Ed", "Flo", "Gus"], 0),
    )
    room = room_of(quizzes(strong | weak, dict.fromkeys(strong, 5)))
    assert "Ratio fell from 100% to 62% among the 4 who did both." in wording.finding(room)[1]
    assert progress_lists(room)[0].rows.empty


def test_a_class_does_not_miss_a_quiz_that_only_another_was_set():
    first = "Name,Class,Q1,Q2,Q3\nAl,7A,1,0,1\nBo,7A,0,1,1\nCy,7A,1,1,0\nDi,7B,0,0,1"
    books = uploads(one=first, two="Name,Class,Q1,Q2,Q3\nAl,7A,1,1,1\nBo,7A,0,0,1\nCy,7A,abs")
    log = read_log(
        books, ReadOptions(topics={f"{q} Q{n}": "Ratio" for q in ("one", "two") for n in (1, 2, 3)})
    )
    assert room_of(log).away == ["Cy"]


def test_short_quizzes_that_agree_by_luck_are_both_kept_and_a_dated_correction_is_not():
    def workbook(name, rows):
        pd.DataFrame(rows).to_excel(file := io.BytesIO(), index=False, header=False)
        return Upload(name, file.getvalue())

    short = [["Name", "Q1", "Q2", "Q3"], ["Al", 1, 1, 0], ["Bo", 1, 0, 1]]
    longer = [[*row, last] for row, last in zip(short, ("Q4", 0, 1), strict=True)]
    assert len(read_log([workbook("Ratio.xlsx", short), workbook("Area.xlsx", longer)])) == 14
    dated = [short[0], ["Date", "2026-09-14", "", ""], *short[1:]]
    log = read_log(
        [workbook("a.xlsx", dated), workbook("a (1).xlsx", [*dated[:-1], ["Bo", 1, 1, 1]])]
    )
    assert log.correct.tolist() == [1, 1, 0, 1, 1, 1]
    assert quizzes_sentence(log) == ' A later copy has replaced "a".'


def test_a_mark_book_of_one_child_does_not_give_their_name_to_its_skill():
    log = read_log(uploads(**{name: f"Name,Q1,Q2,Q3\n{name} Lee,1,0,1" for name in ("Al", "Bo")}))
    assert log.skills.tolist() == ["Quiz"] and "Al" not in " ".join(log.problems)


def test_a_joint_skills_own_name_is_parted_by_the_skills_that_the_model_knows():
    tracker = Tracker(fit_model(read("student,skill,correct\na,Area~~x + y rule,1\na,Area,0")))
    tracker.update("b", "Area + x + y rule", True)
    assert tracker.standing("b")["skill"].tolist() == ["Area", "x + y rule"]


def test_week_10_follows_week_9_unless_the_user_gave_an_order():
    assert by_their_numbers(["w1", "w10", "w9"], str) == ["w1", "w9", "w10"]
    assert by_their_numbers(["w9", "w10", "w1"], str) == ["w9", "w10", "w1"]
    for given in (
        ["Quiz 28 Sept.csv", "Quiz 5 Oct.csv"],
        ["28-9.csv", "5-10.csv"],
        ["a", "a1"],
        [],
    ):
        assert by_their_numbers(given, str) == given


def test_the_order_of_undated_quizzes_is_shown_and_the_headline_names_the_skills_own_students():
    header = "Name,Area /10,Ratios /10,Angles /10\n"
    before = "".join(f"{name},5,5,5\n" for name in ("Al", "Bo", "Cy", "Di"))
    now = "Al,0,9,9\nBo,1,9,9\nCy,6,4,9\nDi,6,9,4\n"
    log = read_log(uploads(**{"28 Sept": header + before, "5 Oct": header + now}))
    room = Classroom.of(log, fit_model(log))
    assert room.sittings == ["28 Sept", "5 Oct"]
    headline, detail = wording.finding(room)
    assert "Reteach “Area”" in headline and "2 need help. See Al and Bo first." in detail


def test_names_with_commas_are_listed_with_semicolons():
    marks = {"Elm, Al": 0, "Fir, Bo": 1, "Oak, Cy": 2, "Ash, Di": 9, "Yew, Ed": 9}
    rows = "".join(f'"{name}",{mark},{mark}\n' for name, mark in marks.items())
    log = read_log(uploads(quiz=f"Name,Q1 /10,Q2 /10\n{rows}"))
    assert "Elm, Al; Fir, Bo and Oak, Cy" in " ".join(
        wording.finding(Classroom.of(log, fit_model(log)))
    )
