"""Whether a skill now foretells one strand of a later test, beyond overall proficiency.

A student's standing on a skill is how far their answers on it depart from the Rasch model's. Skills
join the overall measures one at a time, for as long as the best passes a test that allows for every
skill tried. All of that is done again within each of ten folds, for the predictions.

A skill can also foretell a strand just by being a good measure of proficiency, as no measure is
perfect. It then foretells the earlier test as well. So skills are tested on the strand less that
test, scaled so that proficiency cancels.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, stdtr

from frtkt_core.arrays import Floats
from frtkt_core.errors import quoted
from frtkt_core.proficiency.matching import require_usable
from frtkt_core.proficiency.measures import Measures
from frtkt_core.stats.significance import ALPHA, holm

OVERALL = ["proficiency", "ability", "share_correct"]
FOLDS = 10
MOST_CHOSEN, MOST_SKILLS, FEWEST_STARTED = 3, 300, 10
AT_RISK = 0.25
"""A student is at risk if they are predicted to score in this lowest share."""


@dataclass(frozen=True, eq=False)
class Strand:
    """The predictions of one strand of a later test, with and without single skills.

    Attributes:
        overall: The held-out predictions from the overall measures alone.
        predicted: The held-out predictions with the chosen skills too.
        skills: For each chosen skill, the points that go with a standard deviation more of it.
        p: The p-value of the best skill.
    """

    actual: pd.Series
    overall: pd.Series
    predicted: pd.Series
    skills: dict[str, float]
    p: float

    @classmethod
    def of(
        cls, actual: pd.Series, test: pd.Series, overall: pd.DataFrame, standing: pd.DataFrame
    ) -> Self:
        scored = np.flatnonzero(actual.notna() & test.notna())
        require_usable(actual.iloc[scored], f"both the test and {quoted([actual.name])}")
        standing = standing.loc[:, standing.iloc[scored].ne(0).sum() >= FEWEST_STARTED]
        table = np.column_stack([np.ones(len(actual)), overall, standing, test, actual])
        base = 1 + overall.shape[1]
        products = table[scored].T @ table[scored]
        plain, weights, p = _select(products, base)
        found = table[:, :-2] @ np.array([plain, weights]).T
        for fold in range(FOLDS):
            own = table[scored[fold::FOLDS]]
            found[scored[fold::FOLDS]] = (
                own[:, :-2] @ np.array(_select(products - own.T @ own, base)[:2]).T
            )
        per_sd = pd.Series(
            weights[base:] * standing.iloc[scored].std().to_numpy(), standing.columns
        )
        without, predicted = (
            pd.Series(each, actual.index) for each in found.clip(actual.min(), actual.max()).T
        )
        return cls(
            actual,
            without,
            predicted,
            per_sd[per_sd != 0].sort_values(ascending=False).to_dict(),
            p,
        )

    def rmse(self, predicted: pd.Series) -> float:
        return float(np.sqrt(((predicted - self.actual) ** 2).mean()))

    def at_risk(self, scores: pd.Series) -> pd.Series:
        return scores <= self.actual.quantile(AT_RISK)


@dataclass(frozen=True, eq=False)
class Strands:
    """Every strand's predictions, by the strand's name."""

    by_name: dict[str, Strand]

    @classmethod
    def of(cls, measures: Measures, scores: pd.DataFrame, test: pd.Series) -> Self:
        """Predict each strand, which is a column of `scores`.

        `scores` and the earlier `test` have a row for each student who is to be predicted.
        """
        overall, standing = (
            measures.metrics.loc[scores.index, OVERALL],
            _standing(measures).loc[scores.index],
        )
        return cls({name: Strand.of(scores[name], test, overall, standing) for name in scores})

    def summary(self) -> pd.DataFrame:
        """Whether skills add to the overall measures, with a row a strand.

        They `add` if they pass Holm's test and lower the held-out RMSE. `at_risk_right` is the
        share of scored students at risk who did score in the lowest quarter.
        """
        rows = []
        for (name, each), p in zip(
            self.by_name.items(), holm([each.p for each in self.by_name.values()]), strict=True
        ):
            errors = each.rmse(each.overall), each.rmse(each.predicted)
            add = p < ALPHA and errors[1] < errors[0]
            risky = each.at_risk(each.predicted if add else each.overall)
            rows.append(
                {
                    "strand": name,
                    "students": int(each.actual.count()),
                    "rmse_overall": errors[0],
                    "rmse_with_skills": errors[1],
                    "p_holm": p,
                    "add": add,
                    "skills": list(each.skills) if add else [],
                    "at_risk": int(risky.sum()),
                    "at_risk_right": each.at_risk(each.actual[risky].dropna()).mean(),
                }
            )
        return pd.DataFrame(rows)

    def predictions(self) -> pd.DataFrame:
        """A row for each student and strand: the score `predicted`, and if that is `at_risk`."""
        tables = {}
        for row in self.summary().itertuples():
            each = self.by_name[row.strand]
            predicted = each.predicted if row.add else each.overall
            tables[row.strand] = pd.DataFrame(
                {"predicted": predicted, "actual": each.actual, "at_risk": each.at_risk(predicted)}
            )
        table = pd.concat(tables, names=["strand", "student"]).swaplevel().reset_index()
        return table.sort_values("student", kind="stable", ignore_index=True)

    @property
    def sentences(self) -> list[str]:
        return [
            f"Beyond overall proficiency, “{row.strand}” is foretold by "
            f"“{'”, “'.join(row.skills)}”."
            if row.add
            else f"For “{row.strand}”, no skill clearly adds to overall proficiency."
            for row in self.summary().itertuples()
        ]

    def to_dict(self) -> dict[str, Any]:
        return dict(self.summary().set_index("strand").to_dict("index"))


def _standing(measures: Measures) -> pd.DataFrame:
    """How far each student's level on each skill is from their proficiency, or 0 if not started.

    It is one Newton step from that proficiency.
    """
    log, rasch = measures.log, measures.rasch
    difficulty = rasch.problems["difficulty"].to_numpy()[
        np.unique(log.item, return_inverse=True)[1]
    ]
    p = expit(rasch.students["proficiency"].to_numpy()[log.student] - difficulty)
    commonest = np.sort(np.argsort(-np.bincount(log.skill), kind="stable")[:MOST_SKILLS])
    rows, shape = np.isin(log.skill, commonest), (len(log.students), len(commonest))
    cell = log.student[rows].astype(np.int64) * shape[1] + np.searchsorted(
        commonest, log.skill[rows]
    )
    residual, information = (
        np.bincount(cell, each[rows], shape[0] * shape[1])
        for each in (log.marks[0] - log.marks[1] * p, log.marks[1] * p * (1 - p))
    )
    return pd.DataFrame(
        (residual / (information + 1)).reshape(shape), measures.metrics.index, log.skills[commonest]
    )


def _select(products: Floats, base: int) -> tuple[Floats, Floats, float]:
    """Choose skills one at a time. Return the weights without and with them, and the best one's p.

    `products` are the sums of products of the columns: 1, proficiency, the other measures, the
    skills, the earlier test and the strand. The first `base` columns are always in the fit.
    """
    chosen, n, fits, p_values = list(range(base)), products[0, 0], [], []
    centred = products - np.outer(products[0], products[0]) / n
    related = centred[1, -2] ** 2 > 0.04 * centred[1, 1] * centred[-2, -2]
    contrast = np.eye(len(products))[:, :-1]
    contrast[-2:, -1] = -centred[1, -1] / centred[1, -2] if related else 0, 1
    tested = contrast.T @ products @ contrast
    while True:
        inverse = np.linalg.pinv(tested[np.ix_(chosen, chosen)], 1e-12)
        fits.append(np.zeros(len(tested) - 1))
        fits[-1][chosen] = inverse @ products[chosen, -1]
        slopes = inverse @ tested[chosen]
        left = tested.diagonal() - (tested[chosen] * slopes).sum(axis=0)
        shared = tested[-1] - tested[chosen, -1] @ slopes
        usable, freedom = left[:-1] > 1e-8 * tested.diagonal()[:-1], n - len(chosen) - 1
        r = np.where(
            usable, shared[:-1] / np.sqrt(np.maximum(left[:-1] * left[-1], 1e-300)), 0
        ).clip(0, 1 - 1e-12)
        t = r.max() * np.sqrt(max(freedom, 0) / (1 - r.max() ** 2))
        p_values.append(min(usable.sum() * stdtr(freedom, -t), 1) if t > 0 else 1.0)
        if p_values[-1] >= ALPHA or len(fits) > MOST_CHOSEN:
            return fits[0], fits[-1], float(p_values[0])
        chosen.append(int(r.argmax()))
