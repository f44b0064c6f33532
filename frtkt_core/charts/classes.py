"""A class, and one student's answers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from frtkt_core.charts import style
from frtkt_core.classroom import BANDS
from frtkt_core.evidence import bin_names
from frtkt_core.models.registry import model_label

BAND_COLOURS = dict(zip(BANDS, (style.FAINT, style.ORANGE, "#A6D5F2", style.BLUE), strict=True))


def mastery_map(grid: pd.DataFrame, students: Sequence[str]) -> go.Figure:
    """`grid` comes from `Classroom.grid`, and `students` are the names to show for its students."""
    skills = grid["skill"].unique().tolist()

    def cells(values: object) -> list[list[object]]:
        return list(np.reshape(np.array(values, object), (len(students), len(skills))).T.tolist())

    about = [
        f"{style.hover(name)}<br>{style.hover(row.skill)}<br>{row.band}"
        + f": mastery {row.mastery:.0%} after {row.answers:.0f} answered"
        f"<br>Chance that the next is right: {row.next_correct:.0%}" * bool(row.answers)
        for name, row in zip(np.repeat(students, len(skills)), grid.itertuples(), strict=True)
    ]
    colours = list(BAND_COLOURS.values())
    heat = go.Heatmap(
        z=cells([BANDS.index(band) for band in grid["band"]]),
        zmin=-0.5,
        zmax=len(BANDS) - 0.5,
        colorscale=[
            [(i + end) / len(BANDS), colour] for i, colour in enumerate(colours) for end in (0, 1)
        ],
        showscale=False,
        text=cells(["?" if few else "" for few in grid["few_answers"]]),
        texttemplate="%{text}",
        hovertext=cells(about),
        hoverinfo="text",
        xgap=2,
        ygap=2,
    )
    key = [
        go.Scatter(
            x=[None],
            y=[None],
            name=band,
            mode="markers",
            marker={"symbol": "square", "size": 14, "color": colour},
        )
        for band, colour in reversed(BAND_COLOURS.items())
    ]
    x = {
        **style.named_axis(students, 16),
        "tickangle": -45,
        "range": [-0.5, max(len(students), 8) - 0.5],
    }
    return style.figure(
        [heat, *key],
        x,
        style.rows_axis(skills, 40),
        80 + 5 * min(max(map(len, students)), 16) + 22 * len(skills),
    )


def bands_by_skill(counts: pd.DataFrame) -> go.Figure:
    bars = [
        go.Bar(
            x=counts[band].tolist(),
            orientation="h",
            name=band,
            marker_color=BAND_COLOURS[band],
            hovertext=[style.hover(skill) for skill in counts.index],
            hovertemplate="%{hovertext}<br>%{x:,} students",
        )
        for band in (*BANDS[1:], BANDS[0])
    ]
    return style.figure(
        bars,
        {"title": "Students"},
        style.rows_axis(counts.index, 40),
        110 + 22 * len(counts),
        barmode="stack",
    )


def student_history(history: pd.DataFrame, cuts: Sequence[float], mastered: float) -> go.Figure:
    """On one skill. Each mark stands at the mastery after that answer."""
    at = np.arange(1, len(history) + 1)
    traces = [
        go.Scatter(
            x=[0, *at.tolist()],
            y=[history["mastery_before"].iloc[0], *history["mastery_after"]],
            name="Mastery",
            line_color=style.BLUE,
            mode="lines",
            hoverinfo="skip",
        ),
        go.Scatter(
            x=at.tolist(),
            y=history["next_correct"].tolist(),
            name="Chance on the next",
            line={"color": style.GREY, "dash": "dash"},
            mode="lines",
            hoverinfo="skip",
        ),
    ]
    names, colours = [*bin_names(cuts), "Untimed"], [*style.bin_colours(len(cuts) + 1), style.GREY]
    bins = history["time_bin"].fillna(len(cuts) + 1).to_numpy(int)
    for number in np.unique(bins):
        own = history[bins == number]
        traces.append(
            go.Scatter(
                x=at[bins == number].tolist(),
                y=own["mastery_after"].tolist(),
                name=names[number],
                mode="markers",
                marker={
                    "color": colours[number],
                    "size": 13,
                    "symbol": ["circle" if right else "x" for right in own["correct"]],
                },
                text=["Right" if right else "Wrong" for right in own["correct"]],
                customdata=own[["mastery_before", "next_correct"]].to_numpy().tolist(),
                hovertemplate="%{text}<br>Mastery %{customdata[0]:.0%} before, %{y:.0%} after"
                "<br>Chance on the next: %{customdata[1]:.0%}",
            )
        )
    return style.figure(
        traces,
        _answers_axis(len(at)),
        style.share_axis("", True),
        shapes=[style.rule("y", mastered)],
    )


def walk(steps: pd.DataFrame) -> go.Figure:
    """Mastery and each model's next prediction, from before the first answer."""
    marks = ["circle-open", *("circle" if right else "x" for right in steps["correct"][1:])]
    traces = [
        go.Scatter(
            y=steps["mastery"].tolist(),
            name="Mastery",
            mode="lines+markers",
            line={"color": style.PINK, "width": 4},
            marker={"size": 13, "symbol": marks},
        )
    ]
    traces += [
        go.Scatter(
            y=steps[name].tolist(),
            name=f"{model_label(name)} prediction",
            mode="lines+markers",
            line_color=style.model_colour(name),
        )
        for name in ("frt", "kt", "combined")
    ]
    return style.figure(
        traces,
        _answers_axis(len(steps) - 1),
        style.share_axis("", True),
        270,
        hovermode="x unified",
    )


def _answers_axis(answers: int) -> dict[str, object]:
    ticks = {"dtick": 1} if answers < 25 else {}
    return {
        "title": "Answers given",
        "range": [-0.3, max(answers, 5) + 0.4],
        "zeroline": False,
        **ticks,
    }
