"""Shares of right answers, with intervals by student."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.stats.clusters import effective_students, t_95


def shares_by(group: Ints, correct: Ints, student: Ints, **averaged: Floats) -> pd.DataFrame:
    """A table of the share right in each group that has answers, with its 95% interval.

    The columns are `answers`, `students`, the share `observed`, `low`, `high`, and the mean of each
    of `averaged`.

    `low` to `high` is Wilson's 95% interval, for the number of independent answers that would vary
    as the share does when each student is left out in turn. One student gives none.
    """
    groups = int(group.max(initial=0)) + 1
    pair, pairs = np.multiply(student, groups, dtype=np.int64), None
    pair += group
    if pair.max(initial=0) > len(pair):  # a count for every possible pair would be the larger
        pair, pairs = pd.factorize(pair)
    n, right = np.bincount(pair), np.bincount(pair, correct)
    met = np.flatnonzero(n)
    n, right, of = n[met].astype(float), right[met], (met if pairs is None else pairs) % groups
    sums = {name: np.bincount(pair, each)[met] for name, each in averaged.items()}

    def total(values: np.ndarray | None) -> Floats:
        return np.bincount(of, values, groups).astype(float)

    answers, students = total(n), total(None)
    share = total(right) / np.maximum(answers, 1)
    moved = (right - share[of] * n) / np.maximum(answers[of] - n, 1)
    variance = total(moved**2) * (students - 1) / np.maximum(students, 1)
    effective = effective_students(answers, total(n**2))
    worth = np.divide(share * (1 - share), variance, out=effective.copy(), where=variance > 1e-15)
    worth, t = np.minimum(worth, answers), t_95(effective)
    centre = (share * worth + t**2 / 2) / (worth + t**2)
    half = t * np.sqrt(worth * share * (1 - share) + t**2 / 4) / (worth + t**2)
    half[students < 2] = np.nan
    table = {"answers": answers.astype(int), "students": students.astype(int), "observed": share}
    table |= {"low": centre - half, "high": centre + half}
    table |= {name: total(each) / np.maximum(answers, 1) for name, each in sums.items()}
    return pd.DataFrame(table)[answers > 0]
