"""What ties a log's answers back to the user's own tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from frtkt_core.arrays import Ints

_CLASH = " (kept)"


class JoinedColumn(NamedTuple):
    """A side table's column. `values` looks up the ids in the column `by` of `Origins.keys`."""

    by: str
    values: Callable[[pd.Series], pd.Series]


@dataclass(frozen=True, eq=False)
class Origins:
    """Where each of a log's answers came from, and the user's other columns for it.

    Attributes:
        table: A row an answer: `source_file`, `source_row`, and the columns that were kept. It is
            empty for a log that came from no table.
        indexes: The index of each DataFrame that was read, by its name.
        keys: A row an answer, with the ids by which side tables are looked up.
        joined: The side tables' columns that have no role. They are looked up only when they are
            asked for, so a wide side table costs one column of `keys`.
    """

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    indexes: Mapping[str, pd.Index] = field(default_factory=dict)
    keys: pd.DataFrame = field(default_factory=pd.DataFrame)
    joined: Mapping[str, JoinedColumn] = field(default_factory=dict)

    def take(self, rows: Ints) -> Self:
        if self.table.empty:
            return self
        table = self.table.take(rows).reset_index(drop=True)
        keys = self.keys if self.keys.empty else self.keys.take(rows).reset_index(drop=True)
        return replace(self, table=table, keys=keys)

    def followed_by(self, answers: int, test: "Origins") -> "Origins":
        """The origins of this log's `answers` rows, followed by those of a test log.

        Only the test log's columns are kept, as only its rows are ever exported.
        """
        if test.table.empty:
            return test
        blank = pd.DataFrame({"source_row": np.zeros(answers, np.int32)})

        def both(own: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
            if theirs.empty:
                return theirs
            return concatenate([blank if own.empty else own, theirs])[theirs.columns]

        return replace(test, table=both(self.table, test.table), keys=both(self.keys, test.keys))

    def joined_values(self, column: str) -> pd.Categorical:
        """Each answer's value in a side table's column."""
        by, values = self.joined[column]
        keys = self.keys[by].array
        found = pd.Categorical(values(pd.Series(keys.categories)).replace("", None))
        return found.take(keys.codes, allow_fill=True)

    def columns_in(self, rows: pd.DataFrame) -> list[str]:
        """Which of a table's columns `attached_to` added."""
        if "source_file" not in rows:
            return []
        names = (name for name in self.table if name in rows)
        return [name + _CLASH if name + _CLASH in rows else name for name in names]

    def attached_to(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, one an answer, with the columns of `table` added.

        If they were all read from DataFrames, they also get back their original index.
        """
        if self.table.empty:
            return rows
        own = self.table.rename(columns=lambda name: name + _CLASH if name in rows else name)
        rows = pd.concat([rows, own], axis=1)
        files, at = self.table["source_file"], self.table["source_row"].to_numpy() - 1
        names = files.unique().tolist()
        if not set(names) <= set(self.indexes):
            return rows
        indexes = [self.indexes[name] for name in names]
        starts = dict(zip(names, np.cumsum([0, *map(len, indexes)]).tolist(), strict=False))
        start = np.array([starts.get(name, 0) for name in files.cat.categories])[files.cat.codes]
        return rows.set_axis(indexes[0].append(indexes[1:]).take(start + at))


def concatenate(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack tables, keeping categoricals that `pd.concat` would turn into objects."""
    if len(frames) == 1:
        return frames[0]
    named = dict.fromkeys(name for frame in frames for name in frame.select_dtypes("category"))
    others = [frame.drop(columns=list(named), errors="ignore") for frame in frames]
    rest = pd.concat(others, ignore_index=True)
    for name in named:
        rest[name] = union_categoricals([frame.get(name, no_names(len(frame))) for frame in frames])
    return rest


def no_names(rows: int) -> pd.Categorical:
    """A categorical of this many rows, all of them missing."""
    return pd.Categorical.from_codes(np.full(rows, -1, np.int8), pd.Index([], dtype="str"))
