"""Whether a categorical predictor has a link of its own with the result: a score test by student.

1. Take an indicator for each bin but one, less its mean in the answer's stratum.
2. Regress the result, and each indicator, on the covariates, and keep the residuals.
3. A student's U is the sum of the result's residual times the indicators'.
4. With u the sum of all U, the statistic is u' pinv(sum of U U') u.
5. p is the share of sign flips of the students' U, and the data itself, that reach it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.parallel import in_parallel

FLIPS = 1999
STUDENTS_AT_ONCE, ANSWERS_AT_ONCE = 256, 8192
_SIGNS = 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) - 1


@dataclass(frozen=True, eq=False)
class ScoreTest:
    """The part of the score test that does not depend on the bins, worked out once.

    Attributes:
        inverse: The inverse of the covariates' cross products.
        by_student: Each student's sums of the covariates times the residual.
        by_stratum: Each stratum's sums of the covariates.
        by_run: The residuals by stratum, with a row for each run of one student's answers. It
            shares their memory.
    """

    student: Ints
    stratum: Ints
    covariates: Sequence[np.ndarray]
    inverse: Floats
    residual: Floats
    by_student: Floats
    by_stratum: Floats
    by_run: sparse.csr_array

    @classmethod
    def of(
        cls, correct: Ints, covariates: Sequence[np.ndarray], stratum: Ints, student: Ints
    ) -> Self:
        """Prepare the test for these answers. Any intercept must be among the `covariates`."""
        products = np.zeros((len(covariates), len(covariates) + 1))
        for at in range(0, len(correct), ANSWERS_AT_ONCE):
            block = slice(at, at + ANSWERS_AT_ONCE)
            rows = np.array([own[block] for own in (*covariates, correct)], float)
            products += np.einsum("ai,bi->ab", rows[:-1], rows)
        inverse = np.linalg.pinv(products[:, :-1], 1e-12, hermitian=True)
        residual = correct.astype(float)
        for weight, each in zip(inverse @ products[:, -1], covariates, strict=True):
            residual -= weight * each
        starts = np.flatnonzero(np.append(True, student[1:] != student[:-1]))
        of_runs = (np.add.reduceat(residual * each, starts) for each in covariates)
        runs = np.append(starts, len(student)).astype(stratum.dtype)
        return cls(
            student,
            stratum,
            covariates,
            inverse,
            residual,
            by_student=np.array([np.bincount(student[starts], each) for each in of_runs]),
            by_stratum=np.array([np.bincount(stratum, each) for each in covariates]),
            by_run=sparse.csr_array((residual, stratum, runs)),
        )

    def scores(self, bins: Ints, width: int) -> Floats:
        """Each student's U, with a row a student.

        The centring and the regression are applied to the sums, and not to each answer.
        """

        def table(group: Ints, groups: int, weights: Floats | None) -> Floats:
            cell = group * np.intp(width)
            cell += bins
            return np.bincount(cell, weights, groups * width).reshape(-1, width).astype(float)

        counts = table(self.stratum, self.by_stratum.shape[1], None)
        share = counts / counts.sum(axis=1, keepdims=True).clip(1)
        own = table(self.student, self.by_student.shape[1], self.residual)
        np.subtract.at(own, self.student[self.by_run.indptr[:-1]], self.by_run @ share)
        sums = np.array(in_parallel(lambda each: np.bincount(bins, each, width), self.covariates))
        slopes = self.inverse @ (sums - np.einsum("cg,gb->cb", self.by_stratum, share))
        return np.asarray(own - np.einsum("cs,cb->sb", self.by_student, slopes))[:, 1:]

    def p(self, bins: Ints, width: int, seed: int) -> float:
        """The p-value for a link between these bins and the result."""
        scores = self.scores(bins, width)
        values, vectors = np.linalg.eigh(np.einsum("sa,sb->ab", scores, scores))
        kept = values > max(1e-10 * values.max(), 1e-12)
        white = np.einsum("sa,ab->sb", scores, vectors[:, kept] / np.sqrt(values[kept]))
        flipped = np.square(_flipped_sums(white, np.random.default_rng(seed))).sum(axis=1)
        observed = np.square(white.sum(axis=0)).sum()
        return float((1 + (flipped >= observed - 1e-9).sum()) / (FLIPS + 1))


def _flipped_sums(scores: Floats, random: np.random.Generator) -> Floats:
    """A random byte flips eight students, whose 256 possible sums are worked out once."""
    sums = np.zeros((FLIPS, scores.shape[1]))
    scores = np.pad(scores, ((0, -len(scores) % 8), (0, 0)))
    for first in range(0, len(scores) if scores.size else 0, STUDENTS_AT_ONCE):
        possible = _SIGNS @ scores[first : first + STUDENTS_AT_ONCE].reshape(-1, 8, scores.shape[1])
        _add_drawn(sums, possible, random.integers(256, size=(len(possible), FLIPS)))
    return sums


@kernel
def _add_drawn(sums: Floats, possible: Floats, drawn: Ints) -> None:
    for eight in range(len(possible)):
        for flip in range(len(sums)):
            for column in range(sums.shape[1]):
                sums[flip, column] += possible[eight, drawn[eight, flip], column]
