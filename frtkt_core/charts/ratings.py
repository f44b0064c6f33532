"""How the ratings move, and what one prediction is made of."""

import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.models.ratings import PARTS


def moves(table: pd.DataFrame) -> go.Figure:
    names = table.sort_values("bin")["bin"].unique().tolist()
    bars = [
        go.Bar(
            x=[names.index(name) for name in own["bin"]],
            y=(100 * own["points"]).tolist(),
            name=f"After a {word} answer",
            marker_color=colour,
            texttemplate="%{y:+.1f}",
            textposition="outside",
            cliponaxis=False,
            customdata=own["answers"].tolist(),
            hovertemplate="%{y:+.1f} points, from %{customdata:,} answers<extra></extra>",
        )
        for word, colour, own in (
            ("right", style.BLUE, table[table["correct"] == 1]),
            ("wrong", style.ORANGE, table[table["correct"] == 0]),
        )
    ]
    x = {**style.named_axis(names), "title": "How long that answer took"}
    return style.figure(
        bars, x, {"title": "Points on an even chance"}, 330, barmode="overlay", showlegend=True
    )


def parts(answer: pd.Series) -> go.Figure:
    """Of one row of an explanation."""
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
    return style.figure([bars], x, style.rows_axis(names), 270, shapes=[style.rule("x", 0)])
