"""Whether another way of giving answers their skills predicts better."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured
from frtkt_core.bkt.columns import is_known_after
from frtkt_core.errors import counted, quoted, require
from frtkt_core.log import Log
from frtkt_core.log.attributes import OWN_COLUMNS, column_name, values_of
from frtkt_core.log.names import JOINT, renamed, skill_parts, tag_lists
from frtkt_core.models.fitting.registry import ModelSpec
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.reading.read import AnyLog
from frtkt_core.result import Result
from frtkt_core.stats.significance import gain_text, p_text
from frtkt_core.study import Study
from frtkt_core.study.groups import results_by
from frtkt_core.study.paired import PairedTest


@dataclass(frozen=True, eq=False, repr=False)
class SkillModels(Result):
    """A test of KT with the skills of another column, against KT with the log's own.

    Make one with `compare_skill_models`.

    Attributes:
        column: The column that gives the other skills.
        test: The test, on the same held-out answers in the same folds. Its gain is positive if the
            other skills are the better.
        skills: How many skills the column gives.
        left_out: How many answers it gives no skill. They are left out of both fits.
    """

    column: str
    test: PairedTest
    skills: int
    left_out: int

    def __repr__(self) -> str:
        return f"SkillModels({self.column}, gain {gain_text(self.test.gain)})"

    @property
    def headline(self) -> str:
        """Which skills predict better, in a sentence."""
        low, high = self.test.interval
        how = "better than" if low > 0 else "worse than" if high < 0 else "about as well as"
        other, own = self.test.first.rmse, self.test.second.rmse
        return (
            f"The {counted(self.skills, 'skill')} of {quoted([self.column])} predict {how} "
            f"today's: a held-out RMSE of {other:.4f}, against {own:.4f}."
        )

    @property
    def detail(self) -> str:
        """The gain and its interval, in words."""
        test, (low, high) = self.test, map(gain_text, self.test.interval)
        said = (
            f"On the same {counted(len(test.first.log), 'answer')}, the gain is "
            f"{gain_text(test.gain)} (95% interval {low} to {high}, {p_text(test.gain_p)})."
        )
        return said + f" The column has no skill for {self.left_out:,} more." * bool(self.left_out)

    def by_skill(self) -> pd.DataFrame:
        """The test within each of the log's own skills, with the largest `gain` first.

        A row has the `skill`, its `answers`, `rmse`, `rmse_other` and `gain`. With ten students or
        more it has an interval from `gain_low` to `gain_high`, and `p_holm`, which allows for all
        of the skills.
        """
        table = results_by(self.test, self.test.second.log.answers["skill"].array, fewest=1)
        names = {"group": "skill", "rmse": "rmse_other", "rmse_control": "rmse"}
        table = table.rename(columns=names)
        columns = ["skill", "answers", "rmse", "rmse_other", "gain"]
        columns += ["gain_low", "gain_high", "p_holm"]
        return table[columns].sort_values("gain", ascending=False, ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, for JSON."""
        test = self.test
        return {
            "column": self.column,
            "answers": len(test.first.log),
            "rmse": test.second.rmse,
            "rmse_other": test.first.rmse,
            "gain": test.gain,
            "interval": test.interval,
            "p": test.gain_p,
            "paired_t": test.t,
            "paired_p": test.p,
        }


def compare_skill_models(
    log: AnyLog | Study,
    column: str,
    settings: Settings | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> SkillModels:
    """Test whether KT predicts better with the skills in another `column`.

    That is `problem`, or one that was kept or joined, such as a DataShop export's KC model.

    >>> compare_skill_models("log.csv", "problem").by_skill()
    """
    settings, column = configured(Settings, settings, keywords), column_name(column) or ""
    keep = (*settings.kept_columns, *[column] * (column not in OWN_COLUMNS))
    study = log if isinstance(log, Study) else Study(log, keep=keep)
    split = study.split(settings)
    log = split.log
    tags = tag_lists(values_of(log, column))
    skill = renamed(tags, lambda name: JOINT.join(sorted(set(skill_parts(name)))) or None)
    known = skill.codes >= 0
    require(known.any(), f"{quoted([column])} gives no answer a skill. Choose another column.")
    require(
        column == "problem" or not is_known_after(log, column, np.ones(len(log), bool)),
        f"{quoted([column])} is known only after the answer, so a prediction would see its own "
        "result. Choose a column that is known before.",
    )
    own = split if known.all() else split.of_part(log.where(known), known)
    other = own.of_part(_with_skills(own.log, skill[known]), np.ones(len(own.log), bool))
    named = {each.skill for each in (*settings.bkt.fixed, *settings.bkt.start) if each.skill}
    for_other = replace(settings, bkt=settings.bkt.without(named))
    kt = ModelSpec("kt")
    scored = other.score(kt, for_other, progress), own.score(kt, settings, progress)
    test = PairedTest(column, "skill", *scored)
    return SkillModels(column, test, len(other.log.skills), int((~known).sum()))


def _with_skills(log: Log, skill: pd.Categorical) -> Log:
    answers = log.answers.assign(skill=skill, problem=log.problem_names)
    return Log.of(answers, log.audit, log.simulated, log.origins)
