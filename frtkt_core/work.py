"""Long computations: reporting progress, spreading them over cores, and keeping their results."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[float, str], None]
"""Hears the share done and what is under way. It may raise to abandon the work."""

CORES = min(os.cpu_count() or 1, 8)


def silent(_share: float, _text: str) -> None:
    """The progress report of a caller who wants none."""


def part_of(progress: Progress, number: int, parts: int) -> Progress:
    """The progress of one of several equal parts."""
    return lambda share, text: progress((number + share) / parts, text)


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


class kept(cached_property[R]):
    """A cached property that threads compute once, and that holds up no other instance.

    The standard one has a lock shared by all instances in Python 3.11, and none after it.
    """

    def __get__(self, instance: Any, owner: Any = None) -> R:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        values, name, lock = vars(instance), str(self.attrname), f"{self.attrname} lock"
        with values.setdefault(lock, Lock()):
            if name not in values:
                values[name] = self.func(instance)
        values.pop(lock, None)  # a lock cannot be pickled
        result: R = values[name]
        return result


class Memo:
    """Keeps the most recently used results. Threads that want the same one compute it once."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: OrderedDict[Hashable, tuple[Lock, list[Any]]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, compute: Callable[[], R]) -> R:
        slot: list[R]
        with self._lock:
            lock, slot = self._slots.setdefault(key, (Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._capacity:
                self._slots.popitem(last=False)
        with lock:
            if not slot:
                slot.append(compute())
            return slot[0]
