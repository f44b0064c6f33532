"""The result of a comparison. Each figure is worked out when it is first asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.caching import kept
from frtkt_core.errors import listed, quoted, require
from frtkt_core.evidence import POOLS
from frtkt_core.logs import Log
from frtkt_core.logs.export import labelled
from frtkt_core.models.bases import RATINGS, fitted_ratings
from frtkt_core.models.model import ANSWER_COLUMNS
from frtkt_core.models.registry import Recipe
from frtkt_core.models.settings import Settings
from frtkt_core.models.timing import Timing
from frtkt_core.parallel import in_parallel
from frtkt_core.stats.resampling import central_95, resampled_means
from frtkt_core.stats.significance import holm
from frtkt_core.study import wording
from frtkt_core.study.folds import Split
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.scored import Scored
from frtkt_core.study.verdict import Verdict

EXPLORATORY = (
    "Exploratory: cuts picked after seeing results make p too hopeful. The nested search for the "
    "best cuts gives a fair figure."
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Models' predictions for held-out students, with their errors and the tests between them.

    `models` has each model's by name, and `unavailable` the reason for each that the log cannot
    support. Start from `summary()`, `verdict` and `predictions()`.
    """

    split: Split
    settings: Settings
    models: dict[str, Scored]
    unavailable: dict[str, str]

    def __repr__(self) -> str:
        verdict = self.verdict.name if self.verdict else "no times"
        return f"Comparison({len(self.models)} models, {len(self.log):,} answers, {verdict})"

    @property
    def log(self) -> Log:
        """The answers that were predicted."""
        return self.split.tested

    def test(self, model: str, against: str) -> PairedTest:
        return PairedTest(
            model, against, self.models[model], self.models[against], self.settings.seed
        )

    @kept
    def paper_test(self) -> PairedTest | None:
        return self.test("combined", "kt") if "combined" in self.models else None

    @kept
    def verdict(self) -> Verdict | None:
        if "combined" not in self.models:
            return None
        test = self.test("combined", "kt_recalibrated")
        return Verdict(test, self.models["kt"], test.p)

    @kept
    def further_tests(self) -> list[Verdict]:
        """Each other model against its control, Holm-adjusted as one family."""
        pairs = [
            (
                self.test(name, recipe.against.name),
                self.models[recipe.base if recipe.base and recipe.table else recipe.against.name],
            )
            for name in self.models
            if (recipe := Recipe.named(name)).against and recipe.name != "combined"
        ]
        adjusted = holm([test.p for test, _ in pairs])
        return [Verdict(test, base, p) for (test, base), p in zip(pairs, adjusted, strict=True)]

    @kept
    def timing(self) -> Timing | None:
        """The table and formula from one more fit, to all training students."""
        whole = self.split.whole
        if not (whole.log.timed & whole.train).any():
            return None
        return Timing.of(Recipe.named("combined").fit(whole, self.settings))

    @kept
    def fallbacks(self) -> dict[str, int]:
        """How many held-out answers were ranked in each pool, or were of something unseen."""
        log, counts = self.split.log, {}
        for name, group in (("unseen_skill", log.skill), ("unseen_problem", log.problem)):
            counts[name] = 0
            for fold in self.split.folds:
                seen = np.zeros(group.max() + 2, bool)
                seen[group[fold.train]] = seen[-1] = True
                counts[name] += int((~seen[group[fold.test]]).sum())
        pools = np.sum([fold.pool_counts(self.settings) for fold in self.split.folds], axis=0)
        return {**{f"{pool}_pool": int(n) for pool, n in zip(POOLS, pools, strict=True)}, **counts}

    @property
    def headline(self) -> str:
        return wording.headline(self.verdict)

    @property
    def detail(self) -> str:
        return wording.detail(self.verdict)

    @property
    def notes(self) -> list[str]:
        notes = list(self.split.notes)
        if unseen := self.fallbacks["unseen_skill"]:
            notes.append(
                f"Held-out answers on an untrained skill, given the pooled fit: {unseen:,}."
            )
        return [*notes, *(f"{name} was left out. {why}" for name, why in self.unavailable.items())]

    @property
    def exploratory(self) -> bool:
        return self.settings.exploratory and self.verdict is not None

    def summary(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """A row a model. `rmse` pools the answers, and `student_rmse` averages the students."""

        def row(name: str) -> dict[str, Any]:
            scored = self.models[name]
            return {
                "model": name,
                "rmse": scored.rmse,
                "student_rmse": float(scored.student_rmse.mean()),
                "auc": scored.auc,
                "log_loss": scored.log_loss,
                "parameters": scored.parameters or None,
            }

        shown = [
            name for name in listed(self.models if names is None else names) if name in self.models
        ]
        return pd.DataFrame(in_parallel(row, shown)).astype({"parameters": "Int64"})

    @kept
    def leaderboard(self) -> pd.DataFrame:
        """The summary, best first, with 95% intervals for each RMSE and for its gain over KT."""
        errors = [scored.student_errors for scored in self.models.values()]
        *means, answers = resampled_means(
            [*errors, np.diff(self.log.student_starts)], self.settings.seed
        )
        draws = dict(zip(self.models, np.sqrt(means / answers), strict=True))
        table = self.summary()
        table[["rmse_low", "rmse_high"]] = [central_95(each) for each in draws.values()]
        table["gain"] = self.models["kt"].rmse - table["rmse"]
        table[["gain_low", "gain_high"]] = [
            central_95(draws["kt"] - each) for each in draws.values()
        ]
        return table.sort_values("rmse", ignore_index=True)

    @kept
    def tests(self) -> list[dict[str, Any]]:
        def row(
            kind: str, test: PairedTest, holm_p: float | None, verdict: Verdict | None
        ) -> dict[str, Any]:
            return {
                **test.to_dict(),
                "kind": kind,
                "p_holm": holm_p,
                "verdict": verdict and verdict.name,
            }

        rows = [row("further", each.test, each.p, each) for each in self.further_tests]
        if self.paper_test and self.verdict:
            rows[:0] = [
                row("paper", self.paper_test, None, None),
                row("verdict", self.verdict.test, None, self.verdict),
            ]
        return rows

    def by_skill(self) -> pd.DataFrame:
        """Each model's held-out RMSE on each skill."""
        errors = {name: scored.skill_rmse() for name, scored in self.models.items()}
        return pd.DataFrame(
            {"skill": self.log.skills, "answers": np.bincount(self.log.skill), **errors}
        )

    def predictions(self) -> pd.DataFrame:
        """A row for each held-out answer, with its `fold`, a column a model, and its source."""
        answers = self.log.answers[ANSWER_COLUMNS]
        predicted = {name: scored.predicted for name, scored in self.models.items()}
        rows = answers.join(pd.DataFrame({"fold": self.split.fold_numbers(), **predicted}))
        return labelled(self.log.origins.attached_to(rows), self.log.simulated)

    def explain(self, name: str = "ratings", student: str | None = None) -> pd.DataFrame:
        """The held-out predictions of `ratings` or `ratings_time`, in parts, as `Model.explain`.

        They are of every student who was tested, or of one.
        """
        require(
            name in self.models and name in RATINGS,
            f"Only {' and '.join(RATINGS)} have parts. Add one to the models, and name it.",
        )
        require(
            student is None or student in self.log.students, f"{quoted([student])} was not tested."
        )
        log, parts = self.split.log, []
        wanted = np.ones(len(log.students), bool) if student is None else log.students == student
        for fold in self.split.folds:
            if (own := (fold.held_out & wanted)[log.student]).any():
                answers = fold.binned(self.settings).where(own)
                explained = fitted_ratings(name, fold, self.settings).explain(answers)
                parts.append(explained.set_axis(np.flatnonzero(own)))
        table = pd.concat(parts).sort_index()
        rows = log.answers.loc[table.index, ANSWER_COLUMNS].join(table).reset_index(drop=True)
        return labelled(log.origins.take(table.index).attached_to(rows), log.simulated)

    def by_column(self) -> pd.DataFrame:
        """`BktFit.by_column` for all training students: of `kt`, or else of `kt_problems`."""
        bkt = self.settings.bkt
        if "kt_problems" in self.models and not bkt.columns:
            bkt = replace(bkt, guess_slip_by="problem")
        return self.split.whole.bkt(bkt).by_column()

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.to_dict(), self.leaderboard
        return self

    def brief(self) -> dict[str, Any]:
        """One row, for a list of the settings tried. It needs a verdict."""
        assert self.verdict
        return {
            "settings": self.settings.describe(),
            "kt": self.models["kt"].rmse,
            "combined": self.models["combined"].rmse,
            "gain": self.verdict.test.gain,
            "p": self.verdict.p,
            "verdict": self.verdict.name,
            "exploratory": self.exploratory,
        }

    def to_dict(self) -> dict[str, Any]:
        verdict, timing = self.verdict, self.timing
        models = self.summary().set_index("model").astype(object)
        return {
            "verdict": verdict and verdict.name,
            "sentence": f"{self.headline} {self.detail}".strip(),
            "students_needed": verdict and verdict.students_needed,
            "exploratory": self.exploratory,
            "simulated": self.log.simulated,
            "answers": len(self.log),
            "students": len(self.log.students),
            "skills": len(self.log.skills),
            "folds": len(self.split.folds),
            "models": models.where(models.notna(), None).to_dict("index"),
            "tests": self.tests,
            "table": timing and timing.table,
            "formula": timing
            and {
                "intercept": timing.formula.intercept,
                "frt": timing.formula.evidence,
                "kt": timing.formula.base,
            },
            "fallbacks": self.fallbacks,
            "unavailable": self.unavailable,
            "notes": self.notes,
        }
