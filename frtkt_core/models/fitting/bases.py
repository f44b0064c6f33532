"""The base models. To add one, add an entry to `BASES`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.caching import ResultCache
from frtkt_core.models.boosted import Boosted
from frtkt_core.models.external import External
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.fitting.protocols import Fitted
from frtkt_core.models.kt import Kt
from frtkt_core.models.kt_history import KtHistory
from frtkt_core.models.logistic import Logistic
from frtkt_core.models.mean import Mean
from frtkt_core.models.ratings import Chance, NextAnswer, Ratings
from frtkt_core.models.ratings.fit import fit_ratings
from frtkt_core.models.settings import Settings

R = TypeVar("R")
INNER_FOLDS = 3


def _never(_settings: Settings) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class Base:
    """A model that stands alone, and how to fit it.

    Attributes:
        uses: Returns every setting that `fit` reads.
        needs: The log's columns that it cannot do without.
        overfits: Whether it predicts its training answers much better than others.
        against: The model that it is tested against.
        unsaved: Why a file cannot hold it, if one cannot.
        calibrated: Whether it is itself a least-squares fit to the results, which rescaling could
            not improve. If so, it is its own control when time is added.
        shortcut: A quicker way to predict every answer, which reuses what the fold has cached.
    """

    label: str
    about: str
    fit: Callable[[Fold, Settings], Fitted]
    uses: Callable[[Settings], Hashable] = _never
    needs: tuple[str, ...] = ()
    overfits: Callable[[Settings], bool] = _never
    slow: bool = False
    against: str = "kt"
    unsaved: str = ""
    calibrated: bool = False
    shortcut: Callable[[Fold, Settings], Floats] | None = None

    def fitted(self, fold: Fold, settings: Settings) -> Fitted:
        fold = fold.for_fitting
        return self._kept(fold, fold.fits, settings, "fit", lambda: self.fit(fold, settings))

    def held_out(self, fold: Fold, settings: Settings) -> Floats:
        if not self.overfits(settings):
            return self.predict_all(fold, settings)[fold.test]

        def compute() -> Floats:
            return fold.held_out_predictions(self.fitted(fold, settings).predict, settings)

        return self._kept(fold, fold.fits, settings, "held out", compute)

    def predict_all(self, fold: Fold, settings: Settings) -> Floats:
        """Predict every answer, training ones included, as the input to a regression.

        A base that overfits would win all of the weight there, so each training student is
        predicted by a copy that did not see them.
        """

        if self.shortcut:
            return self.shortcut(fold, settings)

        def compute() -> Floats:
            if not self.overfits(settings) or len(fold.trainers) < 2:
                return self.fitted(fold, settings).predict(fold.binned(settings))
            predicted = np.full(len(fold.log), np.nan)
            if len(fold.test):
                predicted[fold.test] = self.held_out(fold, settings)
            if fold.later is not None:
                predicted[fold.train] = self.predict_all(fold.for_fitting, settings)
                return predicted
            for each in fold.split(INNER_FOLDS):
                predicted[each.test] = self.held_out(each, settings)
            return predicted

        return self._kept(fold, fold.memo, settings, "all", compute)

    def _kept(
        self, fold: Fold, memo: ResultCache, settings: Settings, what: str, compute: Callable[[], R]
    ) -> R:
        """A cached result. A slow base's are kept apart, where quick ones cannot push them out."""
        return (fold.slow if self.slow else memo).get((self, self.uses(settings), what), compute)


def _always(_settings: Settings) -> bool:
    return True


def _varies(settings: Settings) -> bool:
    return bool(settings.bkt.columns)


def _fit_history(fold: Fold, settings: Settings) -> KtHistory:
    kt, traced = Kt.of(fold.bkt(settings.bkt)), BASES["kt"].predict_all(fold, settings)
    return KtHistory.fit(kt, traced, fold.binned(settings), fold.train)


def _history_predictions(fold: Fold, settings: Settings) -> Floats:
    fitted = BASES["kt_history"].fitted(fold, settings)
    assert isinstance(fitted, KtHistory)
    return fitted.given(BASES["kt"].predict_all(fold, settings), fold.binned(settings))


_TREES = "Its trees can be kept only as a pickle, which can run code when it is opened."

BASES = {
    "mean": Base(
        "Mean",
        "Always predicts the share of right answers.",
        lambda fold, _settings: Mean.fit(fold),
    ),
    "kt": Base(
        "KT",
        "Bayesian Knowledge Tracing, with four parameters a skill.",
        lambda fold, settings: Kt.of(fold.bkt(settings.bkt)),
        uses=lambda settings: settings.bkt,
        overfits=_varies,
        against="mean",
    ),
    "kt_history": Base(
        "KT with record",
        "KT, with the previous result and the student's record on every skill.",
        _fit_history,
        uses=lambda settings: (settings.bkt, settings.previous),
        calibrated=True,
        shortcut=_history_predictions,
    ),
    "kt_forget": Base(
        "KT with forgetting",
        "Knowledge tracing in which a known skill can be lost.",
        lambda fold, settings: Kt.of(fold.bkt(replace(settings.bkt, forget=True))),
        uses=lambda settings: settings.bkt,
        overfits=_varies,
    ),
    "kt_problems": Base(
        "KT by problem",
        "Knowledge tracing in which each problem has its own guess and slip.",
        lambda fold, settings: Kt.of(fold.bkt(replace(settings.bkt, guess_slip_by="problem"))),
        uses=lambda settings: settings.bkt,
        needs=("problem",),
        overfits=_always,
    ),
    "ratings": Base(
        "Ratings",
        "Elo-like ratings of each student, skill and problem, whose sum explains each prediction.",
        lambda fold, settings: fit_ratings(fold, settings, timed=False),
        overfits=_always,
    ),
    "ratings_time": Base(
        "Ratings with time",
        "The ratings, which an answer moves further or less far by how long it took.",
        lambda fold, settings: fit_ratings(fold, settings, timed=True),
        uses=lambda settings: (settings.cuts, settings.scale),
        needs=("response_time",),
        overfits=_always,
        against="ratings",
    ),
    "logistic": Base(
        "Logistic",
        "Best-LR: problem and skill intercepts, and counts of earlier right and wrong answers.",
        lambda fold, _settings: Logistic.fit(fold),
        overfits=_always,
        slow=True,
    ),
    "boosted": Base(
        "Boosted",
        "Gradient-boosted trees on KT, problem difficulty and recent results.",
        lambda fold, settings: Boosted.fit(fold, settings, with_time=False),
        unsaved=_TREES,
        uses=lambda settings: (settings.bkt, settings.seed),
        overfits=_always,
        slow=True,
    ),
    "boosted_time": Base(
        "Boosted with time",
        "The boosted trees, which also see earlier response times.",
        lambda fold, settings: Boosted.fit(fold, settings, with_time=True),
        unsaved=_TREES,
        uses=lambda settings: (settings.bkt, settings.seed, settings.scale),
        needs=("response_time",),
        overfits=_always,
        slow=True,
        against="boosted",
    ),
    "external": Base(
        "Your model",
        "Your own held-out predictions, from the log's prediction column.",
        External(),
        unsaved="It is a column of the log, and nothing is fitted.",
        needs=("prediction",),
    ),
}

RATINGS = ("ratings", "ratings_time")


def fitted_ratings(name: str, fold: Fold, settings: Settings) -> Ratings:
    """The fold's fitted `ratings` or `ratings_time`."""
    ratings = BASES[name].fitted(fold, settings)
    assert isinstance(ratings, Ratings)
    return ratings


def fitted_chance(fold: Fold, settings: Settings) -> Chance:
    """The `Chance` that is fitted to the fold's untimed ratings."""
    ratings = fitted_ratings("ratings", fold, settings)
    return fold.fits.get(
        Chance, lambda: Chance.fit(ratings, Binned.untimed(fold.log.where(fold.train)))
    )


def fitted_next_answer(fold: Fold, settings: Settings) -> NextAnswer:
    """The `NextAnswer` that is fitted to the fold's untimed ratings and its single skills' KT."""
    ratings, fit = fitted_ratings("ratings", fold, settings), fold.single_skill_bkt(settings.bkt)
    key = NextAnswer, settings.bkt.plain
    return fold.fits.get(key, lambda: NextAnswer.fit(ratings, Kt.of(fit), fold.log, fold.train))
