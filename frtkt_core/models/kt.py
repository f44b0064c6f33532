"""Bayesian Knowledge Tracing. With mastery m before an answer:

P(correct) = m (1 - slip) + (1 - m) guess
q          = P(known | the answer), by Bayes' rule
next m     = q (1 - forget) + (1 - q) learn
"""

from dataclasses import dataclass
from typing import Literal, Self

from frtkt_core.arrays import Floats
from frtkt_core.bkt import BktFit, Parameters, Trace, trace_log
from frtkt_core.bkt.settings import PARAMETERS
from frtkt_core.bkt.tracing import predict_log
from frtkt_core.logs import Log
from frtkt_core.models.binned import Binned
from frtkt_core.models.lookup import Lookup


@dataclass(frozen=True)
class Kt:
    """An unseen skill gets `pooled`. Each skill had `free` parameters to fit."""

    skills: Lookup
    pooled: Parameters
    free: int
    kind: Literal["kt"] = "kt"

    @classmethod
    def of(cls, fit: BktFit) -> Self:
        columns = dict(zip(PARAMETERS, fit.parameters.T, strict=True))
        skills = Lookup.of("skill", fit.forest.log.skills, fit.seen, **columns)
        return cls(skills, fit.pooled, len(fit.names))

    def skill(self, name: str) -> Parameters:
        return Parameters(*self.skills.by_name.get(name, self.pooled.row()))

    def parameters(self, log: Log) -> Floats:
        """A row for each of the log's skills."""
        return self.skills.rows(log.skills, self.pooled.row())

    def trace(self, log: Log) -> Trace:
        return trace_log(log, self.parameters(log))

    def predict(self, answers: Binned) -> Floats:
        return predict_log(answers.log, self.parameters(answers.log))

    def size(self, log: Log) -> int:
        return self.free * len(log.skills)
