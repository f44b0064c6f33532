"""Spreading work over cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any, TypeVar

from frtkt_core.progress import checkpoint

T = TypeVar("T")
R = TypeVar("R")

CORES = min(os.cpu_count() or 1, 8)


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply a function to each item on a pool of threads, and return the results in order.

    Threads help because the kernels release the GIL. Numba's own `parallel=True` aborts the process
    when two threads enter it on a machine without OpenMP or TBB. Each call has its own pool, so
    calls may nest.
    """
    items, context = list(items), copy_context()

    def checked(item: T) -> R:
        checkpoint()
        return function(item)

    if len(items) < 2:
        return [checked(item) for item in items]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda item: context.copy().run(checked, item), items))


def in_background(work: Callable[[], R]) -> Future[R]:
    """Start work on a thread of its own."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(copy_context().run, work)
    pool.shutdown(wait=False)
    return future


@cache
def _libraries() -> Any:
    """The loaded BLAS libraries. Finding them takes longer than a small fit, so it is done once."""
    import_module("scipy.linalg")  # which loads one of its own
    return import_module("threadpoolctl").ThreadpoolController()


_LIMITING = Lock()
_LIMITS: list[Any] = []
"""The limit that is in force, once for each caller of `one_blas_thread` that has not yet left."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread.

    BLAS's threads spin while they wait, which halves the speed of our own beside them. The limit
    applies to the whole process, so it lasts until the last caller has left.
    """
    with _LIMITING:
        limit = _LIMITS[0] if _LIMITS else _libraries().limit(limits=1, user_api="blas")
        _LIMITS.append(limit)
    try:
        yield
    finally:
        with _LIMITING:
            _LIMITS.pop()
            if not _LIMITS:
                limit.restore_original_limits()
