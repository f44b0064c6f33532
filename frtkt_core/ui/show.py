"""Putting results on a page.

Users' text never goes through Markdown, where it could become an image, a link or a formula. It
is escaped into HTML here, or given to a widget that shows plain text.
"""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from frtkt_core.charts.style import CONFIG, add_caveat
from frtkt_core.errors import InputError, Kind, Misplaced, Question, unquoted
from frtkt_core.log.export import csv_download, labelled
from frtkt_core.log.names import told_apart
from frtkt_core.reading.opening import named
from frtkt_core.report.exports import caveat, marked
from frtkt_core.ui.host.server import app_folder
from frtkt_core.ui.terms import TERMS
from frtkt_core.ui.visit import current

MOST_ROWS, NAME_WIDTH, LETTER_PIXELS = 5000, 38, 7
ARROW = ":material/arrow_forward:"
SHARES = ("right", "stuck")
PLACES = {
    "scores": "Upload it on the Test scores page, once its log is open.",
    "settings": "Load it on the Data page, under Save and load.",
    "model": "Load it on the Data page, under Save and load.",
    "project": "Upload it by itself on the Data page.",
}
Announce = Callable[[str, str], None]
"""Puts a headline, and the line below it, at the top of the page."""


def finding(
    question: str, headline: str, detail: str = "", simulated: bool = False, of_log: bool = True
) -> None:
    """The top of a page: its question, and the answer, which is usually `of_log` in use."""
    simulated = simulated or (of_log and current().data.log.simulated)
    badge = '<span class="simulated">Simulated data</span>' if simulated else ""
    st.html(
        f'<header class="finding"><div><b>frtkt</b> {escape(question)}{badge}</div>'
        f"<h1>{escape(headline)}</h1><p>{escape(detail)}</p></header>"
    )


def text(
    *lines: str, kind: Literal["plain", "quiet", "title", "step", "notice", "fault"] = "plain"
) -> None:
    """Lines of plain text. Empty ones are left out."""
    role = ' role="alert"' if kind == "fault" else ""
    if lines := tuple(filter(None, lines)):
        st.html(f'<div class="said {kind}"{role}>{"<br>".join(map(escape, lines))}</div>')


def quiet(*lines: str) -> None:
    """Small print."""
    text(*lines, kind="quiet")


def title(line: str) -> None:
    """A heading within a page."""
    text(line, kind="title")


def fault(error: InputError, *more: str) -> None:
    """Say what is wrong with an input, and link to where a misplaced file belongs."""
    message = error.text if isinstance(error, Question) else str(error)
    if isinstance(error, Misplaced):
        message = f"{error.cause} {PLACES[error.kind]}"
    text(discreet(message), *more, kind="fault")
    if isinstance(error, Misplaced):
        place_link(error.kind)


def place_link(kind: Kind) -> None:
    """A link to the page that takes this kind of file."""
    if kind == "scores":
        page_link("test_scores", "Go to Test scores")
    else:
        tab_link("Go to Save and load", "Save and load")


def page_link(page: str, label: str) -> None:
    """A link to the page whose script has this name."""
    script = app_folder() / "pages" / f"{page}.py"
    st.page_link(script, label=label, icon=ARROW)


def columns_link() -> None:
    """A link to where the log's columns are chosen, unless it is the demo."""
    if not current().work.is_demo:
        tab_link("Choose the log's columns", "Your sheet")


def tab_link(label: str, tab: str, page: str = "data") -> None:
    """A link to a tab of the page whose script has this name."""
    visit = current()
    visit.links += 1
    if st.button(label, key=f"link {visit.links}", icon=ARROW, type="tertiary"):
        visit.view.open_tabs[page] = tab
        st.switch_page(f"pages/{page}.py")


def discreet(message: str) -> str:
    """The message as it may be shown: with names hidden, it quotes no cell and names no file."""
    visit = current()
    if not visit.hide_names:
        return message
    message = unquoted(message)
    # Whose a file is cannot be known until it has been read.
    for file in named(visit.pending.every)[0] if visit.pending else ():
        if f"{file.name}/" in message:  # and where a sheet's name ends cannot be told
            return "The cause names a sheet or a file in an archive. Turn off Hide names to see it."
        message = message.replace(file.name, "A file")
    return message


def table(frame: pd.DataFrame) -> None:
    """A table of a few rows of text, large enough to read from the back of a room."""

    def cell(tag: str, value: str, about: str | None = None) -> str:
        inner = f'<abbr title="{escape(about)}">{escape(value)}</abbr>' if about else escape(value)
        short = ' class="short"' if len(value) <= 12 else ""
        return f"<{tag}{short}>{inner}</{tag}>"

    head = "".join(cell("th", name, TERMS.get(name)) for name in frame.columns)
    rows = ["".join(cell("td", each) for each in row) for row in frame.to_numpy()]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    if rows:
        st.html(
            f'<div class="results"><table><thead><tr>{head}</tr></thead>'
            f"<tbody>{body}</tbody></table></div>"
        )


def pairs(items: Iterable[tuple[str, str]]) -> None:
    """Values under their labels, side by side for as far as the page is wide."""
    each = (
        f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>" for label, value in items
    )
    st.html(f'<dl class="pairs">{"".join(each)}</dl>')


def grid(
    frame: pd.DataFrame,
    height: int,
    form: str = "%.3f",
    unclipped: Sequence[str] = (),
    **options: Any,
) -> None:
    """A table of many rows, to sort and search. `form` is for columns of small fractions.

    The `unclipped` columns of text are as wide as their longest cell.
    """
    columns: dict[str, Any] = {}
    shown = current().named(frame).head(MOST_ROWS)
    # A categorical would carry all of its names to the browser, shown or not.
    shown = shown.astype(dict.fromkeys(shown.select_dtypes("category").columns, "str"))
    for name in shown.columns.intersection(["skill", "problem"]):
        names = shown[name].dropna().unique().tolist()
        shown[name] = shown[name].map(dict(zip(names, told_apart(names, NAME_WIDTH), strict=True)))
    for name, values in shown.items():
        head = name[0].upper() + name[1:].replace("_", " ")
        if not pd.api.types.is_float_dtype(values):
            # Left to itself, a column is too narrow for its few longest cells.
            width = (
                16 + LETTER_PIXELS * max(map(len, [head, *values])) if name in unclipped else None
            )
            columns[name] = st.column_config.Column(head, help=TERMS.get(head), width=width)
            continue
        if name in SHARES:
            shown[name] = 100 * values
            own = "%.0f%%"
        elif (values.dropna() % 1 == 0).all():
            own = "%d"
        else:
            own = "%.1f" if values.abs().max() > 10 else form
        columns[name] = st.column_config.NumberColumn(head, help=TERMS.get(head), format=own)
    st.dataframe(
        shown, height=height, hide_index=True, column_config=columns, placeholder="", **options
    )
    if len(frame) > MOST_ROWS:
        quiet(f"The first {MOST_ROWS:,} of {len(frame):,} rows.")


def chart(figure: go.Figure, key: str, of_log: bool = True, **options: Any) -> None:
    """A figure. One `of_log` in use is labelled if that is simulated, or it is exploratory."""
    visit = current()
    if of_log and (marks := caveat(visit.data.log.simulated, visit.caveat)):
        add_caveat(figure, marks)
    buttons = {
        "toImageButtonOptions": {"format": "svg", "filename": key},
        "modeBarButtons": [["toImage", "resetScale2d"]],
    }
    st.plotly_chart(
        figure, key=key, config={**CONFIG, **buttons}, height=figure.layout.height, **options
    )


def download(
    label: str, name: str, make: Callable[[], str | bytes | pd.DataFrame], **options: Any
) -> None:
    """A button whose file is made only on a click. A table obeys the switch that hides names."""
    visit = current()
    simulated, exploratory = visit.data.log.simulated, visit.caveat

    def content() -> str | bytes:
        made = make()
        if not isinstance(made, pd.DataFrame):
            return made
        return csv_download(labelled(marked(visit.named(made), exploratory), simulated))

    st.download_button(
        label, content, name, on_click="ignore", icon=":material/download:", **options
    )
