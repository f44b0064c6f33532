"""Whether one model's errors are reliably smaller than another's. The unit is the student."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # it loads scipy.stats, which is slow, only on first use
from scipy.special import stdtr

from frtkt_core.arrays import Floats
from frtkt_core.study.metrics import Scored
from frtkt_core.work import kept

ALPHA = 0.05
RESAMPLES = 1000
ROUNDING = 1e-10
"""Smaller differences in RMSE are arithmetic, not evidence, however consistent they are."""


@dataclass(frozen=True, eq=False)
class PairedTest:
    """The paper's test: a two-tailed paired t-test on each student's RMSE.

    `t` and `d_z` are negative, and gains are positive, when `model` is the better.
    """

    model: str
    against: str
    first: Scored
    second: Scored
    seed: int = 0

    @kept
    def student_gains(self) -> Floats:
        gains = self.second.student_rmse - self.first.student_rmse
        return np.where(np.abs(gains) > ROUNDING, gains, 0.0)

    @property
    def gain(self) -> float:
        """In pooled RMSE."""
        return self.second.rmse - self.first.rmse

    @property
    def student_gain(self) -> float:
        """In mean per-student RMSE."""
        return float(self.student_gains.mean())

    @property
    def share_improved(self) -> float:
        return float((self.student_gains > 0).mean())

    @property
    def d_z(self) -> float:
        """Cohen's d_z. If every student differs by the same amount, there is nothing to test."""
        spread = self.student_gains.std(ddof=1)
        return float(-self.student_gain / spread) if spread > ROUNDING else 0.0

    @property
    def t(self) -> float:
        return float(self.d_z * np.sqrt(len(self.student_gains)))

    @kept
    def p(self) -> float:
        return float(2 * stdtr(len(self.student_gains) - 1, -abs(self.t)))

    @kept
    def wilcoxon_p(self) -> float:
        return (
            float(scipy.stats.wilcoxon(self.student_gains).pvalue)
            if self.student_gains.any()
            else 1.0
        )

    @property
    def interval(self) -> tuple[float, float]:
        return self._intervals[0]

    @property
    def student_interval(self) -> tuple[float, float]:
        return self._intervals[1]

    @kept
    def _intervals(self) -> list[tuple[float, float]]:
        answers = np.diff(self.first.log.student_starts)
        columns = [
            self.first.student_errors,
            self.second.student_errors,
            answers,
            self.student_gains,
        ]
        first, second, count, gain = resampled_means(columns, self.seed)
        return [central_95(np.sqrt(second / count) - np.sqrt(first / count)), central_95(gain)]

    def to_dict(self) -> dict[str, Any]:
        names = "model against t p wilcoxon_p d_z gain interval student_gain student_interval"
        return {name: getattr(self, name) for name in names.split()}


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


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment for making several tests."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(p) for p in adjusted.clip(max=1)[np.argsort(order)]]


def p_text(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.4f}"
