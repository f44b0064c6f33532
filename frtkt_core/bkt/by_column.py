"""Fitting parameters that differ by the values of a column, from the plain fit onward."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.bkt import answer_kernels
from frtkt_core.bkt.constraints import Constraints
from frtkt_core.bkt.forest import Estimates
from frtkt_core.bkt.settings import PARAMETERS, BktSettings
from frtkt_core.log import Log
from frtkt_core.log.attributes import values_of
from frtkt_core.parallel import CORES, in_parallel

TOGETHER = (("prior",), ("learn",), ("guess", "slip"))
"""The parameters that share a column, in the order of the kernel's rows."""


@dataclass(frozen=True, eq=False)
class Variation:
    """The fitted values of the parameters that differ by one column.

    `table` has a row for each `skill` and `value` of the column, with its `parameters`. It also
    counts their `answers`, and those that are `right`.
    """

    column: str
    parameters: tuple[str, ...]
    table: pd.DataFrame


class _Pairs(NamedTuple):
    """The pairs of a skill and a value that occur, sorted.

    `first` is where each skill's begin, and `of_answer` is -1 for an answer with no value.
    """

    of_answer: Ints
    first: Ints
    table: pd.DataFrame


def refined(
    log: Log, weights: Floats, plain: Estimates, settings: BktSettings, rules: Constraints
) -> tuple[Estimates, list[Variation]]:
    """Refit from the `plain` estimates, letting parameters differ by their columns.

    Returns the skills' own estimates, and a variation for each column. `weights` is how many times
    each student counts.
    """
    order = np.argsort(log.skill.astype(np.min_scalar_type(len(log.skills))), kind="stable")
    order = order[weights[log.student[order]] > 0]
    skill, student, correct = log.skill[order], log.student[order], log.correct[order]
    begins = np.flatnonzero(np.diff(skill, prepend=-1) | np.diff(student, prepend=-1))
    starts = np.append(begins, len(order))
    first = np.searchsorted(skill[begins], np.arange(len(log.skills) + 1))
    columns = [settings.columns.get(names[0]) for names in TOGETHER]
    pairs = {column: _pairs(log, column, order) for column in columns if column}
    # A skill's table has as many rows as its widest column needs. Each parameter reads its own.
    rows = np.zeros((len(order), len(TOGETHER)), np.uint32)
    for at, column in enumerate(columns):
        if column:
            own = pairs[column]
            rows[:, at] = np.where(own.of_answer < 0, 0, own.of_answer - own.first[skill] + 1)
    counts = [np.diff(each.first) for each in pairs.values()]
    widths = np.max(counts or [0 * plain.sequences], axis=0)
    fitted = {column: np.zeros((len(own.table), len(PARAMETERS))) for column, own in pairs.items()}
    parameters, facts = plain.parameters.copy(), np.zeros((len(log.skills), 3))

    def fit(skills: Ints) -> None:
        for k in skills.tolist():
            theta = np.tile(parameters[k], (int(widths[k]) + 1, 1))
            facts[k] = answer_kernels.climb(
                starts[first[k] : first[k + 1] + 1],
                weights[student[begins[first[k] : first[k + 1]]]],
                correct,
                rows,
                rules.limits[rules.of_skill[k]],
                theta,
                settings.max_iterations,
                10.0 * settings.tolerance,
            )
            parameters[k] = theta[0]
            for column, own in pairs.items():
                low, high = own.first[k : k + 2]
                fitted[column][low:high] = theta[1 : high - low + 1]

    in_parallel(fit, np.array_split(np.flatnonzero(np.diff(first)), 16 * CORES))
    likelihood, sweeps, converged = facts.T
    variations = []
    for names, column in zip(TOGETHER, columns, strict=True):
        if column:
            values = {name: fitted[column][:, PARAMETERS.index(name)] for name in names}
            variations.append(Variation(column, names, pairs[column].table.assign(**values)))
    estimates = replace(plain, parameters=parameters, log_likelihood=likelihood)
    estimates = replace(estimates, sweeps=sweeps, converged=converged)
    return estimates, variations


def pairs_of(log: Log, column: str, rows: Ints | slice) -> tuple[Ints, Ints, pd.Index]:
    """Number the pairs of a skill and a column's value that occur in these answers.

    Returns each answer's pair, or -1 with no value; each pair's skill, in order; and its value.
    """
    values = values_of(log, column)
    values = values.reorder_categories(values.categories.sort_values())
    codes, width = values.codes[rows], max(len(values.categories), 1)
    keys = np.where(codes < 0, -1, log.skill[rows].astype(np.int64) * width + codes)
    pair, keys = pd.factorize(np.append(-1, keys), sort=True)
    return pair[1:] - 1, keys[1:] // width, values.categories[keys[1:] % width]


def _pairs(log: Log, column: str, order: Ints) -> _Pairs:
    pair, skill, value = pairs_of(log, column, order)
    table = {
        "skill": log.skills[skill],
        "value": value,
        "answers": np.bincount(pair + 1)[1:],
        "right": np.bincount(pair + 1, log.correct[order])[1:].astype(int),
    }
    return _Pairs(pair, np.searchsorted(skill, np.arange(len(log.skills) + 1)), pd.DataFrame(table))
