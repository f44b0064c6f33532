"""The `frtkt` command. Numerical libraries are imported inside commands, so help is instant."""

import io
import sys

import typer

from frtkt_core.cli import commands

app = typer.Typer(
    help="Ask what a tutor's logs say about what students know.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can print variables, and so students' data
)
for _command in commands.ALL:
    app.command(_command.__name__.rstrip("_"))(_command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot carry every name
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="frtkt")
