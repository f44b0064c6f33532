"""Spreading work over cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = min(os.cpu_count() or 1, 8)


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Map over threads. The kernels release the GIL.

    Numba's own `parallel=True` aborts the process when two threads enter it on a machine without
    OpenMP or TBB. Each call has its own pool, so calls may nest.
    """
    items = list(items)
    if len(items) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))
