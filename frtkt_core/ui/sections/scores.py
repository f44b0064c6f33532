"""The tabs of the Test scores page. Each appears only when the data allows it."""

import streamlit as st

from frtkt_core.charts import scores as charts
from frtkt_core.errors import require
from frtkt_core.log.export import labelled
from frtkt_core.proficiency import ScoreStudy
from frtkt_core.proficiency.models import MODELS
from frtkt_core.proficiency.months import error_by_month, spans_months
from frtkt_core.proficiency.prediction import RECONSTRUCTION
from frtkt_core.report import score_tables
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import current

BY_MONTH_UNASKED = 200_000
"""With more answers, a fit for each month takes seconds, so it waits to be asked for."""


def predictions(study: ScoreStudy) -> None:
    """Each student's predicted score, and those against the real ones."""
    left, right = st.columns(2, gap="large")
    with left:
        show.grid(score_tables.as_shown(study.predictions()), 250, "%.1f")
        with st.container(horizontal=True, vertical_alignment="center"):
            show.download("Predicted scores", "predicted-scores.csv", study.predictions)
            show.quiet("About 90% of scores fall from low to high.")
    with right:
        show.chart(charts.predicted_and_actual(study.model, study.grades), "scatter")


def details(study: ScoreStudy) -> None:
    """Who did not match, and then the tabs."""
    if len(unmatched := study.matching.unmatched()):
        with st.expander("Who did not match"):
            show.grid(unmatched, 250)
    strands = {"Strands": _strands} if study.strands else {}
    controls.tabs("test_scores", {"How well, and from what": _models, **strands}, study)


def _against_the_test(study: ScoreStudy) -> None:
    for by_model, third in (
        (study.across_years_by_model, "later test"),
        ({study.used: study.proxy}, "similar tests"),
    ):
        if not (results := {MODELS[name][0]: each for name, each in by_model.items() if each}):
            continue
        left, right = st.columns(2)
        if used := by_model[study.used]:
            with left:
                show.title(used.headline(f"the {third}"))
                show.chart(charts.triangle(used, third.capitalize()), f"triangle {third}")
        with right:
            show.title("Every model against the test" if len(by_model) > 1 else "The difference")
            show.chart(charts.differences(results), f"difference {third}")
        if len(by_model) > 1:
            show.table(score_tables.later_test(study))
            show.quiet(
                "Lean uses the least data, so it is the most direct test of replacing the test."
            )
        if used:
            show.quiet(f"{used.detail} {used.test_text}")
    if study.split_half:
        show.text(study.split_half.sentence)


def _strands(study: ScoreStudy) -> None:
    assert study.strands
    show.text(*study.strands.sentences)
    show.table(score_tables.strands(study.strands.summary()))
    show.quiet(
        "Each student is predicted by a choice of skills, and a fit, that left them out. At risk "
        "means predicted to score in the lowest quarter, and the last column is how many of them "
        "did."
    )
    every = study.strand_predictions()
    rows = every[every["at_risk"]]
    show.title("Students at risk")
    with st.container(horizontal=True):
        for name in rows.columns.intersection(["strand", "class"]):
            options = sorted(every[name].dropna().unique())
            if chosen := controls.filter_by(f"At risk, by {name}", options, [], f"Every {name}"):
                rows = rows[rows[name].isin(chosen)]
    show.grid(score_tables.as_shown(rows), 260, "%.1f")
    show.download("Predicted strands", "predicted-strands.csv", study.strand_predictions)


def _by_month(study: ScoreStudy) -> None:
    visit, log = current(), study.measures.log
    bkt = visit.settings.bkt
    table = visit.result(
        "months", study, lambda tell: error_by_month(log, study.model, bkt, tell), "Predicting"
    )
    require(len(table), "In no month can ten students with a score be predicted.")
    show.title("How early can the test be predicted?")
    left, right = st.columns(2, gap="large")
    with left:
        show.chart(charts.by_month(table), "months")
    with right:
        show.table(score_tables.months(table))
    show.download("This table", "by-month.csv", table.copy)


def _metrics(study: ScoreStudy) -> None:
    labels = {name: label for name, (label, _) in MODELS.items()}
    used = list(labels).index(study.used)
    name = controls.choice(
        "Model", [*labels], "score_model", used, format_func=labels.get, width=300
    )
    model = study.models[name]
    if model.weights().empty:
        show.text("No metric earns its place, so this model predicts the mean score.")
        return
    show.table(score_tables.weights(model))
    show.quiet("Metrics overlap, so a weight is not the effect of changing that one thing.")


def _models(study: ScoreStudy) -> None:
    _against_the_test(study)
    show.title("What predicts the test")
    show.quiet(
        "MAD is how far off a prediction is on average, and a lower BIC is a better fit. Lean uses "
        "Rasch proficiency, which allows for how hard the problems were. Assistance chooses among "
        "results, hints, attempts and times, and mixed among all of these. Each student is "
        f"predicted by a fit that left them out. {RECONSTRUCTION}"
    )
    show.table(score_tables.score_models(study))
    with st.container(horizontal=True):
        show.download(
            "The models' errors",
            "score-models.csv",
            lambda: labelled(study.summary(), study.simulated),
        )
        show.download(
            "Problem difficulties", "difficulties.csv", study.measures.rasch.problems.reset_index
        )
    _metrics(study)
    log = study.measures.log
    if spans_months(log) and (len(log) <= BY_MONTH_UNASKED or st.toggle("Predict at each month")):
        _by_month(study)
