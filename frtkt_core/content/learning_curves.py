"""Each skill's learning curve, in DataShop's categories."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from frtkt_core.bkt import BktFit
from frtkt_core.content.additive import curve_points, fit_additive
from frtkt_core.log import Log
from frtkt_core.models.ratings.sequences import in_fixed_order, links_of

FEWEST_STUDENTS, FEWEST_POINTS, FEWEST_FOR_A_SLOPE = 10, 3, 20
LOW_ERROR, HIGH_ERROR, LEAST_GAIN = 0.2, 0.4, 0.01
FIRST_ANSWERS, IN_A_ROW, MOST = 10, 3, 0.8
FEWEST_FOR_KT = 50

CURVES = {
    "no learning": "On average, a student does no better at later answers than at their first.",
    "still high": f"In the second half of the curve, {HIGH_ERROR:.0%} or more is wrong.",
    "low and flat": f"The errors are low, under {LOW_ERROR:.0%}, at every point of the curve.",
    "good": "As far as can be told, students improve with practice.",
    "too little data": f"Under {FEWEST_POINTS} points have {FEWEST_STUDENTS} students.",
}
"""In the order in which they are worth a look."""


@dataclass(frozen=True, eq=False)
class Curves:
    """Each skill's learning curve, and the category that it falls in.

    Attributes:
        skills: A row a skill: its category of `curve`, its `slope` in the additive model, and the
            columns of `_halves`, `_gains` and `_stuck`.
        points: A row for each skill and opportunity that enough students reached: the `skill`'s
            code, the `opportunity` from 1, its `students`, their `marks`, and the share `wrong`.
    """

    skills: pd.DataFrame
    points: pd.DataFrame

    @classmethod
    def of(cls, log: Log, fit: BktFit) -> Self:
        """The curves of a log, given the `fit` of BKT to it."""
        points = _points(log)
        skills = _gains(log).join(_halves(points)).join(_stuck(log))
        skills["flat"] |= skills["stops"] & _flat_by_kt(skills, fit, log.skills)
        flat = skills["flat"]
        if flat.any():  # where problems come in one order, their difficulty would hide learning
            flat &= ~in_fixed_order(log, links_of(log), np.ones(len(log), bool))
        rules = {
            "too little data": ~(skills["points"] >= FEWEST_POINTS),
            "low and flat": skills["worst"] < LOW_ERROR,
            "no learning": flat,
            # Where most get three in a row, the late answers may be those of the few who are left.
            "still high": (skills["late"] >= HIGH_ERROR) & (skills["reached"] < MOST),
        }
        curve = np.select(list(rules.values()), list(rules), "good")
        skills = skills.assign(curve=curve, slope=fit_additive(log))
        return cls(skills.set_axis(log.skills.rename("skill")), points)

    def of_skill(self, skill: str) -> pd.DataFrame:
        """One skill's rows of `points`."""
        return self.points[self.points["skill"] == self.skills.index.get_loc(skill)]


def time_curve(log: Log, skill: str) -> pd.DataFrame:
    """The median `seconds` of the right answers at each `opportunity` that has enough of them."""
    rows = (log.skill == log.skills.get_loc(skill)) & log.timed & (log.correct == 1)
    seconds = pd.Series(log.seconds[rows]).groupby(log.opportunity[rows] + 1)
    table = seconds.agg(seconds="median", answers="size").rename_axis("opportunity").reset_index()
    return table[table["answers"] >= FEWEST_STUDENTS]


def _points(log: Log) -> pd.DataFrame:
    point, skill, earlier = curve_points(log)
    weights = log.marks if log.has("points") else (log.correct, None)  # which spares two copies
    students, earned, marks = (np.bincount(point, each) for each in (None, *weights))
    table: dict[str, Any] = {"skill": skill, "opportunity": earlier + 1}
    table |= {"students": students, "marks": marks, "wrong": 1 - earned / marks}
    return pd.DataFrame(table)[students >= FEWEST_STUDENTS]


def _halves(points: pd.DataFrame) -> pd.DataFrame:
    """Each curve's number of `points`, its `worst`, and the share wrong `early` and `late`.

    One point can be of only ten students, so halves are steadier.
    """
    table = points.groupby("skill")["wrong"].agg(points="size", worst="max")
    late = points["opportunity"] > (table["points"] // 2)[points["skill"]].to_numpy()
    for name, half in (("early", points[~late]), ("late", points[late])):
        sums = half.assign(lost=half["wrong"] * half["marks"]).groupby("skill").sum()
        table[name] = sums["lost"] / sums["marks"]
    return table


def _gains(log: Log) -> pd.DataFrame:
    """What each of a student's first ten answers adds to their share `right`, as a `gain`.

    It is a regression with an intercept and an error for each of the students who `practised`, so
    strong students who leave early cannot hide it. A skill is `flat` if the gain is not clearly
    above 0, and is clearly under `LEAST_GAIN`.
    """
    rows, skills = np.flatnonzero(log.opportunity < FIRST_ANSWERS), len(log.skills)
    pair, pairs = pd.factorize(log.student[rows] * np.int64(skills) + log.skill[rows])
    x, y = log.opportunity[rows], log.credit[rows]
    n, right, xy = (np.bincount(pair, each) for each in (None, y, x * y))
    xx, xy, skill = n * (n**2 - 1) / 12, xy - right * (n - 1) / 2, pairs % skills

    def total(values: Any) -> pd.Series:
        return pd.Series(np.bincount(skill, values, skills))

    students, gain = total(n > 1), total(xy) / total(xx)
    spread = total((xy - gain.to_numpy()[skill] * xx) ** 2) * students / (students - 1).clip(1)
    error, share = np.sqrt(spread) / total(xx), total(right) / total(n)
    rises = gain > error * stdtrit(students - 1, 0.975)
    small = gain + error * stdtrit(students - 1, 0.9) < LEAST_GAIN
    flat = (students >= FEWEST_FOR_A_SLOPE) & (share < 1 - LOW_ERROR) & small & ~rises
    return pd.DataFrame({"practised": students, "right": share, "gain": gain, "flat": flat})


def _flat_by_kt(skills: pd.DataFrame, fit: BktFit, names: pd.Index) -> pd.Series:
    """Whether, by KT, a first answer adds under half of `LEAST_GAIN` to the share right.

    A tutor that stops at three in a row ends each student's answers on a high, which looks like a
    gain to `_gains`. KT's likelihood is not misled by that.
    """
    prior, learn, guess, slip, *_ = fit.parameters[fit.forest.log.skills.get_indexer(names)].T
    gain = (1 - prior) * learn * (1 - slip - guess)
    enough = (skills["practised"] >= FEWEST_FOR_KT) & (skills["reached"] < MOST)
    return enough & (gain < LEAST_GAIN / 2)


def _stuck(log: Log) -> pd.DataFrame:
    """For each skill, the share of students who are `stuck`, and how many were `judged`.

    Stuck is wheel-spinning (Beck and Gong 2013): no three right in a row in the first ten answers.
    A student is judged if they either got three in a row or gave ten answers. Nobody is judged on a
    skill with part marks, where few answers are wholly right. `reached` is the share of all who
    started that got three, and the tutor `stops` there if most of them never answered again, while
    the stuck went on.
    """
    first = log.opportunity < FIRST_ANSWERS
    done = (log.in_a_row >= IN_A_ROW) & first
    so_far, skills = log.count_on_skill(done), len(log.skills)
    reaches = done & (so_far == 1)
    did = np.bincount(log.skill[reaches], minlength=skills)
    not_by_the_last = (log.opportunity == FIRST_ANSWERS - 1) & (so_far == 0)
    stuck = np.bincount(log.skill[not_by_the_last], minlength=skills)
    whole = np.bincount(log.skill, log.credit % 1 > 0, skills) == 0
    did, stuck = did * whole, stuck * whole
    table = pd.DataFrame({"stuck": pd.Series(stuck) / (did + stuck), "judged": did + stuck})
    goes_on = reaches & ~log.last_on_skill & (log.opportunity < FIRST_ANSWERS - 1)
    went_on = np.bincount(log.skill[goes_on], minlength=skills)
    started = np.bincount(log.skill[log.opportunity == 0], minlength=skills)
    stops = (np.minimum(did, stuck) >= FEWEST_STUDENTS) & (went_on <= (1 - MOST) * did)
    return table.assign(reached=did / started, stops=stops)
