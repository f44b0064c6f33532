"""What every command shares: option groups, safe writing, and the exit on a fault."""

import os
import signal
import sys
from collections.abc import Callable
from functools import partial, wraps
from glob import glob
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from frtkt_core.cli import remedies
from frtkt_core.cli.options import settings_file
from frtkt_core.cli.terminal import aside
from frtkt_core.errors import InputError, require
from frtkt_core.files import Content, by_their_numbers, write_files

if TYPE_CHECKING:
    from frtkt_core.workspace.project import Project

Command = Callable[..., None]
Write = Callable[[list[tuple[Path, Content]]], None]


def command(*groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of these groups, and exits on an `InputError`.

    The command is passed `setup`, the settings that the options give, and `write`, which writes its
    files. A path is an input, and safe from `write`, unless its parameter's name ends in "out".
    Where `setup` defaults to None, it stays so unless an option is given, which saves the imports.
    A project in place of the log gives its files and settings, and is passed as `project`.
    """
    every: list[Callable[..., Any]] = [settings_file, *groups] if groups else []
    shared = {group: list(signature(group).parameters.values())[1:] for group in every}

    def decorate(function: Command) -> Command:
        own = signature(function).parameters

        @wraps(function)
        def run(**given: Any) -> None:
            given |= {
                name: by_their_numbers(_expanded(given[name]), str)
                for name in ("logs", "test", "join", "sources")
                if _is_paths(given.get(name))
            }
            supplied: dict[str, Any] = {"setup": None, "write": partial(_write, _inputs(given))}
            chosen = {
                group: {each.name: given.pop(each.name) for each in options}
                for group, options in shared.items()
            }
            untouched = all(value is None for each in chosen.values() for value in each.values())
            try:
                if project := _project(given):
                    supplied |= {"setup": project.setup, "project": project}
                if chosen and not (untouched and own["setup"].default is None):
                    for group, values in chosen.items():
                        supplied["setup"] = group(supplied["setup"], **values)
                function(**given, **{name: supplied[name] for name in supplied if name in own})
            except InputError as error:
                for line in remedies.lines(error):
                    aside(line)
                raise typer.Exit(2) from error

        parameters = [
            each for name, each in own.items() if name not in ("setup", "write", "project")
        ]
        parameters += [each for options in shared.values() for each in options]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _is_paths(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, Path) for each in value)


def _expanded(paths: list[Path]) -> list[Path]:
    """Expand patterns such as *.csv, which a shell on Windows leaves to the program."""
    found = []
    for path in paths:
        matches = [] if os.path.lexists(path) else sorted(glob(os.path.expanduser(path)))  # noqa: PTH111, PTH207
        found += [*map(Path, matches)] or [path]
    return found


def _project(given: dict[str, Any]) -> "Project | None":
    """Open any project that stands for the log, and put its files among those `given`."""
    if len(given.get("logs") or ()) != 1:
        return None
    from frtkt_core.workspace.project import is_project, open_project

    if not is_project(given["logs"][0]):
        return None
    project = open_project(given["logs"][0])
    given["logs"] = list(project.files.sources)
    own = {"test": list(project.files.test), "join": list(project.files.joined)}
    own_files = {"scores": project.scores, "model": project.model}
    given |= {
        name: given[name] or value for name, value in {**own, **own_files}.items() if name in given
    }
    return project


def _inputs(given: dict[str, Any]) -> list[Path]:
    values = [value for name, value in given.items() if not name.endswith("out")]
    each = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in each if isinstance(item, Path)]


def _write(inputs: list[Path], files: list[tuple[Path, Content]]) -> None:
    distinct = {os.path.realpath(path) for path, _ in files}
    require(len(distinct) == len(files), "Two outputs have the same name. Give each its own.")
    # By default a request to stop ends the process at once, which would leave the drafts behind.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        write_files(dict(files), inputs)
    finally:
        signal.signal(signal.SIGTERM, before)
    for path, _ in files:
        aside(f"Wrote {path}")
