"""The four models of a test score, and how well each predicts students it was not fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from frtkt_core.arrays import Floats
from frtkt_core.caching import cached
from frtkt_core.proficiency.measures import METRICS
from frtkt_core.proficiency.stepwise import Regression, fit_scores
from frtkt_core.stats.clusters import Z_95

COVERAGE = 0.9
_ASSISTANCE = [name for name in METRICS if name not in ("proficiency", "ability")]
MODELS = {
    "percent_correct": ("Percent correct", ["share_correct"]),
    "lean": ("Lean", ["proficiency"]),
    "assistance": ("Assistance", _ASSISTANCE),
    "mixed": ("Mixed", list(METRICS)),
}
"""Each model's label and candidate metrics. Where there are several, BIC chooses among them."""


def fisher_interval(r: float, students: int) -> Floats:
    """The 95% interval of a correlation, by Fisher's z."""
    reach = np.array([-1, 1]) * Z_95 / np.sqrt(students - 3)
    return np.asarray(np.tanh(np.arctanh(np.clip(r, -1 + 1e-9, 1 - 1e-9)) + reach))


@dataclass(frozen=True, eq=False)
class ScoreModel:
    """A regression of the `actual` test scores on students' `metrics`, with its held-out errors.

    `actual` has an entry for each row of `metrics`, which is NaN for a student with no score.
    """

    metrics: pd.DataFrame
    actual: pd.Series
    maximum: float | None

    @property
    def _is_bounded(self) -> bool:
        """Whether its one metric is the share of the marks, of which no value is a far outlier."""
        return list(self.metrics) == ["share_correct"]

    @cached
    def fit(self) -> Regression:
        metrics, actual = self.metrics.to_numpy(float), self.actual.to_numpy(float)
        return fit_scores(metrics, actual, metrics.shape[1] > 1, hold=not self._is_bounded)

    @cached
    def predicted(self) -> pd.Series:
        """Each student's predicted score, from a fit that left them out.

        With no maximum given, none is above the highest score of the other students, unless
        the model is bounded.
        """
        predicted = self._clipped(self.fit.predicted)
        if self.maximum is not None or self._is_bounded:
            return predicted
        first, second = self.actual.nlargest(2)
        return predicted.clip(upper=np.where(self.actual == first, second, first))

    @property
    def errors(self) -> pd.Series:
        return (self.predicted - self.actual).dropna()

    @property
    def mad(self) -> float:
        """The mean absolute deviation of the predictions from the scores."""
        return float(self.errors.abs().mean())

    @property
    def r_squared(self) -> float:
        return float(1 - (self.errors**2).mean() / self.actual.var(ddof=0))

    @property
    def r(self) -> float | None:
        """The correlation of predicted and actual scores, or None if the mean does as well.

        Leaving one out would make the r of a model with no metrics exactly -1.
        """
        return float(self.predicted.corr(self.actual)) if self.r_squared > 0 else None

    @property
    def r_interval(self) -> tuple[float, float]:
        """Fisher's 95% interval of `r`."""
        low, high = fisher_interval(self.r or 0, len(self.errors))
        return float(low), float(high)

    def p_against(self, other: "ScoreModel") -> float:
        """The p of the paired t-test of the two models' absolute errors."""
        gaps = (self.errors.abs() - other.errors.abs()).dropna()
        if not gaps.std() > 1e-9 * self.actual.std():
            return 1.0
        return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean() / gaps.sem())))

    def weights(self) -> pd.DataFrame:
        """Each chosen `metric`, its `weight`, and `per_sd`: the points for one SD more of it."""
        per_sd = self.fit.weights * self.metrics[self.actual.notna()].std().to_numpy()
        table = pd.DataFrame({"metric": self.metrics.columns, "weight": self.fit.weights})
        table = table.assign(per_sd=per_sd)[self.fit.chosen]
        return table.sort_values("per_sd", key=abs, ascending=False, ignore_index=True)

    def intervals(self, proficiency: pd.DataFrame | None = None) -> pd.DataFrame:
        """Jackknife prediction intervals, from the other students' leave-one-out errors.

        Each is wider as the student's `proficiency`, a table of Rasch estimates, is less sure. At
        an end of the scale it moves inward, and keeps its width.
        """
        spread = self.fit.spread * (1 if proficiency is None else self._likely_error(proficiency))
        own = (self.predicted - self.actual).abs().to_numpy() / spread
        ordered = np.sort(own[~np.isnan(own)])
        others = len(ordered) - ~np.isnan(own)
        rank = np.ceil(np.round(COVERAGE * (others + 1), 9)).astype(int) - 1
        half = ordered[rank + (own <= ordered[rank])] * spread
        if (self.actual.dropna() % 1 == 0).all():
            half = half.clip(1)
        top = self._clipped(self.predicted.to_numpy() + half)
        low = self._clipped(top.to_numpy() - 2 * half)
        high = self._clipped(low.to_numpy() + 2 * half)
        return pd.DataFrame({"predicted": self.predicted, "low": low, "high": high})

    def _likely_error(self, proficiency: pd.DataFrame) -> Floats:
        """Each student's likely error in points, from their standard error and a shared part."""
        estimate, scored = proficiency["proficiency"], self.actual.notna()
        slope = self.actual.std() / max(estimate[scored].std(), 1e-9)
        own, total = (slope * proficiency["standard_error"]) ** 2, (self.errors**2).mean()
        return np.asarray(np.sqrt(own + max(total - own[scored].mean(), total / 4, 1e-12)), float)

    def to_dict(self) -> dict[str, Any]:
        return {
            "r": self.r,
            "mad": self.mad,
            "mad_share": self.mad / (self.maximum or self.actual.abs().max()),
            "bic": self.fit.bic,
            "r_squared": self.r_squared,
            "intercept": self.fit.intercept,
            "weights": dict(self.weights()[["metric", "weight"]].to_numpy().tolist()),
        }

    def _clipped(self, values: Floats) -> pd.Series:
        """Clip to the maximum, and to 0 unless some other student has a negative score."""
        negative = self.actual < 0
        floor = np.where(negative.sum() > negative, -np.inf, 0)
        return pd.Series(values.clip(floor, self.maximum), self.actual.index)


def fit_models(
    metrics: pd.DataFrame, actual: pd.Series, maximum: float | None
) -> dict[str, ScoreModel]:
    """A `ScoreModel` for each of `MODELS`, by its name."""
    return {
        name: ScoreModel(metrics.filter(candidates), actual, maximum)
        for name, (_, candidates) in MODELS.items()
    }


def best_of(models: dict[str, ScoreModel]) -> str:
    """The name of the model to predict with, chosen by its held-out error.

    It is `mixed` only if that beats both simple models, as its choice among many metrics can go
    badly wrong on one class.
    """
    simple = min(("percent_correct", "lean"), key=lambda name: models[name].mad)
    return "mixed" if models["mixed"].mad < (1 - 1e-9) * models[simple].mad else simple
