"""What a model reads: a log, with each answer's time bin and its previous answer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from frtkt_core.arrays import Floats, Ints
from frtkt_core.caching import kept
from frtkt_core.logs import Log


@dataclass(frozen=True, eq=False)
class Binned:
    """`bins` counts from 0, and is `width`, the number of bins, for an untimed answer.

    `scope` is whether the previous answer is on any skill or on the same one. Only a fold can
    give `rank`, as that takes every training time.
    """

    log: Log
    scope: Literal["any", "skill"]
    bins: Ints
    width: int
    rank: Floats | None = None

    @property
    def previous(self) -> Ints:
        return self.log.previous if self.scope == "any" else self.log.previous_on_skill

    @kept
    def previous_bins(self) -> Ints:
        """With no previous answer, as if it were untimed."""
        if self.scope == "skill":
            return np.append(self.bins, np.int8(self.width)).take(self.previous)
        shifted = np.roll(self.bins, 1)
        shifted[self.log.student_starts[:-1]] = self.width
        return shifted
