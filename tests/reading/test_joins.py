"""Side tables, students named by their files, and logs with no skill."""

import json
import pickle

import pandas as pd
import pytest

from frtkt_core import (
    BktSettings,
    InputError,
    ReadOptions,
    Settings,
    Tracker,
    compare,
    fit_model,
    read_log,
)
from frtkt_core.log.attributes import other_columns, values_of
from frtkt_core.log.export import clean_table
from frtkt_core.reading import Upload
from frtkt_core.reading.read import read_logs
from frtkt_core.report.page import report_html
from frtkt_core.report.run_record import run_record
from frtkt_core.saved import Setup
from tests.reading.test_formats import zipped
from tests.support import CASES, as_likely, column, questions, read, uploads

EDNET = CASES / "shapes" / "ednet"
LOG = "student,problem,correct\n1,1,1\n1,2,0\n2,1,1\n2,3,1\n"


def joined(log, **sides):
    return read_log(uploads(log=log), join=uploads(**sides))


def ednet():
    return read_log([EDNET / "u1.csv", EDNET / "u2.csv"], join=EDNET / "questions.csv")


def test_ednet_has_students_from_file_names_and_results_from_the_key():
    log = ednet()
    assert (column(log, "student"), column(log, "correct")) == (
        ["u1"] * 3 + ["u2"] * 2,
        [1, 1, 0, 0, 1],
    )
    assert (list(log.skills), log.summary()["median_seconds"]) == (["7", "7 + 9"], 18)
    assert column(log, "response_time")[:3] == [21, None, 33]
    assert log.audit.excluded == {"no_result": 1}
    with pytest.raises(InputError, match=r"Join EdNet's questions\.csv"):
        read_log(EDNET / "u1.csv")


def test_a_report_does_not_name_files_that_name_students():
    result = compare(ednet())
    for text in (report_html(result), json.dumps(run_record(result, Setup())["inputs"])):
        assert "u1.csv" not in text and "u2.csv" not in text and "File 2" in text


@pytest.mark.parametrize(
    "side",
    [
        "problem,skill\n1,Area\n2,Area~~Ratio\n3,Ratio\n",
        "Topic;Item ID\nArea;1.0\nArea;2.0\nRatio;2.0\nRatio;3.0\n",
        "item,Area,Ratio\n1,1,0\n2,1,1\n3,0,1\n",
    ],
    ids=["a row a problem", "a row a skill", "a Q-matrix"],
)
def test_a_table_of_problems_gives_skills(side):
    assert column(joined(LOG, side=side), "skill") == ["Area", "Area + Ratio", "Area", "Ratio"]


def test_what_matched_and_what_did_not_is_said():
    log = joined(LOG, side="problem,skill\n1,Area\n2,Area\n8,Ratio\n9,Ratio\n")
    (side,) = log.audit.side_tables
    assert (side.kind, side.matched, side.unmatched, side.spare) == ("problem", 2, 1, 2)
    assert (log.audit.excluded, log.audit.private_notes) == (
        {"no_skill": 1},
        ('side.csv has no row for "3".',),
    )


def test_a_table_of_students_gives_classes_and_columns_to_keep():
    book, side = (
        "Name,Q1,Q2\nAl Ash,1,0\nBo,0,1\n",
        "Name,Class,School\nal ash,7B,North\nBo,7C,South\n",
    )
    log = read_log(uploads(book=book), ReadOptions(keep="School"), join=uploads(side=side))
    assert (column(log, "class"), list(log.sources["School"])) == (
        ["7B", "7B", "7C", "7C"],
        ["North", "North", "South", "South"],
    )


def test_a_mark_book_takes_its_topics_and_key_from_a_side_table():
    log = joined(
        "Name,Q1,Q2,Q3\nAl,A,B,C\n", side="Question,Topic,Key\nQ1,Area,a\nQ2,Area,c\nQ3,,c\n"
    )
    assert (column(log, "skill"), column(log, "correct")) == (["Area", "Area", "log"], [1, 0, 1])


def test_a_side_table_gives_totals_and_tells_one_quizs_q1_from_anothers():
    books = uploads(a="Name,Q1,Q2\nAl,2,2\n", b="Name,Q1,Q2\nAl,1,4\n")
    side = "Quiz,Question,Topic,Max marks\na,Q1,A,2\na,Q2,B,3\nb,Q1,C,2\nb,Q2,D,4\n"
    log = read_log(books, join=uploads(side=side))
    assert (column(log, "skill"), column(log, "correct")) == (list("ABCD"), [1, 0, 0, 1])


def test_a_file_that_is_left_out_of_the_log_can_be_joined_to_it():
    files = uploads(log=LOG, side="problem,skill\n1,A\n2,A\n3,B\n")
    log = read_log(files, ReadOptions(leave_out="side.csv"), join=files[1])
    assert list(log.skills) == ["A", "B"]


def test_skills_in_both_the_log_and_a_side_table_are_asked_about():
    text = "student,problem,skill,correct\n1,1,Old,1\n"
    assert (
        questions(text, reader=joined, side="problem,skill\n1,New\n")["skill"].likely
        == "skill (side.csv)"
    )


@pytest.mark.parametrize(
    ("side", "message"),
    [
        ("problem,skill\np1,Area\n", 'matches nothing in the log, which has "1".* it has "p1"'),
        ("colour,skill\nred,Area\n", "has no column of the problems or students"),
        ("id,skill\n1,Area\n2,Area\n3,Area\n", "could be a table of problems or of students"),
        ("student,skill,class\n1,A,7B\n1,A,7C\n", 'row 3: "1" has a second value in "class"'),
    ],
)
def test_a_side_table_that_cannot_be_joined_says_why(side, message):
    with pytest.raises(InputError, match=message):
        joined(LOG, side=side)


def test_a_log_with_no_skill_is_offered_one_skill_a_skill_a_problem_or_a_side_table():
    doubt = questions(LOG)["skill"]
    assert "side table" in doubt.text
    found = [
        read_log(uploads(log=LOG), ReadOptions().answered(each)) for each in doubt.choices.values()
    ]
    assert {(len(log.skills), len(log.problems)) for log in found} == {(1, 3), (3, 3)}


def test_one_skill_for_a_file_that_has_none_leaves_another_its_own():
    log = as_likely(uploads(a=LOG, b="student,topic,correct\n3,Area,1\n"))
    assert column(log, "skill") == ["All problems"] * 4 + ["Area"]


def test_many_files_with_no_student_column_are_a_student_each():
    files = uploads(**{f"kid{n}": "skill,correct\nS,1\n\nS,0\n" for n in range(6)})
    log = as_likely(files)
    assert (list(log.students), len(log), log.audit.excluded) == (
        [f"kid{n}" for n in range(6)],
        12,
        {},
    )


def test_a_file_in_an_archive_that_is_no_log_can_be_left_out():
    archive = zipped(
        a="Row,Correct First Attempt\n1,\n2,\n", b="", log="student,skill,correct\na,S,1\n"
    )
    log = as_likely(Upload("kdd.zip", archive))
    assert (len(log), [each.name for each in log.audit.unused]) == (
        1,
        ["kdd.zip/a.csv", "kdd.zip/b.csv"],
    )


ARMS = "student,arm,note\nann,Control,x\nbo,control,x\ncy,Control,x\ndi,Treated,x\n"
FOUR = "student,skill,correct\n" + "".join(
    f"{name},S,1\n{name},S,0\n" for name in ("di", "ann", "bo", "cy", "ed")
)


def test_a_joined_column_is_there_unasked_in_one_spelling_and_in_no_export():
    log = joined(FOUR, side=ARMS)
    assert other_columns(log) == ["arm", "note"] and not log.audit.unused_columns
    arms = [*["Control"] * 6, "Treated", "Treated", "none", "none"]
    assert pd.Series(values_of(log, "Arm"), dtype="str").fillna("none").tolist() == arms
    assert list(values_of(pickle.loads(pickle.dumps(log.where(log.student == 3))), "arm")) == [
        "Treated",
        "Treated",
    ]
    assert "arm" not in clean_table(log)


def test_folds_keep_a_joined_group_together_and_a_test_log_has_the_column_too():
    folds = compare(joined(FOUR, side=ARMS), Settings(folds_by="arm")).predictions()
    assert set(folds["student"][folds["fold"] == folds["fold"].min()]) == {"ann", "bo", "cy"}
    train, test = read_logs(
        [uploads(a=FOUR), uploads(b="student,skill,correct\nbo,S,1\ndi,S,0\n")],
        join=uploads(side=ARMS),
    )
    tested = compare(train, Settings(by="arm"), test).log
    assert list(values_of(tested, "arm")) == ["Control", "Treated"]


@pytest.mark.parametrize(("ignore_case", "groups"), [(None, 1), (False, 2)])
def test_a_kept_column_groups_in_one_spelling_and_is_exported_as_typed(ignore_case, groups):
    text = "student,skill,correct,arm\na,S,1,Control\nb,S,0,control\n"
    log = read(text, keep="arm", ignore_case=ignore_case)
    assert len(values_of(log, "arm").categories) == groups
    assert clean_table(log)["arm"].tolist() == ["Control", "control"]


def test_a_model_by_a_joined_column_knows_its_values_in_any_spelling():
    side = ARMS.replace("cy,Control", "cy,Treated")
    model = fit_model(joined(FOUR, side=side), Settings(bkt=BktSettings(prior_by="arm")))
    usual = model.predict(joined(FOUR, side=side))["kt"]
    assert model.predict(joined(FOUR, side=side.upper()))["kt"].equals(usual)
    unseen = model.predict(joined(FOUR, side=side.replace("ontrol", "ther")))["kt"]
    live = Tracker(model).predict("ann", "S", columns={"arm": "CONTROL"})["kt"]
    assert live == pytest.approx(usual[0], abs=1e-12) and unseen[0] != usual[0]


def test_a_side_table_with_a_column_a_question_goes_by_the_labels_of_its_rows():
    book = uploads(book="Name,Q1,Q2,Q3\nAl,A,B,C\nBo,A,C,C\nCy,B,B,D")
    side = uploads(side="Question,Q1,Q2,Q3\nTopic,Area,Area,Ratio\nKey,A,B,C")
    answers = read_log(book, join=side).answers
    assert answers["skill"].tolist() == ["Area", "Area", "Ratio"] * 3
    assert answers["correct"].tolist() == [1, 1, 1, 1, 0, 1, 0, 1, 0]
