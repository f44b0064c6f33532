"""Fitting each skill's parameters by EM."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured
from frtkt_core.arrays import Floats, Mask
from frtkt_core.bkt.by_column import Variation, refined
from frtkt_core.bkt.columns import require_usable
from frtkt_core.bkt.constraints import Constraints, require_known_skills
from frtkt_core.bkt.diagnostics import FEW_STUDENTS, NEAR_BOUND, flags
from frtkt_core.bkt.forest import Estimates, Forest
from frtkt_core.bkt.settings import PARAMETERS, BktSettings, Parameters
from frtkt_core.caching import cached
from frtkt_core.errors import counted, quoted, require
from frtkt_core.reading.read import AnyLog, as_log
from frtkt_core.result import Result
from frtkt_core.stats.resampling import central_95

RESAMPLES = 200


@dataclass(frozen=True, eq=False, repr=False)
class BktFit(Result):
    """Knowledge tracing parameters, fitted to each skill of a log.

    `summary()` is the table, `skill(name)` one skill's parameters, and `by_column()` has those that
    differ by a column. Build it with `fit_bkt` or `BktFit.of`.

    Attributes:
        forest: The log, with its sequences as prefix trees.
        students: Which of the log's students it is fitted to.
        settings: How it is fitted.
        toward: For a fit to a part of a log, the pooled fit of the whole, which it is shrunk to.
    """

    forest: Forest
    students: Mask
    settings: BktSettings
    toward: Parameters | None = None

    @classmethod
    def of(cls, forest: Forest, students: Mask, settings: BktSettings) -> "BktFit":
        """Fit knowledge tracing to those of a log's students whom the mask picks."""
        if settings.columns:
            require_usable(forest.log, settings, students[forest.log.student])
        fit = cls(forest, students, settings)
        _ = fit.parameters
        return fit

    def __repr__(self) -> str:
        skills = counted(self.seen.sum(), "skill")
        return f"BktFit({skills}, log-likelihood {self.log_likelihood:,.1f})"

    @cached
    def rules(self) -> Constraints:
        return Constraints.of(self.settings, self.forest.log.skills)

    @cached
    def pooled(self) -> Parameters:
        """One set of parameters fitted to all skills together. The paper's fit seldom needs it."""
        if self.toward:
            return self.toward
        weights = self.students.astype(float)
        estimates = self.forest.pooled.estimate(weights, self.settings, self.rules.only(0))
        return Parameters(*estimates.parameters[0].tolist())

    @property
    def estimates(self) -> Estimates:
        return self._fitted[0]

    @property
    def variations(self) -> list[Variation]:
        return self._fitted[1]

    @cached
    def seen(self) -> Mask:
        """Whether each skill has any training answers."""
        return self.estimates.sequences > 0

    @cached
    def parameters(self) -> Floats:
        """The fitted values, with a row a skill and columns in the order of `PARAMETERS`.

        An unseen skill has the pooled fit.
        """
        fitted = self.estimates.parameters
        if self.seen.all():
            return fitted
        return np.where(self.seen[:, None], fitted, self.rules.within(self.pooled))

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the model's parameters, which include `forget` only if it forgets."""
        return PARAMETERS if self.settings.forgets else PARAMETERS[:-1]

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood of the training answers, summed over skills."""
        return float(self.estimates.log_likelihood.sum())

    def skill(self, name: str) -> Parameters:
        """One skill's fitted parameters."""
        skills = self.forest.log.skills
        require(name in skills, f"There is no skill {quoted([name])}. Give {quoted(skills)}.")
        return Parameters(*self.parameters[self.forest.log.skills.get_loc(name)].tolist())

    def predict(self, log: AnyLog) -> pd.DataFrame:
        """A row an answer, with `mastery_before`, `mastery_after` and `kt`, its P(correct)."""
        from frtkt_core.models.fitting.fit_model import only_kt

        return only_kt(self).predict(log).drop(columns=["time_bin", "frt", "combined"])

    def of_skill(self, name: str) -> "BktFit | None":
        """A fit of one skill alone, which is quick to refit, or None with no training answers."""
        log = self.forest.log
        if name not in log.skills or not self.seen[log.skills.get_loc(name)]:
            return None
        own = log.where((log.skill == log.skills.get_loc(name)) & self.students[log.student])
        return BktFit(Forest(own), np.ones(len(own.students), bool), self.settings, self.pooled)

    def spreads(self, resamples: int) -> Floats:
        """A rough width of each parameter's 95% interval, with a row a skill."""
        random, students = np.random.default_rng(self.settings.seed), np.flatnonzero(self.students)
        draws = []
        for _ in range(resamples):
            drawn = random.choice(students, len(students))
            counts = np.bincount(drawn, minlength=len(self.students))
            found = self.forest.by_skill.estimate(counts * 1.0, self.settings, self.rules)
            draws.append(np.where(found.sequences[:, None] > 0, found.parameters, self.parameters))
        return np.asarray(np.ptp(np.quantile(draws, [0.025, 0.975], axis=0), axis=0))

    def summary(self) -> pd.DataFrame:
        """A table of the fit, with a row for each skill that has training answers.

        The columns are `skill`, `prior`, `learn`, `guess`, `slip`, `forget` if the model forgets,
        `students`, `answers`, `correct_rate`, `log_likelihood`, `converged`, and `flags`, which
        lists any reasons to doubt the estimates.
        """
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
        table["flags"] = flags(table, has_three, self.settings, self.rules.free)
        return table[self.seen].reset_index(drop=True)

    def by_column(self) -> pd.DataFrame:
        """A table of the parameters that differ by a column, with a row a skill and value.

        The columns are `skill`, `column`, `value`, `answers`, how many of those were `right`, and
        each parameter that differs.
        """
        tables = [each.table.assign(column=each.column) for each in self.variations]
        first = ["skill", "column", "value", "answers", "right"]
        if not tables:
            return pd.DataFrame(columns=first)
        return pd.concat(tables, ignore_index=True)[[*first, *self.settings.columns]]

    def intervals(self, skill: str) -> pd.DataFrame:
        """A table of 95% intervals for one skill, with a row a parameter.

        The columns are `parameter`, `estimate`, `low`, `high`, and a `note` on any interval that is
        missing or is limited by a bound.

        The skill is refitted to resamples of its students, without the shrinkage that would make a
        few of them seem to agree.
        """
        log = self.forest.log
        own = log.where((log.skill == log.skills.get_loc(skill)) & self.students[log.student])
        forest, size = Forest(own), len(own.students)
        rules = self.rules.only(self.rules.of_skill[log.skills.get_loc(skill)])
        random = np.random.default_rng(self.settings.seed)
        resamples = (
            np.bincount(random.integers(size, size=size), minlength=size)
            for _ in range(RESAMPLES if size >= FEW_STUDENTS else 0)
        )
        draws = [self._estimate(forest, each * 1.0, rules)[0].parameters[0] for each in resamples]
        estimate, (lowest, highest) = np.array(self.skill(skill).row()), rules.bounds
        low = high = np.full(len(PARAMETERS), np.nan)
        if draws:
            answers = np.diff(own.student_starts)
            low, high = np.array([central_95(each, answers) for each in np.array(draws).T]).T
            low = np.minimum(low, estimate).clip(lowest)
            high = np.maximum(high, estimate).clip(max=highest)
        notes = {
            "Fixed": lowest == highest,
            f"Under {FEW_STUDENTS} students, which is too few": np.isnan(low),
            "At its bound": np.minimum(estimate - lowest, highest - estimate) < NEAR_BOUND,
            "The interval stops at the bound": (highest < 1 - NEAR_BOUND)
            & (highest - high < NEAR_BOUND),
        }
        table = {"parameter": PARAMETERS, "estimate": estimate, "low": low, "high": high}
        note = np.select(list(notes.values()), list(notes), "")
        return pd.DataFrame(table).assign(note=note).head(len(self.names))

    @cached
    def _shrunk(self) -> Constraints:
        shrinkage = self.settings.shrinkage
        return self.rules.toward(self.pooled, shrinkage) if shrinkage else self.rules

    @cached
    def _fitted(self) -> tuple[Estimates, list[Variation]]:
        return self._estimate(self.forest, self.students.astype(float), self._shrunk)

    def _estimate(
        self, forest: Forest, weights: Floats, rules: Constraints
    ) -> tuple[Estimates, list[Variation]]:
        plain = forest.by_skill.estimate(weights, self.settings, rules)
        if not self.settings.columns:
            return plain, []
        return refined(forest.log, weights, plain, self.settings, rules)


def fit_bkt(log: AnyLog, settings: BktSettings | None = None, **keywords: Any) -> BktFit:
    """Fit knowledge tracing to each skill, on all of a log's students.

    >>> fit_bkt("log.csv", forget=True).predict("other.csv")
    """
    settings = configured(BktSettings, settings, keywords)
    log = as_log(log, settings.kept_columns)
    require_known_skills(settings, log)
    return BktFit.of(Forest(log), np.ones(len(log.students), bool), settings)
