"""Figures of predicted test scores, and of how the prediction compares with the test itself."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.proficiency.against_test import Correlations
from frtkt_core.proficiency.models import ScoreModel

MOST_STUDENTS = 3000


def predicted_and_actual(model: ScoreModel, grades: Sequence[str] = ()) -> go.Figure:
    """Actual against predicted scores, with a dot for each of up to `MOST_STUDENTS` students."""
    pairs = pd.DataFrame({"predicted": model.predicted, "actual": model.actual}).dropna()
    # In any order that follows from the students', a class list would say whose each score is.
    pairs = pairs.sort_values(["predicted", "actual"])
    pairs = pairs.sample(min(len(pairs), MOST_STUDENTS), random_state=0)
    dots = go.Scatter(
        x=pairs["predicted"].tolist(),
        y=pairs["actual"].tolist(),
        mode="markers",
        marker={"color": style.GREEN, "opacity": 0.6, "size": 7},
        hovertemplate="Predicted %{x:.1f}, scored %{y}<extra></extra>",
        showlegend=False,
    )
    line = style.diagonal(pairs.min(axis=None), pairs.max(axis=None))
    ticks = {"tickvals": [*range(1, len(grades) + 1)], "ticktext": [*map(style.label, grades)]}
    x: dict[str, object] = {"title": "Predicted from the log"}
    y: dict[str, object] = {"title": f"Actual {'grade' if grades else 'score'}"}
    if grades:
        x, y, dots.hovertemplate, dots.hoverinfo = x | ticks, y | ticks, None, "skip"
    return style.figure([line, dots], x, y, 290)


def triangle(result: Correlations, third: str) -> go.Figure:
    """A triangle of the correlations among the prediction, the test and the score named `third`."""
    edges = go.Scatter(x=[0, 0, 2, 0], y=[1, -1, 0, 1], mode="lines", line_color=style.GREY)
    corners = go.Scatter(
        x=[0, 0, 2],
        y=[1, -1, 0],
        mode="markers+text",
        marker={"size": 20, "color": [style.GREEN, style.BLUE, style.ORANGE]},
        text=["Tutor's prediction", "Test", style.label(third)],
        textposition=["top center", "bottom center", "middle right"],
    )
    values = go.Scatter(
        x=[1, 1, -0.05],
        y=[0.6, -0.6, 0],
        mode="text",
        text=[f"r = {r:.3f}" for r in (result.r_model, result.r_test, result.r_between)],
        textposition=["top right", "bottom right", "middle left"],
    )
    x, y = ({"visible": False, "range": span} for span in ([-0.8, 3], [-1.5, 1.5]))
    return style.figure(
        [edges, corners, values], x, y, 240, showlegend=False, hovermode=False, font_size=14
    )


def differences(results: Mapping[str, Correlations]) -> go.Figure:
    """Each model's correlation with a third score minus the test's, with its interval.

    `results` are keyed by the models' labels. To the right of the dashed line, which is the margin,
    a model is as good as the test.
    """
    rows = [(each.difference, *each.interval) for each in results.values()]
    table = pd.DataFrame(rows, columns=["gain", "low", "high"])
    marker = {"size": 13, "color": style.GREEN}
    dots = style.gain_dots(table, marker=marker, hovertemplate="%{x:+.3f}<extra></extra>")
    margin = next(iter(results.values())).margin
    reach = 1.2 * max(table.abs().max(axis=None), margin)
    x = {"title": "Its r minus the test's, with 95% interval", "range": [-reach, reach]}
    shapes = [style.rule("x", 0, "solid"), style.rule("x", -margin, "dash")]
    return style.figure([dots], x, style.rows_axis(results), 240, shapes=shapes)


def by_month(table: pd.DataFrame) -> go.Figure:
    """The error in predicted scores as each month's answers are added, beside the mean's error."""
    look = {"mode": "lines+markers", "hovertemplate": "%{y:.2f} points"}
    ours, mean = table["mad"].tolist(), table["mad_mean"].tolist()
    lines = [
        go.Scatter(y=ours, name="From the log", line_color=style.GREEN, **look),
        go.Scatter(y=mean, name="Guessing the mean", line_color=style.GREY, **look),
    ]
    x = {**style.named_axis(table["month"]), "title": "Answers up to the end of"}
    return style.figure(lines, x, {"title": "Points off, on average", "rangemode": "tozero"})
