"""Running `decoders` in a child process, which is ended if a file takes too much memory or time.

The child is watched rather than limited, as only Linux has a limit that can be relied on. It is
started as a script, as `multiprocessing` would run the user's own script again.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import psutil

from frtkt_core.errors import InputError, require
from frtkt_core.progress import checkpoint
from frtkt_core.reading.formats import decoders, limits
from frtkt_core.reading.formats.sources import Unpacked

WATCH_SECONDS = 0.005
SPARE_BYTES = 200 * 2**20
"""A child that holds no more than this is kept for the next file, which saves starting one."""
_DIED = (OSError, EOFError, pickle.UnpicklingError, psutil.Error)
_STOPPED = (
    "was stopped from outside, as a machine that is short of memory does. Close other programs, "
    "and try again."
)
_FORMATS = {
    "workbook": "a workbook ({}). Save it again as .xlsx or CSV, without a password.",
    "parquet": "a whole Parquet file ({}). Export it again.",
    "stata": "Stata ({}). Export it again, or save it as CSV.",
    "json lines": "JSON Lines ({}). Export it again, or save it as CSV.",
}


def undecodable(file: Unpacked, error: object) -> InputError:
    """The error for a file that a library has rejected, with the library's own first words."""
    cause = " ".join(str(error).split()).split(". ")[0]
    return InputError(f"{file.name} cannot be read as {_FORMATS[file.kind].format(cause)}")


class _Child:
    """A process that runs `decoders`. It leaves by itself when this one does."""

    def __init__(self) -> None:
        self.popen: Any
        self.popen = subprocess.Popen(
            [sys.executable, "-P", decoders.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # On Windows, a virtual environment's Python only starts the real one.
        self.process = psutil.Process(pickle.load(self.popen.stdout))

    def exchange(self, request: object) -> dict[str, Any]:
        pickle.dump(request, self.popen.stdin, pickle.HIGHEST_PROTOCOL)
        self.popen.stdin.flush()
        return dict(pickle.load(self.popen.stdout))

    def seconds(self) -> float:
        """The processor time used, which a busy or sleeping machine does not lengthen."""
        return float(sum(self.process.cpu_times()[:2]))

    def close(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        with suppress(OSError), self.popen:  # closes the pipes, and waits
            pass


_spare: dict[int, _Child] = {}
"""The idle child, by its parent's id, so that a forked process never talks to another's."""


def decode(file: Unpacked, remedy: str, decoder: str, *arguments: object) -> dict[str, Any]:
    """Run a function of `decoders` on the file in a child process, and return its result.

    `remedy` is the advice to give if the file is too large.
    """
    child, allowance, kept = _take_child(file.name), file.allowance, False
    most_bytes = min(allowance.decoding_bytes, psutil.virtual_memory().available // 2)
    fault = f"{file.name} takes too much memory or time to open: a file of its size may take "
    fault += f"{most_bytes / 1e6:,.0f} MB here. {remedy}"
    with ThreadPoolExecutor(1) as thread:
        try:
            last_second = child.seconds() + allowance.decoding_seconds
            exchange = thread.submit(child.exchange, (decoder, (file.data, *arguments)))
            while not wait([exchange], WATCH_SECONDS).done:
                checkpoint()
                fits = child.process.memory_info().rss <= most_bytes
                require(fits and child.seconds() <= last_second, fault)
            answer, small = exchange.result(), child.process.memory_info().rss <= SPARE_BYTES
            kept = small and _spare.setdefault(os.getpid(), child) is child
        except _DIED as error:
            # A library that cannot allocate aborts. Any other signal came from outside.
            with suppress(subprocess.TimeoutExpired):
                if max(-child.popen.wait(1), 0) not in (0, signal.SIGABRT):
                    fault = f"The process that was opening {file.name} {_STOPPED}"
            raise InputError(fault) from error
        finally:
            if not kept:
                child.close()
    if "error" in answer:
        raise undecodable(file, answer["error"])
    limits.check(file.name, rows=answer["rows"])
    part = file.part if decoder == "parquet" else object()  # only its columns are decoded again
    allowance.charge(part, remedy, answer["size"], answer["rows"])
    return answer


def _take_child(name: str) -> _Child:
    child = _spare.pop(os.getpid(), None)
    try:
        return child if child and child.popen.poll() is None else _Child()
    except _DIED as error:
        cause = f"{name} is read by a second Python process, and {sys.executable} did not start"
        raise InputError(f"{cause} ({error}). Give the table as CSV, or as a DataFrame.") from error


@atexit.register
def _close_spare() -> None:
    if child := _spare.pop(os.getpid(), None):
        child.close()
