"""Least squares of correctness on one or two models' predictions."""

from dataclasses import dataclass

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask, kernel, read_only

NO_VARIANCE = 1e-12


@dataclass(frozen=True)
class Formula:
    """A linear formula that combines two models' predictions.

    intercept + evidence * (a table's prediction) + base * (a base's), clipped to [0, 1].
    """

    intercept: float
    evidence: float
    base: float

    def apply(self, evidence: Floats | float, base: Floats | float) -> Floats:
        return self.unclipped(evidence, base).clip(0, 1)

    def unclipped(self, evidence: Floats | float, base: Floats | float) -> Floats:
        return np.asarray(self.intercept + self.evidence * evidence + self.base * base)

    def __str__(self) -> str:
        """As the paper writes it."""
        text = f"{self.intercept:.4f} + {self.evidence:.4f} × FRT + {self.base:.4f} × KT"
        return text.replace("+ -", "- ").replace("-", "−")


def regress(evidence: Floats, base: Floats, correct: Ints, train: Mask) -> Formula:
    """Fit a `Formula` to the training answers by least squares."""
    sums = _products(read_only(evidence, np.float64), read_only(base, np.float64), correct, train)
    return Formula(*solve(sums)[0].tolist())


def solve(sums: Floats) -> tuple[Floats, Floats]:
    """Coefficients and mean squared error, from sums of products of (1, predictors..., result).

    Leading axes are separate problems. A predictor that does not vary gets no weight.
    """
    moments = sums / sums[..., :1, :1]
    mean = moments[..., 0, 1:]
    covariance = moments[..., 1:, 1:] - mean[..., :, None] * mean[..., None, :]
    varies = np.diagonal(covariance, axis1=-2, axis2=-1) > NO_VARIANCE
    covariance = covariance * varies[..., :, None] * varies[..., None, :]
    among, with_result = covariance[..., :-1, :-1], covariance[..., :-1, -1]
    slopes = (np.linalg.pinv(among, rtol=1e-10) @ with_result[..., None])[..., 0]
    intercept = mean[..., -1] - (slopes * mean[..., :-1]).sum(axis=-1)
    error = covariance[..., -1, -1] - (slopes * with_result).sum(axis=-1)
    return np.concatenate([intercept[..., None], slopes], axis=-1), error


@kernel
def _products(evidence: Floats, base: Floats, correct: Ints, train: Mask) -> Floats:
    """The sums of products of (1, evidence, base, result), as `solve` takes them.

    They are summed in blocks, so that rounding does not give a constant some variance.
    """
    sums = np.zeros((4, 4))
    n = e = b = y = ee = eb = ey = bb = by = 0.0
    for i in range(len(train)):
        if train[i]:
            n, e, b, y = n + 1, e + evidence[i], b + base[i], y + correct[i]
            ee = ee + evidence[i] ** 2
            eb = eb + evidence[i] * base[i]
            ey = ey + evidence[i] * correct[i]
            bb, by = bb + base[i] ** 2, by + base[i] * correct[i]
        if n == 2048 or i == len(train) - 1:
            block = (n, e, b, y, e, ee, eb, ey, b, eb, bb, by, y, ey, by, y)
            for k in range(16):
                sums[k // 4, k % 4] += block[k]
            n = e = b = y = ee = eb = ey = bb = by = 0.0
    return sums
