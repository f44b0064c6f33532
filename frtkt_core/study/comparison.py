"""The result of a comparison. Each figure is worked out when it is first asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.caching import ResultCache, cached
from frtkt_core.errors import listed, quoted, require
from frtkt_core.log import Log
from frtkt_core.log.attributes import column_name
from frtkt_core.log.export import labelled
from frtkt_core.models.fitting.bases import RATINGS, fitted_ratings
from frtkt_core.models.fitting.registry import ModelSpec, model_label, with_controls
from frtkt_core.models.ratings import UNCONVERGED
from frtkt_core.models.serving.model import ANSWER_COLUMNS
from frtkt_core.models.serving.timing import PaperFit
from frtkt_core.models.settings import GROUPINGS, Settings
from frtkt_core.parallel import in_background, in_parallel
from frtkt_core.progress import Progress, part_of, silent
from frtkt_core.result import Result
from frtkt_core.stats.by_group import accuracy_by
from frtkt_core.stats.clusters import rmse_gain
from frtkt_core.stats.significance import holm
from frtkt_core.study import wording
from frtkt_core.study.groups import group_verdicts, groups_of, results_by, tested_groups
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.ratings import explained
from frtkt_core.study.scored import Scored
from frtkt_core.study.signal import Signal
from frtkt_core.study.split import Split
from frtkt_core.study.summaries import table_cells
from frtkt_core.study.verdict import Verdict

RATED = 1_000_000
WITH_TIME = {"kt": "combined", "kt_history": "kt_history+frt", "ratings": "ratings_time"}
"""Three ever stronger models, each with its twin that also has time."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Models' predictions for held-out students, with their errors and the tests between them.

    Make one with `compare`. Start from `summary()`, `verdict` and `predictions()`.

    Attributes:
        split: The folds that the models were tested on.
        settings: The settings of the comparison.
        models: Each model's held-out predictions, by its name.
        unavailable: For each model that the log cannot support, the reason.
        own: The user's own models.
    """

    split: Split
    settings: Settings
    models: dict[str, Scored]
    unavailable: dict[str, str]
    own: tuple[ModelSpec, ...] = ()

    @classmethod
    def of(
        cls,
        split: Split,
        settings: Settings,
        progress: Progress = silent,
        own: Sequence[ModelSpec] = (),
    ) -> Self:
        """Fit and score the models, and the controls needed to judge them."""
        recipes = with_controls(settings.models, own)
        # Sorting the times takes one core, so KT is fitted beside it.
        in_background(lambda: [fold.bkt(settings.bkt) for fold in split.folds])
        models: dict[str, Scored] = {}
        unavailable: dict[str, str] = {}
        for number, (name, recipe) in enumerate(recipes.items()):
            if obstacle := split.obstacle(recipe):
                unavailable[name] = obstacle
            else:
                told = part_of(progress, number, len(recipes))
                models[name] = split.score(recipe, settings, told)
        for name in settings.by:
            groups_of(split.tested, name)  # refuses a name that is no column
        return cls(split, settings, models, unavailable, tuple(own))

    def with_ratings(self, progress: Progress = silent) -> Self:
        """The same comparison, with the ratings among its models."""
        models = tuple(dict.fromkeys([*self.settings.models, *RATINGS]))
        return self.of(self.split, replace(self.settings, models=models), progress, self.own)

    def in_full(self) -> Self:
        """`with_ratings`, as the first screen has it, unless the log is too large to wait for."""
        return self.with_ratings() if len(self.split.log) <= RATED else self

    def __repr__(self) -> str:
        verdict = self.verdict.name if self.verdict else "no times"
        return f"Comparison({len(self.models)} models, {len(self.log):,} answers, {verdict})"

    @property
    def log(self) -> Log:
        """The answers that were predicted."""
        return self.split.tested

    @property
    def timed(self) -> bool:
        """Whether there are response times to test."""
        return "combined" in self.models

    def test(self, model: str, against: str) -> PairedTest:
        """The paired test of one of `models` against another, each given by name."""
        return PairedTest(model, against, *map(self._scored, (model, against)))

    def _scored(self, name: str) -> Scored:
        why = self.unavailable.get(name, f"Choose from {', '.join(self.models)}.")
        require(name in self.models, f"The model {quoted([name])} was not run. {why}")
        return self.models[name]

    @cached
    def _recipes(self) -> dict[str, ModelSpec]:
        return with_controls(self.settings.models, self.own)

    @cached
    def paper_test(self) -> PairedTest | None:
        """The paper's test, of `combined` against `kt`. It is None without times."""
        return self.test("combined", "kt") if self.timed else None

    @cached
    def signal(self) -> Signal | None:
        """Whether times say anything that earlier results do not. It is None without times."""
        return Signal.of(self.split, self.settings) if self.timed else None

    @cached
    def time_adds(self) -> dict[str, PairedTest]:
        """The test of what time adds to each model of `WITH_TIME` that was run, and to one's own.

        Each sets the model's twin with time against that twin's control.
        """
        twins = WITH_TIME | {each.plain.name: each.name for each in self.own if each.table}
        run = {name: timed for name, timed in twins.items() if timed in self.models}
        return {name: self._against_control(timed) for name, timed in run.items()}

    @cached
    def verdict(self) -> Verdict | None:
        """Whether time helps KT, if there are times."""
        if not self.timed:
            return None
        test = self.time_adds["kt"]
        return Verdict(test, self.models["kt"], test.p, self.signal)

    @property
    def main_test(self) -> PairedTest:
        """The test behind the verdict or, with no times, that of KT against the mean."""
        return self.time_adds["kt"] if self.timed else self.test("kt", "mean")

    @cached
    def further_tests(self) -> list[Verdict]:
        """A verdict on each model but `combined`, against its control.

        The p-values are Holm-adjusted as one family.
        """
        recipes = [self._recipes[name] for name in self.models if name != "combined"]
        tests = {each: self._against_control(each.name) for each in recipes if each.against}
        adjusted = holm([test.p for test in tests.values()])
        verdicts = []
        for (recipe, test), p in zip(tests.items(), adjusted, strict=True):
            base = self.models[recipe.base] if recipe.base and recipe.table else test.second
            verdicts.append(Verdict(test, base, p, self.signal if recipe.tests_time else None))
        return verdicts

    def _against_control(self, name: str) -> PairedTest:
        control = self._recipes[name].against
        return self.test(name, control.name if control else "kt")

    @cached
    def timing(self) -> PaperFit | None:
        """The combined model's time table and formula, fitted to all training students.

        It is None if they have no times.
        """
        whole = self.split.whole
        if not (whole.log.timed & whole.train).any():
            return None
        return PaperFit.of(ModelSpec.named("combined").fit(whole, self.settings))

    @cached
    def fallbacks(self) -> dict[str, int]:
        """Counts of the held-out answers ranked in each pool, and on unseen skills or problems."""
        return self.split.fallbacks(self.settings)

    @property
    def headline(self) -> str:
        """The main finding, in a sentence or two."""
        if self.verdict:
            return wording.headline(self.verdict, self.time_adds["kt_history"])
        return wording.untimed_headline(self._kt_verdict)

    @property
    def detail(self) -> str:
        """The figures behind the headline, in words."""
        if self.verdict:
            on_record = self.time_adds["kt_history"]
            return wording.detail(self.verdict, on_record, self.test("kt", "mean"))
        return wording.untimed_detail(self._kt_verdict)

    @property
    def _kt_verdict(self) -> Verdict:
        return next(each for each in self.further_tests if each.test.model == "kt")

    @property
    def tested_on(self) -> str:
        """What was held out, in a sentence."""
        single = self.split.single
        later = self.settings.forward or (single and single.later is not None)
        held_out = "answers that came after those it was" if later else "students whom it was not"
        return f"Each model is tested on {held_out} fitted to."

    @property
    def signal_line(self) -> str:
        """The result of the signal test in words, or nothing if there are no times."""
        return wording.signal_line(self.signal) if self.signal else ""

    @property
    def description(self) -> str:
        """Its settings, in a line."""
        return self.settings.describe(self.split.has_test_log)

    @property
    def notes(self) -> list[str]:
        """Caveats for the reader, such as what was left out or did not converge."""
        notes = list(self.split.notes)
        rated = [name for name in RATINGS if name in self.models]
        fits = (fitted_ratings(n, fold, self.settings) for n in rated for fold in self.split.folds)
        if not all(each.converged for each in fits):
            notes.append(UNCONVERGED)
        if unseen := self.fallbacks["unseen_skill"]:
            notes.append(
                f"Held-out answers on an untrained skill, given the pooled fit: {unseen:,}."
            )
        for why in dict.fromkeys(self.unavailable.values()):
            names = [name for name, own in self.unavailable.items() if own == why]
            notes.append(f"Left out: {', '.join(map(model_label, names))}. {why}")
        return notes

    @property
    def exploratory(self) -> bool:
        """Whether the settings may have been picked for their result, making p too hopeful."""
        return self.settings.exploratory if self.timed else self.settings.after_looking

    def summary(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """The held-out errors, with a row for each model, or for each of `names`.

        The columns are `model`, `rmse`, `student_rmse`, `auc`, `auc_pooled`, `log_loss` and the
        number of `parameters`. `rmse` pools the answers, and `student_rmse` averages the students.
        `auc` averages the folds, and `auc_pooled` pools them.
        """

        def row(name: str) -> dict[str, Any]:
            scored = self._scored(name)
            return {
                "model": name,
                "rmse": scored.rmse,
                "student_rmse": float(scored.student_rmse.mean()),
                "auc": scored.auc,
                "auc_pooled": scored.auc_pooled,
                "log_loss": scored.log_loss,
                "parameters": scored.parameters or None,
            }

        shown = listed(self.models if names is None else names)
        require(shown, f"No model was named. Choose from {', '.join(self.models)}.")
        return pd.DataFrame(in_parallel(row, shown)).astype({"parameters": "Int64"})

    @cached
    def leaderboard(self) -> pd.DataFrame:
        """The `summary`, best first, with each model's gain in RMSE over KT.

        It adds `rmse_low`, `rmse_high`, `gain`, `gain_low` and `gain_high`. Intervals are 95%.
        """
        answers, table = np.diff(self.log.student_starts).astype(float), self.summary()
        errors, kt = [each.student_errors for each in self.models.values()], self.models["kt"]
        # An RMSE is the gain of a perfect model over it.
        table[["rmse_low", "rmse_high"]] = [rmse_gain(0 * own, own, answers)[1:3] for own in errors]
        gains = [rmse_gain(own, kt.student_errors, answers)[:3] for own in errors]
        table[["gain", "gain_low", "gain_high"]] = gains
        return table.sort_values("rmse", ignore_index=True)

    @cached
    def tests(self) -> list[dict[str, Any]]:
        """Every test as `PairedTest.to_dict` gives it, with its `kind`, `p_holm` and `verdict`."""

        def row(
            kind: str, test: PairedTest, holm_p: float | None, verdict: Verdict | None
        ) -> dict[str, Any]:
            name = verdict and verdict.name
            return {**test.to_dict(), "kind": kind, "p_holm": holm_p, "verdict": name}

        rows = [row("further", each.test, each.p, each) for each in self.further_tests]
        if self.paper_test and self.verdict:
            rows[:0] = [
                row("paper", self.paper_test, None, None),
                row("verdict", self.verdict.test, None, self.verdict),
            ]
        return rows

    def by(self, name: str, model: str | None = None) -> pd.DataFrame:
        """The main test within each group of ten or more students, or with a `model`, `by_group`.

        `name` is `ability`, `opportunity`, `skill`, `class` or a kept column.

        A row has the `group`, its `students` and `answers`, `rmse_control`, the model's `rmse` and
        `auc`, the mean `predicted` and `observed`, the `gain` with its interval from `gain_low` to
        `gain_high`, `p`, `p_holm` and a `verdict`. That is `helps` only if time also carries a
        signal, in the whole log and in that group. Otherwise a gain `may_echo` the previous result.
        """
        if model is not None:
            return self.by_group(name, model)
        return self._groups.get(name, lambda: self._by(name)).copy()

    @cached
    def _groups(self) -> ResultCache:
        return ResultCache(8)

    def _by(self, name: str) -> pd.DataFrame:
        groups = tested_groups(self.split, column_name(name, GROUPINGS) or "")
        table = results_by(self.main_test, groups)
        verdicts = group_verdicts(table, groups, self.signal, self.split, self.settings)
        return table.assign(verdict=verdicts)

    def by_group(self, name: str, model: str) -> pd.DataFrame:
        """How well any `model` predicts in each group of ten or more students.

        A row has the `group`, its `students` and `answers`, and its `rmse`, `auc` and `bias`, which
        is the mean prediction less the share right. Each of those has an interval, as in `rmse_low`
        and `rmse_high`, its `rmse_difference` from the rest, and that one's Holm-adjusted `rmse_p`.
        """
        predicted, log = self._scored(model).predicted, self.log
        groups, table = tested_groups(self.split, column_name(name, GROUPINGS) or ""), self.by(name)
        shown = groups.categories.get_indexer(table["group"])
        figures = accuracy_by(groups.codes, log.student, predicted, log.correct, shown)
        return table[["group", "students", "answers"]].join(figures)

    @property
    def asked_for(self) -> list[str]:
        """The models that the user added, as far as they ran."""
        own = (each.name for each in self.own if not each.table)
        names = (ModelSpec.named(name).name for name in self.settings.models)
        return [name for name in dict.fromkeys([*names, *own]) if name in self.models]

    def by_fold(self) -> pd.DataFrame:
        """The main test within each fold.

        The columns are those of `by`, with `fold` for `group`, and no `p`, `p_holm` or `verdict`.
        """
        return self._by_fold.copy()

    @cached
    def _by_fold(self) -> pd.DataFrame:
        folds = pd.Categorical(self.split.fold_numbers())
        table = results_by(self.main_test, folds, fewest=1).rename(columns={"group": "fold"})
        return table.drop(columns=["p", "p_holm"])

    def time_table(self) -> pd.DataFrame:
        """The paper's Table 1: the share right after a time in each bin.

        It is from all training students. A row has the `bin`, its `answers` and `students`, the
        share as `value`, and a 95% interval from `low` to `high`.
        """
        return self.time_cells[["bin", "answers", "students", "value", "low", "high"]]

    @cached
    def time_cells(self) -> pd.DataFrame:
        return table_cells(self.split.whole, self.settings)

    def calibration(self) -> pd.DataFrame:
        """For each model, the share right among answers with about the same prediction.

        The columns are `model`, `answers`, `students`, `observed`, `low`, `high` and `predicted`.
        """
        bands = {name: scored.calibration for name, scored in self.models.items()}
        return pd.concat(bands, names=["model"]).reset_index("model").reset_index(drop=True)

    def by_skill(self) -> pd.DataFrame:
        """Held-out RMSE by skill: a row has the `skill`, its `answers`, and a column a model."""
        errors = {name: scored.skill_rmse() for name, scored in self.models.items()}
        answers = np.bincount(self.log.skill)
        return pd.DataFrame({"skill": self.log.skills, "answers": answers, **errors})

    def predictions(self) -> pd.DataFrame:
        """Every model's prediction for each held-out answer.

        A row has `student`, `skill`, `problem`, `correct`, `response_time`, `fold`, a column a
        model, and any `source_file` and `source_row`.
        """
        predicted = {name: scored.column for name, scored in self.models.items()}
        rows = self.log.answers[ANSWER_COLUMNS].assign(fold=self.split.fold_numbers())
        rows = pd.concat([rows, pd.DataFrame(predicted, copy=False)], axis=1)
        return labelled(self.log.origins.attached_to(rows), self.log.simulated)

    def explain(self, name: str = "ratings", student: str | None = None) -> pd.DataFrame:
        """The held-out predictions of `ratings` or `ratings_time`, split into their parts.

        They are of every student who was tested, or of one. The columns are as in `Model.explain`.
        """
        require(
            name in self.models and name in RATINGS,
            f"Only {' and '.join(RATINGS)} have parts. Add one to the models, and name it.",
        )
        tested = student is None or student in self.log.students
        require(tested, f"{quoted([student])} was not tested.")
        return explained(self.split, self.settings, name, student)

    def by_column(self) -> pd.DataFrame:
        """KT's parameters for each value of a column that they differ by.

        It is `BktFit.by_column` for all training students: of `kt`, or else of `kt_problems`. A row
        has `skill`, `column`, `value`, `answers`, `right` and those parameters.
        """
        bkt = self.settings.bkt
        if "kt_problems" in self.models and not bkt.columns:
            bkt = replace(bkt, guess_slip_by="problem")
        return self.split.whole.bkt(bkt).by_column()

    def with_verdict(self) -> Self:
        """Work out the verdict now, and with it the signal."""
        _ = self.verdict
        return self

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.to_dict(), self.leaderboard
        return self

    def brief(self) -> dict[str, Any]:
        """The three RMSEs, the paper's p and the verdict. An untimed log has only `kt`."""
        if not (self.verdict and self.paper_test):
            return {"kt": self.models["kt"].rmse}
        errors = {name: self.models[name].rmse for name in ("frt", "kt", "combined")}
        return {**errors, "p": self.paper_test.p, "verdict": self.verdict.name}

    def main_figures(self) -> dict[str, Any]:
        """Those of `to_dict` that a comparison of several logs needs, which are quick to find."""
        paper, timing = self.paper_test, self.timing
        return {
            "verdict": self.verdict and self.verdict.name,
            "time_adds": {
                name: {"gain": test.gain, "interval": test.interval, "p": test.gain_p}
                | {"variance": test.pooled.variance}
                for name, test in self.time_adds.items()
            }
            or None,
            "exploratory": self.exploratory,
            "simulated": self.log.simulated,
            "answers": len(self.log),
            "students": len(self.log.students),
            "models": {name: {"rmse": each.rmse} for name, each in self.models.items()},
            "tests": [{"kind": "paper", "t": paper.t, "p": paper.p}] if paper else [],
            "table": timing and timing.table,
            "table_intervals": timing
            and _with_nulls(self.time_table()[["low", "high"]]).to_numpy().tolist(),
        }

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, as `frtkt compare --json` prints them."""
        timing, by = self.timing, self.settings.by
        return {
            **self.main_figures(),
            "sentence": f"{self.headline} {self.detail} {self.signal_line}".strip(),
            "signal": self.signal and {"p": self.signal.p, "found": self.signal.found},
            "skills": len(self.log.skills),
            "folds": len(self.split.folds),
            "models": _with_nulls(self.summary().set_index("model")).to_dict("index"),
            "tests": self.tests,
            "by": {name: _records(self.by(name)) for name in by},
            "by_model": {
                model: {n: _with_nulls(self.by_group(n, model)).to_dict("records") for n in by}
                for model in (self.asked_for if by else ())
            },
            "by_fold": _records(self.by_fold()),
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


def _with_nulls(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), None)


def _records(groups: pd.DataFrame) -> list[dict[str, Any]]:
    rows = _with_nulls(groups).to_dict("records")
    for row in rows:
        row["interval"] = [row.pop("gain_low"), row.pop("gain_high")]
    return list(rows)
