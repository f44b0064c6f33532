"""The compiled loops of the ratings: forward for the predictions, and back for the gradient.

Kernels that call each other stay in this file: Numba's cache misses edits in another.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from frtkt_core.arrays import Floats, Ints, inlined, kernel

ABILITY, FORM, ON_SKILL, ON_PROBLEM = range(4)
SCOPES = 4
SUREST = 30.0
"""The furthest that log-odds go from 0."""


class Links(NamedTuple):
    """A log's answers as the loops read them. Each student's run from `starts`.

    `back` has two columns, for the skill and the problem: the place of the student's previous
    answer there, counting their answers from 1, or 0 if there is none. `earlier` counts all such.
    """

    starts: Ints
    skill: Ints
    correct: Ints
    back: Ints
    earlier: Ints


class Terms(NamedTuple):
    """The model's numbers, or the gradient for each.

    `level` and `practice` are by skill, `keep` and `fade` by scope, and `gain` and `step` by cell
    and scope. `easiness` is by slot, which is a problem or a single answer.
    """

    level: Floats
    practice: Floats
    easiness: Floats
    keep: Floats
    fade: Floats
    gain: Floats
    step: Floats


@inlined
def chance(logit: float) -> float:
    return 1 / (1 + math.exp(-min(max(logit, -SUREST), SUREST)))


@inlined
def moved(
    rating: float, surprise: float, keep: float, gain: float, step: float, rate: float
) -> float:
    """A rating after an answer. `surprise` is y - p, and `rate` is 1 / (1 + fade * n)."""
    return keep * rating + (gain * surprise + step) * rate


@kernel
def link(starts: Ints, group: Ints, back: Ints, earlier: Ints) -> None:
    """Fill a column of `Links.back` and of `Links.earlier`. A group of -1 is none."""
    last = np.full(group.max() + 1, -1, np.int64)
    for student in range(len(starts) - 1):
        low = starts[student]
        for i in range(low, starts[student + 1]):
            if group[i] >= 0:
                j = last[group[i]]
                if j >= low:
                    back[i], earlier[i] = j - low + 1, earlier[j] + 1
                last[group[i]] = i


@kernel
def _by_count(links: Links, students: Ints, fade: Floats) -> Floats:
    """For each n that can occur: each scope's rate, and last, ln(1 + n)."""
    longest = 0
    for student in students:
        longest = max(longest, links.starts[student + 1] - links.starts[student])
    table = np.empty((longest + 1, SCOPES + 1))
    for n in range(longest + 1):
        for scope in range(SCOPES):
            table[n, scope] = 1 / (1 + fade[scope] * n)
        table[n, SCOPES] = math.log1p(n)
    return table


@inlined
def _by_scope(place: int, on_skill: int, on_problem: int) -> tuple[Any, ...]:
    """Overall, the previous answer's place is also the count. Unsigned indices skip a check."""
    return np.uint64(place - 1), np.uint64(place - 1), np.uint64(on_skill), np.uint64(on_problem)


@kernel
def _forward(
    links: Links,
    student: int,
    slot: Ints,
    cell: Ints,
    terms: Terms,
    by_count: Floats,
    after: Floats,
    predicted: Floats,
) -> float:
    """One student's loss. Fills `after`, the ratings after each answer, and `predicted`, from 1."""
    starts, skills, correct, backs, earlier = links
    level, practice, easiness, keep, _fade, gain, step = terms
    low, loss, product = starts[student], 0.0, 1.0
    for place in range(1, starts[student + 1] - low + 1):
        i, here = np.uint64(low + place - 1), np.uint64(place)
        back = _by_scope(place, backs[i, 0], backs[i, 1])
        n = _by_scope(place, earlier[i, 0], earlier[i, 1])
        skill, own = np.uint64(skills[i]), cell[i]
        logit = level[skill] + practice[skill] * by_count[n[ON_SKILL], SCOPES]
        logit += easiness[np.uint64(slot[i])] + after[back[ON_PROBLEM], ON_PROBLEM]
        p = chance(
            (logit + after[back[ON_SKILL], ON_SKILL])
            + (after[back[ABILITY], ABILITY] + after[back[FORM], FORM])
        )
        predicted[here], surprise = p, correct[i] - p
        for s in range(SCOPES):
            after[here, s] = moved(
                after[back[s], s], surprise, keep[s], gain[own, s], step[own, s], by_count[n[s], s]
            )
        product *= 1 - abs(surprise)  # a logarithm for every answer would be much of the cost
        if product < 1e-200:
            loss, product = loss - math.log(product), 1.0
    return loss - math.log(product)


@kernel
def sweep(
    links: Links, students: Ints, slot: Ints, cell: Ints, terms: Terms, gradient: Terms
) -> float:
    """The students' log loss. Its gradient is added to `gradient`.

    That is for the easinesses if `gradient` has room for them, and otherwise for the updates.
    """
    starts, skills, correct, backs, earlier = links
    keep, gain, step = terms.keep, terms.gain, terms.step
    by_level, by_practice, by_easiness, by_keep, by_fade, by_gain, by_step = gradient
    by_count = _by_count(links, students, terms.fade)
    after, owed = np.zeros((len(by_count), SCOPES)), np.zeros((len(by_count), SCOPES))
    predicted, loss = np.zeros(len(by_count)), 0.0
    for student in students:
        loss += _forward(links, student, slot, cell, terms, by_count, after, predicted)
        low = starts[student]
        for place in range(starts[student + 1] - low, 0, -1):
            i, here = np.uint64(low + place - 1), np.uint64(place)
            back = _by_scope(place, backs[i, 0], backs[i, 1])
            n = _by_scope(place, earlier[i, 0], earlier[i, 1])
            p, skill, own = predicted[here], np.uint64(skills[i]), cell[i]
            surprise, through = correct[i] - p, 0.0
            # `owed` is the later loss's slope in each rating, and `pull` the loss's in the logit.
            for s in range(SCOPES):
                through += owed[here, s] * (gain[own, s] * by_count[n[s], s])
            pull = -surprise - p * (1 - p) * through
            by_level[skill] += pull
            by_practice[skill] += pull * by_count[n[ON_SKILL], SCOPES]
            if len(by_easiness):
                by_easiness[np.uint64(slot[i])] += pull
            for s in range(SCOPES):
                later, rate = owed[here, s], by_count[n[s], s]
                owed[back[s], s], owed[here, s] = pull + later * keep[s], 0.0
                if not len(by_easiness):
                    by_gain[own, s] += later * rate * surprise
                    by_step[own, s] += later * rate
                    by_fade[s] -= (
                        later * rate * (gain[own, s] * surprise + step[own, s]) * rate * n[s]
                    )
                    by_keep[s] += later * after[back[s], s]
    return loss


@kernel
def follow(links: Links, slot: Ints, cell: Ints, terms: Terms, ratings: Floats) -> Floats:
    """P(correct) for every answer. If `ratings` has rows, they get the ratings after each."""
    students = np.arange(len(links.starts) - 1)
    by_count = _by_count(links, students, terms.fade)
    after, own = np.zeros((len(by_count), SCOPES)), np.zeros(len(by_count))
    predicted = np.empty(len(slot))
    for student in range(len(students)):
        _forward(links, student, slot, cell, terms, by_count, after, own)
        low = links.starts[student]
        for place in range(1, links.starts[student + 1] - low + 1):
            predicted[low + place - 1] = own[place]
            for scope in range(SCOPES if len(ratings) else 0):
                ratings[low + place - 1, scope] = after[place, scope]
    return predicted


@kernel
def without_own(
    links: Links, students: Ints, slot: Ints, predicted: Floats, easiness: Floats, weight: float
) -> Floats:
    """Each answer's easiness, one Newton step back to what the other students alone would give.

    `weight` is the penalty's. Slot 0 is no problem, and stays at 0.
    """
    starts, correct = links.starts, links.correct
    curvature = np.full(len(easiness), weight)
    for student in students:
        for i in range(starts[student], starts[student + 1]):
            curvature[slot[i]] += predicted[i] * (1 - predicted[i])
    residual, own, found = np.zeros(len(easiness)), np.zeros(len(easiness)), np.zeros(len(slot))
    for student in students:
        for i in range(starts[student], starts[student + 1]):
            residual[slot[i]] += correct[i] - predicted[i]
            own[slot[i]] += predicted[i] * (1 - predicted[i])
        for i in range(starts[student], starts[student + 1]):
            if slot[i]:
                found[i] = easiness[slot[i]] - residual[slot[i]] / (
                    curvature[slot[i]] - own[slot[i]]
                )
        for i in range(starts[student], starts[student + 1]):
            residual[slot[i]] = own[slot[i]] = 0.0
    return found
