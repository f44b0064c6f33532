"""Figures of skills' parameters and learning curves."""

import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style

MOST_SKILLS = 2000


def guess_and_slip(summary: pd.DataFrame) -> go.Figure:
    """Slip against guess, with a dot for each of the most practised skills.

    Beyond the dotted line, where the two sum to more than 1, a skill is degenerate.
    """
    shown = summary.nlargest(MOST_SKILLS, "answers")
    flagged, traces = shown["flags"] != "", []
    for name, own, colour, symbol in (
        ("No doubt", shown[~flagged], style.BLUE, "circle"),
        ("In doubt", shown[flagged], style.VERMILION, "diamond"),
    ):
        sizes = 6 + 10 * (own["answers"] / shown["answers"].max()) ** 0.5
        traces.append(
            go.Scatter(
                x=own["guess"].tolist(),
                y=own["slip"].tolist(),
                name=name,
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": sizes.tolist(), "opacity": 0.75},
                text=[style.hover(skill) for skill in own["skill"]],
                customdata=own["flags"].tolist(),
                hovertemplate="%{text}<br>Guess %{x:.3f}, slip %{y:.3f}<br>"
                "%{customdata}<extra></extra>",
            )
        )
    reach = [-0.02, max(0.5, shown["guess"].max(), shown["slip"].max()) + 0.03]
    edge = {**style.rule("x", 0), "x1": 1, "y0": 1, "y1": 0, "yref": "y"}
    x, y = ({"title": title, "range": reach} for title in ("Guess", "Slip"))
    return style.figure(traces, x, y, 282, shapes=[edge], showlegend=True)


def learning_curve(curve: pd.DataFrame) -> go.Figure:
    """A skill's observed and predicted share right at each opportunity, over bars of students."""
    at = curve["opportunity"].tolist()
    counts = curve["students"].tolist()
    bars = go.Bar(x=at, y=counts, name="Students", marker_color=style.FAINT, yaxis="y2")
    dots = go.Scatter(
        x=at,
        y=curve["observed"].tolist(),
        error_y=style.whiskers(curve, "observed"),
        name="Observed",
        mode="markers",
        marker={"color": style.GREY, "size": 8},
    )
    lines = [
        go.Scatter(x=at, y=curve[column].tolist(), name=name, mode="lines", line=line)
        for column, name, line in (
            ("predicted", "Predicted by KT", {"color": style.BLUE, "width": 3}),
            ("fitted", "As fitted", {"color": style.GREY, "width": 2, "dash": "dot"}),
        )
        if column in curve
    ]
    students = {"title": "Students", "side": "right", "showgrid": False, "automargin": True}
    x, y = style.opportunity_axis(len(at) < 12), style.share_axis("Share right")
    y |= {"range": [0, 1.03], "overlaying": "y2", "tickmode": "linear", "dtick": 0.25}
    return style.figure([bars, dots, *lines], x, y, 320, yaxis2=students, hovermode="x unified")
