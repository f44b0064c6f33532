"""The additive factors model (Cen, Koedinger and Junker 2006), as DataShop fits it.

    logit P(correct) = student + skill + slope[skill] * earlier answers on the skill

The loss gains half the sum of the squared student terms, and no slope is below 0. An answer
with part marks counts as that share of a right one.
"""

import math

import numpy as np
from scipy.special import logit

from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.log import Log
from frtkt_core.parallel import one_blas_thread

FAINT_PENALTY = 1e-3
"""On a skill's two terms. It keeps them finite where every answer is right."""
OF_AN_ANSWER = 0.2
"""Roughly the loss's curvature in one answer's log-odds. It sets only the pace of the fit."""


def fit_additive(log: Log) -> Floats:
    """Each skill's slope in the additive factors model, fitted by L-BFGS."""
    from scipy.optimize import Bounds, minimize  # slow to import

    count, sizes = np.bincount(log.skill), (len(log.students), len(log.skills), len(log.skills))
    # Measured from its skill's mean, practice can be fitted apart from the skill's own term.
    practice = log.opportunity - (np.bincount(log.skill, log.opportunity) / count)[log.skill]
    penalty = np.repeat([1, FAINT_PENALTY, FAINT_PENALTY], sizes)
    curvature = np.r_[np.diff(log.student_starts), count, np.bincount(log.skill, practice**2)]
    scale, ends = np.sqrt(OF_AN_ANSWER * curvature + penalty), np.cumsum(sizes)[:-1]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        terms, gradient = scaled / scale, np.zeros(len(scale))
        value = _loss(log.student, log.skill, practice, log.credit, terms, gradient, *ends)
        return value + (penalty * terms**2).sum() / 2, (gradient + penalty * terms) / scale

    level = logit((np.bincount(log.skill, log.credit) + 0.5) / (count + 1))
    start = np.r_[np.zeros(sizes[0]), level, np.zeros(sizes[2])] * scale
    bounds = Bounds(np.repeat([-np.inf, -np.inf, 0], sizes), np.inf)
    with one_blas_thread():
        found = minimize(
            loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}
        )
    return np.split(found.x / scale, ends)[-1]


@kernel
def _loss(
    student: Ints,
    skill: Ints,
    practice: Floats,
    credit: Floats,
    terms: Floats,
    gradient: Floats,
    skills: int,
    slopes: int,
) -> float:
    """Return the log loss, and add its gradient to `gradient`.

    In `terms`, the skills' levels start at the index `skills`, and their slopes at `slopes`.
    """
    loss, product = 0.0, 1.0
    for i in range(len(student)):
        own, level, slope = student[i], skills + skill[i], slopes + skill[i]
        log_odds = min(max(terms[own] + terms[level] + terms[slope] * practice[i], -30.0), 30.0)
        error = 1 / (1 + math.exp(-log_odds)) - credit[i]
        gradient[own] += error
        gradient[level] += error
        gradient[slope] += error * practice[i]
        if 0 < credit[i] < 1:
            loss += math.log1p(math.exp(log_odds)) - credit[i] * log_odds
            continue
        product *= 1 - abs(error)  # a logarithm for every answer would be much of the cost
        if product < 1e-200:
            loss, product = loss - math.log(product), 1.0
    return loss - math.log(product)
