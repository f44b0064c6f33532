"""Keeping results, so that each is worked out once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from frtkt_core.progress import checkpoint

R = TypeVar("R")


class cached(cached_property[R]):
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


class ResultCache:
    """Keeps the most recently used results. Threads that want the same one compute it once."""

    def __init__(self, capacity: int) -> None:
        self._slots: LRUCache[Hashable, tuple[Lock, list[Any]]] = LRUCache(capacity)
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A pickled copy starts empty."""
        return ResultCache, (int(self._slots.maxsize),)

    def get(self, key: Hashable, compute: Callable[[], R]) -> R:
        """The result that is kept under `key`, computed first if there is none."""
        slot: list[R]
        with self._lock:
            lock, slot = self._slots.setdefault(key, (Lock(), []))
        with lock:
            if not slot:
                checkpoint()
                slot.append(compute())
            return slot[0]


_BY_TEXT: list[Any] = []
_READERS: list[None] = []


def remembered(function: Callable[..., R]) -> Callable[..., R]:
    """Cache a function of a cell's text, for as long as `reading_texts` lasts."""
    _BY_TEXT.append(cache := lru_cache(2**14)(function))
    return cache


@contextmanager
def reading_texts() -> Iterator[None]:
    """Empty the `remembered` caches when the last reader ends, as a cell may be a child's name."""
    _READERS.append(None)
    try:
        yield
    finally:
        _READERS.pop()
        for cache in () if _READERS else _BY_TEXT:
            cache.cache_clear()
