"""Whether time helps.

The combined model differs from its base in two ways: it adds time, and it recalibrates. Random
times can win the paper's test through the second alone, so the verdict is against a control that
is recalibrated too.
"""

from dataclasses import dataclass

from frtkt_core.stats.significance import ALPHA
from frtkt_core.study.paired import ROUNDING, PairedTest
from frtkt_core.study.scored import Scored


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
    def wins_test(self) -> bool:
        return self.test.t < 0 and self.p < ALPHA
