"""Does the tutor predict the state test as well as the test predicts the next one?"""

from functools import partial

import streamlit as st

from frtkt_core.charts import scores as charts
from frtkt_core.errors import InputError
from frtkt_core.logs.export import csv_download
from frtkt_core.logs.formats.opening import AnySource
from frtkt_core.proficiency import Measures, ScoreStudy
from frtkt_core.proficiency.models import MODELS
from frtkt_core.proficiency.prediction import RECONSTRUCTION
from frtkt_core.proficiency.scores import open_scores, read_scores
from frtkt_core.report import tables
from frtkt_core.ui import controls, show
from frtkt_core.ui.data import demo
from frtkt_core.ui.sections import score_choices
from frtkt_core.ui.visit import current

QUESTION = "Test scores: does the tutor measure proficiency as well as a standardised test?"

visit = current()
log, source, settings, bkt = visit.data.log, visit.scores, visit.setup.scores, visit.settings.bkt


def fitted(source: AnySource, sha256: str) -> ScoreStudy:
    scores = visit.result(
        "sheet", (sha256, settings), lambda _: read_scores(source, settings), "Reading the scores"
    )
    measures = visit.result(
        "measures",
        (settings.until, bkt),
        lambda tell: Measures.of(log, settings.until, bkt, tell),
        "Measuring",
    )
    return visit.result(
        "scores",
        (measures, scores),
        lambda _: ScoreStudy.of(measures, scores, settings),
        "Leaving each student out",
    )


def results(study: ScoreStudy) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show.table(tables.score_models(study))
        show.quiet(
            "Lean uses Rasch proficiency, which allows for how hard the problems were. Assistance "
            "chooses among results, hints, attempts and times, and mixed among all of these. Each "
            f"student is predicted by a fit that left them out. {RECONSTRUCTION}"
        )
    with right:
        show.chart(charts.predicted_and_actual(study.models["mixed"]), "scatter")


def against_the_test(study: ScoreStudy) -> None:
    for result, third in (
        (study.across_years, "the later test"),
        (study.proxy, "the similar tests"),
    ):
        if result:
            show.title(result.headline(third))
            left, right = st.columns(2)
            with left:
                show.chart(
                    charts.triangle(result, third.removeprefix("the ").capitalize()),
                    f"triangle {third}",
                )
            with right:
                show.chart(charts.difference(result), f"difference {third}")
            show.quiet(f"{result.detail} {result.test_text}")
    if study.split_half:
        show.text(study.split_half.sentence)


def metrics(study: ScoreStudy) -> None:
    name = controls.choice(
        "Model",
        list(MODELS),
        "score_model",
        index=3,
        format_func={name: label for name, (label, _) in MODELS.items()}.get,
        width=300,
    )
    model = study.models[name]
    if model.weights().empty:
        show.text("No metric earns its place, so this model predicts the mean score.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        show.table(tables.weights(model))
        show.quiet("Metrics overlap, so a weight is not the effect of changing that one thing.")
    with right:
        show.chart(charts.weights(model), "weights")


def predictions(study: ScoreStudy) -> None:
    show.quiet(
        "The mixed model, for every logged student. About 90% of scores fall from low to high."
    )
    show.grid(study.predictions().drop(columns="simulated", errors="ignore"), 300)
    with st.container(horizontal=True):
        show.download("Predicted scores", "predicted-scores.csv", study.predictions)
        show.download(
            "Problem difficulties", "difficulties.csv", study.measures.rasch.problems.reset_index
        )


def matching(study: ScoreStudy) -> None:
    show.text(study.matching.sentence)
    show.grid(study.matching.unmatched(), 250)


if source is None:
    show.finding(
        QUESTION, "Add test scores to see how well this log predicts them.", RECONSTRUCTION
    )
    score_choices.upload(visit)
    show.download(
        "Sample file (simulated)", "sample-scores.csv", lambda: csv_download(demo().scores())
    )
    st.stop()

top, choices = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
try:
    with choices:
        with st.popover("Scores file"):
            score_choices.upload(visit)
        table = open_scores(source, settings)
        score_choices.columns(visit, table)
    study = fitted(source, table.sha256) if settings.test else None
except InputError as error:
    with top:
        show.finding(QUESTION, "These scores cannot be used yet.")
    score_choices.fault(visit, error)
    st.stop()
with top:
    if study is None:
        show.finding(QUESTION, "Choose the column that holds the test.")
        st.stop()
    show.finding(QUESTION, study.headline, study.detail, study.simulated)
results(study)
show.quiet(show.discreet(" ".join([study.matching.sentence, *study.notes])))
sections = {
    "Against the test": against_the_test,
    "Chosen metrics": metrics,
    "Predicted scores": predictions,
    "Who matched": matching,
}
if not (study.across_years or study.proxy or study.split_half):
    del sections["Against the test"]
    show.quiet("To set a model with predictive skill against the test, choose a later test above.")
show.tabs("score_tabs", {name: partial(section, study) for name, section in sections.items()})
