"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Hears the share done and what is under way. It may raise to abandon the work."""


def silent(_share: float, _text: str) -> None:
    """The progress report of a caller who wants none."""


def part_of(progress: Progress, number: int, parts: int) -> Progress:
    """The progress of one of several equal parts."""
    return lambda share, text: progress((number + share) / parts, text)
