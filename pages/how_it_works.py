"""What does knowledge tracing do when a student answers?"""

from dataclasses import replace

import streamlit as st

from frtkt_core.bkt import Parameters
from frtkt_core.charts import classes as charts
from frtkt_core.classroom.walk import SPEEDS, answer_name, explanation, walk
from frtkt_core.errors import InputError
from frtkt_core.models.model import Model
from frtkt_core.report import class_tables
from frtkt_core.study import fit_model
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import current
from frtkt_core.workspace.files import demo

visit = current()
own: Model | None
try:
    own = visit.model()
except InputError:  # the settings leave nothing to fit, and this page needs no log
    own = None
timed = (
    own
    if own and own.timing
    else visit.result("demo", None, lambda _: fit_model(demo().log), "Fitting the demo")
)
assert timed.timing
parameters = visit.parameters
steps = walk(parameters, visit.pressed, timed.timing, timed.cuts)
headline, of_result, of_time = explanation(steps, parameters)
show.finding(
    "How it works: what happens when a made-up student answers?",
    headline,
    simulated=timed.simulated,
)
LABELS = {
    "prior": "Knows it at the start (prior)",
    "learn": "Learns it at each try (learn)",
    "guess": "Right without knowing (guess)",
    "slip": "Wrong despite knowing (slip)",
    **({"forget": "Loses it at each try (forget)"} if parameters.forget else {}),
}


def set_parameter(**change: float) -> None:
    visit.parameters = replace(visit.parameters, **change)


left, right = st.columns([5, 2], gap="large")
with left:
    for correct in (1, 0):
        with st.container(horizontal=True, gap="xsmall"):
            for speed in SPEEDS:
                controls.button(answer_name(correct, speed), visit.pressed.append, (correct, speed))
    show.text(of_result)
    show.text(of_time)
    with st.container(horizontal=True, gap="medium"):
        controls.button(
            "Undo",
            visit.pressed.__delitem__,
            slice(-1, None),
            disabled=not visit.pressed,
            type="tertiary",
            icon=":material/undo:",
        )
        controls.button(
            "Start again",
            visit.pressed.clear,
            disabled=not visit.pressed,
            type="tertiary",
            icon=":material/restart_alt:",
        )
    show.chart(charts.walk(steps, class_tables.WALK_COLUMNS), "walk")
    show.table(class_tables.walk(steps))
with right:
    show.title("The made-up skill")
    for name, label in LABELS.items():
        controls.bound(
            st.slider,
            label,
            f"walk_{name}",
            getattr(parameters, name),
            lambda value, name=name: set_parameter(**{name: value}),  # type: ignore[misc]
            min_value=0.0,
            max_value=1.0,
            format="percent",
        )
    skills = own.skills if own else {}
    loaded = next((name for name, each in skills.items() if each == parameters), None)
    controls.bound(
        st.selectbox,
        "Or load a fitted skill",
        "walk_skill",
        loaded,
        lambda name: setattr(visit, "parameters", skills.get(name, Parameters())),
        options=list(skills),
        index=None,
    )

if parameters.degenerate:
    show.text(
        "These settings make no sense (they are “degenerate”): guess and slip add up to 100% or "
        "more, so a student who knows the skill does no better than one who does not.",
        kind="notice",
    )
show.title("What the two models do")
show.text(
    "Knowledge tracing (KT) goes by results. Each answer is evidence of whether the student knew "
    "the skill, and also practice that they may have learned from. So when they know little, "
    "even a mistake can leave them further on: try a prior of 5% and a learn of 30%.",
    "First response time (FRT) goes by how long the last answer took, beside other students' times "
    "on that problem. It changes the forecast for the next answer, and never what they are thought "
    "to know.",
)
source = "the model in use" if timed is own else "the simulated demo"
show.quiet(f"What each speed foretells comes from {source}.")
