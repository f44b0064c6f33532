"""Bayesian Knowledge Tracing. With mastery m before an answer:

    P(correct) = m (1 - slip) + (1 - m) guess
    q          = P(known | the answer), by Bayes' rule
    next m     = q (1 - forget) + (1 - q) learn

Where a parameter differs by a column, it is that answer's. The prior is the first answer's.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints
from frtkt_core.bkt import BktFit, Parameters, Trace, kernels, trace_log
from frtkt_core.bkt.by_column import TOGETHER, Variation, pairs_of
from frtkt_core.bkt.settings import PARAMETERS
from frtkt_core.bkt.tracing import off_the_edges, predict_log
from frtkt_core.caching import cached
from frtkt_core.log import Log
from frtkt_core.log.attributes import OWN_COLUMNS
from frtkt_core.log.name_matching import KnownNames
from frtkt_core.models.fitting.binned import Binned
from frtkt_core.models.serving.live import Answer, Memory, Turn
from frtkt_core.models.serving.lookup import Lookup


@dataclass(frozen=True)
class ByColumn:
    """Parameters for each skill and value of a column. An unseen value gets its skill's."""

    column: str
    values: Lookup

    def __post_init__(self) -> None:
        names = next((each for each in TOGETHER if each[0] in self.values.values), TOGETHER[-1])
        self.values.conform(("skill", "value"), names)
        self.values.require_probabilities()

    @classmethod
    def of(cls, variation: Variation) -> Self:
        names, values = (
            {name: tuple(variation.table[name].tolist()) for name in columns}
            for columns in (("skill", "value"), variation.parameters)
        )
        return cls(variation.column, Lookup(names, values))

    @property
    def places(self) -> list[int]:
        return [PARAMETERS.index(name) for name in self.values.values]

    @cached
    def live(self) -> dict[Hashable, dict[int, float]]:
        """The parameters for a tracker: by skill and value, and then by index in `PARAMETERS`."""
        rows = self.values.table.clip(kernels.EDGE, 1 - kernels.EDGE)
        return dict(rows.set_axis(self.places, axis=1).to_dict("index"))

    def of_answers(self, log: Log) -> Floats:
        """Each answer's parameters as a row, with NaN for an unseen value."""
        pair, skill, value = pairs_of(log, self.column, slice(None))
        unseen = np.full(len(self.places), np.nan)
        names = [log.skills[skill], value.map(self.spelling)]
        rows = self.values.rows(pd.MultiIndex.from_arrays(names), unseen)
        return np.asarray(np.vstack([rows, unseen])[pair])

    def spelling(self, value: str | None) -> str | None:
        """The fitted value that this one stands for, as control does for Control."""
        if value is None or self.column in OWN_COLUMNS:  # the vocabulary spells those
            return value
        return self._known.spelling(value) or value

    @cached
    def _known(self) -> KnownNames:
        return KnownNames(self.values.names["value"])


@dataclass(frozen=True)
class Kt:
    """A fitted knowledge tracing model, with its parameters by skill name.

    An unseen skill gets `pooled`. `free` is the usual number of fitted parameters a skill.
    `further` corrects the total, for those that differ by a column or are fixed for one skill.
    """

    skills: Lookup
    pooled: Parameters
    by_columns: tuple[ByColumn, ...]
    free: int
    further: int
    kind: Literal["kt"] = "kt"

    def __post_init__(self) -> None:
        self.skills.conform(("skill",), PARAMETERS)
        self.skills.require_probabilities()

    @classmethod
    def of(cls, fit: BktFit) -> Self:
        skills, free = fit.forest.log.skills, fit.rules.free
        columns = dict(zip(PARAMETERS, fit.parameters.T, strict=True))
        by_columns = tuple(map(ByColumn.of, fit.variations))
        usual = fit.rules.only(0).free.sum()
        further = (free.sum(axis=1) - usual).sum()
        for each in by_columns:
            further += free[skills.get_indexer(each.values.names["skill"])][:, each.places].sum()
        known = Lookup.of("skill", skills, fit.seen | (fit.rules.of_skill > 0), **columns)
        return cls(known, fit.pooled, by_columns, int(usual), int(further))

    def skill(self, name: str) -> Parameters:
        return Parameters(*self.skills.by_name.get(name, self.pooled.row()))

    @cached
    def by_skill(self) -> dict[str, Parameters]:
        return {name: self.skill(name) for name in self.skills.names["skill"]}

    def parameters(self, skills: pd.Index) -> Floats:
        """The parameters of these skills, a row each, in the order of `PARAMETERS`."""
        return self.skills.rows(skills, self.pooled.row())

    def trace(self, log: Log) -> Trace:
        return trace_log(log, *self._rows(log))

    def predict(self, answers: Binned) -> Floats:
        return predict_log(answers.log, *self._rows(answers.log))

    def size(self, log: Log) -> int:
        return self.free * len(log.skills) + self.further

    def expect(self, memory: Memory, turn: Turn) -> float:
        odds, (_learn, guess, slip, _forget) = self._state(memory, turn)
        return kernels.expected(odds, guess, slip)

    def absorb(self, memory: Memory, turn: Turn, answer: Answer) -> None:
        odds, parameters = self._state(memory, turn)
        memory[turn.on_skill] = [kernels.next_odds(odds, answer.correct, *parameters)]

    def mastery(self, memory: Memory, turn: Turn) -> float:
        return 1 / (1 + self._state(memory, turn)[0])

    def _state(self, memory: Memory, turn: Turn) -> tuple[float, list[float]]:
        """The odds of not knowing, and this turn's learn, guess, slip and forget."""
        row = self._live.get(turn.skill) or self._live[None]
        for each in self.by_columns:
            if own := each.live.get((turn.skill, each.spelling(turn.value(each.column)))):
                row = [own.get(place, value) for place, value in enumerate(row)]
        prior, *rest = row
        (odds,) = memory.get(turn.on_skill, (1 / prior - 1,))
        return odds, rest

    @cached
    def _live(self) -> dict[str | None, list[float]]:
        skills = self.skills.table.index
        rows = off_the_edges(np.vstack([self.parameters(skills), self.pooled.row()]))
        return dict(zip([*skills, None], rows.tolist(), strict=True))

    def _rows(self, log: Log) -> tuple[Floats, Ints | None]:
        """Parameters by skill, or by answer with each answer's row."""
        rows = self.parameters(log.skills)
        if not self.by_columns:
            return rows, None
        rows = rows[log.skill]
        for each in self.by_columns:
            own = each.of_answers(log)
            rows[:, each.places] = np.where(np.isnan(own), rows[:, each.places], own)
        return rows, np.arange(len(log))


def predicted_from(mastery: Floats, parameters: Floats) -> Floats:
    """P(correct) at each mastery. `parameters` has a row for each, in the order of `PARAMETERS`."""
    _prior, _learn, guess, slip, _forget = parameters.T
    return np.asarray(guess + mastery * (1 - slip - guess))
