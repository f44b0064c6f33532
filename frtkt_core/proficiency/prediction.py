"""How well a log predicts a test, and whether it does as well as the test itself."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured
from frtkt_core.bkt import BktSettings
from frtkt_core.errors import InputError, counted, quoted
from frtkt_core.log.export import labelled
from frtkt_core.proficiency.against_test import Correlations, SplitHalf
from frtkt_core.proficiency.matching import UNMATCHED, Matching, require_usable
from frtkt_core.proficiency.measures import FEWEST_ANSWERS, Measures
from frtkt_core.proficiency.models import MODELS, ScoreModel, best_of, fit_models
from frtkt_core.proficiency.months import error_by_month
from frtkt_core.proficiency.scores import Scores, read_scores
from frtkt_core.proficiency.settings import ScoreSettings
from frtkt_core.proficiency.strands import Strands
from frtkt_core.progress import Progress, silent
from frtkt_core.reading.opening import AnySource
from frtkt_core.reading.read import AnyLog, as_log
from frtkt_core.result import Result
from frtkt_core.stats.significance import ALPHA, p_text

RECONSTRUCTION = (
    "The models are our reconstruction of those of Feng, Beck, Heffernan and Koedinger (2008), "
    "whose exact definitions we do not have."
)


@dataclass(frozen=True, eq=False, repr=False)
class ScoreStudy(Result):
    """How well a log predicts a test. Make one with `predict_scores`.

    Start from `summary()` and `predictions()`. A comparison with the test is None if its columns
    were not given. One by correlations is also None if its model has no predictive skill.

    Attributes:
        measures: What the log says about each student.
        scores: The scores, as they were read.
        settings: How they were read, and what was asked for.
        matching: Which students of the log were found among the scores.
        models: Each fitted model, by its name.
        used: The name of the model that predictions and `proxy` come from.
        across_years_by_model: Each model against the test, in predicting the later test.
        proxy: The model against the test, in predicting the mean of the similar tests.
        split_half: The best model against half of the items, in predicting the other half.
        strands: Which skills predict each strand of a later test.
        by_month: If asked for, a row a `month`, with `students`, `mad`, `r` and `mad_mean`.
    """

    measures: Measures
    scores: Scores
    settings: ScoreSettings
    matching: Matching
    models: dict[str, ScoreModel]
    used: str
    across_years_by_model: dict[str, Correlations | None]
    proxy: Correlations | None
    split_half: SplitHalf | None
    strands: Strands | None
    by_month: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return f"ScoreStudy({len(self.matching.matched):,} students, MAD {self.model.mad:.2f})"

    @classmethod
    def of(cls, measures: Measures, scores: Scores, settings: ScoreSettings) -> "ScoreStudy":
        """Match students to their scores, fit the models, and compare them with the test."""
        matching = Matching.of(measures.metrics.index, scores, settings.match_ids)
        actual = matching.aligned(scores.test)
        enough = ~measures.too_few(actual.notna())
        metrics, actual = measures.metrics[enough], actual[enough]
        require_usable(actual.dropna(), f"a score in {quoted([actual.name])}")
        models = fit_models(metrics, actual, settings.maximum)
        used = best_of(models)

        def usable(score: pd.Series, what: str) -> pd.Series:
            score = score.reindex(actual.dropna().index).dropna()
            require_usable(score, f"both the test and {what}")
            return score

        def correlations(score: pd.Series, what: str, name: str = used) -> Correlations | None:
            third, model = usable(score, what), models[name]
            return None if model.r is None else Correlations.of(model, third, settings.margin)

        across_years, proxy, split_half, strands = {}, None, None, None
        if scores.later is not None:
            later = matching.aligned(scores.later)
            for name in reversed(MODELS):
                across_years[name] = correlations(later, quoted([later.name]), name)
        if scores.strands.shape[1]:
            strands = Strands.of(measures, matching.aligned(scores.strands)[enough], actual)
        if scores.similar.shape[1]:
            similar = matching.aligned(scores.similar)
            for name in similar:
                usable(similar[name], "each similar test")
            standard = (similar - similar.mean()) / similar.std()
            standard *= np.where(similar.corrwith(actual) < 0, -1, 1)
            proxy = correlations(standard.mean(axis=1, skipna=False), "every similar test")
        if scores.items.shape[1]:
            items = matching.aligned(scores.items).dropna()
            odd = usable(items.iloc[:, 0::2].sum(axis=1), "every item")
            even = usable(items.iloc[:, 1::2].sum(axis=1), "every item")
            maximum = items.max().iloc[1::2].sum()
            split_half = SplitHalf.of(metrics.loc[even.index], odd, even, maximum)
        rivals = across_years, proxy, split_half, strands
        return cls(measures, scores, settings, matching, models, used, *rivals)

    @property
    def model(self) -> ScoreModel:
        """The model that predictions come from."""
        return self.models[self.used]

    @property
    def label(self) -> str:
        """That model's name, as it is shown to users."""
        return MODELS[self.used][0]

    @property
    def across_years(self) -> Correlations | None:
        """That model against the test, in predicting the later test."""
        return self.across_years_by_model.get(self.used)

    @property
    def simulated(self) -> bool:
        """Whether the log or the scores are simulated."""
        return self.measures.log.simulated or self.scores.simulated

    @property
    def grades(self) -> tuple[str, ...]:
        """The test's grades from the lowest, or none if it has points."""
        return self.settings.grades if self.scores.test.name in self.scores.graded else ()

    def _error(self, model: ScoreModel) -> str:
        size = f"{model.mad:.1f}" if model.mad >= 1 else f"{model.mad:.2g}"
        return f"{size} {'grades' if self.grades else 'points'}"

    def _with_grades(self, table: pd.DataFrame, graded: pd.Series | bool) -> pd.DataFrame:
        """The table, with the nearest grade beside each score in the rows that are `graded`."""
        if not np.any(graded):
            return table
        names = dict(enumerate(self.settings.grades, 1))
        scores = table.filter(["actual", "predicted", "low", "high"]).round().clip(1, len(names))
        grades = scores.map(names.get, na_action="ignore").astype("str")
        return table.join(grades[pd.Series(graded, table.index)].add_suffix("_grade"))

    def _with_classes(self, table: pd.DataFrame) -> pd.DataFrame:
        if not (log := self.measures.log).has("class"):
            return table
        classes = log.answers.groupby("student", observed=True)["class"].last().astype("str")
        return table.assign(**{"class": classes.reindex(table["student"]).array})

    @property
    def headline(self) -> str:
        """The main finding, in a sentence."""
        if self.across_years:
            return self.across_years.headline("the later test")
        if self.model.r is None:
            return "The log has no predictive skill for this test."
        return f"The answers predict the test to within {self._error(self.model)} on average."

    @property
    def detail(self) -> str:
        """The figures behind the headline, in words."""
        model = self.model
        if self.across_years:
            return self.across_years.detail
        if model.r is None:
            return "For students it was not fitted to, it does no better than the mean score."
        # The rival never has the lower error, so it can only be worse or about as good.
        rival = "mixed" if self.used == "percent_correct" else "percent_correct"
        (low, high), p = model.r_interval, model.p_against(self.models[rival])
        return (
            f"For students it was not fitted to, the {self.label.lower()} model has r = "
            f"{model.r:.3f} (95% interval {low:.3f} to {high:.3f}). The {MODELS[rival][0].lower()} "
            f"model is off by {self._error(self.models[rival])}, which is "
            f"{'reliably' if p < ALPHA else 'not clearly'} worse ({p_text(p)})."
        )

    @property
    def notes(self) -> list[str]:
        """Caveats for the reader: what was assumed, and who was left out."""
        top = self.model.actual.abs().max()
        highest = f"No maximum was given, so the highest score, {top:g}, stands in for it."
        notes = [*self.measures.notes, *self.scores.notes, *self.matching.notes]
        if few := len(self.measures.metrics) - len(self.model.metrics):
            notes.append(
                f"With under {FEWEST_ANSWERS} answers, and so too little to predict from: "
                f"{counted(few, 'student')}."
            )
        return notes if self.settings.maximum or self.grades else [*notes, highest]

    def summary(self) -> pd.DataFrame:
        """How well each model predicts the test, with a row a `model`.

        `r`, `mad`, `mad_share` (of the maximum) and `r_squared` are leave-one-out. `bic` and the
        number of `metrics` chosen are of the fit to all students.
        """
        rows = [{"model": name, **model.to_dict()} for name, model in self.models.items()]
        table = pd.DataFrame(rows).astype({"r": float})
        table["metrics"] = table["weights"].map(len)
        return table.drop(columns=["weights", "intercept"])

    def predictions(self) -> pd.DataFrame:
        """A predicted score for each logged student, with a 90% prediction interval.

        A row has `student`, `actual`, `predicted`, `low`, `high`, the Rasch `proficiency`, its
        `standard_error`, and `answers`. `predicted`, `low` and `high` are empty for a student with
        too few answers. Any `class` follows and, for a test with grades, the first four as grades,
        such as `predicted_grade`.
        """
        model, students = self.model, self.measures.rasch.students
        actual = self.matching.aligned(self.scores.test).rename("actual")
        intervals = model.intervals(students.loc[model.metrics.index])
        table = pd.concat([actual, intervals, students], axis=1)
        table = self._with_grades(self._with_classes(table.reset_index()), bool(self.grades))
        return labelled(table, self.simulated)

    def strand_predictions(self) -> pd.DataFrame:
        """A row for each `student` and `strand`, with `predicted`, `actual` and `at_risk`.

        Any class and grades follow, as in `predictions`.
        """
        if not self.strands:
            raise InputError("No strands were given. Name their columns.")
        table = self._with_classes(self.strands.predictions)
        table = self._with_grades(table, table["strand"].isin(self.scores.graded))
        return labelled(table, self.simulated)

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, for JSON."""
        return {
            "sentence": f"{self.headline} {self.detail}",
            "students": len(self.matching.matched),
            "matching": self.matching.counts(),
            "unmatched": {name: list(getattr(self.matching, name)) for name in UNMATCHED},
            "simulated": self.simulated,
            "model_used": self.used,
            "models": {name: model.to_dict() for name, model in self.models.items()},
            "across_years": self.across_years and self.across_years.to_dict(),
            "across_years_by_model": {
                name: each and each.to_dict() for name, each in self.across_years_by_model.items()
            },
            "strands": self.strands and self.strands.to_dict(),
            "by_month": None if self.by_month is None else self.by_month.to_dict("records"),
            "proxy": self.proxy and self.proxy.to_dict(),
            "split_half": self.split_half and asdict(self.split_half),
            "notes": [*self.notes, RECONSTRUCTION],
        }


def predict_scores(
    log: AnyLog,
    scores: AnySource,
    settings: ScoreSettings | None = None,
    bkt: BktSettings | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> ScoreStudy:
    """Predict a standardised test from a log.

    Args:
        log: A `Log`, a DataFrame or a path.
        scores: A path or a DataFrame with a row a student.
        settings: Which columns of the scores are which. Any of their fields may be a keyword.
        bkt: How to fit BKT, whose final mastery is one of the metrics.
        progress: Called with the share done and what is under way.

    >>> predict_scores("log.csv", "scores.csv", test="grade8").summary()
    """
    settings, bkt = configured(ScoreSettings, settings, keywords), configured(BktSettings, bkt, {})
    read = read_scores(scores, settings)
    measures = Measures.of(as_log(log, bkt.kept_columns), settings.until, bkt, progress)
    study = ScoreStudy.of(measures, read, settings)
    if not settings.by_month:
        return study
    return replace(study, by_month=error_by_month(measures.log, study.model, bkt, progress))
