"""A clean log: one row an answer."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from frtkt_core.arrays import Floats, Ints, Mask, read_only
from frtkt_core.caching import cached
from frtkt_core.errors import require
from frtkt_core.log.audit import Audit
from frtkt_core.log.names import IN_SKILL, joined
from frtkt_core.log.origins import Origins, concatenate

NAMED = ("student", "skill", "problem", "class")
COUNTS = ("hints", "hints_available", "attempts")
PART_MARKS = ("points", "max_points")
"""What an answer earned, and what it was worth. A log has them unless all are 1 or 0 out of 1."""
COLUMNS = (
    *("student", "skill", "problem", "correct", "response_time", "timestamp"),
    *(*COUNTS, "class", "prediction", *PART_MARKS, "doubtful_date", "response", "sitting"),
)


@dataclass(frozen=True, eq=False)
class Log:
    """A clean log of answers, sorted by student id and then in time order.

    Treat it as read-only: `read_log` makes a log of any table, and `where` takes a part of one.

    Attributes:
        answers: A row an answer. It always has `student`, `skill`, `problem`, `correct` and
            `response_time` (seconds, NaN if untimed), and has the rest of `COLUMNS` if the source
            did. Names are categoricals with sorted categories, whose codes the kernels use.
        audit: What became of each row that was read.
        simulated: Whether the answers are simulated.
        origins: What ties each answer back to the user's tables.
        problems_in_skills: Whether a problem's name is unique only within its skill, as where every
            topic has its Q1.
        joint_skills: The single skills that make up each joint one, such as `Area + Ratios`.
    """

    answers: pd.DataFrame
    audit: Audit = field(default_factory=Audit)
    simulated: bool = False
    origins: Origins = field(default_factory=Origins)
    problems_in_skills: bool = False
    joint_skills: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(
            _is_clean(self.answers) and len(self.origins.table) in (0, len(self.answers)),
            "This table is not a clean log's own. Make a log of it with read_log(table), or take "
            "a part of a log with log.where(mask).",
        )

    @classmethod
    def of(
        cls,
        answers: pd.DataFrame,
        audit: Audit | None = None,
        simulated: bool = False,
        origins: Origins | None = None,
        problems_in_skills: bool = False,
        joint_skills: Mapping[str, tuple[str, ...]] | None = None,
    ) -> Self:
        """Make a log, sorted by student, from answers that are already clean.

        They are in time order within each student, with names as categoricals. Columns that are not
        among `COLUMNS` are dropped.
        """
        answers = answers[[name for name in COLUMNS if name in answers]]
        names = {name: _sorted_names(answers[name].array) for name in NAMED if name in answers}
        answers, origins = answers.assign(**names), origins or Origins()
        if not answers["student"].cat.codes.is_monotonic_increasing:
            order = np.argsort(answers["student"].array.codes, kind="stable")
            answers, origins = answers.take(order), origins.take(order)
        answers, audit = answers.reset_index(drop=True), audit or Audit()
        return cls(answers, audit, simulated, origins, problems_in_skills, joint_skills or {})

    @property
    def sources(self) -> pd.DataFrame:
        """Where each answer came from: `source_file`, `source_row`, and any kept columns.

        An answer from a wide table also has its `source_column`.
        """
        return self.origins.table

    def __len__(self) -> int:
        return len(self.answers)

    def __repr__(self) -> str:
        return f"Log({len(self)} answers, {len(self.students)} students, {len(self.skills)} skills)"

    @property
    def students(self) -> pd.Index:
        """The students' ids, sorted."""
        return self.answers["student"].cat.categories

    @property
    def skills(self) -> pd.Index:
        """The skills' names, sorted."""
        return self.answers["skill"].cat.categories

    @property
    def single_skills(self) -> pd.Index:
        """The skills' names, with each joint skill replaced by its parts."""
        parts = (self.joint_skills.get(name, (name,)) for name in self.skills.tolist())
        return pd.Index(sorted({part for each in parts for part in each}), dtype="str")

    @property
    def problems(self) -> pd.Index:
        """The problems' names, sorted."""
        return self.problem_names.categories

    @cached
    def problem_names(self) -> pd.Categorical:
        """Each answer's problem, under a name that no other problem has."""
        names = self.answers["problem"].array
        if not self.problems_in_skills:
            return names
        both = joined([self.answers["skill"].array, names], IN_SKILL)
        both[names.codes < 0] = np.nan
        return _sorted_names(both)

    @cached
    def student(self) -> Ints:
        """Each answer's student, as an index into `students`."""
        return read_only(self.answers["student"].array.codes, np.int32)

    @cached
    def skill(self) -> Ints:
        """Each answer's skill, as an index into `skills`."""
        return read_only(self.answers["skill"].array.codes, np.int32)

    @cached
    def problem(self) -> Ints:
        """Each answer's problem, as an index into `problems`, or -1 if it is not known."""
        return read_only(self.problem_names.codes, np.int32)

    @cached
    def correct(self) -> Ints:
        """Each answer's result: 1 if right and 0 if wrong."""
        return read_only(self.answers["correct"], np.int8)

    @cached
    def marks(self) -> tuple[Floats, Floats]:
        """What each answer earned, and what it was worth. With no part marks, it is worth 1."""
        if not self.has("points"):
            return self.correct.astype(float), np.ones(len(self))
        return self.values("points"), self.values("max_points")

    @cached
    def credit(self) -> NDArray[Any]:
        """Each answer's share of its marks. With no part marks, that is `correct`."""
        return np.divide(*self.marks) if self.has("points") else self.correct

    @cached
    def seconds(self) -> Floats:
        """Each answer's response time, or NaN if it is untimed."""
        return read_only(self.answers["response_time"], np.float64)

    @cached
    def timed(self) -> Mask:
        """Whether each answer has a response time."""
        return ~np.isnan(self.seconds)

    @cached
    def moments(self) -> Floats | None:
        """Each timestamp in milliseconds since 1970, or NaN.

        None if the log has no dates, or if they could be read in two ways.
        """
        if not self.has("timestamp") or self.has("doubtful_date"):
            return None
        stamps = self.answers["timestamp"].to_numpy("datetime64[ms]")
        return np.where(np.isnat(stamps), np.nan, stamps.view(np.int64))

    @cached
    def student_starts(self) -> Ints:
        """The index of each student's first answer, followed by the number of answers."""
        return np.searchsorted(self.student, np.arange(len(self.students) + 1, dtype=np.int32))

    @cached
    def item(self) -> Ints:
        """A code for each answer's problem, with the skill standing in for an unknown one."""
        return np.where(self.problem >= 0, self.problem, len(self.problems) + self.skill)

    @cached
    def previous(self) -> Ints:
        """The index of the student's previous answer, or -1."""
        index = np.arange(-1, len(self) - 1, dtype=np.int32)
        index[1:][self.student[1:] != self.student[:-1]] = -1
        return index

    @cached
    def previous_on_skill(self) -> Ints:
        """The index of the student's previous answer on the same skill, or -1."""
        return self.previous_within(self.skill)

    @cached
    def opportunity(self) -> Ints:
        """How many answers the student had already given on the skill."""
        return self.count_on_skill(np.ones(len(self), bool)) - 1

    @cached
    def in_a_row(self) -> Ints:
        """The length of the run of right answers on the skill that ends at each answer."""
        return self.count_on_skill(self.correct, in_a_row=True)

    def count_on_skill(self, marked: Mask | Ints, in_a_row: bool = False) -> Ints:
        """How many of the student's answers on the skill are marked, up to and with each answer."""
        from frtkt_core.log import chains  # Numba is slow to import, and reading does not need it

        return chains.running_count(self.previous_on_skill, read_only(marked, np.int8), in_a_row)

    @cached
    def last_on_skill(self) -> Mask:
        """Whether each answer is the student's last on its skill."""
        last = np.ones(len(self) + 1, bool)
        last[self.previous_on_skill] = False
        return last[:-1]

    def previous_within(self, group: Ints) -> Ints:
        """The index of the student's previous answer in the same group, or -1."""
        from frtkt_core.log import chains

        return chains.previous_within(self.student, read_only(group, np.int32))

    def has_the_answers_of(self, other: "Log") -> bool:
        """Whether the two have the same students, results and times, in the same order."""
        if other is self:
            return True
        return self.students.equals(other.students) and all(
            np.array_equal(getattr(self, name), getattr(other, name), equal_nan=True)
            for name in ("student", "correct", "seconds")
        )

    def has(self, column: str) -> bool:
        """Whether the log has this column, with at least one value in it."""
        return column in self.answers and bool(self.answers[column].notna().any())

    def values(self, column: str) -> Floats:
        """A numeric column, all NaN if the log lacks it."""
        if column not in self.answers:
            return np.full(len(self), np.nan)
        return np.asarray(self.answers[column], np.float64)

    def shuffled_students(self, seed: int) -> Ints:
        """Student codes in the order of a seeded hash of the id, whatever the order of rows."""
        names = self.students.tolist()
        digests = [hashlib.blake2b(f"{seed}:{name}".encode()).digest() for name in names]
        return np.array(sorted(range(len(digests)), key=digests.__getitem__), np.int32)

    def where(self, keep: Mask) -> Self:
        """A log of the answers for which `keep` is true."""
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        answers, origins = self.answers.take(rows), self.origins.take(rows)
        return self.of(
            answers, self.audit, self.simulated, origins, self.problems_in_skills, self.joint_skills
        )

    def followed_by(self, other: "Log") -> Self:
        """One log of both logs' answers, with each student's answers in `other` coming last.

        It has an empty audit, as neither log's describes it.
        """
        both = concatenate([self.answers, other.answers])
        origins = self.origins.followed_by(len(self), other.origins)
        simulated = self.simulated or other.simulated
        joint = {**self.joint_skills, **other.joint_skills}
        return self.of(both, None, simulated, origins, self.problems_in_skills, joint)

    def summary(self) -> dict[str, Any]:
        """The log's counts, share right and median time, and what reading left out or adjusted."""
        timed = self.seconds[self.timed]
        return {
            "rows_read": self.audit.rows_read or len(self),
            "answers": len(self),
            "students": len(self.students),
            "skills": len(self.skills),
            "problems": len(self.problems),
            "timed": len(timed),
            "correct_rate": float(self.correct.mean()),
            "median_seconds": float(np.median(timed)) if len(timed) else None,
            "excluded": self.audit.excluded,
            "reinterpreted": self.audit.reinterpreted,
            "simulated": self.simulated,
        }


def partly_right(answers: pd.DataFrame) -> pd.Series:
    """Which answers earned some of their marks, but not all."""
    return answers["points"].between(0, answers["max_points"], "neither")


def problems_recur(answers: pd.DataFrame) -> bool:
    """Whether most problem names occur under more than one skill."""
    problem, skill = answers["problem"].array, answers["skill"].array
    named, width = problem.codes >= 0, len(skill.categories)
    pairs = pd.unique(problem.codes[named].astype(np.int64) * width + skill.codes[named])
    skills = np.bincount(pairs // width)
    return bool(2 * (skills > 1).sum() > (skills > 0).sum())


def _is_clean(answers: pd.DataFrame) -> bool:
    """Whether the table is as `Log.of` leaves it, which the kernels take on trust."""
    if not (isinstance(answers, pd.DataFrame) and set(COLUMNS[:5]) <= set(answers)):
        return False
    for name in answers.columns.intersection(NAMED):
        if answers[name].dtype != "category":
            return False
        values = answers[name].array
        used = _used(values)
        lacking = name in ("student", "skill") and used[-1]
        if lacking or not (used[:-1].all() and values.categories.is_monotonic_increasing):
            return False
    student, correct = answers["student"].array.codes, answers["correct"].to_numpy()
    return bool(
        answers.index.equals(pd.RangeIndex(len(answers)))
        and (student[1:] >= student[:-1]).all()
        and ((correct == 0) | (correct == 1)).all()
        and not (answers["response_time"].to_numpy() <= 0).any()
    )


def _used(values: pd.Categorical) -> Mask:
    """Which categories occur, and last, whether a name is missing."""
    used = np.zeros(len(values.categories) + 1, bool)
    used[values.codes[:: 1 + len(values) // 200_000]] = True
    if not used[:-1].all():  # mostly, a sample of the rows has them all
        used[values.codes] = True
    used[-1] = values.codes.min(initial=0) < 0
    return used


def _sorted_names(values: pd.Categorical) -> pd.Categorical:
    used = np.flatnonzero(_used(values)[:-1])
    order = used[values.categories[used].argsort()]
    codes = np.full(len(values.categories) + 1, -1, values.codes.dtype)
    codes[order] = np.arange(len(order))
    return pd.Categorical.from_codes(codes[values.codes], values.categories[order], validate=False)
