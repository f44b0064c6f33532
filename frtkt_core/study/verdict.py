"""Whether time helps.

The combined model differs from its base in two ways: it adds time, and it recalibrates. Random
times can win the paper's test through the second alone, so the verdict is against a control that
is recalibrated too.
"""

import math
from dataclasses import dataclass

from frtkt_core.stats.shares import Z_95
from frtkt_core.stats.significance import ALPHA, p_text
from frtkt_core.study.paired import ROUNDING, PairedTest
from frtkt_core.study.scored import Scored

Z_POWER_80 = 0.8416212335729143
SMALL_EFFECT = 0.2


@dataclass(frozen=True, eq=False)
class Verdict:
    """`test` is against the control, and `p` is its p-value after any adjustment."""

    test: PairedTest
    base: Scored
    p: float

    @property
    def helps(self) -> bool:
        rivals = min(self.base.rmse, self.test.second.rmse)
        return self._wins_test and self.test.first.rmse < rivals - ROUNDING

    @property
    def name(self) -> str:
        return "helps" if self.helps else "no_clear_gain"

    @property
    def students_needed(self) -> int | None:
        """For 80% power at the effect seen or, if none was, at a small one. To two figures."""
        if self._wins_test:
            return None
        effect = -self.test.d_z if self._gain_seen else SMALL_EFFECT
        needed = math.ceil(((Z_95 + Z_POWER_80) / effect) ** 2 + Z_95**2 / 2)
        return round(needed, 2 - len(str(needed)))

    @property
    def headline(self) -> str:
        if self.helps:
            return "Response time reliably improves knowledge tracing on this log."
        return "Response time gives no clear gain over knowledge tracing on this log."

    @property
    def detail(self) -> str:
        test, (low, high) = self.test, self.test.interval
        size = (
            f"With time, the prediction error (RMSE) goes from {test.second.rmse:.4f} to "
            f"{test.first.rmse:.4f}: a gain of {test.gain:z.4f} "
            f"(95% interval {low:z.4f} to {high:z.4f}; {p_text(self.p)} across students)."
        )
        return f"{size} {self._outlook}".strip()

    @property
    def _wins_test(self) -> bool:
        return self.test.t < 0 and self.p < ALPHA

    @property
    def _gain_seen(self) -> bool:
        """A handful of students says nothing about its size."""
        return self.test.d_z < 0 and len(self.test.student_gains) >= 10

    @property
    def _outlook(self) -> str:
        students, needed = len(self.test.student_gains), self.students_needed
        if needed is None:
            return (
                ""
                if self.helps
                else (
                    "The average student gains, but over all answers the error is not below that "
                    "of both plain and recalibrated KT."
                )
            )
        effect = "a gain of the size seen" if self._gain_seen else "a small gain"
        cost = "Any term that adds nothing costs a little. " * (self.p < ALPHA)
        return (
            cost
            + f"It takes roughly {needed:,} students to show {effect}; this log has {students:,}."
        )
