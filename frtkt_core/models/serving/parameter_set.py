"""A tutor's own BKT parameters, with whatever its file says of when practice stops."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats
from frtkt_core.bkt import Parameters
from frtkt_core.caching import cached
from frtkt_core.errors import quoted, require
from frtkt_core.log.name_matching import KnownNames
from frtkt_core.log.names import bare


@dataclass(frozen=True, repr=False)
class ParameterSet:
    """A tutor's BKT parameters. `load_parameters` reads them from a file.

    Attributes:
        skills: The parameters of each skill, by its name exactly as the file has it.
        every: The parameters of every skill that is not in `skills`.
        name: The name of the file that they came from.
        format: That file's format.
        thresholds: By a skill, the mastery at which practice stops, if the file says.
        exits: By a skill, the prediction at which an early exit lets a student go.
        in_a_row: The right answers in a row at which practice stops otherwise, beside those exits.
        least: The fewest answers that a threshold or an exit waits for.
        others: Any other columns of its table, each by skill, to be written out again.

    >>> ParameterSet(every=Parameters(prior=0.1, learn=0.1, guess=0.1, slip=0.1))
    ParameterSet(0 skills, every=Parameters(prior=0.1, learn=0.1, guess=0.1, slip=0.1, forget=0.0))
    """

    skills: dict[str, Parameters] = field(default_factory=dict)
    every: Parameters | None = None
    name: str = ""
    format: str = ""
    thresholds: dict[str, float] = field(default_factory=dict)
    exits: dict[str, float] = field(default_factory=dict)
    in_a_row: int = 0
    least: int = 0
    others: dict[str, dict[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(self.skills or self.every, "The parameters are for no skill. Give some.")

    def __repr__(self) -> str:
        return f"ParameterSet({len(self.skills):,} skills, every={self.every})"

    def __hash__(self) -> int:
        return hash((len(self.skills), self.every, self.name))

    @cached
    def _known(self) -> KnownNames:
        return KnownNames(self.skills)

    def key(self, skill: str) -> str:
        """Its own name for a skill, or the empty text. add_fractions is Add fractions."""
        return self._known.spelling(skill) or self._identifiers.get(bare(skill), "")

    @cached
    def _identifiers(self) -> dict[str, str]:
        return {bare(name): name for name in self.skills if "_" in name}

    @property
    def says_when_to_stop(self) -> bool:
        return bool(self.thresholds or self.exits or self.in_a_row)

    def matched(self, skills: pd.Index) -> dict[str, Parameters]:
        """Its parameters for any of these skills, of which it must have some."""
        found = {name: self.skills.get(self.key(name), self.every) for name in skills.tolist()}
        matched = {name: each for name, each in found.items() if each}
        require(
            matched,
            f"None of the parameters' skills is in the log. They are for {quoted(self.skills, 3)}, "
            f"and the log has {quoted(skills, 3)}. Give them the log's names.",
        )
        return matched

    def rows(self, skills: pd.Index) -> Floats:
        """Its parameters for each of these skills as a row. It must have them all."""
        found = [self.skills.get(self.key(name), self.every) for name in skills.tolist()]
        lacking = [name for name, each in zip(skills, found, strict=True) if not each]
        require(not lacking, f"The rule has no parameters for {quoted(lacking, 3)}. Add them.")
        return np.array([each.row() for each in found if each])
