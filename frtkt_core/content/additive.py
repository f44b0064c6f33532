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


def curve_points(log: Log) -> tuple[Ints, Ints, Ints]:
    """Each answer's point on a learning curve, and each point's skill and earlier answers."""
    longest = np.zeros(len(log.skills), np.int64)
    np.maximum.at(longest, log.skill, log.opportunity + np.int64(1))
    starts, skill = np.cumsum(longest) - longest, np.repeat(np.arange(len(longest)), longest)
    return starts[log.skill] + log.opportunity, skill, np.arange(len(skill)) - starts[skill]


def fit_additive(log: Log) -> Floats:
    """Each skill's slope in the additive factors model, fitted by L-BFGS."""
    from scipy.optimize import Bounds, minimize  # slow to import

    point, skill, earlier = curve_points(log)
    answers, earned = np.bincount(point), np.bincount(point, log.credit)
    count, sizes = np.bincount(skill, answers), (len(log.students), *[len(log.skills)] * 2)
    # Measured from its skill's mean, practice can be fitted apart from the skill's own term.
    practice = earlier - (np.bincount(skill, answers * earlier) / count)[skill]

    def by_term(of_students: np.ndarray, of_points: np.ndarray, power: int = 1) -> Floats:
        of_slopes = np.bincount(skill, of_points * practice**power)
        return np.concatenate([of_students, np.bincount(skill, of_points), of_slopes])

    penalty = np.repeat([1, FAINT_PENALTY, FAINT_PENALTY], sizes)
    scale = np.sqrt(OF_AN_ANSWER * by_term(np.diff(log.student_starts), answers, 2) + penalty)
    observed, ends = by_term(np.bincount(log.student, log.credit), earned), np.cumsum(sizes)[:-1]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        own, level, slope = np.split(terms := scaled / scale, ends)
        at_point = level[skill] + slope[skill] * practice
        value, of_students, of_points = expected_marks(log, point, own, at_point)
        value += (penalty * terms / 2 - observed) @ terms
        return value, (by_term(of_students, of_points) - observed + penalty * terms) / scale

    level = logit((np.bincount(skill, earned) + 0.5) / (count + 1))
    start = np.r_[np.zeros(sizes[0]), level, np.zeros(sizes[2])] * scale
    bounds = Bounds(np.repeat([-np.inf, -np.inf, 0], sizes), np.inf)
    with one_blas_thread():
        found = minimize(
            loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options={"ftol": 1e-7}
        )
    return np.split(found.x / scale, ends)[-1]


def expected_marks(
    log: Log, item: Ints, of_student: Floats, of_item: Floats, worth: Floats | None = None
) -> tuple[float, Floats, Floats]:
    """The sum of ln(1 + odds), and the marks expected of each student and on each `item`.

    An answer's log-odds are its student's term plus its item's. It counts once, or once for each
    mark that it is `worth`. Take away each term times the marks earned on it, and these are the log
    loss and its gradient.
    """
    odds = np.exp(of_student.clip(-90, 90)), np.exp(of_item.clip(-90, 90))
    return _expected(log.student_starts, item, *odds, worth)


@kernel
def _expected(
    starts: Ints, item: Ints, of_student: Floats, of_item: Floats, worth: Floats | None
) -> tuple[float, Floats, Floats]:
    """An answer's odds are its student's times its item's, which spares an exponential for each."""
    by_student, by_item = np.zeros(len(of_student)), np.zeros(len(of_item))
    total, product = 0.0, 1.0
    for student in range(len(of_student)):
        for row, at in enumerate(item[starts[student] : starts[student + 1]], starts[student]):
            odds = of_student[student] * of_item[at]
            marks = odds / (1 + odds)
            if worth is None:  # Numba decides this as it compiles
                product *= 1 + odds  # a logarithm for every answer would be much of the cost
            else:
                marks *= worth[row]
                total += worth[row] * math.log1p(odds)
            by_student[student] += marks
            by_item[at] += marks
            if product > 1e200:
                total, product = total + math.log(product), 1.0
    return total + math.log(product), by_student, by_item
