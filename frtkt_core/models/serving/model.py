"""Fitted models together, in the form that a file holds and that applies to any log."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Discriminator

from frtkt_core.arrays import Floats
from frtkt_core.bkt import Parameters
from frtkt_core.caching import cached
from frtkt_core.errors import InputError, counted, quoted, require
from frtkt_core.evidence import CutPoints, checked_cuts
from frtkt_core.log import Log
from frtkt_core.log.attributes import OWN_COLUMNS
from frtkt_core.log.export import labelled
from frtkt_core.log.names import single_skills_of
from frtkt_core.models.combination import Combination
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.fitting.protocols import Live
from frtkt_core.models.kt import ByColumn, Kt
from frtkt_core.models.kt_history import KtHistory
from frtkt_core.models.logistic import Logistic
from frtkt_core.models.mean import Mean
from frtkt_core.models.ratings import Chance, NextAnswer, Ratings
from frtkt_core.models.serving.timing import PaperFit
from frtkt_core.models.serving.vocabulary import Vocabulary
from frtkt_core.models.settings import Settings
from frtkt_core.models.table import TableModel
from frtkt_core.reading.read import AnyLog, to_predict
from frtkt_core.result import Result

Part = Annotated[
    Mean | Kt | KtHistory | TableModel | Logistic | Ratings | Combination, Discriminator("kind")
]
ANSWER_COLUMNS = ["student", "skill", "problem", "correct", "response_time"]


@dataclass(frozen=True, repr=False)
class Model(Result):
    """A set of fitted models that can be saved, and applied to any log.

    Make one with `fit_model` or `load_model`. It is fitted to all of a log's students, and holds
    nothing about any of them.

    Attributes:
        parts: Each fitted model, by its name.
        chance: What turns the ratings into a student's standing, if it has ratings.
        next_answer: What turns them into the chance that a rule for stopping goes by.
        kt_of_singles: The single skills' parameters, if its log had joint skills.
        keeps_joint_skills: Whether standings are on joint skills, as in an older format of file,
            and not on single ones.
        cuts: The percentiles between the time bins.
        cut_seconds: The cuts in seconds for each pool, or None if no part uses time.
        previous: Whether the previous answer may be on `any` skill, or must be on the same `skill`.
        exact_names: Whether names must match exactly, and not as the reader matches them.
        problems_in_skills: Whether a problem's name is unique only within its skill.
        simulated: Whether it was fitted to simulated answers.
        fingerprint: A hash that tells one fit from another.
        settings: How it was fitted, as a record only.
    """

    parts: dict[str, Part]
    chance: Chance | None
    next_answer: NextAnswer | None
    kt_of_singles: Kt | None
    keeps_joint_skills: bool
    cuts: tuple[float, ...]
    cut_seconds: CutPoints | None
    previous: Literal["any", "skill"]
    exact_names: bool
    problems_in_skills: bool
    simulated: bool
    fingerprint: str
    settings: Settings

    def __post_init__(self) -> None:
        parts, points, bins = self.parts, self.cut_seconds, len(checked_cuts(self.cuts)) + 1
        inputs = {name for each in self.combinations.values() for name in each.inputs}
        require(
            isinstance(parts.get("kt"), Kt)
            and (self.chance or not self.next_answer)
            and inputs <= set(self.live)
            and (self.chance is None) == (not isinstance(parts.get("ratings"), Ratings)),
            "One of its models is missing.",
        )
        if points:
            rows = [*points.problems.values(), *points.skills.values(), points.overall]
            match = all(len(row) == bins - 1 and list(row) == sorted(row) for row in rows)
            require(match, "Its cut points do not match its cuts.")
        widths = [each.width for each in parts.values() if isinstance(each, TableModel)]
        widths += [each.cells / 2 - 1 for each in self._ratings.values() if each.timed]  # type: ignore[misc]
        require(set(widths) <= {1, bins}, "A table does not match its cuts.")
        require(points or bins not in widths, "Its cut points are missing.")

    def __repr__(self) -> str:
        return f"Model({', '.join(self.parts)}; {counted(len(self.kt.skills), 'skill')})"

    @property
    def kt(self) -> Kt:
        """The knowledge tracing model."""
        kt = self.parts["kt"]
        assert isinstance(kt, Kt)
        return kt

    @property
    def single_kt(self) -> Kt:
        """Knowledge tracing with an answer on several skills counted for each."""
        return self.kt_of_singles or self.kt

    def knows(self, skill: str) -> bool:
        """Whether a single skill has parameters of its own, however its name is spelt."""
        return self.vocabulary.spelling("skill", skill) in self.single_kt.skills.by_name

    def single_skills(self, skill: str) -> tuple[str, ...]:
        """The single skills that an answer on this skill counts for."""
        whole = self.keeps_joint_skills or self.knows(skill)
        return (skill,) if whole else single_skills_of(skill, self.knows)

    def joint_skills(self, log: Log) -> dict[str, tuple[str, ...]]:
        """The single skills of each of a log's skills.

        Where the reader split a skill, its parts are used, unless the model `keeps_joint_skills`.
        """
        found = {name: self.single_skills(name) for name in log.skills.tolist()}
        return found if self.keeps_joint_skills else {**found, **log.joint_skills}

    @property
    def skills(self) -> dict[str, Parameters]:
        """Each skill's knowledge tracing parameters, by its name."""
        return self.kt.by_skill

    @property
    def timing(self) -> PaperFit | None:
        """The paper's table and formula, or None if it was fitted without times."""
        return PaperFit.of(self.parts)

    @cached
    def live(self) -> dict[str, Live]:
        """The parts that predict from answers, which is all but the `combinations`."""
        parts = self.parts.items()
        return {name: each for name, each in parts if not isinstance(each, Combination)}

    @cached
    def combinations(self) -> dict[str, Combination]:
        """The parts that are regressions on other parts' predictions."""
        return {name: each for name, each in self.parts.items() if isinstance(each, Combination)}

    @cached
    def columns(self) -> tuple[str, ...]:
        """The columns that a parameter of knowledge tracing differs by."""
        return tuple(dict.fromkeys(each.column for each in self._by_columns))

    @cached
    def columns_before(self) -> tuple[str, ...]:
        """The `columns` that a prediction needs. Learn's is needed only after the answer."""
        needed = [each.column for each in self._by_columns if "learn" not in each.values.values]
        return tuple(dict.fromkeys(needed))

    @property
    def kept_columns(self) -> tuple[str, ...]:
        """The columns that must be kept when a log is read for this model."""
        return tuple(name for name in self.columns if name not in OWN_COLUMNS)

    @cached
    def vocabulary(self) -> Vocabulary:
        skills = [*self.skills, *self.single_kt.skills.names["skill"]]
        by_class = [each.values for each in self.kt.by_columns if each.column == "class"]
        classes = [name for each in by_class for name in each.names["value"]]
        names = {"skill": skills, "problem": self._problems, "class": classes}
        return Vocabulary(names, self.exact_names, self.problems_in_skills)

    def ratings(self, name: str | None = None) -> Ratings:
        """The fitted ratings of this name: `ratings` or `ratings_time`."""
        return self._ratings[self.ratings_name(name)]

    def ratings_name(self, name: str | None) -> str:
        """The name of the ratings to use. The default is those with time, if it has them."""
        name = name or ("ratings_time" if "ratings_time" in self.parts else "ratings")
        if name not in self._ratings:
            held = f"Give {' or '.join(self._ratings)}." if self._ratings else "Fit it again."
            raise InputError(f"This model has no ratings named {quoted([name])}. {held}")
        return name

    def unseen_skills(self, log: AnyLog) -> list[str]:
        """The log's skills that the model was not fitted to, which get the pooled parameters."""
        log = self.vocabulary.respelled(to_predict(log))
        return [name for name in log.skills.tolist() if name not in self.skills]

    def missing_columns(self, log: AnyLog) -> list[str]:
        """The standard columns that the model was fitted with, and that the log lacks."""
        log, used = to_predict(log), ["response_time"] if self.cut_seconds else []
        used += [*self.columns, "problem"] if self._problems else self.columns
        standard = ("response_time", *OWN_COLUMNS)
        return [name for name in standard if name in used and not log.has(name)]

    def binned(self, log: Log) -> Binned:
        """A log as the parts read it: under the model's names, with each answer's time bin."""
        log, width = self.vocabulary.respelled(log), len(self.cuts) + 1
        bins = self.cut_seconds.bins(log) if self.cut_seconds else np.full(len(log), width, np.int8)
        return Binned(log, self.previous, bins, width)

    def predict(self, log: AnyLog) -> pd.DataFrame:
        """Predict each answer of a log, a DataFrame or a path, from the student's earlier ones.

        A row an answer has `student`, `skill`, `problem`, `correct` and `response_time`; its own
        `time_bin` from 0; KT's `mastery_before` and `mastery_after`; and a column a model with the
        P(correct) that it gave before that answer. The log's `sources` follow, and `simulated` if
        the log or the model is.

        >>> fit_model("log.csv").predict("other.csv")["ratings"]
        """
        log = to_predict(log, self.kept_columns)
        answers = self.binned(log)
        traced = self.kt.trace(answers.log)
        unfitted: Floats = np.full(len(log), np.nan)
        predicted = dict.fromkeys(("frt", "kt", "combined"), unfitted)
        predicted |= {name: each.predict(answers) for name, each in self.live.items()}
        predicted |= {name: each.combine(predicted) for name, each in self.combinations.items()}
        return self._table(
            log,
            time_bin=pd.Series(answers.bins, dtype="Int8").where(answers.bins < answers.width),
            mastery_before=traced.mastery_before,
            mastery_after=traced.mastery_after,
            **predicted,
        )

    def explain(self, log: AnyLog, name: str | None = None) -> pd.DataFrame:
        """Break each of the ratings' predictions down into its parts.

        A row an answer has `skill_level`, `practice`, `problem_easiness`, `ability`, `form`,
        `skill_rating`, `problem_memory`, `spacing` and `time_away`, which add up to the log-odds of
        `predicted`. The answer's own columns and its sources are as in `predict`. `name` is
        `ratings` or `ratings_time`.
        """
        log = to_predict(log)
        return self._table(log, **self.ratings(name).explain(self.binned(log)))

    @property
    def _by_columns(self) -> list[ByColumn]:
        tracers = [each for each in self.parts.values() if isinstance(each, Kt)]
        return [own for each in tracers for own in each.by_columns]

    @property
    def _ratings(self) -> dict[str, Ratings]:
        return {name: each for name, each in self.parts.items() if isinstance(each, Ratings)}

    @property
    def _problems(self) -> list[str]:
        return [name for each in self._ratings.values() for name in each.problems.names["problem"]]

    def _table(self, log: Log, **columns: object) -> pd.DataFrame:
        rows = log.answers[ANSWER_COLUMNS].join(pd.DataFrame(columns, copy=False))
        return labelled(log.origins.attached_to(rows), self.simulated or log.simulated)
