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
from frtkt_core.cli.options import Group, settings_file
from frtkt_core.cli.terminal import aside
from frtkt_core.errors import InputError, require
from frtkt_core.files import Content, by_their_numbers, write_files

if TYPE_CHECKING:
    from frtkt_core.workspace.project import Project

Command = Callable[..., None]
Files = list[tuple[Path, Any]]
"""Each file's path, with its `Content` or a table."""
Write = Callable[[Files], None]

app = typer.Typer(
    help="Ask what a tutor's logs say about what students know.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can print variables, and so students' data
)


def command(*groups: Group) -> Callable[[Command], Command]:
    """A decorator that adds a command with these groups' options, which exits on an `InputError`.

    The command is passed `setup`, the settings that the options give, and `write`, which writes its
    files. A path is an input, and safe from `write`, unless its parameter's name ends in "out".
    Where `setup` defaults to None, it stays so unless an option is given, which saves the imports.
    A project in place of the log gives its files and settings, and is passed as `project`.
    """
    groups = (settings_file, *groups) if groups else ()

    def decorate(function: Command) -> Command:
        own = signature(function).parameters

        @wraps(function)
        def run(**given: Any) -> None:
            for name in ("logs", "test", "join", "sources"):
                if name in own and given[name]:
                    given[name] = by_their_numbers(_expanded(given[name]), str)
            supplied: dict[str, Any] = {"setup": None, "write": partial(_write, _inputs(given))}
            chosen = [_take_options(group, given) for group in groups]
            try:
                if project := _project(given):
                    supplied |= {"setup": project.setup, "project": project}
                if groups and (any(chosen) or own["setup"].default is not None):
                    for group, values in zip(groups, chosen, strict=True):
                        supplied["setup"] = group.apply(supplied["setup"], **values)
                function(**given, **{name: supplied[name] for name in supplied if name in own})
            except InputError as error:
                for line in remedies.lines(error):
                    aside(line)
                raise typer.Exit(2) from error

        parameters = [own[name] for name in own if name not in ("setup", "write", "project")]
        parameters += [each for group in groups for each in group.options]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return app.command(function.__name__.rstrip("_"))(run)

    return decorate


def _take_options(group: Group, given: dict[str, Any]) -> dict[str, Any]:
    """Take a group's options out of `given`, and return those that the user gave."""
    values = {each.name: given.pop(each.name) for each in group.options}
    return {name: value for name, value in values.items() if value is not None}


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
    files = {"test": list(project.files.test), "join": list(project.files.joined)}
    for name, own in {**files, "scores": project.scores, "model": project.model}.items():
        if name in given and not given[name]:
            given[name] = own
    return project


def _inputs(given: dict[str, Any]) -> list[Path]:
    values = [value for name, value in given.items() if not name.endswith("out")]
    each = [item for value in values for item in (value if isinstance(value, list) else [value])]
    # Four numbers given to --parameters come as a path too, but name no file.
    return [item for item in each if isinstance(item, Path) and os.path.exists(item)]  # noqa: PTH110


def as_content(value: Any, path: Path) -> Content:
    """What to write for a value. A table takes the format that its path names."""
    from frtkt_core.log.export import table_content

    return (
        value if isinstance(value, str | bytes) or callable(value) else table_content(value, path)
    )


def _write(inputs: list[Path], files: Files) -> None:
    contents = {path: as_content(value, path) for path, value in files}
    distinct = {os.path.realpath(path) for path, _ in files}
    require(len(distinct) == len(files), "Two outputs have the same name. Give each its own.")
    # By default a request to stop ends the process at once, which would leave the drafts behind.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        write_files(contents, inputs)
    finally:
        signal.signal(signal.SIGTERM, before)
    for path, _ in files:
        aside(f"Wrote {path}")
