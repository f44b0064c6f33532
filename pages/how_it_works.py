"""What does knowledge tracing do when a student answers?"""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from frtkt_core.bkt import Parameters
from frtkt_core.charts import classes as charts
from frtkt_core.classroom.made_up_student import (
    A_WEEK,
    MADE_UP_FORGETTING,
    SPEEDS,
    STORIES,
    Step,
    TimeEffects,
    explanation,
    step_name,
    walk,
)
from frtkt_core.errors import InputError
from frtkt_core.models.kt import Kt
from frtkt_core.models.settings import Settings
from frtkt_core.study import Study
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import current
from frtkt_core.workspace.files import demo

visit = current()
view = visit.view
study, settings, saved = visit.study, visit.settings, visit.work.model
try:
    own = visit.result("lessons", settings, lambda _: TimeEffects.of(study, settings), "Fitting")
    if saved:
        skills = saved.model.skills
    else:
        skills = visit.result(
            "walk skills",
            settings,
            lambda _: Kt.of(study.bkt(settings)).by_skill,
            "Fitting the skills",
        )
except InputError:  # the settings leave nothing to fit, and this page needs no log
    own, skills = TimeEffects(None, None), {}
timing, cuts = own.timing, settings.cuts
if timing is None:
    of_demo = visit.result(
        "demo", None, lambda _: TimeEffects.of(Study(demo().log), Settings()), "Fitting the demo"
    )
    timing, cuts = of_demo.timing, Settings().cuts
assert timing
parameters = view.parameters
steps = walk(parameters, view.pressed, timing, cuts, own.time_away or MADE_UP_FORGETTING)
show.finding(
    "How it works: what happens when a made-up student answers?",
    *explanation(steps, parameters),
    simulated=own.timing is None,
)
LABELS = {
    "prior": "Knows it at the start (prior)",
    "learn": "Learns it at each try (learn)",
    "guess": "Right without knowing (guess)",
    "slip": "Wrong despite knowing (slip)",
    **({"forget": "Loses it at each try (forget)"} if parameters.forget else {}),
}


def set_parameter(name: str, value: float) -> None:
    """Change the made-up skill."""
    view.parameters = replace(view.parameters, **{name: value})


def tell(story: str) -> None:
    """Go to the start of a story."""
    view.story, view.pressed = story, []


def step_on() -> None:
    """Take the story's next step, or its first if the student has left it."""
    story, taken = STORIES[view.story], len(view.pressed)
    view.pressed = story[: taken + 1 if view.pressed == story[:taken] else 1]


def press(step: Step) -> None:
    """Take a step of the user's own."""
    view.pressed.append(step)


with st.container(horizontal=True, vertical_alignment="center"):
    look: dict[str, Any] = {"options": list(STORIES), "label_visibility": "collapsed"}
    controls.bound(st.segmented_control, "Story", "story", view.story, tell, required=True, **look)
    ended = view.pressed == STORIES[view.story]
    controls.button("Next step", step_on, type="primary", disabled=ended)
    look = {"disabled": not view.pressed, "type": "tertiary"}
    controls.button("Back", lambda: view.pressed.__delitem__(slice(-1, None)), **look)
    controls.button("Start again", lambda: tell(view.story), **look)
show.chart(charts.walk(steps), "walk")
left, right = st.columns([5, 2], gap="large")
with left:
    show.title("Or answer for the student")
    for correct in (1, 0):
        with st.container(horizontal=True, gap="xsmall"):
            for speed in SPEEDS:
                controls.button(step_name((correct, speed)), press, (correct, speed))
    controls.button(A_WEEK, press, None, disabled=not view.pressed)
    show.title("What the two models do")
    show.text(
        "Knowledge tracing (KT) goes by results. Each answer is evidence of whether the student "
        "knew the skill, and also practice that they may have learned from.",
        "First response time (FRT) goes by how long the last answer took, beside other students' "
        "times on that problem. It changes the forecast for the next answer, and never what they "
        "are thought to know.",
    )
    if visit.data.log.audit.has_mark_book:
        show.text("Your mark books need neither: on the Class page, their bands go by the marks.")
    source = "this log" if own.timing else "the simulated demo, as this log has too few times"
    week = "comes from this log" if own.time_away else "is made up, as this log cannot say"
    show.quiet(f"What each speed foretells comes from {source}. What a week does {week}.")
with right:
    show.title("The made-up skill")
    for name, label in LABELS.items():
        value, keep = getattr(parameters, name), partial(set_parameter, name)
        controls.bound(st.slider, label, f"walk_{name}", value, keep, **controls.PERCENT)
    loaded = next((name for name, each in skills.items() if each == parameters), None)
    controls.bound(
        st.selectbox,
        "Or load a fitted skill",
        "walk_skill",
        loaded,
        lambda name: setattr(view, "parameters", skills.get(name, Parameters())),
        options=list(skills),
        index=None,
    )

if parameters.degenerate:
    show.text(
        "These settings make no sense (they are “degenerate”): guess and slip add up to 100% or "
        "more, so a student who knows the skill does no better than one who does not.",
        kind="notice",
    )
