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
class Strands:
    """Whether skills add to the overall measures in each strand, and who is at risk in it.

    Attributes:
        table: The rows of `summary`.
        predictions: A row for each `student` and `strand`, with the score `predicted`, the `actual`
            one, and whether the prediction is `at_risk`.
    """

    table: pd.DataFrame
    predictions: pd.DataFrame

    @classmethod
    def of(cls, measures: Measures, scores: pd.DataFrame, test: pd.Series) -> Self:
        """Predict each strand, which is a column of `scores`.

        `scores` and the earlier `test` have a row for each student who is to be predicted.
        """
        overall = measures.metrics.loc[scores.index, OVERALL]
        standing = _standing(measures).loc[scores.index]
        fits = [_predict(scores[name], test, overall, standing) for name in scores]
        adjusted = holm([p for _, _, p in fits])
        rows, tables = [], {}
        for name, (held_out, skills, _), p in zip(scores, fits, adjusted, strict=True):
            actual, line = scores[name], scores[name].quantile(AT_RISK)
            rmse = {each: np.sqrt(((held_out[each] - actual) ** 2).mean()) for each in held_out}
            add = p < ALPHA and rmse["with_skills"] < rmse["overall"]
            predicted = held_out["with_skills" if add else "overall"]
            risky = predicted <= line
            tables[name] = predicted.to_frame("predicted").assign(actual=actual, at_risk=risky)
            rows.append(
                {
                    "strand": name,
                    "students": int(actual.count()),
                    "rmse_overall": rmse["overall"],
                    "rmse_with_skills": rmse["with_skills"],
                    "p_holm": p,
                    "add": add,
                    "skills": skills if add else [],
                    "at_risk": int(risky.sum()),
                    "at_risk_right": (actual[risky].dropna() <= line).mean(),
                }
            )
        predictions = pd.concat(tables, names=["strand", "student"]).swaplevel().reset_index()
        predictions = predictions.sort_values("student", kind="stable", ignore_index=True)
        return cls(pd.DataFrame(rows), predictions)

    def summary(self) -> pd.DataFrame:
        """Whether skills add to the overall measures, with a row a strand.

        They `add` if they pass Holm's test and lower the held-out RMSE. `at_risk_right` is the
        share of scored students at risk who did score in the lowest quarter.
        """
        return self.table.copy()

    @property
    def sentences(self) -> list[str]:
        return [
            f"Beyond overall proficiency, “{row.strand}” is foretold by "
            f"“{'”, “'.join(row.skills)}”."
            if row.add
            else f"For “{row.strand}”, no skill clearly adds to overall proficiency."
            for row in self.table.itertuples()
        ]

    def to_dict(self) -> dict[str, Any]:
        return dict(self.table.set_index("strand").to_dict("index"))


def _predict(
    actual: pd.Series, test: pd.Series, overall: pd.DataFrame, standing: pd.DataFrame
) -> tuple[pd.DataFrame, list[str], float]:
    """One strand's held-out predictions, its chosen skills, and the p-value of the best skill.

    The predictions are from the `overall` measures alone, and `with_skills`. The skills are in
    order of the points that go with a standard deviation more of each.
    """
    scored = np.flatnonzero(actual.notna() & test.notna())
    require_usable(actual.iloc[scored], f"both the test and {quoted([actual.name])}")
    standing = standing.loc[:, standing.iloc[scored].ne(0).sum() >= FEWEST_STARTED]
    table = np.column_stack([np.ones(len(actual)), overall, standing, test, actual])
    base = 1 + overall.shape[1]
    products = table[scored].T @ table[scored]
    weights, p = _select(products, base)
    found = table[:, :-2] @ weights.T
    for fold in range(FOLDS):
        own = table[scored[fold::FOLDS]]
        from_the_others, _ = _select(products - own.T @ own, base)
        found[scored[fold::FOLDS]] = own[:, :-2] @ from_the_others.T
    found = found.clip(actual.min(), actual.max())
    per_sd = weights[1, base:] * standing.iloc[scored].std()
    skills = per_sd[per_sd != 0].sort_values(ascending=False).index.tolist()
    return pd.DataFrame(found, actual.index, ["overall", "with_skills"]), skills, p


def _standing(measures: Measures) -> pd.DataFrame:
    """How far each student's level on each skill is from their proficiency, or 0 if not started.

    It is one Newton step from that proficiency.
    """
    log, rasch = measures.log, measures.rasch
    item, _ = pd.factorize(log.item, sort=True)
    difficulty = rasch.problems["difficulty"].to_numpy()[item]
    p = expit(rasch.students["proficiency"].to_numpy()[log.student] - difficulty)
    commonest = np.sort(np.argsort(-np.bincount(log.skill), kind="stable")[:MOST_SKILLS])
    rows, shape = np.isin(log.skill, commonest), (len(log.students), len(commonest))
    cell = log.student[rows] * np.int64(shape[1]) + np.searchsorted(commonest, log.skill[rows])
    (earned, worth), cells = log.marks, shape[0] * shape[1]
    residual = np.bincount(cell, (earned - worth * p)[rows], cells)
    information = np.bincount(cell, (worth * p * (1 - p))[rows], cells)
    step = (residual / (information + 1)).reshape(shape)
    return pd.DataFrame(step, measures.metrics.index, log.skills[commonest])


def _select(products: Floats, base: int) -> tuple[Floats, float]:
    """Choose skills one at a time. Return rows of weights without and with them, and the best p.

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
        r = shared[:-1] / np.sqrt(np.maximum(left[:-1] * left[-1], 1e-300))
        r = np.where(usable, r, 0).clip(0, 1 - 1e-12)
        t = r.max() * np.sqrt(max(freedom, 0) / (1 - r.max() ** 2))
        p_values.append(min(usable.sum() * stdtr(freedom, -t), 1) if t > 0 else 1.0)
        if p_values[-1] >= ALPHA or len(fits) > MOST_CHOSEN:
            return np.array([fits[0], fits[-1]]), float(p_values[0])
        chosen.append(int(r.argmax()))
