"""The commands for tuning a tutor."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import frtkt_core as frtkt
from frtkt_core.cli.inputs import Join, Json, Logs, TestLog, read_study, tested_study
from frtkt_core.cli.options import binning, reading, testing, tracing
from frtkt_core.cli.terminal import progress
from frtkt_core.cli.wiring import Write, command
from frtkt_core.errors import require

if TYPE_CHECKING:
    from frtkt_core.saved import Setup

_RULE = "RULE=VALUE"


def stopping(
    setup: "Setup",
    parameters: Annotated[
        list[Path] | None,
        Option(
            help="Today's: a file, PRIOR,LEARN,GUESS,SLIP for every skill, or one of each.",
            metavar="TODAY",
        ),
    ] = None,
    today: Annotated[
        str | None,
        Option(help="Today's rule. Default: given_mastery=0.95, or in_a_row=3.", metavar=_RULE),
    ] = None,
    stop: Annotated[str | None, Option(help="A rule in its place.", metavar=_RULE)] = None,
    least: Annotated[int | None, Option(help="Answers that a new rule waits for.")] = None,
    promise: Annotated[
        float | None,
        Option(help="Of those let go sooner, the share right next. Default: 0.8.", metavar="SHARE"),
    ] = None,
) -> "Setup":
    """Apply the options that say what the tutor does today, and what is asked of a change."""
    tutor = setup.tutor.with_parameters(_parameters(parameters)) if parameters else setup.tutor
    given: dict[str, Any] = {"today": today, "chosen": stop, "least": least, "promise": promise}
    return replace(setup, tutor=replace(tutor, **{n: v for n, v in given.items() if v is not None}))


def _parameters(paths: list[Path]) -> "frtkt.ParameterSet":
    given = [*map(str, paths)]
    number = r"\s*(-?\d*\.?\d+)\s*"
    four = [re.fullmatch(",".join([number] * 4), own) for own in given if not os.path.lexists(own)]
    every = [frtkt.Parameters(*map(float, own.groups())) for own in four if own]
    files = [own for own in given if own not in [each[0] for each in four if each]]
    require(len(files) < 2 and len(every) < 2, "Give --parameters one file, four numbers, or both.")
    if not files:
        return frtkt.ParameterSet(every=every[0])
    return replace(frtkt.load_parameters(files[0]), every=next(iter(every), None))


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
    from frtkt_core.log.export import labelled, table_content

    study = tested_study(setup, logs, test, join)
    result = frtkt.replay(study, setup.tutor, setup.study, progress())
    if out:
        write([(out, table_content(labelled(result.rules, result.log.simulated), out))])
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

    study, tutor = read_study(setup, logs, None, join), setup.tutor
    rule = tutor.chosen if tutor.chosen and not tutor.chosen.kind.given else None
    if early_exit:
        played = frtkt.replay(study, replace(tutor, chosen=None), setup.study, progress())
        require(played.suggestion, " ".join(wording.finding(played)))
        rule = played.suggestion.rule if played.suggestion else None
    shipment = frtkt.fit_parameters(study, rule, setup.study, tutor=tutor, format=kind, mend=mend)
    files = [(out, shipment.text())] if out else []
    files += [(thresholds_out, shipment.thresholds_json())] if thresholds_out else []
    write([*files])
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
    from frtkt_core.log.export import labelled, table_content
    from frtkt_core.workspace.outline import header_for, outline

    column = against and header_for(against, outline(logs, setup.reading, join or ()))
    if column:
        setup = replace(setup, reading=setup.reading.answered({"keep": (column,)}))
    study = read_study(setup, logs, None, join)
    health = frtkt.check_skills(study, setup.study)
    other = (
        frtkt.compare_skill_models(study, column or against, setup.study, progress())
        if against
        else None
    )
    if out:
        tables = {"skills.csv": health.skills, "problems.csv": health.problems}
        tables |= {"skill_models.csv": other.by_skill()} if other else {}
        simulated = study.log.simulated
        write(
            [
                (out / n, table_content(labelled(each, simulated), Path(n)))
                for n, each in tables.items()
            ]
        )
    printing.health(health, other, json)
