"""Who has mastered what, who is stuck, and who is rushing?"""

from dataclasses import replace

import streamlit as st

from frtkt_core.charts import classes as charts
from frtkt_core.classroom import Classroom, action_lists
from frtkt_core.report import tables
from frtkt_core.report.coverage import coverage
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import current

STUDENTS_AT_ONCE, SKILLS_AT_ONCE, LIST_ROWS = 36, 12, 6

visit = current()
log, model, thresholds = visit.data.log, visit.model(), visit.setup.classroom
everyone = visit.result(
    "everyone", model, lambda _: Classroom.of(log, model), "Tracing each student"
)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    first = everyone.classes[:1] if visit.data.is_demo else []
    classes = (
        controls.filter_by("Class", everyone.classes, first, "All classes")
        if everyone.classes
        else []
    )
    skills = controls.filter_by("Skill", log.skills.tolist(), [], "All skills")
    with st.popover("Thresholds"):
        for name in ("mastered", "nearly"):
            controls.setting(
                st.slider,
                f"{name.capitalize()} from",
                f"classroom.{name}",
                min_value=0.0,
                max_value=1.0,
                format="percent",
            )
room = visit.result(
    "room",
    (everyone, thresholds, *classes, None, *skills),
    lambda _: replace(everyone, settings=thresholds).only(classes, skills).with_details(),
    "Working out mastery",
)
with top:
    show.finding("Class: who has mastered what, and who needs you next?", *room.sentences)
    if visit.loaded_model:
        show.quiet(f"From {visit.loaded_model[0]}. {coverage(model, log)}")
if not room.students:
    st.stop()


def at_a_glance() -> None:
    with st.container(horizontal=True):
        orders = ["Most help first", "By name"]
        order = controls.choice("Order", orders, "order", width=170, label_visibility="collapsed")
        ordered = sorted(room.students, key=visit.name) if order == "By name" else room.students
        students = controls.page_of("Students", ordered, STUDENTS_AT_ONCE)
        shown = controls.page_of("Skills", room.started_by(students), SKILLS_AT_ONCE)
    names = [visit.name(each) for each in students]
    show.chart(charts.mastery_map(room.grid(students, shown), names), "mastery")
    show.quiet(
        f"Mastered: at least {thresholds.mastered:.0%} likely to know the skill now. Nearly: "
        f"{thresholds.nearly:.0%}. A question mark: this rests on only one or two answers."
    )
    with st.container(horizontal=True):
        show.download("Mastery", "mastery.csv", lambda: room.mastery)
        show.download("Every answer", "answers.csv", lambda: room.answers)


def next_steps() -> None:
    lists = visit.result("lists", room, lambda _: action_lists(room), "Making the lists")
    for place, each in zip([*st.columns(2), *st.columns(2)], lists, strict=True):
        with place.container(border=True, height="stretch"):
            show.title(
                f"{each.title}: {len(each.rows):,}" if len(each.rows) else f"{each.title}: none"
            )
            show.quiet(each.rule)
            show.table(tables.action_list(visit.named(each.rows).head(LIST_ROWS)), one_line=True)
            if len(each.rows) > LIST_ROWS:
                show.download("The whole list", f"{each.title}.csv", each.rows.copy, key=each.title)


def by_skill() -> None:
    shown = controls.page_of("Skills", room.skills, SKILLS_AT_ONCE)
    show.chart(charts.bands_by_skill(room.by_skill().loc[shown]), "bands")


def one_student() -> None:
    left, right = st.columns(2)
    with left:
        student = controls.student_choice(room.students, "student")
    history = room.history(student)
    with right:
        skill = controls.choice("On the skill", room.started_by([student]), "student_skill")
    own = history[history["skill"] == skill].tail(show.MOST_ROWS)
    show.chart(charts.student_history(own, model.cuts, thresholds.mastered), "history")
    show.quiet(
        "A circle is a right answer and a cross a wrong one. The colour is how long it took."
    )
    show.grid(tables.history(history, model.cuts), 280, "%.2f")


show.tabs(
    "class_tabs",
    {
        "At a glance": at_a_glance,
        "What to do next": next_steps,
        "By skill": by_skill,
        "One student": one_student,
    },
)
