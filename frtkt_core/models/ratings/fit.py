"""Fitting the ratings, in stages.

The first fits problems and skills, with the updates at their starting values. The second gives
each answer its problem's easiness without that student, and fits the rest. In one stage, the
updates would learn to exploit the overfit of problems that have one or two answers.

`ratings_time` goes on from there with the second stage, and each cell's departures free too.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.ratings import kernels
from frtkt_core.models.ratings.kernels import SCOPES, Links, Terms
from frtkt_core.models.ratings.model import Ratings
from frtkt_core.models.ratings.objective import Minimum, Objective
from frtkt_core.models.ratings.sequences import cells_of, in_fixed_order, links_of
from frtkt_core.models.ratings.weights import PENALTY, Weights, sum_of_nonzero
from frtkt_core.models.serving.lookup import Lookup
from frtkt_core.models.settings import Settings

# Roughly how much an answer adds to the loss's curvature in a weight, by scope for the updates.
# These set only the pace of the fit, except that a weight with none stays where it starts.
OF_SKILL, OF_PROBLEM, OF_ALL_SKILLS = 0.06, 0.17, 0.2
OF_KEEP = np.array([0, 0.001, 0.003, 0.001])
OF_GAIN = np.array([0.012, 0.002, 0.004, 0.001])
OF_FADE = np.array([0.002, 0, 0.001, 0.0002])
OF_SPACING, OF_AWAY = np.full((2, 2), 0.06), np.array([0.17, 0.2])
OF_STEP = np.array([0, 0.2, 0.3, 0.03])


def fit_ratings(fold: Fold, settings: Settings, timed: bool) -> Ratings:
    """Fit the ratings to a fold's training answers, using their time bins if `timed`."""
    log, stages = fold.log, fold.fits.get(_Stages, lambda: _Stages.of(fold))
    weights, terms = stages.second, stages.second.terms(stages.practised, np.ones(2))
    converged = stages.converged
    if timed:
        answers = fold.binned(settings)
        cell, cells = cells_of(answers, timed), 2 * (answers.width + 1)
        (weights, also), terms = stages.with_time(fold, cell, cells)
        converged &= also
    skills = fold.seen(log.skill, len(log.skills))
    problems = fold.seen(log.problem, len(log.problems))
    return Ratings.of(
        terms,
        Lookup.of("skill", log.skills, skills, level=terms.level, practice=terms.practice),
        Lookup.of("problem", log.problems, problems, easiness=stages.first.easiness[1:]),
        (weights.intercept.item(), weights.slope.item()),
        converged,
    )


@dataclass(frozen=True, eq=False)
class _Stages:
    """The two stages that a fold's timed and untimed ratings share, with no per-answer values."""

    practised: Mask
    first: Weights
    second: Weights
    curvature: dict[str, Floats]
    converged: bool

    @classmethod
    def of(cls, fold: Fold) -> Self:
        log, links = fold.log, links_of(fold.log)
        objective = _by_problem(fold, links, ~in_fixed_order(log, links, fold.train))
        skills = _of_skills(fold, objective)
        by_problem = np.bincount(objective.slot[fold.train], minlength=len(log.problems) + 1)
        by_problem[0] = 0
        start = Weights.start(len(log.skills), len(by_problem), cells=2)
        first, converged = objective.minimised(
            start, skills | {"easiness": OF_PROBLEM * by_problem}
        )
        objective, easiness = _without_own(objective, first)
        curvature = {**skills, **_of_updates(fold, links)}
        second, also = objective.minimised(first._replace(easiness=easiness), curvature)
        second = second._replace(easiness=np.zeros(0))
        return cls(objective.practised, first, second, curvature, converged and also)

    def with_time(self, fold: Fold, cell: Ints, cells: int) -> tuple[Minimum, Terms]:
        by_problem = _by_problem(fold, links_of(fold.log), self.practised)
        objective, easiness = _without_own(by_problem, self.first)
        answers = np.bincount(cell[fold.train], minlength=cells)[:, None]
        none = np.zeros((cells, SCOPES))
        departures = {"factor": answers * OF_GAIN, "term": answers * OF_STEP}
        by_bin = answers.reshape(-1, 2)
        share = (by_bin / by_bin.sum(axis=0).clip(1)).ravel()
        objective = replace(objective, cell=cell, share=share)
        start = self.second._replace(easiness=easiness, factor=none, term=none)
        found = objective.minimised(start, self.curvature | departures)
        return found, objective.terms(found.weights)


def _by_problem(fold: Fold, links: Links, practised: Mask) -> Objective:
    """The objective with an easiness for each problem. Slot 0 is for answers with no problem."""
    log, students = fold.log, np.flatnonzero(fold.train_students)
    cell = log.correct.astype(np.uint8)
    return Objective(links, students, log.problem + 1, cell, practised, np.ones(2))


def _without_own(by_problem: Objective, first: Weights) -> tuple[Objective, Floats]:
    """The objective in which each answer has an easiness of its own, and those easinesses."""
    links, slot, predicted = by_problem.links, by_problem.slot, by_problem.predict(first)
    easiness = kernels.without_own(
        links, by_problem.students, slot, predicted, first.easiness, PENALTY["easiness"]
    )
    return replace(by_problem, slot=np.arange(len(slot), dtype=np.int32)), easiness


def _of_updates(fold: Fold, links: Links) -> dict[str, Floats]:
    """The curvatures of the updates, of spacing and of time away."""
    each = {"keep": OF_KEEP, "gain": OF_GAIN, "fade": OF_FADE}
    each |= {"lean": np.tile(OF_GAIN / 2, (2, 1)), "step": np.tile(OF_STEP / 2, (2, 1))}
    each = {name: np.count_nonzero(fold.train) * value for name, value in each.items()}
    met = np.array([np.count_nonzero(fold.train & (back > 0)) for back in links.back.T])
    away = np.square(links.away[fold.train]).sum() if len(links.away) else 0.0
    return {**each, "spacing": met[:, None, None] * OF_SPACING, "away": away * OF_AWAY}


def _of_skills(fold: Fold, objective: Objective) -> dict[str, Floats]:
    skill, practised = fold.log.skill[fold.train], objective.practised
    squares = np.log1p(objective.links.earlier[fold.train, 0]) ** 2
    level = OF_SKILL * np.bincount(skill, minlength=len(practised))
    practice = OF_SKILL * np.bincount(skill, squares, len(practised)) * practised
    return {
        "intercept": OF_ALL_SKILLS * sum_of_nonzero(level),
        "slope": OF_ALL_SKILLS * sum_of_nonzero(practice),
        "level": level,
        "practice": practice,
    }
