from itertools import product

import numpy as np
import pytest

from frtkt_core.bkt import Parameters, trace_answers, trace_log
from tests import oracle
from tests.support import simulated


def test_the_worked_values():
    traced = trace_answers(Parameters(0.5, 0.1, 0.1, 0.1), [1, 0, 1])
    assert traced.predicted == pytest.approx([0.5, 0.828, 0.560930], abs=1e-6)
    assert traced.mastery_before == pytest.approx([0.5, 0.91, 0.576163], abs=1e-6)
    assert traced.mastery_after[-1] == pytest.approx(0.931996, abs=1e-6)


@pytest.mark.parametrize("row", [(0.3, 0.2, 0.25, 0.1, 0), (0.7, 0.05, 0.6, 0.7, 0.15)])
def test_predictions_equal_a_sum_over_all_hidden_paths(row):
    for answers in product((0, 1), repeat=5):
        expected = [
            oracle.likelihood(row, [*answers[:t], 1]) / oracle.likelihood(row, answers[:t])
            for t in range(5)
        ]
        assert trace_answers(Parameters(*row), answers).predicted == pytest.approx(expected)


def test_interleaved_skills_are_traced_apart():
    log = simulated(5)
    rows = np.random.default_rng(1).uniform(0.05, 0.4, (4, 4))
    expected = oracle.kt_predictions(log.answers, dict(zip(log.skills, rows, strict=True)))
    assert trace_log(log, np.c_[rows, np.zeros(4)]).predicted == pytest.approx(expected)


def test_errors_bring_mastery_down_after_100_000_right_answers():
    mastery = trace_answers(Parameters(), [1] * 100_000 + [0] * 200).mastery_after
    assert mastery[99_999] > 0.999999
    assert mastery[-1] < 0.2


@pytest.mark.parametrize("row", list(product((0, 1), repeat=4)))
def test_parameters_of_zero_and_one_give_probabilities(row):
    traced = np.array(trace_answers(Parameters(*row), [1, 0, 0, 1] * 100))
    assert ((traced >= 0) & (traced <= 1)).all()
