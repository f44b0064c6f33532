import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from frtkt_core import InputError, ReadOptions, Settings, read_log
from frtkt_core.evidence import Pools, bins_of
from tests import oracle
from tests.support import changed, simulated

TIMES = st.lists(st.integers(1, 30), min_size=20, max_size=120)
CUTS = st.lists(st.integers(1, 99), min_size=1, max_size=9, unique=True).map(sorted)


def timed(seconds):
    fixed = {"student": "s", "skill": "A", "problem": "p", "correct": 1}
    days = pd.date_range("2026-01-01", periods=len(seconds))  # so that no time is a sitting's
    log = read_log(
        pd.DataFrame({**fixed, "response_time": seconds, "date": days}), ReadOptions(time_unit="s")
    )
    return log, Pools(log), np.ones(len(log), bool)


def test_ranks_fall_back_from_the_problem_to_the_skill_to_everything():
    log = simulated(5, 80, skills=8, problems=2)
    log = changed(log, np.arange(len(log)) % 9 == 0, response_time=np.nan)
    train = log.student < 3
    found = Pools(log).ranks(train, "percentile")
    assert set(found.pool) == {-1, 0, 1, 2}
    np.testing.assert_allclose(found.rank, oracle.ranks(log.answers, train))


@given(TIMES, CUTS)
def test_a_cut_is_the_kth_fastest_time_with_ties_going_to_the_faster_bin(seconds, cuts):
    _, pools, everyone = timed(seconds)
    points = [sorted(seconds)[math.ceil(Fraction(len(seconds) * cut, 100)) - 1] for cut in cuts]
    assert list(pools.cut_points(everyone, cuts, "percentile").problems["p"]) == points
    bins = bins_of(pools.ranks(everyone, "percentile").rank, cuts)
    assert bins.tolist() == [sum(each > point for point in points) for each in seconds]


@given(TIMES, CUTS)
def test_cut_points_by_standard_deviation_give_the_same_bins_as_the_ranks(seconds, cuts):
    log, pools, everyone = timed(seconds)
    expected = bins_of(pools.ranks(everyone, "sd").rank, cuts)
    assert pools.cut_points(everyone, cuts, "sd").bins(log).tolist() == expected.tolist()


def test_the_sd_rank_is_the_normal_cdf_of_standardised_log_time():
    _, pools, everyone = timed(seconds := np.arange(1.0, 41) ** 2)
    expected = 100 * stats.norm.cdf(stats.zscore(np.log(seconds)))
    assert pools.ranks(everyone, "sd").rank == pytest.approx(expected)


def test_times_a_rounding_apart_are_the_same():
    _, pools, everyone = timed([118.9999995, 119] * 10)
    assert pools.ranks(everyone, "percentile").rank.tolist() == [0] * 20


@pytest.mark.parametrize(
    "cuts", [(), (50, 5), (5, 5), (0, 50), (50, 100), (math.nan,), range(1, 11)]
)
def test_unusable_cuts_are_refused(cuts):
    with pytest.raises(InputError, match="1 to 9 increasing"):
        Settings(cuts=cuts)
