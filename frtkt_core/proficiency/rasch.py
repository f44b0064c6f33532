"""The Rasch model: logit P(correct) = proficiency - difficulty.

Both have a normal prior, so a perfect score stays finite. The estimates are the posterior mode.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from frtkt_core.arrays import Floats
from frtkt_core.content.additive import expected_marks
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


def fit_rasch(log: Log) -> Rasch:
    """Fit the Rasch model to a log. Where the problem is not known, the skill stands in for it.

    With part marks, each mark that an answer is worth is a trial.
    """
    item, items = pd.factorize(log.item, sort=True)
    student, students = log.student.astype(np.intp), len(log.students)
    worth = log.marks[1] if log.has("points") else None

    def totals(values: Floats | None) -> Floats:
        """The sum for each student, and then for each problem."""
        return np.append(np.bincount(student, values), np.bincount(item, values))

    answers, earned = totals(None), totals(log.marks[0])
    trials = answers if worth is None else totals(worth)
    scale = (trials / 5 + PRIOR_SD**-2) ** -0.5  # about equal curvature on every axis

    def loss(scaled: Floats) -> tuple[float, Floats]:
        checkpoint()
        effects = scaled * scale
        value, *expected = expected_marks(log, item, effects[:students], effects[students:], worth)
        value += float((effects / (2 * PRIOR_SD**2) - earned) @ effects)
        return value, scale * (np.concatenate(expected) - earned + effects / PRIOR_SD**2)

    with one_blas_thread():
        found = scipy.optimize.minimize(
            loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}
        )
    effects = found.x * scale
    # Moving all students and problems together changes only the prior, so the search is slowest
    # in that direction, and its best point is known.
    direction = np.where(np.arange(len(effects)) < students, 1, -1)
    effects -= direction * (direction * effects).mean()
    odds = np.exp(effects[:students])[student] * np.exp(effects[students:])[item]
    curvature = totals(log.marks[1] * odds / (1 + odds) ** 2) + PRIOR_SD**-2
    table = pd.DataFrame({"standard_error": curvature**-0.5, "answers": answers})
    of_students = table[:students].set_axis(log.students.rename("student"))
    of_students.insert(0, "proficiency", effects[:students])
    of_problems = table[students:].set_axis(log.problems.append(log.skills)[items])
    of_problems.insert(0, "difficulty", -effects[students:])
    return Rasch(of_students, of_problems.rename_axis("problem"))
