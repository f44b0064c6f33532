"""What a user says about a file of test scores."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal

from frtkt_core.errors import InputError, listed, quoted, require


@dataclass(frozen=True)
class ScoreSettings:
    """`test`, `later`, `student`, `items` and `similar` are headers. `*` in one is a wildcard.

    Only answers before the day `until` count. The model is as good as the test if its correlation
    with the later test is surely no more than `margin` below the test's own.
    """

    test: str | None = None
    later: str | None = None
    student: str | None = None
    items: tuple[str, ...] = ()
    similar: tuple[str, ...] = ()
    until: date | None = None
    maximum: float | None = None
    missing: tuple[str, ...] = ("-999",)
    margin: float = 0.05
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None

    def __post_init__(self) -> None:
        for name in ("items", "similar", "missing"):
            object.__setattr__(self, name, tuple(map(str, listed(getattr(self, name)))))
        if isinstance(self.until, str):
            object.__setattr__(self, "until", _day(self.until))
        require(self.maximum is None or 0 < self.maximum < math.inf, "Give a maximum above 0.")
        require(0 <= self.margin <= 1, "Give a margin from 0 to 1.")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError as error:
        raise InputError(f"{quoted([text])} is not a date. Write it as 2026-05-31.") from error
