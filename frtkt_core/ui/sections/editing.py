"""Editing one skill's parameters by hand."""

from functools import partial

import pandas as pd
import streamlit as st

from frtkt_core.charts import skills as charts
from frtkt_core.errors import counted
from frtkt_core.log.names import shortened
from frtkt_core.progress import Progress
from frtkt_core.report import tutor_tables
from frtkt_core.tutor.editing import SkillEditor, fixed_for, unedited, with_fixed
from frtkt_core.tutor.shipping import rule_to_ship
from frtkt_core.ui import controls, show
from frtkt_core.ui.terms import TERMS
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.work import Work


def section(visit: Visit, announce: show.Announce) -> None:
    """The Edit a skill tab."""
    settings, tutor = visit.settings, visit.setup.tutor
    least, rule = tutor.least, rule_to_ship(tutor)
    split, bkt, plain = visit.study.split(settings), settings.bkt, unedited(settings.bkt)

    def most_practised(_tell: Progress) -> list[str]:
        table = split.whole.single_skill_bkt(plain).summary()
        return list(table.nlargest(show.MOST_ROWS, "answers")["skill"])

    skills = visit.result("skills to edit", (split, plain), most_practised, "Fitting the skills")
    undo = visit.chosen.setdefault("edits", [])

    def hold(values: dict[str, float]) -> None:
        before = visit.setup.study.bkt
        visit.set("study.bkt", with_fixed(before, skill, values))
        undo.append(before.fixed)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        skill = controls.choice("Skill", skills, "skill to edit")
        now = fixed_for(bkt, skill)
        controls.button(
            "Undo",
            lambda: visit.set("study.bkt.fixed", undo.pop()),
            disabled=not undo,
            icon=":material/undo:",
        )
        controls.button("Back to the fit", hold, {}, disabled=not now)
    editor = visit.result(
        "editor",
        (split, plain, skill),
        lambda _: SkillEditor.of(split, plain, skill),
        "Resampling students",
    )
    fitted = visit.result(
        "unedited", (editor, rule, least), lambda _: editor.edit(plain, rule, least), "Tracing"
    )
    edit = editor.edit(bkt, rule, least) if now else fitted
    visit.change(Work.having_tried, settings)

    def move(name: str, shown: float, value: float) -> None:
        # A slider that a refit has just replaced can send its old value back, unmoved.
        if name in (own := fixed_for(visit.setup.study.bkt, skill)) or value != shown:
            hold({**own, name: round(value, 2)})

    def tick(name: str, on: bool) -> None:
        own = fixed_for(visit.setup.study.bkt, skill)
        own.pop(name, None)
        hold({**own, name: round(getattr(edit.parameters, name), 4)} if on else own)

    left, right = st.columns([2, 3], gap="large")
    with left:
        for row in editor.intervals.itertuples():
            name, label = row.parameter, row.parameter.title()
            value = round(getattr(edit.parameters, name), 2)
            look = {"min_value": 0.0, "max_value": 1.0, "step": 0.01, "help": TERMS[label]}
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                with st.container(gap=None):
                    keep = partial(move, name, value)
                    controls.bound(st.slider, label, f"edit {name}", value, keep, **look)
                    _fitted_mark(row.estimate, row.low, row.high)
                controls.bound(
                    st.checkbox, "Hold", f"hold {name}", name in now, partial(tick, name)
                )
        show.quiet(
            "Moving a slider holds it, and the rest are fitted again. An edit is in force on "
            "every page."
        )
    with right:
        show.table(tutor_tables.edit({"Fitted": fitted} | ({"Yours": edit} if now else {})))
        show.chart(charts.learning_curve(edit.curve), "edited")
    show.table(tutor_tables.examples(edit))
    name, students = shortened(skill, 44), counted(len(editor.whole.forest.log.students), "student")
    detail = (
        f"It was fitted to {students}. Here practice stops at a mastery of {edit.threshold:.3g}."
    )
    if edit.parameters.degenerate:
        detail += " Guess and slip add up to 1 or more, so a wrong answer raises mastery."
    headline = f"As fitted, “{name}” has a held-out RMSE of {fitted.rmse:.4f}."
    if pd.isna(edit.rmse):
        headline = f"No held-out answer is on “{name}”, so it cannot be checked."
    elif now:
        headline = f"With your values, “{name}” has a held-out RMSE of {edit.rmse:.4f}, against "
        headline += f"{fitted.rmse:.4f}."
    announce(headline, detail)


def _fitted_mark(estimate: float, low: float, high: float) -> None:
    """Under a slider from 0 to 1: the fitted value, and a band for its interval."""
    said, band = f"Fitted {estimate:.2f}", ""
    if pd.notna(low):
        said += f" ({low:.2f} to {high:.2f})"
        band = f'<i style="left: {low:.1%}; width: {high - low:.1%}"></i>'
    st.html(
        f'<div class="fitted">{band}<b style="left: {estimate:.1%}"></b><span>{said}</span></div>'
    )
