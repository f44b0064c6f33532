"""Following mastery from answer to answer.

P(correct) = m (1 - slip) + (1 - m) guess
q          = P(known | the answer), by Bayes' rule
next m     = q (1 - forget) + (1 - q) learn
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frtkt_core.arrays import Floats, Ints, read_only
from frtkt_core.bkt import kernels
from frtkt_core.bkt.settings import Parameters
from frtkt_core.logs import Log


class Trace(NamedTuple):
    """For each answer: P(correct) and mastery before it was seen, and mastery after."""

    predicted: Floats
    mastery_before: Floats
    mastery_after: Floats


def trace_log(log: Log, parameters: Floats) -> Trace:
    """`parameters` has a row for each of the log's skills."""
    return Trace(*_run(log.student, log.skill, log.correct, parameters, outputs=3))


def predict_log(log: Log, parameters: Floats) -> Floats:
    """`trace_log(...).predicted`, in a third of the memory."""
    return np.asarray(_run(log.student, log.skill, log.correct, parameters, outputs=1)[0])


def trace_answers(parameters: Parameters, answers: Sequence[int]) -> Trace:
    """One student on one skill."""
    same = read_only(np.zeros(len(answers)), np.int32)
    return Trace(
        *_run(same, same, read_only(answers, np.int8), np.array([parameters.row()]), outputs=3)
    )


def _run(student: Ints, skill: Ints, correct: Ints, parameters: Floats, outputs: int) -> Floats:
    lowest = [kernels.EDGE] * 4 + [0]
    out = np.empty((outputs, len(student)))
    kernels.trace(
        student,
        skill,
        correct,
        np.ascontiguousarray(parameters.clip(lowest, 1 - kernels.EDGE)),
        out,
    )
    return out
