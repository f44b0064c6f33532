"""A mark book's children and marks, in the form in which two books are compared."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints
from frtkt_core.caching import cached
from frtkt_core.log.names import loosely, without_suffixes
from frtkt_core.quizzes.likeness import words_in

HASHES = 2**18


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
        return same_sheet and self.base_name == other.base_name

    @cached
    def base_name(self) -> str:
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


class SheetIndex:
    """Finds which sheets a new one could be a copy of, in one pass over all of their marks.

    Marks are compared by a short hash, so a share may be overstated, but is never understated.
    """

    def __init__(self) -> None:
        self._sheets: list[MarkSheet] = []
        self._by_content = defaultdict[str, list[MarkSheet]](list)
        self._by_name = defaultdict[str, list[MarkSheet]](list)
        self._sizes, self._hashes = array("q"), array("q")  # these grow in place

    def add(self, sheet: MarkSheet, least: float) -> set[MarkSheet]:
        """Add a sheet. Gives all with its name, its bytes, or `least` of the smaller's marks."""
        # Every sheet has the hash 0 as well, so that none is empty.
        hashes, has = np.append((sheet.cells % HASHES).astype(np.int64), 0), np.zeros(HASHES, bool)
        has[hashes] = True
        self._sheets.append(sheet)
        self._sizes.append(len(hashes))
        self._hashes.frombytes(hashes.tobytes())
        sizes = np.array(self._sizes)
        both = np.add.reduceat(has[self._hashes], sizes.cumsum() - sizes, dtype=np.int32)
        by_marks = np.flatnonzero(both >= least * sizes.clip(max=len(hashes)))
        same_bytes, same_file = self._by_content[sheet.content], self._by_name[sheet.base_name]
        same_bytes.append(sheet)
        same_file.append(sheet)
        named = filter(sheet.has_the_name_of, same_file)
        return {*same_bytes, *named, *(self._sheets[at] for at in by_marks)}


def _numbered(texts: Sequence[str]) -> list[str]:
    """Each text in its loose form, with a number that tells apart those that recur, as Q1 may."""
    seen, found = Counter[str](), []
    for text in map(loosely, texts):
        seen[text] += 1
        found.append(f"{text} {seen[text]}")
    return found


def _hashed(texts: Sequence[str]) -> np.ndarray:
    return np.asarray(pd.util.hash_array(np.array(texts, object), categorize=False))
