"""Whether the previous answer's time says anything that KT and the previous result do not.

The verdict asks whether the paper's model predicts better. That seldom shows in a small log, and
times that only echo the previous result are enough for it. So this question stands beside it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.evidence import bins_of
from frtkt_core.models.bases import BASES
from frtkt_core.models.settings import Settings
from frtkt_core.stats.score_test import ScoreTest
from frtkt_core.stats.significance import ALPHA
from frtkt_core.study.folds import Split


@dataclass(frozen=True)
class Signal:
    """The test of a link between a held-out answer and the time of the one before it."""

    p: float

    @property
    def found(self) -> bool:
        return self.p < ALPHA

    @classmethod
    def of(cls, split: Split, settings: Settings, among: Mask | None = None) -> Self:
        """`among` picks some of the tested answers."""
        key = (settings.bkt, settings.previous, settings.scale)
        if among is None:
            test, rank = split.signals.get(key, lambda: _prepared(split, settings, None))
        else:
            test, rank = _prepared(split, settings, among)
        if test is None:
            return cls(1.0)
        return cls(test.p(bins_of(rank, settings.cuts), len(settings.cuts) + 1, settings.seed))


def _prepared(
    split: Split, settings: Settings, among: Mask | None
) -> tuple[ScoreTest | None, Floats]:
    """Over answers with a timed previous one, and that one's rank. Each is from its own fold."""
    log, parts = split.log, []
    for fold, places in zip(split.folds, split.fold_rows, strict=True):
        previous = fold.binned(settings).previous[fold.test]
        usable = (previous >= 0) & log.timed[previous] & (among is None or among[places])
        rows, previous = fold.test[usable], previous[usable]
        kt, rank = BASES["kt"].held_out(fold, settings)[usable], fold.ranks(settings).rank[previous]
        parts.append(
            (
                log.correct[rows],
                log.student[rows],
                kt,
                log.correct[previous],
                fold.strata(settings, previous),
                rank,
            )
        )
    correct, student, kt, before, stratum, rank = map(np.concatenate, zip(*parts, strict=True))
    if not len(rank):
        return None, rank
    return ScoreTest.of(correct, np.array([np.ones(len(kt)), kt, before]), stratum, student), rank
