"""What became of each row, and the log that is left."""

import pandas as pd
import streamlit as st

from frtkt_core.logs.export import clean_table
from frtkt_core.logs.read import excluded_rows
from frtkt_core.report import tables
from frtkt_core.ui import show
from frtkt_core.ui.visit import Visit

PREVIEW_ROWS = 200


def section(visit: Visit) -> None:
    files, audit = visit.data.files, visit.data.log.audit

    def excluded() -> pd.DataFrame:
        """Any of a row's cells could hold a name, so none is given while names are hidden."""
        return excluded_rows(audit, () if visit.hide_names else files.sources, files.options)

    show.text(*(each.description for each in audit.inputs))
    if audit.excluded:
        show.table(tables.audit(audit.exclusions(), "Merged or excluded"))
        show.download("Rows left out", "excluded.csv", excluded)
    else:
        show.text("Every row became an answer.")
    show.table(tables.audit(audit.reinterpretations(), "Kept, but"))
    show.quiet(*audit.notes)
    if test := visit.data.test:
        show.title(f"Test log: {test.sentence}")
        show.table(
            tables.audit(pd.concat([test.audit.exclusions(), test.audit.reinterpretations()]))
        )
    comparison = visit.comparison()
    show.table(
        visit.result("pools", visit.settings, lambda _: tables.fallbacks(comparison), "Counting")
    )
    show.quiet(*comparison.split.notes)


def preview(visit: Visit) -> None:
    log = visit.data.log
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download("Clean log", "clean-log.csv", lambda: clean_table(log))
        show.quiet("The first answers, as the models see them. Response times are in seconds.")
    show.grid(log.answers.head(PREVIEW_ROWS), 330)
