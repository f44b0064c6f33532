"""Clocks, and the log that most benchmarks share."""

import statistics
import subprocess
import sys
import time

import psutil

from frtkt_core import Simulation, simulate_log


def paper_sized(times=1, **changes):
    """A simulated log of the size of Wang and Heffernan's, or a multiple of it."""
    size = {"students": 2000 * times, "answers": 500_000 * times, "skills": 220}
    return simulate_log(Simulation(**{**size, **changes})).log


def seconds(work, repeats=5):
    """The median time of warm runs, and the last result."""
    result, times = work(), []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def in_new_process(*arguments):
    """Python's wall time, peak memory in MB (sampled every 5 ms) and output."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6, process.stdout.read()


def say(what, figure):
    print(f"  {what:<62} {figure}", flush=True)
