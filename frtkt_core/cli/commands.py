"""Each command reads its inputs, makes one call into the core, and hands the result on."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import frtkt_core as frtkt
from frtkt_core.cli.options import (
    banding,
    fitting,
    grouping,
    more_models,
    reading,
    scoring,
    testing,
    tracing,
)
from frtkt_core.cli.terminal import aside, progress
from frtkt_core.cli.wiring import Write, command
from frtkt_core.errors import InputError, quoted, require
from frtkt_core.files import Content, to_json

if TYPE_CHECKING:
    from frtkt_core.saved import Setup
    from frtkt_core.study import Study
    from frtkt_core.workspace.work import Work

Logs = Annotated[list[Path], Argument(metavar="LOG...", help="The files of one log, or a project.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Join = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A side table of problems or of students. Repeatable."),
]
TestLog = Annotated[
    list[Path] | None, Option(metavar="LOG", help="Test on this log instead of folds. Repeatable.")
]


@command(reading, fitting, tracing, testing)
def app(
    setup: "Setup | None" = None,
    project: "Work | None" = None,
    logs: Annotated[
        list[Path] | None, Argument(metavar="[LOG]...", help="A log's files, or a project.")
    ] = None,
    join: Join = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: 8501.")] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
) -> None:
    """Open the dashboard."""
    from frtkt_core.ui.server import serve
    from frtkt_core.workspace.shelf import Keeping

    Keeping.from_environment()  # refuses a setting that is no number
    if logs or setup:  # otherwise the core is imported while the browser starts
        from frtkt_core.ui.visit import OPENING
        from frtkt_core.workspace.files import Files
        from frtkt_core.workspace.work import Work

        work = project or Work()
        work = work.with_setup(setup) if setup else work
        if logs and not project:
            work = work.with_files(Files(tuple(logs), (), work.next_options, tuple(join or ())))
        OPENING.work, OPENING.data = work, work.files.read(progress())
    serve(port, browser)


@command(reading)
def inspect(
    setup: "Setup",
    write: Write,
    logs: Logs,
    out: Annotated[Path | None, Option(help="Write the clean log, as .csv or .parquet.")] = None,
    excluded_out: Annotated[
        Path | None, Option("--excluded", help="Write the rows that were left out.")
    ] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Say how a log is read, and account for every row."""
    from frtkt_core.cli import printing
    from frtkt_core.logs.export import clean_table, table_content
    from frtkt_core.logs.reopening import excluded_rows

    log = frtkt.read_log(logs, setup.reading, progress(), join=join or ())
    files = [(out, table_content(clean_table(log), out))] if out else []
    if excluded_out:
        files.append(
            (
                excluded_out,
                table_content(
                    excluded_rows(log.audit, logs, setup.reading, join=join or ()), excluded_out
                ),
            )
        )
    write(files)
    printing.audit(log, json)


@command(reading, fitting, tracing, testing, more_models, grouping)
def compare(
    setup: "Setup",
    write: Write,
    logs: Logs,
    test: TestLog = None,
    out: Annotated[
        Path | None, Option(help="Write results, predictions and a report to this folder.")
    ] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Does response time improve knowledge tracing on this log?"""
    from frtkt_core.cli import printing
    from frtkt_core.logs.export import table_content
    from frtkt_core.report import exports, record, report_html

    study = _tested(setup, logs, test, join)
    result = study.compare(setup.study, progress())
    if out:
        files: dict[str, Content] = {
            "results.json": to_json(record(result, setup)),
            "report.html": report_html(result, setup),
            **{name: make() for name, make in exports.latex_tables(result).items()},
            **{
                name: table_content(make(), Path(name))
                for name, make in exports.result_tables(result).items()
            },
        }
        write([(out / name, content) for name, content in files.items()])
    printing.comparison(result, setup, json)


@command(reading, fitting, tracing, testing)
def tune(
    setup: "Setup",
    write: Write,
    logs: Logs,
    test: TestLog = None,
    placebo: Annotated[
        bool, Option("--placebo", help="Also try --cuts on shuffled times.")
    ] = False,
    out: Annotated[Path | None, Option(help="Write the error at each setting of the grid.")] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Search for the best cuts, inside each training fold."""
    from frtkt_core.cli import printing
    from frtkt_core.logs.export import labelled, table_content
    from frtkt_core.report.exports import marked
    from frtkt_core.study.tuning import error_surface

    study = _tested(setup, logs, test, join)
    result = frtkt.tune(study, setup.study, progress())
    shuffled = frtkt.placebo(study, setup.study, progress()) if placebo else None
    if out:
        about = setup.study.describe(bool(test))  # its lowest cell is a hand-picked one
        surface = labelled(marked(error_surface(study, setup.study), about), study.log.simulated)
        write([(out, table_content(surface, out))])
    printing.tuning(result, shuffled, study.split(setup.study), json)


@command(reading, scoring, tracing)
def scores(
    setup: "Setup",
    write: Write,
    logs: Logs,
    scores: Annotated[Path | None, Option(help="A table with a row a student.")] = None,
    out: Annotated[Path | None, Option(help="Write each logged student's predicted score.")] = None,
    strands_out: Annotated[
        Path | None, Option(help="Write each student's predicted strands, and who is at risk.")
    ] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """How well does the log predict a standardised test?"""
    from frtkt_core.cli import printing
    from frtkt_core.logs.export import table_content

    if scores is None:
        raise InputError("No scores were given. Name their file with --scores.")
    log = frtkt.read_log(logs, setup.reading, progress(), join=join or ())
    result = frtkt.predict_scores(log, scores, setup.scores, setup.study.bkt, progress())
    files = [(out, table_content(result.predictions(), out))] if out else []
    if strands_out:
        files.append((strands_out, table_content(result.strand_predictions(), strands_out)))
    write(files)
    printing.scores(result, json)


@command(reading, fitting, tracing, more_models)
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

    study = _study(setup, logs, None, join)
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
    from frtkt_core.logs.export import table_content

    loaded = frtkt.load_model(model)
    log = frtkt.read_log(logs, _keeping(setup, loaded).reading, progress(), join=join or ())
    write([(out, table_content(loaded.explain(log) if explain else loaded.predict(log), out))])
    printing.prediction(loaded, log, json)


@command(reading, fitting, tracing, banding)
def class_(
    setup: "Setup",
    write: Write,
    logs: Logs,
    out: Annotated[Path, Option(help="The folder for the sheet and the tables.")],
    model: Annotated[Path | None, Option(help="A saved model. Default: a fit to this log.")] = None,
    only: Annotated[
        list[str] | None, Option("--class", metavar="NAME", help="Only this class. Repeatable.")
    ] = None,
    hide_names: Annotated[
        bool, Option("--hide-names", help="Number the students instead.")
    ] = False,
    join: Join = None,
) -> None:
    """Who needs help with what: a sheet to print, a slip for each student, and a grid."""
    from frtkt_core.classroom import Aliases, TrackRecord
    from frtkt_core.classroom.room import suits
    from frtkt_core.cli import printing
    from frtkt_core.logs.export import csv_download, labelled, table_content
    from frtkt_core.report import class_sheet, class_tables
    from frtkt_core.report.coverage import coverage

    saved = frtkt.load_model(model) if model else None
    study, settings = (
        _study(_keeping(setup, saved), logs, None, join),
        replace(setup.study, models=()),
    )
    log = study.log
    notes = [coverage(saved, log, used=suits(saved, log))] if saved else []
    if saved and suits(saved, log):
        used, record = saved, TrackRecord.of(saved, log)
    else:
        used, record = (
            frtkt.fit_model(study, settings, progress()),
            TrackRecord.by_folds(study, settings, progress()),
        )
    room = frtkt.Classroom.of(log, used, setup.classroom).only(only or ())
    if hide_names:
        room = room.renamed(Aliases(log.students).name)
    simulated = log.simulated or used.simulated
    files: dict[str, Content] = {
        "mastery.csv": table_content(labelled(room.mastery, simulated), Path("mastery.csv"))
    }
    if why := class_sheet.too_large(room):
        notes.append(why)
    else:
        grid = csv_download(labelled(class_tables.spreadsheet(room), simulated))
        files["class.html"] = class_sheet.sheet_html(
            room, record, ", ".join(only or ["Class sheet"]), notes, log.simulated
        )
        files["grid.csv"] = lambda file: file.write(grid)
    write([(out / name, content) for name, content in files.items()])
    printing.classroom(room, record, notes, simulated)


@command()
def simulate(
    write: Write,
    out: Annotated[Path, Option(help="The log to write, as .csv or .parquet.")],
    students: int = 400,
    answers: Annotated[int | None, Option(help="In all. Default: 150 a student.")] = None,
    skills: int = 12,
    problems_per_skill: int = 15,
    link: Annotated[float, Option(help="How much time bears on results. At 0 it is noise.")] = 1.0,
    ability: Annotated[float, Option(help="The spread of students, in logits.")] = 0.7,
    difficulty: Annotated[float, Option(help="The spread of problems, in logits.")] = 0.5,
    seed: int = 0,
    scores_out: Annotated[
        Path | None, Option("--scores", help="Also write simulated test scores.")
    ] = None,
) -> None:
    """Write a simulated log, and beside it its true parameters."""
    from frtkt_core.logs.export import clean_table, table_content

    size = (students, 150 * students if answers is None else answers, skills, problems_per_skill)
    made = frtkt.simulate_log(frtkt.Simulation(*size, link, ability, difficulty, seed))
    files = [
        (out, table_content(clean_table(made.log), out)),
        (out.parent / f"{out.stem}.truth.json", to_json(made.truth())),
    ]
    if scores_out:
        files.append((scores_out, table_content(made.scores(), scores_out)))
    write(files)


def _keeping(setup: "Setup", model: "frtkt.Model | None") -> "Setup":
    """With the columns that the model's parameters differ by."""
    keep = (*setup.reading.keep, *(model.kept_columns if model else ()))
    return replace(setup, reading=replace(setup.reading, keep=keep))


def _tested(setup: "Setup", logs: list[Path], test: TestLog, join: Join) -> "Study":
    require(
        test or not setup.test_log,
        f"These settings were used with the test log {quoted(setup.test_log, 3)}. Give it with "
        "--test, or give --folds to test on folds instead.",
    )
    return _study(setup, logs, test, join)


def _study(setup: "Setup", logs: list[Path], test: TestLog, join: Join) -> "Study":
    from frtkt_core.bkt.forest import COMPILING, compiled
    from frtkt_core.logs.read import read_logs
    from frtkt_core.study import Study

    if test:
        train, held_out = read_logs([logs, test], setup.reading, progress(), join=join or ())
        study = Study(train, held_out)
    else:
        study = Study(frtkt.read_log(logs, setup.reading, progress(), join=join or ()))
    if not compiled():
        aside(COMPILING)
    return study


ALL = (app, inspect, compare, tune, scores, fit, predict, class_, simulate)
