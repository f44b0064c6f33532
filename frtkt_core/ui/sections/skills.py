"""The Skills page's views of the learning curves, of one skill, and of another skill model."""

import streamlit as st

from frtkt_core.bkt.diagnostics import FLAGS
from frtkt_core.charts import content as content_charts
from frtkt_core.charts import skills as charts
from frtkt_core.content import Health, SkillModels, compare_skill_models
from frtkt_core.content.learning_curves import CURVES, time_curve
from frtkt_core.errors import require
from frtkt_core.log.attributes import other_columns
from frtkt_core.progress import Progress
from frtkt_core.report import content_tables, tables
from frtkt_core.study import summaries
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

CURVES_AT_ONCE, SKILLS_COMPARED = 40, 15
NO_MATCH = "No skill matches. Shorten the search, or clear the filter."


def open_skill(visit: Visit, skill: str) -> None:
    """Show this skill under One skill."""
    visit.chosen["skill"], visit.view.open_tabs["skills"] = skill, "One skill"


def curves(visit: Visit, health: Health, skills: list[str]) -> None:
    """The Learning curves tab: a small curve for each of the skills."""
    require(skills, NO_MATCH)
    kinds = health.curves.skills["curve"].to_dict()
    ordered = sorted(skills, key=lambda skill: list(CURVES).index(kinds[skill]))
    shown = controls.page_of("Skills", ordered, CURVES_AT_ONCE)
    show.quiet(
        "Each is the share wrong, from 0 to 100%, at each answer that ten students gave. Click one "
        "to open it. The categories are DataShop's."
    )
    figure = content_charts.curves(health.curves, shown)
    controls.clickable(figure, "curves", lambda point: open_skill(visit, point["customdata"]))
    show.pairs((kind.capitalize(), about) for kind, about in CURVES.items())


def one_skill(visit: Visit, health: Health, skills: list[str]) -> None:
    """The One skill tab: its curve, its times, and its parameters' intervals."""
    skill = controls.choice("Skill", skills[: show.MOST_ROWS], "skill")
    require(skill is not None, NO_MATCH)
    fit, own = health.fit, health.curves.skills.loc[skill]
    curve, times, intervals = visit.result(
        "skill",
        (fit, skill),
        lambda _: (
            summaries.skill_curve(fit, skill),
            time_curve(health.log, skill),
            fit.intervals(skill),
        ),
        "Resampling students",
    )
    show.title(skill)
    in_order = " Its problems come in one order, so learning cannot be told from their difficulty."
    show.text(
        f"{own['curve'].capitalize()}. {CURVES[own['curve']]}{in_order * bool(own['in_order'])}"
    )
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.chart(charts.learning_curve(curve), "learning")
    with right:
        if len(times) > 1:
            show.chart(content_charts.times(times), "times")
    show.table(tables.intervals(intervals))
    for flag in filter(None, health.skills.set_index("skill")["flags"][skill].split(", ")):
        show.quiet(f"A doubt about the estimate, {flag}: {FLAGS[flag]}")
    parts = health.log.joint_skills.get(skill, (skill,))
    visit.chosen["skill to edit"] = parts[0]
    show.tab_link("Edit its parameters", "Edit a skill", "tune")


def another_model(visit: Visit) -> None:
    """The tab that tests whether skills from another column predict better."""
    log, files, settings = visit.data.log, visit.data.files, visit.settings
    at_hand = ["problem"] * log.has("problem") + other_columns(log)
    unused = sorted(log.audit.unused_columns, key=lambda name: not name.startswith("KC"))
    column = controls.choice(
        "Take the skills from",
        list(dict.fromkeys([*at_hand, *unused])),
        "skill model",
        None,
        placeholder="A column, a KC model or a side table's column",
        width=420,
    )
    if column is None:
        show.quiet(
            "KT is fitted again with those skills, and tested on the same answers in the same "
            "folds."
        )
        show.tab_link("Join a side table", "Your sheet")
        return
    study = visit.study

    def compared(tell: Progress) -> SkillModels:
        with_it = files.answered({"keep": (column,)})
        own = study if column in at_hand else with_it.read(tell).study
        return compare_skill_models(own, column, settings, tell)

    result = visit.result("skill models", (settings, column), compared, "Fitting the other skills")
    show.title(result.headline)
    show.text(result.detail)
    with st.container(horizontal=True):
        if adopted := files.with_skills_from(column, log):
            what = "Took the skills from another column"
            controls.button("Use these skills", visit.read_again, adopted, what, type="primary")
        show.download("Every skill", "skill-models.csv", result.by_skill)
    show.table(
        visit.result(
            "by skill",
            result,
            lambda _: content_tables.skill_models(result, SKILLS_COMPARED),
            "Grouping",
        )
    )
