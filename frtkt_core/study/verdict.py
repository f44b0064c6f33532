"""Whether time helps.

The combined model differs from its base in two ways: it adds time, and it recalibrates. Random
times can win the paper's test through the second alone, so the verdict is against a control that
is recalibrated too.
"""

import math
from dataclasses import dataclass

from frtkt_core.stats.clusters import Z_95
from frtkt_core.stats.significance import ALPHA
from frtkt_core.study.paired import ROUNDING, PairedTest
from frtkt_core.study.scored import Scored

Z_POWER_80 = 0.8416212335729143
SMALL_EFFECT = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """Whether a model beats both its control and its `base`.

    `test` is against the control, and `p` is its p-value after any adjustment.
    """

    test: PairedTest
    base: Scored
    p: float

    def __repr__(self) -> str:
        return f"Verdict({self.name}, gain {self.test.gain:z.4f}, p = {self.p:.3g})"

    @property
    def helps(self) -> bool:
        rivals = min(self.base.rmse, self.test.second.rmse)
        return self.wins_test and self.test.first.rmse < rivals - ROUNDING

    @property
    def name(self) -> str:
        return "helps" if self.helps else "no_clear_gain"

    @property
    def students_needed(self) -> int | None:
        """For 80% power at the effect seen or, if none was, at a small one. To two figures."""
        if self.wins_test:
            return None
        effect = -self.test.d_z if self.gain_seen else SMALL_EFFECT
        needed = math.ceil(((Z_95 + Z_POWER_80) / effect) ** 2 + Z_95**2 / 2)
        return round(needed, 2 - len(str(needed)))

    @property
    def wins_test(self) -> bool:
        return self.test.t < 0 and self.p < ALPHA

    @property
    def gain_seen(self) -> bool:
        """Whether there is a gain to size. A handful of students says nothing about it."""
        return self.test.d_z < 0 and len(self.test.student_gains) >= 10
