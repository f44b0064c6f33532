"""Figures of several logs side by side."""

import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.stats.significance import gain_text
from frtkt_core.study.side_by_side import Across

_MARKERS = {"log": ("circle", 11), "pooled": ("diamond", 16), "next_log": ("diamond-open", 12)}


def forest(result: Across, base: str) -> go.Figure:
    """What time adds to one base in each log, with the pooled gain and the range of another."""
    table = result.gains().query("base == @base")
    symbols, sizes = zip(*map(_MARKERS.get, table["kind"]), strict=True)
    dots = style.gain_dots(
        table,
        marker={"symbol": symbols, "size": sizes, "color": style.model_colour(base), "opacity": 1},
        customdata=table[["gain", "low", "high"]].map(gain_text).to_numpy().tolist(),
        hovertemplate="%{customdata[0]} (%{customdata[1]} to %{customdata[2]})<extra></extra>",
    )
    names = table["log"] + (" (" + table["marks"] + ")").where(table["marks"] != "", "")
    x = {"title": f"Fall in the RMSE of {model_label(base)}, with 95% interval"}
    x |= {"rangemode": "tozero", "exponentformat": "none"}
    y, height = style.rows_axis(names, 48), 110 + 34 * len(table)
    return style.figure([dots], x, y, height, shapes=[style.rule("x", 0)])


def time_bins(result: Across) -> go.Figure:
    """The share of next answers right after each time bin, with a line for each log."""
    table, traces = result.time_table(), []
    bins = table["bin"].unique().tolist()
    for at, (name, own) in enumerate(table.groupby("log", sort=False)):
        lap, number = divmod(at, len(style.LINES))
        colour = style.LINES[number]
        line = go.Scatter(
            x=[*map(bins.index, own["bin"])],
            y=own["value"].tolist(),
            error_y=style.whiskers(own, "value", colour),
            name=style.label(name),
            line={"color": colour, "dash": "dot" if lap else "solid"},
            hovertemplate="%{y:.1%}",
        )
        traces.append(line)
    x = {**style.named_axis(bins), "title": "Time on the previous answer"}
    return style.figure(traces, x, style.share_axis("Next answer right"), 340, showlegend=True)
