"""What the ratings need to know of the order of a log's answers."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.ratings import kernels
from frtkt_core.models.ratings.kernels import Links

HOUR = 3_600_000

IN_ORDER = 0.8
"""The share of a skill's steps that must follow one order, for the order to be fixed."""

ONE_WAY = 9
"""A step follows an order if it is made at least twice, and this many times as often as back."""


_LINKS: WeakKeyDictionary[Log, Links] = WeakKeyDictionary()


def links_of(log: Log) -> Links:
    """Link each answer to the student's previous ones on its skill and on its problem.

    Every fold needs them, so they are kept for as long as the log is.
    """
    if log not in _LINKS:
        back, earlier = np.zeros((2, len(log), 2), np.int32)
        for column, group in enumerate((log.skill, log.problem)):
            kernels.link(log.student_starts, group, back[:, column], earlier[:, column])
        hours = np.zeros(0)
        if log.moments is not None:
            then = log.moments.take(log.student_starts.take(log.student) + back[:, 0] - 1)
            hours = away(then, log.moments) * (back[:, 0] > 0)
        _LINKS[log] = Links(log.student_starts, log.skill, log.correct, back, earlier, hours)
    return _LINKS[log]


def away(then: Any, now: Any) -> Any:
    """ln(1 + whole hours) between two moments in milliseconds, or 0 if either is NaN.

    A timestamp may be that of submission, so minutes would hold the answer's own time.
    """
    return np.log1p(np.fmax(np.floor((now - then) / HOUR), 0))


def cells_of(answers: Binned, timed: bool) -> Ints:
    """Each answer's cell: its result, plus twice its own time bin if the model is `timed`."""
    return np.asarray(answers.log.correct + 2 * (answers.bins if timed else 0), np.uint8)


def in_fixed_order(log: Log, links: Links, train: Mask) -> Mask:
    """Whether each skill's problems come in one order, as in a quiz.

    A step is from one answer to the student's next on the skill. One to a problem that they have
    met before follows no order, as there practice can be told from difficulty.
    """
    steps = np.flatnonzero(train & (links.back[:, 0] > 0))
    total = np.bincount(log.skill[steps], minlength=len(log.skills))
    steps = steps[(links.back[steps, 1] == 0) & (log.problem[steps] >= 0)]
    origin = log.problem[links.starts[log.student[steps]] + links.back[steps, 0] - 1]
    target, skill = log.problem[steps], log.skill[steps]
    low, high = np.minimum(origin, target).astype(np.int64) + 1, np.maximum(origin, target)
    pair, pairs = pd.factorize(low * len(log.problems) + high)
    way = 2 * pair + (origin < target)
    counts = np.bincount(way, minlength=2 * len(pairs))
    ordered = (origin >= 0) & (counts[way] >= np.maximum(2, ONE_WAY * counts[way ^ 1]))
    return np.asarray(np.bincount(skill, ordered, len(total)) > IN_ORDER * total)
