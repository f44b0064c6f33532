"""Least squares with stepwise selection by BIC, for every leave-one-out at once.

    BIC = n ln(1 - R^2) + p ln n

Leaving a student out is a rank-one change to the matrix of cross products, and adding or dropping
a metric is one sweep of that matrix (Goodnight 1979). So the work is linear in students.
"""

from dataclasses import dataclass

import numpy as np

from frtkt_core.arrays import Floats, Mask

COLLINEAR = 1e-8
BATCH = 2000


@dataclass(frozen=True, eq=False)
class Regression:
    """The fit to all scored students, and a prediction for every student.

    A scored student's prediction comes from a selection and a fit that left them out. Each
    metric is held within the range of the students in that fit, as a line says nothing beyond it.
    `spread` is sqrt(1 + leverage), by which an error grows away from the centre of the data.
    """

    chosen: Mask
    intercept: float
    weights: Floats
    bic: float
    predicted: Floats
    spread: Floats


def fit_scores(metrics: Floats, scores: Floats, select: bool, hold: bool = True) -> Regression:
    """Regress scores on metrics, and predict each student from a fit that left them out.

    `scores` is NaN for students who have none. Without `select`, every metric is used.
    Without `hold`, a metric may go beyond the range of the others.
    """
    scored = ~np.isnan(scores)
    n, table = int(scored.sum()), np.column_stack([metrics, scores])
    mean, sd = table[scored].mean(axis=0), table[scored].std(axis=0)
    sd = np.where(sd > 1e-12 * np.abs(mean), sd, np.inf)
    standard = (table - mean) / sd
    products = standard[scored].T @ standard[scored]

    whole = products[None].copy()
    chosen = _select(whole, n, select)
    held = _within_the_others(standard[:, :-1], scored) if hold else standard[:, :-1]
    predicted, leverage = _predict(whole, chosen, held, n)
    for rows in np.array_split(np.flatnonzero(scored), n // BATCH + 1):
        own = standard[rows] * n / (n - 1)  # from the mean of the others
        others = products - own[:, :, None] * standard[rows, None, :]
        centred = held[rows] + standard[rows, :-1] / (n - 1)
        change, leverage[rows] = _predict(others, _select(others, n - 1, select), centred, n - 1)
        predicted[rows] = change - standard[rows, -1] / (n - 1)

    weights = np.where(chosen[0], whole[0, :-1, -1], 0) * sd[-1] / sd[:-1]
    return Regression(
        chosen[0],
        float(mean[-1] - weights @ mean[:-1]),
        weights,
        float(_bic(whole[0, -1, -1], chosen.sum(), n) - _bic(products[-1, -1], 0, n)),
        mean[-1] + sd[-1] * predicted,
        np.sqrt(1 + leverage),
    )


def _within_the_others(metrics: Floats, scored: Mask) -> Floats:
    """Each student's metrics, held within the range of the other scored students'."""
    ordered = np.sort(metrics[scored], axis=0)
    # Only the lowest and the highest are outside the others' range, which ends at the next one.
    low = np.where(scored[:, None], ordered[1], ordered[0])
    high = np.where(scored[:, None], ordered[-2], ordered[-1])
    return np.asarray(metrics.clip(low, high))


def _bic(error: Floats, size: np.ndarray | int, n: int) -> Floats:
    """BIC, up to a constant. The floor stops rounding from improving on a perfect fit."""
    return np.asarray(n * np.log(np.maximum(error, 1e-12 * n)) + size * np.log(n))


def _select(products: Floats, n: int, select: bool) -> Mask:
    """Sweep each matrix in place while a step lowers BIC, and return the metrics swept in."""
    chosen = np.zeros((len(products), products.shape[1] - 1), bool)
    active = np.arange(len(products))
    while len(active):
        matrix, inside = products[active], chosen[active]
        pivot, error = np.diagonal(matrix, axis1=1, axis2=2)[:, :-1], matrix[:, -1:, -1]
        size = inside.sum(axis=1, keepdims=True)
        allowed = np.where(inside, select, (pivot > COLLINEAR * n) & (size < n - 2))
        after = error - matrix[:, :-1, -1] ** 2 / np.where(allowed, pivot, 1)
        change = _bic(after, size + np.where(inside, -1, 1), n) - _bic(error, size, n)
        change = np.where(allowed, change.round(9) if select else -1, 0)
        moving = change.min(axis=1) < 0
        active, best = active[moving], change.argmin(axis=1)[moving]
        products[active] = _swept(matrix[moving], best)
        chosen[active, best] ^= True
    return chosen


def _swept(matrix: Floats, index: np.ndarray) -> Floats:
    """Sweep each matrix on its `index`, which adds that metric to the fit or drops it.

    A swept metric's pivot is negative, and sweeping it again drops it.
    """
    each = np.arange(len(matrix))
    row = matrix[each, index]
    pivot = row[each, index][:, None]
    result = matrix - row[:, :, None] * (row / pivot)[:, None, :]
    result[each, index] = result[each, :, index] = row / np.abs(pivot)
    result[each, index, index] = -1 / pivot[:, 0]
    return np.asarray(result)


def _predict(swept: Floats, chosen: Mask, centred: Floats, n: int) -> tuple[Floats, Floats]:
    used = centred * chosen
    distance = -(used[:, None, :] @ swept[:, :-1, :-1] @ used[:, :, None])[:, 0, 0]
    return (used * swept[:, :-1, -1]).sum(axis=1), 1 / n + distance.clip(0)
