"""Where each student stands on each single skill that they have started."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.log import Log
from frtkt_core.log.singles import Singles, single_skills
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.kt import predicted_from
from frtkt_core.models.ratings.chance import Positions, Rated
from frtkt_core.models.serving.model import Model

LATEST = 5
"""How many answers on a skill count as the latest."""


def chance_of(model: Model, at: Positions, mastery: Floats) -> Floats:
    """P(correct) on the next problem. A model with no ratings gives knowledge tracing's."""
    if model.chance:
        return model.chance.given(model.ratings("ratings"), at)
    return predicted_from(mastery, model.single_kt.parameters(at.skills)[at.skill])


@dataclass(frozen=True, eq=False)
class Standings:
    """A log followed through a model, so that it can say where students stood at any point.

    Attributes:
        log: A row for each of the `answers` and each of its single skills.
        answer: Which answer each row is of.
        known: The same rows, under the model's names.
        mastery: KT's mastery after each row.
    """

    model: Model
    answers: Binned
    log: Log
    answer: Ints
    known: Log
    mastery: Floats
    rated: Rated

    @classmethod
    def of(cls, model: Model, log: Log) -> Self:
        answers, singles = model.binned(log), single_skills(log, model.joint_skills(log))
        known = answers.log if singles.log is log else model.vocabulary.respelled(singles.log)
        rated = Rated(np.zeros(len(log)), np.zeros(len(known)))
        if model.chance:
            rated = Rated.of(model.ratings("ratings"), answers, singles)
        mastery = model.single_kt.trace(known).mastery_after
        return cls(model, answers, *singles, known, mastery, rated)

    def chance(self, rows: Ints, latest: Ints, moment: Any = np.nan) -> Floats:
        """The chance of a right answer to the next problem on the skill of each of these rows.

        The arguments are as for `Rated.positions`, except that `latest` are also rows of `log`.
        """
        singles = Singles(self.known, self.answer)
        at = self.rated.positions(singles, rows, self.answer[latest], moment)
        return chance_of(self.model, at, self.mastery[rows])

    def table(self, rows: Ints, latest: Ints, moment: Any = np.nan) -> pd.DataFrame:
        """A table of standings: the `student`, and then the columns of `Tracker.standing`.

        The arguments are as for `chance`.
        """
        log, back, latest_right = self.log, rows, np.zeros(len(rows), int)
        for _ in range(LATEST):
            latest_right += (back >= 0) & (log.correct[back] == 1)
            back = np.where(back < 0, -1, log.previous_on_skill[back])
        table = log.answers.loc[rows, ["student", "skill"]].reset_index(drop=True)
        return table.assign(
            answers=log.opportunity[rows].astype(int) + 1,
            right=log.count_on_skill(log.correct)[rows].astype(int),
            latest_right=latest_right,
            chance=self.chance(rows, latest, moment),
            mastery=self.mastery[rows],
        )

    @property
    def ends(self) -> tuple[Ints, Ints]:
        """The `rows` and `latest` arguments for the end of the log, by student and then skill."""
        log = self.log
        last = np.flatnonzero(log.last_on_skill)
        last = last[np.lexsort((log.skill[last], log.student[last]))]
        return last, log.student_starts[log.student[last] + 1] - 1
