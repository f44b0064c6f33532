"""Whether the model is as good as the test, when each predicts a third score."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy

from frtkt_core.proficiency.models import ScoreModel, best_of, fisher_interval, fit_models
from frtkt_core.stats.significance import p_text

_VERDICTS = {
    "better": "The tutor predicts {} better than the test does.",
    "as_good": "The tutor predicts {} as well as the test does.",
    "worse": "The tutor predicts {} less well than the test does.",
    "unclear": "It is unclear whether the tutor predicts {} as well as the test does.",
}


@dataclass(frozen=True)
class Correlations:
    """The model's and the test's correlations with a third score, and with each other."""

    r_model: float
    r_test: float
    r_between: float
    students: int
    margin: float = 0.05
    third_reversed: bool = False

    @property
    def t(self) -> float:
        """Williams' (1959) t for the difference between two correlations that share a variable."""
        a, b, c, n = self.r_model, self.r_test, self.r_between, self.students
        determinant = 1 - a**2 - b**2 - c**2 + 2 * a * b * c
        spread = 2 * (n - 1) / (n - 3) * determinant + ((a + b) / 2) ** 2 * (1 - c) ** 3
        return float((a - b) * np.sqrt((n - 1) * (1 + c) / max(spread, 1e-12)))

    @property
    def p(self) -> float:
        return float(2 * scipy.stats.t.sf(abs(self.t), self.students - 3))

    @property
    def difference(self) -> float:
        return self.r_model - self.r_test

    @property
    def interval(self) -> tuple[float, float]:
        """Zou's (2007) 95% interval for model minus test."""
        a, b, c = np.clip([self.r_model, self.r_test, self.r_between], -1 + 1e-9, 1 - 1e-9)
        from_a, from_b = (np.abs(fisher_interval(r, self.students) - r) for r in (a, b))
        shared = ((c - a * b / 2) * (1 - a**2 - b**2 - c**2) + c**3) / ((1 - a**2) * (1 - b**2))
        variance = from_a**2 + from_b[::-1] ** 2 - 2 * shared * from_a * from_b[::-1]
        below, above = np.sqrt(variance.clip(0))
        return float(a - b - below), float(a - b + above)

    @property
    def verdict(self) -> str:
        """Whether the model is `better` than the test, `as_good` or `worse`, or it is `unclear`.

        To be as good, the whole interval must be above minus the `margin`. It is not enough that
        the model is not significantly worse.
        """
        low, high = self.interval
        if low > -self.margin:
            return "better" if low > 0 else "as_good"
        return "worse" if high < 0 else "unclear"

    def headline(self, third: str) -> str:
        return _VERDICTS[self.verdict].format(third)

    @property
    def detail(self) -> str:
        low, high = self.interval
        turned = " The two scales run opposite ways, so the signs are turned."
        return (
            f"The correlation is {self.r_model:.3f} for the tutor and {self.r_test:.3f} for the "
            f"test: a difference of {self.difference:+.3f} (95% interval {low:+.3f} to "
            f"{high:+.3f}; {self.students:,} students)."
        ) + (turned if self.third_reversed else "")

    @property
    def test_text(self) -> str:
        return (
            f"Williams' t = {self.t:.2f}, {p_text(self.p)}. The tutor is as good if the whole "
            f"interval is above −{self.margin:g}."
        )

    def to_dict(self) -> dict[str, Any]:
        tested = {name: getattr(self, name) for name in ("t", "p", "interval", "verdict")}
        return {**asdict(self), **tested}

    @classmethod
    def of(cls, model: ScoreModel, third: pd.Series, margin: float) -> Self:
        """Correlate the model and the test with a `third` score, over the students who have both.

        The third score enters no fit.
        """
        both = pd.concat([model.predicted, model.actual, third], axis=1).dropna()
        r = both.corr().fillna(0).to_numpy().tolist()
        sign = -1 if r[0][2] + r[1][2] < 0 else 1  # as when one test gives ranks, and 1 is best
        return cls(sign * r[0][2], sign * r[1][2], r[0][1], len(both), margin, sign < 0)


@dataclass(frozen=True)
class SplitHalf:
    """How well the model and the test's odd-numbered items each predict the even-numbered ones.

    Each mean absolute deviation (MAD) is a share of the most that the even items can add up to.
    """

    mad_model: float
    mad_half: float
    p: float
    students: int

    @classmethod
    def of(cls, metrics: pd.DataFrame, odd: pd.Series, even: pd.Series, maximum: float) -> Self:
        models = fit_models(metrics, even, maximum)
        model, half = models[best_of(models)], ScoreModel(odd.to_frame(), even, maximum)
        return cls(model.mad / maximum, half.mad / maximum, model.p_against(half), len(even))

    @property
    def sentence(self) -> str:
        return (
            f"In predicting one half of the test, the tutor is off by {self.mad_model:.1%} of its "
            f"maximum on average, and the other half of the test by {self.mad_half:.1%}. Both "
            "halves share the day's luck, which favours the test."
        )
