"""Shares of right answers, with their intervals."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints

Z_95 = 1.959963984540054


def shares_by(group: Ints, correct: Ints, **averaged: Floats) -> pd.DataFrame:
    """For each group with answers, the share right and the mean of each of `averaged`."""
    answers = np.bincount(group)
    filled = answers > 0
    means = {
        name: np.bincount(group, values)[filled] / answers[filled]
        for name, values in averaged.items()
    }
    return shares(np.bincount(group, correct)[filled], answers[filled]).assign(**means)


def shares(right: np.ndarray, answers: Ints) -> pd.DataFrame:
    """Shares with Wilson's 95% intervals, which treat answers as independent."""
    total = answers + Z_95**2
    centre = (right + Z_95**2 / 2) / total
    half = Z_95 * np.sqrt(right * (answers - right) / np.maximum(answers, 1) + Z_95**2 / 4) / total
    observed = right / np.where(answers > 0, answers, np.nan)
    return pd.DataFrame(
        {"answers": answers, "observed": observed, "low": centre - half, "high": centre + half}
    )
