"""Which answers are held out when models are tested on later ones, and not on other students."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Mask
from frtkt_core.errors import counted, require
from frtkt_core.log import Log


def latest_answers(log: Log, share: float, notes: list[str]) -> Mask:
    """Which answers to hold out, so that about the earliest `share` is left to train on.

    The cut is by date if the log has several, or else within each student's answers. Answers of one
    moment stay on one side.
    """
    moments, counts = np.unique([] if log.moments is None else log.moments, return_counts=True)
    dated = ~np.isnan(moments)
    if dated.sum() > 1:
        earlier = np.cumsum(counts[dated]) / counts[dated].sum()
        cut = moments[np.abs(earlier[:-1] - share).argmin() + 1]
        later = pd.Series(log.moments >= cut).groupby(log.student).cummax().to_numpy()
        when = str(pd.Timestamp(cut, unit="ms").floor("s")).removesuffix(" 00:00:00")
        which = f"the {1 - later.mean():.0%} of answers that came before {when}"
    else:
        place = np.arange(len(log)) - log.student_starts[log.student]
        later = place >= np.round(share * np.diff(log.student_starts))[log.student]
        which = f"the first {1 - later.mean():.0%} of each student's answers"
    require(
        not later.all() and len(np.unique(log.student[later])) >= min(2, len(log.students)),
        f"A share of {share:g} leaves too few answers on one side. Give one nearer to a half.",
    )
    notes.append(f"Models were fitted to {which}, and tested on the rest.")
    return np.asarray(later)


def joined(log: Log, test: Log, notes: list[str]) -> tuple[Log, Mask]:
    """The training and test logs as one log, and which of its answers are the test log's.

    Students who are in both are followed from one into the other, if the dates show that their
    test answers all come later. Otherwise they are left out of training.
    """
    shared = np.asarray(log.students.isin(test.students))
    students = counted(shared.sum(), "student")
    if shared.any() and _goes_on(log, test):
        notes.append(f"In both logs, and followed from their earlier answers: {students}.")
    elif shared.any():
        require(
            not shared.all(),
            "Every student of the training log is in the test log too, and no dates show that it "
            "comes later, so nobody is left to train on. Give a test log of other students or of "
            "later days, or read both as one log and test forward in time.",
        )
        notes.append(f"In both logs, and so left out of training: {students}.")
        log = log.where(~shared[log.student])
    both = log.followed_by(test)
    trained = pd.Series(np.diff(log.student_starts), log.students)
    trained = trained.reindex(both.students, fill_value=0)
    first_tested = both.student_starts[:-1] + trained.to_numpy()
    return both, np.arange(len(both)) >= first_tested[both.student]


def _goes_on(log: Log, test: Log) -> bool:
    """Whether each student who is in both logs gave their test answers later."""
    if log.moments is None or test.moments is None:
        return False
    before, after = (
        pd.Series(each.moments).groupby(each.student).agg(["min", "max"]).set_axis(each.students)
        for each in (log, test)
    )
    before, after = before.align(after, "inner", axis=0)
    # A day's answers may lie on both sides, but logs of one moment may be copies.
    moved_on = (after["min"] > before["min"]) & (after["max"] > before["max"])
    return bool((moved_on & (after["min"] >= before["max"])).all())
