"""Whether times say anything about the next answer that earlier results do not.

A gain in prediction seldom shows in a small log, and times that only echo the previous result are
enough for one. So this asks for a link beyond KT, the previous result and the student's record.
A student's usual pace is enough for it: it does not show that any one answer's time matters.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.evidence import bins_of
from frtkt_core.models.fitting.bases import BASES
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.kt_history import records
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_parallel
from frtkt_core.stats.score_test import ScoreTest
from frtkt_core.stats.significance import ALPHA
from frtkt_core.study.split import Split


@dataclass(frozen=True)
class Signal:
    """The test of a link between a held-out answer and the time of the one before it.

    Attributes:
        p: The p-value of the link, beyond KT, the previous result and the student's record.
    """

    p: float

    @property
    def found(self) -> bool:
        """Whether the link is significant."""
        return self.p < ALPHA

    @classmethod
    def of(cls, split: Split, settings: Settings) -> Self:
        """Test for the link over all held-out answers. With none after a timed one, `p` is 1."""
        answers, test = _gathered(split, settings)
        return cls._of(test, answers.rank, settings)

    @classmethod
    def within(
        cls, split: Split, settings: Settings, group: Ints, wanted: Iterable[int]
    ) -> Iterator[Self]:
        """Test for the link within each `wanted` group.

        `group` has a code for each tested answer.
        """
        answers, _ = _gathered(split, settings)
        rows = pd.Series(answers.place).groupby(group[answers.place]).indices
        for each in wanted:
            own = _Answers(*(values[rows.get(each, [])] for values in answers))
            student, stratum = (pd.factorize(codes)[0] for codes in (own.student, own.stratum))
            yield cls._of(own._replace(student=student, stratum=stratum).test(), own.rank, settings)

    @classmethod
    def _of(cls, test: ScoreTest | None, rank: Floats, settings: Settings) -> Self:
        if test is None:
            return cls(1.0)
        return cls(test.p(bins_of(rank, settings.cuts), len(settings.cuts) + 1, settings.seed))


class _Answers(NamedTuple):
    """Tested answers with a ranked previous one. `before`, `stratum` and `rank` are of that one."""

    place: Ints
    correct: Ints
    student: Ints
    kt: Floats
    record: Floats
    before: Ints
    stratum: Ints
    rank: Floats

    @classmethod
    def of(cls, split: Split, settings: Settings) -> Self:
        """Gather the tested answers, with each one's values from the fold that held it out."""
        log = split.log

        def of_fold(fold: Fold, places: Ints) -> _Answers:
            previous = fold.binned(settings).previous[fold.test]
            # A time has no rank in a fold whose training students have no times.
            usable = ~np.isnan(fold.previous_rank(settings, fold.test))
            rows, previous = fold.test[usable], previous[usable]
            kt = BASES["kt"].held_out(fold, settings)
            record = records(kt, log.correct[fold.test], log.student[fold.test])
            if fold.later is not None:  # the record goes back to before the cut
                traced = BASES["kt"].predict_all(fold, settings)
                record = records(traced, log.correct, log.student)[fold.test]
            return cls(
                place=places[usable].astype(np.int32),
                correct=log.correct[rows],
                student=log.student[rows],
                kt=kt[usable].astype(np.float32),
                record=record[usable].astype(np.float32),
                before=log.correct[previous],
                stratum=fold.strata(settings, previous).astype(np.int32),
                rank=fold.ranks(settings).rank[previous],
            )

        parts = in_parallel(
            lambda pair: of_fold(*pair), zip(split.folds, split.fold_rows, strict=True)
        )
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def test(self) -> ScoreTest | None:
        if not len(self.rank):
            return None
        covariates = (np.ones(len(self.kt), np.int8), self.kt, self.before, self.record)
        return ScoreTest.of(self.correct, covariates, self.stratum, self.student)


def _gathered(split: Split, settings: Settings) -> tuple[_Answers, ScoreTest | None]:
    """All that the cuts do not change."""
    return split.signals.get(
        (settings.bkt, settings.previous, settings.scale),
        lambda: (answers := _Answers.of(split, settings), answers.test()),
    )
