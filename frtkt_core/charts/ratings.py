"""Figures of how the ratings move, and of what one prediction is made of."""

import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.models.ratings import PARTS


def moves(table: pd.DataFrame) -> go.Figure:
    """Bars of how far a right or a wrong answer moves the predicted chance, by time bin."""
    names = table.sort_values("bin")["bin"].unique().tolist()
    bars = [
        go.Bar(
            y=[names.index(name) for name in own["bin"]],
            x=(100 * own["points"]).tolist(),
            orientation="h",
            name=f"After a {word} answer",
            marker_color=colour,
            texttemplate="%{x:+.1f}",
            textposition="outside",
            cliponaxis=False,
            customdata=own["answers"].tolist(),
            hovertemplate="%{x:+.1f} points, from %{customdata:,} answers<extra></extra>",
        )
        for word, colour, own in (
            ("right", style.BLUE, table[table["correct"] == 1]),
            ("wrong", style.ORANGE, table[table["correct"] == 0]),
        )
    ]
    reach = 130 * max([0.01, *table["points"].abs()])
    x = {"title": "Percentage points", "range": [-reach, reach]}
    y, height = style.rows_axis(names), 120 + 46 * len(names)
    return style.figure(bars, x, y, height, showlegend=True, shapes=[style.rule("x", 0)])


def parts(answer: pd.Series) -> go.Figure:
    """Bars of what each part adds to one prediction's log-odds, from a row of an explanation."""
    values = [float(answer[name]) for name in PARTS]
    bars = go.Bar(
        x=values,
        orientation="h",
        marker_color=[style.BLUE if value > 0 else style.ORANGE for value in values],
        text=[f"{value:+z.2f}" for value in values],
        textposition="outside",
        hoverinfo="skip",
    )
    reach = 1.3 * max(*map(abs, values), 0.5)
    x = {"title": "Log-odds of a right answer", "range": [-reach, reach]}
    names = [name.replace("_", " ").capitalize() for name in PARTS]
    return style.figure([bars], x, style.rows_axis(names), 320, shapes=[style.rule("x", 0)])
