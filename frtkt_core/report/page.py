"""A comparison's report: one HTML file that opens offline and names no student."""

import json
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from frtkt_core.charts import models, skills, style, times
from frtkt_core.report import reading, tables
from frtkt_core.report.exports import groupings
from frtkt_core.report.methods import methods_paragraph
from frtkt_core.report.run_record import run_record
from frtkt_core.report.templates import TEMPLATES
from frtkt_core.saved import Setup, as_plain
from frtkt_core.study import Comparison, wording
from frtkt_core.study.overview import Overview


def report_html(comparison: Comparison, setup: Setup | None = None) -> str:
    """The report of a comparison, as HTML.

    `setup` says how the log was read. The study's settings come from the comparison instead.
    """
    whole, settings = comparison.split.whole, comparison.settings
    fitted = whole.bkt(settings.bkt).summary()
    overview = Overview(comparison.in_full())
    figures = {
        "errors": models.errors(overview.errors()),
        "calibration": models.calibration(comparison),
        "skills": skills.guess_and_slip(fitted),
    }
    if comparison.verdict and comparison.timing:
        figures["time_adds"] = models.time_adds(overview.time_adds())
        figures["students"] = models.student_gains(comparison.verdict.test)
        figures["table"] = times.table(comparison.time_cells, comparison.timing.fallback)
    figures["leaderboard"] = models.leaderboard(overview.comparison)
    facts = run_record(comparison, setup or Setup())
    used, usual = (_flat(each) for each in (facts["settings"], as_plain(Setup())))
    return document(
        "report.html",
        figures,
        whole.log.simulated,
        comparison=comparison,
        overview=overview,
        wording=wording,
        groupings=groupings(comparison),
        reading=reading,
        fitted=fitted,
        facts=facts,
        settings={name: value for name, value in used.items() if value != usual.get(name)},
        methods=methods_paragraph(comparison),
    )


def document(template: str, figures: dict[str, go.Figure], simulated: bool, **values: Any) -> str:
    """A template filled in, as one file that holds its figures and what draws them."""
    return TEMPLATES.get_template(template).render(
        **values,
        simulated=simulated,
        tables=tables,
        figures={name: _for_the_page(figure) for name, figure in figures.items()},
        config={**style.CONFIG, "displayModeBar": False},
        plotly=get_plotlyjs(),
    )


def _flat(settings: dict[str, Any]) -> dict[str, str]:
    """The reading and study settings by dotted name. The plan is too long to print."""
    given = settings["reading"].items()
    reading = {name: value for name, value in given if name != "plan" and value not in ([], {})}
    (row,) = pd.json_normalize({"reading": reading, "study": settings["study"]}).to_dict("records")
    return {name: json.dumps(value, ensure_ascii=False) for name, value in row.items()}


def _for_the_page(figure: go.Figure) -> object:
    """A figure as plain data, with no background, so that the style sheet decides light or dark."""
    clear = {"paper_bgcolor": "rgba(0, 0, 0, 0)", "plot_bgcolor": "rgba(0, 0, 0, 0)"}
    figure.update_layout(template="none", width=680, **clear)
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(gridcolor=style.FAINT, zerolinecolor=style.FAINT, title_standoff=12)
    return json.loads(figure.to_json())
