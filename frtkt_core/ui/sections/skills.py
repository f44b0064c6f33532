"""The Skills page's findings and parameters, its learning curves, and another skill model."""

from contextlib import suppress

import streamlit as st

from frtkt_core.bkt.diagnostics import FLAGS, trust_sentence
from frtkt_core.charts import content as content_charts
from frtkt_core.charts import skills as charts
from frtkt_core.content import Health, SkillModels, compare_skill_models
from frtkt_core.content.learning_curves import CURVES, time_curve
from frtkt_core.errors import InputError, counted
from frtkt_core.log.attributes import other_columns
from frtkt_core.progress import Progress
from frtkt_core.report import content_tables, tables
from frtkt_core.study import summaries
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

CURVES_AT_ONCE, SKILLS_COMPARED = 40, 15


def open_it(visit: Visit, skill: str | None, problem: str | None = None) -> None:
    """Go to a problem, or with none, to a skill's curve."""
    visit.chosen.update(
        {"open problem": problem, "problems search": ""} if problem else {"skill": skill}
    )
    visit.view.open_tabs["skills"] = "Problems" if problem else "Learning curves"


def overview(visit: Visit, health: Health) -> None:
    """The findings, each with a way to its skill or problem, and then every skill's parameters."""
    with st.container(gap=None, key="findings"):
        rows = content_tables.findings(health).to_numpy()
        for at, (each, (what, _, why)) in enumerate(zip(health.findings, rows, strict=True)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                look = {"key": f"finding {at}", "type": "tertiary", "icon": ":material/search:"}
                controls.button("Open", open_it, visit, each.skill, each.problem, **look)
                show.text(f"{what}: {why}")
    table, faults = health.skills, health.faults
    with st.container(horizontal=True, vertical_alignment="center"):
        search = controls.search("Search skills", "search")
        kinds = [kind for kind in CURVES if (table["curve"] == kind).any()]
        doubts = [flag for flag in FLAGS if table["flags"].str.contains(flag).any()]
        look = {"placeholder": "Any curve or doubt", "label_visibility": "collapsed"}
        only = controls.choice("Only", [*kinds, *doubts], "flag", None, width=190, **look)
        about = "A known skill can be lost. It holds on every page."
        controls.setting(st.toggle, "With forgetting", "study.bkt.forget", help=about)
        show.download("Parameters", "skills.csv", lambda: table)
    found = table[table["skill"].str.contains(search, case=False, regex=False)]
    if only:
        found = found[(found["curve"] == only) | found["flags"].str.contains(only)]
    found = found.sort_values("answers", ascending=False).rename(columns={"flags": "doubts"})
    rows = found[["skill", *health.fit.names, "students", "curve", "stuck", "doubts"]]
    controls.open_row(
        rows, "skills", None, lambda at: open_it(visit, rows["skill"].iloc[at]), height=282
    )
    error = ""
    with suppress(InputError):  # one student is enough for this page, but not for a comparison
        error = f" Held out, KT has an RMSE of {visit.comparison().models['kt'].rmse:.4f}."
    show.quiet(
        "Prior: known at the start. Learn: learned at each answer. Guess: right without knowing. "
        f"Slip: wrong despite knowing. {trust_sentence(table)}{error}",
        "The findings and curves go by the marks. The parameters need each answer right or wrong, "
        "and count part marks as wrong." * health.log.has("points"),
    )
    left, right = st.columns([3, 2], gap="large")
    with left:
        if len(faults) > len(health.findings):
            show.title(f"All {len(faults):,} findings")
            places = faults[["skill", "problem"]].fillna("").to_numpy()
            controls.open_row(
                faults, "faults", None, lambda at: open_it(visit, *places[at]), height=250
            )
    with right:
        show.chart(charts.guess_and_slip(table), "map")


def curves(visit: Visit, health: Health) -> None:
    """A small curve for each skill that has one, or else the skill that is open."""
    table = health.skills.sort_values("answers", ascending=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names, look = table["skill"].tolist()[: show.MOST_ROWS], {"placeholder": "Every skill"}
        if skill := controls.choice("Skill", names, "skill", None, width=420, **look):
            controls.button("Back to every skill", open_it, visit, None)
    if skill:
        _one_skill(visit, health, skill)
        return
    drawn = [name for kind in list(CURVES)[:-1] for name in table["skill"][table["curve"] == kind]]
    show.quiet(
        "Each is the share right, from 0 to 100%, at each answer that ten students gave. Click one "
        "to open it. The categories are DataShop's." * bool(drawn),
        f"{counted(len(table) - len(drawn), 'skill')} with too few answers for a curve can be "
        "chosen above." * (len(drawn) < len(table)),
    )
    if drawn:
        shown = controls.page_of("Skills", drawn, CURVES_AT_ONCE)
        figure = content_charts.curves(health.curves, shown)
        controls.clickable(figure, "curves", lambda point: open_it(visit, point["customdata"]))
        show.pairs((kind.capitalize(), about) for kind, about in list(CURVES.items())[:-1])
    _another_model(visit)


def _one_skill(visit: Visit, health: Health, skill: str) -> None:
    """Its curve, its times, and its parameters' intervals."""
    fit, own = health.fit, health.curves.skills.loc[skill]
    curve, times, intervals = visit.result(
        "skill",
        (fit, skill),
        lambda _: (
            summaries.skill_curve(fit, skill),
            time_curve(fit.forest.log, skill),
            fit.intervals(skill),
        ),
        "Resampling students",
    )
    show.title(skill)
    in_order = " Its problems come in one order, so learning cannot be told from their difficulty."
    in_order *= bool(own["flat"] and own["curve"] in ("good", "still high"))
    show.text(f"{own['curve'].capitalize()}. {CURVES[own['curve']]}{in_order}")
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.chart(charts.learning_curve(curve), "learning")
    with right:
        if len(times) > 1:
            show.chart(content_charts.times(times), "times")
    show.table(tables.intervals(intervals))
    for flag in filter(None, health.skills.set_index("skill")["flags"][skill].split(", ")):
        show.quiet(f"A doubt about the estimate, {flag}: {FLAGS[flag]}")
    visit.chosen["skill to edit"] = skill
    show.tab_link("Edit its parameters", "Edit a skill", "tune")


def _another_model(visit: Visit) -> None:
    show.title("Would other skills predict better?")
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
    table = visit.result(
        "by skill",
        result,
        lambda _: content_tables.skill_models(result, SKILLS_COMPARED),
        "Grouping",
    )
    show.table(table)
