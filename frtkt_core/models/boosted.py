"""Gradient-boosted trees on KT, problem difficulty and the student's recent history."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from frtkt_core.arrays import Floats, Mask
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.fitting.fold import SIDE_BY_SIDE, Fold, assign_folds
from frtkt_core.models.fitting.history import histories
from frtkt_core.models.kt import Kt
from frtkt_core.models.mean import Mean
from frtkt_core.models.serving.lookup import ItemLookup, Lookup
from frtkt_core.models.settings import Settings

DECAYS = (0.0, 0.7, 0.9, 0.99)
DIFFICULTY_PARTS = 10
DIFFICULTY_SHRINKAGE = 5


@dataclass(frozen=True)
class Difficulty:
    """Counts of answers, from which each problem's difficulty is estimated.

    The `right` answers and all `answers` of each skill and item, and the `share` overall.
    """

    share: float
    skills: Lookup
    items: ItemLookup

    @classmethod
    def of(cls, log: Log, counted: Mask) -> Self:
        def counts(group: np.ndarray, size: int) -> dict[str, np.ndarray]:
            weights = {"right": log.correct[counted], "answers": None}
            return {n: np.bincount(group[counted], w, size) for n, w in weights.items()}

        skills = counts(log.skill, len(log.skills))
        items = counts(log.item, len(log.problems) + len(log.skills))
        return cls(
            (log.correct[counted].sum() + 1) / (counted.sum() + 2),
            Lookup.of("skill", log.skills, skills["answers"] > 0, **skills),
            ItemLookup.of(log, items["answers"] > 0, **items),
        )

    def columns(self, log: Log) -> Floats:
        """Two features an answer: its problem's share right, and the log of its count.

        The share is shrunk toward the skill's.
        """
        share: Any = self.share
        by_skill = self.skills.rows(log.skills, (0, 0))[log.skill]
        for right, answers in (by_skill.T, self.items.of_answers(log, (0, 0)).T):
            share = (right + DIFFICULTY_SHRINKAGE * share) / (answers + DIFFICULTY_SHRINKAGE)
        return np.array([share, np.log1p(answers).round()])


@dataclass(frozen=True, eq=False)
class Boosted:
    """A fitted model of gradient-boosted trees.

    `trees` is scikit-learn's classifier, and `used` marks the features that it was given.
    """

    trees: Any
    used: Mask
    kt: Kt
    difficulty: Difficulty
    with_time: bool

    @classmethod
    def fit(cls, fold: Fold, settings: Settings, with_time: bool) -> "Boosted | Mean":
        from sklearn.ensemble import HistGradientBoostingClassifier  # takes a second to import

        log, kt = fold.log, Kt.of(fold.bkt(settings.bkt))
        part = assign_folds(fold.trainers, DIFFICULTY_PARTS, len(log.students))[log.student]
        # One part of the training students says when to stop, so that a small log gets few trees.
        learn, check = part > 0, part == 0
        if len(np.unique(log.correct[learn])) < 2:
            return Mean.fit(fold)
        # An answer gets the difficulty among the other parts. Leaving out only its own student
        # would move it in step with that student's results, which trees learn to undo.
        difficulty = np.zeros((2, len(log)))
        for number in range(DIFFICULTY_PARTS):
            others = Difficulty.of(log, fold.train & (part != number))
            np.copyto(difficulty, others.columns(log), where=part == number)
        features = _features(fold.binned(settings), kt, difficulty, with_time)
        used = np.isfinite(features[learn]).sum(axis=0) > 0
        features = features[:, used]
        trees = HistGradientBoostingClassifier(
            learning_rate=0.06,
            max_iter=600,
            min_samples_leaf=100,
            l2_regularization=10,
            max_features=0.3,
            early_stopping=True,
            n_iter_no_change=30,
            random_state=settings.seed % 2**32,
        )
        with _threads(log):
            held_out = {"X_val": features[check], "y_val": log.correct[check]}
            trees.fit(features[learn], log.correct[learn], **held_out)
        return cls(trees, used, kt, Difficulty.of(log, fold.train), with_time)

    def predict(self, answers: Binned) -> Floats:
        features = _features(answers, self.kt, self.difficulty.columns(answers.log), self.with_time)
        with _threads(answers.log):
            return np.asarray(self.trees.predict_proba(features[:, self.used])[:, 1])

    def size(self, _log: Log) -> int:
        """The number of leaves."""
        return sum(trees[0].get_n_leaf_nodes() for trees in self.trees._predictors)


def _threads(log: Log) -> Any:
    """A context that holds OpenMP to one thread, unless the log is very large.

    OpenMP's threads spin while they wait, which is many times slower on a busy machine.
    """
    return threadpool_limits(1 if len(log) <= SIDE_BY_SIDE else None, "openmp")


def _features(answers: Binned, kt: Kt, difficulty: Floats, with_time: bool) -> Floats:
    log, (easiness, evidence) = answers.log, difficulty
    prior, learn, guess, slip, _forget = kt.parameters(log.skills)[log.skill].T
    columns = [kt.predict(answers), prior, learn, guess, slip, easiness, evidence]
    series = [log.correct.astype(float), log.correct - easiness]
    if with_time:
        assert answers.rank is not None
        series += [np.where(log.correct == result, answers.rank, np.nan) for result in (0, 1)]
    scopes = histories(log)
    for history in scopes:
        columns += [history.right, history.wrong]
        columns += [history.mean(values, decay) for values in series for decay in DECAYS]
    for name in ("hints", "attempts"):
        columns += [scope.mean(log.values(name), decay) for scope in scopes for decay in (0, 0.9)]
    return np.array(columns, np.float32).T
