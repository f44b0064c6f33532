"""What a model is told, and what it remembers, when answers come one at a time."""

from collections.abc import Mapping
from typing import NamedTuple

Memory = dict[str, list[float]]
"""What one model remembers of one student.

Its keys are `OVERALL`, and the `on_skill` and `on_problem` of each `Turn`.
"""

OVERALL = "overall"


class Answer(NamedTuple):
    """One answer, as a live model is told of it. `time_bin` is -1 if it was untimed."""

    skill: str
    correct: int
    time_bin: int
    hints: float | None
    attempts: float | None


class LastMet(NamedTuple):
    """A student's last answer on a skill or a problem."""

    answers_since: int
    correct: int


class Turn(NamedTuple):
    """A problem that is about to be put to a student, in the model's own names.

    Attributes:
        columns: The values of any columns that the model's parameters differ by.
        previous: Their last answer, on any skill or on this one, as the model's settings say.
        on_skill, on_problem: The keys of this skill and this problem in a `Memory`.
        skill_met, problem_met: Their last answer on this skill, and on this problem, if any.
        away: ln(1 + whole hours since their last answer on the skill).
    """

    skill: str
    problem: str | None
    columns: Mapping[str, str]
    previous: Answer | None
    on_skill: str
    on_problem: str | None
    skill_met: LastMet | None = None
    problem_met: LastMet | None = None
    away: float = 0.0

    @classmethod
    def of(
        cls, skill: str, problem: str | None, columns: Mapping[str, str], previous: Answer | None
    ) -> "Turn":
        on_problem = problem and f"problem {problem}"
        return cls(skill, problem, columns, previous, f"skill {skill}", on_problem)

    def value(self, column: str) -> str | None:
        return self.problem if column == "problem" else self.columns.get(column)
