"""Each skill's learning curve, in DataShop's categories."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.caching import cached
from frtkt_core.content.additive import fit_additive
from frtkt_core.log import Log
from frtkt_core.models.ratings.sequences import in_fixed_order, links_of

FEWEST_STUDENTS, FEWEST_POINTS = 10, 3
LOW_ERROR, HIGH_ERROR, FLAT_SLOPE = 0.2, 0.4, 0.001
FIRST_ANSWERS, IN_A_ROW = 10, 3

CURVES = {
    "no learning": (
        "Practice does not lower the errors, once each student's own level is allowed for."
    ),
    "still high": f"At the last point, {HIGH_ERROR:.0%} or more of the answers are wrong.",
    "low and flat": (
        f"Under {LOW_ERROR:.0%} are wrong at every point, so it may need less practice."
    ),
    "good": "As far as can be told, the errors fall with practice.",
    "too little data": f"Under {FEWEST_POINTS} points have {FEWEST_STUDENTS} students.",
}
"""In the order in which they are worth a look."""


@dataclass(frozen=True, eq=False)
class Curves:
    """Each skill's learning curve, and the category that it falls in.

    Attributes:
        skills: A row a skill: its `slope` in the additive model, its category of `curve`, whether
            its problems come `in_order`, and the share who are `stuck` out of `judged` students.
        points: A row for each skill and opportunity that enough students reached: the `skill`'s
            code, the `opportunity` from 1, its `students`, the share `wrong`, and the share that
            the additive model expects to be, `modelled`.
    """

    skills: pd.DataFrame
    points: pd.DataFrame

    @classmethod
    def of(cls, log: Log) -> Self:
        slope, predicted = fit_additive(log)
        longest = np.zeros(len(log.skills), np.int64)
        np.maximum.at(longest, log.skill, log.opportunity + 1)
        starts = np.cumsum(longest) - longest
        point, skill = (
            starts[log.skill] + log.opportunity,
            np.repeat(np.arange(len(longest)), longest),
        )
        students = np.bincount(point)
        points = pd.DataFrame(
            {
                "skill": skill,
                "opportunity": np.arange(len(skill)) - starts[skill] + 1,
                "students": students,
                "wrong": np.bincount(point, 1 - log.credit) / students,
                "modelled": np.bincount(point, 1 - predicted) / students,
            }
        )[students >= FEWEST_STUDENTS]
        wrong = (
            points.groupby("skill")["wrong"]
            .agg(["size", "max", "last"])
            .reindex(range(len(longest)))
        )
        in_order = in_fixed_order(log, links_of(log), np.ones(len(log), bool))
        rules = {
            "too little data": ~(wrong["size"] >= FEWEST_POINTS),
            "low and flat": wrong["max"] < LOW_ERROR,
            "still high": wrong["last"] >= HIGH_ERROR,
            "no learning": (slope <= FLAT_SLOPE) & ~in_order,
        }
        stuck, judged = _stuck(log)
        curve = np.select(list(rules.values()), list(rules), "good")
        table = {
            "slope": slope,
            "curve": curve,
            "stuck": stuck,
            "judged": judged,
            "in_order": in_order,
        }
        return cls(pd.DataFrame(table, log.skills.rename("skill")), points)

    @cached
    def halves(self) -> pd.DataFrame:
        """The share wrong in the `early` and the `late` half of each skill's curve.

        The early points run to the `middle` one, and the late to the `last`. One point can be of
        only ten students, so halves are steadier. `practised` students reached the third point.
        """
        points = self.points
        last = points.groupby("skill")["opportunity"].max()
        late = points["opportunity"] > (last // 2)[points["skill"]].to_numpy()
        errors = points["wrong"] * points["students"]
        shares = {
            name: (errors * own).groupby(points["skill"]).sum()
            / (points["students"] * own).groupby(points["skill"]).sum()
            for name, own in (("early", ~late), ("late", late))
        }
        practised = points[points["opportunity"] == FEWEST_POINTS].set_index("skill")["students"]
        table = pd.DataFrame(shares).assign(middle=last // 2, last=last, practised=practised)
        return table.set_axis(self.skills.index[table.index])

    def of_skill(self, skill: str) -> pd.DataFrame:
        """One skill's rows of `points`."""
        return self.points[self.points["skill"] == self.skills.index.get_loc(skill)]


def time_curve(log: Log, skill: str) -> pd.DataFrame:
    """The median `seconds` of the right answers at each `opportunity` that has enough of them."""
    rows = (log.skill == log.skills.get_loc(skill)) & log.timed & (log.correct == 1)
    seconds = pd.Series(log.seconds[rows]).groupby(log.opportunity[rows] + 1)
    table = seconds.agg(seconds="median", answers="size").rename_axis("opportunity").reset_index()
    return table[table["answers"] >= FEWEST_STUDENTS]


def _stuck(log: Log) -> tuple[Floats, Ints]:
    """For each skill, the share of students who are stuck, and how many were judged.

    Stuck is wheel-spinning (Beck and Gong 2013): no three right in a row in the first ten answers.
    A student is judged if they either got three in a row or gave ten answers. Nobody is judged on a
    skill with part marks, where few answers are wholly right.
    """
    first = log.opportunity < FIRST_ANSWERS
    done = (log.in_a_row >= IN_A_ROW) & first
    so_far, skills = log.sum_on_skill(done.astype(np.int32)), len(log.skills)
    did = np.bincount(log.skill[done & (so_far == 1)], minlength=skills)
    stuck = np.bincount(
        log.skill[(log.opportunity == FIRST_ANSWERS - 1) & (so_far == 0)], minlength=skills
    )
    whole = np.bincount(log.skill, log.credit % 1 > 0, skills) == 0
    did, stuck = did * whole, stuck * whole
    return stuck / np.where(did + stuck, did + stuck, np.nan), did + stuck
