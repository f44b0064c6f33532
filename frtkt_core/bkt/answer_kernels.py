"""EM by a plain forward-backward pass over answers, for parameters that differ by a column.

Prefix trees cannot serve there, since equal results no longer mean equal states.

Parameters are rows of one table: the skill's in row 0, and then one for each value of a column.
Each answer names three rows: for its prior, its learn, and its guess and slip.

Kernels that call each other stay in this file: Numba's cache misses edits in another.
"""

import numpy as np

from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.bkt.kernels import (
    EDGE,
    FORGET,
    GUESS,
    HIGHEST,
    LEARN,
    LOWEST,
    MEAN,
    ODDS_FLOOR,
    PRIOR,
    PSEUDO,
    SLIP,
)

OF_PRIOR, OF_LEARN, OF_GUESS_AND_SLIP = range(3)
TOWARD_SKILL = 5.0
"""The pseudo-answers that pull a value's estimate toward its skill's."""


@kernel
def count(
    starts: Ints, weights: Floats, correct: Ints, rows: Ints, theta: Floats, counts: Floats
) -> float:
    """Take the E step for the sequences that begin at `starts`, and return their log-likelihood.

    Each sequence counts `weights` times. For each row and parameter, it adds to `counts` the
    expected number of events, and the number of chances for one.
    """
    forget, total = theta[0, FORGET], 0.0
    work = np.empty((np.diff(starts).max(), 3))
    for sequence in range(len(weights)):
        low, high, weight = starts[sequence], starts[sequence + 1], weights[sequence]
        known = theta[rows[low, OF_PRIOR], PRIOR]
        unknown, product = 1 - known, 1.0
        for i in range(low, high):
            own, learn = rows[i, OF_GUESS_AND_SLIP], theta[rows[i, OF_LEARN], LEARN]
            known *= abs(correct[i] - theta[own, SLIP])
            unknown *= abs(1 - correct[i] - theta[own, GUESS])
            product *= known + unknown
            if product < 1e-200:
                total, product = total + weight * np.log(product), 1.0
            scale = 1 / (known + unknown)
            learning, forgetting = unknown * scale * learn, known * scale * forget
            work[i - low, 0] = unknown * scale
            known = known * scale * (1 - forget) + learning
            unknown = max(unknown * scale * (1 - learn) + forgetting, ODDS_FLOOR)
            work[i - low, 1], work[i - low, 2] = learning / known, forgetting / unknown
        total += weight * np.log(product)

        unknown = work[high - 1 - low, 0]  # from here on, given all of the sequence's answers
        for i in range(high - 1, low - 1, -1):
            if i < high - 1:
                learned, forgot = (1 - unknown) * work[i - low, 1], unknown * work[i - low, 2]
                unknown += learned - forgot
                counts[rows[i, OF_LEARN], LEARN, 0] += weight * learned
                counts[rows[i, OF_LEARN], LEARN, 1] += weight * unknown
                counts[0, FORGET, 0] += weight * forgot
                counts[0, FORGET, 1] += weight * (1 - unknown)
            own = rows[i, OF_GUESS_AND_SLIP]
            counts[own, GUESS, 0] += weight * unknown * correct[i]
            counts[own, GUESS, 1] += weight * unknown
            counts[own, SLIP, 0] += weight * (1 - unknown) * (1 - correct[i])
            counts[own, SLIP, 1] += weight * (1 - unknown)
        counts[rows[low, OF_PRIOR], PRIOR, 0] += weight * (1 - unknown)
        counts[rows[low, OF_PRIOR], PRIOR, 1] += weight
    return total


@kernel
def _maximise(counts: Floats, limits: Floats, theta: Floats) -> float:
    """Move `theta` to the counts' estimates, and return the furthest move.

    An easy problem's guess may exceed the skill's bound. Only guess plus slip is held within the
    sum of their bounds, which is what keeps a wrong answer from raising mastery.
    """
    furthest, new = 0.0, theta[0].copy()
    lowest, highest = limits[LOWEST], limits[HIGHEST]
    for row in range(len(theta)):
        for p in range(len(new)):
            if row == 0:
                pseudo, mean, top = limits[PSEUDO, p], limits[MEAN, p], highest[p]
                events, chances = counts[:, p, 0].sum(), counts[:, p, 1].sum()
            else:
                pseudo, mean, top = TOWARD_SKILL, theta[0, p], 1 - EDGE
                events, chances = counts[row, p, 0], counts[row, p, 1]
            if lowest[p] < highest[p] and chances + pseudo > 1e-9:
                new[p] = min(max((events + pseudo * mean) / (chances + pseudo), lowest[p]), top)
        excess = new[GUESS] + new[SLIP] - highest[GUESS] - highest[SLIP]
        if excess > 0:
            over_guess = max(new[GUESS] - highest[GUESS], 0)
            over_slip = max(new[SLIP] - highest[SLIP], 0)
            new[GUESS] -= excess * over_guess / (over_guess + over_slip + 1e-300)
            new[SLIP] -= excess * over_slip / (over_guess + over_slip + 1e-300)
        for p in range(len(new)):
            furthest, theta[row, p] = max(furthest, abs(new[p] - theta[row, p])), new[p]
    return furthest


@kernel
def climb(
    starts: Ints,
    weights: Floats,
    correct: Ints,
    rows: Ints,
    limits: Floats,
    theta: Floats,
    most: int,
    least_move: float,
) -> tuple[float, int, bool]:
    """Run EM for one skill from `theta`, and leave the result there.

    Returns the log-likelihood, the sweeps made, and whether it converged.
    """
    counts = np.zeros((len(theta), theta.shape[1], 2))
    likelihood, sweeps, converged = count(starts, weights, correct, rows, theta, counts), 1, False
    while sweeps <= most and not converged:
        converged = _maximise(counts, limits, theta) < least_move
        counts[:] = 0.0
        likelihood, sweeps = count(starts, weights, correct, rows, theta, counts), sweeps + 1
    return likelihood, sweeps, converged
