"""The cells of a wide table to credit: ticks, marks out of a total, or responses against a key."""

import re
from dataclasses import dataclass

import numpy as np

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import Choice, Doubt, Question, quoted
from frtkt_core.logs.cells.numbers import MISSING
from frtkt_core.logs.cells.results import RIGHT, WRONG
from frtkt_core.logs.options import ReadOptions

NO_ANSWER = (9, 99, 999)
_FRACTION = re.compile(r"(\d+(?:\.\d+)?) ?(?:/ ?([1-9]\d*)|%)")


def tidied(cell: str) -> str:
    return cell.strip().lower().replace("\ufe0f", "")


def is_blank(cell: str) -> bool:
    return tidied(cell) in (*MISSING, "–", "—")


def number(cell: str) -> float:
    text = tidied(cell).replace(",", ".")
    return float(text) if re.fullmatch(r"-?(\d{1,9}(\.\d*)?|\.\d+)", text) else np.nan


def share(cell: str) -> float:
    """The credit of a cell that needs no total: a tick, a word, 3/5 or 60%."""
    text = tidied(cell).replace(",", ".")
    if text in RIGHT or text in WRONG:
        return float(text in RIGHT)
    found = _FRACTION.fullmatch(text)
    return float(found[1]) / float(found[2] or 100) if found else np.nan


@dataclass(frozen=True)
class Marks:
    """The students' filled cells. Each has its index in `texts`, and the index of its question."""

    file: str
    texts: list[str]
    codes: Ints
    question: Ints

    def against(self, key: list[str]) -> Floats:
        known = {text: code for code, text in enumerate(dict.fromkeys(map(tidied, self.texts)))}
        given = np.array([known[tidied(text)] for text in self.texts])[self.codes]
        wanted = np.array([known.get(tidied(text), -1) for text in key])[self.question]
        keyed = np.array([not is_blank(text) for text in key])[self.question]
        absent = np.array([tidied(text) in ("absent", "abs") for text in self.texts])[self.codes]
        return np.where(keyed & ~absent, given == wanted, np.nan)

    def credit(self, totals: Floats, options: ReadOptions) -> Floats | None:
        """NaN for a cell that cannot be a mark. None if a value was named that means correct."""
        if np.isnan(totals).all() and (
            options.of_file(self.file).correct_value or options.correct_value
        ):
            return None
        marks = np.array([number(text) for text in self.texts])[self.codes]
        shares = np.array([share(text) for text in self.texts])[self.codes]
        unstated = np.isnan(totals)[self.question]
        # A negative mark is a penalty if there is a total, and otherwise a code.
        marks[marks < 0] = np.where(unstated[marks < 0], np.nan, 0)
        above = unstated & (marks > 1)
        if np.isin(marks[above], NO_ANSWER).all() or above.sum() < 0.01 * len(marks):
            totals = np.where(np.isnan(totals), 1, totals)
        else:
            highest = np.ones(len(totals))
            np.fmax.at(highest, self.question, marks)
            if "highest-marks" not in options.accept:
                raise Question(
                    self._which_total(
                        marks[unstated],
                        whole=bool(np.isnan(totals).all()),
                        alike=not np.ptp(highest),
                    )
                )
            totals = np.where(np.isnan(totals), highest, totals)
        with np.errstate(invalid="ignore", divide="ignore"):
            credit = np.where(np.isnan(marks), shares, marks / totals[self.question])
        return np.where(credit <= 1 + 1e-9, np.minimum(credit, 1), np.nan)

    def _which_total(self, marks: Floats, whole: bool, alike: bool) -> Doubt:
        seen = [f"{mark:g}" for mark in np.unique(marks[~np.isnan(marks)])[::-1]]
        choices: dict[str, Choice] = {
            "Each question's highest mark": {"accept": ("highest-marks",)}
        }
        if whole:
            own = {"files": {self.file: {"correct_value": seen[0]}}}
            choices[f"{seen[0]} for every question"] = own
        return Doubt(
            "totals",
            f"{self.file}: the marks are {quoted(seen)}, with no total. What is full marks? To "
            "give each question its own, add a row named Out of below the header.",
            choices,
            list(choices)[-1 if alike else 0],
        )
