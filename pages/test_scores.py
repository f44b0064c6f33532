"""Does the tutor predict the state test as well as the test predicts the next one?"""

import streamlit as st

from frtkt_core.errors import InputError
from frtkt_core.log.export import csv_download
from frtkt_core.proficiency import Measures, ScoreStudy
from frtkt_core.proficiency.prediction import RECONSTRUCTION
from frtkt_core.proficiency.scores import open_scores, read_scores, scores_plan
from frtkt_core.reading.opening import AnySource
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import opening, score_choices, scores
from frtkt_core.ui.visit import current
from frtkt_core.workspace.files import demo

QUESTION = "Test scores: does the tutor measure proficiency as well as a standardised test?"

visit = current()
log, source = visit.data.log, visit.work.scores_in_use
settings, bkt = visit.setup.scores, visit.settings.bkt


def fitted(source: AnySource, sha256: str) -> ScoreStudy:
    """The models of these scores. Each step is redone only if what it reads has changed."""
    read = visit.result(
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
        (measures, read),
        lambda _: ScoreStudy.of(measures, read, settings),
        "Leaving each student out",
    )


if source is None:
    show.finding(
        QUESTION, "Add test scores to see how well this log predicts them.", RECONSTRUCTION
    )
    score_choices.upload(visit)
    score_choices.in_force(visit)
    opening.undo(visit)
    show.download(
        "Sample file (simulated)", "sample-scores.csv", lambda: csv_download(demo().scores())
    )
    st.stop()

top, choices = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
score_choices.in_force(visit)
if visit.work.scores.source:
    opening.undo(visit)
table = None
try:
    with choices:
        with controls.popover("Scores file"):
            score_choices.upload(visit)
        score_choices.remove(visit)
        table = open_scores(source, settings)
        score_choices.columns(visit, table)
    score_choices.own_sheet(visit, table)
    study = fitted(source, table.sha256) if scores_plan(table, settings).having("test") else None
except InputError as error:
    with top:
        show.finding(QUESTION, "These scores cannot be used yet.")
        score_choices.fault(visit, error, table)
    st.stop()
with top:
    if study is None:
        show.finding(QUESTION, "Choose the column that holds the test.")
        st.stop()
    show.finding(QUESTION, study.headline, study.detail, study.simulated)
scores.predictions(study)
show.quiet(show.discreet(" ".join([study.matching.sentence, *study.notes])))
scores.details(study)
