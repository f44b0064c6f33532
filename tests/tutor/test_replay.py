"""The replay, against a plain loop over each student's answers on each skill."""

import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from frtkt_core import (
    BktSettings,
    InputError,
    Parameters,
    ParameterSet,
    Settings,
    StopRule,
    Study,
    Tracker,
    TutorSettings,
    compare,
    fit_model,
    load_model,
    replay,
    save_model,
)
from frtkt_core.models.serving.stopping import RULES
from frtkt_core.tutor import wording
from tests.support import changed, from_sequences, simulated, with_breaks, with_joint_skills

TENTHS = ParameterSet(every=Parameters(0.1, 0.1, 0.1, 0.1))
LOG = simulated(150, 60, ability=1.2, difficulty=1)


def masteries(parameters, results):
    known, learn, guess, slip, _ = parameters.row()
    for right in results:
        if_known, if_not = (1 - slip, guess) if right else (slip, 1 - guess)
        known = known * if_known / (known * if_known + (1 - known) * if_not)
        known += (1 - known) * learn
        yield known


def plain_figures(sequences, met, least):
    """`met` says for each sequence whether the rule holds after each of its answers."""
    skipped, following, times, events = 0, [], [], []
    for results, holds in zip(sequences, met, strict=True):
        stop = next((n for n, yes in enumerate(holds, 1) if yes and n >= least), None)
        times.append(stop or len(results))
        events.append(stop is not None)
        skipped += len(results) - times[-1]
        following += results[times[-1] :][:1]
    left = stats.ecdf(stats.CensoredData.right_censored(times, ~np.array(events))).sf
    half = left.quantiles[left.probabilities <= 0.5 + 1e-12]
    return [
        skipped / sum(map(len, sequences)),
        np.mean(following) if following else np.nan,
        np.mean(events),
        half[0] if len(half) else np.nan,
    ]


def sequences_of(log):
    rows = log.answers.assign(skill=log.answers["skill"].astype("str").str.split(r" \+ "))
    return rows.explode("skill").groupby(["student", "skill"])["correct"].agg(list)


@settings(max_examples=25)
@given(
    st.integers(0, 999), st.integers(2, 12), st.integers(1, 30), st.integers(1, 4), st.booleans()
)
def test_it_equals_a_plain_loop(seed, students, each, least, joint):
    log = simulated(students, each, seed=seed, ability=1.5)
    log = with_joint_skills(log) if joint and each > 2 else log
    theirs = Parameters(*np.random.default_rng(seed).uniform(0.05, 0.45, 4))
    ours = Parameters(0.33, 0.17, 0.21, 0.13)
    fixed = BktSettings(
        fixed={name: getattr(ours, name) for name in ("prior", "learn", "guess", "slip")}
    )
    result = replay(
        log, TutorSettings(ParameterSet(every=theirs), least=least), Settings(bkt=fixed)
    )
    sequences = sequences_of(log).tolist()
    scores = {
        "in_a_row": lambda own: [[*own[n::-1], 0].index(0) for n in range(len(own))],
        "given_mastery": lambda own: list(masteries(theirs, own)),
        "mastery": lambda own: list(masteries(ours, own)),
        "predicted": lambda own: [0.21 + each * (1 - 0.13 - 0.21) for each in masteries(ours, own)],
    }
    for name, score in scores.items():
        own = [np.array(score(each)) for each in sequences]
        table = result.rules[result.rules["rule"] == name].query(
            "value != 0.87"
        )  # the most predicted
        for row in table[:: 1 + len(table) // 8].itertuples(index=False):
            expected = plain_figures(sequences, [each >= row.value for each in own], least)
            assert list(row[2:]) == pytest.approx(expected, nan_ok=True)


def tracked(model, log, rule):
    """For each student on each skill, the answers given before a tracker stopped them."""
    save_model(model, file := io.BytesIO())
    tracker, given, done = Tracker(load_model(io.BytesIO(file.getvalue()))), {}, set()
    for row in log.answers.itertuples():
        when = getattr(row, "timestamp", None)
        tracker.update(row.student, row.skill, row.correct, row.problem, at=when)
        for key in {(row.student, skill) for skill in row.skill.split(" + ")} - done:
            given[key] = given.get(key, 0) + 1
            done |= {key} if tracker.should_stop(*key, rule) else set()
    return given


def decided(played, rule):
    own, log = played.player.sequences, played.log
    keys = zip(log.students[own.student], log.skills[own.skill], strict=True)
    return dict(zip(keys, played.player.stops(rule, played.seen).given, strict=True))


@pytest.mark.parametrize("dated", [True, False], ids=["dated", "undated"])
@pytest.mark.parametrize("today", [None, TENTHS], ids=["in a row", "mastery"])
def test_a_tracker_makes_the_replays_decisions(dated, today):
    log = with_joint_skills(with_breaks(simulated(90, 40, ability=1.2), forgetting=0.3))
    log = log if dated else replace(log, answers=log.answers.drop(columns="timestamp"))
    train, test = log.where(log.student < 50), log.where(log.student >= 50)
    tutor = TutorSettings(today, None if today else "in_a_row=4", promise=0.6)
    played, model = replay(Study(train, test), tutor), fit_model(train)
    rules = [played.best_chance.rule, played.change.rule]
    if dated and not today:
        rules += [StopRule(n, kind.usual, least=2) for n, kind in RULES.items() if not kind.given]
    for rule in rules:
        found = tracked(model, test, rule)
        assert found == decided(played, rule) != decided(played, played.today)


def test_an_exit_follows_two_right_answers_and_keeps_nobody_longer():
    played, sequences = replay(LOG), sequences_of(LOG)
    today = {key: plain_stop(own, 3) for key, own in sequences.items()}
    for change in (played.change, played.best_chance):
        new = decided(played, change.rule)
        sooner = [key for key in new if new[key] != today[key]]
        assert len(sooner) > 30 and all(2 <= new[key] < today[key] for key in sooner)
        assert all(sequences[key][: new[key]][-2:] == [1, 1] for key in sooner)
        assert change.held_out and change.right_interval[1] >= 0.8 and not change.longer


def plain_stop(results, run):
    ends = (n for n in range(run, len(results) + 1) if all(results[n - run : n]))
    return next(ends, len(results))


def test_a_log_that_ends_at_todays_rule_has_a_suggestion():
    done = LOG.in_a_row >= 3
    played = replay(LOG.where(LOG.count_on_skill(done) - done == 0))
    assert played.best_chance.share_of_today > 0.01 and np.isnan(played.best_chance.right_today)


@settings(max_examples=12)
@given(
    st.sampled_from([None, "in_a_row=4", "mastery=0.9", "predicted=0.7", "chance=0.7"]),
    st.sampled_from([None, TENTHS]),
    st.sampled_from([None, "in_a_row=2", "mastery=0.8"]),
    st.integers(1, 6),
    st.sampled_from([0.6, 0.9]),
    st.sampled_from(
        [
            BktSettings.paper(),
            BktSettings(forget=True),
            BktSettings(fixed={"guess": {"Ratios": 0.4}}),
        ]
    ),
)
def test_only_todays_controls_move_today(today, parameters, chosen, least, promise, bkt):
    log = simulated(20, 30)
    log = replace(log, answers=log.answers.assign(skill=renamed_first(log, "Ratios")))
    plain = replay(log, TutorSettings(parameters, today))
    other = replay(log, TutorSettings(parameters, today, chosen, least, promise), Settings(bkt=bkt))
    assert other.todays_stops.given.tolist() == plain.todays_stops.given.tolist()
    assert wording.today(other) == wording.today(plain)


def renamed_first(log, name):
    skills = log.answers["skill"]
    return skills if name in log.skills else skills.cat.rename_categories({log.skills[-1]: name})


def test_waiting_for_more_answers_costs_practice():
    log = from_sequences([[1] * 6] * 10)
    change = replay(log, TutorSettings(chosen="in_a_row=3", least=5)).change
    assert (change.answers, change.longer, change.added, change.sooner) == (-20, 10, 20, 0)


def test_an_edit_to_one_skill_changes_the_rule_for_no_other():
    edited = Settings(bkt=BktSettings(fixed={"guess": {LOG.skills[0]: 0.02}}))
    assert replay(LOG, settings=edited).change.rule == replay(LOG).change.rule


@pytest.mark.parametrize(
    ("tutor", "why"),
    [
        (TutorSettings(today="in_a_row=2"), "already stops by two"),
        (TutorSettings(promise=0.999), "At no value"),
    ],
)
def test_no_exit_is_suggested_without_a_reason(tutor, why):
    played = replay(LOG, tutor)
    assert played.change is None and why in wording.finding(played)[1]


def test_the_tracker_says_when_a_skill_is_unknown_to_it():
    tracker = Tracker(fit_model(LOG))
    assert tracker.knows(LOG.skills[0].upper())
    with pytest.warns(UserWarning, match='does not know "Ratoi"') as said:
        tracker.update("s", [LOG.skills[0], "Ratoi"], True, at=datetime(2026, 1, 1))
        tracker.predict("s", [LOG.skills[0], "Ratoi"])
    assert len(said) == 1 and not tracker.knows([LOG.skills[0], "Ratoi"])


def test_the_sets_are_scored_on_held_out_answers_by_the_mean_of_an_answers_skills():
    assert replay(LOG).sets["fitted"].rmse == pytest.approx(compare(LOG).models["kt"].rmse)
    log = with_joint_skills(simulated(6, 20))
    rows = log.answers.assign(skill=log.answers["skill"].astype("str").str.split(r" \+ ")).explode(
        "skill"
    )
    before = rows.groupby(["student", "skill"])["correct"].transform(
        lambda own: [0.1, *masteries(TENTHS.every, own[:-1])]
    )
    expected = (0.1 + 0.8 * before).groupby(level=0).mean()
    assert replay(log, TutorSettings(TENTHS)).sets["given"].predicted == pytest.approx(expected)


def test_only_the_skills_that_have_parameters_are_replayed():
    some = ParameterSet({LOG.skills[0].upper(): TENTHS.every, "Other": TENTHS.every}, name="a.json")
    result = replay(LOG, TutorSettings(some))
    assert result.matched == (LOG.skills[0],) and len(result.log) == (LOG.skill == 0).sum()
    assert wording.parameters(result).startswith(
        'a.json has 1 of the log\'s 4 skills. These of its skills are not in the log: "Other".'
    )
    assert len(replay(LOG, TutorSettings(replace(some, every=TENTHS.every))).log) == len(LOG)
    with pytest.raises(InputError, match="None of the parameters' skills"):
        replay(LOG, TutorSettings(ParameterSet({"Other": TENTHS.every})))


def test_a_change_is_counted_in_answers_and_hours():
    log = changed(
        from_sequences([[1] * 6] * 10 + [[0, 1, 1, 1, 0, 0]] * 10),
        np.ones(120, bool),
        response_time=90,
    )
    change = replay(log, TutorSettings(chosen=StopRule("in_a_row", 2))).change
    assert (change.answers, change.hours, change.held_out) == (20, 0.5, False)
    assert (change.right_next, change.right_today) == pytest.approx((1, 0.5))


@pytest.mark.slow
def test_an_exit_picked_from_noise_is_not_flattered():
    """The next answers are coin flips, so only its own students could keep the promise."""
    tried = []
    for seed in range(30):
        flips = np.random.default_rng(seed).random((150, 12)) < 0.7
        search = replay(from_sequences(flips.astype(int)), TutorSettings(promise=0.74)).exits
        tried += [each.tried for each in search.values() if each.tried and each.tried.sooner]
    right = np.average([each.right_sooner for each in tried], weights=[e.sooner for e in tried])
    assert len(tried) > 10 and right == pytest.approx(0.7, abs=0.035)


def test_the_figures_by_skill_are_those_of_each_skill_alone():
    rule, tutor = StopRule("given_mastery", 0.9), TutorSettings(TENTHS)
    table = replay(LOG, tutor).by_skill(rule).set_index("skill")
    alone = replay(LOG.where(LOG.skill == 1), tutor).figures(rule)
    pd.testing.assert_series_equal(table.loc[LOG.skills[1], alone.index], alone, check_names=False)


@pytest.mark.parametrize(
    "text", ["mastery", "mastery=95", "in_a_row=2.5", "streak=3", "chance=nan"]
)
def test_a_rule_that_makes_no_sense_is_refused(text):
    with pytest.raises(InputError):
        StopRule.parsed(text)


def test_a_chosen_value_between_those_of_the_grid_is_replayed_for_its_own_rule_alone():
    rule = StopRule("in_a_row", 9)
    log = from_sequences([[1] * 12] * 10)
    played = replay(log, TutorSettings(chosen=rule))
    assert played.figures(rule)["skipped"] == 3 / 12
    assert played.rules.query("value == 9")["rule"].tolist() == ["in_a_row"]
