"""The fitted ratings.

    logit P(correct) = skill level + practice + problem easiness
                       + ability + form + skill rating + problem memory + spacing + time away

Practice is the skill's slope times ln(1 + earlier answers on it). The four parts from ability on
are the student's, and start at 0. After result y on prediction p, with n earlier answers in its
scope:

    v  <-  v + ((keep - 1) * v + gain[cell] * (y - p) + step[cell]) / (1 + fade * n)

The cell is the result and, in `ratings_time`, that answer's own time bin. Spacing is what the last
result on the skill and on the problem is worth, by how many answers ago it was. Time away is
h * (shift + shrink * the other parts), with h = ln(1 + whole hours since the last on the skill).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.caching import cached
from frtkt_core.errors import require
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.ratings import kernels
from frtkt_core.models.ratings.kernels import SCOPES, Terms
from frtkt_core.models.ratings.sequences import cells_of, links_of
from frtkt_core.models.serving.live import Answer, LastMet, Memory, Turn
from frtkt_core.models.serving.lookup import Lookup

OWN_PARTS = ("ability", "form", "skill_rating", "problem_memory")
PARTS = ("skill_level", "practice", "problem_easiness", *OWN_PARTS, "spacing", "time_away")
UNCONVERGED = (
    "The fit of the ratings did not converge, so they may predict less well than they could."
)
Pair = tuple[float, float]


@dataclass(frozen=True)
class Update:
    """How one rating moves. `gain` and `step` are by cell: the result, plus twice the time bin."""

    keep: float
    fade: float
    gain: tuple[float, ...]
    step: tuple[float, ...]

    def __post_init__(self) -> None:
        require(0 <= self.keep <= 1 and self.fade >= 0, "Its keep or its fade is out of range.")


@dataclass(frozen=True)
class Spacing:
    """What a last result adds to the log-odds: at once, and for each of ln(1 + answers since)."""

    after_wrong: Pair
    after_right: Pair

    def of(self, met: LastMet | None) -> float:
        if met is None:
            return 0.0
        at_once, slope = self.after_right if met.correct else self.after_wrong
        return at_once + slope * math.log1p(met.answers_since)

    def of_each(self, correct: Ints, answers_since: Ints) -> Floats:
        at_once, slope = np.array([self.after_wrong, self.after_right]).T
        return np.asarray(at_once[correct] + slope[correct] * np.log1p(answers_since))


@dataclass(frozen=True)
class TimeAway:
    """What an absence adds to log-odds, for each of ln(1 + whole hours)."""

    shift: float
    shrink: float

    def of(self, away: Any, logit: Any) -> Any:
        return kernels.time_away(away, logit, self.shift, self.shrink)


class Followed(NamedTuple):
    """Each answer's P(correct), and the student's `OWN_PARTS` after it."""

    predicted: Floats
    after: Floats


@dataclass(frozen=True)
class Ratings:
    """A fitted ratings model.

    Attributes:
        skills: Each skill's `level`, and its slope of `practice`.
        usual_skill: The level and slope that an unseen skill gets.
        problems: Each problem's `easiness`, which is 0 for an unseen one.
        updates: How each of `OWN_PARTS` moves after an answer.
        keep_fades: Whether a rating decays more slowly as the record grows. It does not in a file
            of format 2.
    """

    skills: Lookup
    usual_skill: Pair
    problems: Lookup
    updates: dict[str, Update]
    keep_fades: bool
    skill_spacing: Spacing
    problem_spacing: Spacing
    time_away: TimeAway
    converged: bool
    kind: Literal["ratings"] = "ratings"

    def __post_init__(self) -> None:
        self.skills.conform(("skill",), ("level", "practice"))
        self.problems.conform(("problem",), ("easiness",))
        cells = {len(row) for each in self.updates.values() for row in (each.gain, each.step)}
        whole = set(self.updates) == set(OWN_PARTS) and len(cells) == 1 and self.cells >= 2
        require(whole, "A value is missing.")
        object.__setattr__(self, "updates", {name: self.updates[name] for name in OWN_PARTS})

    @classmethod
    def of(
        cls, terms: Terms, skills: Lookup, problems: Lookup, usual: Pair, converged: bool
    ) -> Self:
        columns = (terms.keep, terms.fade, terms.gain.T, terms.step.T)
        updates = [
            Update(keep, fade, tuple(gain), tuple(step))
            for keep, fade, gain, step in zip(*(each.tolist() for each in columns), strict=True)
        ]
        on_skill, on_problem = (
            Spacing(tuple(wrong), tuple(right)) for _never, wrong, right in terms.spacing.tolist()
        )
        return cls(
            skills,
            usual,
            problems,
            dict(zip(OWN_PARTS, updates, strict=True)),
            keep_fades=True,
            skill_spacing=on_skill,
            problem_spacing=on_problem,
            time_away=TimeAway(*terms.away.tolist()),
            converged=converged,
        )

    @property
    def cells(self) -> int:
        return len(self.updates["ability"].gain)

    @cached
    def timed(self) -> bool:
        return self.cells > 2

    def predict(self, answers: Binned) -> Floats:
        return self._run(answers, np.zeros((0, SCOPES)))

    def follow(self, answers: Binned) -> Followed:
        after = np.empty((len(answers.log), SCOPES))
        return Followed(self._run(answers, after), after)

    def explain(self, answers: Binned) -> pd.DataFrame:
        """A table of each answer's `PARTS` in log-odds, and the resulting `predicted`."""
        log, (predicted, after) = answers.log, self.follow(answers)
        terms = self._terms(log)
        met = np.where(log.problem < 0, -1, log.previous_within(log.item))
        back = (log.previous, log.previous, log.previous_on_skill, met)
        parts = [
            terms.level[log.skill],
            terms.practice[log.skill] * np.log1p(log.opportunity),
            terms.easiness[log.problem + 1],
            *(np.append(after[:, scope], 0)[each] for scope, each in enumerate(back)),
        ]
        spacing = np.zeros(len(log))
        for rule, then in ((self.skill_spacing, back[2]), (self.problem_spacing, met)):
            spacing += (then >= 0) * rule.of_each(log.correct[then], np.arange(len(log)) - then - 1)
        away = links_of(log).away
        parts.append(spacing)
        parts.append(self.time_away.of(away if len(away) else 0.0, np.sum(parts, axis=0)))
        return pd.DataFrame({**dict(zip(PARTS, parts, strict=True)), "predicted": predicted})

    def skill_ratings(self, surprise: Floats, cell: Ints, log: Log) -> Floats:
        """The skill rating after each of a log's answers, given its surprise and its cell."""
        update = self.updates["skill_rating"]
        gain, step = (np.array(each, float)[cell] for each in (update.gain, update.step))
        paced = (float(update.keep), float(update.fade), self.keep_fades)
        previous = log.previous_on_skill
        return kernels.follow_one(previous, log.opportunity, surprise, gain, step, paced)

    def size(self, log: Log) -> int:
        """The number of parameters.

        Beside those of skills and problems, it counts keeps, fades, gains, steps, spacing and time
        away.
        """
        practised = int(np.count_nonzero(self.skills.values["practice"]))
        shared = 2 + 6 + 7 * self.cells + 8 + 2 * (log.moments is not None)
        return len(self.skills) + practised + len(self.problems) + shared

    def expect(self, memory: Memory, turn: Turn) -> float:
        return kernels.chance(sum(self.parts(memory, turn)))

    def parts(self, memory: Memory, turn: Turn) -> tuple[float, ...]:
        """The terms of one turn's log-odds, in the order of `PARTS`."""
        return self._parts(turn, _own(memory, turn))

    def absorb(self, memory: Memory, turn: Turn, answer: Answer) -> None:
        own = _own(memory, turn)
        surprise = answer.correct - kernels.chance(sum(self._parts(turn, own)))
        cell = answer.correct + 2 * answer.time_bin * self.timed  # untimed is last
        for state, part in zip(own, OWN_PARTS, strict=True):
            n, rating = state
            state[:] = n + 1, self.moved(part, rating, n, surprise, cell)
        memory["ability"], memory["form"], memory[turn.on_skill], on_problem = own
        if turn.on_problem:
            memory[turn.on_problem] = on_problem

    def moved(self, part: str, rating: Any, n: Any, surprise: Any, cell: int) -> Any:
        """The value of one of `OWN_PARTS` after an answer with n earlier ones in its scope.

        It also takes arrays, to move many ratings at once.
        """
        update = self.updates[part]
        keep, rate = kernels.pace(n, update.keep, update.fade, self.keep_fades)
        return kernels.moved(rating, surprise, keep, rate, update.gain[cell], update.step[cell])

    def _parts(self, turn: Turn, own: Sequence[list[float]]) -> tuple[float, ...]:
        level, slope = self.skills.by_name.get(turn.skill, self.usual_skill)
        (easiness,) = self.problems.by_name.get(turn.problem or "", (0.0,))
        (_, ability), (_, form), (answers, on_skill), (_, on_problem) = own
        spacing = self.skill_spacing.of(turn.skill_met) + self.problem_spacing.of(turn.problem_met)
        practice = slope * math.log1p(answers)
        parts = (level, practice, easiness, ability, form, on_skill, on_problem, spacing)
        return *parts, float(self.time_away.of(turn.away, sum(parts))) if turn.away else 0.0

    def _run(self, answers: Binned, after: Floats) -> Floats:
        log, cell = answers.log, cells_of(answers, self.timed)
        everyone, slot, terms = np.arange(len(log.students)), log.problem + 1, self._terms(log)
        return kernels.follow(links_of(log), everyone, slot, cell, terms, self.keep_fades, after)

    def _terms(self, log: Log) -> Terms:
        level, practice = self.skills.rows(log.skills, self.usual_skill).T.copy()
        updates, spacings = self.updates.values(), (self.skill_spacing, self.problem_spacing)
        return Terms(
            level,
            practice,
            easiness=np.append(0.0, self.problems.rows(log.problems, (0,))),
            keep=np.array([each.keep for each in updates], float),
            fade=np.array([each.fade for each in updates], float),
            gain=np.column_stack([each.gain for each in updates]).astype(float),
            step=np.column_stack([each.step for each in updates]).astype(float),
            spacing=np.array([[(0, 0), s.after_wrong, s.after_right] for s in spacings], float),
            away=np.array([self.time_away.shift, self.time_away.shrink], float),
        )


def _own(memory: Memory, turn: Turn) -> list[list[float]]:
    """For each of `OWN_PARTS`, its count of answers and its value."""
    keys = ("ability", "form", turn.on_skill, turn.on_problem or "")
    return [memory.get(key) or [0, 0.0] for key in keys]
