"""Widgets whose values live in the visit, and so survive a change of page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from frtkt_core.errors import InputError
from frtkt_core.files import by_their_numbers
from frtkt_core.reading import Upload
from frtkt_core.ui import show
from frtkt_core.ui.host import internals
from frtkt_core.ui.visit import current

Item = TypeVar("Item")
PERCENT: dict[str, Any] = {"min_value": 0.0, "max_value": 1.0, "format": "percent"}
"""The options of a slider for a chance."""


def callback(
    name: str, action: Callable[[], object], control: str | None = None
) -> Callable[[], None]:
    """A widget's callback that runs `action`. A refusal is shown beside the `control` of that key.

    Streamlit never forgets a callback, so the visit keeps the action, and any log in it.
    """
    current().actions[name] = action
    return partial(_act, name, control or name)


def _act(name: str, control: str) -> None:
    try:
        if action := current().actions.get(name):
            action()
    except InputError as error:
        current().refusals[control] = error


def explain_refusal(control: str) -> None:
    """Say why this control's latest value was refused, if it was."""
    if error := current().refusals.pop(control, None):
        show.fault(error)


def _key(name: str) -> str:
    """The key of the widget that now goes by this name."""
    return f"{name}_{st.session_state.get(f'{name} renewed', 0)}"


def _renew(name: str) -> None:
    """Have a new widget take this one's place, without any of what the browser holds of it."""
    st.session_state[f"{name} renewed"] = st.session_state.get(f"{name} renewed", 0) + 1


@contextmanager
def popover(label: str, **options: Any) -> Iterator[None]:
    """A popover of controls. It may have closed, so a refusal is also shown beside its button."""
    earlier = dict(current().refusals)
    with st.popover(label, **options):
        yield
    if shown := [error for key, error in earlier.items() if key not in current().refusals]:
        with st.container(key="repeated_refusal"):  # the style hides it while a popover is open
            show.fault(shown[-1])


def tabs(page: str, sections: Mapping[str, Callable[..., None]], *arguments: object) -> None:
    """A page's tabs. The open one is called with the arguments, and outlives a change of page."""
    state, key, open_tabs = st.session_state, f"{page} tabs", current().view.open_tabs
    state[key] = open_tabs[page] if open_tabs.get(page) in sections else next(iter(sections))
    remember = callback(key, lambda: open_tabs.update({page: state[key]}))
    _make_way(key, names := list(sections))
    drawn = st.tabs(names, key=key, on_change=remember)
    for tab, section in zip(drawn, sections.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    section(*arguments)
                except InputError as error:
                    show.fault(error)


def _make_way(key: str, names: list[str]) -> None:
    """Move tabs whose names have changed to the other of two places on the page.

    In the old place the browser starts them with the old names, and may then open the wrong one.
    """
    earlier, lower = st.session_state.get(f"{key} place", (names, False))
    lower = lower if names == earlier else not lower
    st.session_state[f"{key} place"] = names, lower
    if lower:
        st.empty()


def bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    keep: Callable[[Any], object],
    /,
    **options: Any,
) -> None:
    """A widget that shows `value`, and hands any other that the user chooses to `keep`."""
    state = st.session_state
    # In a closed popover, a widget never hears of a new value, and would send its old one back on
    # the next click. So when the value is changed from elsewhere, a new widget takes its place.
    if state.get(_key(key), value) != value:
        _renew(key)
    own = _key(key)
    # A widget that the browser draws late, as in a popover, starts from its default unless that
    # very run set it. Setting a slider on every run would fight the hand that is moving it.
    if widget == st.slider:
        options["value"] = value
    else:
        state[own] = value
    widget(label, key=own, on_change=callback(own, lambda: keep(state[own]), key), **options)
    explain_refusal(key)


def setting(widget: Callable[..., Any], label: str, path: str, **options: Any) -> None:
    """A control for the setting at a path such as `study.folds`.

    Give a number's box no limits. The browser would refuse a value with only an icon, where the
    setting itself says why.
    """
    visit = current()
    bound(widget, label, path, attrgetter(path)(visit.setup), partial(visit.set, path), **options)


def switch(label: str, path: str, names: dict[Any, str], **options: Any) -> None:
    """A row of buttons for a setting. `names` has the label of each of its values."""
    look = {"format_func": names.get, "required": True, **options}
    setting(st.segmented_control, label, path, options=list(names), **look)


def column(label: str, path: str, columns: list[str], **options: Any) -> None:
    """A box for a setting that names one of the log's columns, or none."""
    now = attrgetter(path)(current().setup)
    offered = list(dict.fromkeys(filter(None, [*columns, now])))
    setting(st.selectbox, label, path, options=offered, index=None, width=220, **options)


def button(label: str, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
    """A button that calls `action` with the arguments."""
    key = options.get("key", label)
    st.button(label, on_click=callback(key, partial(action, *arguments)), **options)
    explain_refusal(key)


def _chosen(widget: Callable[..., Any], label: str, key: str, value: Any, /, **more: Any) -> None:
    """A widget whose value is kept among the visit's choices of what to look at."""
    bound(widget, label, key, value, partial(current().chosen.__setitem__, key), **more)


def choice(label: str, options: Sequence[Any], key: str, index: int | None = 0, **more: Any) -> Any:
    """A choice of what to look at. It is kept for as long as it is among the options."""
    chosen = current().chosen
    usual = options[index] if index is not None and len(options) else None
    value = chosen[key] if key in chosen and chosen[key] in options else usual
    _chosen(st.selectbox, label, key, value, options=options, index=index, **more)
    return value


def search(label: str, key: str, **options: Any) -> str:
    """A box for text to look for. It is emptied when the log changes."""
    text: str = current().chosen.get(key, "")
    look = {"placeholder": label, "label_visibility": "collapsed", **options}
    _chosen(st.text_input, label, key, text, **look)
    return text.strip()


def day(label: str, key: str, first: date, last: date, **options: Any) -> date | None:
    """A day of the user's choice, or None. It is kept for as long as it is within the range."""
    value: date | None = current().chosen.get(key)
    value = value if value and first <= value <= last else None
    limits = {"value": None, "min_value": first, "max_value": last, "format": "YYYY-MM-DD"}
    _chosen(st.date_input, label, key, value, **limits, **options)
    return value


def student_choice(students: list[str], key: str) -> str:
    """A choice of one student, who stays chosen when names are hidden or shown again.

    It starts on the first of `students`, whose order must not follow from hidden names.
    """
    visit = current()
    by_label = {visit.name(each): each for each in students}
    if visit.chosen.get(key) not in by_label.values():
        visit.chosen[key] = students[0]
    bound(
        st.selectbox,
        "Student",
        f"{key} {visit.hide_names}",
        visit.name(visit.chosen[key]),
        lambda label: visit.chosen.update({key: by_label[label]}),
        options=sorted(by_label),  # by alias, where the order of names would give them away
    )
    return str(visit.chosen[key])


def filter_by(label: str, options: list[str], default: list[str], everything: str) -> list[str]:
    """A box for choosing some of the options. `everything` is shown while none is chosen."""
    chosen, key = current().chosen, f"{label} filter"
    value = [each for each in chosen.get(key, default) if each in options]
    look = {"placeholder": everything, "label_visibility": "collapsed", "select_all": False}
    _chosen(st.multiselect, label, key, value, options=options, **look)
    return value


def page_of(label: str, items: list[Item], size: int) -> list[Item]:
    """As many items as stay readable at once, with a control if there are more."""

    def span(first: int) -> str:
        return f"{label} {first + 1:,} to {min(first + size, len(items)):,} of {len(items):,}"

    starts = range(0, len(items), size)
    if len(starts) < 2:
        return items
    start = st.selectbox(label, starts, format_func=span, width=220, label_visibility="collapsed")
    return items[start : start + size]


def uploader(
    label: str, key: str, take: Callable[..., object], several: bool = False, **options: Any
) -> None:
    """An uploader that hands each file to `take` once, and then frees Streamlit's copy."""
    name = _key(key)

    def arrived() -> None:
        if files := st.session_state[name]:
            _renew(key)
            files = by_their_numbers(files, lambda file: file.name) if several else [files]
            for each in files:
                internals.remove_upload(each.file_id)
            take(*(Upload(each.name, each.getvalue()) for each in files))

    st.file_uploader(
        label, key=name, accept_multiple_files=several, on_change=callback(key, arrived), **options
    )
    explain_refusal(key)


def component(name: str, **options: Any) -> None:
    """One of our own widgets, whose script and style are in files of this name beside this one."""
    css, js = (Path(__file__).with_name(name + end).read_text("utf-8") for end in (".css", ".js"))
    html = f'<div class="{name}-view"></div>'
    st.components.v2.component(name, html=html, css=css, js=js)(**options)


def clickable(figure: go.Figure, name: str, take: Callable[[Any], object]) -> None:
    """A chart that hands each point that is clicked to `take`."""
    key = _key(name)

    def clicked() -> None:
        _renew(name)  # or a second click on that point would be taken for letting go of it
        for point in st.session_state[key].selection.points:
            take(point)

    show.chart(figure, key, on_select=callback(name, clicked), selection_mode="points")
    explain_refusal(name)


def open_row(
    frame: pd.DataFrame, name: str, row: int | None, take: Callable[[int], object], **options: Any
) -> None:
    """A table in which a click hands a row's number to `take`. Only the open `row` is marked."""
    state = st.session_state
    # A table keeps its own mark, so a new one replaces it when a row is opened from elsewhere.
    if state.get(f"{name} marked", row) != row:
        _renew(name)
    state[f"{name} marked"] = row
    key = _key(name)

    def clicked() -> None:
        for number, _ in state[key].selection.cells:
            state[f"{name} marked"] = number
            take(number)

    marked = {"selection": {"cells": [] if row is None else [(row, frame.columns[0])]}}
    look: dict[str, Any] = {"selection_mode": "single-cell", "selection_default": marked}
    show.grid(frame, key=key, on_select=callback(name, clicked), **look, **options)
