"""What each cut would give at every whole percentile, worked out before the user moves it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from frtkt_core.arrays import Floats
from frtkt_core.evidence import bin_names
from frtkt_core.evidence.bins import standard_deviations
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_parallel
from frtkt_core.study.cut_sums import Sums, coarse_bins
from frtkt_core.study.split import Split


def edges_for(cuts: tuple[float, ...]) -> tuple[float, ...]:
    """The whole percentiles, and any of these cuts that lies between two."""
    return tuple(np.union1d(np.arange(1.0, 100), cuts).tolist())


@dataclass(frozen=True, eq=False)
class CutMoves:
    """The sums at some `edges`: of all training answers, and of each fold's two sides."""

    edges: Floats
    whole: Sums
    folds: list[tuple[Sums, Sums]]

    @classmethod
    def count(cls, split: Split, settings: Settings) -> Self:
        edges = np.array(edges_for(settings.cuts))
        sides = [(split.whole, False)]
        sides += [(fold, held_out) for fold in split.folds for held_out in (False, True)]
        whole, *sums = in_parallel(lambda own: Sums.of_fold(own[0], settings, edges, own[1]), sides)
        return cls(edges, whole, list(zip(sums[::2], sums[1::2], strict=True)))

    def of_cut(self, settings: Settings, number: int) -> list[dict[str, Any]]:
        """A row for each place between one cut's neighbours, with what the page would show there.

        It has the place `at`, also as `sd`, each bin's `names`, `answers` and `shares`, and the
        held-out RMSEs of `frt` and `combined`.
        """
        cuts, (low, _, high) = settings.cuts, (0, *settings.cuts, 100)[number : number + 3]
        places = self.edges[(self.edges > low) & (self.edges < high)].tolist()
        moved = [(*cuts[:number], at, *cuts[number + 1 :]) for at in places]
        coarse, errors = coarse_bins(self.edges, moved), np.zeros((2, len(moved)))
        for train, test in self.folds:
            fit = train.fit(coarse)
            errors += test.squared_error(fit.frt, 0), test.squared_error(fit.offset, fit.slope)
        frt, combined = np.sqrt(errors.clip(0) / sum(test.answers.sum() for _, test in self.folds))
        answers, shares = (each[:, :-1].tolist() for each in self.whole.table(coarse))
        columns = {"at": places, "sd": standard_deviations(places), "answers": answers}
        columns |= {"names": [bin_names(each, settings.scale) for each in moved], "shares": shares}
        columns |= {"frt": frt.tolist(), "combined": combined.tolist()}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
