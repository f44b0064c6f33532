"""From the parameters and the rule that a tutor runs today, to a change that it can ship."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from frtkt_core.errors import InputError
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import editing, fit_settings, stopping
from frtkt_core.ui.visit import Visit, current

QUESTION = "Tune: when should the tutor stop practice, and with which parameters?"
SECTIONS = {
    "When to stop": stopping.section,
    "Edit a skill": editing.section,
    "Fit settings": fit_settings.section,
}

visit, top = current(), st.container()
found: list[str] = []


def announce(headline: str, detail: str) -> None:
    """Put the open tab's finding at the top of the page."""
    found.append(headline)
    with top:
        show.finding(QUESTION, headline, detail)


def with_its_finding(section: Callable[[Visit, show.Announce], None]) -> None:
    """Draw a tab. Each has its own finding, so that an edit need not wait for a replay."""
    try:
        with st.container():  # always there, so that an open popover below it keeps its place
            if not visit.work.tried and len(visit.data.log.students) > 1:
                visit.comparison()  # the first of the settings tried
        visit.set_caveat(visit.settings, False)
        section(visit, announce)
    except InputError as error:
        show.fault(error)
    if not found:
        announce("This cannot be shown for this log and these settings.", "")


controls.tabs("tune", {name: partial(with_its_finding, each) for name, each in SECTIONS.items()})
