"""Intervals that allow for students, whose own answers are not independent."""

import numpy as np
from scipy.special import stdtr, stdtrit

from frtkt_core.arrays import Floats

Z_95 = 1.959963984540054


def effective_students(answers: Floats, squares: Floats) -> Floats:
    """How many equal students they are worth, from the sums of their counts and squares."""
    return np.asarray(answers**2 / np.maximum(squares, 1))


def t_95(students: Floats | float) -> Floats:
    """Student's t for so many effective students, with at least one degree of freedom."""
    return np.asarray(stdtrit(np.maximum(np.subtract(students, 1), 1), 0.975))


def rmse_gain(errors: Floats, others: Floats, answers: Floats) -> tuple[float, float, float, float]:
    """The gain in pooled RMSE over `others`, its 95% interval and its two-tailed p.

    Each has an entry a student: two sums of squared errors, and a count. The standard error is the
    jackknife's.
    """
    gain = np.sqrt(others.sum() / answers.sum()) - np.sqrt(errors.sum() / answers.sum())
    rest = answers.sum() - answers
    without = np.sqrt((others.sum() - others) / rest) - np.sqrt((errors.sum() - errors) / rest)
    error = max(np.sqrt((len(answers) - 1) * without.var()), 1e-10)
    students = effective_students(answers.sum(), np.square(answers).sum())
    half, p = error * t_95(students), 2 * stdtr(max(students - 1, 1), -abs(gain) / error)
    return float(gain), float(gain - half), float(gain + half), float(p)
