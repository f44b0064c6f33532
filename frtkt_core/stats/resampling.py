"""Intervals from resampling students."""

from collections.abc import Sequence

import numpy as np

from frtkt_core.arrays import Floats

RESAMPLES = 1000


def resampled_means(columns: Sequence[np.ndarray], seed: int) -> Floats:
    """The mean of each per-student column in each resample of students: a row a column."""
    table = np.array(columns, float)
    students = table.shape[1]
    random = np.random.default_rng(seed)
    means = [
        np.einsum(
            "cs,s->c",
            table,
            np.bincount(random.integers(students, size=students), minlength=students) / students,
        )
        for _ in range(RESAMPLES)
    ]
    return np.array(means).T


def central_95(draws: Floats) -> tuple[float, float]:
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)
