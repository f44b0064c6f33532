"""Figures of a class's skills and progress, and of a real or made-up student's answers."""

import textwrap
from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.classroom import BANDS
from frtkt_core.classroom.bands import NOT_LATELY, NOT_STARTED, TOO_EARLY
from frtkt_core.classroom.wording import percent

_COLOURS = (style.FAINT, "#B5B5B5", "#F2B950", "#CFE8F8", style.BLUE)
BAND_COLOURS = dict(zip(BANDS, _COLOURS, strict=True)) | {NOT_LATELY: style.GREY}
LATEST_STEPS = 7


def bands_by_skill(counts: pd.DataFrame) -> go.Figure:
    """Stacked bars of the students in each band, from rows of `Classroom.by_skill`."""
    bars = [
        go.Bar(
            x=counts[band].tolist(),
            orientation="h",
            name=band,
            marker_color=BAND_COLOURS[band],
            hovertext=[style.hover(skill) for skill in counts.index],
            hovertemplate="%{hovertext}<br>%{x:,} students",
        )
        for band in (*BANDS[2:], TOO_EARLY, NOT_LATELY, NOT_STARTED)
        if counts[band].any()
    ]
    names = [f"{skill} ({share:.0%} right)" for skill, share in counts["share"].items()]
    x, y = {"title": "Students"}, style.rows_axis(names, 48)
    return style.figure(bars, x, y, 130 + 24 * len(counts), barmode="stack")


def term(table: pd.DataFrame, sittings: Sequence[str]) -> go.Figure:
    """A line for each skill over these sittings, from rows of `Classroom.term`.

    A sitting that only some were at, such as a retest, is an open circle beside the line.
    """
    places, traces = {name: at for at, name in enumerate(sittings)}, []
    table = table.reset_index(drop=True)
    # A label goes under its point when another skill's point is just above.
    below_the_next = -table.sort_values("share").groupby("sitting")["share"].diff(-1)
    sides = (below_the_next < 0.1).map({True: "bottom center", False: "top center"})
    skills = table.groupby("skill")
    labelled = len(skills) <= 3 and len(sittings) <= 12
    for (skill, rows), colour in zip(skills, cycle(style.LINES), strict=False):
        for partial, own in rows.groupby("partial"):
            traces.append(
                go.Scatter(
                    x=own["sitting"].map(places).tolist(),
                    y=own["share"].tolist(),
                    name=style.label(skill),
                    showlegend=bool(not partial or rows["partial"].all()),
                    mode=("markers" if partial else "lines+markers") + "+text" * labelled,
                    line={"color": colour, "width": 3},
                    marker={"color": colour, "size": 9, "symbol": "circle" + "-open" * partial},
                    text=[f"{share:.0%}" for share in own["share"]],  # rounded as the tables are
                    textposition=sides[own.index].tolist(),
                    hovertext=[style.hover(name) for name in own["sitting"]],
                    hovertemplate="%{hovertext}: %{text}",
                )
            )
    x, step = style.named_axis(sittings, 24), 1 + len(sittings) // 13
    x |= {name: x[name][::step] for name in ("tickvals", "ticktext")}
    x["range"] = [-0.4, len(sittings) - 0.6]
    y = style.share_axis("Share of the marks") | {"range": [-0.03, 1.12]}
    return style.figure(traces, x, y, 320, showlegend=True)


def student_history(history: pd.DataFrame, bins: Sequence[str]) -> go.Figure:
    """One student's chance on a skill, answer by answer.

    Right answers stand along the top and wrong ones along the bottom, coloured by their time.
    """
    traces = [
        go.Scatter(
            x=history["answer"].tolist(),
            y=history["chance"].tolist(),
            name="Chance on the next",
            line={"color": style.BLUE, "width": 3},
            mode="lines" if len(history) > 1 else "markers",
            hovertemplate="After answer %{x}: %{y:.0%}",
        )
    ]
    names, colours = [*bins, "Untimed"], [*style.bin_colours(len(bins)), style.GREY]
    time_bin = history["time_bin"].fillna(len(bins)).to_numpy(int)
    for number in np.unique(time_bin):
        own = history[time_bin == number]
        symbols = ["circle" if right else "x" for right in own["correct"]]
        dots = go.Scatter(
            x=own["answer"].tolist(),
            y=[1.12 if right else -0.12 for right in own["correct"]],
            name=names[number],
            mode="markers",
            marker={"color": colours[number], "size": 12, "symbol": symbols},
            hovertemplate="Answer %{x}",
            showlegend=bool(history["time_bin"].notna().any()),
        )
        traces.append(dots)
    y = {
        "range": [-0.2, 1.2],
        "tickvals": [-0.12, 0, 0.5, 1, 1.12],
        "ticktext": ["Wrong", "0%", "50%", "100%", "Right"],
        "zeroline": False,
    }
    first, last = history["answer"].min(), history["answer"].max()
    x = style.opportunity_axis(last - first < 25)
    x |= {"range": [first - 0.4, max(last, first + 4) + 0.4], "zeroline": False}
    return style.figure(traces, x, y, 330, showlegend=True)


def walk(steps: pd.DataFrame) -> go.Figure:
    """A made-up student's mastery and chance of a right answer, over their latest steps."""
    shown = steps.tail(LATEST_STEPS)
    lines = (
        ("mastery", "Knows the skill", style.PINK),
        ("combined", "Gets the next one right", style.GREEN),
    )
    higher = max(("mastery", "combined"), key=steps.iloc[-1].get)
    traces = [
        go.Scatter(
            y=shown[name].tolist(),
            name=label,
            mode="lines+markers+text",
            text=[""] * (len(shown) - 1) + [percent(shown[name].iloc[-1])],
            textposition="top right" if name == higher else "bottom right",
            line={"color": colour, "width": 5},
            marker={"size": 14},
            cliponaxis=False,
        )
        for name, label, colour in lines
    ]
    ticks = ["<br>".join(textwrap.wrap(name, 9)) for name in shown["after"]]
    x = {"tickvals": list(range(len(shown))), "ticktext": ticks, "tickangle": 0, "zeroline": False}
    x |= {"range": [-0.5, LATEST_STEPS - 0.2], "showgrid": False}
    look = {"font": {"size": 16}, "hovermode": "x unified"}
    return style.figure(traces, x, style.share_axis("", True), 340, tick_lines=2, **look)
