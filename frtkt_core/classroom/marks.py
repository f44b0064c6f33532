"""The marks that each student earned on each skill: in all, lately, and before and now."""

from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.classroom.days import start_of
from frtkt_core.classroom.sittings import Sittings
from frtkt_core.log import Log
from frtkt_core.log.log import partly_right

ENOUGH_MARKS = 3
"""The fewest answers, or marks on offer, from which anything is said."""


def marks_table(
    log: Log, last: Ints, sittings: Sittings, blank: Mask, since: date | None
) -> pd.DataFrame:
    """The marks of each student on each single skill, over several periods.

    There is a row for each of `last`, their last answers on each skill, in order. Each period has
    two columns, such as `all_right` and `all_of`, for the marks earned and on offer:
        all: Every answer.
        sitting: The latest sitting, with earlier ones added until enough marks are on offer.
        now: The same, or everything from `since`. It is empty if they `missed` a later sitting.
        before: The sitting before `now`, with earlier ones added likewise, or all before `since`.

    `blanks` counts those in `sitting`, and `part_marks` says whether any answer was partly right.
    `before_sitting` and `now_sitting` are the numbers of the latest in each, or -1.
    """
    pair = log.student * np.int64(len(log.skills)) + log.skill
    cell, (earned, offered) = np.searchsorted(pair[last], pair), log.marks
    visits = _Visits(cell, sittings.number, offered)

    def totals(name: str, counted: Mask | bool) -> dict[str, np.ndarray]:
        sums = (np.bincount(cell, each * counted, len(last)).round(6) for each in (earned, offered))
        return dict(zip((f"{name}_right", f"{name}_of"), sums, strict=True))

    missed = visits.superseded(log.skill[last]) & sittings.shared & (since is None)
    latest = visits.latest(np.ones(len(visits.cell), bool))
    now = latest & ~missed[visits.cell]
    before = visits.latest(~now)
    numbers = {"before_sitting": visits.last_of(before), "now_sitting": visits.last_of(now)}
    latest, now, before = (each[visits.of_answer] for each in (latest, now, before))
    if since and log.moments is not None:
        now = pd.Series(log.moments).groupby(log.student).ffill().to_numpy() >= start_of(since)
        before, numbers = ~now, dict.fromkeys(numbers, np.full(len(last), -1))
    partly = partly_right(log.answers) if log.has("points") else np.zeros(len(log))
    return pd.DataFrame(
        {
            **totals("all", True),
            **totals("sitting", latest),
            **totals("before", before),
            **totals("now", now),
            **numbers,
            "blanks": np.bincount(cell[blank & latest], minlength=len(last)),
            "part_marks": np.bincount(cell, partly, len(last)) > 0,
            "missed": missed,
        }
    )


class _Visits:
    """Each sitting of each `cell`, which is a student on a skill. They go by cell, then by time."""

    def __init__(self, cell: Ints, sitting: Ints, offered: Floats) -> None:
        self.width = int(sitting.max()) + 1
        self.of_answer, keys = pd.factorize(cell * np.int64(self.width) + sitting, sort=True)
        self.cell, self.sitting = np.divmod(keys, self.width)
        self.offered = np.bincount(self.of_answer, offered)
        self.ends = np.flatnonzero(np.diff(self.cell, append=-1))

    def latest(self, among: Mask) -> Mask:
        """Each cell's latest of these visits, going back until enough marks are on offer."""
        so_far = np.cumsum(self.offered * among)
        later = so_far[self.ends][self.cell] - so_far
        return np.asarray(among & (later.round(4) < ENOUGH_MARKS))

    def last_of(self, chosen: Mask) -> Ints:
        numbers = np.full(len(self.ends), -1)
        np.maximum.at(numbers, self.cell[chosen], self.sitting[chosen])
        return numbers

    def superseded(self, skill: Ints) -> Mask:
        """Which cells' last sitting was not the last, on that `skill`, of another who sat it."""
        key = skill[self.cell] * np.int64(self.width) + self.sitting
        return np.asarray(pd.Index(key[self.ends]).isin(np.delete(key, self.ends)))


@lru_cache(4096)
def amount(count: float) -> str:
    """A number of answers or of marks as text, with any fraction."""
    return f"{round(count, 2):,.10g}"
