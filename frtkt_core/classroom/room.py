"""What each student knows now: mastery after their last answer on each skill."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from frtkt_core.caching import kept
from frtkt_core.errors import counted, listed, require
from frtkt_core.logs.read import AnyLog, as_log
from frtkt_core.models.model import Model

BANDS = ("Not started", "Needs help", "Nearly", "Mastered")
FEW_ANSWERS = 2


@dataclass(frozen=True)
class ClassSettings:
    """The least mastery that counts as mastered, and as nearly there."""

    mastered: float = 0.95
    nearly: float = 0.70

    def __post_init__(self) -> None:
        require(
            0 < self.nearly < self.mastered < 1,
            "Keep the threshold for nearly below that for mastered, and both between 0 and 1.",
        )


@dataclass(frozen=True, eq=False, repr=False)
class Classroom:
    """`answers` is the model's prediction for the log, or some of its rows."""

    model: Model
    answers: pd.DataFrame
    settings: ClassSettings

    def __repr__(self) -> str:
        return f"Classroom({len(self.students):,} students, {len(self.skills):,} skills)"

    @classmethod
    def of(cls, log: AnyLog, model: Model, settings: ClassSettings | None = None) -> Self:
        log = as_log(log, model.kept_columns)
        answers = model.predict(log).reset_index(drop=True)
        if "class" in log.answers:
            answers = answers.assign(**{"class": log.answers["class"]})
        return cls(model, answers, settings or ClassSettings())

    @kept
    def classes(self) -> list[str]:
        return self.answers["class"].cat.categories.tolist() if "class" in self.answers else []

    def only(self, classes: Sequence[str] = (), skills: Sequence[str] = ()) -> Self:
        """A student who has ever answered in one of the classes keeps all of their answers."""
        answers = self.answers
        if classes:
            members = answers["student"][answers["class"].isin(listed(classes))].unique()
            answers = answers[answers["student"].isin(members)]
        return replace(
            self, answers=answers[answers["skill"].isin(listed(skills))] if skills else answers
        )

    @kept
    def mastery(self) -> pd.DataFrame:
        """A row for each student and each skill that they have started.

        `next_correct` is the chance of a right answer, which allows for guesses and slips.
        """
        grouped = self.answers.groupby(["student", "skill"], observed=True)
        table = grouped.agg(
            answers=("correct", "size"), mastery=("mastery_after", "last")
        ).reset_index()
        rows = self.model.kt.parameters(table["skill"].cat.categories)
        _, _, guess, slip, _ = rows[table["skill"].cat.codes].T
        band = 1 + np.searchsorted(
            [self.settings.nearly, self.settings.mastered], table["mastery"], "right"
        )
        return table.assign(
            band=pd.Categorical.from_codes(band, BANDS),
            next_correct=guess + table["mastery"] * (1 - slip - guess),
            few_answers=table["answers"] <= FEW_ANSWERS,
        )

    @kept
    def students(self) -> list[str]:
        """Those who need help with the most skills come first."""
        return _neediest(self.mastery, "student")

    @kept
    def skills(self) -> list[str]:
        return _neediest(self.mastery, "skill")

    def started_by(self, students: Sequence[str]) -> list[str]:
        """The skills that any of them has started, those they most need help with first."""
        return _neediest(self.mastery[self.mastery["student"].isin(students)], "skill")

    def grid(self, students: Sequence[str], skills: Sequence[str]) -> pd.DataFrame:
        """`mastery` for every pair, row by row. A skill with no answers has no estimate."""
        part = self.mastery[self.mastery["student"].isin(students)].astype(
            {"student": "str", "skill": "str"}
        )
        pairs = pd.MultiIndex.from_product([students, skills], names=["student", "skill"])
        table = part.set_index(["student", "skill"]).reindex(pairs).reset_index()
        return table.fillna({"band": BANDS[0], "answers": 0, "few_answers": False})

    def by_skill(self) -> pd.DataFrame:
        """How many students are in each band, a row a skill, with the neediest first."""
        counts = self.mastery.groupby(["skill", "band"], observed=True).size().unstack(fill_value=0)
        counts = counts.reindex(index=self.skills, columns=list(BANDS), fill_value=0)
        return counts.assign(**{BANDS[0]: len(self.students) - counts.sum(axis=1)})

    def history(self, student: str) -> pd.DataFrame:
        """One student's answers in order, with the predicted chance on their next on that skill."""
        own = self.answers[self.answers["student"] == student].reset_index(drop=True)
        now = self.mastery[self.mastery["student"] == student].set_index("skill")["next_correct"]
        following = own.groupby("skill", observed=True)["kt"].shift(-1)
        last = pd.Series(now.reindex(own["skill"]).to_numpy())
        return own.assign(answer=own.index + 1, next_correct=following.fillna(last))

    @property
    def sentences(self) -> tuple[str, str]:
        if self.mastery.empty:
            return "None of these students has started these skills.", "Change the filters."
        band, skill = self.mastery["band"], self.skills[0]
        needy = self.mastery[band == "Needs help"]
        mastered = f"{(band == 'Mastered').mean():.0%} of the skills started are mastered."
        if needy.empty:
            return "No student needs help with these skills.", mastered
        name = skill if len(skill) <= 44 else f"{skill[:42]}…"
        most, everyone = (
            counted(n, "student") for n in ((needy["skill"] == skill).sum(), len(self.students))
        )
        return (
            f"{most} could use help with “{name}”.",
            f"{mastered} {needy['student'].nunique():,} of {everyone} could use help with one or "
            "more.",
        )

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.students, self.skills
        return self


def _neediest(mastery: pd.DataFrame, by: str) -> list[str]:
    table = mastery.assign(needy=mastery["band"] == "Needs help")
    need = table.groupby(by, observed=True).agg({"needy": "sum", "mastery": "mean"})
    return list(need.sort_values(["needy", "mastery"], ascending=[False, True]).index.tolist())
