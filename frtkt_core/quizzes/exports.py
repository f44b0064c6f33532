"""Noticing that a file with a row an answer is another one again, corrected or grown."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import scipy  # it loads scipy.sparse only on first use

from frtkt_core.errors import Choice, Doubt
from frtkt_core.log import Log
from frtkt_core.quizzes.listing import FEWEST_BY_LUCK

FEW = 0.1
"""A copy differs in at most this share of the answers that would differ by luck."""
ENOUGH_ANSWERS = 100_000
_ALIKE = ["student", "skill", "problem", "correct", "response_time", "timestamp"]


def exported_again(log: Log, settled: Collection[str]) -> Iterator[Doubt]:
    """Ask about each file that has nearly all of another's answers, which would count twice.

    Two answers are alike if they also have one place among their student's in the file. Nothing is
    asked of a pair of `settled` files. A large log is judged by a sample of its students.
    """
    file = log.sources["source_file"].array
    if not ((np.diff(file.codes) != 0) & (np.diff(log.student) == 0)).any():
        return  # no student is in two files
    sample = log.student % (1 + len(log) // ENOUGH_ANSWERS) == 0
    answers, of = (
        log.answers.loc[sample, log.answers.columns.intersection(_ALIKE)],
        file.codes[sample],
    )
    answers["place"] = answers.groupby([of, "student"]).cumcount()
    key, _ = pd.factorize(pd.util.hash_pandas_object(answers, index=False))
    has = scipy.sparse.csr_array((np.ones(len(key)), (of, key)))
    pairs = scipy.sparse.triu(has @ has.T, 1)
    sizes, right = np.bincount(of), log.correct.mean()
    # Without times to tell them apart, two sittings of an easy quiz are alike by luck.
    differ = 1 if log.has("response_time") else 2 * right * (1 - right)
    share = pairs.data / np.minimum(sizes[pairs.row], sizes[pairs.col])
    beyond_luck = (1 - share <= FEW * differ) & (differ * pairs.data >= FEWEST_BY_LUCK)
    for at in np.flatnonzero(beyond_luck):
        # Of two of one size, the later is the correction.
        old, new = file.categories[sorted((pairs.row[at], pairs.col[at]), key=sizes.__getitem__)]
        if not {old, new} <= set(settled):
            text = f"{new} has {int(100 * share[at])}% of the answers of {old}, which would count "
            text += "twice. Does it take that file's place, or are they new answers?"
            instead = f"It takes the place of {old}"
            choices: dict[str, Choice] = {instead: {"leave_out": (old,), "corrects": {new: old}}}
            choices["New answers"] = {"new": (old, new)}
            yield Doubt(f"copy of {old}", text, choices, instead)
