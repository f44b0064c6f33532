"""The chance that a student's next answer on a skill is right, whenever it comes.

A rule for stopping decides just after an answer, and cannot know when the next would be. So this
calibration sees no spacing and no time away. With z as in `chance`, and r the last result:

    logit chance = weights · (1, z, logit of KT's prediction, ln(answers), r, r z)
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import require
from frtkt_core.log import Log
from frtkt_core.log.singles import single_skills
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.kt import Kt, predicted_from
from frtkt_core.models.ratings.chance import (
    ENOUGH_ANSWERS,
    Positions,
    Rated,
    log_odds_at,
    mean_easiness,
)
from frtkt_core.models.ratings.model import Ratings
from frtkt_core.models.serving.lookup import Lookup
from frtkt_core.stats.logistic import fit_logistic

PLAIN, TOWARD_PLAIN = np.array([0.0, 1, 0, 0, 0, 0]), 4.0
"""The weights that take z as it is, and the penalty that keeps them near that in a tiny log."""


@dataclass(frozen=True)
class NextAnswer:
    """A fitted calibration. `skills` has the mean `easiness` of each one's later answers."""

    skills: Lookup
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        self.skills.conform(("skill",), ("easiness",))
        require(len(self.weights) == len(PLAIN), "Its chance has the wrong number of weights.")

    @classmethod
    def fit(cls, ratings: Ratings, kt: Kt, whole: Log, train: Mask) -> Self:
        """Fit it to the training answers that have another after them on their skill."""
        _, easiness = mean_easiness(ratings, whole, train)
        skills = Lookup.of("skill", easiness.index, np.ones(len(easiness), bool), easiness=easiness)
        place = np.cumsum(np.logical_or.reduceat(train, whole.student_starts[:-1])) - 1
        sampled = place % (1 + train.sum() // ENOUGH_ANSWERS) == 0
        sample = whole.where(train & sampled[whole.student])
        log, at = after_each(ratings, sample)
        parameters = kt.parameters(log.skills)[log.skill]
        predicted = predicted_from(kt.trace(log).mastery_after, parameters)
        following = np.flatnonzero(log.previous_on_skill >= 0)
        columns = _columns(ratings, skills, at, predicted)[:, log.previous_on_skill[following]]
        weights = fit_logistic(columns, log.correct[following], PLAIN, TOWARD_PLAIN)
        return cls(skills, tuple(weights.tolist()))

    def given(self, ratings: Ratings, at: Positions, predicted: Floats) -> Floats:
        """The chance at each position, where knowledge tracing has `predicted` the next answer."""
        columns = _columns(ratings, self.skills, at, predicted)
        return np.asarray(expit(np.einsum("c,ci->i", self.weights, columns)))


def after_each(ratings: Ratings, log: Log) -> tuple[Log, Positions]:
    """A row for each answer and each of its skills, and the student's position just after it."""
    singles = single_skills(log)
    rated, rows = Rated.of(ratings, Binned.untimed(log), singles), np.arange(len(singles.log))
    return singles.log, rated.positions(singles, rows, singles.answer, np.nan)


def _columns(ratings: Ratings, easiness: Lookup, at: Positions, predicted: Floats) -> Floats:
    z, _ = log_odds_at(ratings, easiness, at)
    of_kt = logit(predicted.clip(1e-4, 1 - 1e-4))
    return np.array([np.ones(len(z)), z, of_kt, np.log(at.answers), at.correct, at.correct * z])
