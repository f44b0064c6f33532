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
from frtkt_core.reading.formats import decoders
from frtkt_core.reading.formats.sources import Unpacked

WATCH_SECONDS = 0.005
SPARE_BYTES = 200 * 2**20
"""A child that holds no more than this is kept for the next file, which saves starting one."""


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
        self.ended_by: int | None = None  # the signal, if one that this did not send has ended it
        self._popen: Any
        self._popen = subprocess.Popen(
            [sys.executable, "-P", decoders.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # On Windows, a virtual environment's Python only starts the real one.
        self.process = psutil.Process(pickle.load(self._popen.stdout))

    @property
    def alive(self) -> bool:
        return self._popen.poll() is None

    def answer(self, request: object, most_bytes: int, most_seconds: float) -> Any:
        """The child's reply, or None if it went past a limit or died, which closes it."""
        with ThreadPoolExecutor(1) as thread:
            answer = None
            try:
                last_second = self._seconds() + most_seconds
                exchange = thread.submit(self._exchange, request)
                while not wait([exchange], WATCH_SECONDS).done:
                    checkpoint()
                    if self.process.memory_info().rss > most_bytes or self._seconds() > last_second:
                        return None
                answer = exchange.result()
            except (OSError, EOFError, pickle.UnpicklingError, psutil.Error):
                with suppress(subprocess.TimeoutExpired):
                    self.ended_by = max(-self._popen.wait(1), 0) or None
            finally:
                if answer is None:
                    self.close()
        return answer

    def close(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        with suppress(OSError), self._popen:  # closes the pipes, and waits
            pass

    def _exchange(self, request: object) -> Any:
        pickle.dump(request, self._popen.stdin, pickle.HIGHEST_PROTOCOL)
        self._popen.stdin.flush()
        return pickle.load(self._popen.stdout)

    def _seconds(self) -> float:
        """The processor time used, which a busy or sleeping machine does not lengthen."""
        return float(sum(self.process.cpu_times()[:2]))


_spare: dict[int, _Child] = {}
"""The idle child, by its parent's id, so that a forked process never talks to another's."""


def decode(file: Unpacked, remedy: str, decoder: str, *arguments: object) -> dict[str, Any]:
    """Run a function of `decoders` on the file in a child process, and return its result.

    `remedy` is the advice to give if the file is too large.
    """
    child = _take_child(file.name)
    most_bytes = min(file.allowance.decoding_bytes, psutil.virtual_memory().available // 2)
    request = decoder, (file.data, *arguments)
    answer = child.answer(request, most_bytes, file.allowance.decoding_seconds)
    # A library that cannot allocate aborts. Any other signal came from outside.
    stopped = answer is None and child.ended_by not in (None, signal.SIGABRT)
    cause = f"The process that was opening {file.name} was stopped from outside, as a machine that"
    require(not stopped, f"{cause} is short of memory does. Close other programs, and try again.")
    if answer is None:
        cause = f"{file.name} takes too much memory or time to open: a file of its size may take"
        raise InputError(f"{cause} {most_bytes / 1e6:,.0f} MB here. {remedy}")
    small = child.process.memory_info().rss <= SPARE_BYTES
    if not small or _spare.setdefault(os.getpid(), child) is not child:
        child.close()
    if "error" in answer:
        raise undecodable(file, answer["error"])
    return dict(answer)


def _take_child(name: str) -> _Child:
    if child := _spare.pop(os.getpid(), None):
        if child.alive:
            return child
        child.close()
    try:
        return _Child()
    except (OSError, EOFError, pickle.UnpicklingError, psutil.Error) as error:
        cause = f"{name} is read by a second Python process, and {sys.executable} did not start"
        raise InputError(f"{cause} ({error}). Give the table as CSV, or as a DataFrame.") from error


@atexit.register
def _close_spare() -> None:
    if child := _spare.pop(os.getpid(), None):
        child.close()
