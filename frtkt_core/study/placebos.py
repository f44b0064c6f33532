"""The real gain from time, against the gains from shuffled times.

Times can seem to help by echoing earlier results. So the control is KT with the student's record,
time adds each bin's mean residual from it, and a time only changes places within a result.
"""

from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from frtkt_core.arguments import configured
from frtkt_core.arrays import Floats, Ints, kernel
from frtkt_core.models.fitting.bases import BASES
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_parallel
from frtkt_core.progress import Progress, silent
from frtkt_core.reading.read import AnyLog
from frtkt_core.result import Result
from frtkt_core.stats.significance import gain_text
from frtkt_core.study.cut_search import timed_comparison
from frtkt_core.study.paired import ROUNDING
from frtkt_core.study.study import Study

SHUFFLES = 99
CONTROL = BASES["kt_history"]


@dataclass(frozen=True, eq=False, repr=False)
class Placebo(Result):
    """The gain from real times, beside the gains from shuffled ones. Make one with `placebo`.

    Attributes:
        gain: How much real times lower the control's pooled held-out RMSE.
        shuffled: The same gain for each shuffle.
    """

    gain: float
    shuffled: Floats
    simulated: bool = False

    def __repr__(self) -> str:
        return f"Placebo(gain {self.gain:z.4f}, p = {self.p:.2f})"

    @property
    def matched(self) -> int:
        """How many shuffles gained at least as much as the real times."""
        return int((self.shuffled >= self.gain - ROUNDING).sum())

    @property
    def p(self) -> float:
        """The one-tailed permutation p: (matched + 1) / (shuffles + 1)."""
        return (self.matched + 1) / (len(self.shuffled) + 1)

    @property
    def sentence(self) -> str:
        """The result in words."""
        return (
            f"Over KT with the student's record, real times gain {gain_text(self.gain)}. Shuffled "
            f"times did as well in {self.matched} of {len(self.shuffled)} tries (p = {self.p:.2f})."
        )

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, for JSON."""
        return {"gain": self.gain, "p": self.p, "shuffled": self.shuffled.tolist()}


def placebo(
    log: AnyLog | Study,
    settings: Settings | None = None,
    progress: Progress = silent,
    shuffles: int = SHUFFLES,
    **keywords: Any,
) -> Placebo:
    """Test whether real times predict better than shuffled ones.

    Times are shuffled within each pool and result, and their effects are fitted again each time.

    >>> placebo("log.csv", shuffles=19).p
    """
    settings = configured(Settings, settings, keywords)
    split, done = timed_comparison(Study.of(log, settings), settings).split, count()

    def squared_errors(number: int) -> list[float]:
        """One fold's squared error: of the control, with the real times, and with each shuffle."""
        fold, random = split.folds[number], np.random.default_rng([settings.seed, number])
        control, width = CONTROL.predict_all(fold, settings), len(settings.cuts) + 1
        # Training and held-out answers are shuffled apart, so no held-out time reaches a fit.
        train = _followers(fold, settings, np.flatnonzero(fold.train), control)
        test = _followers(fold, settings, fold.test, control)
        errors = [np.square(control[fold.test] - fold.log.correct[fold.test]).sum()]
        untimed = errors[0] - _squared_error(test, np.zeros(width))
        for _ in range(shuffles + 1):
            progress(next(done) / ((shuffles + 1) * len(split.folds)), "Shuffling the times")
            errors.append(untimed + _squared_error(test, _effects(train, width)))
            for each in (train, test):
                bits = random.integers(2**32, size=len(each.bins), dtype=np.uint32)
                _shuffle(each.bins, each.starts, bits)
        return errors

    total = np.sum(in_parallel(squared_errors, range(len(split.folds))), axis=0)
    rmse = np.sqrt(total / len(split.tested))
    return Placebo(float(rmse[0] - rmse[1]), rmse[0] - rmse[2:], split.log.simulated)


class _Followers(NamedTuple):
    """Answers that follow a timed one, sorted by its stratum. Strata begin at `starts`."""

    bins: Ints
    starts: Ints
    correct: Ints
    control: Floats


def _followers(fold: Fold, settings: Settings, rows: Ints, control: Floats) -> _Followers:
    answers = fold.binned(settings)
    rows = rows[answers.previous_bins[rows] < answers.width]
    strata = fold.strata(settings, answers.previous[rows])
    rows = rows[np.argsort(strata.astype(np.min_scalar_type(strata.max(initial=0))), kind="stable")]
    starts = np.append(0, np.bincount(strata).cumsum())
    return _Followers(answers.previous_bins[rows], starts, fold.log.correct[rows], control[rows])


@kernel
def _effects(answers: _Followers, width: int) -> Floats:
    """Each bin's mean residual, less that of all bins."""
    bins, _starts, correct, control = answers
    sums, counts = np.zeros(width), np.zeros(width)
    for i in range(len(bins)):
        sums[bins[i]] += correct[i] - control[i]
        counts[bins[i]] += 1
    mean = sums.sum() / max(counts.sum(), 1)
    for b in range(width):
        sums[b] = sums[b] / counts[b] - mean if counts[b] else 0.0
    return sums


@kernel
def _squared_error(answers: _Followers, effects: Floats) -> float:
    bins, _starts, correct, control = answers
    total = 0.0
    for i in range(len(bins)):
        total += (min(max(control[i] + effects[bins[i]], 0.0), 1.0) - correct[i]) ** 2
    return total


@kernel
def _shuffle(bins: Ints, starts: Ints, bits: Ints) -> None:
    """Fisher and Yates' shuffle of each stratum, in place. Each answer has 32 random `bits`."""
    for stratum in range(len(starts) - 1):
        first = starts[stratum]
        for i in range(first, starts[stratum + 1]):
            j = first + (bits[i] * (i - first + 1) >> 32)
            bins[i], bins[j] = bins[j], bins[i]
