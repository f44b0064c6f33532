from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from frtkt_core import (
    BktSettings,
    Given,
    InputError,
    ReadOptions,
    Settings,
    compare,
    fit_bkt,
    fit_model,
    read_log,
)
from frtkt_core.bkt import Parameters, answer_kernels
from frtkt_core.bkt.by_column import refined
from tests import oracle
from tests.bkt.test_fit import drawn
from tests.support import from_sequences, simulated

LOG = simulated(60, 40)
GUESS, SLIP = {"easy": 0.6, "hard": 0.1}, {"easy": 0.05, "hard": 0.25}
LEARN, PRIOR = {"text": 0.08, "video": 0.3}, {"North": 0.15, "South": 0.6}


def experiment(students):
    random, rows = np.random.default_rng(0), []
    for student in range(students):
        school = ("North", "South")[student % 2]
        known = random.random() < PRIOR[school]
        for problem, shown in zip(
            random.choice(list(GUESS), 12), random.choice(list(LEARN), 12), strict=True
        ):
            right = random.random() < (1 - SLIP[problem] if known else GUESS[problem])
            rows.append((student, "A", problem, school, shown, int(right)))
            known = known or random.random() < LEARN[shown]
    return pd.DataFrame(rows, columns=["student", "skill", "problem", "School", "Shown", "correct"])


EVERY = BktSettings(guess_slip_by="problem", learn_by="Shown", prior_by="School")


def test_the_counts_equal_enumeration_of_every_hidden_path():
    random = np.random.default_rng(0)
    starts, weights = np.array([0, 1, 7, 11]), np.array([1.0, 2, 1])
    correct, rows = random.integers(2, size=11), random.integers(3, size=(11, 3))
    theta = random.uniform(0.05, 0.45, (3, 5))
    expected, likelihood = np.zeros((3, 5, 2)), 0
    for low, high, weight in zip(starts, starts[1:], weights, strict=False):
        paths = []
        for path in product((0, 1), repeat=high - low):
            events = [(rows[low, 0], 0, path[0])]
            for i, state in enumerate(path, low):
                events.append((rows[i, 2], 2 + state, correct[i] ^ state))
                if i + 1 < high:
                    events.append(
                        (0, 4, 1 - path[i + 1 - low])
                        if state
                        else (rows[i, 1], 1, path[i + 1 - low])
                    )
            paths.append((events, np.prod([abs(1 - did - theta[r, p]) for r, p, did in events])))
        total = sum(p for _, p in paths)
        likelihood += weight * np.log(total)
        for events, p in paths:
            for row, parameter, did in events:
                expected[row, parameter] += weight * p / total * np.array([did, 1])
    found = np.zeros((3, 5, 2))
    assert answer_kernels.count(starts, weights, correct, rows, theta, found) == pytest.approx(
        likelihood
    )
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings", [BktSettings(), BktSettings.paper(), BktSettings(forget=True, fixed={"slip": 0.2})]
)
def test_with_no_column_the_second_kernel_reaches_the_first_ones_fit(settings):
    settings = replace(settings, tolerance=1e-11, max_iterations=20_000)
    fit = fit_bkt(LOG, settings)
    rules = fit.rules.toward(fit.pooled, settings.shrinkage)
    afresh = replace(fit.estimates, parameters=rules.within(Parameters(forget=0.1)))
    found, _ = refined(LOG, np.ones(60), afresh, settings, rules)
    assert found.parameters == pytest.approx(fit.parameters, abs=1e-4)
    assert found.log_likelihood == pytest.approx(fit.estimates.log_likelihood, abs=1e-3)


def test_all_three_kinds_are_recovered_at_once():
    table = fit_bkt(experiment(4000), EVERY).by_column().set_index("value")
    for name, truth in (("guess", GUESS), ("slip", SLIP), ("learn", LEARN), ("prior", PRIOR)):
        assert table[name].dropna().to_dict() == pytest.approx(truth, abs=0.03)


def test_a_value_is_shrunk_toward_its_skill_by_five_answers():
    """With the skill always known, every error is a slip."""
    rows = pd.DataFrame({"student": range(30), "skill": "A", "problem": ["p"] * 10 + ["q"] * 20})
    rows["correct"] = [0] * 4 + [1] * 24 + [0] * 2
    settings = BktSettings(guess_slip_by="problem", shrinkage=0, fixed={"prior": 1})
    table = fit_bkt(read_log(rows, ReadOptions(accept="one-each")), settings).by_column()
    assert table["slip"].tolist() == pytest.approx([(4 + 1) / 15, (2 + 1) / 25], abs=1e-4)
    assert table[["answers", "right"]].to_numpy().tolist() == [[10, 6], [20, 18]]


def test_an_answer_has_its_own_learn_rate_and_an_unseen_value_its_skills():
    rows = experiment(200)
    fit, model = fit_bkt(rows, EVERY), fit_model(rows, Settings(bkt=EVERY))
    own, skill = fit.by_column().set_index("value"), fit.skill("A")
    new = rows[:2].assign(
        problem=["hard", "new"], Shown=["video", "text"], School="East", correct=1
    )
    guess, slip = own.loc["hard", ["guess", "slip"]]
    first = skill.prior * (1 - slip) + (1 - skill.prior) * guess
    known = skill.prior * (1 - slip) / first
    known += (1 - known) * own["learn"]["video"]
    expected = [first, known * (1 - skill.slip) + (1 - known) * skill.guess]
    assert model.predict(new)["kt"].tolist() == pytest.approx(expected)
    with pytest.raises(InputError, match='no kept column "School"'):
        model.predict(read_log(new))


def test_no_problem_is_degenerate_though_an_easy_one_passes_the_bound():
    table = fit_bkt(simulated(difficulty=3), BktSettings(guess_slip_by="Problem")).by_column()
    assert table["guess"].max() > 0.6
    assert (table["guess"] + table["slip"]).max() <= 0.98 + 1e-9


@pytest.mark.parametrize("setting", ["guess_slip_by", "prior_by"])
@pytest.mark.parametrize("column", ["hints", "attempts", "Gave up", "Typed"])
def test_what_is_known_only_after_an_answer_may_set_only_learn(setting, column):
    random, rows = np.random.default_rng(0), LOG.answers
    own = {
        "Gave up": (rows["correct"] == 0) & (random.random(len(rows)) < 0.4),
        "Typed": (LOG.problem + (1 - LOG.correct) * random.integers(1, 9, len(rows))) % 9,
    }
    log = read_log(rows.assign(**own), ReadOptions(keep=tuple(own)))
    with pytest.raises(InputError, match="known only after the answer"):
        fit_bkt(log, BktSettings(**{setting: column}))
    assert fit_bkt(log, BktSettings(learn_by=column)).by_column()["value"].nunique() > 1


def test_a_column_that_names_students_is_refused():
    rows = experiment(20).eval("Email = student + 100")
    with pytest.raises(InputError, match="belong to one student"):
        fit_model(rows, Settings(bkt=BktSettings(prior_by="Email")))


def test_with_one_parameter_fixed_the_rest_are_a_fixed_point_of_em():
    sequences = drawn((0.3, 0.2, 0.2, 0.1, 0), 200, 6)
    settings = replace(BktSettings.paper(), fixed={"guess": 0.35}, tolerance=1e-11)
    row = fit_bkt(from_sequences(sequences), settings).skill("A").row()
    step = oracle.em_step(row, sequences)
    assert row[2] == 0.35 != pytest.approx(step[2], abs=0.01)
    assert np.delete(step, 2) == pytest.approx(np.delete(row, 2), abs=1e-5)


@pytest.mark.parametrize("column", [None, "problem"])
def test_a_named_skills_value_outranks_that_for_all_and_the_bound(column):
    fixed = [
        Given("guess", 0.6, "place  VALUE"),
        Given("guess", 0.25),
        Given("forget", 0.1, "Ratios"),
    ]
    fit = fit_bkt(LOG, BktSettings(fixed=fixed, guess_slip_by=column))
    table = fit.summary().set_index("skill")
    assert table["guess"].tolist() == [0.25, 0.25, 0.6, 0.25]
    assert table["forget"].tolist() == [0, 0, 0, 0.1]
    assert "at a bound" not in table["flags"]["Ratios"]
    assert fit.intervals("Place value").iloc[2, 1:].tolist() == [0.6, 0.6, 0.6, "Fixed"]
    assert not column or set(fit.by_column()["guess"]) == {0.25, 0.6}


def test_fixed_values_are_not_counted_as_parameters():
    settings = Settings(bkt=BktSettings(fixed={"slip": 0.1, "prior": {"Ratios": 0.3}}))
    assert compare(LOG, settings).models["kt"].parameters == 4 * 3 - 1


def test_a_start_decides_which_of_two_mirror_fits_is_found():
    log, paper = from_sequences(drawn((0.5, 0, 0.1, 0.1, 0), 200, 8)), BktSettings.paper()
    assert not fit_bkt(log, paper).skill("A").degenerate
    mirrored = replace(paper, start={"guess": {"A": 0.9}, "slip": 0.9})
    assert fit_bkt(log, mirrored).skill("A").degenerate


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fixed": {"gues": 0.1}}, "not a parameter"),
        ({"fixed": {"guess": 2}}, "from 0 to 1"),
        ({"fixed": "guess=0.2"}, "as in"),
        ({"start": {"guess": 0.7}}, "Raise the bound"),
        ({"fixed": {"slip": {"Ratio": 0.1}}}, '"Ratio", which the log lacks'),
        ({"learn_by": "School"}, 'no kept column "School"'),
    ],
)
def test_a_setting_that_cannot_hold_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        fit_bkt(LOG, BktSettings(**settings))
