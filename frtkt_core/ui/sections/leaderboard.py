"""More models than the paper's, run on request."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from frtkt_core.charts import models as charts
from frtkt_core.charts.ratings import parts
from frtkt_core.evidence import DEFAULT_CUTS, TABLES
from frtkt_core.models.fitting.bases import BASES
from frtkt_core.models.fitting.registry import ALWAYS, COMBINABLE, ModelSpec, model_label
from frtkt_core.models.settings import Settings
from frtkt_core.report import tables
from frtkt_core.study import Comparison
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

_PAIRS = [ModelSpec(base, table).name for base in COMBINABLE for table in TABLES]
_ABOUT = [f"**{each.label}**: {each.about}" for each in BASES.values()]
_ABOUT += [f"**{each.label}**: {each.about}" for each in TABLES.values()]
_CHOICES = [name for name in (*BASES, *TABLES, *_PAIRS) if name not in ALWAYS]


def _slow_work(settings: Settings) -> set[object]:
    """A slow base is fitted once for all cuts, but more often if a table goes on top of it."""
    fit = replace(
        settings, cuts=DEFAULT_CUTS, previous="any", models=(), by=(), after_looking=False
    )
    recipes = map(ModelSpec.named, settings.models)
    return {(fit, each.base, bool(each.table or each.control)) for each in recipes if each.slow}


def extended(visit: Visit) -> Comparison:
    """The comparison with every model chosen, less the slow ones that were not asked to run."""
    study, chosen = visit.study, visit.setup.study
    ready = [
        name
        for name in chosen.models
        if _slow_work(replace(chosen, models=(name,))) <= visit.requested
    ]
    settings = visit.judged(replace(chosen, models=tuple(ready)))
    return visit.result(
        "more",
        settings,
        lambda tell: study.compare(settings, tell).with_details(),
        "Fitting more models",
    )


def everything(visit: Visit) -> Comparison:
    """The comparison with every chosen model, slow ones too, as a download must hold them all."""
    visit.requested |= _slow_work(visit.setup.study)
    return extended(visit)


def section(visit: Visit, usual: Comparison) -> None:
    """The More models tab. `usual` is the comparison without further models."""
    _choose(visit)
    asked = extended(visit)
    for name, why in asked.unavailable.items():
        if name not in ALWAYS:
            show.text(f"{model_label(name)} cannot run. {why}", kind="notice")
    if set(asked.unavailable) - set(ALWAYS):
        show.columns_link()
    comparison = visit.result("more, rated", asked, asked.with_ratings, "Fitting the ratings")
    left, right = st.columns([3, 2])
    with left:
        show.table(tables.leaderboard(comparison).drop(columns="Student RMSE"))
    with right:
        show.chart(charts.leaderboard(comparison), "leaderboard")
    show.title("Each model against its control")
    show.quiet("A control is the same model with time taken out. A base is tested against KT.")
    show.table(tables.all_tests(asked))
    _any_two(comparison)
    show.title("RMSE by skill")
    labels = {name: model_label(name) for name in comparison.models}
    show.grid(comparison.by_skill().rename(columns=labels), 280, "%.4f")
    show.title("Calibration")
    show.quiet("A model on the dotted line is right as often as it says.")
    show.chart(charts.calibration(usual), "calibration")
    _one_prediction(visit, comparison)


def _choose(visit: Visit) -> None:
    chosen = visit.setup.study.models
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.bound(
            st.multiselect,
            "Add models",
            "models",
            list(chosen),
            lambda names: visit.set("study.models", names),
            options=list(dict.fromkeys([*_CHOICES, *chosen])),
            format_func=model_label,
            placeholder="Choose models to compare",
            select_all=False,
            help="\n\n".join(_ABOUT),
        )
        waiting = _slow_work(visit.setup.study) - visit.requested
        controls.button(
            "Run the slow models",
            visit.requested.update,
            waiting,
            type="primary",
            disabled=not waiting,
        )
    if waiting:
        show.quiet(
            "Logistic and boosted models take seconds to minutes. You can use other pages "
            "meanwhile."
        )


def _any_two(comparison: Comparison) -> None:
    show.title("Any two models")
    names = comparison.leaderboard["model"].tolist()
    with st.container(horizontal=True):
        first = controls.choice("Model", names, "first_model", format_func=model_label)
        others = [name for name in names if name != first]
        second = controls.choice("Against", others, "second_model", format_func=model_label)
    show.table(tables.tests([comparison.test(first, second).to_dict()]))
    show.quiet("These are not adjusted for the other pairs that you may have looked at.")


def _one_prediction(visit: Visit, comparison: Comparison) -> None:
    """One of the ratings' predictions in its parts. The comparison must include them."""
    name = "ratings_time" if "ratings_time" in comparison.models else "ratings"
    show.title("What one of the ratings' predictions is made of")
    with st.container(horizontal=True):
        students = sorted(comparison.log.students.tolist(), key=visit.name)
        student = controls.student_choice(students, "explained")
        rows = visit.result(
            "explained",
            (comparison, student),
            lambda _: comparison.explain(name, student),
            "Opening",
        )
        key = f"answer {visit.data.files.number} {visit.aliases.name(student)} of {len(rows)}"
        number = st.number_input(f"Answer (1 to {len(rows):,})", 1, len(rows), len(rows), key=key)
    answer = rows.iloc[number - 1]
    about = f"“{answer['skill']}”"
    if pd.notna(answer["problem"]):
        about += f" (problem {answer['problem']})"
    show.text(
        f"Answer {number:,} by {visit.name(student)}, on {about}: the chance of being right was "
        f"put at {answer['predicted']:.0%}. It was {'right' if answer['correct'] else 'wrong'}."
    )
    show.chart(parts(answer), "parts")
    show.quiet(
        "The parts add up, and a sum of 0 is an even chance. Ability is from all of the student's "
        "answers, form from the last few, and the next two from this skill and this very problem. "
        "Spacing is how many answers ago they last met those, and time away how many hours. The "
        "model was not fitted to this answer."
    )
