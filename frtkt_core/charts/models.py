"""Models against each other. Differences in RMSE are tiny, so they are drawn as differences."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.models.registry import model_label
from frtkt_core.study import Comparison
from frtkt_core.study.paired import PairedTest


def paper_gains(comparison: Comparison) -> go.Figure:
    pairs = [("combined", "kt_recalibrated"), ("combined", "kt"), ("kt_recalibrated", "kt")]
    names = ["Time (the verdict)", "Time + recalibration (paper)", "Recalibration alone"]
    tests = [comparison.test(*pair) for pair in pairs if pair[0] in comparison.models]
    rows = [(test.model, test.gain, *test.interval) for test in tests]
    table = pd.DataFrame(rows, columns=["model", "gain", "gain_low", "gain_high"])
    return _gains(table, names[-len(rows) :], "Gain in RMSE, with 95% interval").update_layout(
        height=240
    )


def leaderboard(comparison: Comparison) -> go.Figure:
    table = comparison.leaderboard
    names = [model_label(name) for name in table["model"]]
    return _gains(table, names, "Gain in RMSE over KT, with 95% interval")


def groups(table: pd.DataFrame, model: str) -> go.Figure:
    """Of `Comparison.by`."""
    return _gains(
        table.assign(model=model), table["group"].tolist(), "Gain in RMSE, with 95% interval"
    )


def _gains(table: pd.DataFrame, names: list[str], title: str) -> go.Figure:
    dots = go.Scatter(
        x=table["gain"].tolist(),
        mode="markers",
        marker={"size": 12, "color": [style.model_colour(name) for name in table["model"]]},
        error_x=style.whiskers(table["gain"], table["gain_low"], table["gain_high"]),
        customdata=table[["gain_low", "gain_high"]].to_numpy().tolist(),
        hovertemplate="%{x:.5f} (%{customdata[0]:.5f} to %{customdata[1]:.5f})<extra></extra>",
        y=list(range(len(table))),
        cliponaxis=False,
    )
    x = {"title": title, "rangemode": "tozero", "exponentformat": "none"}
    return style.figure(
        [dots], x, style.rows_axis(names, 50), 110 + 30 * len(table), shapes=[style.rule("x", 0)]
    )


def student_gains(test: PairedTest) -> go.Figure:
    reach = float(np.abs(test.student_gains).max()) or 1e-4
    counts, edges = np.histogram(test.student_gains, np.linspace(-reach, reach, 61))
    middle = (edges[:-1] + edges[1:]) / 2
    bars = [
        go.Bar(
            x=middle[side].tolist(),
            y=counts[side].tolist(),
            width=0.9 * reach / 30,
            name=f"{model_label(name)} predicts better",
            marker_color=style.model_colour(name),
            hovertemplate="%{y} students near %{x:.4f}<extra></extra>",
        )
        for name, side in ((test.against, middle < 0), (test.model, middle > 0))
    ]
    x = {"title": "Gain in the student's RMSE", "exponentformat": "none"}
    return style.figure(
        bars, x, {"title": "Students"}, barmode="overlay", shapes=[style.rule("x", 0)]
    )


def calibration(comparison: Comparison) -> go.Figure:
    traces = [style.diagonal(0, 1)]
    for name in ("frt", "kt", "combined"):
        if name in comparison.models:
            bands, colour = comparison.models[name].calibration(), style.model_colour(name)
            traces.append(
                go.Scatter(
                    x=bands["predicted"].tolist(),
                    y=bands["observed"].tolist(),
                    error_y=style.whiskers(bands["observed"], bands["low"], bands["high"], colour),
                    name=model_label(name),
                    mode="lines+markers",
                    line_color=colour,
                    customdata=bands["answers"].tolist(),
                    hovertemplate="Predicted %{x:.1%}, right %{y:.1%}: %{customdata:,} answers",
                )
            )
    return style.figure(
        traces,
        style.share_axis("Predicted chance", True),
        style.share_axis("Share right", True),
        360,
    )
