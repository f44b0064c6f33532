"""The commands for tuning a tutor."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import frtkt_core as frtkt
from frtkt_core.cli.inputs import Join, Json, Logs, TestLog, read_study, tested_study
from frtkt_core.cli.options import binning, reading, testing, tracing
from frtkt_core.cli.terminal import progress
from frtkt_core.cli.wiring import Write, command

if TYPE_CHECKING:
    from frtkt_core.saved import Setup

_RULE, _LEAST = "RULE=VALUE", "Answers before any rule is checked. Default: 1."


@command(reading, binning, tracing, testing)
def replay(
    setup: "Setup",
    write: Write,
    logs: Logs,
    parameters: Annotated[
        Path | None,
        Option(help="The tutor's own: a file, or PRIOR,LEARN,GUESS,SLIP for every skill."),
    ] = None,
    today: Annotated[
        str | None,
        Option(help="Its rule. Default: given_mastery=0.95, or in_a_row=3.", metavar=_RULE),
    ] = None,
    stop: Annotated[
        str | None, Option(help="A rule to set against it. Default: the best.", metavar=_RULE)
    ] = None,
    least: Annotated[int | None, Option(help=_LEAST)] = None,
    test: TestLog = None,
    out: Annotated[Path | None, Option(help="Write a row for each rule and value.")] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """How much practice would each rule for stopping save, and how ready would students be?"""
    from frtkt_core.cli import printing
    from frtkt_core.log.export import labelled, table_content

    tutor = setup.tutor.with_parameters(_parameters(parameters)) if parameters else setup.tutor
    tutor = replace(
        tutor,
        today=frtkt.StopRule.parsed(today) if today else tutor.today,
        chosen=frtkt.StopRule.parsed(stop) if stop else tutor.chosen,
        least=tutor.least if least is None else least,
    )
    result = frtkt.replay(tested_study(setup, logs, test, join), tutor, setup.study, progress())
    if out:
        write([(out, table_content(labelled(result.rules, result.log.simulated), out))])
    printing.replay(result, json)


@command(reading, binning, tracing)
def parameters(
    setup: "Setup",
    write: Write,
    logs: Logs,
    out: Annotated[Path | None, Option(help="The file to write.")] = None,
    kind: Annotated[
        str, Option("--format", help="csv, oatutor, pybkt or hmm-scalable.", metavar="NAME")
    ] = "csv",
    stop: Annotated[
        str | None,
        Option(
            help="The rule that the thresholds carry out. Default: mastery=0.95.", metavar=_RULE
        ),
    ] = None,
    least: Annotated[int | None, Option(min=1, help=_LEAST)] = None,
    thresholds_out: Annotated[
        Path | None, Option("--thresholds", help="Also write each skill's threshold, as JSON.")
    ] = None,
    join: Join = None,
    json: Json = False,
) -> None:
    """Each skill's fitted parameters and threshold, as a tutor wants them."""
    from frtkt_core.cli import printing
    from frtkt_core.tutor.shipping import rule_to_ship

    rule = (
        frtkt.StopRule.parsed(stop) if stop else rule_to_ship(setup.tutor, setup.classroom.mastered)
    )
    shipment = frtkt.fit_parameters(
        read_study(setup, logs, None, join), rule, setup.study, least or setup.tutor.least
    )
    text = shipment.text(kind)
    files = ((out, text), (thresholds_out, shipment.thresholds_json()))
    write([(path, content) for path, content in files if path])
    printing.shipment(shipment, json, whole=not out)


def _parameters(given: Path) -> "frtkt.ParameterSet":
    number = r"\s*(-?\d*\.?\d+)\s*"
    four = re.fullmatch(",".join([number] * 4), str(given))
    if four and not os.path.lexists(given):
        return frtkt.ParameterSet(every=frtkt.Parameters(*map(float, four.groups())))
    return frtkt.load_parameters(given)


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
