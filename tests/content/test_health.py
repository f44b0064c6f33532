"""The health of skills and problems, against plain versions and faults that were put there."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from benchmarks.content import keys_to_check, with_a_flat_skill, with_reversed_keys
from frtkt_core import Classroom, check_skills, fit_model, read_log
from frtkt_core.classroom import wording
from frtkt_core.content.additive import fit_additive
from frtkt_core.content.learning_curves import time_curve
from frtkt_core.log.export import clean_table
from frtkt_core.log.names import told_apart
from tests.support import (
    CASES,
    changed,
    from_sequences,
    read,
    simulated,
    uploads,
    with_joint_skills,
)

LOG = simulated(120, 60, ability=1.2, problems=8)


def test_the_additive_model_is_the_penalised_optimum_with_no_slope_below_0():
    log = simulated(12, 60)
    log = changed(log, log.skill == 0, correct=log.opportunity < 3)  # they get worse at it
    ones = (np.eye(12)[log.student], np.eye(4)[log.skill])
    design = np.hstack([*ones, ones[1] * log.opportunity[:, None]])

    def loss(terms):
        return (
            np.logaddexp(0, (1 - 2 * log.correct) * (design @ terms)).sum()
            + (terms[:12] ** 2).sum() / 2
        )

    best = optimize.minimize(
        loss, np.zeros(20), method="SLSQP", bounds=[(None, None)] * 16 + [(0, None)] * 4, tol=1e-9
    ).x
    slope = fit_additive(log)
    assert slope[0] == 0 and slope == pytest.approx(best[16:], abs=0.003)


@pytest.mark.parametrize(
    ("wrong", "students", "curve"),
    [
        ([5, 3, 1], 9, "too little data"),
        ([5, 3], 20, "too little data"),
        ([3, 3, 3], 20, "low and flat"),
        ([16, 12, 8], 20, "still high"),
        ([4, 5, 7], 20, "no learning"),
        ([12, 8, 7], 20, "good"),
    ],
)
def test_a_curve_has_the_first_category_that_applies(wrong, students, curve):
    results = np.arange(students)[:, None] >= np.array(wrong)
    assert check_skills(from_sequences(results.astype(int))).skills["curve"].tolist() == [curve]


def test_problems_in_one_order_are_never_said_to_teach_nothing():
    rows = [(s, "A", f"Q{q}", int(s >= 4 + q)) for s in range(20) for q in range(4)]
    table = pd.DataFrame(rows, columns=["student", "skill", "problem", "correct"])
    curves = [
        check_skills(each).skills["curve"][0] for each in (table, table.drop(columns="problem"))
    ]
    assert curves == ["good", "no learning"]


def test_the_stuck_are_counted_among_those_who_did_it_or_gave_ten():
    did, late, left = [0, 1, 1, 1, 1, 1, 1], [0] * 8 + [1] * 3, [1, 1, 0, 1]
    assert check_skills(from_sequences([did, did, did, late, left])).skills["stuck"][0] == 1 / 4


def test_each_problems_figures_are_of_each_students_first_answer():
    table, rows = check_skills(LOG).problems.set_index("problem"), LOG.answers
    assert list(table) == [
        "skill",
        "students",
        "right",
        "discrimination",
        "median_seconds",
        "flags",
    ]
    for name in LOG.problems[::5]:
        first = rows[rows["problem"] == name].groupby("student").head(1).set_index("student")
        elsewhere = rows[rows["problem"] != name].groupby("student")["correct"].mean()[first.index]
        r = stats.pearsonr(first["correct"], elsewhere).statistic
        expected = [len(first), first["correct"].mean(), r, first["response_time"].median()]
        assert table.loc[name].tolist()[1:5] == pytest.approx(expected)


def test_a_reversed_key_comes_first_with_its_reason_and_sound_logs_are_seldom_flagged():
    health = check_skills(with_reversed_keys(LOG, 9))
    (finding,) = (each for each in health.findings if each.kind == "check the key")
    assert finding.problem == health.answers.worst_first["problem"].iloc[0] == LOG.problems[9]
    weak, _, strong = health.answers.by_ability(finding.problem)["observed"]
    assert strong < weak and finding.reason.startswith(f"{strong:.0%} of the strongest")
    assert [each.students for each in health.findings] == sorted(
        (each.students for each in health.findings), reverse=True
    )
    flagged = [keys_to_check(simulated(200, 100, 10, 20, seed=seed)).any() for seed in range(20)]
    assert np.mean(flagged) <= 0.1


def test_the_few_whom_a_tutor_keeps_on_do_not_make_a_skill_still_high():
    quick, kept_on = [[0, 1, 1, 1]] * 90, [[0, 1, 0, 0] * 3] * 10
    assert check_skills(from_sequences(quick + kept_on)).skills["curve"].tolist() == ["good"]


@pytest.mark.parametrize("stops", [False, True])
@pytest.mark.parametrize("level", [0.3, -1.5])
def test_only_the_skill_that_is_not_learned_is_said_not_to_be(level, stops):
    logs = (with_a_flat_skill(200, seed, level, stops) for seed in range(12))
    flat = np.array([check_skills(log).skills["curve"] for log in logs]) == "no learning"
    assert flat[:, 0].sum() >= 10 and not flat[:, 1:].any()


def test_the_gain_is_that_of_a_regression_with_an_intercept_for_each_student():
    rows = (LOG.skill == 1) & (LOG.opportunity < 10)
    design = np.c_[LOG.opportunity[rows], np.eye(120)[LOG.student[rows]]]
    expected = np.linalg.lstsq(design, LOG.correct[rows])[0][0]
    assert check_skills(LOG).curves.skills["gain"].iloc[1] == pytest.approx(expected)


def test_where_most_skills_are_hard_that_is_said_once():
    results = (np.arange(20)[:, None] >= np.array([18, 14, 10])).ravel()
    rows = [(at // 3, skill, result) for skill in "ABCDEFG" for at, result in enumerate(results)]
    health = check_skills(pd.DataFrame(rows, columns=["student", "skill", "correct"]))
    assert "on 7 of 7 skills" in health.detail and not health.findings


def test_each_single_skill_has_its_own_curve():
    log = with_joint_skills(LOG)
    singles = {part for name in log.skills for part in log.joint_skills.get(name, [name])}
    assert log.joint_skills and set(check_skills(log).skills["skill"]) == singles


def test_a_key_is_doubted_where_the_strong_students_agree_on_another_choice():
    log = read_log(CASES / "content" / "choices.csv", join=CASES / "content" / "choices-key.csv")
    (finding,) = (each for each in check_skills(log).findings if each.problem)
    assert finding.problem == "choices Item.10" and 'choose "3"' in finding.reason


def test_getting_faster_shows_in_the_times_of_right_answers():
    log = from_sequences([[1, 0, 1]] * 10)
    log = changed(log, np.ones(30, bool), response_time=30 / (1 + log.opportunity))
    assert time_curve(log, "A")[["opportunity", "seconds"]].to_numpy().tolist() == [
        [1, 30],
        [3, 10],
    ]


def book(key, seed=0):
    """24 children answer twelve questions with A, the more often the stronger they are."""
    random = np.random.default_rng(seed)
    right = random.random((24, 12)) < np.linspace(0.05, 0.99, 24)[:, None]
    right[:, 0] = np.arange(24) >= 8
    rows = [
        f"Child {chr(97 + at)},{','.join(np.where(own, 'A', 'B'))}" for at, own in enumerate(right)
    ]
    head = [
        "Name," + ",".join(f"Q{n}" for n in range(1, 13)),
        "Topic,Ratio,,,Area",
        f"Key,{key}" + ",A" * 11,
    ]
    return "\n".join([*head, *rows])


def test_the_class_is_told_of_a_wrong_key_before_it_is_blamed():
    log = read(book("B"))
    headline, detail = wording.finding(Classroom.of(log, fit_model(log)))
    assert headline == "Check the answer to “Ratio Q1” before you reteach “Ratio”."
    assert detail.startswith("0% of the strongest") and 'students choose "A"' in detail
    assert "response" not in clean_table(log)
    sound = read(book("A"))
    assert "Check" not in " ".join(wording.finding(Classroom.of(sound, fit_model(sound))))


def test_next_weeks_first_question_is_another_problem():
    table = check_skills(read_log(uploads(one=book("A"), two=book("B", 1)))).problems
    assert len(table) == 24
    assert table["problem"][table["flags"] != ""].tolist() == ["Ratio Q1 (two)"]


def test_long_names_are_cut_so_that_they_can_be_told_apart():
    stem = "[SkillRule: Isolate positive; x+a=b, positive; and then some more words "
    names = [
        f"{stem}{middle} and a long common ending too]" for middle in ("left", "right", "both")
    ]
    short = told_apart([*names, "Area", "z" * 80], 38)
    assert len(set(short)) == 5 and max(map(len, short)) <= 40 and "right" in short[1]


def test_where_students_differ_little_a_wrong_key_shows_in_their_agreement():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(np.mgrid[:200, :40].reshape(2, -1).T, columns=["student", "problem"])
    knows = (random.random(len(rows)) < 0.6) & (rows["problem"] < 20)  # the rest are guessed
    rows["response"] = np.where(knows, "A", random.choice(list("ABCD"), len(rows)))
    rows["key"] = np.where(rows["problem"] == 7, "B", "A")
    table = check_skills(rows.assign(skill="Area")).problems
    assert table["problem"][table["flags"].str.startswith("check")].tolist() == ["7"]
