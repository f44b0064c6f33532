"""What did I upload, how was it read, and what was left out?"""

import streamlit as st

from frtkt_core.log.export import csv_download
from frtkt_core.reading.apply.book import blank_mark_book
from frtkt_core.report.reading import results_sentence, size_sentence
from frtkt_core.simulate import sample_table
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import audit, downloads, opening, plan, study_design
from frtkt_core.ui.visit import current

visit = current()
data, files = visit.data, visit.data.files
if data.test is None:
    headline, detail = size_sentence(data.log), results_sentence(data.log)
else:
    headline, detail = (
        f"Training log: {size_sentence(data.log)}",
        f"Test log: {size_sentence(data.test)}",
    )
show.finding("Data: what was read, and what was left out?", headline, detail)


if visit.work.is_demo:
    opening.uploader(visit, "log_files")
    show.quiet(
        "It reads CSV, Excel, ODS, Parquet, Stata, JSON Lines and zip: a row an answer, a mark "
        "book, a Moodle, Canvas or Kahoot report, DataShop, ASSISTments and the other benchmark "
        "sets."
    )
with st.container(horizontal=True, vertical_alignment="bottom"):
    if not visit.work.is_demo:
        opening.uploader(visit, "log_files", "Upload a log or a project in place of this")
        opening.this_log(visit)
    about = "A row a child and a column a question. Fill it in with a spreadsheet."
    show.download(
        "Blank mark book", "mark-book.csv", lambda: csv_download(blank_mark_book()), help=about
    )
    if visit.work.is_demo:
        about = "A small simulated log, with a row an answer."
        show.download("Sample log", "sample.csv", lambda: csv_download(sample_table()), help=about)

opening.state(visit)
plan.offer(visit)
if not (visit.pending and visit.read_error):
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        opening.undo(visit)
        if not visit.work.is_demo:
            show.page_link("class", "See who needs help")
            show.page_link("compare", "Compare the models")


first = {"Your sheet": lambda: plan.section(visit)} if files.sources or visit.pending else {}
controls.tabs(
    "data",
    {
        **first,
        "Audit": lambda: audit.section(visit),
        "Study design": lambda: study_design.section(visit),
        "Save and load": lambda: downloads.saved_files(visit),
    },
)
