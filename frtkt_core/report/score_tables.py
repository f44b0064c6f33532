"""Results on test scores as tables of text."""

import pandas as pd

from frtkt_core.proficiency import ScoreStudy
from frtkt_core.proficiency.measures import METRICS
from frtkt_core.proficiency.models import MODELS, ScoreModel
from frtkt_core.report.tables import usual, worded


def score_models(study: ScoreStudy) -> pd.DataFrame:
    """How well each model predicts the test, with the one that is used marked."""
    table = study.summary()
    columns = {
        "model": ("Model", ""),
        "r": ("r", ".3f"),
        "mad": ("MAD", ".3g"),
        "mad_share": ("MAD %", ".1%"),
        "r_squared": ("R²", ".3f"),
        "bic": ("BIC", ".1f"),
    }
    labels = [MODELS[name][0] + " (used)" * (name == study.used) for name in table["model"]]
    shown = worded(table.assign(model=labels), columns)
    return shown.assign(r=shown["r"].replace("–", "no predictive skill"))


def as_shown(predictions: pd.DataFrame) -> pd.DataFrame:
    """Students' predicted scores for the page, with any grades in place of their numbers."""
    table = predictions.filter(["student", "class", "strand", "predicted", "low", "high", "actual"])
    for name in (name for name in table if f"{name}_grade" in predictions):
        table[name] = predictions[f"{name}_grade"].fillna(table[name].round(1).astype("str"))
    return table


def later_test(study: ScoreStudy) -> pd.DataFrame:
    """How well each model predicts the later test, beside how well the earlier test does.

    This is the second paper's Figure 1.
    """
    verdicts = {"better": "Better", "as_good": "As good", "worse": "Worse", "unclear": "Unclear"}
    rows = []
    for name, each in study.across_years_by_model.items():
        cells = ["–", "–", "–", "No predictive skill"]
        if each:
            difference = f"{each.interval[0]:+.3f} to {each.interval[1]:+.3f}"
            cells = [
                f"{each.r_model:.3f}",
                f"{each.r_test:.3f}",
                difference,
                verdicts[each.verdict],
            ]
        rows.append([MODELS[name][0], *cells])
    return pd.DataFrame(rows, columns=["Model", "Its r", "The test's r", "Difference", "Verdict"])


def strands(table: pd.DataFrame) -> pd.DataFrame:
    """Each strand's error with and without skills, and how many students are at risk in it."""
    columns = {
        "strand": ("Strand", ""),
        "rmse_overall": ("RMSE, overall only", ".3g"),
        "rmse_with_skills": ("With skills", ".3g"),
        **usual("p_holm"),
        "at_risk": ("At risk", ","),
        "at_risk_right": ("Who did struggle", ".0%"),
    }
    return worded(table, columns)


def months(table: pd.DataFrame) -> pd.DataFrame:
    """The error in predicted scores from the answers up to the end of each month."""
    columns = {"month": ("Up to", ""), "students": ("Students", ","), "mad": ("MAD", ".3g")}
    return worded(table, {**columns, "r": ("r", ".3f"), "mad_mean": ("MAD of the mean", ".3g")})


def weights(model: ScoreModel) -> pd.DataFrame:
    """A score model's weight for each metric, and its intercept."""
    table = model.weights()
    rows = table.assign(metric=table["metric"].map(METRICS))
    rows.loc[len(rows)] = ["Intercept", model.fit.intercept, None]
    columns = {"metric": ("Metric", ""), "weight": ("Weight", ".4g")}
    return worded(rows, {**columns, "per_sd": ("Points per SD", "+.3g")})
