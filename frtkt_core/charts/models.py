"""Figures that compare models. RMSEs differ so little that most of them show the differences."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.stats.significance import gain_text
from frtkt_core.study import Comparison
from frtkt_core.study.comparison import WITH_TIME
from frtkt_core.study.paired import PairedTest


def errors(table: pd.DataFrame) -> go.Figure:
    """Each model's RMSE, from `Overview.errors`.

    They are dots and not bars, as the axis cannot start at 0.
    """
    low, high = table["rmse"].min(), table["rmse"].max()
    room = max(high - low, 0.002)
    dots = go.Scatter(
        x=table["rmse"].tolist(),
        y=list(range(len(table))),
        mode="markers+text",
        marker={"size": 16, "color": [style.model_colour(name) for name in table["model"]]},
        texttemplate="%{x:.4f}",
        textposition="middle right",
        textfont_size=14,
        hoverinfo="skip",
        cliponaxis=False,
    )
    x = {"title": "Typical error (RMSE): lower is better", "nticks": 5}
    x["range"] = [low - 0.1 * room, high + 0.35 * room]
    return _with_explained_rows(dots, x, table["model"], table["about"], len(table))


def time_adds(table: pd.DataFrame) -> go.Figure:
    """How far time lowers each model's RMSE, with intervals, from `Overview.time_adds`.

    A row is left for the ratings, whose result may come later.
    """
    figures = table[["gain", "gain_low", "gain_high"]].map(gain_text).to_numpy()
    low, high = min(table["gain_low"].min(), 0), max(table["gain_high"].max(), 0)
    room = max(high - low, 1e-4)
    dots = _model_dots(table, hoverinfo="skip")
    labels = [
        {"text": f"<b>{gain}</b> ({least} to {most})", "y": row, "yshift": 17, "showarrow": False}
        | {"xref": "paper", "x": 1, "xanchor": "right", "font_size": 13}
        for row, (gain, least, most) in enumerate(figures)
    ]
    x = {"title": "Fall in RMSE, with 95% interval", "exponentformat": "none", "nticks": 5}
    x["range"] = [low - 0.06 * room, high + 0.06 * room]
    change = [
        f"{row.without:.4f}{' (rescaled)' * row.rescaled} → {row.with_time:.4f}"
        for row in table.itertuples()
    ]
    drawn = _with_explained_rows(dots, x, table["model"], change, max(len(WITH_TIME), len(table)))
    return drawn.update_layout(annotations=labels, shapes=[style.rule("x", 0)])


def _with_explained_rows(
    dots: go.Scatter, x: dict[str, Any], models: Iterable[str], notes: Iterable[str], rows: int
) -> go.Figure:
    """A figure of these dots, each row labelled with its model and a note below that."""
    texts = [
        f"<b>{style.label(model_label(name))}</b><br>{note}"
        for name, note in zip(models, notes, strict=True)
    ]
    y = style.rows_axis(texts) | {"ticktext": texts, "range": [rows - 0.5, -0.6], "showgrid": True}
    drawn = style.figure([dots], x, y | {"tickfont_size": 13}, max(250, 60 * rows))
    return drawn.update_layout(margin_t=4)


def leaderboard(comparison: Comparison) -> go.Figure:
    """Each model's gain in RMSE over KT, with its interval, best first."""
    table = comparison.leaderboard
    names = [model_label(name) for name in table["model"]]
    return _gains(table, names, "Gain in RMSE over KT, with 95% interval")


def groups(table: pd.DataFrame, model: str) -> go.Figure:
    """One model's gain in RMSE in each group, with its interval, from `Comparison.by`."""
    names = table["group"].tolist()
    return _gains(table.assign(model=model), names, "Gain in RMSE, with 95% interval")


def _gains(table: pd.DataFrame, names: list[str], title: str) -> go.Figure:
    ends = table[["gain_low", "gain_high"]].to_numpy().tolist()
    hover = "%{x:.5f} (%{customdata[0]:.5f} to %{customdata[1]:.5f})<extra></extra>"
    dots = _model_dots(table, customdata=ends, hovertemplate=hover, cliponaxis=False)
    x = {"title": title, "rangemode": "tozero", "exponentformat": "none"}
    y = style.rows_axis(names, 50)
    return style.figure([dots], x, y, 110 + 30 * len(table), shapes=[style.rule("x", 0)])


def _model_dots(table: pd.DataFrame, **look: Any) -> go.Scatter:
    """Each row's gain with its interval, in its model's colour."""
    marker = {"size": 12, "color": [style.model_colour(name) for name in table["model"]]}
    return style.gain_dots(table, "gain_", marker=marker, **look)


def student_gains(test: PairedTest) -> go.Figure:
    """A histogram of each student's gain in RMSE, coloured by the model that predicts better."""
    reach = float(np.abs(test.student_gains).max()) or 1e-4
    counts, edges = np.histogram(test.student_gains, np.linspace(-reach, reach, 61))
    middle = (edges[:-1] + edges[1:]) / 2
    bars = [
        go.Bar(
            x=middle[side].tolist(),
            y=counts[side].tolist(),
            width=0.9 * reach / 30,
            name=f"{style.label(model_label(name))} predicts better",
            marker_color=style.model_colour(name),
            hovertemplate="%{y} students near %{x:.4f}<extra></extra>",
        )
        for name, side in ((test.against, middle < 0), (test.model, middle > 0))
    ]
    x, y = {"title": "Gain in the student's RMSE", "exponentformat": "none"}, {"title": "Students"}
    return style.figure(bars, x, y, barmode="overlay", shapes=[style.rule("x", 0)])


def calibration(comparison: Comparison) -> go.Figure:
    """The share right against the predicted chance, for the FRT, KT and combined models."""
    traces = [style.diagonal(0, 1)]
    for name in ("frt", "kt", "combined"):
        if name in comparison.models:
            bands, colour = comparison.models[name].calibration, style.model_colour(name)
            traces.append(
                go.Scatter(
                    x=bands["predicted"].tolist(),
                    y=bands["observed"].tolist(),
                    error_y=style.whiskers(bands, "observed", colour),
                    name=model_label(name),
                    mode="lines+markers",
                    line_color=colour,
                    customdata=bands["answers"].tolist(),
                    hovertemplate="Predicted %{x:.1%}, right %{y:.1%}: %{customdata:,} answers",
                )
            )
    x, y = style.share_axis("Predicted chance", True), style.share_axis("Share right", True)
    return style.figure(traces, x, y, 360)
