"""How well predictions match results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.logs import Log
from frtkt_core.work import kept

Z_95 = 1.959963984540054
SUREST = 1e-6
"""Log loss takes a prediction of 0 or 1 to be this far from it."""


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's held-out predictions for every answer of `log`."""

    log: Log
    predicted: Floats
    parameters: int

    @kept
    def student_errors(self) -> Floats:
        """Each student's sum of squared errors."""
        residual = self.predicted - self.log.correct
        return np.add.reduceat(np.square(residual, out=residual), self.log.student_starts[:-1])

    @property
    def student_rmse(self) -> Floats:
        return np.sqrt(self.student_errors / np.diff(self.log.student_starts))

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.student_errors.sum() / len(self.log)))

    @kept
    def auc(self) -> float:
        """The chance that a right answer is predicted above a wrong one. A tie counts half."""
        wrong, right = (self.predicted.compress(self.log.correct == result) for result in (0, 1))
        wrong.sort()
        right.sort()
        if not len(wrong) or not len(right):
            return np.nan
        return _pairs_in_order(wrong, right) / len(wrong) / len(right)

    @kept
    def log_loss(self) -> float:
        given = np.abs(1 - self.log.correct - self.predicted)
        return float(-np.log(given.clip(SUREST, 1)).mean())

    def skill_rmse(self) -> Floats:
        skill = self.log.skill
        return np.sqrt(
            np.bincount(skill, (self.predicted - self.log.correct) ** 2) / np.bincount(skill)
        )

    def calibration(self, bands: int = 20) -> pd.DataFrame:
        """The share right among answers with about the same prediction, if there are enough."""
        band = np.minimum(self.predicted * bands, bands - 1).astype(np.int8)
        table = shares_by(band, self.log.correct, predicted=self.predicted)
        return table[table["answers"] >= min(20, len(band) // 100)]


@kernel
def _pairs_in_order(wrong: Floats, right: Floats) -> float:
    """Both are sorted. scikit-learn's AUC, which sorts indices, takes several times as long."""
    below = up_to = total = 0
    for value in right:
        while below < len(wrong) and wrong[below] < value:
            below += 1
        while up_to < len(wrong) and wrong[up_to] <= value:
            up_to += 1
        total += below + up_to
    return total / 2


def shares_by(group: Ints, correct: Ints, **averaged: Floats) -> pd.DataFrame:
    """For each group with answers, the share right and the mean of each of `averaged`."""
    answers = np.bincount(group)
    filled = answers > 0
    means = {
        name: np.bincount(group, values)[filled] / answers[filled]
        for name, values in averaged.items()
    }
    return shares(np.bincount(group, correct)[filled], answers[filled]).assign(**means)


def shares(right: np.ndarray, answers: Ints) -> pd.DataFrame:
    """Shares with Wilson's 95% intervals, which treat answers as independent."""
    total = answers + Z_95**2
    centre = (right + Z_95**2 / 2) / total
    half = Z_95 * np.sqrt(right * (answers - right) / np.maximum(answers, 1) + Z_95**2 / 4) / total
    observed = right / np.where(answers > 0, answers, np.nan)
    return pd.DataFrame(
        {"answers": answers, "observed": observed, "low": centre - half, "high": centre + half}
    )
