"""What became of each row, and the log that is left."""

import numpy as np
import pandas as pd
import streamlit as st

from frtkt_core.log import Log
from frtkt_core.log.export import EXPORT_ID, EXPORT_SHARED, clean_table
from frtkt_core.reading.formats.sources import Source
from frtkt_core.report import reading, tables
from frtkt_core.report.excluded import excluded_rows
from frtkt_core.ui import show
from frtkt_core.ui.visit import Visit

MOST_READINGS = 6
PREVIEW_ROWS = 200


def section(visit: Visit) -> None:
    """The Audit tab."""
    data, files = visit.data, visit.data.files
    if data.test is None:
        _account(visit, "log", data.log, files.sources, ())
    else:
        _account(visit, "training", data.log, files.sources, files.test)
        _account(visit, "test", data.test, files.test, files.sources)
    _clean_log(visit)


def _account(
    visit: Visit, part: str, log: Log, sources: tuple[Source, ...], beside: tuple[Source, ...]
) -> None:
    audit = log.audit.anonymous() if visit.hide_names else log.audit
    options = visit.data.files.options

    def excluded() -> pd.DataFrame:
        """Any of a row's cells could hold a name, so none is given while names are hidden."""
        given = () if visit.hide_names else sources
        return excluded_rows(audit, given, options, beside, visit.data.files.joined)

    if part != "log":
        show.title(reading.sentence(part, log, audit))
    readings = reading.readings(audit)
    for each in readings[:MOST_READINGS]:
        show.text(show.discreet(each.description))
        show.pairs(each.pairs())
        show.quiet(show.discreet(each.left_over))
    show.quiet(*(show.discreet(each.description) for each in readings[MOST_READINGS:]))
    show.text(*reading.side_tables(audit))
    show.text(
        *map(show.discreet, [*reading.unused_parts(audit), *audit.private_notes]), kind="notice"
    )
    if audit.excluded:
        show.table(tables.audit(audit.exclusions(), "Merged or excluded", audit.noun))
        show.download("Rows left out", "excluded.csv", excluded, key=f"{part} excluded")
    else:
        show.text(f"Every {audit.noun} became an answer.")
    show.table(tables.audit(audit.reinterpretations(), "Kept, with a change", audit.noun))
    show.quiet(*audit.notes)


def _clean_log(visit: Visit) -> None:
    log = visit.data.log
    show.title("The log that is left")
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download("Clean log", "clean-log.csv", lambda: clean_table(log))
        show.quiet("The first answers, as the models see them. Response times are in seconds.")
    # The first by name would say who they are, so with names hidden it is the first by alias.
    students = np.argsort([visit.name(name) for name in log.students.tolist()])
    answers = np.diff(log.student_starts)[students]
    shown = students[answers.cumsum() - answers < PREVIEW_ROWS]
    first = clean_table(log.where(np.isin(log.student, shown)))
    show.grid(first.drop(columns=[EXPORT_ID, EXPORT_SHARED, "simulated"], errors="ignore"), 330)
