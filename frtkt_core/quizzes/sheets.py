"""A mark book's children and marks, in the form in which two books are compared."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints
from frtkt_core.caching import cached
from frtkt_core.log.names import loosely, without_suffixes
from frtkt_core.quizzes.likeness import words_in


@dataclass(frozen=True, eq=False)
class MarkSheet:
    """One file or sheet of marks.

    Attributes:
        file: The table's name, with a `sheet` if it is from a workbook.
        content: What identifies its bytes.
        names: Each row's child, or the empty text.
        codes: For each row and question, the place of its mark in `marks`. No mark is empty text.
        dates: The dates in it, as typed.
        has_classes: Whether it has a column of classes.
        settled: Whether a saved plan has read it, so that nothing is left to ask.
    """

    file: str
    sheet: str | None
    content: str
    names: Sequence[str]
    questions: Sequence[str]
    codes: Ints
    marks: Sequence[str]
    dates: frozenset[str]
    has_classes: bool
    settled: bool

    @property
    def parts(self) -> list[str]:
        """Its folder, file and sheet, as far as its name has them."""
        return [without_suffixes(part) for part in self.file.split("/")]

    @property
    def workbook(self) -> str:
        """Its file, without any sheet."""
        return self.file.removesuffix(f"/{self.sheet}")

    @cached
    def children(self) -> set[tuple[str, ...]]:
        """The words of each name. An id is no name."""
        names = (words_in(name) for name in self.names)
        return {words for words in names if any(len(word) > 1 and word.isalpha() for word in words)}

    def has_the_name_of(self, other: "MarkSheet") -> bool:
        same_sheet = self.sheet == other.sheet or None in (self.sheet, other.sheet)
        return same_sheet and self._base_name == other._base_name

    @cached
    def _base_name(self) -> str:
        """Its file's name, without the folder or the number that a second download gains."""
        file = self.workbook.rpartition("/")[2]
        return loosely(re.sub(r" ?\(\d+\)", "", without_suffixes(file)))

    @cached
    def cells(self) -> np.ndarray:
        """A hash of the child, the question and the mark, for each cell that has a mark."""
        children = _hashed(_numbered(self.names))
        questions = _hashed(_numbered(self.questions))
        hashes = 3 * children[:, None] + 5 * questions + _hashed(self.marks)[self.codes]
        return np.sort(hashes[np.array([*map(bool, self.marks)])[self.codes]])

    @cached
    def luck(self) -> float:
        """The chance that two of its marks, taken at random, are the same."""
        marks, same = np.unique(self.marks, return_inverse=True)
        counts = np.bincount(same[self.codes].ravel(), minlength=len(marks))[marks != ""]
        return float(((counts / max(counts.sum(), 1)) ** 2).sum())

    def share_in(self, other: "MarkSheet") -> float:
        """The share of its marks that the other has, for the same child and question."""
        both = np.intersect1d(self.cells, other.cells, assume_unique=True)
        return len(both) / max(len(self.cells), 1)

    def shares_with(self, others: Sequence["MarkSheet"]) -> list[float]:
        """For each other, the share of the smaller one's marks that both have."""
        sizes = np.array([len(own.cells) for own in others], int)
        cells = np.concatenate([self.cells[:0], *(own.cells for own in others)])
        so_far = np.append(0, pd.Index(cells).isin(self.cells).cumsum())
        both = np.diff(so_far[np.append(0, sizes.cumsum())])
        return list(both / sizes.clip(max=len(self.cells)).clip(1))


def _numbered(texts: Sequence[str]) -> list[str]:
    """Each text in its loose form, with a number that tells apart those that recur, as Q1 may."""
    seen, found = Counter[str](), []
    for text in map(loosely, texts):
        seen[text] += 1
        found.append(f"{text} {seen[text]}")
    return found


def _hashed(texts: Sequence[str]) -> np.ndarray:
    return np.asarray(pd.util.hash_array(np.array(texts, object), categorize=False))
