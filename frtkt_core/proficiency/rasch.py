"""The Rasch model: logit P(correct) = proficiency - difficulty.

Both have a normal prior, so a perfect score stays finite. The estimates are the posterior mode.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.log import Log
from frtkt_core.parallel import one_blas_thread
from frtkt_core.progress import checkpoint

PRIOR_SD = 2.0


@dataclass(frozen=True, eq=False)
class Rasch:
    """A Rasch fit: the `proficiency` of `students`, and the `difficulty` of `problems`.

    Both tables also have `answers` and a `standard_error`, which takes the other estimates as
    known.
    """

    students: pd.DataFrame
    problems: pd.DataFrame


@kernel
def _log_loss(
    student: Ints, item: Ints, credit: Floats, worth: Floats, effects: Floats
) -> tuple[float, Floats, Floats]:
    """The log loss, with its slope and its curvature in each effect.

    An answer's log-odds are the sum of its student's effect and its item's. With part marks, each
    mark that it is `worth` is a trial. Otherwise `worth` is empty.
    """
    odds, slope, curvature = np.exp(effects), np.zeros(len(effects)), np.zeros(len(effects))
    loss, product = 0.0, 1.0
    for i in range(len(credit)):
        own, other, marks = student[i], item[i], worth[i] if len(worth) else 1.0
        p = 1 - 1 / (1 + odds[own] * odds[other])
        miss = p - credit[i]
        for each in (np.uint64(own), np.uint64(other)):
            slope[each] += marks * miss
            curvature[each] += marks * p * (1 - p)
        if len(worth):
            log_odds = effects[own] + effects[other]
            loss += marks * (np.logaddexp(0, log_odds) - credit[i] * log_odds)
            continue
        product *= 1 - abs(miss)  # a logarithm for every answer would be most of the cost
        if product < 1e-200:
            loss, product = loss - math.log(product), 1.0
    return loss - math.log(product), slope, curvature


def fit_rasch(log: Log) -> Rasch:
    """Fit the Rasch model to a log. Where the problem is not known, the skill stands in for it."""
    item, items = pd.factorize(log.item, sort=True)
    students = len(log.students)
    item, answers = item + students, np.concatenate([np.bincount(log.student), np.bincount(item)])
    worth: Floats = np.zeros(0)
    trials = answers
    if log.has("points"):
        worth = log.marks[1].copy()
        trials = np.bincount(np.append(log.student, item), np.tile(worth, 2))
    scale = (trials / 5 + PRIOR_SD**-2) ** -0.5  # about equal curvature on every axis

    def loss(scaled: Floats) -> tuple[float, Floats]:
        checkpoint()
        effects = scaled * scale
        value, slope, _ = _log_loss(log.student, item, log.credit, worth, effects)
        prior = np.square(effects).sum() / (2 * PRIOR_SD**2)
        return value + prior, scale * (slope + effects / PRIOR_SD**2)

    with one_blas_thread():
        found = scipy.optimize.minimize(
            loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}
        )
    effects = found.x * scale
    # Moving all students and problems together changes only the prior, so the search is slowest
    # in that direction, and its best point is known.
    direction = np.where(np.arange(len(effects)) < students, 1, -1)
    effects -= direction * (direction * effects).mean()
    _, _, curvature = _log_loss(log.student, item, log.credit, worth, effects)
    table = pd.DataFrame(
        {
            "estimate": direction * effects,
            "standard_error": (curvature + PRIOR_SD**-2) ** -0.5,
            "answers": answers,
        }
    )
    names = log.problems.append(log.skills)[items].rename("problem")
    return Rasch(
        table[:students]
        .set_axis(log.students.rename("student"))
        .rename(columns={"estimate": "proficiency"}),
        table[students:].set_axis(names).rename(columns={"estimate": "difficulty"}),
    )
