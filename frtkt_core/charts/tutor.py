"""The figure of what an early exit would save, and how ready students would be."""

from collections.abc import Mapping

import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.models.serving.stopping import RULES
from frtkt_core.tutor.early_exit import ExitSearch

_COLOURS = {"predicted": style.BLUE, "chance": style.model_colour("ratings_time")}


def exits(searches: Mapping[str, ExitSearch], measure: str) -> go.Figure:
    """Practice saved against the share right next, as each measure's value falls.

    The promise is a dashed line, and the suggestion by one `measure` is pointed out.
    """
    traces, chosen = [], searches[measure]
    for name, search in searches.items():
        own = search.judged
        traces.append(
            go.Scatter(
                x=own["share_of_today"].tolist(),
                y=own["right_sooner"].tolist(),
                customdata=own["value"].tolist(),
                name=RULES[name].label,
                mode="lines",
                line={"color": _COLOURS[name], "width": 4 if name == measure else 2},
                hovertemplate="At %{customdata:.1%}: %{x:.1%} saved, %{y:.1%} right next",
            )
        )
    edge = {"x": 1, "xref": "paper", "yanchor": "bottom", "showarrow": False}
    notes = [{"y": chosen.promise, "text": "The promise", **edge}]
    if change := chosen.suggested:
        point = {"x": change.share_of_today, "y": change.right_sooner, "ax": 45, "ay": -45}
        arrow = {"arrowhead": 2, "arrowcolor": style.GREY}
        notes.append({**point, "text": "<b>Suggested</b>", **arrow})
    x = {**style.share_axis("Today's practice saved"), "rangemode": "tozero", "tickformat": ".1~%"}
    y = style.share_axis("Those let go sooner: right next")
    shapes = [style.rule("y", chosen.promise, "dash")]
    return style.figure(traces, x, y, 330, annotations=notes, shapes=shapes, showlegend=True)
