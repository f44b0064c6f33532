"""An evidence table as a model.

P(correct) = the value of an evidence table's cell, for the group and the previous time bin.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import require
from frtkt_core.evidence import TABLES
from frtkt_core.evidence.cells import follow_students, look_up, own_value
from frtkt_core.evidence.tables import cells_of
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.serving.live import OVERALL, Answer, Memory, Turn


@dataclass(frozen=True)
class TableModel:
    """One of `TABLES`, fitted.

    A row has a value for each bin, and last, one for no bin. An unseen group gets the row `other`.
    Fitted with its bins merged into one, it is the control for the same table with time.
    """

    name: str
    groups: dict[str, tuple[float, ...]]
    other: tuple[float, ...]
    kind: Literal["table"] = "table"

    def __post_init__(self) -> None:
        rows = [*self.groups.values(), self.other]
        require(self.name in TABLES, "It is not a table that frtkt knows.")
        require(all(len(row) == len(self.other) > 1 for row in rows), "A value is missing.")
        require(all(0 <= p <= 1 for row in rows for p in row), "It is not of probabilities.")

    @classmethod
    def fit(cls, name: str, answers: Binned, train: Mask, merged: bool = False) -> Self:
        table = TABLES[name]
        width = answers.width if table.uses_time and not merged else 1
        bins = table.bins(answers.previous_bins, answers.width, width)
        cells = table.count(answers.log, train, answers.previous, bins, width)
        rows = zip(cells.groups, cells.values.tolist(), cells.answers.sum(axis=1), strict=True)
        groups = {group: tuple(row) for group, row, seen in rows if seen}
        return cls(name, groups, tuple(cells.other.tolist()))

    @property
    def width(self) -> int:
        return len(self.other) - 1

    def predict(self, answers: Binned) -> Floats:
        table, log = TABLES[self.name], answers.log
        bins = table.bins(answers.previous_bins, answers.width, self.width)
        group, names = table.groups(log, answers.previous)
        values = np.array([*(self.groups.get(name, self.other) for name in names), self.other])
        if table.follows_students:
            return follow_students(log, bins, values[0], table.shrinkage)
        cell = cells_of(group, len(names), bins, self.width)
        return look_up(values.ravel(), cell, np.empty(len(log)))

    def size(self, log: Log) -> int:
        table = TABLES[self.name]
        if table.follows_students:
            return self.width * len(log.students)
        return self.width * len(table.groups(log, log.previous)[1])

    def expect(self, memory: Memory, turn: Turn) -> float:
        table, at = TABLES[self.name], self._bin(turn)
        previous = np.array([-1, -1 if turn.previous is None else 0])
        group, names = table.groups(_LastTwo(turn), previous)
        if group is not None and group[-1] < 0:
            return self.other[-1]
        row = self.groups.get(names[0 if group is None else group[-1]], self.other)
        if not table.follows_students:
            return row[at]
        own, overall = memory.get(f"bin {at}", (0.0, 0.0)), memory.get(OVERALL, (0.0, 0.0))
        return own_value(row[at], own[0], own[1], overall[0], overall[1], table.shrinkage)

    def absorb(self, memory: Memory, turn: Turn, answer: Answer) -> None:
        if TABLES[self.name].follows_students and (at := self._bin(turn)) < self.width:
            for key in (f"bin {at}", OVERALL):
                answers, residual = memory.get(key, (0.0, 0.0))
                memory[key] = [answers + 1, residual + answer.correct - self.other[at]]

    def _bin(self, turn: Turn) -> int:
        if not TABLES[self.name].uses_time:
            return 0
        if turn.previous is None or turn.previous.time_bin < 0:
            return self.width
        return min(turn.previous.time_bin, self.width - 1)


class _LastTwo:
    """A previous answer and the current turn, posing as a log for a table's `groups`."""

    def __init__(self, turn: Turn) -> None:
        self._previous = turn.previous or Answer(turn.skill, 0, -1, None, None)
        self.skills = np.array([turn.skill, self._previous.skill], object)
        self.skill = np.array([int(self._previous.skill != turn.skill), 0])
        self.correct = np.array([self._previous.correct, 0])

    def values(self, column: str) -> Floats:
        return np.array([getattr(self._previous, column, None), None], float)
