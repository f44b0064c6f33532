"""The questions that a child left blank in a quiz that they sat, which earn no marks.

To the models of knowledge a blank is no answer. To a teacher it is a mark that was not earned.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from frtkt_core.arrays import Mask
from frtkt_core.log import Log
from frtkt_core.quizzes.papers import papers

MOSTLY_EMPTY = 0.5
"""If more of its cells are empty, as in an item bank, the children had different questions."""
_OF_THE_QUESTION = ["skill", "problem", "max_points"]


def with_blanks(log: Log) -> tuple[Log, Mask]:
    """The log with a wrong answer for each blank that counts, and which answers those are."""
    child, question = _blanks(log)
    if not len(child):
        return log, np.zeros(len(log), bool)
    # A blank is a copy of the child's last answer in the sitting, but for its question.
    order = np.argsort(np.append(np.arange(len(log)), child), kind="stable")
    blank = order >= len(log)
    rows, questions = (np.append(np.arange(len(log)), own)[order] for own in (child, question))
    answers = log.answers.take(rows).reset_index(drop=True)
    for name in answers.columns.intersection(_OF_THE_QUESTION):
        answers[name] = log.answers[name].array[questions]
    for name in answers.columns.intersection(["correct", "points", "response_time", "response"]):
        answers[name] = answers[name].mask(blank, 0 if name in ("correct", "points") else np.nan)
    return replace(log, answers=answers, origins=log.origins.take(rows)), blank


def _blanks(log: Log) -> tuple[np.ndarray, np.ndarray]:
    """For each blank, an answer by its child in its sitting, and another's to its question."""
    counting = [quiz.file for quiz in log.audit.quizzes if quiz.blanks_count]
    if not counting:
        return np.empty(0, int), np.empty(0, int)
    cells = log.answers[["student", "sitting"]].assign(
        source_file=log.sources["source_file"],
        question=log.sources["source_column"].array.codes,
        paper=papers(log),
        at=np.arange(len(log)),
    )
    children = cells.drop_duplicates(["paper", "student"], keep="last")
    questions = cells.drop_duplicates(["paper", "question"], keep="last")
    whole = children["paper"].value_counts() * questions["paper"].value_counts()
    empty = 1 - cells["paper"].value_counts() / whole
    gappy = empty.index[(empty > 0) & (empty <= MOSTLY_EMPTY)]
    children = children[children["paper"].isin(gappy) & children["source_file"].isin(counting)]
    # A word such as "absent" among a child's cells may cover the empty ones too.
    children = _not_in(children, log.audit.unmarked)
    every = children[["paper", "student", "at"]].merge(
        questions[["paper", "question", "at"]], on="paper"
    )
    blanks = _not_in(every, cells.loc[cells["paper"].isin(gappy), ["paper", "student", "question"]])
    return blanks["at_x"].to_numpy(), blanks["at_y"].to_numpy()


def _not_in(rows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The rows that match none of the `others`, in all of their columns."""
    own = pd.MultiIndex.from_frame(rows[others.columns])
    return rows[~own.isin(pd.MultiIndex.from_frame(others))]
