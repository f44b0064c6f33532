"""Which parameters would misbehave at a threshold of mastery, and the least change that mends them.

Each function takes a row of `PARAMETERS` and a threshold for each skill.
"""

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.bkt import kernels
from frtkt_core.bkt.tracing import off_the_edges

MOST_ANSWERS = 100
PRIOR_STEP = 1e-4
FAULTS = {
    "mastered at once": "Its prior already reaches the threshold.",
    "mastered after one answer": "One right answer reaches the threshold, and it may be a guess.",
    "mastered on a wrong answer": "It learns so fast that a wrong answer can reach the threshold.",
    "never mastered": f"Not even {MOST_ANSWERS} right answers in a row reach the threshold.",
    "degenerate": "Guess and slip add up to 1 or more, so a wrong answer raises mastery.",
}


def after(mastery: Floats, right: bool, parameters: Floats) -> Floats:
    """Each skill's mastery after one more answer."""
    results = np.full(len(mastery), right, np.int8)
    odds = 1 / mastery.clip(kernels.EDGE**2) - 1
    return np.asarray(1 / (1 + kernels.next_odds_of_each(odds, results, off_the_edges(parameters))))


def right_needed(parameters: Floats, threshold: Floats) -> Floats:
    """How many right answers in a row reach the threshold from the start, or NaN if none do."""
    mastery, needed = off_the_edges(parameters)[:, 0], np.full(len(parameters), np.nan)
    for answers in range(MOST_ANSWERS + 1):
        needed[np.isnan(needed) & (mastery >= threshold) & (threshold < 1)] = answers
        mastery = after(mastery, True, parameters)
    return needed


def faults(parameters: Floats, threshold: Floats) -> dict[str, Mask]:
    """Which skills have each of `FAULTS`."""
    needed, drifted = right_needed(parameters, threshold), parameters[:, 0]
    for _ in range(MOST_ANSWERS):  # with a low prior, mastery rises even over wrong answers
        drifted = after(drifted, False, parameters)
    reachable = threshold < 1
    one_is_enough = (needed == 1) | (after(drifted, True, parameters) >= threshold)
    found = (
        needed == 0,
        one_is_enough & (needed != 0) & reachable,
        (after(threshold, False, parameters) >= threshold) & reachable,
        np.isnan(needed),
        parameters[:, 2] + parameters[:, 3] >= 1,
    )
    return dict(zip(FAULTS, found, strict=True))


def are_sound(parameters: Floats, threshold: Floats) -> Mask:
    """Which skills have none of `FAULTS`."""
    return np.asarray(~np.any(list(faults(parameters, threshold).values()), axis=0))


def with_lower_priors(parameters: Floats, threshold: Floats) -> Floats:
    """The parameters, with each prior low enough that one right answer falls short."""
    prior, learn, guess, slip, forget = off_the_edges(parameters).T
    # The mastery that the answer must leave before any learning, and the prior that gives it.
    known = ((threshold - learn) / np.maximum(1 - forget - learn, 1e-9)).clip(0, 1)
    highest = known * guess / (known * guess + (1 - known) * (1 - slip))
    lower = (np.ceil(highest / PRIOR_STEP - 1) * PRIOR_STEP).clip(0).round(4)
    return np.column_stack([np.where(prior >= highest, lower, parameters[:, 0]), parameters[:, 1:]])
