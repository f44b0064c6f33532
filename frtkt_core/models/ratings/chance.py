"""The chance of a right answer to a student's next problem on a single skill, whichever it is.

    z            = skill level + practice + the skill's mean easiness + ability + skill rating
    at once      = intercept + weight * z + practice_weight * ln(1 + answers on the skill) + spacing
    logit chance = at once + time away

Form is left out as it is short-lived, and problem memory as it belongs to one problem. Without the
second line, that would leave the chance far too low where problems repeat. They are also much of
what a gap takes away, so the chance has a spacing and a time away of its own.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.log import Log
from frtkt_core.log.singles import Singles, single_skills
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.ratings.kernels import ABILITY, ON_SKILL
from frtkt_core.models.ratings.model import Ratings, Spacing, TimeAway
from frtkt_core.models.ratings.sequences import away, cells_of
from frtkt_core.models.serving.lookup import Lookup
from frtkt_core.stats.logistic import fit_logistic

ENOUGH_ANSWERS = 100_000
"""Eight coefficients need no more, so a larger log gives them an even sample of its students."""

TOWARD_PLAIN, TOWARD_NO_FORGETTING = np.array([4.0, 4, 4, 100, 100, 100]), 100.0
"""The weights of the penalties that keep the calibration slight when a log is tiny."""


class Positions(NamedTuple):
    """What the chance needs to know, for each of several pairs of a student and a skill.

    Attributes:
        skill: The skill, as an index into `skills`.
        answers: The number of the student's answers on it.
        own: Their ability plus their skill rating.
        correct: Their last result on the skill.
        answers_since: How many answers they have given since then.
        away: ln(1 + whole hours since then).
    """

    skills: pd.Index
    skill: Ints
    answers: Ints
    own: Floats
    correct: Ints
    answers_since: Ints
    away: Any


class Rated(NamedTuple):
    """The student's `ability` after each answer, and `rating` after each row of `Singles`."""

    ability: Floats
    rating: Floats

    @classmethod
    def of(cls, ratings: Ratings, answers: Binned, singles: Singles) -> Self:
        predicted, after = ratings.follow(answers)
        if len(singles.log) == len(answers.log):
            return cls(after[:, ABILITY], after[:, ON_SKILL])
        surprise, cell = answers.log.correct - predicted, cells_of(answers, ratings.timed)
        rating = ratings.skill_ratings(surprise[singles.answer], cell[singles.answer], singles.log)
        return cls(after[:, ABILITY], rating)

    def positions(self, singles: Singles, rows: Ints, latest: Ints, moment: Any) -> Positions:
        """The students' positions on the skills of these rows, each being their last on the skill.

        `latest` is their last answer on any skill, and `moment` is when they are asked, in
        milliseconds since 1970. With NaN, no time has passed.
        """
        log = singles.log
        return Positions(
            log.skills,
            log.skill[rows],
            log.opportunity[rows] + 1,
            self.ability[latest] + self.rating[rows],
            log.correct[rows],
            latest - singles.answer[rows],
            np.zeros(len(rows)) if log.moments is None else away(log.moments[rows], moment),
        )


@dataclass(frozen=True)
class Chance:
    """A fitted calibration that turns the ratings into the chance of a right answer on a skill.

    `skills` has the mean `easiness` of each one's training answers, and their `drift`. Where
    problems come in one order, the ratings sink as they get harder, or rise as they get easier. The
    drift is how far they end from their mean on the way, and is taken off.
    """

    skills: Lookup
    intercept: float
    weight: float
    practice_weight: float
    spacing: Spacing
    time_away: TimeAway

    def __post_init__(self) -> None:
        self.skills.conform(("skill",), ("easiness", "drift"))

    @classmethod
    def fit(cls, ratings: Ratings, training: Binned) -> Self:
        """Fit the calibration to the training answers that had an earlier one on their skill."""
        every = 1 + len(training.log) // ENOUGH_ANSWERS
        sample = training.where(training.log.student % every == 0)
        singles = single_skills(sample.log)
        log, rated = singles.log, Rated.of(ratings, sample, singles)
        easiness, of_later = mean_easiness(ratings, training.log, np.ones(len(training.log), bool))
        in_order = ratings.skills.rows(easiness.index, ratings.usual_skill)[:, 1] == 0
        drift = _drift(singles, rated).reindex(easiness.index, fill_value=0) * in_order
        # The first problem of a quiz is not fitted, but is one of those that the chance is of.
        skills, as_fitted = (
            Lookup.of("skill", each.index, np.ones(len(each), bool), easiness=each, drift=drift)
            for each in (easiness.where(in_order, of_later), of_later)
        )

        rows = np.flatnonzero(log.previous_on_skill >= 0)
        last, latest = log.previous_on_skill[rows], singles.answer[rows] - 1
        moment = np.nan if log.moments is None else log.moments[rows]
        if log.moments is not None:
            # A teacher asks before the class comes back, when nothing of that sitting is known.
            earlier = np.maximum(_before_sitting(sample.log)[latest + 1], singles.answer[last])
            latest = np.where(away(log.moments[last], moment) > 0, earlier, latest)
        at = rated.positions(singles, last, latest, moment)
        since, result, back = np.log1p(at.answers_since), at.correct - 0.5, at.away > 0
        log_odds, practised = log_odds_at(ratings, as_fitted, at)
        columns = np.array([np.ones(len(rows)), log_odds, practised, since, result, result * since])
        correct, plain = log.correct[rows], np.array([0.0, 1, 0, 0, 0, 0])
        fitted = fit_logistic(columns[:, ~back], correct[~back], plain, TOWARD_PLAIN)
        at_once, hours = fitted @ columns[:, back], at.away[back]
        of_absence, none = np.array([hours, hours * at_once]), np.zeros(2)
        faded = fit_logistic(of_absence, correct[back], none, TOWARD_NO_FORGETTING, at_once)
        intercept, weight, practice, gap, right, both = fitted.tolist()
        spacing = Spacing((-right / 2, gap - both / 2), (right / 2, gap + both / 2))
        return cls(skills, intercept, weight, practice, spacing, TimeAway(*faded.tolist()))

    def given(self, ratings: Ratings, at: Positions) -> Floats:
        drift = self.skills.rows(at.skills, (0, 0))[at.skill, 1]
        logit, practice = log_odds_at(ratings, self.skills, at._replace(own=at.own - drift))
        at_once = self.intercept + self.weight * logit + self.practice_weight * practice
        at_once += self.spacing.of_each(at.correct, at.answers_since)
        return np.asarray(expit(at_once + self.time_away.of(at.away, at_once)))


def _drift(singles: Singles, rated: Rated) -> pd.Series:
    log, answer = singles
    first = answer == answer[log.student_starts[log.student]]
    before = np.where(first, 0, rated.ability[answer - 1])
    before += np.append(rated.rating, 0)[log.previous_on_skill]
    last = np.flatnonzero(log.last_on_skill)
    students_last = answer[log.student_starts[log.student[last] + 1] - 1]
    ended = rated.ability[students_last] + rated.rating[last]
    at_the_end = pd.Series(ended).groupby(log.skill[last]).mean()
    drift = at_the_end - pd.Series(before).groupby(log.skill).mean()
    return drift.set_axis(log.skills)


def _before_sitting(log: Log) -> Ints:
    """The index of the student's last answer before their latest break of an hour, or -1."""
    assert log.moments is not None
    first = (log.previous < 0) | (away(log.moments[log.previous], log.moments) > 0)
    return log.previous[np.maximum.accumulate(np.where(first, np.arange(len(log)), 0))]


def mean_easiness(ratings: Ratings, joint: Log, train: Mask) -> tuple[pd.Series, pd.Series]:
    """For each single skill, how far its answers' levels and easinesses pass its own level.

    The first is over all training answers, and the second leaves out each student's first.
    """
    log, answer = single_skills(joint)
    level = ratings.skills.rows(joint.skills, ratings.usual_skill)[:, 0]
    own = ratings.skills.rows(log.skills, ratings.usual_skill)[:, 0]
    easiness = np.append(ratings.problems.rows(joint.problems, (0,)), 0)
    each = level[joint.skill] + easiness[joint.problem]
    # A skill has three cells: its other answers, then its first and its later training answers.
    cell = 3 * log.skill + train[answer] * (1 + (log.previous_on_skill >= 0))
    sums, count = (
        np.bincount(cell, by, 3 * len(own)).reshape(-1, 3)[:, 1:] for by in (each[answer], None)
    )
    seen, mean = count.any(axis=1), sums.sum(axis=1) / count.sum(axis=1).clip(1)
    of_later = np.where(count[:, 1], sums[:, 1] / count[:, 1].clip(1), mean)
    return pd.Series(mean - own, log.skills)[seen], pd.Series(of_later - own, log.skills)[seen]


def log_odds_at(ratings: Ratings, easiness: Lookup, at: Positions) -> tuple[Floats, Floats]:
    """z, and the practice term. A skill whose problems come in one order has none."""
    level, slope = ratings.skills.rows(at.skills, ratings.usual_skill)[at.skill].T
    practice = np.log1p(at.answers) * (slope != 0)
    usual = easiness.rows(at.skills, (0,) * len(easiness.values))[:, 0]
    logit = level + slope * practice + usual[at.skill] + at.own
    return logit, practice
