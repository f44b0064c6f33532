"""The share of right answers in each cell of groups by time bins.

A cell's value is built up so that merging the bins removes time and nothing else:

    value = bin's share + group's effect + interaction

The bin's share is the paper's table. The group's effect is the mean residual from it, and the
interaction is the cell's mean residual from that. Each of the two is shrunk toward zero by
`shrinkage` pseudo-answers. With none, the sum is simply the cell's own share.

Only answers whose previous answer has a bin are counted. The others, and empty bins, get the mean
of the counted ones. Any other value would let a table signal "first answer" or "untimed", and
random times would then seem to help.
"""

from dataclasses import dataclass

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask, inlined, kernel
from frtkt_core.log import Log


@dataclass(frozen=True, eq=False)
class Tally:
    """An evidence table's counts and values, with a row a group and a column a bin.

    `values` has one more column, for answers with no bin. `other` is the row of values for a group
    with no answers.
    """

    groups: list[str]
    values: Floats
    other: Floats
    answers: Ints
    right: Ints


def tabulate(
    cell: Ints, correct: Ints, train: Mask, groups: list[str], bins: int, shrinkage: float
) -> Tally:
    """Count the training answers in each cell, and work out the cells' values.

    `cell` is group * (bins + 1) + bin for each answer.
    """
    rows = len(groups) + 1
    tally = _tally(cell, correct, train, rows * (bins + 1)).reshape(rows, bins + 1, 2)[:, :bins]
    answers, right = tally.sum(axis=2), tally[..., 1]
    mean = right.sum() / answers.sum() if answers.any() else correct[train].mean()
    share = _ratio(right.sum(axis=0), answers.sum(axis=0), mean)
    residual = right - answers * share
    in_group = answers.sum(axis=1, keepdims=True)
    group_residual = residual.sum(axis=1, keepdims=True)
    effect = _ratio(group_residual, in_group + shrinkage, 0)
    beyond_group = residual - answers * _ratio(group_residual, in_group, 0)
    interaction = _ratio(beyond_group, answers + shrinkage, 0)
    values = np.hstack([share + effect + interaction, mean + effect]).clip(0, 1)
    return Tally(groups, values[:-1], values[-1], answers[:-1], right[:-1])


def follow_students(log: Log, bins: Ints, shares: Floats, shrinkage: float) -> Floats:
    """Each answer's cell value with its student as the group, from their earlier answers only."""
    return _follow(log.student, log.correct, bins, shares, shrinkage)


def _ratio(top: np.ndarray, bottom: np.ndarray, empty: float) -> Floats:
    ratio = np.full(top.shape, empty, float)
    return np.asarray(np.divide(top, bottom, out=ratio, where=bottom > 0))


@kernel
def _tally(cell: Ints, correct: Ints, train: Mask, cells: int) -> Ints:
    tally = np.zeros(2 * cells, np.int64)
    for i in range(len(cell)):
        tally[2 * cell[i] + correct[i]] += train[i]
    return tally


@kernel
def look_up(values: Floats, cell: Ints, out: Floats) -> Floats:
    """`values[cell]`, faster than NumPy's, which first widens each small index."""
    for i in range(len(cell)):
        out[i] = values[np.uint32(cell[i])]
    return out


@inlined
def own_value(
    share: float,
    answers: float,
    residual: float,
    all_answers: float,
    all_residual: float,
    shrinkage: float,
) -> float:
    """A student's value for a bin, from their count and summed residual in it, and in all bins."""
    beyond = residual - answers * all_residual / max(all_answers, 1.0)
    value = share + all_residual / (all_answers + shrinkage) + beyond / (answers + shrinkage)
    return min(max(value, 0.0), 1.0)


@kernel
def _follow(student: Ints, correct: Ints, bins: Ints, shares: Floats, shrinkage: float) -> Floats:
    values = np.empty(len(student))
    answers, residual = np.zeros(len(shares)), np.zeros(len(shares))
    all_answers = all_residual = 0.0
    for i in range(len(student)):
        if i and student[i] != student[i - 1]:
            answers[:] = residual[:] = all_answers = all_residual = 0.0
        b = bins[i]
        values[i] = own_value(
            shares[b], answers[b], residual[b], all_answers, all_residual, shrinkage
        )
        if b < len(shares) - 1:
            answers[b] += 1
            all_answers += 1
            residual[b] += correct[i] - shares[b]
            all_residual += correct[i] - shares[b]
    return values
