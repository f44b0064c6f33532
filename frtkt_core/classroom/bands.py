"""The band that a student is in on a skill. Their own answers overrule any model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.classroom.marks import ENOUGH_MARKS
from frtkt_core.errors import require
from frtkt_core.models.serving.standing import LATEST

BANDS = ("Not started", "Too early to say", "Needs help", "Getting there", "Mastered")
NOT_STARTED, TOO_EARLY, NEEDS_HELP, GETTING_THERE, MASTERED = BANDS
NOT_LATELY = "Not met lately"
LOW_SHARE, DOUBTFUL_SHARE, HIGH_SHARE = 0.4, 0.6, 0.8


@dataclass(frozen=True)
class ClassSettings:
    """The thresholds that put a student in a band.

    Where a band goes by marks alone, the two chances are read as shares of the marks.

    Attributes:
        mastered: The KT mastery that a tutor is given when no other rule is chosen or suggested.
        mastered_chance: The chance of a right answer that Mastered asks for.
        help_chance: The chance of a right answer under which a student may need help.
    """

    mastered: float = 0.95
    mastered_chance: float = 0.8
    help_chance: float = 0.5

    def __post_init__(self) -> None:
        require(0 < self.mastered < 1, "Keep the threshold for mastered between 0 and 1.")
        require(
            0 < self.help_chance < self.mastered_chance < 1,
            "Keep the chance for Needs help below that for Mastered, and both between 0 and 1.",
        )


def banded(standings: pd.DataFrame, settings: ClassSettings) -> pd.DataFrame:
    """The standings, with each one's `band`. The first `rule` that applies decides it."""
    answers, chance, by_marks = standings["answers"], standings["chance"], standings["by_marks"]
    share = (standings["latest_right"] / standings["latest_of"]).round(9)
    rules = {
        "few": (TOO_EARLY, answers < ENOUGH_MARKS),
        "low marks": (NEEDS_HELP, by_marks & (share < settings.help_chance)),
        "high marks": (MASTERED, by_marks & (share >= settings.mastered_chance)),
        "some marks": (GETTING_THERE, by_marks),
        "low share": (NEEDS_HELP, share < LOW_SHARE),
        "low chance": (NEEDS_HELP, (chance < settings.help_chance) & (share < DOUBTFUL_SHARE)),
        "all right": (MASTERED, (answers >= LATEST) & (standings["right"] == answers)),
        "high chance": (MASTERED, (share >= HIGH_SHARE) & (chance >= settings.mastered_chance)),
        "high share": (GETTING_THERE, share >= HIGH_SHARE),
        "between": (GETTING_THERE, answers > 0),
    }
    first = np.argmax([applies for _, applies in rules.values()], axis=0)
    band = np.array([BANDS.index(band) for band, _ in rules.values()])[first]
    return standings.assign(
        band=pd.Categorical.from_codes(band, BANDS),
        rule=pd.Categorical.from_codes(first, list(rules)),
    )
