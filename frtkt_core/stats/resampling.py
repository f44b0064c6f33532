"""Intervals from resampling students."""

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.stats.clusters import Z_95, effective_students, t_95


def central_95(draws: Floats, answers: np.ndarray) -> tuple[float, float]:
    """A 95% interval from resampled estimates, widened when there are few students.

    `answers` has each student's count. The percentiles are widened as t is wider than the normal.
    Otherwise they are too narrow for a few students, or for a few that outweigh the rest.
    """
    low, middle, high = np.percentile(draws, [2.5, 50, 97.5])
    counts = answers.astype(float)
    students = max(float(effective_students(counts.sum(), np.square(counts).sum())), 2)
    wider = t_95(students) / Z_95 * np.sqrt(students / (students - 1))
    return float(middle + wider * (low - middle)), float(middle + wider * (high - middle))
