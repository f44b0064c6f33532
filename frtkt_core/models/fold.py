"""Students to train on and students to hold out. Everything fitted is fitted through a `Fold`."""

from dataclasses import dataclass, field

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.bkt import BktFit, BktSettings, Forest
from frtkt_core.caching import Memo, kept
from frtkt_core.evidence import Cells, EvidenceTable, Pools, Ranks, bins_of
from frtkt_core.logs import Log
from frtkt_core.models.settings import Settings

SIDE_BY_SIDE = 1_000_000
"""With more answers, a slow base takes too much memory to fit to several folds at once."""

KEPT_ANSWERS = 30_000_000
"""Roughly how many per-answer values a fold keeps of its earlier results."""


def deal(students: Ints, hands: int, total: int) -> Ints:
    """Deal these students in turn. The rest of the `total` get -1."""
    hand = np.full(total, -1, np.int8)
    hand[students] = np.arange(len(students)) % hands
    return hand


@dataclass(frozen=True, eq=False)
class Fold:
    """`trainers` are student codes in hash order. `forest` and `pools` index the whole log."""

    forest: Forest
    pools: Pools
    trainers: Ints
    held_out: Mask
    slow: Memo = field(default_factory=lambda: Memo(16))

    @property
    def log(self) -> Log:
        return self.forest.log

    @kept
    def memo(self) -> Memo:
        """For results that are quick to make again. They cannot push those in `slow` out."""
        return Memo(min(max(KEPT_ANSWERS // len(self.log), 4), 12))

    @kept
    def train_students(self) -> Mask:
        return np.asarray(deal(self.trainers, 1, len(self.log.students)) == 0)

    @kept
    def train(self) -> Mask:
        return self.train_students.take(self.log.student)

    @kept
    def test(self) -> Ints:
        """The indices of the held-out answers."""
        return np.flatnonzero(self.held_out[self.log.student])

    def split(self, parts: int) -> list["Fold"]:
        """Folds within this one's training students."""
        hand = deal(self.trainers, parts, len(self.log.students))
        return [
            Fold(self.forest, self.pools, self.trainers[hand[self.trainers] != part], hand == part)
            for part in range(min(parts, len(self.trainers)))
        ]

    def bkt(self, settings: BktSettings) -> BktFit:
        return self.memo.get(
            settings, lambda: BktFit.of(self.forest, self.train_students, settings)
        )

    def ranks(self, settings: Settings) -> Ranks:
        return self.pools.ranks(self.train, settings.scale)

    def previous(self, settings: Settings) -> Ints:
        return self.log.previous if settings.previous == "any" else self.log.previous_on_skill

    def previous_rank(self, settings: Settings) -> Floats:
        """The rank of each answer's previous answer, or NaN. It does not depend on the cuts."""
        return self._ranked(settings)[0]

    def pool_counts(self, settings: Settings) -> Ints:
        """How many held-out answers were ranked in each kind of pool."""
        return self._ranked(settings)[1]

    def _ranked(self, settings: Settings) -> tuple[Floats, Ints]:
        def compute() -> tuple[Floats, Ints]:
            ranks = self.ranks(settings)
            counts = np.bincount(ranks.pool[self.test] + 1, minlength=4)[1:]
            return at_previous(ranks.rank, self.previous(settings)), counts

        return self.memo.get((settings.previous, settings.scale), compute)

    def table(
        self, table: EvidenceTable, settings: Settings, merged: bool = False
    ) -> tuple[Cells, Floats]:
        """An evidence table and its predictions. With its bins `merged`, it is its own control."""
        cuts = settings.cuts if table.uses_time and not merged else ()
        if table.uses_time:
            bins = bins_of(self.previous_rank(settings), cuts)
        else:
            bins = np.zeros(len(self.log), np.int8)
        return table.fit(self.log, self.train, self.previous(settings), bins, len(cuts) + 1)


def at_previous(values: Floats, previous: Ints) -> Floats:
    shifted = values[previous]
    shifted[previous < 0] = np.nan
    return shifted
