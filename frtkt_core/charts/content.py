"""Figures of every skill's learning curve, of one skill's times, and of the problems."""

import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.content.learning_curves import CURVES, Curves
from frtkt_core.content.problems import CHECK_THE_KEY, FEWEST_STUDENTS, NEARLY_ALL_WRONG
from frtkt_core.log.names import told_apart

ACROSS, MOST_POINTS, MOST_PROBLEMS = 5, 40, 3000
_WIDTH, _HEIGHT, _HEADING, _PIXELS = 0.9, 0.68, 0.36, 92
"""A curve's size and a heading's height, in cells, and a cell's height."""
_COLOURS = (style.VERMILION, style.ORANGE, style.PINK, style.BLUE, style.GREY)


def curves(found: Curves, skills: list[str]) -> go.Figure:
    """A grid of small curves of the share right, one for each skill, grouped by kind of curve.

    Each cell carries its skill's name, for a click to select.
    """
    kinds, labels = found.skills["curve"], dict(zip(skills, told_apart(skills, 17), strict=True))
    traces, notes, frames, top = [], [], [], 0.0
    for kind, colour in zip(CURVES, _COLOURS, strict=True):
        own = [skill for skill in skills if kinds[skill] == kind != "too little data"]
        if not own:
            continue
        notes.append(_note(0, top, f"<b>{kind.capitalize()}</b> ({(kinds == kind).sum():,})", 14))
        top -= _HEADING
        x, y = [], []
        for number, skill in enumerate(own):
            left, bottom = number % ACROSS, top - number // ACROSS - 0.9
            points = found.of_skill(skill).head(MOST_POINTS)
            step = _WIDTH / max(len(points) - 1, 4)
            x += [*(left + step * (points["opportunity"] - 1)), None]
            y += [*(bottom + _HEIGHT * (1 - points["wrong"])), None]
            notes.append(_note(left, bottom + 0.9, style.label(labels[skill], 19), 11))
            frames.append((left, bottom, skill))
        line = {"color": colour, "width": 2}
        traces.append(go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip"))
        top -= -(-len(own) // ACROSS)
    lefts, bottoms, names = zip(*frames, strict=True) if frames else ((), (), ())
    cells = go.Bar(
        x=[each + _WIDTH / 2 for each in lefts],
        y=[_HEIGHT] * len(lefts),
        base=bottoms,
        width=_WIDTH,
        marker_color=style.FAINT,
        customdata=names,
        hovertext=[style.hover(name) for name in names],
        hoverinfo="text",
    )
    hidden = {"visible": False, "fixedrange": True}
    x_axis, y_axis = {**hidden, "range": [-0.02, ACROSS - 0.08]}, {**hidden, "range": [top, 0]}
    traces, height = [cells, *traces], int(40 - _PIXELS * top)
    return style.figure(traces, x_axis, y_axis, height, annotations=notes, showlegend=False)


def _note(x: float, y: float, text: str, size: int) -> dict[str, object]:
    place = {"x": x, "y": y, "xanchor": "left", "yanchor": "top", "borderpad": 0}
    return {**place, "text": text, "font": {"size": size}, "showarrow": False}


def times(curve: pd.DataFrame) -> go.Figure:
    """The median time of right answers at each opportunity, from a `time_curve`."""
    shown = curve[curve["opportunity"] <= MOST_POINTS]
    line = go.Scatter(
        x=shown["opportunity"].tolist(),
        y=shown["seconds"].tolist(),
        customdata=shown["answers"].tolist(),
        mode="lines+markers",
        line={"color": style.ORANGE, "width": 3},
        hovertemplate="%{y:.1f} s, from %{customdata:,} answers<extra></extra>",
    )
    y = {"title": "Median seconds, when right", "rangemode": "tozero"}
    return style.figure([line], style.opportunity_axis(len(shown) < 12), y, 320)


def problems(table: pd.DataFrame) -> go.Figure:
    """Each problem's discrimination against its share right at the first try.

    Flagged problems and the most answered are shown. Below the line, weak students do better.
    """
    table = table.assign(flagged=table["flags"] != "")
    table = table[(table["students"] >= FEWEST_STUDENTS) | table["flagged"]]
    shown = table.sort_values(["flagged", "students"], ascending=False).head(MOST_PROBLEMS)
    key = shown["flags"].str.startswith(CHECK_THE_KEY)
    traces = [
        go.Scatter(
            x=own["right"].tolist(),
            y=own["discrimination"].fillna(0).tolist(),
            name=name.capitalize(),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": size, "opacity": 0.75},
            customdata=own["problem"].tolist(),
            text=[style.hover(each) for each in own["problem"]],
            hovertemplate="%{text}<br>%{x:.0%} right, discrimination %{y:.2f}<extra></extra>",
        )
        for name, own, colour, symbol, size in (
            ("no flag", shown[~shown["flagged"]], style.BLUE, "circle", 5),
            (NEARLY_ALL_WRONG, shown[shown["flagged"] & ~key], style.ORANGE, "square", 8),
            (CHECK_THE_KEY, shown[key], style.VERMILION, "diamond", 11),
        )
    ]
    x, y = style.share_axis("Right at the first try", whole=True), {"title": "Discrimination"}
    return style.figure(traces, x, y, 330, shapes=[style.rule("y", 0)], showlegend=True)


def shares(table: pd.DataFrame, title: str, colours: list[str] | str) -> go.Figure:
    """Bars of one problem's share right in each group of students, with intervals."""
    bars = go.Bar(
        y=table["observed"].tolist(),
        marker_color=colours,
        error_y=style.whiskers(table, "observed"),
        customdata=table["students"].tolist(),
        hovertemplate="%{y:.0%} of %{customdata:,} students<extra></extra>",
    )
    x = {"title": title, **style.named_axis(table["group"])}
    return style.figure([bars], x, style.share_axis("Right", whole=True), 260)
