"""How fast each answer was, against the training answers to the same problem.

An answer's pool is the timed training answers to its problem; if those are too few, to its skill;
and if those are too few, all of them. Its rank is the percentage of the pool that is faster.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from frtkt_core.arrays import Floats, Ints, Mask, kernel
from frtkt_core.caching import ResultCache, cached
from frtkt_core.log import Log

SMALLEST_POOL = 20
POOLS = ("problem", "skill", "all")
LEAST_SPREAD = 1e-3

Scale = Literal["percentile", "sd"]
"""With "sd", the rank is the normal CDF of log time, standardised within the pool."""


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each answer's time rank, and the index in `POOLS` of its pool: NaN and -1 if untimed."""

    rank: Floats
    pool: Ints


@dataclass(frozen=True)
class CutPoints:
    """The cuts in seconds, for each pool. A time equal to a cut point is in the faster bin."""

    problems: dict[str, tuple[float, ...]]
    skills: dict[str, tuple[float, ...]]
    overall: tuple[float, ...]

    def bins(self, log: Log) -> Ints:
        """Each answer's time bin in any log, numbered as by `bins_of`."""
        points = np.array([*self.problems.values(), *self.skills.values(), self.overall])
        problem = np.append(pd.Index(self.problems).get_indexer(log.problems), -1)[log.problem]
        skill = pd.Index(self.skills).get_indexer(log.skills)[log.skill]
        pool = np.select([problem >= 0, skill >= 0], [problem, len(self.problems) + skill], -1)
        bins = ~log.timed * np.int8(len(self.overall) + 1)
        for point in points.T:
            bins += log.seconds > point[pool]
        return bins

    def bin_of(self, skill: str, problem: str | None, seconds: float) -> int:
        """The time bin of one timed answer."""
        points = self.problems.get(problem or "") or self.skills.get(skill) or self.overall
        return bisect_left(points, seconds)


@dataclass(frozen=True, eq=False)
class _Slots:
    """A slot is a distinct time within a group. Slots are sorted, and each timed answer has one.

    `time` is each slot's place among the log's distinct `times`, and `first` each group's first.
    """

    of_answer: Ints
    time: Ints
    times: Floats
    first: Ints
    smallest: int


class Pools:
    """A log's times, sorted once so that ranking them against any training set is only counting."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._levels = ResultCache(len(POOLS))

    def ranks(self, train: Mask, scale: Scale) -> Ranks:
        timed = self.log.timed
        rank, pool = np.full(len(timed), np.nan, np.float32), np.full(len(timed), -1, np.int8)
        waiting = timed.sum()
        for level in range(len(POOLS)):
            if waiting:
                slots = self._slots(level)
                found = _Counted(slots, train[timed]).ranks(scale)
                waiting -= _fill(rank, pool, level, timed, slots.of_answer, found)
        return Ranks(rank, pool)

    def cut_points(self, train: Mask, cuts: Sequence[float], scale: Scale) -> CutPoints:
        problems, skills = ["", *self.log.problems.tolist()], self.log.skills.tolist()
        return CutPoints(
            self._points(0, problems, train, cuts, scale),
            self._points(1, skills, train, cuts, scale),
            self.overall_points(train, cuts, scale),
        )

    def overall_points(self, train: Mask, cuts: Sequence[float], scale: Scale) -> tuple[float, ...]:
        return self._points(2, [""], train, cuts, scale)[""]

    def _points(
        self, level: int, names: list[str], train: Mask, cuts: Sequence[float], scale: Scale
    ) -> dict[str, tuple[float, ...]]:
        groups, seconds = _Counted(self._slots(level), train[self.log.timed]).points(cuts, scale)
        return {names[g]: tuple(row) for g, row in zip(groups, seconds.tolist(), strict=True)}

    def _slots(self, level: int) -> _Slots:
        return self._levels.get(level, lambda: self._sorted(level))

    @cached
    def _times(self) -> tuple[Ints, Floats]:
        """Each timed answer's place among the distinct times, and those times in order."""
        time, times = pd.factorize(self.log.seconds[self.log.timed], sort=True)
        return time.astype(np.int32), times

    def _sorted(self, level: int) -> _Slots:
        log, (time, times) = self.log, self._times
        group, groups, smallest = (
            (log.problem + 1, len(log.problems) + 1, SMALLEST_POOL),
            (log.skill, len(log.skills), SMALLEST_POOL),
            (np.zeros_like(log.skill), 1, 1),
        )[level]
        slot, time, first = _slots_of(group[log.timed], groups, time, len(times))
        if level == 0:
            first[0] = first[1]  # answers with no problem are not a pool
        return _Slots(slot, time, times, first, smallest)


class _Counted:
    """One level's slots, with the training answers counted into them."""

    def __init__(self, slots: _Slots, train: Mask) -> None:
        self.slots = slots
        self.running = _running_count(slots.of_answer, train, len(slots.time))
        self.before = self.running[slots.first[:-1]]
        size = self.running[slots.first[1:]] - self.before
        self.size = np.where(size >= slots.smallest, size, np.nan)

    def ranks(self, scale: Scale) -> Floats:
        """Each slot's rank, or NaN if its pool is too small."""
        if scale == "percentile":
            return _percentiles(self.running, self.slots.first, self.size)
        mean, spread = (moment[self._group] for moment in self._log_moments())
        return np.asarray(100 * ndtr(np.round((self._logs - mean) / spread, 9)))

    def points(self, cuts: Sequence[float], scale: Scale) -> tuple[Ints, Floats]:
        """The pools that are large enough, and for each cut the longest time that is below it."""
        groups, cut = np.flatnonzero(self.size > 0), np.array(cuts)
        if scale == "sd":
            mean, spread = (moment[groups, None] for moment in self._log_moments())
            milliseconds = np.round(1000 * np.exp(mean + spread * ndtri(cut / 100)), 6)
            return groups, (np.ceil(milliseconds) - 1) / 1000
        size = self.size[groups, None]
        kth = np.ceil(size * cut / 100)
        kth -= 100 * (kth - 1) / size >= cut  # undo any rounding up in the product
        kth += 100 * kth / size < cut
        slot = np.searchsorted(self.running, self.before[groups, None] + kth.astype(np.int32)) - 1
        return groups, self.slots.times[self.slots.time[slot]]

    @cached
    def _group(self) -> Ints:
        return np.searchsorted(self.slots.first[1:], np.arange(len(self.slots.time)), "right")

    @cached
    def _logs(self) -> Floats:
        return np.log(self.slots.times)[self.slots.time]

    def _log_moments(self) -> tuple[Floats, Floats]:
        group, logs = self._group, self._logs

        def average(values: Floats) -> Floats:
            sums = np.bincount(group, np.diff(self.running) * values, len(self.size))
            return np.asarray(sums / self.size)

        mean = average(logs)
        return mean, np.maximum(np.sqrt(average((logs - mean[group]) ** 2)), LEAST_SPREAD)


@kernel
def _slots_of(group: Ints, groups: int, time: Ints, times: int) -> tuple[Ints, Ints, Ints]:
    """Each answer's slot, each slot's time, and each group's first slot, by a counting sort."""
    starts, by_time = np.zeros(times + 1, np.int32), np.empty(len(time), np.int32)
    for own in time:
        starts[own + 1] += 1
    for own in range(times):
        starts[own + 1] += starts[own]
    for i, own in enumerate(time):
        by_time[starts[own]] = i
        starts[own] += 1
    # In order of time, each group's slots are numbered from 0. Then the groups go end to end.
    first, latest = np.zeros(groups + 1, np.int64), np.full(groups, -1, np.int32)
    slot = np.empty(len(time), np.int32)
    for at in by_time:
        first[group[at] + 1] += time[at] != latest[group[at]]
        slot[at], latest[group[at]] = first[group[at] + 1] - 1, time[at]
    for own in range(groups):
        first[own + 1] += first[own]
    of_slot = np.empty(first[-1], np.int32)
    for i in range(len(slot)):
        slot[i] += first[group[i]]
        of_slot[slot[i]] = time[i]
    return slot, of_slot, first


@kernel
def _running_count(slot: Ints, train: Mask, slots: int) -> Ints:
    """How many training answers come before each slot, and last, how many there are."""
    running = np.zeros(slots + 1, np.int32)
    for i in range(len(slot)):
        running[slot[i] + 1] += train[i]
    for i in range(slots):
        running[i + 1] += running[i]
    return running


@kernel
def _percentiles(running: Ints, first: Ints, size: Floats) -> Floats:
    rank = np.full(len(running) - 1, np.nan, np.float32)
    for group in range(len(size)):
        for i in range(first[group], first[group + 1]):
            # One rounding of a ratio of whole numbers, so a rank that equals a cut compares equal.
            rank[i] = 100.0 * (running[i] - running[first[group]]) / size[group]
    return rank


@kernel
def _fill(rank: Floats, pool: Ints, level: int, timed: Mask, slot: Ints, found: Floats) -> int:
    """Give each timed answer that has no rank its slot's, if it has one. Returns how many."""
    at = filled = 0
    for i in range(len(rank)):
        if timed[i]:
            if pool[i] < 0 and not np.isnan(found[slot[at]]):
                rank[i], pool[i] = found[slot[at]], level
                filled += 1
            at += 1
    return filled
