"""The Rasch model: logit P(correct) = proficiency - difficulty.

Both have a normal prior, so a perfect score stays finite. The estimates are the posterior mode.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit

from frtkt_core.arrays import Floats
from frtkt_core.logs import Log
from frtkt_core.progress import checkpoint

PRIOR_SD = 2.0


@dataclass(frozen=True, eq=False)
class Rasch:
    """Each standard error takes the other estimates as known."""

    students: pd.DataFrame
    problems: pd.DataFrame


def fit_rasch(log: Log) -> Rasch:
    """Where the problem is not known, the skill stands in for it."""
    items, item = np.unique(log.item, return_inverse=True)
    students, student = len(log.students), log.student.astype(np.intp)
    sign = 2.0 * log.correct - 1

    def totals(values: Floats) -> Floats:
        return np.concatenate(
            [np.bincount(student, values), np.bincount(item, values)], dtype=float
        )

    def chance_of_result(effects: Floats) -> Floats:
        return np.asarray(expit(sign * (effects[:students][student] + effects[students:][item])))

    answers = totals(np.ones(len(log)))
    scale = (answers / 5 + PRIOR_SD**-2) ** -0.5  # about equal curvature on every axis

    def loss(scaled: Floats) -> tuple[float, Floats]:
        checkpoint()
        effects = scaled * scale
        chance = chance_of_result(effects)
        value = np.square(effects).sum() / (2 * PRIOR_SD**2) - np.log(chance).sum()
        return value, scale * (effects / PRIOR_SD**2 - totals(sign * (1 - chance)))

    found = scipy.optimize.minimize(
        loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}
    )
    effects = found.x * scale
    # Moving all students and problems together changes only the prior, so the search is slowest
    # in that direction, and its best point is known.
    direction = np.where(np.arange(len(effects)) < students, 1, -1)
    effects -= direction * (direction * effects).mean()
    chance = chance_of_result(effects)
    table = pd.DataFrame(
        {
            "estimate": direction * effects,
            "standard_error": (totals(chance * (1 - chance)) + PRIOR_SD**-2) ** -0.5,
            "answers": answers.astype(int),
        }
    )
    names = log.problems.append(log.skills)[items].rename("problem")
    return Rasch(
        table[:students]
        .set_axis(log.students.rename("student"))
        .rename(columns={"estimate": "proficiency"}),
        table[students:].set_axis(names).rename(columns={"estimate": "difficulty"}),
    )
