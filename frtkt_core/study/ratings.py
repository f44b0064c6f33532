"""What the ratings add to the paper's models, and what time adds to the ratings."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from frtkt_core.evidence import bin_names
from frtkt_core.models.bases import RATINGS, fitted_ratings
from frtkt_core.models.fold import Fold
from frtkt_core.models.settings import Settings
from frtkt_core.progress import Progress, silent
from frtkt_core.study.comparison import Comparison
from frtkt_core.study.study import Study
from frtkt_core.study.verdict import Verdict

FEWEST_ANSWERS = 20


@dataclass(frozen=True, eq=False)
class RatingsGain:
    """The better of the two ratings against the paper's best model, and `time` against none."""

    comparison: Comparison
    over_paper: Verdict
    time: Verdict | None

    @classmethod
    def of(cls, study: Study, settings: Settings, progress: Progress = silent) -> Self:
        result = study.compare(replace(settings, models=RATINGS), progress)

        def best(*names: str) -> tuple[str, int]:
            ran = [name for name in names if name in result.models]
            return min(ran, key=lambda name: result.models[name].rmse), len(ran)

        (model, choices), (paper, _) = best(*RATINGS), best("kt", "combined")
        test = result.test(model, paper)
        time = [each for each in result.further_tests if each.test.model == "ratings_time"]
        # The model was picked for its result, so p allows for each that could have been.
        return cls(
            result, Verdict(test, test.second, min(choices * test.p, 1)), next(iter(time), None)
        )


def moves(fold: Fold, settings: Settings, name: str) -> pd.DataFrame:
    """How far an answer moves the ratings: a row for each result and time `bin` that is not rare.

    `move` is in log-odds for another problem of that skill, and `points` what it adds to an even
    chance. Every bin is tried on the same answers, all those with that result, so that bins differ
    only by what the model makes of their times.
    """
    ratings, answers = fitted_ratings(name, fold, settings), fold.binned(settings).where(fold.train)
    log, parts = answers.log, ratings.explain(answers)
    overall = np.arange(len(log)) - log.student_starts[log.student]
    surprise, rows = log.correct - parts["predicted"].to_numpy(), []
    names = [*bin_names(settings.cuts), "Untimed"] if ratings.timed else ["Any time"]
    for result in np.unique(log.correct).tolist():
        own, move = log.correct == result, np.zeros(len(names))
        for part, earlier in (
            ("ability", overall),
            ("form", overall),
            ("skill_rating", log.opportunity),
        ):
            update = ratings.updates[part]
            rate = 1 / (1 + update.fade * earlier[own])
            move += (update.keep - 1) * parts[part][own].mean()
            move += np.array(update.gain[result::2]) * (surprise[own] * rate).mean()
            move += np.array(update.step[result::2]) * rate.mean()
        count = np.bincount(answers.bins[own] * ratings.timed, minlength=len(names))
        bins = pd.Categorical(names, names)
        rows.append(pd.DataFrame({"correct": result, "bin": bins, "answers": count, "move": move}))
    table = (
        pd.concat(rows)
        .query(f"answers >= {min(FEWEST_ANSWERS, len(log) // 100 + 1)}")
        .reset_index(drop=True)
    )
    return table.assign(points=expit(table["move"]) - 0.5)
