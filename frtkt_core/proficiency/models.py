"""The four models of a test score, and how well each predicts students it was not fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats
from frtkt_core.caching import kept
from frtkt_core.proficiency.measures import METRICS
from frtkt_core.proficiency.stepwise import Regression, fit_scores

COVERAGE = 0.9
MODELS = {
    "percent_correct": ("Percent correct", ["share_correct"]),
    "lean": ("Lean", ["proficiency"]),
    "assistance": ("Assistance", [name for name in METRICS if name != "proficiency"]),
    "mixed": ("Mixed", list(METRICS)),
}
"""Each model's label and candidate metrics. Where there are several, BIC chooses among them."""


@dataclass(frozen=True, eq=False)
class ScoreModel:
    """`actual` has an entry for each row of `metrics`, which is NaN without a score."""

    metrics: pd.DataFrame
    actual: pd.Series
    maximum: float | None

    @kept
    def fit(self) -> Regression:
        return fit_scores(
            self.metrics.to_numpy(float), self.actual.to_numpy(float), self.metrics.shape[1] > 1
        )

    @kept
    def predicted(self) -> pd.Series:
        return self._clipped(self.fit.predicted)

    @property
    def errors(self) -> pd.Series:
        return (self.predicted - self.actual).dropna()

    @property
    def mad(self) -> float:
        return float(self.errors.abs().mean())

    @property
    def r_squared(self) -> float:
        return float(1 - (self.errors**2).mean() / self.actual.var(ddof=0))

    @property
    def r(self) -> float | None:
        """None without predictive skill: leaving one out makes an empty model's r exactly -1."""
        return float(self.predicted.corr(self.actual)) if self.r_squared > 0 else None

    def weights(self) -> pd.DataFrame:
        """The chosen metrics. `per_sd` is the points that go with a standard deviation more."""
        per_sd = self.fit.weights * self.metrics[self.actual.notna()].std().to_numpy()
        table = pd.DataFrame(
            {"metric": self.metrics.columns, "weight": self.fit.weights, "per_sd": per_sd}
        )
        return table[self.fit.chosen].sort_values(
            "per_sd", key=abs, ascending=False, ignore_index=True
        )

    def intervals(self) -> pd.DataFrame:
        """Jackknife prediction intervals, from the other students' leave-one-out errors."""
        own = np.abs(self.fit.predicted - self.actual.to_numpy()) / self.fit.spread
        ordered = np.sort(own[~np.isnan(own)])
        others = len(ordered) - ~np.isnan(own)
        rank = np.ceil(np.round(COVERAGE * (others + 1), 9)).astype(int) - 1
        half = ordered[rank + (own <= ordered[rank])] * self.fit.spread
        low, high = (self._clipped(self.fit.predicted + side * half) for side in (-1, 1))
        return pd.DataFrame({"predicted": self.predicted, "low": low, "high": high})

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
        """To the maximum, and to 0 unless some other student has a negative score."""
        negative = self.actual < 0
        floor = np.where(negative.sum() > negative, -np.inf, 0)
        return pd.Series(values.clip(floor, self.maximum), self.actual.index)
