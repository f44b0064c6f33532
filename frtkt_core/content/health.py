"""A log's skills and problems together, and the few things in them that are most worth a look."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured
from frtkt_core.bkt import BktFit
from frtkt_core.caching import cached
from frtkt_core.content.learning_curves import FEWEST_STUDENTS, FIRST_ANSWERS, HIGH_ERROR, Curves
from frtkt_core.content.problems import CHECK_THE_KEY, NEARLY_ALL_WRONG, Problems
from frtkt_core.errors import counted
from frtkt_core.log import Log
from frtkt_core.models.settings import Settings
from frtkt_core.reading.read import AnyLog
from frtkt_core.result import Result
from frtkt_core.study import Study

MOST_FINDINGS, MOST_OF_A_KIND = 5, 2
"""One kind of fault cannot crowd the others out, unless there are no others."""
OFTEN_STUCK = 0.5


class Finding(NamedTuple):
    """A `kind` of fault in a `skill`, or in its `problem`, with the `students` whom it touches."""

    kind: str
    skill: str
    problem: str | None
    students: int
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Health(Result):
    """What may need mending in a tutor. Make one with `check_skills`.

    Start from `findings`, and then the tables `skills` and `problems`.

    Attributes:
        log: The answers that were checked.
        fit: BKT fitted to them, with an answer on several skills counted for each.
        curves: Each skill's learning curve.
    """

    log: Log
    fit: BktFit
    curves: Curves

    @classmethod
    def of(cls, fit: BktFit, log: Log | None = None) -> Self:
        """Check what was fitted. Where the fit is of a log's single skills, give that `log`."""
        fitted = fit.forest.log.where(fit.students[fit.forest.log.student])
        return cls(fitted if log is None else log, fit, Curves.of(fitted, fit))

    @cached
    def answers(self) -> Problems:
        """Each student's first answer to each problem."""
        return Problems.of(self.log)

    def __repr__(self) -> str:
        skills, problems = len(self.skills), len(self.problems)
        return f"Health({counted(skills, 'skill')}, {counted(problems, 'problem')})"

    @cached
    def skills(self) -> pd.DataFrame:
        """A row a skill, with its BKT parameters and its learning curve.

        From `BktFit.summary` come `skill`, the parameters, `students`, `answers`, `correct_rate`,
        `log_likelihood`, `converged` and `flags`, which are doubts about the estimates. Three more
        are about the content: the `slope` of the additive model, the category of the `curve`, and
        the share who are `stuck`.
        """
        return self.fit.summary().join(self.curves.skills[["slope", "curve", "stuck"]], "skill")

    @property
    def problems(self) -> pd.DataFrame:
        """A row a problem, with the results of students' first answers to it.

        The columns are `problem`, `skill`, `students`, `right`, `discrimination`, `median_seconds`,
        `flags` and, if the log has responses, `commonest_wrong`. See `Problems.results`.
        """
        return self.answers.table

    @cached
    def faults(self) -> pd.DataFrame:
        """Every fault found, with those that touch most students first.

        A row has its `kind`, `skill`, any `problem`, and `students`. Those are the students who met
        a problem, who were stuck on a skill that is still high, or who practised one to no gain.
        With part marks, the share of the marks that are lost stands in for those who were stuck.
        """
        skills, problems = self.curves.skills.reset_index(), self.problems
        unjudged = skills["late"] * skills["practised"] * self.log.has("points")
        stuck = (skills["stuck"] * skills["judged"]).fillna(unjudged).round()
        stuck, practised = (skills.assign(students=each) for each in (stuck, skills["practised"]))
        curve = skills["curve"]
        often = (skills["judged"] >= FEWEST_STUDENTS) & (skills["stuck"] >= OFTEN_STUCK)
        kinds = {
            CHECK_THE_KEY: problems[problems["flags"].str.startswith(CHECK_THE_KEY)],
            NEARLY_ALL_WRONG: problems[problems["flags"] == NEARLY_ALL_WRONG],
            "no learning": practised[curve == "no learning"],
            "still high": stuck[(curve == "still high") & (not self.detail)],
            "low and flat": practised[curve == "low and flat"],
            "stuck": stuck[often & (curve == "good")],
        }
        table = pd.concat(kinds, names=["kind"]).reset_index("kind")
        table = table[["kind", "skill", "problem", "students"]].astype({"students": int})
        return table.sort_values("students", ascending=False, kind="stable", ignore_index=True)

    @cached
    def findings(self) -> list[Finding]:
        """The few faults that are most worth a look, with those that touch most students first."""
        place = self.faults.groupby("kind").cumcount().clip(upper=MOST_OF_A_KIND)
        chosen = place.sort_values(kind="stable").index[:MOST_FINDINGS].sort_values()
        found = []
        for kind, skill, problem, students in self.faults.loc[chosen].to_numpy().tolist():
            problem = None if pd.isna(problem) else problem
            reason = self._reason(kind, skill) if problem is None else self.answers.reason(problem)
            found.append(Finding(kind, skill, problem, students, reason))
        return found

    @property
    def headline(self) -> str:
        """How many skills and problems may need mending, in words."""
        skills, problems = self.faults["problem"].isna().sum(), self.faults["problem"].notna().sum()
        found = [counted(n, noun) for n, noun in ((skills, "skill"), (problems, "problem")) if n]
        if found:
            return f"{' and '.join(found)} may need mending."
        if self._drawn.empty:
            return "Too few students to draw a learning curve, and no problem stands out."
        curves = counted(self._drawn.size, "learning curve")
        return f"Nothing stands out among {curves} and their problems."

    @property
    def detail(self) -> str:
        """A note if most skills are still hard, as that is no fault of any one. Otherwise empty."""
        high, drawn = (self._drawn == "still high").sum(), self._drawn.size
        return (
            f"This is a hard tutor: on {high:,} of {drawn:,} skills, {HIGH_ERROR:.0%} or more is "
            "still wrong after practice. Those are not listed one by one."
        ) * bool(high > max(drawn / 2, MOST_FINDINGS))

    @property
    def _drawn(self) -> pd.Series:
        return self.curves.skills["curve"].loc[lambda curve: curve != "too little data"]

    def _reason(self, kind: str, skill: str) -> str:
        """Why a skill has this fault, in figures that can be checked against the answers."""
        own = self.curves.skills.loc[skill]
        stuck = (
            f"{np.nan_to_num(own['stuck']) * own['judged']:,.0f} of "
            f"{counted(own['judged'], 'student')} get no three in a row in {FIRST_ANSWERS} answers."
        )
        if kind == "stuck":
            return stuck
        stuck *= bool(own["judged"])
        wrong = "of the marks are lost" if self.log.has("points") else "are wrong"
        early, late, middle, last = own["early"], own["late"], own["points"] // 2, own["points"]
        first = "the first answer" if middle == 1 else f"answers 1 to {middle:.0f}"
        later = f"at answers {middle + 1:.0f} to {last:.0f}."
        flat = "the later ones are no better than the first"
        flat = "KT puts three in a row down to luck or earlier knowledge" if own["stops"] else flat
        return {
            "no learning": f"Over a student's first {FIRST_ANSWERS} answers, "
            f"{1 - own['right']:.0%} {wrong}, and {flat}.",
            "still high": f"{late:.0%} {wrong} {later} {stuck}".strip(),
            "low and flat": f"It may need less practice: {early:.0%} {wrong} at {first}, and "
            f"{late:.0%} {later}",
        }[kind]

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.findings
        return self

    def to_dict(self) -> dict[str, Any]:
        """The counts and the findings as plain values, for JSON."""
        flags, kinds = self.problems["flags"], (CHECK_THE_KEY, NEARLY_ALL_WRONG)
        return {
            "skills": len(self.skills),
            "problems": len(self.problems),
            "curves": self.skills["curve"].value_counts().to_dict(),
            "flags": {kind: int(flags.str.contains(kind).sum()) for kind in kinds},
            "note": self.detail or None,
            "findings": [each._asdict() for each in self.findings],
            "simulated": self.log.simulated,
        }


def check_skills(log: AnyLog | Study, settings: Settings | None = None, **keywords: Any) -> Health:
    """Find the skills and problems that may need mending.

    >>> check_skills("log.csv").findings
    """
    settings = configured(Settings, settings, keywords)
    whole = Study.of(log, settings).split(settings).whole
    if not whole.log.joint_skills:
        return Health.of(whole.bkt(settings.bkt))
    return Health.of(whole.single_skill_bkt(settings.bkt), whole.log.where(whole.train))
