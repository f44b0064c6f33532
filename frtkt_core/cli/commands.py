"""The commands. Each reads its inputs, makes one call into the core, and hands the result on."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

from typer import Argument, Option

import frtkt_core as frtkt
from frtkt_core.cli.options import (
    banding,
    binning,
    grouping,
    more_models,
    reading,
    scoring,
    stopping,
    testing,
    tracing,
)
from frtkt_core.cli.terminal import aside, progress
from frtkt_core.cli.wiring import Files, Write, as_content, command
from frtkt_core.errors import InputError, quoted, require
from frtkt_core.files import to_json, write_content

if TYPE_CHECKING:
    from frtkt_core.saved import Setup
    from frtkt_core.workspace.project import Project

_SLOWEST_FILES = ("predictions.csv", "skills.csv")
"""A comparison starts on these first."""
Logs = Annotated[list[Path], Argument(metavar="LOG...", help="The files of one log, or a project.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Join = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A side table of problems or of students. Repeatable."),
]
TestLog = Annotated[
    list[Path] | None, Option(metavar="LOG", help="Test on this log instead of folds. Repeatable.")
]


def _keeping(setup: "Setup", columns: tuple[str, ...]) -> "Setup":
    """The settings, changed to keep these columns when the log is read."""
    return replace(setup, reading=setup.reading.answered({"keep": columns}))


def _tested_study(setup: "Setup", logs: list[Path], test: TestLog, join: Join) -> "frtkt.Study":
    """Read a study as `_study` does, but insist on a test log if the settings name one."""
    require(
        test or not setup.test_log,
        f"These settings were used with the test log {quoted(setup.test_log, 3)}. Give it with "
        "--test, or give --folds to test on folds instead.",
    )
    return _study(setup, logs, join, test)


def _study(setup: "Setup", logs: list[Path], join: Join, test: TestLog = None) -> "frtkt.Study":
    """Read the log and any test log, and say so if the kernels have yet to be compiled."""
    from frtkt_core.bkt.forest import COMPILING, compiled

    groups = [logs, test] if test else [logs]
    read = frtkt.read_logs(groups, setup.reading, progress(), join=join or ())
    if not compiled():
        aside(COMPILING)
    return frtkt.Study(read[0], read[1] if test else None)


@command(reading, binning, tracing, testing)
def app(
    setup: "Setup | None" = None,
    project: "Project | None" = None,
    logs: Annotated[
        list[Path] | None, Argument(metavar="[LOG]...", help="A log's files, or a project.")
    ] = None,
    join: Join = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: 8501.")] = None,
    browser: Annotated[bool, Option(help="Open a browser tab.")] = True,
) -> None:
    """Open the dashboard."""
    from frtkt_core.ui.host.server import serve
    from frtkt_core.workspace.idle_work import Retention

    Retention.from_environment()  # refuses a setting that is no number
    if logs or setup:  # otherwise the core is imported while the browser starts
        from frtkt_core.ui.visit import STARTING
        from frtkt_core.workspace.start import starting_work

        files = tuple(logs or ()), tuple(join or ())
        STARTING.work, STARTING.data = starting_work(*files, setup, project, progress())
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
    plan_out: Annotated[
        Path | None, Option(help="Write the plan, even if there are questions, to edit for --plan.")
    ] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Say how a log is read, and account for every row."""
    from frtkt_core.cli import printing
    from frtkt_core.log.export import clean_table
    from frtkt_core.reading.read import read_and_propose
    from frtkt_core.report.excluded import excluded_rows
    from frtkt_core.saved import plan_json

    try:
        (log,), proposal = read_and_propose([logs], setup.reading, progress(), join or ())
    except InputError as error:
        if plan_out and error.proposal and error.proposal.tables:
            write([(plan_out, plan_json(error.proposal.plan))])
        raise
    files: Files = [(out, clean_table(log))] if out else []
    if plan_out:
        files.append((plan_out, plan_json(proposal.plan)))
    if excluded_out:
        files.append((excluded_out, excluded_rows(log.audit, logs, setup.reading, join=join or ())))
    write(files)
    printing.audit(log, proposal.plan, json)


@command(reading, binning, tracing, testing, more_models, grouping)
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
    from frtkt_core.report import exports
    from frtkt_core.report.page import report_html
    from frtkt_core.report.run_record import run_record

    study = _tested_study(setup, logs, test, join)
    result = study.compare(setup.study, progress())
    if out:
        makers: dict[str, Callable[[], Any]] = {
            "results.json": lambda: to_json(run_record(result, setup)),
            "report.html": lambda: report_html(result, setup),
            **exports.latex_tables(result),
            **exports.result_tables(result),
        }

        def made(name: str, file: BinaryIO) -> None:
            write_content(as_content(makers[name](), Path(name)), file)

        names = sorted(makers, key=lambda name: name not in _SLOWEST_FILES)
        write([(out / name, partial(made, name)) for name in names])
    printing.comparison(result, setup, json)


@command(reading, binning, tracing, testing, more_models)
def across(
    setup: "Setup",
    write: Write,
    sources: Annotated[
        list[Path], Argument(metavar="LOG...", help="Each a log, a project or a results.json.")
    ],
    out: Annotated[Path | None, Option(help="Write a report and tables to this folder.")] = None,
    json: Json = False,
) -> None:
    """Does response time help across tutors? Each log is compared alone, and the gains pooled."""
    from frtkt_core.cli import printing
    from frtkt_core.report.across import across_files

    result = frtkt.across(sources, setup.study, progress(), reading=setup.reading)
    if out:
        write([(out / name, make()) for name, make in across_files(result).items()])
    printing.across(result, json)


@command(reading, binning, tracing, testing)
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
    from frtkt_core.log.export import labelled
    from frtkt_core.report.exports import marked
    from frtkt_core.study.cut_search import error_surface

    study = _tested_study(setup, logs, test, join)
    result = frtkt.tune(study, setup.study, progress())
    shuffled = frtkt.placebo(study, setup.study, progress()) if placebo else None
    if out:
        about = setup.study.describe(bool(test))  # its lowest cell is a hand-picked one
        surface = labelled(marked(error_surface(study, setup.study), about), study.log.simulated)
        write([(out, surface)])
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

    if scores is None:
        raise InputError("No scores were given. Name their file with --scores.")
    log = frtkt.read_log(logs, setup.reading, progress(), join=join or ())
    result = frtkt.predict_scores(log, scores, setup.scores, setup.study.bkt, progress())
    files = [(out, result.predictions())] if out else []
    if strands_out:
        files.append((strands_out, result.strand_predictions()))
    write(files)
    printing.scores(result, json)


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

    study = _study(setup, logs, join)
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
    from frtkt_core.reading.read import ONLY_FOR_A_FIT

    loaded = frtkt.load_model(model)
    options = _keeping(setup, loaded.kept_columns).reading.answered({"accept": ONLY_FOR_A_FIT})
    log = frtkt.read_log(logs, options, progress(), join=join or ())
    write([(out, loaded.explain(log) if explain else loaded.predict(log))])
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
    from frtkt_core.log.export import csv_download, labelled
    from frtkt_core.parallel import in_background

    saved = frtkt.load_model(model) if model else None
    study = _study(_keeping(setup, saved.kept_columns if saved else ()), logs, join)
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
    files = {"mastery.csv": labelled(room.mastery, simulated)}
    files["progress.csv"] = labelled(room.progress, simulated)
    if why := class_sheet.too_large(room):
        notes.append(why)
        # An earlier run's would pass for this one's, and may name students.
        files |= {name: why for name in ("class.html", "grid.csv") if (out / name).exists()}
    else:
        grid = in_background(
            lambda: csv_download(labelled(class_tables.spreadsheet(room), simulated))
        )
        title = ", ".join(only or ["Class sheet"])
        files["class.html"] = class_sheet.sheet_html(
            room, checking.result(), title, notes, log.simulated
        )
        files["grid.csv"] = grid.result()
    write([(out / name, content) for name, content in files.items()])
    printing.classroom(room, checking.result(), notes, simulated)


@command(reading, binning, tracing, testing, stopping)
def replay(
    setup: "Setup",
    write: Write,
    logs: Logs,
    test: TestLog = None,
    out: Annotated[Path | None, Option(help="Write a row for each rule and value.")] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """How much of today's practice would an early exit save, and how ready would students be?"""
    from frtkt_core.cli import printing
    from frtkt_core.log.export import labelled

    study = _tested_study(setup, logs, test, join)
    result = frtkt.replay(study, setup.tutor, setup.study, progress())
    if out:
        write([(out, labelled(result.rules, result.log.simulated))])
    printing.replay(result, json)


@command(reading, binning, tracing, stopping)
def parameters(
    setup: "Setup",
    write: Write,
    logs: Logs,
    out: Annotated[Path | None, Option(help="The file to write.")] = None,
    kind: Annotated[
        str | None,
        Option("--format", help="csv, oatutor, pybkt or hmm-scalable. Default: as today's."),
    ] = None,
    early_exit: Annotated[
        bool, Option("--early-exit", help="Write the exit that replay suggests.")
    ] = False,
    mend: Annotated[bool, Option(help="Mend the skills that would misbehave.")] = True,
    thresholds_out: Annotated[
        Path | None, Option("--thresholds", help="Also write each skill's threshold, as JSON.")
    ] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Today's parameters with new values in them, and what those would do in the tutor."""
    from frtkt_core.cli import printing
    from frtkt_core.tutor import wording

    study, tutor = _study(setup, logs, join), setup.tutor
    rule = tutor.chosen if tutor.chosen and not tutor.chosen.kind.given else None
    if early_exit:
        played = frtkt.replay(study, replace(tutor, chosen=None), setup.study, progress())
        if not played.suggestion:
            raise InputError(" ".join(wording.finding(played)))
        rule = played.suggestion.rule
    shipment = frtkt.fit_parameters(study, rule, setup.study, tutor=tutor, format=kind, mend=mend)
    files = [(out, shipment.text())] if out else []
    files += [(thresholds_out, shipment.thresholds_json())] if thresholds_out else []
    write(files)
    printing.shipment(shipment, json, whole=not out)


@command(reading, binning, tracing, testing)
def skills(
    setup: "Setup",
    write: Write,
    logs: Logs,
    against: Annotated[
        str | None,
        Option(
            help="Compare with the skills of a column, a KC model or problem.", metavar="COLUMN"
        ),
    ] = None,
    out: Annotated[Path | None, Option(help="The folder for skills.csv and problems.csv.")] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Which skills and problems need mending? Would another skill model predict better?"""
    from frtkt_core.cli import printing
    from frtkt_core.log.export import labelled
    from frtkt_core.workspace.outline import header_for, outline

    column = against and header_for(against, outline(logs, setup.reading, join or ()))
    study = _study(_keeping(setup, (column,)) if column else setup, logs, join)
    health, other = frtkt.check_skills(study, setup.study), None
    if against:
        other = frtkt.compare_skill_models(study, column or against, setup.study, progress())
    if out:
        tables = {"skills.csv": health.skills, "problems.csv": health.problems}
        tables |= {"skill_models.csv": other.by_skill()} if other else {}
        write([(out / name, labelled(each, study.log.simulated)) for name, each in tables.items()])
    printing.health(health, other, json)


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
    from frtkt_core.log.export import clean_table

    size = (students, 150 * students if answers is None else answers, skills, problems_per_skill)
    made = frtkt.simulate_log(frtkt.Simulation(*size, link, ability, difficulty, seed))
    files = [(out, clean_table(made.log))]
    files.append((out.parent / f"{out.stem}.truth.json", to_json(made.truth())))
    if scores_out:
        files.append((scores_out, made.scores()))
    write(files)
