"""The user's own models: our folds as rows of their table, and their predictions as models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import InputError, counted, quoted, require
from frtkt_core.log import Log
from frtkt_core.log.audit import Fate
from frtkt_core.log.origins import Origins
from frtkt_core.models.fitting.registry import ModelSpec, is_ours
from frtkt_core.models.serving.model import ANSWER_COLUMNS
from frtkt_core.models.settings import Settings
from frtkt_core.study.split import Split

REVERSED_Z = 5


def folds(split: Split, settings: Settings) -> list[tuple[Ints, Ints]]:
    """Each fold's training rows and test rows, as positions in the user's table.

    A row that is no answer is among the first fold's test rows, as scikit-learn needs each in one.
    """
    rows, size = _positions(split, settings)
    rest = np.setdiff1d(np.arange(size), rows)
    return [
        (np.sort(rows[fold.train]), np.union1d(rows[fold.test], rest[: 0 if at else None]))
        for at, fold in enumerate(split.folds)
    ]


def models(split: Split, settings: Settings, own: Mapping[str, Any]) -> list[ModelSpec]:
    """A model for each of `own`, and its twin with time if the training rows are predicted too."""
    require(isinstance(own, Mapping), 'Give your own models by name: own={"mine": predictions}.')
    if not own:
        return []
    (rows, size), found = _positions(split, settings), []
    for name, given in own.items():
        free = isinstance(name, str) and name.strip() and "+" not in name and not is_ours(name)
        taken = name in (*ANSWER_COLUMNS, "fold", "answers")
        require(free and not taken, f"{quoted([name])} cannot name a model of yours. Give another.")
        predicted = _numbers(name, given, size, split)[rows]
        unusable = ~((predicted >= 0) & (predicted <= 1))
        for wrong, what in (
            (np.isnan(predicted) & split.is_tested, "is missing"),
            (unusable & ~np.isnan(predicted), "is not from 0 to 1"),
        ):
            require(
                not wrong.any(),
                f"{quoted([name])} {what} for {counted(wrong.sum(), 'answer')}, the first at "
                f"position {rows[wrong].min(initial=size):,}. Give each its chance of being right.",
            )
        _refuse_if_reversed(name, predicted[split.is_tested], split.tested.correct)
        found.append(ModelSpec.of_own(name, predicted))
        found += [] if unusable.any() else [replace(found[-1], table="frt")]
    return found


def _refuse_if_reversed(name: str, predicted: Floats, correct: Ints) -> None:
    """The chance of a wrong answer is easily given by mistake, and no model does as badly."""
    apart = (predicted - predicted.mean()) * (correct - correct.mean())
    require(
        apart.sum() >= -REVERSED_Z * np.sqrt(np.square(apart).sum()),
        f"{quoted([name])} is higher where answers are wrong. Give the chance of being right, such "
        "as predict_proba(...)[:, 1].",
    )


def _numbers(name: str, given: Any, size: int, split: Split) -> Floats:
    """A number for each row of the user's table. A Series with the table's index goes by that."""
    indexes = [each for log in split.given.values() for each in log.origins.indexes.values()]
    if isinstance(given, pd.Series) and len(indexes) == 1 and len(given) == size:
        same_labels = indexes[0].is_unique and indexes[0].isin(given.index).all()
        require(
            not (same_labels and isinstance(given.index, pd.RangeIndex))
            or indexes[0].equals(given.index),
            f"{quoted([name])} is numbered 0, 1, 2, and the table's index is in another order. "
            "Give it the table's index, or give an array in the order of the table's rows.",
        )
        given = given.reindex(indexes[0]) if same_labels else given
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{quoted([name])} is not numbers. Give its predictions.") from error
    if split.has_test_log and numbers.shape == (_rows_of(split.given["test"])[1],):
        numbers = np.append(np.full(size - len(numbers), np.nan), numbers)
    require(
        numbers.shape == (size,),
        f"{quoted([name])} has {' by '.join(f'{n:,}' for n in numbers.shape) or 1} values, and the "
        f"table has {size:,} rows. Give one for each row, such as predict_proba(...)[:, 1].",
    )
    return numbers


def _positions(split: Split, settings: Settings) -> tuple[Ints, int]:
    """Each answer's position in the user's table, and its length. A test log's rows come last."""
    logs, size = [], 0
    for log in split.given.values():
        rows, length = _rows_of(log)
        logs.append(replace(log, origins=Origins(pd.DataFrame({"position": rows + size}))))
        size += length
    again = Split.of(logs[0], logs[1] if logs[1:] else None, settings)
    return again.log.sources["position"].to_numpy(), size


def _rows_of(log: Log) -> tuple[Ints, int]:
    """Each answer's position among the rows that were read, and their number.

    For a log that had no row an answer, its table is `log.answers`.
    """
    read = log.audit.row_numbers
    if (
        log.sources.empty
        or read.columns is not None
        or any(i.counts != "rows" for i in log.audit.inputs)
    ):
        return np.arange(len(log)), len(log)
    in_table = (log.audit.fates != Fate.EMPTY) | bool(log.origins.indexes)
    places = pd.MultiIndex.from_arrays([read.file_of(np.arange(len(read))), read.rows])[in_table]
    sources = [log.sources["source_file"].cat.codes, log.sources["source_row"]]
    return places.get_indexer(pd.MultiIndex.from_arrays(sources)), len(places)
