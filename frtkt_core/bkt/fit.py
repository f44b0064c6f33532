"""Fitting each skill's parameters by EM."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.bkt.diagnostics import flags
from frtkt_core.bkt.forest import Estimates, Forest
from frtkt_core.bkt.settings import PARAMETERS, BktSettings, Parameters
from frtkt_core.caching import kept
from frtkt_core.logs import Log

RESAMPLES = 200


@dataclass(frozen=True, eq=False)
class BktFit:
    """A fit to the students marked in `students`. Build it with `fit_bkt` or `BktFit.of`."""

    forest: Forest
    students: Mask
    settings: BktSettings

    @classmethod
    def of(cls, forest: Forest, students: Mask, settings: BktSettings) -> "BktFit":
        fit = cls(forest, students, settings)
        _ = fit.parameters
        return fit

    @kept
    def pooled(self) -> Parameters:
        """One set of parameters for all sequences. The paper's fit seldom needs it."""
        estimates = self.forest.pooled.estimate(self.students.astype(float), self.settings)
        return Parameters(*estimates.parameters[0].tolist())

    @kept
    def estimates(self) -> Estimates:
        return self.forest.by_skill.estimate(
            self.students.astype(float), self.settings, self._toward
        )

    @kept
    def seen(self) -> Mask:
        return self.estimates.sequences > 0

    @kept
    def parameters(self) -> Floats:
        """A row a skill, in the order of `PARAMETERS`. An unseen skill has the pooled fit."""
        fitted = self.estimates.parameters
        return (
            fitted if self.seen.all() else np.where(self.seen[:, None], fitted, self.pooled.row())
        )

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters that were fitted."""
        return PARAMETERS if self.settings.forget else PARAMETERS[:-1]

    @property
    def log_likelihood(self) -> float:
        return float(self.estimates.log_likelihood.sum())

    def skill(self, name: str) -> Parameters:
        return Parameters(*self.parameters[self.forest.log.skills.get_loc(name)].tolist())

    def summary(self) -> pd.DataFrame:
        """A row for each skill that the fit saw."""
        log, found = self.forest.log, self.estimates
        answers = found.wrong + found.right
        table = pd.DataFrame(
            {
                "skill": log.skills,
                **dict(zip(self.names, self.parameters.T, strict=False)),
                "students": found.sequences.astype(int),
                "answers": answers.astype(int),
                "correct_rate": found.right / np.maximum(answers, 1),
                "log_likelihood": found.log_likelihood,
                "converged": found.converged > 0,
            }
        )
        third = self.students[log.student] & (log.previous_on_skill >= 0)
        third &= log.previous_on_skill[log.previous_on_skill] >= 0
        has_three = np.bincount(log.skill[third], minlength=len(table)) > 0
        return table.assign(flags=flags(table, has_three, self.settings))[self.seen].reset_index(
            drop=True
        )

    def intervals(self, skill: str) -> pd.DataFrame:
        """95% intervals from refitting the skill to resamples of its students."""
        log = self.forest.log
        own = log.where((log.skill == log.skills.get_loc(skill)) & self.students[log.student])
        trees, size = Forest(own).by_skill, len(own.students)
        random = np.random.default_rng(self.settings.seed)
        draws = [
            trees.estimate(
                np.bincount(random.integers(size, size=size), minlength=size) * 1.0,
                self.settings,
                self._toward,
            ).parameters[0]
            for _ in range(RESAMPLES)
        ]
        low, high = (
            np.percentile(draws, [2.5, 97.5], axis=0) if size > 1 else np.full((2, 5), np.nan)
        )
        table = {
            "parameter": PARAMETERS,
            "estimate": self.skill(skill).row(),
            "low": low,
            "high": high,
        }
        return pd.DataFrame(table).head(len(self.names))

    @property
    def _toward(self) -> Parameters | None:
        return self.pooled if self.settings.shrinkage else None


def fit_bkt(log: Log, settings: BktSettings | None = None) -> BktFit:
    """Fit every skill to all of the log's students."""
    return BktFit.of(Forest(log), np.ones(len(log.students), bool), settings or BktSettings())
