"""Test scores and Skills go by the marks, and grades come back as grades."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit

from frtkt_core import Question, ScoreSettings, check_skills, predict_scores, read_log
from frtkt_core.proficiency.rasch import fit_rasch
from tests.support import CASES, read, simulated

HERE = CASES / "term"


def test_an_exam_of_five_times_the_marks_is_predicted_exactly():
    for book in ("week1.csv", "blanks.csv"):
        total = pd.read_csv(HERE / book, index_col=0)["Total"][2:].drop("Ned Lea")
        exam = HERE / "exam.csv" if book == "week1.csv" else (5 * total).reset_index()
        study = predict_scores(HERE / book, exam, ScoreSettings())
        assert study.models["percent_correct"].r == pytest.approx(1)
        assert study.models["lean"].r > 0.98


def test_the_rasch_fit_takes_each_mark_as_a_trial():
    earned, full = np.array([[1.5, 0, 4], [2, 1, 2], [0, 0, 1]]), np.array([2, 1, 5])
    rows = "".join(f"{n},{','.join(map(str, own))}\n" for n, own in zip("ABC", earned, strict=True))
    fit = fit_rasch(read(f"Name,Q1 /2,Q2 /1,Q3 /5\n{rows}"))

    def loss(x):
        odds = x[:3, None] - x[3:]
        return -(earned * log_expit(odds) + (full - earned) * log_expit(-odds)).sum() + x @ x / 8

    found = [*fit.students["proficiency"], *fit.problems["difficulty"]]
    assert found == pytest.approx(minimize(loss, np.zeros(6)).x, abs=1e-3)


def test_a_gradebook_with_four_fifths_of_its_marks_needs_no_mending():
    marks = np.random.default_rng(0).integers(14, 19, (25, 6))
    table = pd.DataFrame(marks, columns=[f"Homework {n} /20" for n in range(1, 7)])
    health = check_skills(read_log(table.rename(lambda n: f"Child {n}").reset_index(names="Name")))
    assert not {"nearly all wrong", "still high", "stuck"} & set(health.faults["kind"])
    assert health.problems["right"].tolist() == pytest.approx(marks.mean(axis=0) / 20)
    assert health.curves.points["wrong"].tolist() == pytest.approx(1 - marks.mean(axis=0) / 20)


def test_grades_come_back_as_grades_with_each_students_class():
    log = simulated(60, 60, ability=2)
    share = log.answers.groupby("student")["correct"].mean()
    grades = pd.qcut(share, 3, ["Basic", "Secure", "Advanced"]).astype("str")
    scores = pd.DataFrame({"level": grades, "Number": grades, "Shape": 100 * share}).reset_index()
    order = ("Basic", "Secure", "Advanced")
    settings = ScoreSettings(test="level", grades=order, strands=("Number", "Shape"))
    study = predict_scores(log, scores, settings)
    table = study.predictions().set_index("student")
    assert (
        table["actual_grade"].tolist() == grades.tolist() and "grades on average" in study.headline
    )
    assert (table["predicted_grade"] == table["actual_grade"]).mean() > 0.7
    assert table["class"].tolist() == log.answers.groupby("student")["class"].first().tolist()
    graded = study.strand_predictions().groupby("strand")["predicted_grade"].count()
    assert graded.to_dict() == {"Number": 60, "Shape": 0}


def test_a_letter_among_numbered_grades_is_asked_about_and_names_may_be_in_two_columns():
    total = pd.read_csv(HERE / "week1.csv", index_col=0)["Total"][2:].drop("Ned Lea")
    first, last = zip(*total.index.str.split(), strict=True)
    grade = ((total - total.min()) // 3).astype(int).astype(str).replace("0", "U").to_numpy()
    exam = pd.DataFrame({"Surname": last, "First name": first, "Exam grade": grade})
    with pytest.raises(Question, match='"U" among its numbers') as asked:
        predict_scores(HERE / "week1.csv", exam, ScoreSettings())
    settings = ScoreSettings(**asked.value.choices["The lowest grade"])
    table = predict_scores(HERE / "week1.csv", exam, settings).predictions().set_index("student")
    assert table["actual_grade"][total.index].tolist() == list(grade)
