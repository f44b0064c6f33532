"""What are each skill's prior, learn, guess and slip, and can I trust them?"""

from dataclasses import replace

import streamlit as st

from frtkt_core.bkt import BktSettings
from frtkt_core.bkt.diagnostics import FLAGS, trust_sentence
from frtkt_core.charts import skills as charts
from frtkt_core.errors import require
from frtkt_core.report import tables
from frtkt_core.study import summaries
from frtkt_core.study.thresholds import threshold_costs
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import current

visit = current()
study, settings = visit.study, visit.settings
bkt = replace(settings.bkt, forget=settings.bkt.forget or st.session_state.get("forgetting", False))
fit = visit.result("fit", (settings, bkt), lambda _: study.bkt(settings, bkt), "Fitting the skills")
summary = visit.result("skills", fit, lambda _: fit.summary(), "Checking the skills")

visit.mark_results(settings, visit.judged(settings, "cuts", "scale", "previous").after_looking)
show.finding(
    "Skills: how is each skill learned, and can the numbers be trusted?",
    trust_sentence(summary),
    "Prior: known at the start. Learn: learned at each answer. Guess: right without knowing. "
    "Slip: wrong despite knowing.",
)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    search = st.text_input(
        "Search",
        placeholder="Search skills",
        label_visibility="collapsed",
        key="search",
        persist_state="session",
    )
    st.toggle(
        "With forgetting",
        key="forgetting",
        persist_state="session",
        help="Show the fit in which a known skill can be lost.",
    )
    show.download("Parameters", "skills.csv", lambda: summary)
found = summary[summary["skill"].str.contains(search.strip(), case=False, regex=False)]
found = found.sort_values("answers", ascending=False)

left, right = st.columns([7, 3])
with left:
    show.grid(found[["skill", *fit.names, "students", "flags"]], 330)
with right:
    show.chart(charts.guess_and_slip(found if len(found) else summary), "map")


def chosen_skill() -> str:
    skill = controls.choice("Skill", found["skill"].head(show.MOST_ROWS).tolist(), "skill")
    require(skill is not None, "No skill has that in its name. Shorten the search.")
    return str(skill)


def one_skill() -> None:
    skill = chosen_skill()
    curve, intervals = visit.result(
        "skill",
        (fit, skill),
        lambda _: (summaries.skill_curve(fit, skill), fit.intervals(skill)),
        "Resampling students",
    )
    left, right = st.columns([2, 3], gap="large")
    with left:
        show.table(tables.intervals(intervals))
        raised = found.set_index("skill")["flags"][skill]
        for flag in filter(None, raised.split(", ")):
            show.text(f"{flag.capitalize()}: {FLAGS[flag]}", kind="notice")
    with right:
        show.chart(charts.learning_curve(curve), "learning")


def its_problems() -> None:
    skill, by_problem = chosen_skill(), replace(bkt, guess_slip_by="problem")
    require(
        study.log.has("problem"),
        "This log names no problems. Choose their column on the Data page.",
    )
    own = visit.result(
        "by problem",
        (settings, bkt),
        lambda _: study.bkt(settings, by_problem),
        "Fitting each problem",
    )
    rows = summaries.problems_of(own, skill)
    show.title(f"The problems of “{skill}”, hardest first")
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.grid(rows, 330)
    with right:
        show.chart(charts.problems(rows, own.skill(skill)), "problems")
    show.quiet(
        "A high guess means that students get the problem right without the skill. A high slip "
        "means that they get it wrong with it, so check its wording and its answer. A problem with "
        "few answers stays near its skill's values."
    )


def threshold() -> None:
    marks, own = visit.setup.classroom, replace(settings, bkt=bkt)
    costs = visit.result(
        "thresholds",
        (own, marks),
        lambda tell: threshold_costs(study, own, [marks.nearly, marks.mastered], tell),
        "Tracing",
    )
    show.title("What it costs to stop practice at a threshold, over all skills")
    show.table(tables.threshold_costs(costs))
    show.quiet(
        "For students whom KT was not fitted to. Answers needed is the mean among those who reach "
        "it. Only students who went on have a next answer, and a tutor that stops at mastery keeps "
        "few of them."
    )


def fit_settings() -> None:
    controls.switch(
        "Fit", "study.bkt", {BktSettings(): "Default", BktSettings.paper(): "The paper's"}
    )
    numbers = {
        "max_guess": ("Highest guess", 0.01, "At 1 there is no bound."),
        "max_slip": ("Highest slip", 0.01, "At 1 there is no bound."),
        "shrinkage": ("Shrinkage", 5.0, "Pseudo-answers that pull each skill toward all skills."),
        "extra_starts": ("Extra starts", 1, "Random starting points. The best fit is kept."),
        "max_iterations": ("Most iterations", 100, "A skill that needs more is flagged."),
    }
    for place, (name, (label, step, about)) in zip(st.columns(5), numbers.items(), strict=True):
        with place:
            controls.setting(st.number_input, label, f"study.bkt.{name}", step=step, help=about)


show.tabs(
    "skill_tabs",
    {
        "One skill": one_skill,
        "Its problems": its_problems,
        "Mastery threshold": threshold,
        "Fit settings": fit_settings,
    },
)
