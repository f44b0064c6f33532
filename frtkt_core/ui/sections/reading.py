"""How the files are read: columns and options."""

from typing import Any

import streamlit as st

from frtkt_core.logs.columns.roles import REQUIRED, ROLES
from frtkt_core.logs.read import outline
from frtkt_core.ui import controls, show
from frtkt_core.ui.data import Files
from frtkt_core.ui.visit import Visit

_DECIDED = "Decide from the data"
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "attempt_rows": ("A row is", {True: "One attempt", False: "One problem"}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
    "decimal": ("Decimal mark", {"point": "Point", "comma": "Comma"}),
    "ignore_case": ("Ann and ann are", {True: "One name", False: "Two names"}),
}


def section(visit: Visit) -> None:
    """Of the files that failed if any did, and otherwise of those in use."""
    files = visit.wanted or visit.data.files
    if not files.sources:
        show.quiet("The demo comes from no file. Upload a log to see and change how it is read.")
        return
    if visit.wanted and visit.hide_names:
        show.quiet("These files' headers may hold names. Turn off Hide names to see them.")
        return
    found = visit.result(
        "outline",
        files,
        lambda _: outline(files.sources + files.test, files.options),
        "Opening the files",
    )
    inputs = () if visit.wanted else visit.data.log.audit.inputs
    used = {
        role: list(dict.fromkeys(name for each in inputs for name in each.columns.get(role, ())))
        or [name for name in files.options.names(role) if name in found.headers]
        for role in ROLES
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, label, names in (
            ("sheet", "Sheet", found.sheets),
            ("kc_model", "KC model", found.kc_models),
        ):
            if len(names) > 1:
                now = getattr(inputs[0] if inputs else files.options, name)
                _option(
                    visit,
                    files,
                    st.selectbox,
                    label,
                    name,
                    now if now in names else None,
                    options=names,
                )
        if any(each.layout.startswith("ASSISTments") for each in inputs):
            about = "Scaffolding questions break a problem into steps after a wrong answer."
            _option(
                visit,
                files,
                st.toggle,
                "Keep scaffolding",
                "keep_scaffolding",
                files.options.keep_scaffolding,
                help=about,
            )
    with st.form(f"reading {files.number}", border=False):
        places = st.columns(4)
        chosen = {
            role: places[number % 4].multiselect(
                role.replace("_", " ").capitalize() + " (needed)" * (role in REQUIRED),
                found.headers,
                used[role],
                help=ROLES[role].meaning,
                placeholder="Not used" if inputs else _DECIDED,
                select_all=False,
            )
            for number, role in enumerate(ROLES)
        }
        changes = _more_options(files)
        if st.form_submit_button("Read again", type="primary"):
            columns = {role: tuple(names) for role, names in chosen.items() if names != used[role]}
            visit.read(files.answered({**changes, "columns": columns}))
            st.rerun()


def _option(
    visit: Visit, files: Files, widget: Any, label: str, name: str, now: object, **more: Any
) -> None:
    def keep(value: object) -> None:
        visit.read(files.answered({name: value}))

    controls.bound(widget, label, name, now, keep, **more)


def _more_options(files: Files) -> dict[str, Any]:
    options, changes = files.options, {}
    for place, (name, (label, names)) in zip(st.columns(4), _CHOICES.items(), strict=True):
        labels = {None: _DECIDED, **names}
        at = list(labels).index(getattr(options, name))
        changes[name] = place.selectbox(label, list(labels), at, labels.__getitem__)
    left, right, _, _ = st.columns(4)
    value = left.text_input(
        "Value that means correct", options.correct_value or "", placeholder=_DECIDED
    )
    threshold = right.number_input(
        "Credit that counts as right", 0.0, 1.0, options.credit_threshold, 0.05
    )
    return {**changes, "correct_value": value.strip() or None, "credit_threshold": threshold}
