"""What one of the ratings' predictions is made of."""

import pandas as pd
import streamlit as st

from frtkt_core.charts import ratings as charts
from frtkt_core.study import Comparison
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit


def section(visit: Visit, comparison: Comparison) -> None:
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
    show.chart(charts.parts(answer), "parts")
    show.quiet(
        "The parts add up, and a sum of 0 is an even chance. Ability is from all of the student's "
        "answers, form from the last few, and the next two from this skill and this very problem. "
        "Spacing is how many answers ago they last met those, and time away how many hours. The "
        "model was not fitted to this answer."
    )
