"""What did I upload, how was it read, and what was left out?"""

import streamlit as st

from frtkt_core.log.export import csv_download
from frtkt_core.report.blank_book import blank_mark_book
from frtkt_core.report.reading import (
    quizzes_sentence,
    results_sentence,
    size_sentence,
    waiting_sentences,
)
from frtkt_core.simulate import sample_table
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import audit, downloads, opening, plan, quizzes, study_design
from frtkt_core.ui.visit import current

visit = current()
data, files, waits = visit.data, visit.data.files, bool(visit.pending and visit.read_error)
if visit.pending and visit.read_error:
    sentences = waiting_sentences(visit.proposal, visit.read_error, visit.hide_names)
    headline, detail = map(show.discreet, sentences)
elif data.test is None:
    headline, detail = size_sentence(data.log), results_sentence(data.log)
    if not (visit.hide_names and data.log.audit.named_for_students):
        detail += quizzes_sentence(data.log)
else:
    headline = f"Training log: {size_sentence(data.log)}"
    detail = f"Test log: {size_sentence(data.test)}"
show.finding("Data: what was read, and what was left out?", headline, detail, of_log=not waits)


def blank_book() -> None:
    """The button that gives an empty mark book."""
    about = "A row a child and a column a question. Fill it in with a spreadsheet."
    show.download(
        "Blank mark book", "mark-book.csv", lambda: csv_download(blank_mark_book()), help=about
    )


with st.container():  # so that the sheet keeps its place, and the focus, as questions come and go
    opening.state(visit)
    plan.offer(visit)
    if visit.work.is_demo and not waits:
        opening.uploader(visit, "log_files")
        show.quiet(
            "It reads CSV, Excel, ODS, Parquet, Stata, JSON Lines and zip: a row an answer, a mark "
            "book, a Moodle, Canvas or Kahoot report, DataShop, ASSISTments and the other "
            "benchmark sets."
        )
with st.container(horizontal=True, vertical_alignment="center"):
    if visit.work.is_demo and not waits:
        blank_book()
        about = "A small simulated log, with a row an answer."
        show.download("Sample log", "sample.csv", lambda: csv_download(sample_table()), help=about)
    else:
        opening.this_log(visit, blank_book)
    opening.undo(visit)
    if not (visit.work.is_demo or waits):
        show.page_link("class", "See who needs help")
        show.page_link("compare", "Compare the models")

sections = {"Your sheet": plan.section} if files.sources or visit.pending else {}
if data.log.audit.quizzes and not waits:
    sections["Quizzes"] = quizzes.section
sections["Audit"] = audit.section
sections["Study design"] = study_design.section
sections["Save and load"] = downloads.saved_files
controls.tabs("data", sections, visit)
