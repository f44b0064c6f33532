"""What does knowledge tracing do when a student answers?"""

from dataclasses import replace

import streamlit as st

from frtkt_core.bkt import Parameters
from frtkt_core.charts import classes as charts
from frtkt_core.classroom.walk import SPEEDS, explanation, walk
from frtkt_core.errors import InputError
from frtkt_core.models.model import Model
from frtkt_core.report import tables
from frtkt_core.study import fit_model
from frtkt_core.ui import controls, show
from frtkt_core.ui.data import demo
from frtkt_core.ui.terms import TERMS
from frtkt_core.ui.visit import current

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
show.finding("How it works: what happens when a student answers?", *explanation(steps, parameters))


def set_parameter(**change: float) -> None:
    visit.parameters = replace(visit.parameters, **change)


left, right = st.columns([3, 1], gap="large")
with left:
    for correct, word, icon in ((1, "Right", "check"), (0, "Wrong", "close")):
        for place, speed in zip(st.columns(4, gap="xsmall"), SPEEDS, strict=True):
            with place:
                controls.button(
                    f"{word}, {speed}",
                    visit.pressed.append,
                    (correct, speed),
                    icon=f":material/{icon}:",
                    width="stretch",
                )
    for place, name in zip(st.columns(4), ("Mastery", "KT", "FRT", "Combined"), strict=True):
        label = name if name == "Mastery" else f"Next right: {name}"
        place.metric(label, f"{steps[name.lower()].iloc[-1]:.1%}", help=TERMS[name])
    show.chart(charts.walk(steps), "walk")
    with st.container(horizontal=True):
        controls.button(
            "Undo", visit.pressed.__delitem__, slice(-1, None), disabled=not visit.pressed
        )
        controls.button("Start again", visit.pressed.clear, disabled=not visit.pressed)
with right:
    for name in ("prior", "learn", "guess", "slip", *["forget"] * (parameters.forget > 0)):
        controls.bound(
            st.slider,
            name.capitalize(),
            f"walk_{name}",
            getattr(parameters, name),
            lambda value, name=name: set_parameter(**{name: value}),  # type: ignore[misc]
            min_value=0.0,
            max_value=1.0,
            help=TERMS[name.capitalize()],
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
        "This setting is degenerate: guess and slip add up to 1 or more, so a student who knows "
        "the skill does no better than one who does not, and a wrong answer no longer counts "
        "against them.",
        kind="notice",
    )
show.table(tables.walk(steps))
show.title("Why mastery can rise after a mistake")
show.text(
    "Each answer does two things. It is evidence: a mistake makes it less likely that the student "
    "knew the skill. It is also practice: they may have learned from it. When mastery is low there "
    "is little to lose and much to learn, so it can rise. Try a prior of 0.05 and a learn of 0.30."
)
show.quiet(
    "Time never changes mastery. It changes the FRT and combined predictions, whose table and "
    f"formula come from {'the model in use' if timed is own else 'the simulated demo'}: "
    f"combined = {timed.timing.formula}."
)
