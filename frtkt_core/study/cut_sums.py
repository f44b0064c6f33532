"""Sums by fine time bin, from which any cuts' table, formula and error follow with no answers.

Cut at many percentiles at once, and any setting's bins are unions of those fine bins.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from frtkt_core.arrays import Floats, Ints
from frtkt_core.evidence import bins_of
from frtkt_core.models.fitting.bases import BASES
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.settings import Settings
from frtkt_core.stats.regression import solve


def fine_bins(rank: Floats, edges: Floats) -> Ints:
    """Each rank's fine bin, as `bins_of` numbers them."""
    ends = np.append(edges, np.inf).astype(rank.dtype)
    return np.asarray(np.searchsorted(ends, rank, side="right"))


def coarse_bins(edges: Floats, settings: Sequence[Sequence[float]]) -> Ints:
    """For each setting of the cuts, the bin that each fine bin falls in. The last is "no bin"."""
    return np.array([bins_of(np.array([0, *edges, np.nan]), cuts) for cuts in settings], np.intp)


class Fitted(NamedTuple):
    """For each setting: FRT by fine bin, Combined as offset + slope * KT, and its mean error."""

    frt: Floats
    offset: Floats
    slope: Floats
    error: Floats


class Sums(NamedTuple):
    """By the fine bin of the previous time: answers, right ones, and KT's predictions.

    `kt_squared` and `kt_right` are the sums of KT² and of KT × the result over all bins.
    """

    answers: Floats
    right: Floats
    kt: Floats
    kt_squared: float
    kt_right: float

    @classmethod
    def of_fold(cls, fold: Fold, settings: Settings, edges: Floats, held_out: bool) -> Self:
        """Those of a fold's training answers, or of those that are `held_out`."""
        rows, base = fold.test if held_out else fold.train, BASES["kt"]
        kt = base.held_out(fold, settings) if held_out else base.predict_all(fold, settings)[rows]
        fine, correct = fine_bins(fold.previous_rank(settings, rows), edges), fold.log.correct[rows]
        by_bin = (1.0 * np.bincount(fine, each, len(edges) + 2) for each in (None, correct, kt))
        return cls._make([*by_bin, (kt * kt).sum(), (kt * correct).sum()])

    def table(self, coarse: Ints) -> tuple[Floats, Floats]:
        """For each setting and bin, the answers and the share right. An empty bin has the mean."""
        n, right = self.answers, self.right
        member = coarse[:, :, None] == np.arange(coarse.max() + 1)
        in_bin = n @ member
        in_bin[:, -1] = 0
        mean = right[:-1].sum() / n[:-1].sum() if n[:-1].any() else right.sum() / n.sum()
        return in_bin, np.where(in_bin > 0, right @ member / np.maximum(in_bin, 1), mean)

    def fit(self, coarse: Ints) -> Fitted:
        """Fit FRT and Combined to these sums, for each setting."""
        n, right, kt, kt_squared, kt_right = self
        frt = np.take_along_axis(self.table(coarse)[1], coarse, 1)
        products = np.zeros((len(coarse), 4, 4))
        products[:, 0, [0, 2, 3]] = n.sum(), kt.sum(), right.sum()
        products[:, [2, 2, 3], [2, 3, 3]] = kt_squared, kt_right, right.sum()
        products[:, [0, 1, 1, 1], [1, 1, 2, 3]] = np.c_[frt @ n, frt**2 @ n, frt @ kt, frt @ right]
        formula, error = solve(products + np.triu(products, 1).transpose(0, 2, 1))
        return Fitted(frt, formula[:, :1] + formula[:, 1:2] * frt, formula[:, 2], error)

    def squared_error(self, offset: Floats, slope: Floats | float) -> Floats:
        """That of offset + slope * KT for each setting. Sums cannot clip it to [0, 1]."""
        of_kt = slope**2 * self.kt_squared + 2 * slope * (offset @ self.kt - self.kt_right)
        of_offset = offset**2 @ self.answers - 2 * offset @ self.right
        return np.asarray(of_offset + self.right.sum() + of_kt)
