"""Students to train on and students to hold out. Everything fitted is fitted through a `Fold`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.bkt import BktFit, BktSettings, Forest
from frtkt_core.caching import ResultCache, cached
from frtkt_core.evidence import Pools, Ranks, bins_of
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.settings import Settings
from frtkt_core.models.table import TableModel

SIDE_BY_SIDE = 1_000_000
"""With more answers, a slow base takes too much memory to fit to several folds at once."""

KEPT_ANSWERS = 30_000_000
"""Roughly how many per-answer values a fold keeps of its earlier results."""


def assign_folds(students: Ints, folds: int, total: int) -> Ints:
    """Each student's fold, dealt round-robin among so many `folds`, or -1 if left out.

    `students` are dealt in the order given, and `total` counts all of the log's students.
    """
    fold_of = np.full(total, -1, np.int8)
    fold_of[students] = np.arange(len(students)) % folds
    return fold_of


@dataclass(frozen=True, eq=False)
class Fold:
    """One split of a log into training and held-out answers, with a cache of what is fitted.

    Attributes:
        forest: The whole log's prefix trees.
        pools: The whole log's sorted times.
        trainers: The training students' codes, in hash order.
        held_out: Whether each student has held-out answers.
        later: In a fold that looks forward in time, marks the held-out answers, which are each
            student's last. A student may then be both a trainer and held out.
        slow: The cache of all that a slow base gives.
        fits: The cache of the quick models' fitted values.
    """

    forest: Forest
    pools: Pools
    trainers: Ints
    held_out: Mask
    later: Mask | None = None
    slow: ResultCache = field(default_factory=lambda: ResultCache(16))
    fits: ResultCache = field(default_factory=lambda: ResultCache(16))
    _bins: ResultCache = field(default_factory=lambda: ResultCache(1))
    _tables: ResultCache = field(default_factory=lambda: ResultCache(4))

    @property
    def log(self) -> Log:
        return self.forest.log

    @cached
    def memo(self) -> ResultCache:
        """The cache of quick per-answer results, kept apart so that they cannot evict slow ones."""
        return ResultCache(min(max(KEPT_ANSWERS // len(self.log), 4), 12))

    @cached
    def train_students(self) -> Mask:
        return np.asarray(assign_folds(self.trainers, 1, len(self.log.students)) == 0)

    @cached
    def train(self) -> Mask:
        return self.train_students.take(self.log.student) if self.later is None else ~self.later

    @cached
    def for_fitting(self) -> "Fold":
        """This fold without its `later` answers, for fits that take whole students."""
        if self.later is None:
            return self
        log = self.log.where(self.train)
        trainers = log.students.get_indexer(self.log.students[self.trainers])
        return Fold(Forest(log), Pools(log), trainers, np.zeros(len(trainers), bool))

    @cached
    def test(self) -> Ints:
        """The indices of the held-out answers."""
        held_out = self.held_out[self.log.student] if self.later is None else self.later
        return np.flatnonzero(held_out).astype(np.int32)

    def split(self, parts: int, fold_of: Ints | None = None) -> list["Fold"]:
        """Split the training students into inner folds, round-robin or as `fold_of` says."""
        if fold_of is None:
            fold_of = assign_folds(self.trainers, parts, len(self.log.students))
        of_trainer = fold_of[self.trainers]
        return [
            Fold(self.forest, self.pools, self.trainers[of_trainer != part], fold_of == part)
            for part in range(fold_of.max() + 1)
        ]

    def holding_out(self, later: Mask) -> "Fold":
        """A fold that holds out the `later` answers, made from one that trains on all.

        `later` marks the last answers of students, and may mark all of a student's.
        """
        starts = self.log.student_starts
        wholly, at_all = later[starts[:-1]], later[starts[1:] - 1]
        trainers, across = self.trainers[~wholly[self.trainers]], (wholly != at_all).any()
        return Fold(self.forest, self.pools, trainers, at_all, later if across else None)

    def seen(self, group: Ints, groups: int) -> Mask:
        """Which groups have a training answer. A group of -1 is none."""
        return np.bincount(group[self.train] + 1, minlength=groups + 1)[1:] > 0

    def bkt(self, settings: BktSettings) -> BktFit:
        if self.later is not None:
            return self.for_fitting.bkt(settings)
        students = self.train_students
        return self.fits.get(settings, lambda: BktFit.of(self.forest, students, settings))

    def single_skill_bkt(self, settings: BktSettings) -> BktFit:
        """Fit knowledge tracing to each single skill, with no parameter differing by a column."""
        plain = settings.plain
        if not self.log.joint_skills:
            return self.bkt(plain)
        forest, students = self.for_fitting.forest.of_single_skills, self.for_fitting.train_students
        return self.fits.get((plain, "singles"), lambda: BktFit.of(forest, students, plain))

    def ranks(self, settings: Settings) -> Ranks:
        return self.memo.get(settings.scale, lambda: self.pools.ranks(self.train, settings.scale))

    def binned(self, settings: Settings) -> Binned:
        """Every answer, binned against the training answers' times."""

        def compute() -> Binned:
            rank, cuts = self.ranks(settings).rank, settings.cuts
            return Binned(self.log, settings.previous, bins_of(rank, cuts), len(cuts) + 1, rank)

        return self._bins.get((settings.cuts, settings.scale, settings.previous), compute)

    def table(self, name: str, settings: Settings, merged: bool) -> TableModel:
        """An evidence table, which several models may share. `merged` leaves it one time bin."""
        key = (name, merged, settings.cuts, settings.scale, settings.previous)
        return self._tables.get(
            key, lambda: TableModel.fit(name, self.binned(settings), self.train, merged)
        )

    def held_out_predictions(
        self, predict: Callable[[Binned], Floats], settings: Settings
    ) -> Floats:
        """Predict the `test` answers, following each held-out student from their first answer."""
        own = self.held_out[self.log.student]
        predicted = predict(self.binned(settings).where(own))
        return predicted if self.later is None else predicted[self.later[own]]

    def previous_rank(self, settings: Settings, rows: Ints | Mask | slice = slice(None)) -> Floats:
        """The rank of each row's previous answer, or NaN. It does not depend on the cuts."""
        previous = self.binned(settings).previous[rows]
        return np.where(previous < 0, np.nan, self.ranks(settings).rank.take(previous))

    def strata(self, settings: Settings, rows: Ints) -> Ints:
        """A stratum for each of these timed answers, shared by those of one pool and result."""
        log, kind = self.log, self.ranks(settings).pool[rows]
        pools: list[Any] = [1 + len(log.skills) + log.problem[rows], 1 + log.skill[rows], 0]
        return np.asarray(2 * np.choose(kind, pools) + log.correct[rows])

    def pool_counts(self, settings: Settings) -> Ints:
        """How many held-out answers were ranked in each kind of pool."""
        return np.bincount(self.ranks(settings).pool[self.test] + 1, minlength=4)[1:]
