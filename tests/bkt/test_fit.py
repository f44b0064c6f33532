from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from frtkt_core import BktSettings, Simulation, fit_bkt, read_log, simulate_log
from frtkt_core.study.summaries import skill_curve
from tests import oracle
from tests.support import from_sequences, simulated

NAMES = ["prior", "learn", "guess", "slip"]


def drawn(row, students, longest, seed=0):
    prior, learn, guess, slip, forget = row
    random, sequences = np.random.default_rng(seed), []
    for _ in range(students):
        known, answers = random.random() < prior, []
        for _ in range(random.integers(1, longest + 1)):
            answers.append(int(random.random() < (1 - slip if known else guess)))
            known = random.random() >= forget if known else random.random() < learn
        sequences.append(answers)
    return sequences


@pytest.mark.parametrize("forget", [False, True])
def test_the_fit_is_a_fixed_point_of_em_over_all_hidden_paths(forget):
    sequences = drawn((0.3, 0.2, 0.2, 0.1, 0.1 * forget), 200, 6)
    settings = replace(BktSettings.paper(), forget=forget, tolerance=1e-11)
    fit = fit_bkt(from_sequences(sequences), settings)
    row = fit.skill("A").row()
    assert oracle.em_step(row, sequences) == pytest.approx(row, abs=1e-5)
    assert fit.log_likelihood == pytest.approx(
        sum(np.log(oracle.likelihood(row, each)) for each in sequences)
    )


def test_the_default_fit_is_capped_and_shrunk_toward_the_pooled_fit():
    easy, hard = drawn((0.6, 0.3, 0.8, 0.05, 0), 150, 5), drawn((0.2, 0.1, 0.1, 0.2, 0), 40, 5)
    frames = [from_sequences(easy, "easy").answers, from_sequences(hard, "hard").answers]
    fit = fit_bkt(read_log(pd.concat(frames)), BktSettings(max_guess=0.3, tolerance=1e-11))
    caps, pooled = (1, 1, 0.3, 0.49, 0), fit.pooled.row()
    assert oracle.em_step(pooled, easy + hard, caps=caps) == pytest.approx(pooled, abs=1e-5)
    for name, sequences in (("easy", easy), ("hard", hard)):
        row = fit.skill(name).row()
        assert oracle.em_step(row, sequences, pooled, 10, caps) == pytest.approx(row, abs=1e-5)
    assert fit.skill("easy").guess == pytest.approx(0.3)
    assert "at a bound" in fit.summary()["flags"][0]


def test_simulated_parameters_are_recovered():
    made = simulate_log(Simulation(5000, 300_000, skills=5, link=0, ability=0, difficulty=0))
    found = fit_bkt(made.log).summary()
    assert found[NAMES].to_numpy() == pytest.approx(made.parameters[NAMES].to_numpy(), abs=0.025)
    assert found["flags"].eq("").all()


def test_a_forget_rate_is_recovered():
    truth = (0.4, 0.2, 0.15, 0.1, 0.08)
    fit = fit_bkt(from_sequences(drawn(truth, 3000, 30)), BktSettings(forget=True))
    assert fit.skill("A").row() == pytest.approx(truth, abs=0.025)


def test_renaming_the_students_changes_no_digit():
    sequences = drawn((0.3, 0.2, 0.2, 0.1, 0), 80, 12)
    first, second = (fit_bkt(from_sequences(each)) for each in (sequences, sequences[::-1]))
    assert first.skill("A") == second.skill("A")


@pytest.mark.parametrize("settings", [BktSettings(), BktSettings.paper()])
@pytest.mark.parametrize(
    ("sequences", "flag"),
    [
        ([[1] * 5] * 20, "all answers alike"),
        ([[0] * 5] * 20, "all answers alike"),
        ([[0, 1], [1, 1], [1]] * 10, "short sequences"),
        ([[0, 1, 1, 0, 1]] * 3, "few students"),
    ],
)
def test_a_thin_skill_gets_finite_parameters_and_a_flag(sequences, flag, settings):
    summary = fit_bkt(from_sequences(sequences), settings).summary()
    assert np.isfinite(summary[[*NAMES, "log_likelihood"]]).all(axis=None)
    assert flag in summary["flags"][0]


def test_students_who_get_worse_make_the_papers_fit_degenerate_but_not_the_default():
    log = from_sequences([[1, 1, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0]] * 30)
    paper = replace(BktSettings.paper(), extra_starts=10)
    assert "degenerate" in fit_bkt(log, paper).summary()["flags"][0]
    assert not fit_bkt(log, BktSettings(extra_starts=10)).skill("A").degenerate


def test_reaching_the_iteration_cap_is_not_convergence():
    flags = fit_bkt(simulated(), BktSettings(max_iterations=1)).summary()["flags"]
    assert flags.str.contains("not converged").all()


def test_one_sequence_of_100_000_does_not_underflow():
    answers = (np.random.default_rng(0).random(100_000) < 0.7).astype(int)
    fit = fit_bkt(from_sequences([answers]), BktSettings.paper())
    entropy = -(0.7 * np.log(0.7) + 0.3 * np.log(0.3))
    assert -fit.log_likelihood / 100_000 == pytest.approx(entropy, abs=0.005)


def test_intervals_usually_hold_the_truth():
    truth, held = (0.3, 0.2, 0.2, 0.1, 0), []
    for seed in range(15):
        table = fit_bkt(from_sequences(drawn(truth, 300, 12, seed))).intervals("A")
        held += list(pd.Series(truth[:4]).between(table["low"], table["high"]))
        assert (table["high"] - table["low"]).max() < 0.3
    assert np.mean(held) > 0.85


def test_the_learning_curve_counts_the_students_at_each_point():
    curve = skill_curve(fit_bkt(from_sequences([[0, 1, 1], [0, 0], [1]])), "A")
    assert curve["students"].tolist() == [3, 2, 1]
    assert curve["observed"].tolist() == pytest.approx([1 / 3, 1 / 2, 1])


def test_under_ten_students_give_no_interval_and_a_bound_is_named():
    few = fit_bkt(from_sequences(drawn((0.3, 0.2, 0.2, 0.1, 0), 9, 30))).intervals("A")
    assert few["low"].isna().all() and few["note"].str.contains("Under 10 students").all()
    lucky = fit_bkt(
        from_sequences(drawn((0.3, 0.2, 0.3, 0.1, 0), 200, 12)), BktSettings(max_guess=0.1)
    ).intervals("A")
    assert lucky.set_index("parameter")["note"]["guess"] == "At its bound"
