"""How each result shows in a notebook, and which of the dashboard's figures it can draw."""

from collections.abc import Callable, Mapping
from functools import partial, singledispatch
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from frtkt_core.bkt import BktFit
from frtkt_core.charts import across, classes, content, models, scores, skills, style, times, tutor
from frtkt_core.classroom import Classroom
from frtkt_core.classroom import wording as class_wording
from frtkt_core.content import Health, SkillModels
from frtkt_core.errors import quoted, require
from frtkt_core.models.serving.model import Model
from frtkt_core.proficiency import ScoreStudy
from frtkt_core.report import class_tables, content_tables, score_tables, tables, tutor_tables
from frtkt_core.report.exports import caveat
from frtkt_core.report.templates import TEMPLATES
from frtkt_core.study import Comparison, Placebo, Tuning, summaries, wording
from frtkt_core.study.overview import Overview
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.side_by_side import Across
from frtkt_core.tutor import Replay, Shipment
from frtkt_core.tutor import wording as tutor_wording

MOST_ROWS = 30
Figures = dict[str, Callable[[], go.Figure]]
"""A function to draw each figure, by its kind."""


class View(NamedTuple):
    """A result's sentences, table and figures. The first figure is its main one."""

    said: tuple[str, ...]
    table: Callable[[], pd.DataFrame]
    figures: Mapping[str, Callable[[], go.Figure]]
    simulated: bool
    exploratory: str = ""


def html(result: object) -> str:
    """A result's finding and its table, as HTML."""
    own = view(result)
    table, marks = own.table(), caveat(own.simulated, own.exploratory)
    more = f"The first {MOST_ROWS} of {len(table):,} rows." * (len(table) > MOST_ROWS)
    kinds = f"plot() takes {quoted(own.figures, 12)}." * (len(own.figures) > 1)
    return TEMPLATES.get_template("notebook.html").render(
        said=own.said, rows=table.head(MOST_ROWS), after=f"{marks} {more} {kinds}"
    )


def plot(result: object, kind: str | None) -> go.Figure:
    """One of a result's figures, with any caveat written on it."""
    own = view(result)
    require(own.figures, f"A {type(result).__name__} has no figure here. Look at its table.")
    kind = kind or next(iter(own.figures))
    require(kind in own.figures, f"There is no {quoted([kind])}. Give {quoted(own.figures, 12)}.")
    figure = own.figures[kind]().update_layout(template="plotly_white")
    if marks := caveat(own.simulated, own.exploratory):
        style.add_caveat(figure, marks)
    return figure


@singledispatch
def view(result: object) -> View:
    """The view of any kind of result."""
    raise TypeError(type(result))


@view.register
def _comparison(result: Comparison) -> View:
    whole, settings = result.split.whole, result.settings
    figures: Figures = {
        "errors": lambda: models.errors(Overview(result).errors()),
        "leaderboard": partial(models.leaderboard, result),
        "calibration": partial(models.calibration, result),
        "students": partial(models.student_gains, result.main_test),
        "ability": lambda: models.groups(result.by("ability"), result.main_test.model),
    }
    if result.timed and (timing := result.timing):
        figures["time_adds"] = lambda: models.time_adds(Overview(result).time_adds())
        figures["table"] = lambda: times.table(result.time_table(), timing.fallback)
        figures["curve"] = lambda: times.rank_curve(
            summaries.rank_curve(whole, settings), settings.cuts
        )
    exploratory = result.description * result.exploratory
    table = partial(tables.leaderboard, result)
    return View((result.headline, result.detail), table, figures, result.log.simulated, exploratory)


@view.register
def _across(result: Across) -> View:
    figures = {base: partial(across.forest, result, base) for base in result.bases}
    figures["table"] = partial(across.time_bins, result)
    said = (result.headline, result.detail, *result.notes)
    return View(said, partial(tables.logs, result), figures, result.simulated)


@view.register
def _paired(result: PairedTest) -> View:
    figures = {"students": partial(models.student_gains, result)}
    table = partial(tables.tests, [result.to_dict(brief=True)])
    return View((), table, figures, result.first.log.simulated)


@view.register
def _tuning(result: Tuning) -> View:
    tests = [each.test.to_dict(brief=True) for each in (result.verdict, result.against_default)]
    said = (result.sentence, wording.after_search(result.verdict))
    figures = {"errors": lambda: times.error_map(result.surface(), result.cuts[1], result.cuts)}
    return View(said, partial(tables.tests, tests), figures, result.verdict.base.log.simulated)


@view.register
def _placebo(result: Placebo) -> View:
    row = {"Real gain": result.gain, "Best shuffled": result.shuffled.max(), "p": result.p}
    table = partial(pd.DataFrame, [{name: f"{value:z.4f}" for name, value in row.items()}])
    figures = {"shuffles": partial(times.placebo, result)}
    return View((result.sentence,), table, figures, result.simulated)


@view.register
def _fit(result: BktFit) -> View:
    table = result.summary()
    figures = {"guess_and_slip": partial(skills.guess_and_slip, table)}
    return View((), partial(tables.skills, table), figures, result.forest.log.simulated)


@view.register
def _model(result: Model) -> View:
    rows = pd.DataFrame({"skill": name, **vars(own)} for name, own in result.skills.items())
    said = f"It holds {', '.join(result.parts)}."
    return View((said,), partial(tables.skills, rows), {}, result.simulated)


@view.register
def _health(result: Health) -> View:
    most_answered = result.skills.nlargest(MOST_ROWS, "answers")["skill"].tolist()
    figures: Figures = {
        "curves": partial(content.curves, result.curves, most_answered),
        "problems": lambda: content.problems(result.problems),
        "guess_and_slip": partial(skills.guess_and_slip, result.skills),
    }
    table = partial(content_tables.findings, result)
    return View((result.headline, result.detail), table, figures, result.log.simulated)


@view.register
def _skill_models(result: SkillModels) -> View:
    table = partial(content_tables.skill_models, result, MOST_ROWS)
    return _paired(result.test)._replace(said=(result.headline, result.detail), table=table)


@view.register
def _replay(result: Replay) -> View:
    table = partial(tutor_tables.by_third, result.change) if result.change else pd.DataFrame
    figures = {name: partial(tutor.exits, result.exits, name) for name in result.exits}
    return View(tutor_wording.finding(result), table, figures, result.log.simulated)


@view.register
def _shipment(result: Shipment) -> View:
    said = (tutor_wording.the_file(result), *tutor_wording.notices(result))
    table = result.changes.round(3)
    return View(said, partial(table.fillna, ""), {}, result.simulated)


@view.register
def _classroom(result: Classroom) -> View:
    def term() -> go.Figure:
        rows = result.term[result.term["skill"].isin(result.skills[:6])]
        return classes.term(rows, result.sittings)

    def table() -> pd.DataFrame:
        return class_tables.spreadsheet(result.only(skills=result.skills[:8])).fillna("")

    bands = partial(classes.bands_by_skill, result.by_skill.head(MOST_ROWS))
    figures: Figures = {"bands": bands, "term": term}
    return View(class_wording.finding(result), table, figures, result.model.simulated)


@view.register
def _scores(result: ScoreStudy) -> View:
    figures = {"predictions": partial(scores.predicted_and_actual, result.model, result.grades)}
    if result.across_years:
        figures["later"] = partial(scores.triangle, result.across_years, "Later test")
    if result.by_month is not None:
        figures["months"] = partial(scores.by_month, result.by_month)
    table = partial(score_tables.score_models, result)
    return View((result.headline, result.detail), table, figures, result.simulated)
