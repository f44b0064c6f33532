"""What a threshold of mastery would do to students who behave just as a fitted model says."""

from typing import NamedTuple

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.bkt import kernels
from frtkt_core.bkt.tracing import off_the_edges
from frtkt_core.models.serving.stopping import StopRule
from frtkt_core.tutor.mending import MOST_ANSWERS

STUDENTS = 1000


class Expected(NamedTuple):
    """What a threshold does to simulated students, for each skill.

    `answers` is the median number needed, or NaN if half are not stopped within `MOST_ANSWERS`.
    `unknowing` is the share of those stopped who do not know the skill, or NaN if nobody is.
    """

    answers: Floats
    unknowing: Floats


def thresholds(rule: StopRule, parameters: Floats) -> Floats:
    """The mastery at which a rule of KT stops each skill. It is 1 if it never can."""
    _prior, _learn, guess, slip, _forget = parameters.T
    if rule.rule != "predicted":
        return np.full(len(parameters), rule.value)
    return np.asarray(((rule.value - guess) / np.maximum(1 - slip - guess, 1e-9)).clip(0, 1))


def expected(truth: Floats, used: Floats, threshold: Floats, least: int) -> Expected:
    """Simulate students who follow the `truth`, in a tutor that runs the `used` parameters.

    Each has a row a skill. The draws are seeded, so the same values always give the same figures.
    """
    random, skill = np.random.default_rng(0), np.repeat(np.arange(len(truth)), STUDENTS)
    used = off_the_edges(used)
    knows, odds = random.random(len(skill)) < truth[skill, 0], 1 / used[skill, 0] - 1
    stopped, unknowing = np.zeros((MOST_ANSWERS, len(truth))), np.zeros(len(truth))
    for answer in range(MOST_ANSWERS):
        _prior, learn, guess, slip, forget = truth[skill].T
        correct = random.random(len(skill)) < np.where(knows, 1 - slip, guess)
        knows = random.random(len(skill)) < np.where(knows, 1 - forget, learn)
        odds = kernels.next_odds_of_each(odds, correct.astype(np.int8), used[skill])
        met = (1 / (1 + odds) >= threshold[skill]) & (threshold[skill] < 1) & (answer + 1 >= least)
        stopped[answer] = np.bincount(skill[met], minlength=len(truth))
        unknowing += np.bincount(skill[met & ~knows], minlength=len(truth))
        skill, knows, odds = skill[~met], knows[~met], odds[~met]
    half, total = 2 * stopped.cumsum(axis=0) >= STUDENTS, stopped.sum(axis=0)
    answers = np.where(half.any(axis=0), half.argmax(axis=0) + 1, np.nan)
    return Expected(answers, unknowing / np.where(total, total, np.nan))
