"""How well one model predicts in each group, and whether that differs from the rest.

Each figure is a mean over answers, or for AUC nearly so. So each answer has a share in its error,
and those shares are summed by student, which allows for a student who is in several groups.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from frtkt_core.arrays import Floats, Ints
from frtkt_core.stats.clusters import effective_students, t_95
from frtkt_core.stats.significance import holm


def accuracy_by(
    group: Ints, student: Ints, predicted: Floats, correct: Ints, shown: Ints
) -> pd.DataFrame:
    """For each group that is `shown`, its `rmse`, `auc` and `bias`.

    The bias is the mean prediction less the share right. Each figure has a 95% interval, as
    `rmse_low` and `rmse_high`; its difference from the rest, as `rmse_difference`; and that one's p
    after Holm's adjustment, as `rmse_p`. The rest's AUC is the mean of its groups', by answers.
    """
    size, error = np.bincount(group).astype(float), predicted - correct
    pair, pairs = pd.factorize(group * np.int64(student.max() + 1) + student)
    (of, who), answers = np.divmod(pairs, student.max() + 1), np.bincount(pair)
    students = effective_students(size, 1.0 * np.bincount(of, answers**2.0))[shown]
    members, table = pd.Series(of).groupby(of).indices, dict[str, Floats]()
    for name, (mean, share) in {
        "rmse": _means(group, error**2, size),
        "auc": _aucs(group, predicted, correct),
        "bias": _means(group, error, size),
    }.items():
        weight, known = size * ~np.isnan(mean), np.nan_to_num(mean)
        # How far leaving out a student would move their group's figure.
        moves = np.bincount(pair, np.nan_to_num(share)) / np.maximum(1 - answers / size[of], 1e-9)
        of_all, rows = np.bincount(who, moves * weight[of]), []
        for at in shown:
            others, own = weight.sum() - weight[at] or np.nan, np.zeros(len(of_all))
            own[who[members[at]]] = moves[members[at]]
            figures = np.array([mean[at], (weight @ known - weight[at] * known[at]) / others])
            both = np.array([own, (of_all - weight[at] * own) / others])
            if name == "rmse":
                figures = np.sqrt(figures)
                both /= 2 * figures.clip(1e-9)[:, None]
            errors = np.linalg.norm([both[0], both[0] - both[1]], axis=1)
            rows.append([figures[0], figures[0] - figures[1], *errors.clip(1e-12)])
        value, difference, own_error, error_of_difference = np.reshape(rows, (-1, 4)).T
        half, t = t_95(students) * own_error, np.abs(difference) / error_of_difference
        p = 2 * stdtr(np.maximum(students - 1, 1), -t)
        table |= {name: value, f"{name}_low": value - half, f"{name}_high": value + half}
        table |= {f"{name}_difference": difference, f"{name}_p": np.array(holm(p.tolist()))}
    return pd.DataFrame(table)


def _means(group: Ints, values: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Each group's mean, and each answer's share in its error."""
    mean = np.bincount(group, values) / np.where(size, size, np.nan)
    return mean, (values - mean[group]) / size[group]


def _aucs(group: Ints, predicted: Floats, correct: Ints) -> tuple[Floats, Floats]:
    """Each group's AUC, and each answer's share in its error (DeLong and others, 1988)."""
    chances, cell = pd.Series(predicted), 2 * group.astype(np.int64) + correct
    counts = np.bincount(cell, minlength=2 * int(group.max()) + 2).astype(float)
    counts[counts == 0] = np.nan
    below = (chances.groupby(group).rank() - chances.groupby(cell).rank()) / counts[cell ^ 1]
    in_order = np.where(correct, below, 1 - below)
    auc = np.bincount(group, in_order * correct) / counts[1::2]
    return auc, (in_order - auc[group]) / counts[cell]
