"""The paper's model fitted to all students, in a form that applies to any log."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats
from frtkt_core.bkt import Parameters, trace_log
from frtkt_core.errors import counted, quoted, require
from frtkt_core.evidence import CutPoints
from frtkt_core.logs import Log
from frtkt_core.logs.export import labelled
from frtkt_core.models.binned import Binned
from frtkt_core.models.fold import Fold
from frtkt_core.models.registry import Recipe
from frtkt_core.models.settings import Settings
from frtkt_core.models.table import Table
from frtkt_core.models.timing import Timing


@dataclass(frozen=True)
class Model:
    """It holds nothing about any student. A skill that it has not seen gets `pooled`."""

    settings: Settings
    skills: dict[str, Parameters]
    pooled: Parameters
    cut_seconds: CutPoints | None
    timing: Timing | None
    simulated: bool

    def __post_init__(self) -> None:
        points, timing, cuts = self.cut_seconds, self.timing, len(self.settings.cuts)
        require(
            (points is None) == (timing is None),
            "It needs both cut points and a table, or neither.",
        )
        if points and timing:
            rows = [*points.problems.values(), *points.skills.values(), points.overall]
            require(
                all(len(row) == cuts and list(row) == sorted(row) for row in rows),
                "Its cut points do not match its cuts.",
            )
            require(len(timing.table) == cuts + 1, "Its table does not match its cuts.")
            require(
                all(0 <= p <= 1 for p in (*timing.table, timing.fallback)),
                "Its table is not of probabilities.",
            )

    def parameters(self, skills: pd.Index) -> Floats:
        return np.array([self.skills.get(name, self.pooled).row() for name in skills.tolist()])

    def unseen_skills(self, log: Log) -> list[str]:
        return [name for name in log.skills.tolist() if name not in self.skills]

    def coverage(self, log: Log) -> str:
        unseen, skills = self.unseen_skills(log), len(log.skills)
        known = f"The model knows {skills - len(unseen):,} of the log's {counted(skills, 'skill')}."
        return known + f" These get its pooled parameters: {quoted(unseen, 4)}." * bool(unseen)

    def predict(self, log: Log) -> pd.DataFrame:
        """A row an answer. `time_bin` is its own, from 0; the predictions came before it."""
        traced = trace_log(log, self.parameters(log.skills))
        frt = combined = np.full(len(log), np.nan)
        bins = pd.Series(pd.NA, log.answers.index, "Int8")
        if self.cut_seconds and self.timing:
            own = self.cut_seconds.bins(log)
            table = Table("frt", {}, (*self.timing.table, self.timing.fallback))
            frt = table.predict(Binned(log, self.settings.previous, own, table.width))
            combined = self.timing.formula.apply(frt, traced.predicted)
            bins = pd.Series(own, dtype="Int8").where(log.timed)
        rows = log.answers[["student", "skill", "problem", "correct", "response_time"]].assign(
            time_bin=bins,
            mastery_before=traced.mastery_before,
            mastery_after=traced.mastery_after,
            frt=frt,
            kt=traced.predicted,
            combined=combined,
        )
        return labelled(log.origins.attached_to(rows), self.simulated or log.simulated)

    @classmethod
    def of(cls, fold: Fold, settings: Settings) -> "Model":
        fit, timing = fold.bkt(settings.bkt), None
        if (fold.log.timed & fold.train).any():
            timing = Timing.of(Recipe.named("combined").fit(fold, settings))
        rows = zip(
            fold.log.skills[fit.seen].tolist(), fit.parameters[fit.seen].tolist(), strict=True
        )
        points = (
            fold.pools.cut_points(fold.train, settings.cuts, settings.scale) if timing else None
        )
        return cls(
            settings,
            {name: Parameters(*row) for name, row in rows},
            fit.pooled,
            points,
            timing,
            fold.log.simulated,
        )
