"""Intervals from resampling students."""

from collections.abc import Sequence

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.progress import checkpoint
from frtkt_core.stats.clusters import Z_95, effective_students, t_95

RESAMPLES = 1000


def resampled_means(columns: Sequence[np.ndarray], seed: int) -> Floats:
    """The mean of each per-student column in each resample of students: a row a column."""
    table = np.array(columns, float)
    students = table.shape[1]
    random = np.random.default_rng(seed)
    means = []
    for _ in range(RESAMPLES):
        checkpoint()
        counts = np.bincount(random.integers(students, size=students), minlength=students)
        means.append(np.einsum("cs,s->c", table, counts / students))
    return np.array(means).T


def central_95(draws: Floats, answers: np.ndarray) -> tuple[float, float]:
    """The percentiles, widened as t is wider than the normal for students with these `answers`.

    Unwidened, they are too narrow for a few students, or for a few that outweigh the rest.
    """
    low, middle, high = np.percentile(draws, [2.5, 50, 97.5])
    students = max(
        float(effective_students(answers.sum() * 1.0, np.square(answers * 1.0).sum())), 2
    )
    wider = t_95(students) / Z_95 * np.sqrt(students / (students - 1))
    return float(middle + wider * (low - middle)), float(middle + wider * (high - middle))
