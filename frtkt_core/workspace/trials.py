"""The results that a user has seen of one log, which decide whether the next is exploratory."""

import math
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from frtkt_core.models.settings import Settings
from frtkt_core.study import Comparison
from frtkt_core.workspace.files import LoadedLogs


@dataclass(frozen=True)
class Trial:
    """One result that the user has seen: its settings, its figures and its answers' `checksum`.

    `p` is from the paper's test. An untimed log has only `kt`. Settings that were tried without a
    comparison, as in editing a skill, have no figures until one is made.
    """

    settings: Settings
    checksum: str
    description: str
    exploratory: bool
    kt: float | None = None
    frt: float | None = None
    combined: float | None = None
    p: float | None = None
    verdict: str | None = None

    @classmethod
    def of(cls, data: LoadedLogs, settings: Settings, result: Comparison | None) -> Self:
        plain = replace(settings, after_looking=False)
        checksum = data.checksum(plain)
        if result is None:
            return cls(plain, checksum, data.describe(settings), settings.exploratory)
        return cls(plain, checksum, result.description, result.exploratory, **result.brief())

    def is_of(self, data: LoadedLogs, settings: Settings, *ignoring: str) -> bool:
        """Whether these answers and settings give this result. Those in `ignoring` may differ."""
        alike = ("models", "by", "after_looking", *ignoring)
        settings = replace(settings, **{name: getattr(self.settings, name) for name in alike})
        return settings == self.settings and data.checksum(settings) == self.checksum

    def is_scored_as(self, data: LoadedLogs, settings: Settings) -> bool:
        """Whether it was tested on the same answers as these settings would be."""
        return self.is_of(data, settings, "cuts", "previous", "scale", "bkt")


def with_trial(tried: tuple[Trial, ...], new: Trial) -> tuple[Trial, ...]:
    """The trials with one more.

    It takes the place of the last if both are steps of one slider, unless the last is the best yet.
    """
    if len(tried) > 1 and _slider(*tried[-2:]) == _slider(tried[-1], new) is not None:
        errors = [each.combined or each.kt or math.inf for each in (*tried, new)]
        if errors.index(min(errors)) != len(tried) - 1:
            return (*tried[:-1], new)
    return (*tried, new)


def _slider(old: Trial, new: Trial) -> object:
    """The one cut or held parameter in which two trials differ, or None."""

    def values(settings: Settings) -> set[tuple[object, float]]:
        held = (((each.parameter, each.skill), each.value) for each in settings.bkt.fixed)
        return {*enumerate(settings.cuts), *held}

    one, other = old.settings, new.settings
    moved = {name for name, _ in values(one) ^ values(other)}
    rest = replace(other, cuts=one.cuts, bkt=replace(other.bkt, fixed=one.bkt.fixed))
    return moved.pop() if len(moved) == 1 and rest == one and old.checksum == new.checksum else None


def changed_since_first(
    tried: tuple[Trial, ...], data: LoadedLogs, settings: Settings, *ignoring: str
) -> bool:
    """Whether the settings or the answers differ from those of the first result that was seen.

    A result without times says nothing of what time adds, so it is not the first of a timed log.
    """
    seen = (each for each in tried if each.kt is not None)
    first = next((each for each in seen if bool(each.verdict) == data.timed), None)
    return first is not None and not first.is_of(data, settings, *ignoring)


def trials_table(tried: tuple[Trial, ...]) -> pd.DataFrame:
    """A table with a row for each trial.

    If their answers differed, the column `reading` numbers each set of answers.
    """
    table = pd.DataFrame(map(vars, tried))
    table["settings"], readings = table.pop("description"), pd.factorize(table.pop("checksum"))[0]
    return table.assign(reading=readings + 1) if readings.any() else table
