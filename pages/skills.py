"""Which skills and problems need mending, and what are each skill's parameters?"""

from contextlib import suppress
from functools import partial

import streamlit as st

from frtkt_core.bkt.diagnostics import FLAGS, trust_sentence
from frtkt_core.charts import skills as charts
from frtkt_core.content import check_skills
from frtkt_core.content.learning_curves import CURVES
from frtkt_core.errors import InputError
from frtkt_core.report import content_tables
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import problems, skills
from frtkt_core.ui.visit import current

visit = current()
study, settings = visit.study, visit.settings
health = visit.result(
    "health",
    settings,
    lambda _: check_skills(study, settings).with_details(),
    "Checking the skills",
)
table, error = health.skills, ""
with suppress(InputError):  # one student is enough for this page, but not for a comparison
    error = f" Held out, KT has an RMSE of {visit.comparison().models['kt'].rmse:.4f}."

visit.set_caveat(settings, visit.judged(settings, "cuts", "scale", "previous").after_looking)
show.finding("Skills: which skills and problems need mending?", health.headline)
show.table(content_tables.findings(health))
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    search = controls.search("Search skills", "search")
    kinds = [kind for kind in CURVES if (table["curve"] == kind).any()]
    doubts = [flag for flag in FLAGS if table["flags"].str.contains(flag).any()]
    only = controls.choice(
        "Only",
        [*kinds, *doubts],
        "flag",
        None,
        placeholder="Any curve or doubt",
        width=210,
        label_visibility="collapsed",
    )
    about = "A known skill can be lost. It holds on every page."
    controls.setting(st.toggle, "With forgetting", "study.bkt.forget", help=about)
    show.download("Parameters", "skills.csv", lambda: table)
found = table[table["skill"].str.contains(search, case=False, regex=False)]
if only:
    found = found[(found["curve"] == only) | found["flags"].str.contains(only)]
found = found.sort_values("answers", ascending=False)
names, opened = found["skill"].tolist(), visit.chosen.get("skill")

left, right = st.columns([7, 3])
with left:
    rows = found[["skill", *health.fit.names, "students", "curve", "stuck", "flags"]]
    controls.open_row(
        rows.rename(columns={"flags": "doubts"}),
        f"skills {visit.data.files.number}",
        names.index(opened) if opened in names[: show.MOST_ROWS] else None,
        lambda row: skills.open_skill(visit, names[row]),
        282,
    )
with right:
    show.chart(charts.guess_and_slip(found if len(found) else table), "map")
show.quiet(
    f"{trust_sentence(table)}{error} Prior: known at the start. Learn: learned at each answer. "
    "Guess: right without knowing. Slip: wrong despite knowing.",
    "The findings and curves go by the marks. The parameters need each answer right or wrong, "
    "and count part marks as wrong." * study.log.has("points"),
)
controls.tabs(
    "skills",
    {
        "Learning curves": partial(skills.curves, visit, health, names),
        "One skill": partial(skills.one_skill, visit, health, names),
        "Problems": partial(problems.section, visit, health, names),
        "Another skill model": partial(skills.another_model, visit),
    },
)
