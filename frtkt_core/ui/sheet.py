"""A user's own sheet, with a control for each decision about it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import streamlit as st

from frtkt_core.errors import quoted
from frtkt_core.reading.edits import Edit
from frtkt_core.reading.excerpts import Excerpt
from frtkt_core.report.sheet_view import Control, edits_of, sheet_view
from frtkt_core.ui import controls

COLUMNS_A_PAGE = 60


def draw(
    table: Excerpt,
    key: str,
    take: Callable[[list[Edit], str], object],
    more: Mapping[str, Sequence[Control]],
    folded: Sequence[str] = (),
) -> None:
    """Draw a table with `more` groups of controls. `take` is given each change, and it in words."""
    places = controls.page_of("Columns", list(range(len(table.plan.columns))), COLUMNS_A_PAGE)
    view = sheet_view(table, places, more, folded)

    def changed() -> None:
        offered = {each.action: each for each in view.controls}
        edits, labels = [], []
        for *action, value in st.session_state[key]["edits"] or ():
            own = offered.get(tuple(action))
            if own and (not own.options or str(value) in dict(own.options)):
                edits += edits_of(own, str(value), table)
                labels.append(own.label)
        if labels:
            take(edits, f"Changed {quoted(labels, 3)}")

    controls.explain_refusal(key)
    controls.component(
        "sheet", key=key, data=asdict(view), on_edits_change=controls.callback(key, changed)
    )
