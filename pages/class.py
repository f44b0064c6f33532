"""Who needs help, with what, and how far can that be trusted?"""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import streamlit as st

from frtkt_core.classroom import ClassModel, Classroom, TrackRecord, days, wording
from frtkt_core.classroom.room import classes_sit_apart
from frtkt_core.report.class_sheet import sheet_html
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import classroom
from frtkt_core.ui.visit import Visit, current

visit = current()
log, thresholds = visit.data.log, visit.setup.classroom
span, apart = visit.result(
    "span", None, lambda _: (days.span_of(log), classes_sit_apart(log)), "Reading the dates"
)
top, choices = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with choices:
    names = log.answers["class"].cat.categories.tolist() if log.has("class") else []
    first = names[:1] if visit.work.is_demo else []
    if apart:
        classes = [controls.choice("Class", names, "class", width=160)]
    else:
        classes = controls.filter_by("Class", names, first, "All classes") if names else []
    skill_place, as_of, since = st.container(), None, None
    if span:
        last_day = days.in_words(span[1])
        about = f"The class as it stood on that day. Empty is the log's last, {last_day}."
        latest = max(span[1], date.today()) + timedelta(days=366)
        as_of = controls.day("As of", "as of", span[0], latest, help=about, width=150)
        about = (
            "Progress sets the answers from that day against all those before. Empty is the latest "
            "sitting against the one before."
        )
        last = min(as_of or span[1], span[1])
        since = controls.day("Progress since", "since", span[0], last, help=about, width=150)
    with controls.popover("Thresholds"):
        about = "The chance of a right answer or, in a mark book, the share of the marks."
        for label, name in (("Mastered, from", "mastered"), ("Needs help, under", "help")):
            path = f"classroom.{name}_chance"
            controls.setting(st.slider, label, path, help=about, **controls.PERCENT)

study, settings, saved = visit.study, visit.settings, visit.work.model
model = saved.model if saved else None
class_model = visit.result(
    "class model",
    (settings, model, as_of),
    lambda tell: ClassModel.of(study, settings, model, as_of, tell),
    "Fitting the model",
)
notes = [f"Saved model: {saved.file.name}. {class_model.note}"] if saved else []
everyone = visit.result(
    "everyone",
    (class_model, since),
    lambda _: Classroom.of(log, class_model.model, as_of=as_of, since=since),
    "Tracing each student",
)
with skill_place:
    every_skill = everyone.standings["skill"].cat.categories.tolist()
    skills = controls.filter_by("Skill", every_skill, [], "All skills")


def rooms_of(hide_names: bool) -> classroom.Rooms:
    """The chosen classes and skills, banded by the thresholds in force."""
    real = replace(everyone, settings=thresholds).only(classes, skills)
    if any(picked) and (pair := real.pair_from(*picked)):
        real = real.between(*pair)
    shown = real.renamed(visit.aliases.name) if hide_names else real
    return classroom.Rooms(real.with_details(), shown.with_details(), everyone.only((), skills))


def track_record() -> TrackRecord:
    """How often the bands turned out right on this log."""
    return visit.result("record", class_model, class_model.track_record, "Checking the bands")


def next_steps(visit: Visit, rooms: classroom.Rooms) -> None:
    """What there is to print, and then the lists."""
    title = ", ".join(classes) or visit.name_of(log)
    sheet = partial(sheet_html, rooms.shown, track_record(), title, notes, log.simulated)
    classroom.downloads(visit, rooms, sheet)
    classroom.next_steps(visit, rooms)


hidden, picked = visit.hide_names, [visit.chosen.get(key) for key in classroom.PICKS]
rooms = visit.result(
    "room",
    (everyone, thresholds, hidden, *picked, *classes, None, *skills),
    lambda _: rooms_of(hidden),
    "Working out the bands",
)
with top:
    finding = visit.result(
        "finding", rooms, lambda _: wording.finding(rooms.shown), "Making the lists"
    )
    whose = f" {classes[0]}" if apart else ""
    show.finding(f"Class{whose}: who needs help, and with what?", *finding)
    trust = st.container()
    if notes:
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(*notes, kind="quiet" if class_model.saved else "notice")
            controls.button("Stop using the saved model", visit.use_model, None)
if rooms.real.students:
    sections = {
        "At a glance": classroom.at_a_glance,
        "What to do next": next_steps,
        "Progress": classroom.changes,
        "One student": classroom.one_student,
    }
    controls.tabs("class", sections, visit, rooms)
    with trust:  # last, so that the class is drawn without waiting for it
        show.quiet(wording.track_record(track_record(), thresholds))
