"""The plain version here follows the manual's equations, a dictionary at a time."""

from copy import deepcopy
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from frtkt_core import InputError, Settings, Study, Tracker, compare, fit_model, read_log
from frtkt_core.classroom import TrackRecord
from frtkt_core.log import Log
from frtkt_core.models.ratings import PARTS, kernels, objective
from frtkt_core.models.ratings.sequences import in_fixed_order, links_of
from frtkt_core.models.ratings.weights import Weights
from frtkt_core.study.overview import Overview
from frtkt_core.study.ratings import moves
from tests.support import changed, from_sequences, simulated, with_breaks

LOG = changed(simulated(30, 40), np.arange(1200) % 13 == 0, problem=None, response_time=np.nan)
LOG = with_breaks(LOG, forgetting=0.3)
BOTH = Settings(models=("ratings", "ratings_time"))


def plain_parts(ratings, rows):
    skills, problems = ratings.skills.table, ratings.problems.table["easiness"]
    state, last, found = {}, {}, []
    for row in rows.assign(at=LOG.answers["timestamp"]).itertuples():
        scopes = {
            "ability": "",
            "form": "",
            "skill_rating": row.skill,
            "problem_memory": row.problem,
        }
        own = {part: state.get((row.student, part, str(at)), (0, 0)) for part, at in scopes.items()}
        level, slope = skills.loc[row.skill]
        practice = slope * np.log(1 + own["skill_rating"][1])
        found.append([level, practice, problems.get(row.problem, 0), *(v for v, _ in own.values())])
        spacing, then = 0, last.get((row.student, row.skill))
        for rule, name in (
            (ratings.skill_spacing, row.skill),
            (ratings.problem_spacing, row.problem),
        ):
            if pd.notna(name) and (met := last.get((row.student, name))):
                at_once, slope = rule.after_right if met.correct else rule.after_wrong
                spacing += at_once + slope * np.log(row.Index - met.Index)
            last[row.student, name] = row
        found[-1].append(spacing)
        h = np.log(1 + (row.at - then.at) // pd.Timedelta(hours=1)) if then else 0
        found[-1].append(h * (ratings.time_away.shift + ratings.time_away.shrink * sum(found[-1])))
        time_bin = 4 if pd.isna(row.time_bin) else row.time_bin
        cell = row.correct + 2 * time_bin * ratings.timed
        for part, (v, n) in own.items():
            rule = ratings.updates[part]
            push = rule.gain[cell] * (row.correct - expit(sum(found[-1]))) + rule.step[cell]
            if pd.notna(scopes[part]):
                state[row.student, part, scopes[part]] = (
                    v + ((rule.keep - 1) * v + push) / (1 + rule.fade * n),
                    n + 1,
                )
    return np.array(found)


@pytest.mark.parametrize("name", BOTH.models)
def test_predictions_and_their_parts_follow_the_equations(name):
    model = fit_model(LOG)
    rows = model.predict(LOG)
    expected = plain_parts(model.parts[name], rows)
    assert model.explain(LOG, name)[list(PARTS)].to_numpy() == pytest.approx(expected)
    assert rows[name].to_numpy() == pytest.approx(expit(expected.sum(axis=1)))
    ability, form = (model.parts[name].updates[part] for part in ("ability", "form"))
    assert (ability.keep, set(ability.step), form.fade) == (1, {0}, 0)


@pytest.mark.parametrize("name", Weights._fields)
def test_the_gradient_equals_finite_differences(name):
    random = np.random.default_rng(0)
    cell = (LOG.correct + 2 * random.integers(3, size=len(LOG))).astype(np.uint8)
    practised = np.array([True, True, False, True])
    loss = objective.Objective(
        links_of(LOG), np.arange(0, 30, 2), LOG.problem + 1, cell, practised, random.random(6)
    )
    start = Weights.start(4, len(LOG.problems) + 1, 6)
    weights = Weights(*(each + random.normal(0, 0.2, each.shape) for each in start))
    values = getattr(weights, name)
    expected = np.zeros(values.shape)
    for at in np.ndindex(values.shape):
        for sign in (1, -1):
            moved = values.copy()
            moved[at] += sign * 1e-5
            expected[at] += sign * loss(weights._replace(**{name: moved}), False)[0] / 2e-5
    assert np.abs(expected).max() > 0.1
    found = getattr(loss(weights, name == "easiness")[1], name)
    assert found == pytest.approx(expected, rel=1e-5, abs=1e-6)


def test_an_answers_easiness_is_one_newton_step_back_from_its_student():
    random, slot = np.random.default_rng(0), LOG.problem + 1
    p, easiness = random.uniform(0.2, 0.8, len(LOG)), random.normal(size=slot.max() + 1)
    found = kernels.without_own(links_of(LOG), np.arange(20), slot, p, easiness, 2.0)
    for i in np.flatnonzero((LOG.student < 20) & (slot > 0))[::37]:
        same, own = (slot == slot[i]) & (LOG.student < 20), LOG.student == LOG.student[i]
        back = (LOG.correct - p)[same & own].sum() / ((p * (1 - p))[same & ~own].sum() + 2)
        assert found[i] == pytest.approx(easiness[slot[i]] - back)


def test_problems_that_are_answered_once_are_not_exploited():
    log = simulated(150, 60, problems=3000)
    result = compare(log, Settings(models="ratings", folds=2))
    assert result.models["ratings"].auc > result.models["kt"].auc - 0.01


def test_a_large_log_reaches_the_same_fit_by_a_sample_and_in_parts(monkeypatch):
    log = simulated(300, 30)
    plain = fit_model(log).predict(log)["ratings_time"]
    monkeypatch.setattr(objective, "COSTLY", 5000)
    monkeypatch.setattr(objective, "ANSWERS_WORTH_A_THREAD", 2000)
    assert (fit_model(log).predict(log)["ratings_time"] - plain).abs().mean() < 0.005


def test_only_a_skill_whose_problems_come_in_one_order_has_no_practice():
    random, rows = np.random.default_rng(0), []
    for student in range(24):
        quiz = [q for q in range(8) if random.random() > 0.05]
        orders = {"Quiz": quiz, "Shuffled": random.permutation(8), "Twice": [0, 1, 2, 3] * 2}
        rows += [(student, k, f"{k}{q}", random.integers(2)) for k in orders for q in orders[k]]
    log = read_log(pd.DataFrame(rows, columns=["student", "skill", "problem", "correct"]))
    assert in_fixed_order(log, links_of(log), np.ones(len(log), bool)).tolist() == [1, 0, 0]
    assert (fit_model(log).ratings().skills.table["practice"] == 0).tolist() == [1, 0, 0]


@pytest.mark.parametrize("sequences", [[[1] * 30] * 6, [[0]] * 6, [[0, 1] * 20_000, [1]]])
def test_odd_logs_get_finite_predictions(sequences):
    log = from_sequences(sequences)
    assert compare(log, BOTH).predictions()["ratings"].between(0, 1, "neither").all()
    assert "nan" not in Overview(compare(log).with_ratings()).best_line


def test_a_held_out_prediction_opens_into_parts_that_add_up_to_it():
    result = compare(LOG, BOTH)
    rows, predicted = result.explain("ratings_time"), result.predictions()["ratings_time"]
    assert rows[list(PARTS)].sum(axis=1).to_numpy() == pytest.approx(logit(predicted))
    one = result.explain("ratings_time", LOG.students[7])
    assert one["predicted"].tolist() == pytest.approx(predicted[LOG.student == 7].tolist())
    with pytest.raises(InputError, match="have parts"):
        result.explain("kt")


def test_an_error_that_says_nothing_is_seen_to_move_the_ratings_least():
    """One answer in 25 is a stray click, which is wrong whatever the student knows."""
    log = simulated(200, 80, link=0, ability=1.5)
    stray = np.random.default_rng(0).random(len(log)) < 0.04
    study = Study(changed(log, stray, correct=0, response_time=0.01))
    table = moves(study.split(BOTH).whole, BOTH, "ratings_time").set_index(["correct", "bin"])
    assert table["answers"][0, "Extremely short"] >= stray.sum()
    assert table["points"][0].idxmax() == "Extremely short"
    assert table["points"][0, "Short"] < 0 < table["points"][1, "Short"]


@pytest.mark.slow
def test_where_problems_differ_and_time_tells_the_ratings_with_time_are_best():
    result = compare(simulated(300, 100, difficulty=1.5)).with_ratings()
    assert Overview(result).best == "ratings_time" and result.time_adds["ratings"].interval[0] > 0


@pytest.mark.slow
def test_on_random_times_it_beats_its_control_no_more_often_than_chance():
    wins = []
    for seed in range(40):
        # Here a right answer says more than a wrong one, which the bins must get no credit for.
        log = simulated(60, 50, link=0, ability=1.5, seed=seed)
        log = changed(log, np.random.default_rng(seed).random(len(log)) < 0.25, correct=0)
        test = compare(log, Settings(models="ratings_time", folds=2)).test(
            "ratings_time", "ratings"
        )
        wins.append(test.t < 0 and test.p < 0.05)
    assert np.mean(wins) <= 0.05


def test_a_long_record_is_not_forgotten():
    tracker, (known, unknown) = Tracker(fit_model(LOG)), LOG.skills[:2]
    for _ in range(300):
        tracker.update("s", known, True)
        tracker.update("s", unknown, False)
    chance = tracker.standing("s").set_index("skill")["chance"]
    assert chance[known] > 0.6 and chance[unknown] < 0.4


def test_held_out_predictions_and_the_chance_follow_an_absence():
    log = with_breaks(simulated(300, 100, link=0), forgetting=0.4)
    back = log.moments - np.append(log.moments, np.nan)[log.previous_on_skill] >= 48 * 3.6e6
    dated, undated = (
        compare(each, Settings(models="ratings", folds=2)).predictions()["ratings"][back].mean()
        for each in (log, Log.of(log.answers.drop(columns="timestamp")))
    )
    assert dated == pytest.approx(log.correct[back].mean(), abs=0.04)
    assert undated > log.correct[back].mean() + 0.1
    later = TrackRecord.by_folds(Study(log), Settings(folds=2)).checks.query("days >= 2")
    assert later["chance"].mean() == pytest.approx(later["next"].mean(), abs=0.06)


def test_no_absence_reverses_the_order_of_two_students():
    logits = np.array([-2.0, 0, 2])
    assert (np.diff(logits + kernels.time_away(50, logits, -0.1, -0.3)) >= 0).all()


def test_the_minutes_of_a_timestamp_reach_no_prediction():
    """A timestamp may be that of submission, and so hold the answer's own time."""
    model, tracker = fit_model(LOG), Tracker(fit_model(LOG))
    tracker.update("s", "Ratios", True, at=datetime(2026, 9, 1, 9))
    quick, slow, next_day = (
        tracker.predict("s", "Ratios", at=datetime(2026, 9, *at))
        for at in ((1, 9, 1), (1, 9, 59), (2, 9))
    )
    assert quick == slow == tracker.predict("s", "Ratios")
    assert next_day["ratings"] < quick["ratings"] and next_day["kt"] == quick["kt"]
    assert model.ratings().converged


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(objective, "MOST_PASSES", 1)
    with pytest.warns(UserWarning, match="did not converge"):
        assert not fit_model(LOG).ratings().converged
    assert any("did not converge" in note for note in compare(LOG, BOTH).notes)


@pytest.mark.parametrize("name", BOTH.models)
def test_the_chart_of_moves_is_what_the_tracker_does(name):
    log = Log.of(
        LOG.answers.drop(columns="timestamp").assign(
            problem=pd.Categorical([None] * len(LOG), pd.Index([], dtype="str"))
        )
    )
    model, found = fit_model(log), {0: [], 1: []}
    tracker = Tracker(model)
    for row in log.answers.itertuples():
        who, copied = (row.student, row.skill), Tracker(model)
        copied.students = deepcopy({row.student: tracker._find(row.student)})
        copied.update(*who, row.correct, seconds=1e-3)
        before, after = (logit(each.predict(*who)[name]) for each in (tracker, copied))
        found[row.correct].append(after - before)
        tracker.update(*who, row.correct, seconds=row.response_time)
    table = moves(Study(log).split(BOTH).whole, BOTH, name).groupby("correct").first()
    assert set(table["bin"]) <= {"Any time", "Extremely short"}
    assert table["move"].tolist() == pytest.approx([np.mean(found[0]), np.mean(found[1])])
