import numpy as np
import pytest

from frtkt_core import InputError, Simulation, simulate_log
from tests.support import simulated


def test_it_has_the_size_asked_for_and_follows_the_seed():
    log = simulate_log(Simulation(students=60, answers=5000, skills=7)).log
    assert (len(log), len(log.students), len(log.skills), log.simulated) == (5000, 60, 7, True)
    assert log.answers["class"].nunique() == 3
    assert simulated(seed=2).answers.equals(simulated(seed=2).answers)
    assert not np.array_equal(simulated(seed=2).correct, simulated(seed=3).correct)


def test_without_a_link_time_says_nothing_of_the_result():
    def correlation(link):
        rows = simulated(400, 150, link=link).answers
        return rows["correct"].corr(rows.groupby("problem")["response_time"].rank(pct=True))

    assert abs(correlation(0)) < 0.02
    assert correlation(1) < -0.05


def test_a_size_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        Simulation(answers=10**9)
