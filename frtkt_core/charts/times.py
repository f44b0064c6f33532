"""Figures of response times, their bins, and how often the next answer is right."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.evidence import bins_of
from frtkt_core.study import Placebo
from frtkt_core.study.summaries import TimeSpread

_SECONDS = (0.01, 0.1, 0.3, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 3000, 10_000, 100_000)


def table(cells: pd.DataFrame, fallback: float) -> go.Figure:
    """The paper's table as dots: the share of next answers right after each time bin.

    The dotted line is `fallback`, the mean that is predicted with no timed previous answer.
    """
    colours, crowded = style.bin_colours(len(cells)), len(cells) > 5
    side = "center" if crowded else "right"
    cells = cells.assign(colour=colours, place=range(len(cells)))
    filled = cells[cells["answers"] > 0]
    ends = ["top" if value > fallback else "bottom" for value in filled["value"]]
    dots = go.Scatter(
        x=filled["place"].tolist(),
        y=filled["value"].tolist(),
        error_y=style.whiskers(filled, "value"),
        mode="markers+text",
        marker={"size": 16, "color": filled["colour"].tolist()},
        texttemplate="%{y:.0%}" if crowded else "%{y:.1%}",
        textposition=[f"{end} {side}" for end in ends],
        cliponaxis=False,
        hovertemplate="%{y:.4f}<extra></extra>",
    )
    axis = style.named_axis(cells["bin"])
    axis["ticktext"] = [
        f"{name.replace(' ', '<br>', 1) if crowded else name}<br>{'n = ' * (not crowded)}{count:,}"
        for name, count in zip(axis["ticktext"], cells["answers"], strict=True)
    ]
    axis |= {"tickangle": 0, **({"tickfont_size": 10} if crowded else {})}
    x = {**axis, "title": "Time on the previous answer", "range": [-0.5, len(cells) - 0.3]}
    y, tick_lines = style.share_axis("Next answer right"), 3 if crowded else 2
    return style.figure([dots], x, y, 280, tick_lines, shapes=[style.rule("y", fallback)])


def grouped_table(cells: pd.DataFrame) -> go.Figure:
    """Any evidence table's predictions, with a row for each group and a dot for each time bin."""
    groups, bins = cells["group"].unique().tolist(), cells["bin"].unique().tolist()
    traces = []
    for number, (name, colour) in enumerate(zip(bins, style.bin_colours(len(bins)), strict=True)):
        own = cells[(cells["bin"] == name) & (cells["answers"] > 0)]
        shift = 0.5 * ((number + 0.5) / len(bins) - 0.5)
        traces.append(
            go.Scatter(
                x=own["value"].tolist(),
                y=[groups.index(group) + shift for group in own["group"]],
                name=name,
                mode="markers",
                marker={"size": 11, "color": colour},
                text=[style.hover(group) for group in own["group"]],
                customdata=own[["answers", "observed", "low", "high"]].to_numpy().tolist(),
                hovertemplate="%{text}<br>Table: %{x:.1%}<br>Seen: %{customdata[1]:.1%} "
                "(%{customdata[2]:.1%} to %{customdata[3]:.1%}) of %{customdata[0]:,}",
            )
        )
    x = style.share_axis("Predicted chance that the next answer is right")
    return style.figure(traces, x, style.rows_axis(groups), 170 + 32 * len(groups), showlegend=True)


def distribution(spread: TimeSpread, names: Sequence[str]) -> go.Figure:
    """A histogram of response times on a log scale, coloured by bin. `names` label the bins."""
    edges = np.log10(spread.edges)
    bars = [
        go.Bar(
            x=((edges[:-1] + edges[1:]) / 2).tolist(),
            y=heights.tolist(),
            width=(0.96 * np.diff(edges)).tolist(),
            name=name,
            marker_color=colour,
            customdata=np.column_stack([spread.edges[:-1], spread.edges[1:], counts]).tolist(),
            hovertemplate="%{customdata[2]:,} answers from %{customdata[0]:.1f} "
            "to %{customdata[1]:.1f} s",
        )
        for counts, heights, name, colour in zip(
            spread.counts, spread.heights, names, style.bin_colours(len(names)), strict=True
        )
    ]
    ticks = {"tickvals": np.log10(_SECONDS).tolist(), "ticktext": [f"{s:,}" for s in _SECONDS]}
    shapes = [style.rule("x", float(np.log10(at)), "dash") for at in spread.cut_seconds if at > 0]
    x = {"title": "Seconds to the first response (log scale)", "zeroline": False, **ticks}
    y = {"title": "Answers, for bars of equal width"}
    return style.figure(bars, x, y, tick_lines=1, barmode="stack", shapes=shapes)


def rank_curve(curve: pd.DataFrame, cuts: Sequence[float]) -> go.Figure:
    """The share of next answers right against the previous answer's time rank, with the cuts."""
    colours, bins = style.bin_colours(len(cuts) + 1), bins_of(curve["rank"].to_numpy(), cuts)
    dots = go.Scatter(
        x=curve["rank"].tolist(),
        y=curve["observed"].tolist(),
        error_y=style.whiskers(curve, "observed"),
        mode="lines+markers",
        line={"color": style.GREY, "width": 1},
        marker={"size": 9, "color": [colours[at] for at in bins]},
        customdata=curve["answers"].tolist(),
        hovertemplate="Rank %{x:.0f}: %{y:.1%} of %{customdata:,}<extra></extra>",
    )
    x = {"title": "Time rank of the previous answer (0 is fastest)", "range": [0, 100]}
    y, shapes = style.share_axis("Next answer right"), [style.rule("x", at, "dash") for at in cuts]
    return style.figure([dots], x, y, tick_lines=1, shapes=shapes)


def error_map(surface: pd.DataFrame, middle: float, cuts: Sequence[float]) -> go.Figure:
    """A heat map of RMSE by the lowest and the highest cut, with the middle cut held at `middle`.

    Plotly cannot select a heat map's cells, so each carries an invisible point to click.
    """
    part = surface[surface["middle"] == middle]
    grid = part.pivot(index="high", columns="low", values="rmse")
    cells = go.Heatmap(
        z=grid.to_numpy().tolist(),
        zmin=surface["rmse"].min(),
        zmax=surface["rmse"].max(),
        colorscale="Viridis_r",
        colorbar={"title": "RMSE", "tickformat": ".4f"},
        texttemplate="%{z:.4f}",
        hoverinfo="skip",
        xgap=1,
        ygap=1,
    )
    points = go.Scatter(
        x=grid.columns.get_indexer(part["low"]).tolist(),
        y=grid.index.get_indexer(part["high"]).tolist(),
        mode="markers",
        showlegend=False,
        marker={"size": 34, "symbol": "square", "color": "rgba(0, 0, 0, 0)"},
        customdata=part[["low", "middle", "high", "rmse"]].to_numpy().tolist(),
        hovertemplate="%{customdata[0]}/%{customdata[1]}/%{customdata[2]}: "
        "%{customdata[3]:.5f}<br>Click to use these cuts<extra></extra>",
    )
    best = surface.loc[surface["rmse"].idxmin(), ["low", "middle", "high"]].tolist()
    frames = []
    for name, own, colour, dash, reach in (
        ("In use", list(cuts), style.VERMILION, "solid", 0.5),
        ("Lowest of all", best, style.PINK, "dot", 0.42),
    ):
        if len(own) == 3 and own[1] == middle and own[0] in grid.columns and own[2] in grid.index:
            x, y = grid.columns.get_loc(own[0]), grid.index.get_loc(own[2])
            box = {"x0": x - reach, "x1": x + reach, "y0": y - reach, "y1": y + reach}
            line = {"color": colour, "width": 3, "dash": dash}
            frames.append({"type": "rect", "name": name, "showlegend": True, "line": line, **box})
    x, y = _cuts_axis(grid.columns, "Lowest cut"), _cuts_axis(grid.index, "Highest cut")
    return style.figure([cells, points], x, y, 360, shapes=frames, showlegend=True)


def _cuts_axis(cuts: pd.Index, title: str) -> dict[str, object]:
    ticks = style.named_axis(f"{cut:g}" for cut in cuts)
    return {**ticks, "title": title, "range": [-0.5, len(cuts) - 0.5], "fixedrange": True}


def placebo(result: Placebo) -> go.Figure:
    """The gain in RMSE from the real times, beside the gains from shuffled times."""
    heights = np.random.default_rng(0).uniform(-0.3, 0.3, len(result.shuffled)) + 1
    faint = {"color": style.GREY, "opacity": 0.6}
    shuffled = go.Scatter(x=result.shuffled.tolist(), y=heights.tolist(), marker=faint)
    real = go.Scatter(x=[result.gain], y=[0], marker={"color": style.GREEN, "size": 16})
    x = {"title": "Gain in RMSE over KT with the student's record", "exponentformat": "none"}
    y = style.rows_axis(["Real times", "Shuffled times"])
    drawn = style.figure([shuffled, real], x, y, 220, showlegend=False)
    return drawn.update_traces(mode="markers", hovertemplate="%{x:.5f}<extra></extra>")
