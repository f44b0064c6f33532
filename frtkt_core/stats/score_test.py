"""Whether a categorical predictor has a link of its own with the result: a score test by student.

1. Take an indicator for each bin but one, less its mean in the answer's stratum.
2. Regress the result, and each indicator, on the covariates, and keep the residuals.
3. A student's U is the sum of the result's residual times the indicators'.
4. With u the sum of all U, the statistic is u' pinv(sum of U U') u.
5. p is the share of sign flips of the students' U, and the data itself, that reach it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from frtkt_core.arrays import Floats, Ints

FLIPS = 1999
STUDENTS_AT_ONCE = 256
_SIGNS = 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) - 1


@dataclass(frozen=True, eq=False)
class ScoreTest:
    """All of the test that does not depend on the bins.

    `basis` is the covariates', orthonormal, by rows. `by_student` sums its products with the
    residual, `by_stratum` sums it, and `by_both` sums the residual.
    """

    student: Ints
    stratum: Ints
    basis: Floats
    residual: Floats
    by_student: Floats
    by_stratum: Floats
    by_both: sparse.csr_array

    @classmethod
    def of(cls, correct: Ints, covariates: Floats, stratum: Ints, student: Ints) -> Self:
        """`covariates` has a row each, with any intercept among them."""
        values, vectors = np.linalg.eigh(np.einsum("ai,bi->ab", covariates, covariates))
        kept = values > 1e-12 * values.max()
        basis = np.einsum("ab,ai->bi", vectors[:, kept] / np.sqrt(values[kept]), covariates)
        residual = correct - np.einsum("b,bi->i", np.einsum("bi,i->b", basis, correct), basis)
        student, stratum = student.astype(np.int32), stratum.astype(np.int32)
        return cls(
            student,
            stratum,
            basis,
            residual,
            by_student=np.array([np.bincount(student, residual * row) for row in basis], float),
            by_stratum=np.array([np.bincount(stratum, row) for row in basis], float),
            by_both=sparse.csr_array((residual, (student, stratum))),
        )

    def scores(self, bins: Ints, width: int) -> Floats:
        """U, a row a student. The centring and the regression are taken off the sums."""
        (students, strata), bins = self.by_both.shape, bins.astype(np.intp)
        counts = np.bincount(
            self.stratum * np.intp(width) + bins, minlength=strata * width
        ).reshape(-1, width)
        share = counts / counts.sum(axis=1, keepdims=True).clip(1)
        own = np.bincount(
            self.student * np.intp(width) + bins, self.residual, students * width
        ).reshape(-1, width)
        slopes = np.array([np.bincount(bins, row, width) for row in self.basis]) - np.einsum(
            "cg,gb->cb", self.by_stratum, share
        )
        return np.asarray(
            own - self.by_both @ share - np.einsum("cs,cb->sb", self.by_student, slopes)
        )[:, 1:]

    def p(self, bins: Ints, width: int, seed: int) -> float:
        scores = self.scores(bins, width)
        values, vectors = np.linalg.eigh(np.einsum("sa,sb->ab", scores, scores))
        kept = values > max(1e-10 * values.max(), 1e-12)
        white = np.einsum("sa,ab->sb", scores, vectors[:, kept] / np.sqrt(values[kept]))
        flipped = np.square(_flipped_sums(white, np.random.default_rng(seed))).sum(axis=1)
        return float(
            (1 + (flipped >= np.square(white.sum(axis=0)).sum() - 1e-9).sum()) / (FLIPS + 1)
        )


def _flipped_sums(scores: Floats, random: np.random.Generator) -> Floats:
    """A random byte flips eight students, whose 256 possible sums are worked out once."""
    sums = np.zeros((FLIPS, scores.shape[1]))
    scores = np.pad(scores, ((0, -len(scores) % 8), (0, 0)))
    for first in range(0, len(scores) if scores.size else 0, STUDENTS_AT_ONCE):
        possible = _SIGNS @ scores[first : first + STUDENTS_AT_ONCE].reshape(-1, 8, scores.shape[1])
        for table, flips in zip(
            possible, random.integers(256, size=(len(possible), FLIPS)), strict=True
        ):
            sums += table.take(flips, axis=0)
    return sums
