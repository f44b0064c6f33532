"""The base models. To add one, add an entry to `BASES`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.bkt import BktSettings
from frtkt_core.bkt.tracing import predict_log
from frtkt_core.models.boosted import predict_boosted
from frtkt_core.models.fold import Fold
from frtkt_core.models.logistic import predict_logistic
from frtkt_core.models.settings import Settings

INNER_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Base:
    """`predict` gives predictions and a count of parameters, and reads only what `uses` returns.

    It predicts every answer, unless the base `overfits`: then only the held-out ones.
    `against` is the model that it is tested against.
    """

    label: str
    about: str
    predict: Callable[[Fold, Settings], tuple[Floats, int]]
    uses: Callable[[Settings], Hashable] = lambda _settings: None
    needs: tuple[str, ...] = ()
    overfits: bool = False
    against: str = "kt"

    def held_out(self, fold: Fold, settings: Settings) -> tuple[Floats, int]:
        predicted, size = self._predicted(fold, settings)
        return predicted if self.overfits else predicted[fold.test], size

    def everywhere(self, fold: Fold, settings: Settings) -> tuple[Floats, int]:
        """Predictions for the training answers too, fit for a regression to be built on.

        A base that overfits would win all of the weight there, so each training student is
        predicted by a copy that did not see them.
        """
        if not self.overfits:
            return self._predicted(fold, settings)

        def crossed() -> tuple[Floats, int]:
            predicted = np.full(len(fold.log), np.nan)
            predicted[fold.test], size = self._predicted(fold, settings)
            for inner in fold.split(INNER_FOLDS):
                predicted[inner.test], _ = self._predicted(inner, settings)
            return predicted, size

        return fold.slow.get((self, self.uses(settings), "crossed"), crossed)

    def _predicted(self, fold: Fold, settings: Settings) -> tuple[Floats, int]:
        def compute() -> tuple[Floats, int]:
            results = fold.log.correct[fold.train]
            if self.overfits and results.min() == results.max():  # a classifier needs both
                return np.full(len(fold.test), float(results[0])), 1
            return self.predict(fold, settings)

        return (fold.slow if self.overfits else fold.memo).get((self, self.uses(settings)), compute)


def _mean(fold: Fold, _settings: Settings) -> tuple[Floats, int]:
    return np.broadcast_to(fold.log.correct[fold.train].mean(), len(fold.log)), 1


def _kt(fold: Fold, settings: BktSettings) -> tuple[Floats, int]:
    fit = fold.bkt(settings)
    return predict_log(fold.log, fit.parameters), len(fit.names) * len(fold.log.skills)


BASES = {
    "mean": Base("Mean", "Always predicts the share of right answers.", _mean),
    "kt": Base(
        "KT",
        "Bayesian Knowledge Tracing, with four parameters a skill.",
        lambda fold, settings: _kt(fold, settings.bkt),
        uses=lambda settings: settings.bkt,
        against="mean",
    ),
    "kt_forget": Base(
        "KT with forgetting",
        "Knowledge tracing in which a known skill can be lost.",
        lambda fold, settings: _kt(fold, replace(settings.bkt, forget=True)),
        uses=lambda settings: settings.bkt,
    ),
    "logistic": Base(
        "Logistic",
        "Best-LR: problem and skill intercepts, and counts of earlier right and wrong answers.",
        lambda fold, _settings: predict_logistic(fold),
        overfits=True,
    ),
    "boosted": Base(
        "Boosted",
        "Gradient-boosted trees on KT, problem difficulty and recent results.",
        lambda fold, settings: predict_boosted(fold, settings, with_time=False),
        uses=lambda settings: (settings.bkt, settings.seed),
        overfits=True,
    ),
    "boosted_time": Base(
        "Boosted with time",
        "The boosted trees, which also see earlier response times.",
        lambda fold, settings: predict_boosted(fold, settings, with_time=True),
        uses=lambda settings: (settings.bkt, settings.seed, settings.scale),
        needs=("response_time",),
        overfits=True,
        against="boosted",
    ),
    "external": Base(
        "Your model",
        "Your own held-out predictions, from the log's prediction column.",
        lambda fold, _settings: (fold.log.values("prediction"), 0),
        needs=("prediction",),
    ),
}
