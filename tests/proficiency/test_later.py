"""Intervals, every model against the later test, strands, and months."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from frtkt_core import (
    BktSettings,
    ScoreSettings,
    Simulation,
    Tracker,
    fit_model,
    predict_scores,
    simulate_log,
)
from frtkt_core.proficiency.measures import online_metrics
from frtkt_core.proficiency.models import ScoreModel
from frtkt_core.proficiency.strands import Strands
from tests.support import read

MADE = simulate_log(Simulation(500, 75_000))
SCORES = MADE.scores()
SETTINGS = ScoreSettings("grade8", "grade10", maximum=40, strands="strand_*")
RESULT = predict_scores(MADE.log, SCORES, SETTINGS)


@pytest.mark.parametrize("most", [5, 25, 1000])
def test_hidden_students_are_covered_or_not_predicted(most):
    log = MADE.log
    place = np.arange(len(log)) - log.student_starts[log.student]
    result = predict_scores(
        log.where((place < most) | (log.student >= 200)), SCORES[200:], SETTINGS
    )
    rows = (
        result.predictions()[:200]
        .assign(actual=SCORES["grade8"].astype(float))
        .dropna(subset="actual")
    )
    if most == 5:
        assert rows[["predicted", "low", "high"]].isna().all(axis=None)
        assert any("too little to predict from: 200 students" in note for note in result.notes)
    else:
        assert 0.85 <= rows["actual"].between(rows["low"], rows["high"]).mean() <= 0.96


def test_an_interval_keeps_its_width_at_the_ends_of_the_scale():
    random = np.random.default_rng(0)
    metric = np.r_[-9, 9, random.normal(size=200)]
    actual = pd.Series(
        np.r_[np.nan, np.nan, (25 + 12 * metric[2:] + random.normal(0, 3, 200)).clip(0, 50)]
    )
    table = ScoreModel(pd.DataFrame({"m": metric}), actual, 50).intervals()
    assert (table["low"][0], table["high"][1]) == (0, 50)
    assert (table["high"] - table["low"]).min() > 2 * 1.645 * 3 * 0.85


def test_every_model_meets_the_later_test_with_mixed_first():
    found = RESULT.to_dict()["across_years_by_model"]
    assert list(found) == ["mixed", "assistance", "lean", "percent_correct"]
    assert found["mixed"] == RESULT.to_dict()["across_years"]
    both = SCORES.assign(lean=RESULT.models["lean"].predicted.to_numpy()).dropna(
        subset=["grade8", "grade10"]
    )
    assert found["lean"]["r_model"] == pytest.approx(both["lean"].corr(both["grade10"]))


def test_each_strands_true_skill_is_found_and_those_at_risk_mostly_struggle():
    table = RESULT.strands.summary().set_index("strand")
    assert table["skills"].str[0].to_dict() == MADE.truth()["strands"]
    assert (table["at_risk_right"] > 0.6).all()
    assert (
        RESULT.strand_predictions().groupby("strand")["at_risk"].sum().to_dict()
        == table["at_risk"].to_dict()
    )


@pytest.mark.slow
def test_with_no_link_a_skill_is_seldom_claimed():
    random, ability = np.random.default_rng(0), MADE.ability.to_numpy()[:, None]
    draws = (
        pd.DataFrame(ability + random.normal(0, 0.5, (500, 4)), MADE.ability.index)
        for _ in range(60)
    )
    assert (
        np.mean(
            [
                Strands.of(RESULT.measures, each[[0, 1, 2]], each[3]).summary()["add"].any()
                for each in draws
            ]
        )
        <= 0.05
    )


def test_a_students_own_strand_score_does_not_reach_their_prediction():
    scores = SCORES.set_index("student")[["strand_ratio"]].astype(float).dropna()
    other = scores.copy()
    other.iloc[0] = scores.max() - scores.iloc[0]
    test = RESULT.models["mixed"].actual[scores.index]
    found = [Strands.of(RESULT.measures, each, test) for each in (scores, other)]
    assert all(each.summary()["add"].item() for each in found)
    before, after = (each.predictions["predicted"] for each in found)
    assert after[0] == pytest.approx(before[0]) and after[1] != pytest.approx(before[1])


def test_a_month_has_the_error_of_a_test_date_at_its_end():
    made = simulate_log(Simulation(80, 8000))
    settings = ScoreSettings("grade8", until="2025-12-01", by_month=True)
    table = predict_scores(made.log, made.scores(), settings).by_month.set_index("month")
    assert table.index.tolist() == ["2025-09", "2025-10", "2025-11"]
    direct = predict_scores(
        made.log, made.scores(), replace(settings, until="2025-11-01", by_month=False)
    )
    assert table["mad"]["2025-10"] == pytest.approx(direct.models["mixed"].mad)


def test_later_hints_give_away_more():
    log = read("student,skill,problem,correct,hints\na,A,p,0,1\na,A,q,0,2\nb,A,p,0,3\nb,A,q,1,0\n")
    assert online_metrics(log, BktSettings())["help_given_away"].tolist() == pytest.approx(
        [(1 / 6 + 1) / 2, 1 / 2]
    )


def test_ability_is_where_a_tracker_ends():
    tracker, name = Tracker(fit_model(MADE.log)), MADE.log.students[3]
    for row in MADE.log.answers.query("student == @name").itertuples():
        tracker.update(name, row.skill, row.correct, row.problem, at=row.timestamp)
    expected = tracker.explain(name, "Ratios", name="ratings")["ability"]
    assert RESULT.measures.metrics["ability"][name] == pytest.approx(expected)


def test_the_strands_found_do_not_depend_on_the_earlier_tests_scale():
    scores = MADE.scores().set_index("student")
    strands, earlier = scores.filter(like="strand_"), scores["grade8"]
    usual, tiny = (
        Strands.of(RESULT.measures, strands, earlier * by).summary() for by in (1, 0.001)
    )
    assert tiny["skills"].tolist() == usual["skills"].tolist()
    assert tiny["p_holm"].tolist() == pytest.approx(usual["p_holm"].tolist(), rel=1e-3, abs=0)
