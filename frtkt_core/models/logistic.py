"""Logistic regression on counts of a student's earlier answers.

It is Best-LR (Gervet, Koedinger, Schneider and Mitchell 2020), with an L2 penalty and C = 1.

logit P(correct) = intercept + problem + skill + the sum of slope * ln(1 + n)

Each n counts the student's earlier right answers, or wrong ones: overall, on the skill (with
slopes for each skill) and on the problem.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from frtkt_core.arrays import Floats, Ints
from frtkt_core.log import Log
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.fitting.history import History, histories
from frtkt_core.models.mean import Mean
from frtkt_core.models.serving.live import OVERALL, Answer, Memory, Turn
from frtkt_core.models.serving.lookup import ItemLookup, Lookup


class Slopes(NamedTuple):
    """The weights of ln(1 + earlier right answers) and of ln(1 + earlier wrong ones)."""

    right: float
    wrong: float


@dataclass(frozen=True)
class Logistic:
    """A fitted Best-LR model.

    `items` has an `intercept` each, and `skills` that and the slopes `right` and `wrong`.
    """

    intercept: float
    overall: Slopes
    on_problem: Slopes
    items: ItemLookup
    skills: Lookup
    kind: Literal["logistic"] = "logistic"

    def __post_init__(self) -> None:
        self.skills.conform(("skill",), ("intercept", *Slopes._fields))
        self.items.problems.conform(("problem",), ("intercept",))
        self.items.unnamed.conform(("skill",), ("intercept",))

    @classmethod
    def fit(cls, fold: Fold) -> "Logistic | Mean":
        from sklearn.linear_model import LogisticRegression  # takes a second to import

        log, results = fold.log, fold.log.correct[fold.train]
        if results.min() == results.max():  # a classifier needs both
            return Mean.fit(fold)
        overall, on_skill, on_problem = map(_counts, histories(log))
        same, ones = np.zeros(len(log), np.int32), np.ones(len(log))
        skills, items = len(log.skills), len(log.problems) + len(log.skills)
        terms: list[tuple[Ints, int, Floats]] = [(log.item, items, ones), (log.skill, skills, ones)]
        terms += [(same, 1, counts) for counts in overall]
        terms += [(log.skill, skills, counts) for counts in on_skill]
        terms += [(same, 1, counts) for counts in on_problem]
        rows = np.arange(len(log))
        blocks = [sparse.csr_array((v, (rows, at)), (len(log), width)) for at, width, v in terms]
        design = sparse.hstack(blocks, "csr")[fold.train]
        used = np.flatnonzero(design.sum(axis=0))
        model = LogisticRegression(C=1, solver="newton-cg", tol=1e-6, max_iter=1000)
        weights = np.zeros(design.shape[1])
        weights[used] = model.fit(design[:, used], results).coef_[0]
        ends = np.cumsum([items, skills, 2, skills, skills])
        item, skill, shared, right, wrong, repeats = np.split(weights, ends)
        seen = fold.seen(log.skill, skills)
        return cls(
            float(model.intercept_[0]),
            Slopes(*shared.tolist()),
            Slopes(*repeats.tolist()),
            ItemLookup.of(log, fold.seen(log.item, items), intercept=item),
            Lookup.of("skill", log.skills, seen, intercept=skill, right=right, wrong=wrong),
        )

    def predict(self, answers: Binned) -> Floats:
        log = answers.log
        skill, *slopes = self.skills.rows(log.skills, (0, 0, 0))[log.skill].T
        logit = self.intercept + skill + self.items.of_answers(log, (0,))[:, 0]
        scopes = zip(histories(log), (self.overall, slopes, self.on_problem), strict=True)
        for history, (per_right, per_wrong) in scopes:
            right, wrong = _counts(history)
            logit += per_right * right + per_wrong * wrong
        return np.asarray(expit(logit))

    def size(self, _log: Log) -> int:
        tables = (self.skills, self.items.problems, self.items.unnamed)
        slopes = [value for each in tables for value in each.values.values()]
        return 1 + sum(map(np.count_nonzero, [*slopes, self.overall, self.on_problem]))

    def expect(self, memory: Memory, turn: Turn) -> float:
        skill, *slopes = self.skills.by_name.get(turn.skill, (0.0, 0.0, 0.0))
        items = self.items.unnamed if turn.problem is None else self.items.problems
        (item,) = items.by_name.get(turn.problem or turn.skill, (0.0,))
        logit = self.intercept + skill + item
        scopes = zip(_scopes(turn), (self.overall, slopes, self.on_problem), strict=True)
        for key, (per_right, per_wrong) in scopes:
            wrong, right = memory.get(key, (0, 0))
            logit += per_right * math.log1p(right) + per_wrong * math.log1p(wrong)
        return float(expit(logit))

    def absorb(self, memory: Memory, turn: Turn, answer: Answer) -> None:
        for key in _scopes(turn):
            memory.setdefault(key, [0, 0])[answer.correct] += 1


def _scopes(turn: Turn) -> tuple[str, str, str]:
    return OVERALL, turn.on_skill, turn.on_problem or f"unnamed on {turn.on_skill}"


def _counts(history: History) -> tuple[Floats, Floats]:
    return np.log1p(history.right), np.log1p(history.wrong)
