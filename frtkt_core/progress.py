"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event

Progress = Callable[[float, str], None]
"""Hears the share done and what is under way. It may raise to abandon the work."""


def silent(_share: float, _text: str) -> None:
    """The progress report of a caller who wants none."""


def part_of(progress: Progress, number: int, parts: int) -> Progress:
    """The progress of one of several equal parts."""
    return lambda share, text: progress((number + share) / parts, text)


class Abandoned(Exception):
    """Raised inside work whose result nobody wants any more."""


UNWANTED: ContextVar[Event | None] = ContextVar("unwanted", default=None)
"""Whoever starts work may put an event here, and set it to stop that work at its next checkpoint.
"""


def checkpoint() -> None:
    """Called between the steps of anything long, whether or not it reports progress."""
    if (unwanted := UNWANTED.get()) and unwanted.is_set():
        raise Abandoned
