"""The chance of a right answer to a student's next problem on a skill, whichever it is.

    z            = skill level + practice + the skill's mean easiness + ability + skill rating
    logit chance = intercept + weight * z + practice_weight * ln(1 + answers on the skill)

Form and problem memory are left out, as they pass or belong to one problem. Without the second
line, that would leave the chance far too low where problems repeat.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.models.binned import Binned
from frtkt_core.models.lookup import Lookup
from frtkt_core.models.ratings.kernels import ABILITY, ON_SKILL
from frtkt_core.models.ratings.model import Ratings
from frtkt_core.stats.logistic import fit_logistic

ENOUGH_ANSWERS = 500_000
"""Three coefficients need no more, so a larger log gives them an even sample of its students."""

TOWARD_PLAIN = 4.0
"""The weight of the penalty that keeps a tiny log's calibration near to none."""


@dataclass(frozen=True)
class Chance:
    """`skills` has the mean `easiness` of each one's training answers, and their `drift`.

    Where problems come in one order, the ratings sink as they get harder, or rise as they get
    easier. The drift is how far they end from their mean on the way, and is taken off.
    """

    skills: Lookup
    intercept: float
    weight: float
    practice_weight: float

    def __post_init__(self) -> None:
        self.skills.conform(("skill",), ("easiness", "drift"))

    @classmethod
    def fit(cls, ratings: Ratings, answers: Binned, train: Mask) -> Self:
        log = answers.log
        easiness = np.append(ratings.problems.rows(log.problems, (0,)), 0)[log.problem[train]]
        count = np.bincount(log.skill[train], minlength=len(log.skills))
        mean = np.bincount(log.skill[train], easiness, len(count)) / np.maximum(count, 1)
        every = log.skills
        trainers = np.flatnonzero(train[log.student_starts[:-1]])
        sample = answers.where(np.isin(log.student, trainers[:: 1 + count.sum() // ENOUGH_ANSWERS]))
        log, after = sample.log, ratings.follow(sample).after
        ability, rating = (
            np.append(after[:, scope], 0)[previous]
            for scope, previous in ((ABILITY, log.previous), (ON_SKILL, log.previous_on_skill))
        )
        last = np.flatnonzero(log.last_on_skill)
        ended = (
            after[log.student_starts[log.student[last] + 1] - 1, ABILITY] + after[last, ON_SKILL]
        )
        drift = (
            pd.Series(ended).groupby(log.skill[last]).mean()
            - pd.Series(ability + rating).groupby(log.skill).mean()
        )
        in_order = ratings.skills.rows(log.skills, ratings.usual_skill)[:, 1] == 0
        drift = (drift * in_order).set_axis(log.skills).reindex(every, fill_value=0).to_numpy()
        skills = Lookup.of("skill", every, count > 0, easiness=mean, drift=drift)
        columns = _columns(
            ratings, skills, log.skills, log.skill, log.opportunity, ability + rating
        )
        fitted = fit_logistic(columns, log.correct, np.array([0.0, 1, 0]), TOWARD_PLAIN)
        return cls(skills, *fitted.tolist())

    def given(
        self, ratings: Ratings, skills: pd.Index, skill: Ints, answers: Ints, own: Floats
    ) -> Floats:
        """After so many `answers` on a `skill`, with ability and skill rating that sum to `own`."""
        drift = self.skills.rows(skills, (0, 0))[skill, 1]
        _, logit, practice = _columns(ratings, self.skills, skills, skill, answers, own - drift)
        return np.asarray(
            expit(self.intercept + self.weight * logit + self.practice_weight * practice)
        )


def _columns(
    ratings: Ratings, easiness: Lookup, skills: pd.Index, skill: Ints, answers: Ints, own: Floats
) -> Floats:
    """1, z, and the practice term. A skill whose problems come in one order has none."""
    level, slope = ratings.skills.rows(skills, ratings.usual_skill)[skill].T
    practice = np.log1p(answers) * (slope != 0)
    logit = level + slope * practice + easiness.rows(skills, (0, 0))[skill, 0] + own
    return np.array([np.ones(len(skill)), logit, practice])
