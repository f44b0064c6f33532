import numpy as np
import pytest
from scipy import stats

from frtkt_core import Settings, compare, tune
from frtkt_core.evidence import TABLES
from frtkt_core.stats.shares import shares_by
from frtkt_core.stats.significance import holm
from frtkt_core.study import wording
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.scored import Scored
from frtkt_core.study.verdict import Verdict
from tests.support import changed, from_sequences, simulated


def test_the_tests_equal_scipy():
    result = compare(simulated(120))
    rows = result.predictions()
    errors = rows[["combined", "kt"]].sub(rows["correct"], axis=0).pow(2).groupby(rows["student"])
    first, second = np.sqrt(errors.mean()).to_numpy().T
    found = result.paper_test
    assert (found.t, found.p) == pytest.approx(tuple(stats.ttest_rel(first, second)))
    assert found.student_interval == pytest.approx(
        tuple(stats.ttest_rel(second, first).confidence_interval())
    )
    assert found.wilcoxon_p == pytest.approx(stats.wilcoxon(first, second).pvalue)
    assert found.d_z == pytest.approx((first - second).mean() / (first - second).std(ddof=1))

    def gain(a, b, n):
        return np.sqrt(b.sum() / n.sum()) - np.sqrt(a.sum() / n.sum())

    columns = (*errors.sum().to_numpy().T, errors.size().to_numpy())
    expected = stats.bootstrap(columns, gain, paired=True, method="percentile", random_state=0)
    assert found.interval == pytest.approx(
        expected.confidence_interval, abs=0.3 * expected.standard_error
    )


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_with_one_answer_a_student_a_share_has_nearly_wilsons_interval():
    correct = (np.arange(2000) < 700).astype(int)
    found = shares_by(0 * correct, correct, np.arange(2000))[["low", "high"]].iloc[0].tolist()
    assert found == pytest.approx(
        stats.binomtest(700, 2000).proportion_ci(method="wilson"), abs=1e-4
    )


def test_repeating_each_students_answer_adds_no_certainty():
    correct, student = (np.arange(200) < 70).astype(int), np.arange(200)
    once, often = (
        shares_by(np.zeros(200 * n, int), correct.repeat(n), student.repeat(n)) for n in (1, 50)
    )
    assert often[["low", "high"]].to_numpy() == pytest.approx(once[["low", "high"]].to_numpy())
    assert shares_by(0 * student, correct, 0 * student)["low"].isna().all()


def test_a_shares_interval_covers_with_uneven_students():
    random, held = np.random.default_rng(0), []
    for _ in range(300):
        student = np.repeat(np.arange(20), random.lognormal(3, 1, 20).astype(int) + 1)
        correct = random.random(len(student)) < random.beta(4, 2, 20)[student]
        row = shares_by(0 * student, correct.astype(int), student).iloc[0]
        held.append(row["low"] <= 2 / 3 <= row["high"])
    assert 0.9 <= np.mean(held) < 0.995


def verdict(model, control, base, lengths=(4,) * 30):
    """Every answer is right, and each model makes one prediction for each student."""
    log = from_sequences([[1] * length for length in lengths])
    jitter = np.random.default_rng(0).normal(0, 0.002, (3, len(lengths)))
    first, second, third = (
        Scored(log, np.repeat(level + noise, lengths), 1)
        for level, noise in zip((model, control, base), jitter, strict=True)
    )
    test = PairedTest("a", "b", first, second)
    return Verdict(test, third, test.p)


def test_time_helps_only_if_it_beats_the_control_and_the_base():
    assert verdict(0.8, 0.7, 0.7).name == "helps"
    assert verdict(0.8, 0.7, 0.9).name == "no_clear_gain"
    assert verdict(0.6, 0.7, 0.5).name == "worse"


def test_winning_on_most_students_is_not_enough_if_the_pooled_error_is_worse():
    result = verdict(np.array([0.8] * 29 + [0.5]), 0.7, 0.7, (1,) * 29 + (500,))
    assert result.p < 0.05 and result.test.t < 0
    assert result.name == "no_clear_gain" and result.test.gain < 0


def test_with_no_clear_gain_it_says_what_is_ruled_out():
    result = verdict(np.tile([0.69, 0.71], 15), 0.7, 0.7)
    most = f"{result.test.interval[1]:.4f}"
    assert wording.detail(result, result.test, result.test).endswith(
        f"is unlikely to be above {most}."
    )


def test_with_the_demos_link_time_helps():
    names = [compare(simulated(400, 150, 12, 15, seed=seed)).verdict.name for seed in range(5)]
    assert names == ["helps"] * 5


@pytest.mark.slow
@pytest.mark.parametrize("previous", ["any", "skill"])
def test_noise_seldom_helps_though_untimed_answers_are_mostly_wrong(previous):
    settings, helped = Settings(previous=previous, models=tuple(TABLES)), []
    for seed in range(20):
        log = simulated(80, 60, link=0, seed=seed)
        lost = (log.correct == 0) & (np.random.default_rng(seed).random(len(log)) < 0.1)
        log = changed(log, lost, response_time=np.nan)
        result = compare(log, settings)
        further = [each for each in result.further_tests if "frt" in each.test.model]
        helped.append(
            [each.helps for each in (result.verdict, tune(log, settings).verdict, *further)]
        )
    assert np.shape(helped) == (20, 12)
    assert np.mean(helped, axis=0).max() <= 0.05
