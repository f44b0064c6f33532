"""The figures that decide a band, as text."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from frtkt_core.classroom.marks import amount


def chance_text(chance: float) -> str:
    """A chance as a percentage, rounded down so that it never seems to reach a threshold early."""
    return f"{min(math.floor(100 * chance), 99)}%"


def figures(cells: pd.DataFrame, unit: str) -> pd.DataFrame:
    """What decided the band of each of some `Classroom.cells`, as text.

    `count` is short and `record` is in words. `blanks` and `chance` may be empty.
    """
    right, of = (written(cells[name], amount) for name in ("latest_right", "latest_of"))
    all_right, every = cells["rule"] == "all right", written(cells["answers"], amount)
    part = (cells["latest_of"] < cells["answers"]) & ~all_right
    record = (right + " of the latest " + of).where(part, right + " of " + of)
    record = record.mask(all_right, every + " of " + every)
    record += written(cells["by_marks"], lambda marks: f" {unit if marks else 'right'}")
    points = (100 * cells["chance"].fillna(0)) // 1  # so that there are few values to write
    chance = written(points, lambda whole: chance_text((whole + 0.5) / 100))
    chance = chance.mask(cells["by_marks"] | (cells["rule"] == "few"), "")
    count = (right + " of " + of).mask(all_right, "all " + every)
    blanks = written(cells["blanks"], lambda count: f"{count} blank" if count else "")
    return pd.DataFrame({"count": count, "record": record, "blanks": blanks, "chance": chance})


def written(values: pd.Series, write: Callable[[Any], str]) -> pd.Series:
    """Each value as text, with `write` called only once for each distinct value."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Series(pd.array([*map(write, distinct.tolist())], "str").take(codes), values.index)
