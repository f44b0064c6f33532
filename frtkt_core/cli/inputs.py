"""The files that commands take, and reading them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import frtkt_core as frtkt
from frtkt_core.cli.terminal import aside, progress
from frtkt_core.errors import quoted, require

if TYPE_CHECKING:
    from frtkt_core.saved import Setup
    from frtkt_core.study import Study

Logs = Annotated[list[Path], Argument(metavar="LOG...", help="The files of one log, or a project.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Join = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A side table of problems or of students. Repeatable."),
]
TestLog = Annotated[
    list[Path] | None, Option(metavar="LOG", help="Test on this log instead of folds. Repeatable.")
]


def with_model_columns(setup: "Setup", model: "frtkt.Model | None") -> "Setup":
    """The settings, changed to keep the columns that the model's parameters differ by."""
    keep = model.kept_columns if model else ()
    return replace(setup, reading=setup.reading.answered({"keep": keep}))


def tested_study(setup: "Setup", logs: list[Path], test: TestLog, join: Join) -> "Study":
    """Read a study as `read_study` does, but insist on a test log if the settings name one."""
    require(
        test or not setup.test_log,
        f"These settings were used with the test log {quoted(setup.test_log, 3)}. Give it with "
        "--test, or give --folds to test on folds instead.",
    )
    return read_study(setup, logs, test, join)


def read_study(setup: "Setup", logs: list[Path], test: TestLog, join: Join) -> "Study":
    """Read the log and any test log, and say so if the kernels have yet to be compiled."""
    from frtkt_core.bkt.forest import COMPILING, compiled
    from frtkt_core.reading.read import read_logs
    from frtkt_core.study import Study

    if test:
        train, held_out = read_logs([logs, test], setup.reading, progress(), join=join or ())
        study = Study(train, held_out)
    else:
        study = Study(frtkt.read_log(logs, setup.reading, progress(), join=join or ()))
    if not compiled():
        aside(COMPILING)
    return study
