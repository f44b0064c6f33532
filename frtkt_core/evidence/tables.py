"""The evidence tables. To add one, add an entry to `TABLES`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.evidence.cells import Tally, tabulate
from frtkt_core.log import Log

Groups = tuple[Ints | None, list[str]]
"""Each answer's group (None if there is only one; -1 if it has none), and the groups' names."""


class Answers(Protocol):
    """The parts of a `Log` that a table may group by.

    A tracker supplies them too, for a student's last two answers.
    """

    @property
    def skill(self) -> Ints: ...
    @property
    def skills(self) -> Any: ...
    @property
    def correct(self) -> Ints: ...
    def values(self, column: str) -> Floats: ...


def _everyone(_log: Answers, _previous: Ints) -> Groups:
    return None, ["All answers"]


def _skill(log: Answers, _previous: Ints) -> Groups:
    return log.skill, log.skills.tolist()


def _previous_result(log: Answers, previous: Ints) -> Groups:
    names = ["After a wrong answer", "After a right answer"]
    return np.where(previous < 0, -1, log.correct[previous]), names


def _previous_assistance(log: Answers, previous: Ints) -> Groups:
    level = 3 * (log.values("attempts").clip(1, 3) // 1 - 1) + log.values("hints").clip(0, 2) // 1
    names = [
        f"{attempts}, {hints}"
        for attempts in ("1 attempt", "2 attempts", "3+ attempts")
        for hints in ("no hint", "1 hint", "2+ hints")
    ]
    return np.where(previous < 0, -1, np.nan_to_num(level, nan=-1).astype(np.int8)[previous]), names


@dataclass(frozen=True)
class EvidenceTable:
    """The definition of an evidence table: how it groups answers, and how far it is shrunk.

    `needs` names the log's columns that it cannot do without.
    """

    label: str
    about: str
    groups: Callable[[Answers, Ints], Groups] = _everyone
    shrinkage: float = 0.0
    needs: tuple[str, ...] = ("response_time",)
    follows_students: bool = False

    @property
    def uses_time(self) -> bool:
        return "response_time" in self.needs

    @property
    def has_own_control(self) -> bool:
        """Whether it still tells answers apart when its time bins are merged."""
        return self.uses_time and (self.groups is not _everyone or self.follows_students)

    def bins(self, previous_bins: Ints, given: int, width: int) -> Ints:
        """Convert from `given` bins to the `width` bins of a fitted table.

        If the numbers differ, the bins are merged, which leaves one bin and "no bin".
        """
        if width == given:
            return previous_bins
        return np.asarray((previous_bins == given) & self.uses_time, np.int8)

    def count(self, log: Log, train: Mask, previous: Ints, bins: Ints, width: int) -> Tally:
        """The table of the training answers.

        `bins` holds the bin of each answer's previous answer, or `width` where there is none.
        """
        group, names = self.groups(log, previous)
        cell = cells_of(group, len(names), bins, width)
        return tabulate(cell, log.correct, train, names, width, self.shrinkage)


def cells_of(group: Ints | None, groups: int, bins: Ints, width: int) -> Ints:
    """The index of each answer's cell, counting row by row.

    An answer with no group has the last cell of an extra row.
    """
    if group is None:
        return bins
    cell = group.astype(np.int32) * (width + 1) + bins
    return np.where(group < 0, groups * (width + 1) + width, cell)


TABLES = {
    "frt": EvidenceTable("FRT", "The previous answer's time bin: the paper's table."),
    "frt_by_skill": EvidenceTable(
        "FRT by skill",
        "The same for each skill, shrunk toward the FRT table.",
        _skill,
        shrinkage=100,
    ),
    "frt_by_student": EvidenceTable(
        "FRT by student",
        "The same from the student's own earlier answers, shrunk toward the FRT table.",
        shrinkage=20,
        follows_students=True,
    ),
    "frt_by_result": EvidenceTable(
        "FRT by result",
        "The previous answer's time bin, and whether it was right.",
        _previous_result,
    ),
    "assistance": EvidenceTable(
        "Assistance",
        "The previous answer's attempts and hints (our reconstruction of the authors' model).",
        _previous_assistance,
        needs=("hints", "attempts"),
    ),
    "frt_assistance": EvidenceTable(
        "FRT by assistance",
        "The previous answer's time bin, attempts and hints, shrunk toward the margins.",
        _previous_assistance,
        shrinkage=100,
        needs=("response_time", "hints", "attempts"),
    ),
}
