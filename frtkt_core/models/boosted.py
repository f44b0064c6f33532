"""Gradient-boosted trees on KT, problem difficulty and the student's recent history."""

import numpy as np
from threadpoolctl import threadpool_limits

from frtkt_core.arrays import Floats, Ints
from frtkt_core.bkt.tracing import predict_log
from frtkt_core.models.fold import SIDE_BY_SIDE, Fold, deal
from frtkt_core.models.history import histories
from frtkt_core.models.settings import Settings

DECAYS = (0.0, 0.7, 0.9, 0.99)
DIFFICULTY_PARTS = 10
DIFFICULTY_SHRINKAGE = 5


def predict_boosted(fold: Fold, settings: Settings, with_time: bool) -> tuple[Floats, int]:
    """Predictions for the held-out answers, and the number of leaves."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # takes a second to import

    log = fold.log
    part = deal(fold.trainers, DIFFICULTY_PARTS, len(log.students))[log.student]
    features = _features(fold, settings, part, with_time)
    # One part of the training students says when to stop, so that a small log gets few trees.
    learn, check = part > 0, part == 0
    if len(np.unique(log.correct[learn])) < 2:
        return np.full(len(fold.test), log.correct[fold.train].mean()), 1
    features = features[:, ~np.isnan(features[learn]).all(axis=0)]
    model = HistGradientBoostingClassifier(
        learning_rate=0.06,
        max_iter=600,
        min_samples_leaf=100,
        l2_regularization=10,
        max_features=0.3,
        early_stopping=True,
        n_iter_no_change=30,
        random_state=settings.seed % 2**32,
    )
    # OpenMP's threads spin while they wait, which is many times slower on a busy machine.
    with threadpool_limits(1 if len(log) <= SIDE_BY_SIDE else None, "openmp"):
        model.fit(
            features[learn], log.correct[learn], X_val=features[check], y_val=log.correct[check]
        )
        predicted = model.predict_proba(features[fold.test])[:, 1]
    return predicted, sum(trees[0].get_n_leaf_nodes() for trees in model._predictors)


def _features(fold: Fold, settings: Settings, part: Ints, with_time: bool) -> Floats:
    log = fold.log
    parameters = fold.bkt(settings.bkt).parameters
    easiness, evidence = _easiness(fold, part)
    columns = [predict_log(log, parameters), *parameters[log.skill, :4].T, easiness, evidence]
    series = [log.correct.astype(float), log.correct - easiness]
    if with_time:
        rank = fold.ranks(settings).rank
        series += [np.where(log.correct == result, rank, np.nan) for result in (0, 1)]
    scopes = histories(log)
    for history in scopes:
        columns += [history.right, history.wrong]
        columns += [history.mean(values, decay) for values in series for decay in DECAYS]
    for name in ("hints", "attempts"):
        columns += [scope.mean(log.values(name), decay) for scope in scopes for decay in (0, 0.9)]
    return np.array(columns, np.float32).T


def _easiness(fold: Fold, part: Ints) -> tuple[Floats, Floats]:
    """Each problem's share right, shrunk toward its skill's, and the log of its count.

    A training answer gets the figures of the other parts. Leaving out only its own student would
    move them in step with that student's results, which trees learn to undo.
    """
    log = fold.log
    easiness, evidence = np.zeros(len(log)), np.zeros(len(log))
    for number in range(-1, DIFFICULTY_PARTS):
        own, others = part == number, fold.train & (part != number)
        share = (log.correct[others].sum() + 1) / (others.sum() + 2)
        for group in (log.skill, log.item):
            count = np.bincount(group[others], minlength=group.max() + 1)[group[own]]
            right = np.bincount(group[others], log.correct[others], group.max() + 1)[group[own]]
            share = (right + DIFFICULTY_SHRINKAGE * share) / (count + DIFFICULTY_SHRINKAGE)
        easiness[own], evidence[own] = share, np.log1p(count).round()
    return easiness, evidence
