"""The colours, axes and layout that all figures share, and the escaping of users' text.

The colours are Okabe and Ito's, and a part of the plasma scale. Colour-blind readers can tell them
apart, on a light or a dark page.
"""

import html
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from frtkt_core.log.names import shortened
from frtkt_core.models.fitting.registry import ModelSpec, is_ours

GREY, ORANGE, SKY, GREEN = "#8C8C8C", "#E69F00", "#56B4E9", "#009E73"
BLUE, VERMILION, PINK = "#0072B2", "#D55E00", "#CC79A7"
FAINT = "rgba(140, 140, 140, 0.18)"
LINES = BLUE, VERMILION, GREEN, PINK, ORANGE, SKY
"""The colours of several lines, in turn."""
TOP = 28
CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}

_MODELS = {
    "mean": GREY,
    "kt": BLUE,
    "kt_recalibrated": SKY,
    "combined": GREEN,
    "kt_history": "#7B6FD0",
    "kt_forget": PINK,
    "kt_problems": "#88CCEE",
    "ratings": "#DDCC77",
    "ratings_time": "#CC6677",
    "logistic": VERMILION,
    "boosted": "#9467BD",
    "boosted_time": "#AA4499",
}


def model_colour(name: str) -> str:
    """The colour of a model in every figure.

    A model with none of its own takes its base's, or orange if it is an evidence table alone.
    """
    base = ModelSpec.named(name).base if is_ours(name) else name
    return _MODELS.get(name) or (_MODELS.get(base, "#999933") if base else ORANGE)


def bin_colours(bins: int) -> list[str]:
    """A colour for each time bin, from the fastest to the slowest."""
    return list(sample_colorscale("Plasma", np.linspace(0.86, 0.24, bins).tolist()))


def label(text: str, most: int = 34) -> str:
    """Text shortened to `most` characters and escaped, for an axis or an annotation."""
    return html.escape(shortened(text, most), False)


def hover(text: str) -> str:
    """Text wrapped and escaped for a tooltip."""
    return "<br>".join(html.escape(line, False) for line in textwrap.wrap(text, 60, max_lines=6))


def named_axis(names: Iterable[str], most: int = 34) -> dict[str, Any]:
    """The layout of an axis with these names as its ticks.

    They stand at 0, 1, 2 and so on, so that none is taken for a number or merged with another.
    """
    texts = [label(name, most) for name in names]
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts}
    return {**ticks, "showgrid": False, "zeroline": False}


def rows_axis(names: Iterable[str], most: int = 34) -> dict[str, Any]:
    """The layout of a vertical axis that lists these names from the top down."""
    axis = named_axis(names, most)
    return {**axis, "range": [len(axis["tickvals"]) - 0.5, -0.5]}


def whiskers(
    table: pd.DataFrame, centre: str, colour: str = GREY, prefix: str = ""
) -> dict[str, Any]:
    """Error bars around a column, which reach to `low` and `high`. Those may have a `prefix`."""
    above = (table[f"{prefix}high"] - table[centre]).clip(0).tolist()
    below = (table[centre] - table[f"{prefix}low"]).clip(0).tolist()
    look = {"type": "data", "color": colour, "thickness": 1.5, "width": 4}
    return {**look, "array": above, "arrayminus": below}


def gain_dots(table: pd.DataFrame, prefix: str = "", **look: Any) -> go.Scatter:
    """A row for each `gain` in a table, with its `whiskers`."""
    gains, bars = table["gain"].tolist(), whiskers(table, "gain", prefix=prefix)
    return go.Scatter(x=gains, y=list(range(len(table))), error_x=bars, mode="markers", **look)


def rule(axis: str, at: float, dash: str = "dot") -> dict[str, Any]:
    """A line across the whole plot, at a value on one axis."""
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return {"type": "line", "line": {"color": GREY, "width": 1.5, "dash": dash}, **ends}


def diagonal(low: float, high: float) -> go.Scatter:
    """A dotted line along y = x, from `low` to `high`."""
    line = {"color": GREY, "width": 1, "dash": "dot"}
    return go.Scatter(
        x=[low, high], y=[low, high], mode="lines", line=line, hoverinfo="skip", showlegend=False
    )


def figure(
    traces: list[Any],
    x: dict[str, Any],
    y: dict[str, Any],
    height: int = 300,
    tick_lines: int = 0,
    **layout: Any,
) -> go.Figure:
    """A figure of these traces and axes, in the shared layout.

    Plotly draws a figure twice to fit its margins to its labels. For one that follows a slider,
    give `tick_lines`, the lines of text in each tick below it. Its margins are then fixed, with
    room only for numbers up the side, and it is drawn once.
    """
    room = {"l": 64, "b": 36 + 17 * tick_lines} if tick_lines else {"l": 8, "b": 8}
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"}
    common = {
        "height": height,
        "margin": {**room, "r": 16, "t": TOP},
        "legend": legend,
        "xaxis": {"automargin": not tick_lines, **x},
        "yaxis": {"automargin": not tick_lines, **y},
    }
    return go.Figure(traces, {**common, **layout})


def add_caveat(drawn: go.Figure, text: str) -> None:
    """Write a caveat at the top of a figure, so that a saved picture carries it too.

    It replaces any earlier one. The figure is changed in place, as copying it would take Plotly
    twice as long as making it did.
    """
    lines = textwrap.wrap(text, 64)
    escaped = "<br>".join(html.escape(line, False) for line in lines)
    room = 14 * len(lines) + (16 if any(trace.name for trace in drawn.data) else 0)  # for a legend
    place = {"x": 0.01, "xanchor": "left", "y": 1, "yanchor": "top", "yref": "container"}
    layout = drawn.layout
    layout.title = {"text": escaped, "font": {"size": 11, "weight": 400}, "pad": {"t": 12}, **place}
    layout.height += TOP + room - layout.margin.t
    layout.margin.t = TOP + room


def share_axis(title: str, whole: bool = False) -> dict[str, Any]:
    """The layout of an axis of percentages. With `whole`, it runs from 0 to 100%."""
    return {"title": title, "tickformat": ".0%", **({"range": [-0.03, 1.03]} if whole else {})}


def opportunity_axis(tick_each: bool) -> dict[str, Any]:
    """The layout of an axis that counts a student's answers on a skill."""
    return {"title": "Answer on this skill", **({"dtick": 1} if tick_each else {})}
