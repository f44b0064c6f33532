"""The commands that fit a model to save, or use one."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import frtkt_core as frtkt
from frtkt_core.cli.inputs import Join, Json, Logs, read_study, with_model_columns
from frtkt_core.cli.options import (
    banding,
    binning,
    more_models,
    reading,
    tracing,
)
from frtkt_core.cli.terminal import progress
from frtkt_core.cli.wiring import Write, command
from frtkt_core.files import Content

if TYPE_CHECKING:
    from frtkt_core.saved import Setup


@command(reading, binning, tracing, more_models)
def fit(
    setup: "Setup",
    write: Write,
    logs: Logs,
    out: Annotated[Path, Option(help="The model file to write.")],
    join: Join = None,
    json: Json = False,
) -> None:
    """Fit the models to all students, and save them. The file holds no student data."""
    from frtkt_core.cli import printing
    from frtkt_core.saved import as_json

    study = read_study(setup, logs, None, join)
    model = frtkt.fit_model(study, setup.study, progress())
    write([(out, as_json(model))])
    printing.model(model, study, json)


@command(reading)
def predict(
    setup: "Setup",
    write: Write,
    model: Annotated[Path, Argument(help="A file from frtkt fit, or from the dashboard.")],
    logs: Logs,
    out: Annotated[Path, Option(help="A row an answer, as .csv or .parquet.")],
    explain: Annotated[
        bool, Option("--explain", help="Write the parts of the ratings' predictions instead.")
    ] = False,
    join: Join = None,
    json: Json = False,
) -> None:
    """Apply a saved model to a log."""
    from frtkt_core.cli import printing
    from frtkt_core.log.export import table_content
    from frtkt_core.reading.read import ONLY_FOR_A_FIT

    loaded = frtkt.load_model(model)
    options = with_model_columns(setup, loaded).reading.answered({"accept": ONLY_FOR_A_FIT})
    log = frtkt.read_log(logs, options, progress(), join=join or ())
    write([(out, table_content(loaded.explain(log) if explain else loaded.predict(log), out))])
    printing.prediction(loaded, log, json)


def _day(about: str) -> Any:
    return Option(help=about, formats=["%Y-%m-%d"], metavar="YYYY-MM-DD")


@command(reading, binning, tracing, banding)
def class_(
    setup: "Setup",
    write: Write,
    logs: Logs,
    out: Annotated[Path, Option(help="The folder for the sheet and the tables.")],
    model: Annotated[Path | None, Option(help="A saved model. Default: a fit to this log.")] = None,
    only: Annotated[
        list[str] | None, Option("--class", metavar="NAME", help="Only this class. Repeatable.")
    ] = None,
    as_of: Annotated[
        datetime | None, _day("The class as it stood on this day. Default: the log's last.")
    ] = None,
    since: Annotated[
        datetime | None, _day("Progress from this day on. Default: the latest sitting.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None, Option(metavar="QUIZ QUIZ", help="Progress between these two.")
    ] = None,
    hide_names: Annotated[
        bool, Option("--hide-names", help="Number the students instead.")
    ] = False,
    join: Join = None,
) -> None:
    """Who needs help with what: a sheet to print, a slip for each student, a grid, and progress."""
    from frtkt_core.classroom import Aliases, ClassModel
    from frtkt_core.log.export import csv_download, labelled, table_content
    from frtkt_core.parallel import in_background

    saved = frtkt.load_model(model) if model else None
    study = read_study(with_model_columns(setup, saved), logs, None, join)
    day, start = (each and each.date() for each in (as_of, since))
    fitting = in_background(lambda: ClassModel.of(study, setup.study, saved, day, progress()))
    from frtkt_core.cli import printing  # these load while the model is fitted
    from frtkt_core.report import class_sheet, class_tables

    log, basis = study.log, fitting.result()
    notes, checking = [basis.note] if saved else [], in_background(basis.track_record)
    room = frtkt.Classroom.of(log, basis.model, setup.classroom, as_of=day, since=start)
    room = room.only(only or ())
    room = room.between(*between) if between else room
    if hide_names:
        room = room.renamed(Aliases(log.students).name)
    simulated = log.simulated or basis.model.simulated
    files: dict[str, Content] = {
        name: table_content(labelled(table, simulated), Path(name))
        for name, table in (("mastery.csv", room.mastery), ("progress.csv", room.progress))
    }
    if why := class_sheet.too_large(room):
        notes.append(why)
        # An earlier run's would pass for this one's, and may name students.
        files |= {name: why for name in ("class.html", "grid.csv") if (out / name).exists()}
    else:
        grid = in_background(
            lambda: csv_download(labelled(class_tables.spreadsheet(room), simulated))
        )
        files["class.html"] = class_sheet.sheet_html(
            room, checking.result(), ", ".join(only or ["Class sheet"]), notes, log.simulated
        )
        files["grid.csv"] = grid.result()
    write([(out / name, content) for name, content in files.items()])
    printing.classroom(room, checking.result(), notes, simulated)
