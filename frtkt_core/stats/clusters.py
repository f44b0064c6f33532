"""Intervals that allow for students, whose own answers are not independent."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from frtkt_core.arrays import Floats

Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    """A figure, with its 95% interval, its two-tailed p, and the variance behind them."""

    value: float
    low: float
    high: float
    p: float
    variance: float


def effective_students(answers: Floats, squares: Floats) -> Floats:
    """How many students of equal weight these unequal ones are worth.

    `answers` is the sum of their counts of answers, and `squares` the sum of the squared counts.
    """
    return np.asarray(answers**2 / np.maximum(squares, 1))


def t_95(students: Floats | float) -> Floats:
    """The two-sided 95% value of Student's t for so many effective students.

    It has at least one degree of freedom.
    """
    return np.asarray(stdtrit(np.maximum(np.subtract(students, 1), 1), 0.975))


def rmse_gain(errors: Floats, others: Floats, answers: Floats) -> Estimate:
    """The gain in pooled RMSE over `others`, its 95% interval and its two-tailed p.

    Each has an entry a student: two sums of squared errors, and a count. The standard error is the
    jackknife's.
    """
    gain = np.sqrt(others.sum() / answers.sum()) - np.sqrt(errors.sum() / answers.sum())
    rest = answers.sum() - answers
    without = np.sqrt((others.sum() - others) / rest) - np.sqrt((errors.sum() - errors) / rest)
    return _jackknifed(gain, without, answers)


def share_gain(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Estimate:
    """How far one pooled share is above another, with its 95% interval and two-tailed p.

    Each share is given as a part and its whole, with an entry a student. The standard error is the
    jackknife's.
    """
    shares, without = [], []
    for part, whole in (first, second):
        shares.append(part.sum() / max(whole.sum(), 1))
        without.append((part.sum() - part) / np.maximum(whole.sum() - whole, 1))
    return _jackknifed(shares[0] - shares[1], without[0] - without[1], first[1] + second[1])


def _jackknifed(gain: float, without: Floats, answers: Floats) -> Estimate:
    error = max(np.sqrt((len(answers) - 1) * without.var()), 1e-10)
    students = effective_students(answers.sum(), np.square(answers).sum())
    half, p = error * t_95(students), 2 * stdtr(max(students - 1, 1), -abs(gain) / error)
    return Estimate(*map(float, (gain, gain - half, gain + half, p, error**2)))
