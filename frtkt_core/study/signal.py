"""Whether times say anything about the next answer that earlier results do not.

A gain in prediction seldom shows in a small log, and times that only echo the previous result are
enough for one. So this asks for a link beyond KT, the previous result and the student's record.
A student's usual pace is enough for it: it does not show that any one answer's time matters.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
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
    ) -> "list[Signal]":
        """Test for the link within each `wanted` group.

        `group` has a code for each tested answer.
        """
        answers, _ = _gathered(split, settings)
        members = np.split(np.argsort(group, kind="stable"), np.bincount(group).cumsum())

        def of_group(code: int) -> "Signal":
            own = _Answers._make(values[members[code]] for values in answers)
            student, stratum = (pd.factorize(codes)[0] for codes in (own.student, own.stratum))
            test = own._replace(student=student, stratum=stratum).test()
            return cls._of(test, own.rank, settings)

        return in_parallel(of_group, wanted)

    @classmethod
    def _of(cls, test: ScoreTest | None, rank: Floats, settings: Settings) -> Self:
        if test is None:
            return cls(1.0)
        bins = bins_of(rank, settings.cuts)
        return cls(test.p(bins, len(settings.cuts) + 1, settings.seed))


class _Answers(NamedTuple):
    """The tested answers. `before`, `stratum` and `rank` are of the previous one.

    One is `usable` if that has a rank. The rest have zeros, in a stratum of their own, and so add
    nothing to the test.
    """

    student: Ints
    usable: Mask
    correct: Ints
    kt: Floats
    record: Floats
    before: Ints
    stratum: Ints
    rank: Floats

    @classmethod
    def of(cls, split: Split, settings: Settings) -> Self:
        """Gather the tested answers, with each one's values from the fold that held it out."""
        log, kinds = split.log, (bool, "i1", "f4", "f4", "i1", "i4", "f4")
        student = log.student[split.is_tested] if split.single else log.student
        answers = cls(student, *(np.zeros(len(student), own) for own in kinds))

        def fill(fold: Fold, places: Ints) -> None:
            # A time has no rank in a fold whose training students have no times.
            rank = fold.previous_rank(settings, fold.test)
            usable = ~np.isnan(rank)
            rows, at = fold.test[usable], places[usable]
            kt = BASES["kt"].held_out(fold, settings)
            previous = fold.binned(settings).previous[rows]
            record = records(kt, log.correct[fold.test], log.student[fold.test])
            if fold.later is not None:  # the record goes back to before the cut
                traced = BASES["kt"].predict_all(fold, settings)
                record = records(traced, log.correct, log.student)[fold.test]
            answers.usable[at], answers.correct[at] = True, log.correct[rows]
            answers.kt[at], answers.record[at] = kt[usable], record[usable]
            answers.before[at], answers.rank[at] = log.correct[previous], rank[usable]
            answers.stratum[at] = 1 + fold.strata(settings, previous)

        in_parallel(lambda pair: fill(*pair), zip(split.folds, split.fold_rows, strict=True))
        return answers

    def test(self) -> ScoreTest | None:
        if not self.usable.any():
            return None
        covariates = (self.usable.view(np.int8), self.kt, self.before, self.record)
        return ScoreTest.of(self.correct, covariates, self.stratum, self.student)


def _gathered(split: Split, settings: Settings) -> tuple[_Answers, ScoreTest | None]:
    """All that the cuts do not change."""
    return split.signals.get(
        (settings.bkt, settings.previous, settings.scale),
        lambda: (answers := _Answers.of(split, settings), answers.test()),
    )
