from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from frtkt_core import BktSettings, InputError, Question, read_log
from frtkt_core.proficiency import Measures
from frtkt_core.proficiency.rasch import fit_rasch
from tests.support import from_sequences, read, simulated

LOG = """student,skill,problem,correct,rt,hints,hints_available,attempts,date
a,S,p,1,10,0,2,1,2026-03-01
a,S,q,0,30,2,2,3,2026-03-02
a,T,r,1,3560,1,4,2,2026-03-20
b,S,p,0,,0,2,2,2026-03-20
"""


def measured(log, until=None):
    return Measures.of(log, until, BktSettings())


def test_rasch_recovers_abilities_and_difficulties_within_its_standard_errors():
    random = np.random.default_rng(0)
    ability, difficulty = random.normal(size=300), np.linspace(-2, 2, 80)
    student, problem = np.divmod(np.arange(300 * 80), 80)
    correct = random.random(len(student)) < expit(ability[student] - difficulty[problem])
    ids = {"student": student + 1000, "problem": problem + 100}
    found = fit_rasch(read_log(pd.DataFrame({**ids, "skill": "A", "correct": correct})))
    assert np.corrcoef(found.students["proficiency"], ability)[0, 1] > 0.95
    assert np.corrcoef(found.problems["difficulty"], difficulty)[0, 1] > 0.99
    z = (found.students["proficiency"] - ability) / found.students["standard_error"]
    assert z.std() == pytest.approx(1, abs=0.1)


def test_rasch_equals_a_ridge_logistic_regression():
    log = simulated(25)
    design = pd.get_dummies(log.answers[["student", "problem"]], dtype=float)
    weights = (
        LogisticRegression(C=4, fit_intercept=False, solver="newton-cg", tol=1e-10)
        .fit(design, log.correct)
        .coef_[0]
    )
    found = fit_rasch(log)
    assert [*found.students["proficiency"], *-found.problems["difficulty"]] == pytest.approx(
        weights, abs=1e-3
    )


def test_a_perfect_score_stays_finite():
    assert 0 < fit_rasch(from_sequences([[1] * 50, [1] * 5])).students["proficiency"].max() < 6


def test_the_online_metrics():
    expected = {
        "share_correct": 2 / 3,
        "problems": 3,
        "hints": 1,
        "attempts": 2,
        "share_with_hint": 2 / 3,
        "share_of_hints": 3 / 8,
        "median_seconds": 30,
        "median_rank": 100 / 3,
        "total_hours": 1,
        "share_rushed": 0,
    }
    found = measured(read(LOG))
    assert found.metrics.loc["a", list(expected)].to_dict() == pytest.approx(expected)
    assert "1 student lacked a metric" in found.notes[1]


def test_only_metrics_that_the_log_can_give_are_used():
    found = measured(from_sequences([[0, 1], [1, 1]]), date(2026, 1, 1))
    assert list(found.metrics) == [
        "proficiency",
        "ability",
        "share_correct",
        "problems",
        "final_mastery",
    ]
    assert "no dates" in found.notes[0] and "assumed" in found.notes[0]


def test_only_answers_before_the_test_date_count():
    assert measured(read(LOG), date(2026, 3, 20)).metrics["problems"].to_dict() == {"a": 2}
    with pytest.raises(InputError, match="starts on 2026-03-01"):
        measured(read(LOG), date(2026, 3, 1))


def test_a_test_date_needs_to_know_whether_the_day_comes_first():
    log = read("student,skill,correct,date\na,S,1,01/03/2026\na,S,0,02/03/2026\n")
    with pytest.raises(Question, match="day_first=True"):
        measured(log, date(2026, 2, 20))
