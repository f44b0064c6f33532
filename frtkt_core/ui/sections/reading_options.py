"""The options that are about the whole log, and not about one of its tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from frtkt_core.errors import InputError, require
from frtkt_core.log.audit import Input
from frtkt_core.reading import Plan
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.formats.workbooks import ALL_SHEETS, EVERY
from frtkt_core.reading.layouts import kc_models
from frtkt_core.reading.plan import CHECKS
from frtkt_core.ui import show
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.files import Files

_DECIDED = "Decide from the data"
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "attempt_rows": ("A row is", {True: "One attempt", False: "One problem"}),
    "decimal": ("Decimal mark", {"point": "Point", "comma": "Comma"}),
    "ignore_case": ("Capitals in names", {True: "Ignore them", False: "Tell names apart by them"}),
}
_DATES = {"day": "Day first", "month": "Month first", "year": "Year first"}
_LOSSES = "Most rows are lost"
MOST_NAMES = 2000


def form(visit: Visit, files: Files, proposal: Proposal) -> None:
    """The options as a form, which reads the files again when it is sent."""
    logs = [] if visit.pending else visit.data.logs
    inputs = [each for log in logs for each in log.audit.inputs]
    students = sorted({name for log in logs for name in log.students[: MOST_NAMES + 1]})
    with st.form(f"reading {files.number}", border=False, width=660):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            changes = _of_rows(proposal.whole_log) | _of_parts(proposal, inputs)
            same = _same_students(proposal.whole_log, students)
        if st.form_submit_button("Read again", type="primary"):
            try:
                require(same is not None, "Choose both of the names that are one student.")
                options = files.options.changed_to(**changes, same_students=same or {})
                visit.correct(
                    replace(files, options=options), "Changed the options for the whole log"
                )
            except InputError as error:
                show.fault(error)
            else:
                st.rerun()


def _same_students(options: Plan, students: list[str]) -> dict[str, str] | None:
    """None if one name was chosen without the other."""
    pairs = {f"{name} is {other}": (name, other) for name, other in options.same_students.items()}
    same = dict(pairs[each] for each in (_several("One student", (), [*pairs]) if pairs else ()))
    if not 0 < len(students) <= MOST_NAMES:
        return same
    about = "For a child who is spelt two ways."
    name, other = (
        st.selectbox(label, students, None, placeholder="Nobody", help=about, width=200)
        for label in ("The student named", "is the same as")
    )
    if not (name and other):
        return None if name or other else same
    return {each: other if own == name else own for each, own in (same | {name: other}).items()}


def _of_rows(options: Plan) -> dict[str, Any]:
    changes = {name: _pick(*_CHOICES[name], getattr(options, name)) for name in _CHOICES}
    order = _pick("Dates", _DATES, options.date_order)
    threshold = st.number_input(
        "Share of the marks to be right",
        value=options.credit_threshold,
        step=0.05,
        help="The models take an answer as right if it has this share of its marks. "
        "The Class page counts the marks themselves.",
        width=200,
    )
    return {
        **changes,
        "day_first": {"day": True, "month": False}.get(order),
        "year_first": order == "year",
        "credit_threshold": threshold,
    }


def _of_parts(proposal: Proposal, inputs: Sequence[Input]) -> dict[str, Any]:
    """Only the controls that these files, or the answers given, call for."""
    options = proposal.whole_log
    tables = [each for each in proposal.tables.values() if each.plan.shape != "side"]
    headers = list(dict.fromkeys(name for each in tables for name in each.plan.header if name))
    unused = [name for each in inputs for name in each.unused_columns]
    sides = [each for each in proposal.tables.values() if each.plan.shape == "side"]
    unused += [name for each in sides for name in each.plan.header]
    about = "They go with each answer into the clean log and the predictions."
    changes: dict[str, Any] = {}
    changes["keep"] = _several("Other columns to keep", unused, options.keep, help=about)
    sheets = list(dict.fromkeys(name for each in tables for name in each.sheets))
    if len(sheets) > 1:
        now = tuple(dict.fromkeys(each.sheet for each in inputs if each.sheet)) or options.sheets
        now = (EVERY,) if EVERY in options.sheets else now
        label = {name: name for name in (*sheets, *now)} | {EVERY: ALL_SHEETS}
        if (chosen := _several("Sheets", [EVERY, *sheets], now, format_func=label.get)) != now:
            changes["sheet"] = chosen or None
    if len(models := list(kc_models(headers))) > 1:
        model = tables[0].plan.kc_model
        at = models.index(model) if model in models else None
        if (kc_model := st.selectbox("KC model", models, at, width=200)) != model:
            changes["kc_model"] = kc_model
    if len(tables) > 1 or options.leave_out:
        names = [each.name for each in tables]
        changes["leave_out"] = _several("Files to leave out", names, options.leave_out)
    if options.accept or options.accept_losses:
        given = [*(CHECKS[name] for name in options.accept), *[_LOSSES] * options.accept_losses]
        still = _several("Accepted as it is", (), given)
        changes["accept"] = tuple(name for name in options.accept if CHECKS[name] in still)
        changes["accept_losses"] = _LOSSES in still
    if any(each.layout.startswith("ASSISTments") for each in inputs):
        about = "Scaffolding questions break a problem into steps after a wrong answer."
        changes["keep_scaffolding"] = st.toggle(
            "Keep scaffolding", options.keep_scaffolding, help=about
        )
    return changes


def _several(label: str, names: Sequence[str], now: Sequence[str], **more: Any) -> tuple[str, ...]:
    offered = list(dict.fromkeys(filter(None, [*names, *now])))
    look: dict[str, Any] = {"select_all": False, "width": 200, "placeholder": "None"}
    return tuple(st.multiselect(label, offered, list(now), **look, **more))


def _pick(label: str, names: dict[Any, str], now: object) -> Any:
    labels = {None: _DECIDED, **names}
    return st.selectbox(label, list(labels), list(labels).index(now), labels.__getitem__, width=200)
