"""The commands `app`, `inspect`, `compare`, `across`, `tune`, `scores` and `simulate`.

Each command reads its inputs, makes one call into the core, and hands the result on.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

from typer import Argument, Option

import frtkt_core as frtkt
from frtkt_core.cli.inputs import Join, Json, Logs, TestLog, tested_study
from frtkt_core.cli.options import (
    binning,
    grouping,
    more_models,
    reading,
    scoring,
    testing,
    tracing,
)
from frtkt_core.cli.terminal import progress
from frtkt_core.cli.wiring import Write, command
from frtkt_core.errors import InputError
from frtkt_core.files import to_json, write_content

if TYPE_CHECKING:
    from frtkt_core.saved import Setup
    from frtkt_core.workspace.project import Project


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
    from frtkt_core.log.export import clean_table, table_content
    from frtkt_core.reading.read import read_and_propose
    from frtkt_core.report.excluded import excluded_rows
    from frtkt_core.saved import plan_json

    try:
        (log,), proposal = read_and_propose([logs], setup.reading, progress(), join or ())
    except InputError as error:
        if plan_out and error.proposal and error.proposal.tables:
            write([(plan_out, plan_json(error.proposal.plan))])
        raise
    files = [(out, table_content(clean_table(log), out))] if out else []
    files += [(plan_out, plan_json(proposal.plan))] if plan_out else []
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
    from frtkt_core.log.export import table_content
    from frtkt_core.report import exports
    from frtkt_core.report.page import report_html
    from frtkt_core.report.run_record import run_record

    study = tested_study(setup, logs, test, join)
    result = study.compare(setup.study, progress())
    if out:
        makers: dict[str, Callable[[], Any]] = {
            "results.json": lambda: to_json(run_record(result, setup)),
            "report.html": lambda: report_html(result, setup),
            **exports.latex_tables(result),
            **exports.result_tables(result),
        }

        def made(name: str, file: BinaryIO) -> None:
            content = makers[name]()
            is_text = isinstance(content, str)
            write_content(content if is_text else table_content(content, Path(name)), file)

        slowest_first = sorted(
            makers, key=lambda name: name not in ("predictions.csv", "skills.csv")
        )
        write([(out / name, partial(made, name)) for name in slowest_first])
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
    from frtkt_core.log.export import labelled, table_content
    from frtkt_core.report.exports import marked
    from frtkt_core.study.cut_search import error_surface

    study = tested_study(setup, logs, test, join)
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
    from frtkt_core.log.export import table_content

    if scores is None:
        raise InputError("No scores were given. Name their file with --scores.")
    log = frtkt.read_log(logs, setup.reading, progress(), join=join or ())
    result = frtkt.predict_scores(log, scores, setup.scores, setup.study.bkt, progress())
    files = [(out, table_content(result.predictions(), out))] if out else []
    if strands_out:
        files.append((strands_out, table_content(result.strand_predictions(), strands_out)))
    write(files)
    printing.scores(result, json)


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
    from frtkt_core.log.export import clean_table, table_content

    size = (students, 150 * students if answers is None else answers, skills, problems_per_skill)
    made = frtkt.simulate_log(frtkt.Simulation(*size, link, ability, difficulty, seed))
    files = [
        (out, table_content(clean_table(made.log), out)),
        (out.parent / f"{out.stem}.truth.json", to_json(made.truth())),
    ]
    if scores_out:
        files.append((scores_out, table_content(made.scores(), scores_out)))
    write(files)
