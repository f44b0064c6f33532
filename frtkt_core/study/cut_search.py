"""The search for the best cuts inside each training fold, and the held-out error at each."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured
from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.errors import require
from frtkt_core.evidence import DEFAULT_CUTS, cuts_text
from frtkt_core.models.fitting.bases import BASES
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.fitting.registry import ModelSpec
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_parallel
from frtkt_core.progress import Progress, silent
from frtkt_core.reading.read import AnyLog
from frtkt_core.result import Result
from frtkt_core.study import wording
from frtkt_core.study.comparison import Comparison
from frtkt_core.study.cut_sums import Fitted, Sums, coarse_bins, fine_bins
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.signal import Signal
from frtkt_core.study.study import Study
from frtkt_core.study.verdict import Verdict

AXES = {
    "low": (1, 2, 3, 5, 8, 10, 12, 15, 20, 25),
    "middle": (30, 35, 40, 50, 60, 65, 70),
    "high": (75, 80, 85, 90, 92, 95, 98, 99),
}
MATTERS = 0.0005
"""A gain in RMSE that matters: the whole gain from time is 0.001 to 0.003 on real logs."""
GRID = np.array(list(product(*AXES.values())), float)
_FINE = np.unique(GRID)
_COARSE = coarse_bins(_FINE, GRID.tolist())


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Result):
    """The result of a search for the cuts between time bins. Make one with `tune`.

    Attributes:
        cuts: The best cuts for all training students.
        fold_cuts: The cuts that each fold chose.
        verdict: Whether time helps KT when each fold uses its own cuts.
        against_default: Whether searching beats the paper's cuts.
        notes: Caveats about the folds and what was left out.
        settings: The settings of the search.
    """

    cuts: tuple[float, ...]
    fold_cuts: list[tuple[float, ...]]
    verdict: Verdict
    against_default: Verdict
    notes: tuple[str, ...]
    settings: Settings
    study: Study

    def surface(self) -> pd.DataFrame:
        """The error at every setting, as `error_surface` gives it."""
        return error_surface(self.study, self.settings)

    def __repr__(self) -> str:
        return f"Tuning(cuts {cuts_text(self.cuts)}, RMSE {self.rmse:.4f}, {self.verdict.name})"

    @property
    def rmse(self) -> float:
        """The combined model's held-out RMSE when each fold uses its own cuts."""
        return self.verdict.test.first.rmse

    @property
    def rmse_default(self) -> float:
        """The combined model's held-out RMSE with the paper's cuts."""
        return self.against_default.base.rmse

    @property
    def default_is_as_good(self) -> bool:
        """Whether the paper's cuts are shown to be as good as searching.

        It is not enough that the search shows no gain: the whole interval must be under `MATTERS`.
        """
        return not self.against_default.helps and self.against_default.test.interval[1] < MATTERS

    @property
    def sentence(self) -> str:
        """The result in words."""
        found = cuts_text(self.cuts) + (" by SD" if self.settings.scale == "sd" else "")
        return wording.search(found, self.against_default, self.default_is_as_good)

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, for JSON."""
        return {
            "cuts": self.cuts,
            "rmse": self.rmse,
            "rmse_default": self.rmse_default,
            "default_is_as_good": self.default_is_as_good,
            "verdict": self.verdict.name,
            "sentence": self.sentence,
            "tests": [self.verdict.test.to_dict(), self.against_default.test.to_dict()],
            "exploratory": self.settings.after_looking,
            "fold_cuts": self.fold_cuts,
            "grid": AXES,
            "simulated": self.verdict.base.log.simulated,
            "notes": self.notes,
        }


def tune(
    log: AnyLog | Study,
    settings: Settings | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Tuning:
    """Find the best cuts inside each training fold, and score them on its held-out students.

    >>> tune("log.csv", folds=3).sentence
    """
    settings = replace(configured(Settings, settings, keywords), cuts=DEFAULT_CUTS, models=())
    study = Study.of(log, settings)
    default = timed_comparison(study, replace(settings, scale="percentile"), progress)
    split, combined = default.split, ModelSpec.named("combined")

    def best(fold: Fold) -> tuple[float, ...]:
        errors = _fit_grid(fold, settings).error
        tied = np.isclose(errors[(GRID == DEFAULT_CUTS).all(axis=1)], errors.min(), 0, 1e-12)
        return DEFAULT_CUTS if tied else tuple(GRID[errors.argmin()].tolist())

    progress(0.9, f"Trying {len(GRID)} settings in each fold")
    folds = list(dict.fromkeys([*split.folds, split.whole]))
    chosen = dict(zip(folds, in_parallel(best, folds), strict=True))
    searched = split.score_with(
        lambda fold: combined.predict(fold, replace(settings, cuts=chosen[fold])), combined
    )

    def judged(against: str, base: str, signal: Signal | None = None) -> Verdict:
        test = PairedTest("search", against, searched, default.models[against])
        return Verdict(test, default.models[base], test.p, signal)

    return Tuning(
        chosen[split.whole],
        [chosen[fold] for fold in split.folds],
        judged("kt_recalibrated", "kt", default.signal),
        judged("combined", "combined"),
        split.notes,
        settings,
        study,
    )


def error_surface(study: Study, settings: Settings) -> pd.DataFrame:
    """The combined model's held-out `rmse` at each `low`, `middle` and `high` cut of the grid.

    The least is not a fair estimate, as it would be picked on the held-out answers.
    """
    split = timed_comparison(study, settings).split

    def squared_errors(fold: Fold) -> Floats:
        _, offset, slope, _ = _fit_grid(fold, settings)
        fine = fine_bins(fold.previous_rank(settings, fold.test), _FINE)
        kt = BASES["kt"].held_out(fold, settings)
        correct = fold.log.correct[fold.test]
        return _grid_errors(np.ascontiguousarray(offset.T), slope.copy(), fine, kt, correct)

    total = np.sum(in_parallel(squared_errors, split.folds), axis=0)
    return pd.DataFrame(GRID, columns=list(AXES)).assign(rmse=np.sqrt(total / len(split.tested)))


def timed_comparison(study: Study, settings: Settings, progress: Progress = silent) -> Comparison:
    """Compare only the usual models, and refuse a log that has no times."""
    comparison = study.compare(replace(settings, models=()), progress)
    require(comparison.timed, comparison.unavailable.get("frt", ""))
    return comparison


def _fit_grid(fold: Fold, settings: Settings) -> Fitted:
    return Sums.of_fold(fold, settings, _FINE, held_out=False).fit(_COARSE)


@kernel
def _grid_errors(offset: Floats, slope: Floats, fine: Ints, kt: Floats, correct: Ints) -> Floats:
    """Each setting's sum of squared errors.

    Clipping needs each answer, but the settings go side by side in vector registers.
    """
    errors = np.zeros(len(slope))
    for i in range(len(fine)):
        row, base, result = offset[fine[i]], kt[i], correct[i]
        for s in range(len(slope)):
            errors[s] += (min(max(row[s] + slope[s] * base, 0.0), 1.0) - result) ** 2
    return errors
