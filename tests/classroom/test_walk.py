import numpy as np
import pytest
from scipy.special import expit, logit

from frtkt_core import Settings, Study
from frtkt_core.bkt import Parameters
from frtkt_core.classroom.made_up_student import TimeEffects, explanation, walk
from frtkt_core.models.ratings.model import TimeAway
from frtkt_core.models.serving.timing import PaperFit
from frtkt_core.stats.regression import Formula
from tests.support import simulated, with_breaks

TIMING = PaperFit((0.2, 0.6, 0.7, 0.5), 0.6, Formula(-0.1227, 0.1928, 0.9821))


def said(*answers):
    return explanation(walk(Parameters(), answers, TIMING, (5, 50, 95)), Parameters())


def test_the_walk_gives_the_worked_values_and_uses_the_previous_time():
    steps = walk(Parameters(), [(1, "very fast"), (0, "slow")], TIMING, (5, 50, 95))
    assert steps["kt"].tolist() == pytest.approx([0.5, 0.828, 0.560930], abs=1e-6)
    assert steps["frt"].tolist() == [0.6, 0.2, 0.7]
    assert steps["combined"][1] == pytest.approx(-0.1227 + 0.1928 * 0.2 + 0.9821 * 0.828)


@pytest.mark.parametrize(
    ("parameters", "why"),
    [(Parameters(0.05, 0.3), "learning"), (Parameters(guess=0.7, slip=0.6), "mistakes likelier")],
)
def test_a_rise_after_a_mistake_is_explained(parameters, why):
    steps = walk(parameters, [(0, "slow")], TIMING, (5, 50, 95))
    assert why in explanation(steps, parameters)[1]


def test_it_says_why_a_very_fast_right_answer_can_lower_the_chance():
    headline, why = said((1, "slow"), (1, "very fast"))
    # -0.1227 + 0.9821 KT + 0.1928 FRT, from KT 0.828 and FRT 0.7 to 0.892 and 0.2
    assert headline == "Right, very fast: the chance that the next is right fell from 83% to 79%."
    assert why.startswith("Being right is a sign") and "may be a guess" in why
    assert "but being very fast takes off 8 points" in why  # 0.1928 * (0.6 - 0.2)
    assert "and being slow adds 2 points" in said((1, "slow"))[1]


def test_a_week_lowers_the_forecast_until_the_next_answer_and_leaves_kt_alone():
    answers = [(1, "fast"), None, None, (1, "fast")]
    steps = walk(Parameters(), answers, TIMING, (5, 50, 95), TimeAway(-0.1, -0.02))
    without = walk(Parameters(), answers[::3], TIMING, (5, 50, 95))["combined"]
    z, h = logit(without[1]), np.log([1, 169, 337])
    assert steps["combined"][1:].tolist() == pytest.approx(
        [*expit(z - h * (0.1 + 0.02 * z)), without[2]]
    )
    assert steps["mastery"][1:4].nunique() == 1
    assert "After 2 weeks away" in explanation(steps[:4], Parameters())[1]


def test_a_log_teaches_only_what_it_is_large_enough_to_support():
    small, large = (
        TimeEffects.of(Study(with_breaks(simulated(*size), forgetting=0.3)), Settings())
        for size in ((24, 12), (100, 50))
    )
    assert small == TimeEffects(None, None)
    assert large.timing and large.time_away.shift < 0
