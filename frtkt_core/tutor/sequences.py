"""Each student's answers on each skill as a sequence, and where a rule would have cut it short."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.caching import cached
from frtkt_core.log import Log

LONGEST_SECONDS = 600
"""A longer time counts as this much, as the student had probably left."""
MOST_COUNTED = 1000
"""No median of answers needed is given beyond this."""


class Stops(NamedTuple):
    """For each sequence, the answers `given` under a rule, and whether it was `met` by then.

    If it was not, the log ended first, and all of the sequence's answers were given.
    """

    given: Ints
    met: Mask


@dataclass(frozen=True, eq=False)
class Sequences:
    """The sequences of a log of single skills.

    Attributes:
        order: The log's rows, one sequence after another. The other arrays by row follow it.
        starts: Where each sequence starts in that order.
        of_row: Each row's sequence.
    """

    log: Log
    order: Ints
    starts: Ints
    lengths: Ints
    of_row: Ints

    @classmethod
    def of(cls, log: Log) -> Self:
        order = np.argsort(log.skill.astype(np.min_scalar_type(len(log.skills))), kind="stable")
        first = log.previous_on_skill[order] < 0
        starts, of_row = np.flatnonzero(first), np.cumsum(first, dtype=np.int32) - 1
        return cls(log, order, starts, np.diff(starts, append=len(log)), of_row)

    def __len__(self) -> int:
        return len(self.starts)

    @cached
    def student(self) -> Ints:
        return self.log.student[self.order[self.starts]]

    @cached
    def skill(self) -> Ints:
        return self.log.skill[self.order[self.starts]]

    @cached
    def answers(self) -> Ints:
        """How many answers of its sequence each row completes."""
        return (np.arange(1, len(self.order) + 1) - self.starts[self.of_row]).astype(np.int32)

    @cached
    def correct(self) -> Ints:
        return self.log.correct[self.order]

    def stops(self, met: Mask, at_once: Mask | None = None) -> Stops:
        """Where a rule stops each sequence.

        It is `met` after some of the log's rows, and `at_once` on some skills, before any answer.
        """
        rows = np.flatnonzero(met[self.order])
        stops = self.stops_at(rows[np.diff(self.of_row[rows], prepend=-1) > 0])
        if at_once is None:
            return stops
        return Stops(np.where(at_once[self.skill], 0, stops.given), stops.met | at_once[self.skill])

    def stops_at(self, rows: Ints, otherwise: Stops | None = None) -> Stops:
        """Stop after these rows, of different sequences. The rest stop as `otherwise`, or never."""
        given, met = map(np.copy, otherwise or (self.lengths, np.zeros(len(self), bool)))
        given[self.of_row[rows]], met[self.of_row[rows]] = self.answers[rows], True
        return Stops(given, met)

    def next_results(self, stops: Stops) -> Floats:
        """The result of the answer after each stop, or NaN if the log has none."""
        results = self.correct.take(self.starts + stops.given, mode="clip")
        return np.where(stops.given < self.lengths, results, np.nan)

    def seconds(self, stops: Stops) -> float:
        """The time that the answers given took."""
        return float((self._seconds[self.starts + stops.given] - self._seconds[self.starts]).sum())

    @cached
    def _seconds(self) -> Floats:
        each = np.nan_to_num(self.log.seconds[self.order]).clip(max=LONGEST_SECONDS)
        return np.append(0, each.cumsum())

    def figures(self, stops: Stops, group: Ints | None = None) -> pd.DataFrame:
        """A rule's `skipped`, `right_next`, `reached` and `median_answers`, in each `group`."""
        group = np.zeros(len(self), int) if group is None else group
        size, results = int(group.max()) + 1, self.next_results(stops)

        def total(values: np.ndarray | None) -> Floats:
            return np.asarray(np.bincount(group, values, size), float)

        most = min(MOST_COUNTED, 10_000_000 // size, int(stops.given.max())) + 2
        cell = stops.given.clip(max=most - 1) * size + group
        ended = np.bincount(cell, None, most * size).reshape(-1, size)
        stopped = np.bincount(cell, stops.met, most * size).reshape(-1, size)
        with np.errstate(invalid="ignore"):
            table = {
                "skipped": 1 - total(stops.given) / total(self.lengths),
                "right_next": total(results == 1) / total(~np.isnan(results)),
                "reached": total(stops.met) / total(None),
                "median_answers": median_answers(ended[:-1], stopped[:-1], total(None)),
            }
        return pd.DataFrame(table)


@dataclass(frozen=True, eq=False)
class Records:
    """The rows at which a sequence's score first reaches some of the rising `values`.

    A row is where the sequence stops for those from the index `low` to just before `high`. So one
    pass gives a rule's results at every value.
    """

    sequences: Sequences
    values: Floats
    rows: Ints
    low: Ints
    high: Ints

    @classmethod
    def of(cls, sequences: Sequences, scores: np.ndarray, rows: Ints, values: Floats) -> Self:
        """Only these `rows` count, which are in the sequences' order. `scores` are in the log's."""
        base = sequences.of_row[rows] * np.int64(len(values) + 1)
        reached = np.searchsorted(values, scores[sequences.order[rows]], side="right")
        best = np.maximum.accumulate(base + reached)
        before = np.maximum(np.append(0, best)[:-1] - base, 0)
        new = reached > before
        return cls(sequences, values, rows[new], before[new], reached[new])

    def at(self, value: int) -> Ints:
        """The rows at which sequences stop for the value of this index."""
        return self.rows[(self.low <= value) & (value < self.high)]

    def sums(self, weights: np.ndarray | None, group: Ints | int = 0, groups: int = 1) -> Floats:
        """For each group and value, the sum of the `weights` of the rows that stop at it."""
        width = len(self.values) + 1
        starts = np.bincount(group * np.int64(width) + self.low, weights, groups * width)
        ends = np.bincount(group * np.int64(width) + self.high, weights, groups * width)
        return np.asarray((starts - ends).reshape(groups, width).cumsum(axis=1)[:, :-1], float)

    def figures(self) -> pd.DataFrame:
        """As `Sequences.figures`, with a row for each `value`."""
        own = self.sequences
        given, length = own.answers[self.rows], own.lengths[own.of_row[self.rows]]
        following, right = given < length, own.correct.take(self.rows + 1, mode="clip")
        most = min(MOST_COUNTED, int(own.lengths.max())) + 2
        stopped, cut = (self.sums(None, each.clip(max=most - 1), most) for each in (given, length))
        ended = np.bincount(own.lengths.clip(max=most - 1), minlength=most)[:, None] + stopped - cut
        with np.errstate(invalid="ignore"):
            table = {
                "value": self.values,
                "skipped": self.sums(length - given)[0] / len(own.order),
                "right_next": self.sums(following * right)[0] / self.sums(following)[0],
                "reached": stopped.sum(axis=0) / len(own),
                "median_answers": median_answers(ended[:-1], stopped[:-1], len(own)),
            }
        return pd.DataFrame(table)


def median_answers(ended: np.ndarray, stopped: np.ndarray, sequences: Floats | int) -> Floats:
    """The Kaplan-Meier median of the answers needed to meet a rule, for each column, or NaN.

    Row n counts the sequences that `ended` after n answers, and those of them `stopped` by the
    rule. So one whose log ends early counts for as long as it lasted.
    """
    waiting = sequences - (ended.cumsum(axis=0) - ended)
    half = np.cumprod(1 - stopped / np.maximum(waiting, 1), axis=0) <= 0.5 + 1e-12
    return np.where(half.any(axis=0), half.argmax(axis=0), np.nan)
