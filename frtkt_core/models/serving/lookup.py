"""Fitted numbers, kept under the names of their skills or problems."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from frtkt_core.arrays import Floats, Mask
from frtkt_core.caching import cached
from frtkt_core.errors import counted, require
from frtkt_core.log import Log


@dataclass(frozen=True, repr=False)
class Lookup:
    """A table of fitted numbers, stored by column and looked up by name.

    One column of `names`, or a pair, picks out a row of `values`.
    """

    names: dict[str, tuple[str, ...]]
    values: dict[str, tuple[float, ...]]

    def __post_init__(self) -> None:
        lengths = {len(column) for column in (*self.names.values(), *self.values.values())}
        require(self.names and self.values and len(lengths) == 1, "A value is missing.")

    def __len__(self) -> int:
        return len(next(iter(self.names.values())))

    def __repr__(self) -> str:
        return f"Lookup({', '.join(self.values)}: {counted(len(self), 'row')})"

    @classmethod
    def of(cls, noun: str, names: pd.Index, seen: Mask, **values: np.ndarray) -> Self:
        """A lookup of the rows that training has `seen`, so that a held-out name is not kept."""
        index, array = names[seen], np.column_stack(list(values.values()))[seen].astype(float)
        columns = dict(zip(values, map(tuple, array.T.tolist()), strict=True))
        lookup = cls({noun: tuple(index.tolist())}, columns)
        vars(lookup).update(_index=index, _array=array)  # they take long to make from tuples
        return lookup

    @cached
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({**self.names, **self.values}).set_index(list(self.names))

    @cached
    def by_name(self) -> dict[str | tuple[str, ...], tuple[float, ...]]:
        return dict(zip(self._index, zip(*self.values.values(), strict=True), strict=True))

    def rows(self, names: pd.Index, otherwise: ArrayLike) -> Floats:
        """The values for each of `names` as a row, with `otherwise` for an unknown name."""
        rows = np.vstack([self._array, otherwise], dtype=float)
        at = np.arange(len(names)) if names.equals(self._index) else self._index.get_indexer(names)
        return np.asarray(rows.take(at, axis=0))

    def conform(self, names: tuple[str, ...], values: tuple[str, ...]) -> None:
        """Check a table that a file may have given, and put its columns in this order."""
        for field, columns in (("names", names), ("values", values)):
            given = getattr(self, field)
            require(set(given) == set(columns), f"Its {field} must be {', '.join(columns)}.")
            object.__setattr__(self, field, {name: given[name] for name in columns})
        require(self._index.is_unique, "Its table has a name twice.")

    def require_probabilities(self) -> None:
        require(((self._array >= 0) & (self._array <= 1)).all(), "A parameter must be from 0 to 1.")

    @cached
    def _index(self) -> pd.Index:
        columns = [pd.Index(each, dtype="str") for each in self.names.values()]
        return pd.MultiIndex.from_arrays(columns) if columns[1:] else columns[0]

    @cached
    def _array(self) -> Floats:
        return np.array(list(self.values.values()), float).T


@dataclass(frozen=True)
class ItemLookup:
    """Fitted numbers by problem, with the skill standing in where an answer names no problem."""

    problems: Lookup
    unnamed: Lookup

    @classmethod
    def of(cls, log: Log, seen: Mask, **values: np.ndarray) -> Self:
        """A lookup of the problems and skills that training has seen.

        `seen` and `values` have an entry for each problem, and then for each skill.
        """
        count = len(log.problems)
        of_problems = {name: column[:count] for name, column in values.items()}
        of_skills = {name: column[count:] for name, column in values.items()}
        problems = Lookup.of("problem", log.problems, seen[:count], **of_problems)
        return cls(problems, Lookup.of("skill", log.skills, seen[count:], **of_skills))

    def of_answers(self, log: Log, otherwise: ArrayLike) -> Floats:
        problems = self.problems.rows(log.problems, otherwise)
        return np.vstack([problems, self.unnamed.rows(log.skills, otherwise)])[log.item]
