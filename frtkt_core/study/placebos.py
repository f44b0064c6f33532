"""The real gain from time, against the gains from shuffled times."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.logs.read import AnyLog
from frtkt_core.models.bases import BASES
from frtkt_core.models.combination import Combination
from frtkt_core.models.fold import Fold
from frtkt_core.models.settings import Settings
from frtkt_core.models.table import Table
from frtkt_core.parallel import in_parallel
from frtkt_core.progress import Progress, silent
from frtkt_core.study.paired import ROUNDING
from frtkt_core.study.study import Study
from frtkt_core.study.tuning import timed_comparison

SHUFFLES = 99


@dataclass(frozen=True, eq=False, repr=False)
class Placebo:
    """The real `gain` in pooled held-out RMSE over recalibrated KT, and each `shuffled` one."""

    gain: float
    shuffled: Floats

    def __repr__(self) -> str:
        return f"Placebo(gain {self.gain:z.4f}, p = {self.p:.2f})"

    @property
    def matched(self) -> int:
        return int((self.shuffled >= self.gain - ROUNDING).sum())

    @property
    def p(self) -> float:
        return (self.matched + 1) / (len(self.shuffled) + 1)

    @property
    def sentence(self) -> str:
        return (
            f"Real times gain {self.gain:z.4f}. Shuffled times did as well in {self.matched} of "
            f"{len(self.shuffled)} tries (p = {self.p:.2f})."
        )

    def to_dict(self) -> dict[str, Any]:
        return {"gain": self.gain, "p": self.p, "shuffled": self.shuffled.tolist()}


def placebo(
    data: AnyLog | Study,
    settings: Settings | None = None,
    progress: Progress = silent,
    shuffles: int = SHUFFLES,
) -> Placebo:
    """Shuffle times within each pool, and fit the table and the formula again each time."""
    settings = settings or Settings()
    real = timed_comparison(Study.of(data, settings), settings)
    folds, control = real.split.folds, real.models["kt_recalibrated"].rmse
    done = []

    def squared_errors(number: int) -> list[float]:
        fold, log = folds[number], real.split.log
        random = np.random.default_rng([settings.seed, number])
        bins, members, first = _pools(fold, settings)
        kt = BASES["kt"].everywhere(fold, settings)
        errors = []
        for _ in range(shuffles):
            done.append(number)
            progress(len(done) / (shuffles * len(folds)), "Shuffling the times")
            _shuffle(bins, members, first, random.random(len(members)))
            answers = replace(fold.binned(settings), bins=bins)
            frt = Table.fit("frt", answers, fold.train).predict(answers)
            combination = Combination.fit({"kt": kt, "frt": frt}, log.correct, fold.train)
            predicted = combination.combine({"kt": kt[fold.test], "frt": frt[fold.test]})
            errors.append(np.square(predicted - log.correct[fold.test]).sum())
        return errors

    total = np.sum(in_parallel(squared_errors, range(len(folds))), axis=0)
    return Placebo(control - real.models["combined"].rmse, control - np.sqrt(total / len(real.log)))


def _pools(fold: Fold, settings: Settings) -> tuple[Ints, Ints, Ints]:
    """Each answer's bin; the timed answers by pool; and where each one's begins.

    Training and held-out answers are shuffled apart, so no held-out time reaches a fit.
    """
    log, ranks = fold.log, fold.ranks(settings)
    within = np.choose(ranks.pool.clip(0), [log.problem, log.skill, 0]).astype(np.int64)
    key = (within * 3 + ranks.pool) * 2 + fold.train
    members = np.flatnonzero(ranks.pool >= 0)
    members = members[np.argsort(key[members], kind="stable")]
    bins = fold.binned(settings).bins.copy()
    return bins, members, np.searchsorted(key[members], key[members])


@kernel
def _shuffle(bins: Ints, members: Ints, first: Ints, uniform: Floats) -> None:
    """Fisher and Yates' shuffle of each pool, in place."""
    for i in range(len(members)):
        a, b = members[i], members[first[i] + int(uniform[i] * (i - first[i] + 1))]
        bins[a], bins[b] = bins[b], bins[a]
