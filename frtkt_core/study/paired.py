"""Whether one model's errors are reliably smaller than another's. The unit is the student."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # it loads scipy.stats, which is slow, only on first use
from scipy.special import stdtr

from frtkt_core.arrays import Floats
from frtkt_core.caching import cached
from frtkt_core.errors import require
from frtkt_core.result import Result
from frtkt_core.stats.clusters import Estimate, rmse_gain, t_95
from frtkt_core.study.scored import Scored

ROUNDING = 1e-10
"""Smaller differences in RMSE are arithmetic, not evidence, however consistent they are."""


@dataclass(frozen=True, eq=False, repr=False)
class PairedTest(Result):
    """Two models' errors on the same answers, compared in two ways, each with its interval and p.

    The paper's is a two-tailed paired t-test of each student's RMSE: `student_gain`,
    `student_interval`, `t` and `p`. The other pools all answers: `gain`, `interval` and `gain_p`.
    `t` and `d_z` are negative, and gains are positive, when `model` is the better.

    Attributes:
        model: The name of the model that is tested.
        against: The name of the model that it is tested against.
        first: The predictions of `model`.
        second: The predictions of `against`.
    """

    model: str
    against: str
    first: Scored
    second: Scored

    def __post_init__(self) -> None:
        require(
            self.first.log.has_the_answers_of(self.second.log),
            "A paired test needs two predictions of the same answers, and these are of different "
            "ones. To compare two skill models, use compare_skill_models.",
        )

    def __repr__(self) -> str:
        pair = f"{self.model} against {self.against}"
        return f"PairedTest({pair}, t = {self.t:.2f}, p = {self.p:.3g})"

    @cached
    def student_gains(self) -> Floats:
        """How much lower each student's RMSE is under `model`."""
        gains = self.second.student_rmse - self.first.student_rmse
        return np.where(np.abs(gains) > ROUNDING, gains, 0.0)

    @property
    def gain(self) -> float:
        """How much lower the pooled RMSE is under `model`."""
        return self.second.rmse - self.first.rmse

    @property
    def student_gain(self) -> float:
        """The mean of `student_gains`."""
        return float(self.student_gains.mean())

    @property
    def share_improved(self) -> float:
        """The share of students whom `model` predicts better."""
        return float((self.student_gains > 0).mean())

    @property
    def d_z(self) -> float:
        """The effect size, Cohen's d_z.

        It is 0 if every student differs by the same amount, as there is then nothing to test.
        """
        spread = self.student_gains.std(ddof=1)
        return float(-self.student_gain / spread) if spread > ROUNDING else 0.0

    @property
    def t(self) -> float:
        """The paired t statistic of the students' RMSEs."""
        return float(self.d_z * np.sqrt(len(self.student_gains)))

    @cached
    def p(self) -> float:
        """The two-tailed p of `t`."""
        return float(2 * stdtr(len(self.student_gains) - 1, -abs(self.t)))

    @cached
    def wilcoxon_p(self) -> float:
        """The p of Wilcoxon's signed-rank test of `student_gains`."""
        gains = self.student_gains
        return float(scipy.stats.wilcoxon(gains).pvalue) if gains.any() else 1.0

    @property
    def student_interval(self) -> tuple[float, float]:
        """The 95% interval of `student_gain`."""
        students = len(self.student_gains)
        half = float(t_95(students) * self.student_gains.std(ddof=1) / np.sqrt(students))
        return self.student_gain - half, self.student_gain + half

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `gain`, by a jackknife over students."""
        return self.pooled.low, self.pooled.high

    @property
    def gain_p(self) -> float:
        """The two-tailed p of `gain`."""
        return self.pooled.p

    @cached
    def pooled(self) -> Estimate:
        """`gain`, by a jackknife over students."""
        answers = np.diff(self.first.log.student_starts).astype(float)
        return rmse_gain(self.first.student_errors, self.second.student_errors, answers)

    def to_dict(self, brief: bool = False) -> dict[str, Any]:
        """The figures as plain values.

        `brief` leaves out `wilcoxon_p` and `d_z`, and so has no need of scipy.stats.
        """
        names = "model against t p wilcoxon_p d_z gain interval gain_p"
        names += " student_gain student_interval"
        left_out = ("wilcoxon_p", "d_z") if brief else ()
        return {name: getattr(self, name) for name in names.split() if name not in left_out}
