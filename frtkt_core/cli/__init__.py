"""The `frtkt` command. Numerical libraries are imported inside commands, so help is instant."""

import atexit
import ctypes
import gc
import io
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from frtkt_core import __version__
from frtkt_core.cli import commands
from frtkt_core.cli.terminal import aside
from frtkt_core.cli.wiring import app

__all__ = ["app", "commands", "main"]  # importing the commands adds them to the app


def _version(asked: bool) -> None:
    if asked:
        print(f"frtkt {__version__}")
        raise typer.Exit


@app.callback()
def _before_the_command(
    _asked: Annotated[
        bool, typer.Option("--version", callback=_version, help="Say which frtkt this is.")
    ] = False,
) -> None:
    pass


def _reuse_freed_memory() -> None:
    """Keep large arrays in one heap, as taking fresh pages for each is a third of a large run."""
    trim_threshold, most_mappings, most_arenas = -1, -4, -8
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it
        for option, value in ((trim_threshold, 2**31 - 1), (most_mappings, 0), (most_arenas, 1)):
            ctypes.CDLL(None).mallopt(option, value)


def main() -> None:
    """Run the `frtkt` command, and exit with status 2 if its output cannot be written."""
    # Loading the libraries makes some 500,000 objects, none of them garbage. Searching those as
    # they are made, and again on the way out, would take a third of a small command's time.
    gc.set_threshold(50_000 if sys.argv[1:2] == ["app"] else 1_000_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] != ["app"]:
        _reuse_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot carry every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            # Typer would take the pattern of --items for one of files. Logs' are expanded later.
            app(prog_name="frtkt", windows_expand_args=False)
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.filename:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting tries again
        if not isinstance(error, BrokenPipeError):
            aside(f"Error: Cannot write the output: {error.strerror}. Send it somewhere else.")
        sys.exit(2)
