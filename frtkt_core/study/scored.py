"""A model's held-out predictions, and their errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.caching import cached
from frtkt_core.log import Log
from frtkt_core.stats import metrics
from frtkt_core.stats.shares import shares_by

BANDS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """One model's held-out predictions, and their errors.

    Attributes:
        log: The answers that were predicted.
        predicted: P(correct) for each of them.
        parameters: How many parameters the model has, on average over the folds.
        folds: The positions of each fold's answers. It may be empty if they are all of one.
    """

    log: Log
    predicted: Floats
    parameters: int
    folds: tuple[Ints, ...] = ()

    def __repr__(self) -> str:
        return f"Scored(RMSE {self.rmse:.4f}, AUC {self.auc:.3f})"

    @cached
    def column(self) -> pd.Series:
        """`predicted` for a table. While this is kept, pandas copies it only if it is edited."""
        return pd.Series(self.predicted, copy=False)

    @cached
    def student_errors(self) -> Floats:
        """Each student's sum of squared errors."""
        residual = self.predicted - self.log.correct
        return np.add.reduceat(np.square(residual, out=residual), self.log.student_starts[:-1])

    @property
    def student_rmse(self) -> Floats:
        """Each student's RMSE, in the order of `log.students`."""
        return np.sqrt(self.student_errors / np.diff(self.log.student_starts))

    @property
    def rmse(self) -> float:
        """The RMSE over all answers."""
        return float(np.sqrt(self.student_errors.sum() / len(self.log)))

    @cached
    def auc(self) -> float:
        """The mean of the folds' AUCs, weighted by their answers.

        Pooling the folds would count the differences between their levels against the model.
        """
        sizes = np.array([len(rows) for rows in self.folds]) * ~np.isnan(self.fold_aucs)
        if len(self.folds) < 2 or not sizes.any():
            return self.auc_pooled
        return float(np.average(np.nan_to_num(self.fold_aucs), weights=sizes))

    @cached
    def fold_aucs(self) -> list[float]:
        """Each fold's AUC."""
        return [metrics.auc(self.predicted[rows], self.log.correct[rows]) for rows in self.folds]

    @cached
    def auc_pooled(self) -> float:
        """The AUC over all answers at once."""
        return metrics.auc(self.predicted, self.log.correct)

    @cached
    def log_loss(self) -> float:
        """The mean log loss of an answer."""
        return metrics.log_loss(self.predicted, self.log.correct)

    def skill_rmse(self) -> Floats:
        """Each skill's RMSE, in the order of `log.skills`."""
        errors = np.bincount(self.log.skill, np.square(self.predicted - self.log.correct))
        return np.sqrt(errors / np.bincount(self.log.skill))

    @cached
    def calibration(self) -> pd.DataFrame:
        """The share right in each of 20 equal ranges of prediction that has enough answers.

        A row has its `answers` and `students`, the share `observed` with a 95% interval from `low`
        to `high`, and the mean `predicted`.
        """
        band = np.minimum((self.predicted * BANDS).astype(np.int8), BANDS - 1)
        table = shares_by(band, self.log.correct, self.log.student, predicted=self.predicted)
        return table[table["answers"] >= min(20, len(band) // 100)]
