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
    places = [*map(str, range(len(table.plan.columns)))]
    view = sheet_view(
        table, [*map(int, controls.page_of("Columns", places, COLUMNS_A_PAGE))], more, folded
    )

    def changed() -> None:
        offered = {each.action: each for each in view.controls}
        made = [
            (offered.get(tuple(each[:-1])), str(each[-1]))
            for each in st.session_state[key]["edits"] or ()
        ]
        valid = [
            (own, text)
            for own, text in made
            if own and (not own.options or text in dict(own.options))
        ]
        if valid:
            edits = [each for own, text in valid for each in edits_of(own, text, table)]
            take(edits, f"Changed {quoted((own.label for own, _ in valid), 3)}")

    controls.explain_refusal(key)
    controls.component(
        "sheet", key=key, data=asdict(view), on_edits_change=controls.callback(key, changed)
    )
