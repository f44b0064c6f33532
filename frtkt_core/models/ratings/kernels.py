"""The compiled loops of the ratings: forward for the predictions, and back for the gradient.

Kernels that call each other stay in this file: Numba's cache misses edits in another.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from frtkt_core.arrays import Floats, Ints, inlined, kernel

ABILITY, FORM, ON_SKILL, ON_PROBLEM = range(4)
SCOPES = 4
KEEP, LOG = SCOPES, 2 * SCOPES
"""Columns of the table by count."""
PREDICTED, LOGIT = range(2)
SUREST = 30.0
"""The furthest that log-odds go from 0."""


class Links(NamedTuple):
    """A log's answers as the loops read them.

    Attributes:
        starts: Where each student's answers begin.
        back: Two columns, for the skill and the problem: the place of the student's previous answer
            there, counting their answers from 1, or 0 if there is none.
        earlier: In the same two columns, the number of the student's earlier answers there.
        away: ln(1 + whole hours since the previous answer on the skill). It is empty if the log has
            no dates.
    """

    starts: Ints
    skill: Ints
    correct: Ints
    back: Ints
    earlier: Ints
    away: Floats


class Terms(NamedTuple):
    """The model's numbers as the loops read them, or the gradient for each.

    Attributes:
        level, practice: By skill.
        easiness: By slot, which is a problem or a single answer.
        keep, fade: By scope.
        gain, step: By cell and scope.
        spacing: By column of `Links.back`, and by the result then (none, wrong or right).
        away: The shift and the shrink of time away.
    """

    level: Floats
    practice: Floats
    easiness: Floats
    keep: Floats
    fade: Floats
    gain: Floats
    step: Floats
    spacing: Floats
    away: Floats


@inlined
def chance(logit: float) -> float:
    """The probability for these log-odds, which are first clipped to `SUREST`."""
    return 1 / (1 + math.exp(-min(max(logit, -SUREST), SUREST)))


@inlined
def pace(n: float, keep: float, fade: float, keep_fades: bool) -> tuple[float, float]:
    """The share of a rating that is kept, and the rate of its change, after n earlier answers."""
    rate = 1 / (1 + fade * n)
    return keep + (1 - keep) * (1 - rate) * keep_fades, rate


@inlined
def moved(
    rating: float, surprise: float, keep: float, rate: float, gain: float, step: float
) -> float:
    """A rating after an answer. `surprise` is y - p, and `keep` and `rate` are from `pace`."""
    return keep * rating + (gain * surprise + step) * rate


@inlined
def time_away(away: Any, logit: Any, shift: float, shrink: float) -> Any:
    """What an absence adds to log-odds. It can shrink them to nothing, but never reverse them."""
    return away * shift + np.maximum(away * shrink, -1.0) * logit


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
def _by_count(links: Links, students: Ints, terms: Terms, keep_fades: bool) -> Floats:
    """For each n that can occur: each scope's rate, then each one's keep, and last ln(1 + n)."""
    longest = 0
    for student in students:
        longest = max(longest, links.starts[student + 1] - links.starts[student])
    table = np.empty((longest + 1, LOG + 1))
    for n in range(longest + 1):
        for s in range(SCOPES):
            table[n, KEEP + s], table[n, s] = pace(n, terms.keep[s], terms.fade[s], keep_fades)
        table[n, LOG] = math.log1p(n)
    return table


@inlined
def _by_scope(place: int, on_skill: int, on_problem: int) -> tuple[Any, ...]:
    """An answer's link back, or its count of earlier answers, in each of the four scopes.

    For ability and form, both are the previous answer's place. Unsigned indices skip a sign check.
    """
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
    before: Floats,
    result: Ints,
) -> float:
    """One student's loss. It fills three arrays, in which their answers count from 1.

    `after` gets the ratings after each, `before` its prediction and its log-odds without time
    away, and `result` 1 for wrong or 2 for right.
    """
    starts, skills, correct, backs, earlier, away = links
    level, practice, easiness, _keep, _fade, gain, step, spacing, (shift, shrink) = terms
    low, loss, product = starts[student], 0.0, 1.0
    for place in range(1, starts[student + 1] - low + 1):
        i, here = np.uint64(low + place - 1), np.uint64(place)
        back = _by_scope(place, backs[i, 0], backs[i, 1])
        n = _by_scope(place, earlier[i, 0], earlier[i, 1])
        skill, own = np.uint64(skills[i]), cell[i]
        logit = level[skill] + practice[skill] * by_count[n[ON_SKILL], LOG]
        for column in range(2):
            then = back[ON_SKILL + column]
            since = by_count[back[ABILITY] - then, LOG]
            logit += spacing[column, result[then], 0] + spacing[column, result[then], 1] * since
        logit += easiness[np.uint64(slot[i])] + after[back[ON_PROBLEM], ON_PROBLEM]
        overall = after[back[ABILITY], ABILITY] + after[back[FORM], FORM]
        logit = logit + after[back[ON_SKILL], ON_SKILL] + overall
        before[here, LOGIT], result[here] = logit, 1 + correct[i]
        if len(away) and away[i]:
            logit += time_away(away[i], logit, shift, shrink)
        before[here, PREDICTED] = p = chance(logit)
        surprise = correct[i] - p
        for s in range(SCOPES):
            keep, rate = by_count[n[s], KEEP + s], by_count[n[s], s]
            rating = after[back[s], s]
            after[here, s] = moved(rating, surprise, keep, rate, gain[own, s], step[own, s])
        product *= 1 - abs(surprise)  # a logarithm for every answer would be much of the cost
        if product < 1e-200:
            loss, product = loss - math.log(product), 1.0
    return loss - math.log(product)


@kernel
def sweep(
    links: Links, students: Ints, slot: Ints, cell: Ints, terms: Terms, gradient: Terms
) -> float:
    """Return the students' log loss, and add its gradient to `gradient`.

    The gradient always covers the skills. It covers the easinesses too if `gradient` has room for
    them, and otherwise all the other terms.
    """
    starts, skills, correct, backs, earlier, away = links
    gain, shrink = terms.gain, terms.away[1]
    by_level, by_practice, by_easiness, by_keep, by_fade, by_gain, by_step = gradient[:7]
    by_spacing, by_away = gradient.spacing, gradient.away
    by_count = _by_count(links, students, terms, True)
    after, owed = np.zeros((len(by_count), SCOPES)), np.zeros((len(by_count), SCOPES))
    before, result, loss = np.zeros((len(by_count), 2)), np.zeros(len(by_count), np.uint8), 0.0
    for student in students:
        loss += _forward(links, student, slot, cell, terms, by_count, after, before, result)
        low = starts[student]
        for place in range(starts[student + 1] - low, 0, -1):
            i, here = np.uint64(low + place - 1), np.uint64(place)
            back = _by_scope(place, backs[i, 0], backs[i, 1])
            n = _by_scope(place, earlier[i, 0], earlier[i, 1])
            p, skill, own = before[here, PREDICTED], np.uint64(skills[i]), cell[i]
            surprise, through = correct[i] - p, 0.0
            # `owed` is d(later loss) / d(each rating), and `pull` is d(loss) / d(this logit).
            for s in range(SCOPES):
                through += owed[here, s] * (gain[own, s] * by_count[n[s], s])
            pull = -surprise - p * (1 - p) * through
            if len(away) and away[i]:
                by_away[0] += pull * away[i]
                by_away[1] += pull * away[i] * before[here, LOGIT] * (away[i] * shrink > -1)
                pull += time_away(away[i], pull, 0.0, shrink)
            by_level[skill] += pull
            by_practice[skill] += pull * by_count[n[ON_SKILL], LOG]
            if len(by_easiness):
                by_easiness[np.uint64(slot[i])] += pull
            else:
                for column in range(2):
                    then = back[ON_SKILL + column]
                    by_spacing[column, result[then], 0] += pull
                    since = by_count[back[ABILITY] - then, LOG]
                    by_spacing[column, result[then], 1] += pull * since
            for s in range(SCOPES):
                later, rate = owed[here, s], by_count[n[s], s]
                owed[back[s], s], owed[here, s] = pull + later * by_count[n[s], KEEP + s], 0.0
                if not len(by_easiness):
                    rating, paced = after[back[s], s], later * rate
                    by_gain[own, s] += paced * surprise
                    by_step[own, s] += paced
                    by_keep[s] += paced * rating
                    by_fade[s] -= paced * (after[here, s] - rating) * n[s]
    return loss


@kernel
def follow(
    links: Links,
    students: Ints,
    slot: Ints,
    cell: Ints,
    terms: Terms,
    keep_fades: bool,
    ratings: Floats,
) -> Floats:
    """P(correct) for the students' answers. If `ratings` has rows, they get those after each."""
    by_count, lengths = _by_count(links, students, terms, keep_fades), np.diff(links.starts)
    after, before = np.zeros((len(by_count), SCOPES)), np.zeros((len(by_count), 2))
    predicted, result = np.empty(lengths[students].sum()), np.zeros(len(by_count), np.uint8)
    at = 0
    for student in students:
        _forward(links, student, slot, cell, terms, by_count, after, before, result)
        for place in range(1, lengths[student] + 1):
            predicted[at] = before[place, PREDICTED]
            for scope in range(SCOPES if len(ratings) else 0):
                ratings[at, scope] = after[place, scope]
            at += 1
    return predicted


@kernel
def follow_one(
    previous: Ints, earlier: Ints, surprise: Floats, gain: Floats, step: Floats, paced: Any
) -> Floats:
    """The value after each answer of an extra rating, which takes no part in the predictions.

    `previous` is the index of the last answer in its scope, or -1. `paced` is as for `pace`.
    """
    after = np.zeros(len(previous) + 1)
    for i in range(len(previous)):
        keep, rate = pace(earlier[i], paced[0], paced[1], paced[2])
        after[i] = moved(after[previous[i]], surprise[i], keep, rate, gain[i], step[i])
    return after[:-1]


@kernel
def without_own(
    links: Links, students: Ints, slot: Ints, predicted: Floats, easiness: Floats, weight: float
) -> Floats:
    """Each answer's problem easiness, as the other students alone would have given it.

    It is one Newton step back from the fit. `predicted` is of the `students`' answers, and `weight`
    is the penalty's. Slot 0 is no problem, and stays at 0.
    """
    starts, correct = links.starts, links.correct
    curvature, at = np.full(len(easiness), weight), 0
    for student in students:
        for i in range(starts[student], starts[student + 1]):
            curvature[slot[i]] += predicted[at] * (1 - predicted[at])
            at += 1
    residual, own, found = np.zeros(len(easiness)), np.zeros(len(easiness)), np.zeros(len(slot))
    at = 0
    for student in students:
        for i in range(starts[student], starts[student + 1]):
            residual[slot[i]] += correct[i] - predicted[at]
            own[slot[i]] += predicted[at] * (1 - predicted[at])
            at += 1
        for i in range(starts[student], starts[student + 1]):
            if slot[i]:
                of_others = curvature[slot[i]] - own[slot[i]]
                found[i] = easiness[slot[i]] - residual[slot[i]] / of_others
        for i in range(starts[student], starts[student + 1]):
            residual[slot[i]] = own[slot[i]] = 0.0
    return found
