"""KT with the student's own earlier results: the fair control for anything that tracks ability.

KT knows nothing of a student beyond one skill, so whatever tells strong students from weak ones
improves it. Time does, and so do their results on other skills:

    P(correct) = intercept + a KT + b (the previous result) + c (the record), clipped to [0, 1]
    record     = sum of (result - KT) over the student's earlier answers / (their number + 10)

With no previous answer, KT's prediction stands in for its result.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from frtkt_core.arrays import Floats, Ints, Mask, kernel, read_only
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.kt import Kt
from frtkt_core.models.serving.live import OVERALL, Answer, Memory, Turn
from frtkt_core.stats.regression import solve

PSEUDO_ANSWERS = 10
"""Added to the number of a student's answers, to keep a short record near 0."""


@dataclass(frozen=True)
class KtHistory:
    """A fitted regression on KT, the previous result and the student's record.

    `weights` are the intercept, and those of KT, the previous result and the record.
    """

    kt: Kt
    weights: tuple[float, float, float, float]
    kind: Literal["kt_history"] = "kt_history"

    @classmethod
    def fit(cls, kt: Kt, traced: Floats, answers: Binned, train: Mask) -> Self:
        """Fit the weights to the training answers. `traced` is KT's prediction for each answer."""
        intercept, a, b, c = solve(_products(*_inputs(traced, answers), train))[0].tolist()
        return cls(kt, (intercept, a, b, c))

    def predict(self, answers: Binned) -> Floats:
        return self.given(self.kt.predict(answers), answers)

    def given(self, traced: Floats, answers: Binned) -> Floats:
        """P(correct) for each answer, from predictions that KT has already made."""
        return _predict(*_inputs(traced, answers), np.array(self.weights))

    def size(self, log: Log) -> int:
        return self.kt.size(log) + len(self.weights)

    def expect(self, memory: Memory, turn: Turn) -> float:
        traced, (total, earlier) = self.kt.expect(memory, turn), memory.get(OVERALL, (0.0, 0.0))
        before = turn.previous.correct if turn.previous else traced
        intercept, a, b, c = self.weights
        record = total / (earlier + PSEUDO_ANSWERS)
        return min(max(intercept + a * traced + b * before + c * record, 0.0), 1.0)

    def absorb(self, memory: Memory, turn: Turn, answer: Answer) -> None:
        total, earlier = memory.get(OVERALL, (0.0, 0.0))
        memory[OVERALL] = [total + answer.correct - self.kt.expect(memory, turn), earlier + 1]
        self.kt.absorb(memory, turn, answer)


def records(traced: Floats, correct: Ints, student: Ints) -> Floats:
    """Each answer's record, from that student's earlier answers alone."""
    return _records(traced, correct, student, np.empty(len(traced)))


@kernel
def _records(traced: Floats, correct: Ints, student: Ints, record: Floats) -> Floats:
    total, earlier = 0.0, 0
    for i in range(len(traced)):
        if i and student[i] != student[i - 1]:
            total, earlier = 0.0, 0
        record[i] = total / (earlier + PSEUDO_ANSWERS)
        total, earlier = total + correct[i] - traced[i], earlier + 1
    return record


def _inputs(traced: Floats, answers: Binned) -> tuple[Floats, Floats, Ints, Ints]:
    traced, log = read_only(traced, np.float64), answers.log
    return traced, records(traced, log.correct, log.student), answers.previous, log.correct


@kernel
def _products(traced: Floats, record: Floats, previous: Ints, correct: Ints, train: Mask) -> Floats:
    """The sums of products of (1, KT, previous result, record, result), as `solve` takes them."""
    sums = np.zeros((5, 5))
    for i in range(len(train)):
        if train[i]:
            before = float(correct[previous[i]]) if previous[i] >= 0 else traced[i]
            row = (1.0, traced[i], before, record[i], float(correct[i]))
            for a in range(5):
                for b in range(5):
                    sums[a, b] += row[a] * row[b]
    return sums


@kernel
def _predict(
    traced: Floats, record: Floats, previous: Ints, correct: Ints, weights: Floats
) -> Floats:
    """Write the predictions over `record`, which spares a large log another array."""
    intercept, a, b, c = weights
    for i in range(len(traced)):
        before = float(correct[np.uint32(previous[i])]) if previous[i] >= 0 else traced[i]
        record[i] = min(max(intercept + a * traced[i] + b * before + c * record[i], 0.0), 1.0)
    return record
