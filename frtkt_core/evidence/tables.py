"""The evidence tables. To add one, add an entry to `TABLES`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.evidence.cells import Cells, follow_students, tabulate
from frtkt_core.logs import Log

Groups = tuple[Ints | None, list[str]]
"""Each answer's group (None if there is only one; -1 if it has none), and the groups' names."""


def _everyone(_log: Log, _previous: Ints) -> Groups:
    return None, ["All answers"]


def _skill(log: Log, _previous: Ints) -> Groups:
    return log.skill, log.skills.tolist()


def _previous_result(log: Log, previous: Ints) -> Groups:
    return np.where(previous < 0, -1, log.correct[previous]), [
        "After a wrong answer",
        "After a right answer",
    ]


def _previous_assistance(log: Log, previous: Ints) -> Groups:
    level = 3 * (log.values("attempts").clip(1, 3) // 1 - 1) + log.values("hints").clip(0, 2) // 1
    names = [
        f"{attempts}, {hints}"
        for attempts in ("1 attempt", "2 attempts", "3+ attempts")
        for hints in ("no hint", "1 hint", "2+ hints")
    ]
    return np.where(previous < 0, -1, np.nan_to_num(level, nan=-1).astype(np.int8)[previous]), names


@dataclass(frozen=True)
class EvidenceTable:
    """`needs` names the log's columns that it cannot do without."""

    label: str
    about: str
    groups: Callable[[Log, Ints], Groups] = _everyone
    shrinkage: float = 0.0
    needs: tuple[str, ...] = ("response_time",)
    follows_students: bool = False

    @property
    def uses_time(self) -> bool:
        return "response_time" in self.needs

    @property
    def has_own_control(self) -> bool:
        """Whether anything is left when the time bins are merged."""
        return self.uses_time and (self.groups is not _everyone or self.follows_students)

    def fit(
        self, log: Log, train: Mask, previous: Ints, bins: Ints, width: int
    ) -> tuple[Cells, Floats]:
        """The table from the training answers, and its prediction for every answer.

        `bins` holds the bin of each answer's previous answer, or `width` where there is none.
        """
        group, names = self.groups(log, previous)
        cell = bins
        if group is not None:
            # Answers with no group go in a last, uncounted row, whose value is the mean.
            cell = np.where(
                group < 0,
                len(names) * (width + 1) + width,
                group.astype(np.int32) * (width + 1) + bins,
            )
        cells = tabulate(cell, log.correct, train, (len(names) + 1, width), self.shrinkage)
        if self.follows_students:
            predicted = follow_students(log, bins, cells.values[0], self.shrinkage)
        else:
            predicted = cells.values.ravel().take(cell)
        return Cells(cells.values[:-1], cells.answers[:-1], cells.right[:-1]), predicted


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
